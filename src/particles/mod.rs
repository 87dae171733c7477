//! Particles from emitters and bursts. They are only for show: they draw on random numbers of their own, and nothing
//! in a game can read them.
//!
//! A tick only notes each puff: when and where it was, how many, and a seed. Every particle's flight follows from
//! that in closed form, and is worked out when it is drawn.

mod puff;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use glam::{Quat, Vec3};
use puff::Puff;

use crate::base::{Entity, Random, Sparse, limits};
use crate::frame::{Emitter, Particle};
use crate::world::World;

pub struct Particles {
    now: f64,
    random: Random,
    /// By their lifetime to within a sixteenth, so that each queue ends in about the order that it began.
    puffs: BTreeMap<u32, VecDeque<Puff>>,
    live: usize,
    nozzles: Sparse<Nozzle>,
}

/// What is remembered of an emitting entity.
struct Nozzle {
    entity: Entity,
    /// The part of a particle that is left over from the last step.
    owed: f64,
    /// Where it was, and when.
    last: (Vec3, f64),
}

impl Default for Particles {
    fn default() -> Self {
        Self { now: 0.0, random: Random::new(0), puffs: BTreeMap::new(), live: 0, nozzles: Sparse::default() }
    }
}

impl Particles {
    /// Emits `emitter.count` particles at once, or as many as the limit leaves room for.
    pub fn burst(&mut self, emitter: &Emitter, position: Vec3, orientation: Quat) {
        self.add(Puff {
            emitter: Rc::new(emitter.clone()),
            count: emitter.count,
            seed: 0,
            end: self.now,
            span: 0.0,
            path: [position; 2],
            orientation,
        });
    }

    /// Lets `dt` seconds pass, and runs the world's emitters.
    pub fn step(&mut self, world: &World, dt: f64) {
        if dt <= 0.0 {
            return;
        }
        // What ended before this step cannot be in a frame that is drawn within it.
        let before = self.now;
        self.puffs.retain(|_, queue| {
            while let Some(ended) = queue.pop_front_if(|puff| puff.end + f64::from(puff.emitter.lifetime) <= before) {
                self.live -= ended.count as usize;
            }
            !queue.is_empty()
        });
        self.now += dt;
        for (slot, emitter) in world.emitters.iter().filter(|(_, emitter)| emitter.rate > 0.0) {
            self.run(world, world.at(slot), emitter, before);
        }
    }

    fn run(&mut self, world: &World, entity: Entity, emitter: &Rc<Emitter>, before: f64) {
        if !world.is_alive(entity) {
            return;
        }
        let pose = world.pose(entity);
        let (position, dt) = (pose.position(), self.now - before);
        let known = self.nozzles.get(entity.slot()).filter(|nozzle| nozzle.entity == entity);
        // A new emitter shows at once, however slow it is.
        let owed = known.map_or(0.999, |nozzle| nozzle.owed) + f64::from(emitter.rate) * dt;
        let came_from = known.map(|nozzle| nozzle.last).filter(|(_, time)| *time == before);
        self.nozzles.insert(entity.slot(), Nozzle { entity, owed: owed.fract(), last: (position, self.now) });
        let line = || world.ancestors(entity).chain([entity]);
        if owed < 1.0 || !line().all(|entity| world.visible(entity)) {
            return;
        }
        let from = came_from.filter(|_| !line().any(|entity| world.has_jumped(entity))).map_or(position, |last| last.0);
        self.add(Puff {
            emitter: emitter.clone(),
            count: owed as u32,
            seed: 0,
            end: self.now,
            span: dt as f32,
            path: [from, position],
            orientation: pose.orientation,
        });
    }

    fn add(&mut self, mut puff: Puff) {
        puff.count = puff.count.min((limits::PARTICLES - self.live) as u32);
        if puff.count > 0 {
            puff.seed = self.random.bits();
            self.live += puff.count as usize;
            // The exponent, and the first four of the 23 bits after it.
            let rough_lifetime = puff.emitter.lifetime.to_bits() >> (23 - 4);
            self.puffs.entry(rough_lifetime).or_default().push_back(puff);
        }
    }

    /// Whether there is nothing to draw, so that a still scene need not be drawn again.
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// Adds the particles as they were `behind` seconds before the last step's end.
    pub fn draw(&self, behind: f64, into: &mut Vec<Particle>) {
        into.reserve(self.live);
        self.puffs.values().flatten().for_each(|puff| puff.draw(self.now - behind, into));
    }
}
