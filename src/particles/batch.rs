//! Computes the particles of one batch, at any time, from the batch's seed.

use std::f32::consts::TAU;
use std::rc::Rc;

use glam::{Quat, Vec3};

use crate::base::{Bounded, Color, Flight, Random, impl_state};
use crate::frame::{Emitter, Particle};

/// The cosine of a half angle of 180 degrees, at which a cone takes in every direction.
const WHOLE_SPHERE: f32 = -1.0;

/// The particles of one burst, or those of one emitter in one step.
///
/// They are born at even intervals over `duration`, while the emitter moves from `start_position` to `end_position`.
#[derive(Clone)]
pub(super) struct Batch {
    pub emitter: Rc<Emitter>,
    pub count: u32,
    pub seed: u64,
    /// The game time at which the last particle is born, in seconds.
    pub end_time: f64,
    /// The length of the step in seconds, or 0 for a burst.
    pub duration: f32,
    pub start_position: Vec3,
    pub end_position: Vec3,
    /// The emitter's rotation in the world.
    pub orientation: Quat,
}

impl_state!(Batch { emitter, count, seed, end_time, duration, start_position, end_position, orientation });

impl Batch {
    /// Returns the game time by which every particle has expired.
    pub fn expiry_time(&self) -> f64 {
        self.end_time + f64::from(self.emitter.lifetime)
    }

    /// Appends the particles that are alive at the game time `time`.
    pub fn draw(&self, time: f64, into: &mut Vec<Particle>) {
        let emitter = &*self.emitter;
        let z_to_direction = Quat::from_rotation_arc(Vec3::Z, emitter.direction.normalize_or(Vec3::Y));
        let cone_orientation = self.orientation * z_to_direction;
        let cos_spread = libm::cosf(emitter.spread.to_radians());
        let end_size = emitter.end_size.unwrap_or(emitter.size);
        let end_color = match emitter.end_color {
            Some(color) => color.0,
            None => emitter.color.0.with_w(0.0),
        };
        // Each particle's lifetime, speed and size are reduced by a random fraction, of up to `variation`.
        let variation_factor = |sample: f32| 1.0 - sample * emitter.variation;

        let mut random = Random::new(self.seed);
        for number in 1..=self.count {
            // A dead particle still draws its random numbers, so that the later ones get the same numbers in every
            // frame.
            let samples = Samples::take(&mut random);

            let birth_fraction = number as f32 / self.count as f32;
            let age = (time - self.end_time) as f32 + self.duration * (1.0 - birth_fraction);
            let life_fraction = age / (emitter.lifetime * variation_factor(samples.lifetime));
            if !(0.0..1.0).contains(&life_fraction) {
                continue;
            }

            let direction = cone_orientation * direction_in_cone(samples.direction, cos_spread);
            let velocity = direction * emitter.speed * variation_factor(samples.speed);
            let displacement = Flight::new(emitter.drag, age).displacement(velocity.into(), emitter.gravity.into());
            let size = emitter.size + (end_size - emitter.size) * life_fraction;

            into.push(Particle {
                position: self.birth_position(birth_fraction, &samples) + Vec3::from(displacement),
                size: size * variation_factor(samples.size),
                color: Color(emitter.color.0.lerp(end_color, life_fraction)),
                texture: emitter.texture.clone(),
                additive: emitter.additive,
                order: emitter.order,
            });
        }
    }

    /// Returns where a particle starts, if it is born at `birth_fraction` of the way through the batch.
    #[inline]
    fn birth_position(&self, birth_fraction: f32, samples: &Samples) -> Vec3 {
        let mut position = self.start_position.lerp(self.end_position, birth_fraction);
        if self.emitter.radius > 0.0 {
            // The cube root spreads the particles evenly through the ball's volume.
            let direction = direction_in_cone(samples.offset_direction, WHOLE_SPHERE);
            position += direction * libm::cbrtf(samples.offset_distance) * self.emitter.radius;
        }
        position
    }
}

/// The random numbers of one particle, each from 0 to 1.
struct Samples {
    /// These pick the direction in which it flies.
    direction: [f32; 2],
    speed: f32,
    size: f32,
    lifetime: f32,
    /// These pick the direction from the emitter to its starting point.
    offset_direction: [f32; 2],
    offset_distance: f32,
}

impl Samples {
    /// Cuts 128 random bits into eight samples, which is cheaper than a call to the generator for each.
    #[inline]
    fn take(random: &mut Random) -> Self {
        const U16_RANGE: f32 = 65536.0;
        let words: [u16; 8] = bytemuck::cast([random.bits(), random.bits()]);
        let samples = words.map(|word| f32::from(word) / U16_RANGE);
        Self {
            direction: [samples[0], samples[1]],
            speed: samples[2],
            size: samples[3],
            lifetime: samples[4],
            offset_direction: [samples[5], samples[6]],
            offset_distance: samples[7],
        }
    }
}

/// Maps two uniform samples to a uniformly distributed unit vector within a cone about +z.
fn direction_in_cone([height_sample, angle_sample]: [f32; 2], cos_half_angle: f32) -> Vec3 {
    let z = 1.0 - height_sample * (1.0 - cos_half_angle);
    let radius = (1.0 - z * z).at_least(0.0).sqrt();
    let (sin, cos) = libm::sincosf(angle_sample * TAU);
    Vec3::new(cos * radius, sin * radius, z)
}
