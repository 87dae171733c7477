//! An action that has been started on an entity: its steps, and its own clock.

use glam::Vec3;

use super::leg::Leg;
use super::program::{self, Kind, Step};
use super::walk::{Halt, Node, Phase, Walk};
use super::{Channel, Goal, RunId};
use crate::base::Entity;
use crate::world::World;

pub(super) struct Run {
    pub id: RunId,
    pub entity: Entity,
    nodes: Box<[Node]>,
    channels: u8,
    /// The run's clock read `clock` at the game's time `since`, and has gone at `speed` from then.
    clock: f64,
    since: f64,
    speed: f64,
    finishing: bool,
    /// The passes that its loops have made in this tick, while its walk stops for scripts and is made again.
    passes: u32,
}

impl Run {
    pub fn new(id: RunId, entity: Entity, steps: &[Step], now: f64) -> Self {
        let mut functions = 0;
        let node = |&step: &Step| {
            let node = Node::waiting(step, functions);
            functions += u32::from(matches!(step.kind, Kind::Call | Kind::Custom));
            node
        };
        let (nodes, channels) = (steps.iter().map(node).collect(), program::channels(steps));
        Self { id, entity, nodes, channels, clock: 0.0, since: now, speed: 1.0, finishing: false, passes: 0 }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Reads its first steps. Done for many runs in a row, their cache misses overlap, as they cannot in a walk.
    #[inline]
    pub fn warm(&self) {
        for node in self.nodes.iter().take(3) {
            std::hint::black_box((node.step, node.time, node.from, node.phase));
        }
    }

    pub fn is_clip(&self) -> bool {
        matches!(self.nodes[0].step.kind, Kind::Clip(_))
    }

    fn clock_at(&self, now: f64) -> f64 {
        self.clock + (now - self.since) * self.speed
    }

    pub fn set_speed(&mut self, speed: f64, now: f64) {
        (self.clock, self.since, self.speed) = (self.clock_at(now), now, speed);
    }

    /// Returns whether it has finished. If not, `legs` holds those that it is now on.
    pub fn step(&mut self, world: &mut World, now: f64, to_end: bool, legs: &mut Vec<Leg>) -> Result<bool, Halt> {
        legs.clear();
        self.finishing |= to_end;
        let (clock, entity, finishing) = (self.clock_at(now), self.entity, self.finishing);
        let mut walk =
            Walk { nodes: &mut self.nodes, world, entity, clock, finishing, adds_up: false, legs, passes: self.passes };
        let progress = walk.advance(0, 0.0, false);
        self.passes = if progress.is_err() { walk.passes } else { 0 };
        if progress?.is_some() {
            return Ok(true);
        }
        for leg in legs {
            let (ends_at, rate) = (now + (leg.ends_at - clock) / self.speed, leg.rate * self.speed as f32);
            *leg = if self.speed == 0.0 { Leg::IDLE } else { Leg { ends_at, rate, ..*leg } };
        }
        Ok(false)
    }

    pub fn complete(&mut self, step: usize) {
        if let Some(node) = self.nodes.get_mut(step).filter(|node| matches!(node.step.kind, Kind::Custom)) {
            (node.phase, node.time) = (Phase::Done, node.span);
        }
    }

    /// The steps that are under way or yet to come.
    fn remaining(&self) -> impl Iterator<Item = &Node> {
        let mut repeats_until = 0;
        self.nodes.iter().enumerate().filter_map(move |(at, node)| {
            if let Kind::Loop { times, yoyo, .. } = node.step.kind
                && node.phase != Phase::Done
                && (yoyo || times != Some(1))
            {
                repeats_until = repeats_until.max(at + node.step.size as usize);
            }
            (node.phase != Phase::Done || at < repeats_until).then_some(node)
        })
    }

    pub fn will_move(&self, channels: u8) -> bool {
        self.channels & channels != 0 && program::channels(self.remaining().map(|node| &node.step)) & channels != 0
    }

    pub fn path(&self) -> Vec<Vec3> {
        let point = |node: &Node| match node.step.kind {
            Kind::Point(point) => Some(point),
            Kind::Tween { channel: Channel::Position, goal: Goal::To(to), .. } => Some(to),
            _ => None,
        };
        self.remaining().filter_map(point).collect()
    }
}
