//! The settings of a particle emitter, as scenes and scripts write them. The `particles` module runs emitters.
//!
//! In `record!`, a field is `name: Type = default => allowed range`, and the quoted text names the struct in messages.

use glam::Vec3;

use crate::base::{Color, Shared};
use crate::data::asset::ImagePath;
use crate::data::record;

record! {
    /// Particles, from an entity or in one burst.
    pub struct Emitter("particles") {
        /// How many a burst makes.
        count: u32 = 24 => 0.0..=100_000.0,
        /// How many an entity makes each second.
        rate: f32 = 30.0 => 0.0..=100_000.0,
        /// How long each lasts, in seconds.
        lifetime: f32 = 0.8 => 1e-3..=600.0,
        /// How fast each starts.
        speed: f32 = 3.0 => 0.0..=1e6,
        /// The middle of the spray, in the entity's space.
        direction: Vec3 = Vec3::Y,
        /// How far from `direction` they may go, in degrees.
        spread: f32 = 180.0 => 0.0..=180.0,
        /// Their acceleration.
        gravity: Vec3 = Vec3::ZERO,
        /// How quickly they slow down, per second.
        drag: f32 = 0.0 => 0.0..=1e3,
        /// They start anywhere within this many metres.
        radius: f32 = 0.0 => 0.0..=1e6,
        /// Each one's speed, size and lifetime are less by up to this share.
        variation: f32 = 0.4 => 0.0..=1.0,
        /// Their width at birth, in metres.
        size: f32 = 0.2 => 0.0..=1e4,
        /// Their width at the end. The default is `size`.
        end_size: Option<f32> = None => 0.0..=1e4,
        /// Their colour at birth.
        color: Color = Color::WHITE,
        /// Their colour at the end. The default is `color`, faded out.
        end_color: Option<Color> = None,
        /// A PNG or JPEG, in place of the soft dot.
        texture: Option<ImagePath> = None,
        /// Adds their light to what is behind, as sparks do.
        additive: bool = false,
        /// Where they lie among sprites, as a material's `order`.
        order: i32 = 0,
    }
}

impl Shared for Emitter {}
