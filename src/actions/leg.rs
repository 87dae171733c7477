use std::ops::Range;

use glam::Vec3;

use super::{Channel, Ease};
use crate::base::{Entity, Sparse};
use crate::world::World;

/// A step that ends this soon, in seconds, ends now, so that rounding never costs it a tick.
pub(super) const NEAR_ENOUGH: f64 = 1e-6;

/// What one step of a run does until it ends, if it is a wait or a plain tween.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// When the run must be stepped in full again.
    pub ends_at: f64,
    /// Fractions of the tween in a second.
    pub rate: f32,
    pub from: Vec3,
    pub delta: Vec3,
    pub entity: Entity,
    pub channel: Option<Channel>,
    pub ease: Ease,
    /// The tween's own time when the leg ends: 1, or 0 on the way back.
    pub end_time: u8,
}

impl Leg {
    pub const IDLE: Self = Self::until(f64::INFINITY);
    pub const DUE: Self = Self::until(f64::NEG_INFINITY);

    pub const fn until(ends_at: f64) -> Self {
        let (from, delta) = (Vec3::ZERO, Vec3::ZERO);
        Self { ends_at, rate: 0.0, from, delta, entity: Entity(0), channel: None, ease: Ease::Linear, end_time: 1 }
    }

    /// `DUE` if its numbers could overflow on the way, since the sweep does not check them.
    pub fn tween(
        entity: Entity,
        channel: Channel,
        [from, to]: [Vec3; 2],
        times: Range<f64>,
        ease: Ease,
        backward: bool,
    ) -> Self {
        let (delta, rate) = (to - from, (times.end - times.start).recip() as f32);
        if !((from.abs() + delta.abs() * 2.0).is_finite() && rate.is_normal()) {
            return Self::DUE;
        }
        Self {
            ends_at: times.end,
            rate,
            from,
            delta,
            entity,
            channel: Some(channel),
            ease,
            end_time: u8::from(!backward),
        }
    }

    /// Where it is with `left` seconds to go.
    #[inline(always)]
    fn value(&self, left: f64) -> Vec3 {
        let time = (f32::from(self.end_time) - left as f32 * self.rate).abs();
        self.from + self.delta * self.ease.at(if time < 1.0 { time } else { 1.0 })
    }

    /// Moves it to `now`, unless it has run out.
    #[inline(always)]
    fn goes_on(&self, now: f64, world: &mut World) -> bool {
        let left = self.ends_at - now;
        match self.channel {
            _ if left <= NEAR_ENOUGH => return false,
            Some(Channel::Position) => world.steer(self.entity, self.value(left)),
            Some(channel) => channel.write(world, self.entity, self.value(left)),
            None => {}
        }
        true
    }
}

/// The legs of every run, by the run's slot.
#[derive(Default)]
pub(super) struct Legs {
    first: Vec<Leg>,
    /// The second, third and later legs of runs that are in a parallel.
    others: [Sparse<Leg>; 4],
}

impl Legs {
    /// Legs that are too many, or that share a field, leave the run to be stepped in full.
    #[inline]
    pub fn set(&mut self, slot: usize, legs: &[Leg]) {
        let shares_field =
            |at: usize| legs[at].channel.is_some() && legs[..at].iter().any(|other| other.channel == legs[at].channel);
        let is_plain = legs.len() <= 1 + self.others.len() && !(1..legs.len()).any(shares_field);
        let (first, others) = legs.split_first().filter(|_| is_plain).unwrap_or((&Leg::DUE, &[]));
        if slot == self.first.len() {
            self.first.push(*first)
        } else {
            self.first[slot] = *first
        }
        for (at, column) in
            self.others.iter_mut().enumerate().filter(|(at, column)| *at < others.len() || !column.is_empty())
        {
            column.set(slot, others.get(at).copied());
        }
    }

    pub fn truncate(&mut self, slots: usize) {
        self.first.truncate(slots);
    }

    /// Moves every leg to `now`, and lists the slot of each that has run out.
    pub fn sweep(&self, now: f64, world: &mut World, run_out: &mut Vec<usize>) {
        for (slot, leg) in self.first.iter().enumerate() {
            if !leg.goes_on(now, world) {
                run_out.push(slot);
            }
        }
        run_out.extend(
            self.others.iter().flat_map(Sparse::iter).filter(|(_, leg)| !leg.goes_on(now, world)).map(|(slot, _)| slot),
        );
    }
}
