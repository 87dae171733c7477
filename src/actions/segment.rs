//! The fast path for runs that are only waiting or tweening.
//!
//! A *run* is an action in progress on an entity. Each time the interpreter has stepped a run, it describes every
//! active step as a `Segment`. Until one of those expires, a tick only evaluates the segments, which lie together in
//! memory. It never touches the run's tree of steps.

use std::ops::Range;

use glam::Vec3;

use super::interpreter::Direction;
use super::{Channel, Ease, TIME_TOLERANCE};
use crate::base::{Entity, Sparse, impl_state};
use crate::world::World;

/// The most segments that a run may have and still take the fast path. It is enough to tween every channel at once.
const MAX_SEGMENTS_PER_RUN: usize = 5;

/// A stretch of time in which one step only waits, or only tweens one channel.
///
/// The interpreter makes it with times on the run's clock. `Run::step` converts those to game time.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    /// The time at which it expires, and the run must be interpreted again.
    pub ends_at: f64,
    /// The fraction of the tween that passes in one second.
    pub rate: f32,
    /// The value at progress 0.
    from: Vec3,
    /// The change in the value from progress 0 to progress 1.
    delta: Vec3,
    entity: Entity,
    /// The field of the entity that it moves. A wait has none.
    channel: Option<Channel>,
    ease: Ease,
    /// The tween's progress at `ends_at`: 1, or 0 if it plays backward. It is a byte to keep segments small.
    final_progress: u8,
}

impl_state!(Segment { ends_at, rate, from, delta, entity, channel, ease, final_progress });

impl Segment {
    /// A segment that does nothing and never expires, for a paused run or a free slot.
    pub const IDLE: Self = Self::wait_until(f64::INFINITY);
    /// A segment that has already expired, so that its run is interpreted in the next tick.
    pub const EXPIRED: Self = Self::wait_until(f64::NEG_INFINITY);

    pub const fn wait_until(ends_at: f64) -> Self {
        Self {
            ends_at,
            rate: 0.0,
            from: Vec3::ZERO,
            delta: Vec3::ZERO,
            entity: Entity(0),
            channel: None,
            ease: Ease::Linear,
            final_progress: 1,
        }
    }

    /// Makes the segment of a tween that plays during `times`. `from` and `to` are its ends when it plays forward.
    ///
    /// The fast path does not check positions for overflow, so a tween that could overflow gets `EXPIRED` instead.
    pub fn tween(
        entity: Entity,
        channel: Channel,
        from: Vec3,
        to: Vec3,
        times: Range<f64>,
        ease: Ease,
        direction: Direction,
    ) -> Self {
        let delta = to - from;
        let rate = (times.end - times.start).recip() as f32;

        // Some easing curves overshoot, but none by as much as the whole distance.
        let largest_value = from.abs() + delta.abs() * 2.0;
        if !largest_value.is_finite() || !rate.is_normal() {
            return Self::EXPIRED;
        }

        let final_progress = match direction {
            Direction::Forward => 1,
            Direction::Backward => 0,
        };
        Self { ends_at: times.end, rate, from, delta, entity, channel: Some(channel), ease, final_progress }
    }

    /// Returns the tween's value when it has `seconds_left` to go.
    #[inline(always)]
    fn value(&self, seconds_left: f64) -> Vec3 {
        // This is `1 - fraction_left` going forward and `fraction_left` going backward, without a branch.
        let fraction_left = seconds_left as f32 * self.rate;
        let progress = (f32::from(self.final_progress) - fraction_left).abs();
        let progress = if progress < 1.0 { progress } else { 1.0 };
        self.from + self.delta * self.ease.at(progress)
    }

    /// Writes the value at the time `now` to the world. Returns `false`, and writes nothing, if the segment has
    /// expired.
    #[inline(always)]
    fn try_apply(&self, now: f64, world: &mut World) -> bool {
        let seconds_left = self.ends_at - now;
        if seconds_left <= TIME_TOLERANCE {
            return false;
        }
        match self.channel {
            // Position is by far the most common channel, so it skips the checks in `Channel::write`.
            Some(Channel::Position) => world.steer(self.entity, self.value(seconds_left)),
            Some(channel) => channel.write(world, self.entity, self.value(seconds_left)),
            None => {}
        }
        true
    }
}

/// The segments of every run, by the run's slot.
#[derive(Clone, Default)]
pub(super) struct Segments {
    /// The first segment of each run. Most runs have no other.
    first: Vec<Segment>,
    /// The further segments of runs that play several steps at once. `extra[0]` has each run's second segment,
    /// `extra[1]` its third, and so on.
    extra: [Sparse<Segment>; MAX_SEGMENTS_PER_RUN - 1],
}

impl_state!(Segments { first, extra });

impl Segments {
    /// Replaces a run's segments. `slot` may be one past the last. If the segments do not suit the fast path, the run
    /// gets `Segment::EXPIRED` instead.
    #[inline]
    pub fn set(&mut self, slot: usize, segments: &[Segment]) {
        let segments = if suit_fast_path(segments) { segments } else { &[Segment::EXPIRED] };

        if slot == self.first.len() {
            self.first.push(segments[0]);
        } else {
            self.first[slot] = segments[0];
        }

        for (index, column) in self.extra.iter_mut().enumerate() {
            if let Some(&segment) = segments.get(index + 1) {
                column.insert(slot, segment);
            } else if !column.is_empty() {
                column.remove(slot);
            }
        }
    }

    /// Drops the slots from `slot_count` on, which must all be free.
    pub fn truncate(&mut self, slot_count: usize) {
        self.first.truncate(slot_count);
    }

    /// Applies every segment at the game time `now`, and appends the slot of each one that has expired.
    pub fn advance(&self, now: f64, world: &mut World, expired_slots: &mut Vec<usize>) {
        for (slot, segment) in self.first.iter().enumerate() {
            if !segment.try_apply(now, world) {
                expired_slots.push(slot);
            }
        }
        for column in &self.extra {
            for (slot, segment) in column.iter() {
                if !segment.try_apply(now, world) {
                    expired_slots.push(slot);
                }
            }
        }
    }
}

/// Returns whether one run's segments fit in `Segments`, and no two of them move the same channel.
#[inline]
fn suit_fast_path(segments: &[Segment]) -> bool {
    if segments.is_empty() || segments.len() > MAX_SEGMENTS_PER_RUN {
        return false;
    }
    for index in 1..segments.len() {
        let channel = segments[index].channel;
        if channel.is_some() && segments[..index].iter().any(|earlier| earlier.channel == channel) {
            return false;
        }
    }
    true
}
