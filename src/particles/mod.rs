//! Particles from emitters and from bursts.
//!
//! They are only for show. They use random numbers of their own, and nothing in a game can read them.
//!
//! No particle is stored. A tick records only each `Batch`: when and where it was emitted, how many particles it has,
//! and a seed. Every particle's flight follows from that in closed form, and is computed when it is drawn.

mod batch;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use batch::Batch;
use glam::{Quat, Vec3};

use crate::base::{Entity, Random, Sparse, impl_state, limits};
use crate::frame::{Emitter, Particle};
use crate::world::World;

/// A new emitter starts with this fraction of a particle already due, so that its first particle appears at once.
const INITIAL_CARRY: f64 = 0.999;

/// All the particles of one scene.
#[derive(Clone)]
pub struct Particles {
    /// Game time in seconds.
    now: f64,
    /// The source of each batch's seed.
    random: Random,
    /// The batches, oldest first, in one queue for each `lifetime_bucket`. Batches with similar lifetimes expire in
    /// about the order in which they were added, so only the front of each queue needs to be checked.
    queues: BTreeMap<u32, VecDeque<Batch>>,
    /// The number of particles in all the batches.
    particle_count: usize,
    /// The state of each emitting entity, by its slot.
    emitter_states: Sparse<EmitterState>,
}

impl_state!(Particles { now, random, queues, particle_count, emitter_states });

/// What is remembered of an emitting entity from the last step in which it ran.
#[derive(Clone, Copy)]
struct EmitterState {
    /// The entity itself, since another may have taken over its slot.
    entity: Entity,
    /// The fraction of a particle that was due but not emitted. It is carried over to the next step.
    carry: f64,
    /// The entity's position in the world at `time`.
    position: Vec3,
    time: f64,
}

impl_state!(EmitterState { entity, carry, position, time });

impl Default for Particles {
    fn default() -> Self {
        Self {
            now: 0.0,
            random: Random::new(0),
            queues: BTreeMap::new(),
            particle_count: 0,
            emitter_states: Sparse::default(),
        }
    }
}

impl Particles {
    /// Emits `emitter.count` particles at once, or as many as the limit leaves room for.
    pub fn burst(&mut self, emitter: &Emitter, position: Vec3, orientation: Quat) {
        self.add(Batch {
            emitter: Rc::new(emitter.clone()),
            count: emitter.count,
            seed: 0, // `add` sets the seed.
            end_time: self.now,
            duration: 0.0,
            start_position: position,
            end_position: position,
            orientation,
        });
    }

    /// Lets `dt` seconds pass, and runs the world's emitters.
    pub fn step(&mut self, world: &World, dt: f64) {
        if dt <= 0.0 {
            return;
        }

        // Frames may be drawn at any time within this step, so only what expired before its start can go.
        let step_start = self.now;
        self.remove_expired(step_start);
        self.now += dt;

        for (slot, emitter) in world.emitters.iter() {
            let entity = world.entity_at(slot);
            if emitter.rate > 0.0 && world.is_alive(entity) {
                self.run_emitter(world, entity, emitter, step_start);
            }
        }
    }

    /// Drops the batches at the front of each queue whose particles have all expired by `time`.
    fn remove_expired(&mut self, time: f64) {
        self.queues.retain(|_, queue| {
            while let Some(expired) = queue.pop_front_if(|batch| batch.expiry_time() <= time) {
                self.particle_count -= expired.count as usize;
            }
            !queue.is_empty()
        });
    }

    /// Emits the particles that are due from one entity between `step_start` and now.
    fn run_emitter(&mut self, world: &World, entity: Entity, emitter: &Rc<Emitter>, step_start: f64) {
        let pose = world.pose(entity);
        let position = pose.position();
        let dt = self.now - step_start;

        let previous = self.emitter_states.get(entity.slot()).copied().filter(|state| state.entity == entity);
        let carry = previous.map_or(INITIAL_CARRY, |state| state.carry);
        let particles_due = carry + f64::from(emitter.rate) * dt;
        let state = EmitterState { entity, carry: particles_due.fract(), position, time: self.now };
        self.emitter_states.insert(entity.slot(), state);

        if particles_due < 1.0 || !is_shown(world, entity) {
            return;
        }

        // Births are spread along the line that the entity moved on, so that a fast one leaves an unbroken trail.
        let start_position = match previous {
            Some(previous) if previous.time == step_start && !has_teleported(world, entity) => previous.position,
            _ => position,
        };
        self.add(Batch {
            emitter: emitter.clone(),
            count: particles_due as u32,
            seed: 0, // `add` sets the seed.
            end_time: self.now,
            duration: dt as f32,
            start_position,
            end_position: position,
            orientation: pose.orientation,
        });
    }

    /// Gives a batch its seed and queues it, cut down to the room that is left under the limit.
    fn add(&mut self, mut batch: Batch) {
        let room = limits::PARTICLES - self.particle_count;
        batch.count = batch.count.min(room as u32);
        if batch.count == 0 {
            return;
        }

        batch.seed = self.random.bits();
        self.particle_count += batch.count as usize;
        let bucket = lifetime_bucket(batch.emitter.lifetime);
        self.queues.entry(bucket).or_default().push_back(batch);
    }

    /// Returns whether there is nothing to draw, so that a still scene need not be drawn again.
    pub fn is_empty(&self) -> bool {
        self.particle_count == 0
    }

    /// Appends the particles as they were `seconds_ago` before the end of the last step.
    pub fn draw(&self, seconds_ago: f64, into: &mut Vec<Particle>) {
        into.reserve(self.particle_count);
        let time = self.now - seconds_ago;
        for batch in self.queues.values().flatten() {
            batch.draw(time, into);
        }
    }
}

/// Returns a key that is shared only by lifetimes within a sixteenth of each other. It is the float's exponent and the
/// top four bits of its mantissa.
fn lifetime_bucket(lifetime: f32) -> u32 {
    const MANTISSA_BITS: u32 = 23;
    const KEPT_BITS: u32 = 4;
    lifetime.to_bits() >> (MANTISSA_BITS - KEPT_BITS)
}

/// Returns whether the entity and all its ancestors are visible.
fn is_shown(world: &World, entity: Entity) -> bool {
    world.visible(entity) && world.ancestors(entity).all(|ancestor| world.visible(ancestor))
}

/// Returns whether the entity or any of its ancestors spawned or teleported in this tick.
fn has_teleported(world: &World, entity: Entity) -> bool {
    world.has_teleported(entity) || world.ancestors(entity).any(|ancestor| world.has_teleported(ancestor))
}
