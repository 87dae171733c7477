//! Particles from emitters and bursts. They are only for show: they draw on random numbers of their own, and nothing
//! in a game can read them.

use glam::{Quat, Vec3};

use crate::base::Result;
use crate::frame::{Emitter, Particle};
use crate::world::World;

#[derive(Default)]
pub struct Particles {}

impl Particles {
    /// Emits `emitter.count` particles at once.
    pub fn burst(&mut self, _emitter: &Emitter, _position: Vec3, _orientation: Quat) -> Result<()> {
        Ok(())
    }

    /// Lets `dt` seconds pass, and runs the world's emitters.
    pub fn step(&mut self, _world: &World, _dt: f64) {}

    /// Adds the particles as they were `behind` seconds before the last step's end.
    pub fn draw(&self, _behind: f64, _into: &mut Vec<Particle>) {}
}
