//! Finds the entity that a ray meets first, for clicks in the viewport. Unlike the game's own picking, it tests the
//! drawn meshes, so an entity needs no collider to be selected.

use glam::{Affine3A, Vec3A};

use crate::assets::{Bounds, Geometry, Model};
use crate::base::Entity;
use crate::frame::{Mesh, Primitive, Ray};
use crate::stage::Stage;
use crate::world::World;

/// A primitive is tested by sampling points along the ray, in this many steps across its bounding box.
const SAMPLES: u32 = 48;
/// Every bounding box is grown by this much on each side, so that one with no thickness can be hit.
const BOX_MARGIN: f32 = 1e-5;
/// Each step of a material's `order` counts as this many metres nearer.
const DEPTH_PER_ORDER: f32 = 1e-3;

/// Where a ray meets an entity.
pub struct Hit {
    pub entity: Entity,
    /// How many metres along the ray it is.
    pub distance: f32,
}

/// Returns the nearest drawn mesh along a ray, or else the nearest collider.
pub fn nearest(stage: &Stage, ray: Ray, blend: f32) -> Option<Hit> {
    if let Some(hit) = nearest_mesh(stage, ray, blend) {
        return Some(hit);
    }
    let collider_hits = crate::physics::pick(&stage.world, ray, blend);
    collider_hits.first().map(|hit| Hit { entity: hit.entity, distance: hit.distance })
}

fn nearest_mesh(stage: &Stage, ray: Ray, blend: f32) -> Option<Hit> {
    let world = &stage.world;
    let world_ray = LocalRay { origin: ray.origin.into(), direction: ray.direction.into() };

    let hits = world.looks.iter().filter_map(|(slot, look)| {
        let entity = world.entity_at(slot);
        let ray = world_ray.in_space(&world.interpolated_pose(entity, blend).transform)?;
        let distance = match look.mesh.as_ref()? {
            Mesh::Primitive(primitive) => ray.hit_primitive(*primitive)?,
            Mesh::Model(path) => ray.hit_model(&*stage.library.assets.model(path).ok()?)?,
        };
        if !is_drawn(world, entity) {
            return None;
        }
        // Under an orthographic camera, a higher order covers a lower one at the same depth.
        let order = look.material.as_ref().map_or(0, |material| material.order);
        Some(Hit { entity, distance: distance - order as f32 * DEPTH_PER_ORDER })
    });
    hits.min_by(|one, other| one.distance.total_cmp(&other.distance))
}

fn is_drawn(world: &World, entity: Entity) -> bool {
    let is_visible = world.visible(entity) && world.ancestors(entity).all(|ancestor| world.visible(ancestor));
    is_visible && world.color(entity).alpha() > 0.0
}

/// A ray in the space of a mesh. Its direction is not normalized after the transform, so distances along it are still
/// in the world's metres. Each `hit_` method returns such a distance, or `None` for a miss.
#[derive(Clone, Copy)]
struct LocalRay {
    origin: Vec3A,
    direction: Vec3A,
}

/// The distances at which a ray enters and leaves a box. `enter` is negative for a ray that starts inside.
struct Crossing {
    enter: f32,
    leave: f32,
}

impl LocalRay {
    /// Returns the ray in a child space, or `None` if that space has a scale of zero along some axis.
    fn in_space(self, space: &Affine3A) -> Option<Self> {
        let inverse = space.inverse();
        let origin = inverse.transform_point3a(self.origin);
        let direction = inverse.transform_vector3a(self.direction);
        (origin.is_finite() && direction.is_finite()).then_some(Self { origin, direction })
    }

    /// Intersects the ray with a box, by the slab method.
    fn cross_box(self, bounds: Bounds) -> Option<Crossing> {
        let half = bounds.half_size + BOX_MARGIN;
        let to_low_sides = (bounds.centre - half - self.origin) / self.direction;
        let to_high_sides = (bounds.centre + half - self.origin) / self.direction;

        let enter = to_low_sides.min(to_high_sides).max_element();
        let leave = to_low_sides.max(to_high_sides).min_element();
        (enter <= leave && leave > 0.0).then_some(Crossing { enter, leave })
    }

    /// Intersects the ray with a primitive. A ray that starts inside misses, as a shape is invisible from within.
    fn hit_primitive(self, primitive: Primitive) -> Option<f32> {
        let Crossing { enter, leave } = self.cross_box(primitive.bounds())?;
        let mut samples = (0..=SAMPLES).map(|sample| enter + (leave - enter) * sample as f32 / SAMPLES as f32);
        let distance = samples.find(|distance| contains(primitive, self.origin + self.direction * distance))?;
        (distance > 0.0).then_some(distance)
    }

    /// Intersects the ray with a model in its rest pose. Any animation is ignored.
    fn hit_model(self, model: &Model) -> Option<f32> {
        let distances = model.parts.iter().filter_map(|part| {
            let ray = self.in_space(&model.rest_pose.nodes[part.node])?;
            if part.skin.is_none() {
                return ray.hit_geometry(&part.geometry);
            }
            // A skinned part is seldom in its rest pose, so test its bounding box and not its triangles.
            let distance = ray.cross_box(part.geometry.bounds)?.enter;
            (distance > 0.0).then_some(distance)
        });
        distances.min_by(f32::total_cmp)
    }

    fn hit_geometry(self, geometry: &Geometry) -> Option<f32> {
        // A ray that misses the bounding box cannot hit a triangle.
        self.cross_box(geometry.bounds)?;

        let corner = |index: u32| geometry.vertices.get(index as usize).map(|vertex| Vec3A::from(vertex.position));
        let (triangles, _) = geometry.indices.as_chunks();
        let distances = triangles.iter().filter_map(|&[a, b, c]| self.hit_triangle(corner(a)?, corner(b)?, corner(c)?));
        distances.min_by(f32::total_cmp)
    }

    /// Intersects the ray with either side of a triangle, by the method of Möller and Trumbore.
    fn hit_triangle(self, a: Vec3A, b: Vec3A, c: Vec3A) -> Option<f32> {
        let edge_ab = b - a;
        let edge_ac = c - a;
        let to_origin = self.origin - a;
        let p = self.direction.cross(edge_ac);
        let q = to_origin.cross(edge_ab);
        let determinant = edge_ab.dot(p);

        // `u` and `v` are the barycentric coordinates of the hit.
        let u = to_origin.dot(p) / determinant;
        let v = self.direction.dot(q) / determinant;
        let distance = edge_ac.dot(q) / determinant;
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    }
}

/// Returns whether a primitive contains a point, which must lie within its box.
fn contains(primitive: Primitive, point: Vec3A) -> bool {
    match primitive {
        Primitive::Sphere => point.length() <= 0.5,
        Primitive::Capsule => point.distance(Vec3A::Y * point.y.clamp(-0.5, 0.5)) <= 0.5,
        Primitive::Cylinder => point.x.hypot(point.z) <= 0.5,
        Primitive::Cone => point.x.hypot(point.z) <= (0.5 - point.y) / 2.0,
        // These fill their boxes.
        Primitive::Cube | Primitive::Plane | Primitive::Quad => true,
    }
}
