//! A run: an action that has been started on an entity.
//!
//! Each run has a clock of its own, which starts at 0 and goes at the run's speed. The interpreter sees only that
//! clock. This file converts between it and game time.

use glam::Vec3;

use super::interpreter::{Interpreter, Interrupt, Progress};
use super::node::{Node, Phase};
use super::program::{Step, StepKind, Tween};
use super::segment::Segment;
use super::{Channel, ChannelSet, Goal, RunId};
use crate::base::{Entity, impl_state};
use crate::world::World;

/// The number of nodes that `Run::prefetch` reads.
const PREFETCHED_NODES: usize = 3;

/// An action in progress on one entity.
#[derive(Clone)]
pub(super) struct Run {
    pub id: RunId,
    pub entity: Entity,
    /// One node for each step of the action, in the same order.
    nodes: Box<[Node]>,
    /// The fields of the entity that any of its steps moves.
    channels: ChannelSet,
    /// The seconds that pass on the run's clock in one second of game time.
    speed: f64,
    /// The game time at which the run started, or last changed speed.
    base_game_time: f64,
    /// What the run's clock read at `base_game_time`.
    base_clock: f64,
    /// Whether it has been told to jump to its end.
    is_finishing: bool,
    /// The passes that its loops have made so far in this tick. It carries the count across requests to scripts.
    loop_passes: u32,
}

impl_state!(Run { id, entity, nodes, channels, speed, base_game_time, base_clock, is_finishing, loop_passes });

impl Run {
    pub fn new(id: RunId, entity: Entity, steps: &[Step], now: f64) -> Self {
        let mut nodes = Vec::with_capacity(steps.len());
        let mut function = 0;
        for &step in steps {
            nodes.push(Node::new(step, function));
            if matches!(step.kind, StepKind::Call | StepKind::Custom) {
                function += 1;
            }
        }

        Self {
            id,
            entity,
            nodes: nodes.into_boxed_slice(),
            channels: ChannelSet::of_steps(steps),
            speed: 1.0,
            base_game_time: now,
            base_clock: 0.0,
            is_finishing: false,
            loop_passes: 0,
        }
    }

    pub fn steps(&self) -> Vec<Step> {
        self.nodes.iter().map(|node| node.step).collect()
    }

    /// Begins again with other steps, at the same speed. Returns the channels that the old or the new ones move.
    pub fn restart(&mut self, steps: &[Step], now: f64) -> ChannelSet {
        let old = std::mem::replace(self, Self::new(self.id, self.entity, steps, now));
        self.speed = old.speed;
        self.channels.union(old.channels)
    }

    pub fn step_count(&self) -> usize {
        self.nodes.len()
    }

    /// Loads the first nodes into the CPU's cache. When this is done for many runs in a row their cache misses
    /// overlap, whereas the interpreter would wait for each in turn.
    #[inline]
    pub fn prefetch(&self) {
        for node in self.nodes.iter().take(PREFETCHED_NODES) {
            std::hint::black_box((node.step, node.time, node.from, node.phase));
        }
    }

    /// Returns whether the run stands for an animation clip.
    pub fn is_clip(&self) -> bool {
        matches!(self.nodes[0].step.kind, StepKind::Clip(_))
    }

    /// Returns what the run's clock reads at the game time `now`.
    fn clock_at(&self, now: f64) -> f64 {
        self.base_clock + (now - self.base_game_time) * self.speed
    }

    pub fn set_speed(&mut self, speed: f64, now: f64) {
        self.base_clock = self.clock_at(now);
        self.base_game_time = now;
        self.speed = speed;
    }

    /// Makes every later `step` play the run to its end, whatever the time.
    pub fn start_finishing(&mut self) {
        self.is_finishing = true;
    }

    /// Brings the run up to the game time `now`. If it is still running, `segments` is filled with the waits and tweens
    /// that carry it on, with their times in game time.
    pub fn step(&mut self, world: &mut World, now: f64, segments: &mut Vec<Segment>) -> Result<Progress, Interrupt> {
        segments.clear();
        let clock = self.clock_at(now);
        let mut interpreter = Interpreter {
            nodes: &mut self.nodes,
            world,
            entity: self.entity,
            clock,
            is_finishing: self.is_finishing,
            in_additive_parallel: false,
            segments,
            loop_passes: self.loop_passes,
        };
        let result = interpreter.advance_root();

        // An interrupted run resumes in the same tick. It keeps its count, or a loop of calls could go on for ever.
        self.loop_passes = if result.is_err() { interpreter.loop_passes } else { 0 };

        if let Ok(Progress::Running) = result {
            for segment in segments {
                self.convert_to_game_time(segment, clock, now);
            }
        }
        result
    }

    /// Converts a segment's times from the run's clock to game time. The run's clock reads `clock` at the game time
    /// `now`.
    fn convert_to_game_time(&self, segment: &mut Segment, clock: f64, now: f64) {
        if self.speed == 0.0 {
            *segment = Segment::IDLE;
            return;
        }
        segment.ends_at = now + (segment.ends_at - clock) / self.speed;
        segment.rate *= self.speed as f32;
    }

    /// Ends the custom step at `index`, at the time when it last ran. Does nothing if that is not a custom step.
    pub fn complete_custom_step(&mut self, index: usize) {
        if let Some(node) = self.nodes.get_mut(index)
            && matches!(node.step.kind, StepKind::Custom)
        {
            node.phase = Phase::Done;
            // A custom step's `extent` is the time up to which it has run. A done step's `time` is when it ended.
            node.time = node.extent;
        }
    }

    /// Iterates over the steps that are playing or may yet play. In a loop, that includes steps that are done.
    fn remaining_steps(&self) -> impl Iterator<Item = &Step> {
        // The nodes before this index lie inside a loop that may play them again.
        let mut repeating_end = 0;
        self.nodes.iter().enumerate().filter_map(move |(index, node)| {
            if may_repeat(node) {
                repeating_end = repeating_end.max(index + node.size());
            }
            let remains = node.phase != Phase::Done || index < repeating_end;
            if remains { Some(&node.step) } else { None }
        })
    }

    /// Returns whether the run has yet to move any of `channels`.
    pub fn will_move(&self, channels: ChannelSet) -> bool {
        // The first test is only a shortcut, which avoids a scan of the steps.
        self.channels.intersects(channels) && ChannelSet::of_steps(self.remaining_steps()).intersects(channels)
    }

    /// Returns the fixed points that the run has yet to move its entity to.
    pub fn remaining_path(&self) -> Vec<Vec3> {
        self.remaining_steps().filter_map(destination).collect()
    }
}

/// Returns whether a node is a loop that has not ended, and that may play its body more than once.
fn may_repeat(node: &Node) -> bool {
    let StepKind::Loop(repeat) = node.step.kind else { return false };
    node.phase != Phase::Done && (repeat.yoyo || repeat.times != Some(1))
}

/// Returns the position that a step moves to, if that is known before it begins.
fn destination(step: &Step) -> Option<Vec3> {
    match step.kind {
        StepKind::Point(point) => Some(point),
        StepKind::Tween(Tween { channel: Channel::Position, goal: Goal::To(point), .. }) => Some(point),
        _ => None,
    }
}
