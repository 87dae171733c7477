//! Channels: the fields of an entity that actions move. Two runs on one entity conflict if they share a channel.

use glam::{Vec3, Vec4};

use super::Step;
use crate::base::{Color, Entity, impl_state_by_eq};
use crate::world::World;

/// A field of an entity that actions move. Each is read and written as a `Vec3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Position,
    Rotation,
    Scale,
    /// The colour's red, green and blue.
    Color,
    /// The colour's alpha, in `x`.
    Alpha,
}

impl_state_by_eq!(Channel);

impl Channel {
    pub(super) fn read(self, world: &World, entity: Entity) -> Vec3 {
        match self {
            Self::Position => world.position(entity),
            Self::Rotation => world.rotation(entity),
            Self::Scale => world.scale(entity),
            Self::Color => world.color(entity).rgb(),
            Self::Alpha => Vec3::X * world.color(entity).alpha(),
        }
    }

    /// Sets the field, unless `value` is not finite.
    #[inline]
    pub(super) fn write(self, world: &mut World, entity: Entity, value: Vec3) {
        if !value.is_finite() {
            return;
        }
        match self {
            Self::Position => world.steer(entity, value),
            Self::Rotation => world.set_rotation(entity, value),
            Self::Scale => world.set_scale(entity, value),
            Self::Color => {
                let rgba = value.extend(world.color(entity).alpha());
                world.set_color(entity, clamped_color(rgba));
            }
            Self::Alpha => {
                let rgba = world.color(entity).0.with_w(value.x);
                world.set_color(entity, clamped_color(rgba));
            }
        }
    }
}

/// Makes a valid colour from a value that an easing curve may have taken past 0 or 1.
#[inline]
fn clamped_color(rgba: Vec4) -> Color {
    Color(rgba.clamp(Vec4::ZERO, Vec4::ONE))
}

/// A set of channels, with one bit for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ChannelSet(u8);

impl_state_by_eq!(ChannelSet);

impl ChannelSet {
    pub const EMPTY: Self = Self(0);
    /// The pose of the entity's model. It counts as one more channel, so that a new clip replaces the one before.
    pub const CLIP: Self = Self(1 << (Channel::Alpha as u8 + 1));

    pub fn only(channel: Channel) -> Self {
        Self(1 << channel as u8)
    }

    /// Returns the channels that any of `steps` moves.
    pub fn of_steps<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Self {
        steps.into_iter().map(Step::channels).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, channel: Channel) -> bool {
        self.intersects(Self::only(channel))
    }
}
