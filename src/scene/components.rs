//! The physical components of an entity, as files and scripts describe them. `physics` gives them their effect.
//!
//! In `record!`, a field is `name: Type = default`, and `=> range` gives the numbers that it accepts. The text after
//! the struct's name is what messages call it. In `choice!`, each variant is followed by the text that files write.

use glam::Vec3;

use super::Scale;
use crate::base::{Name, Shared, State, impl_state, impl_state_by_eq};
use crate::data::{choice, record};

/// The height of the built-in capsule mesh, in metres.
const CAPSULE_MESH_HEIGHT: f32 = 2.0;
/// The height of the built-in cylinder mesh, in metres.
const CYLINDER_MESH_HEIGHT: f32 = 1.0;

choice! {
    pub enum Shape { Box = "box", Sphere = "sphere", Capsule = "capsule", Cylinder = "cylinder", }
}

record! {
    /// The shape that clicks and rays hit, bodies collide with and triggers detect. It scales with its entity.
    pub struct Collider("a collider") {
        /// A capsule or a cylinder stands along y.
        shape: Shape = Shape::Box,
        /// A box's full width, height and depth.
        size: Scale = Scale(Vec3::ONE) => 0.0..,
        /// The radius of a sphere, a capsule or a cylinder.
        radius: f32 = 0.5 => f64::MIN_POSITIVE..,
        /// The full height of a capsule or a cylinder. The default fits the mesh: 2 for a capsule, 1 for a cylinder.
        height: Option<f32> = None => f64::MIN_POSITIVE..,
        /// Its centre, in the entity's space.
        offset: Vec3 = Vec3::ZERO,
        /// A trigger stops nothing, and reports what enters and leaves it.
        trigger: bool = false,
        /// It stops only what comes down on its top, as a ledge that can be jumped through does.
        one_way: bool = false,
        /// Entities with any of these tags do not collide with it, and neither triggers the other.
        ignore: Vec<Name> = Vec::new(),
    }
}

impl Collider {
    /// Returns the height of a capsule or a cylinder from end to end, in metres, before the entity's scale.
    pub fn full_height(&self) -> f32 {
        let default = if self.shape == Shape::Capsule { CAPSULE_MESH_HEIGHT } else { CYLINDER_MESH_HEIGHT };
        self.height.unwrap_or(default)
    }
}

record! {
    /// Makes an entity fly under gravity. With a collider too, it stops on solids that have no body.
    pub struct Body("a body") {
        /// In metres a second, in the world's space.
        velocity: Vec3 = Vec3::ZERO,
        /// Multiplies the scene's gravity.
        gravity_scale: f32 = 1.0,
        /// Slows it in flight: the speed falls by a factor of e in `1 / drag` seconds.
        drag: f32 = 0.0 => 0.0..,
        /// Slows it while it slides on a solid, as a coefficient of friction.
        friction: f32 = 0.0 => 0.0..,
        /// The part of its speed that it keeps when it rebounds.
        bounce: f32 = 0.0 => 0.0..=1.0,
    }
}

impl_state_by_eq!(Shape);
impl_state!(Body { velocity, gravity_scale, drag, friction, bounce });

impl Shared for Collider {
    fn owned_bytes(&self) -> usize {
        self.ignore.heap_bytes()
    }
}
