use glam::Vec3;

use super::{Channel, Ease};
use crate::base::Entity;
use crate::world::World;

/// A step that ends this soon, in seconds, ends now, so that rounding never costs it a tick.
pub(super) const NEAR_ENOUGH: f64 = 1e-6;

/// What a run does until its present step ends, if that is one wait or one plain tween.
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
}

/// Moves every leg to `now`, and lists the slots of those that have run out.
pub(super) fn sweep(legs: &[Leg], now: f64, world: &mut World, run_out: &mut Vec<usize>) {
    for (slot, leg) in legs.iter().enumerate() {
        let left = leg.ends_at - now;
        let value =
            || leg.from + leg.delta * leg.ease.at((f32::from(leg.end_time) - left as f32 * leg.rate).abs().min(1.0));
        match leg.channel {
            _ if left <= NEAR_ENOUGH => run_out.push(slot),
            Some(Channel::Position) => world.set_position(leg.entity, value()),
            Some(channel) => channel.write_three(world, leg.entity, value()),
            None => {}
        }
    }
}
