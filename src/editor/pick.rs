//! Finds what a ray meets among the drawn meshes and the colliders, and how much room an entity takes.

use glam::{Affine3A, Vec3, Vec3A};

use crate::assets::{Bounds, Geometry};
use crate::base::Entity;
use crate::frame::{Mesh, Primitive, Ray};
use crate::scene::{Collider, Shape};
use crate::stage::Stage;

/// A round shape is probed at this many points along the ray's way through its box.
const PROBES: u32 = 48;
/// The entities under one that count towards its box.
const MEASURED: usize = 2000;

/// A ray in another space. A distance along it is still one in the world.
#[derive(Clone, Copy)]
struct Probe {
    origin: Vec3A,
    direction: Vec3A,
}

impl Probe {
    /// None for a space that is scaled flat.
    fn within(self, space: &Affine3A) -> Option<Self> {
        let inverse = space.inverse();
        let (origin, direction) = (inverse.transform_point3a(self.origin), inverse.transform_vector3a(self.direction));
        (origin.is_finite() && direction.is_finite()).then_some(Self { origin, direction })
    }

    /// Where it enters and leaves a box.
    fn through(self, bounds: Bounds) -> Option<(f32, f32)> {
        let wall = |side: f32| (bounds.centre + (bounds.half + 1e-5) * side - self.origin) / self.direction;
        let (enter, leave) = (wall(-1.0).min(wall(1.0)).max_element(), wall(-1.0).max(wall(1.0)).min_element());
        (enter <= leave && leave > 0.0).then_some((enter, leave))
    }

    /// A shape that holds the camera is not seen, and so not hit.
    fn primitive(self, primitive: Primitive) -> Option<f32> {
        let (enter, leave) = self.through(primitive.bounds())?;
        let holds = |distance: &f32| {
            let point = self.origin + self.direction * distance;
            match primitive {
                Primitive::Sphere => point.length() <= 0.5,
                Primitive::Capsule => point.distance(Vec3A::Y * point.y.clamp(-0.5, 0.5)) <= 0.5,
                Primitive::Cylinder => point.x.hypot(point.z) <= 0.5,
                Primitive::Cone => point.x.hypot(point.z) <= (0.5 - point.y) / 2.0,
                _ => true,
            }
        };
        (0..=PROBES)
            .map(|probe| enter + (leave - enter) * probe as f32 / PROBES as f32)
            .find(holds)
            .filter(|at| *at > 0.0)
    }

    fn triangles(self, geometry: &Geometry) -> Option<f32> {
        self.through(geometry.bounds)?;
        let meet = |corners: &[u32; 3]| {
            let [a, b, c] =
                corners.map(|index| geometry.vertices.get(index as usize).map(|at| Vec3A::from(at.position)));
            let (side, other, reach) = (b? - a?, c? - a?, self.origin - a?);
            let (across, up) = (self.direction.cross(other), reach.cross(side));
            let [u, v, distance] =
                (Vec3::new(reach.dot(across), self.direction.dot(up), other.dot(up)) / side.dot(across)).into();
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
        };
        geometry.indices.as_chunks().0.iter().filter_map(meet).min_by(f32::total_cmp)
    }
}

/// A model counts as it stands at rest.
fn mesh_bounds(stage: &Stage, entity: Entity) -> Option<Bounds> {
    match stage.world.looks.get(entity.slot())?.mesh.as_ref()? {
        Mesh::Primitive(primitive) => Some(primitive.bounds()),
        Mesh::Model(path) => {
            let model = stage.library.assets.model(path).ok()?;
            let parts = model.parts.iter().map(|part| part.geometry.bounds.transformed(&model.rest.nodes[part.node]));
            parts.reduce(Bounds::union)
        }
    }
}

/// The nearest entity along a ray, and how far it is. A collider counts for an entity that draws nothing.
pub fn nearest(stage: &Stage, ray: Ray, blend: f32) -> Option<(Entity, f32)> {
    let (world, probe) = (&stage.world, Probe { origin: ray.origin.into(), direction: ray.direction.into() });
    let drawn = world.looks.iter().filter_map(|(slot, look)| {
        let entity = world.at(slot);
        let probe = probe.within(&world.drawn_pose(entity, blend).transform)?;
        let distance = match look.mesh.as_ref()? {
            Mesh::Primitive(primitive) => probe.primitive(*primitive)?,
            Mesh::Model(path) => {
                let model = stage.library.assets.model(path).ok()?;
                let hits = model.parts.iter().filter_map(|part| {
                    let probe = probe.within(&model.rest.nodes[part.node])?;
                    // Limbs are seldom where the rest pose has them.
                    let whole = || probe.through(part.geometry.bounds).map(|(enter, _)| enter).filter(|at| *at > 0.0);
                    if part.skin.is_some() { whole() } else { probe.triangles(&part.geometry) }
                });
                hits.min_by(f32::total_cmp)?
            }
        };
        let is_shown = [entity].into_iter().chain(world.ancestors(entity)).all(|entity| world.visible(entity));
        // Under an orthographic camera, a higher order covers a lower one at the same depth.
        let order = look.material.as_ref().map_or(0, |material| material.order);
        (is_shown && world.color(entity).alpha() > 0.0).then_some((entity, distance - order as f32 * 1e-3))
    });
    let solid = || crate::physics::pick(world, ray, blend).first().map(|hit| (hit.entity, hit.distance));
    drawn.min_by(|one, other| one.1.total_cmp(&other.1)).or_else(solid)
}

/// The box, in an entity's own space, of all that it and its descendants draw.
pub fn bounds(stage: &Stage, root: Entity, blend: f32) -> Bounds {
    let mut spaces = Vec::<Affine3A>::new();
    let parts = stage.world.subtree(root).take(MEASURED).filter_map(|(entity, depth)| {
        spaces.truncate(depth);
        let local = stage.world.drawn_local_pose(entity, blend).transform;
        spaces.push(spaces.last().map_or(Affine3A::IDENTITY, |parent| *parent * local));
        Some(mesh_bounds(stage, entity)?.transformed(&spaces[depth]))
    });
    parts.reduce(Bounds::union).unwrap_or_else(|| {
        stage.world.collider(root).map_or(Bounds::point(Vec3::ZERO), |collider| collider_bounds(collider))
    })
}

fn collider_bounds(collider: &Collider) -> Bounds {
    let (round, rise) = (Vec3A::splat(collider.radius), collider.full_height() / 2.0);
    let half = match collider.shape {
        Shape::Box => (collider.size.0 / 2.0).into(),
        Shape::Sphere => round,
        Shape::Cylinder => round.with_y(rise),
        Shape::Capsule => round.with_y(rise.max(collider.radius)),
    };
    Bounds { centre: collider.offset.into(), half }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_box_of_a_tall_collider_has_its_height() {
        for (shape, rise) in [(Shape::Capsule, 3.0), (Shape::Cylinder, 3.0), (Shape::Sphere, 0.5)] {
            let collider = Collider { shape, radius: 0.5, height: Some(6.0), ..Collider::default() };
            assert_eq!(collider_bounds(&collider).half, Vec3A::new(0.5, rise, 0.5));
        }
    }
}
