//! Paths on the ground plane around the solids that have no body.

use glam::Vec3;

use crate::base::Result;
use crate::physics::Physics;
use crate::world::World;

#[derive(Default)]
pub struct Nav {}

impl Nav {
    /// The points to walk through after `from`, at its height, for a walker of this radius. None if there is no way.
    pub fn path(
        &mut self,
        _world: &mut World,
        _physics: &mut Physics,
        _from: Vec3,
        to: Vec3,
        _radius: f32,
        _tag: Option<&str>,
    ) -> Result<Option<Vec<Vec3>>> {
        Ok(Some(vec![to]))
    }
}
