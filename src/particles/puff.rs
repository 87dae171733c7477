use std::f32::consts::TAU;
use std::rc::Rc;

use glam::{Quat, Vec3};

use crate::base::{Color, Flight, Random};
use crate::frame::{Emitter, Particle};

/// The particles of one burst, or of one emitter in one step.
pub(super) struct Puff {
    pub emitter: Rc<Emitter>,
    pub count: u32,
    pub seed: u64,
    /// They are born evenly over `span` seconds up to the time `end`, while the emitter moves along `path`.
    pub end: f64,
    pub span: f32,
    pub path: [Vec3; 2],
    pub orientation: Quat,
}

/// A direction within a cone about +z, evenly by area. `lowest` is the cosine of the cone's half angle.
fn direction(height: f32, turn: f32, lowest: f32) -> Vec3 {
    let z = 1.0 - height * (1.0 - lowest);
    let ((sin, cos), out) = ((turn * TAU).sin_cos(), (1.0 - z * z).max(0.0).sqrt());
    Vec3::new(cos * out, sin * out, z)
}

impl Puff {
    pub fn draw(&self, time: f64, into: &mut Vec<Particle>) {
        let (emitter, mut random) = (&*self.emitter, Random::new(self.seed));
        let aim = self.orientation * Quat::from_rotation_arc(Vec3::Z, emitter.direction.normalize_or(Vec3::Y));
        let lowest = emitter.spread.to_radians().cos();
        let end_color = emitter.end_color.map_or(emitter.color.0.with_w(0.0), |color| color.0);
        let end_size = emitter.end_size.unwrap_or(emitter.size);
        for index in 1..=self.count {
            // Drawn before anything is skipped, so that each particle keeps its numbers from frame to frame.
            let numbers: [u16; 8] = bytemuck::cast([random.bits(), random.bits()]);
            let [height, turn, slower, smaller, shorter, start @ ..] = numbers.map(|bits| f32::from(bits) / 65536.0);
            let [speed, size, lifetime] = [slower, smaller, shorter].map(|less| 1.0 - less * emitter.variation);
            let along = index as f32 / self.count as f32;
            let age = (time - self.end) as f32 + self.span * (1.0 - along);
            let life = age / (emitter.lifetime * lifetime);
            if !(0.0..1.0).contains(&life) {
                continue;
            }
            let mut birth = self.path[0].lerp(self.path[1], along);
            if emitter.radius > 0.0 {
                birth += direction(start[0], start[1], -1.0) * start[2].cbrt() * emitter.radius;
            }
            let velocity = aim * direction(height, turn, lowest) * emitter.speed * speed;
            into.push(Particle {
                position: birth
                    + Vec3::from(Flight::new(emitter.drag, age).delta(velocity.into(), emitter.gravity.into())),
                size: (emitter.size + (end_size - emitter.size) * life) * size,
                color: Color(emitter.color.0.lerp(end_color, life)),
                texture: emitter.texture.clone(),
                additive: emitter.additive,
                order: emitter.order,
            });
        }
    }
}
