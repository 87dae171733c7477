//! Measures how much room an entity takes, for the selection's outline and for framing it.

use glam::{Affine3A, Vec3, Vec3A};

use crate::assets::Bounds;
use crate::base::Entity;
use crate::frame::Mesh;
use crate::scene::{Collider, Shape};
use crate::stage::Stage;

/// At most this many entities of a subtree count towards its box.
const MAX_MEASURED: usize = 2000;

/// Returns the bounding box of the meshes of `root` and its descendants, in the space of `root`. If they have no mesh,
/// it returns the box of the collider of `root`, or else a point.
pub fn of_subtree(stage: &Stage, root: Entity, blend: f32) -> Bounds {
    let mut meshes: Option<Bounds> = None;
    // A stack with one transform for each ancestor of the current entity. Each leads into the root's space.
    let mut transforms: Vec<Affine3A> = Vec::new();
    for (entity, depth) in stage.world.subtree(root).take(MAX_MEASURED) {
        transforms.truncate(depth);
        let to_root = match transforms.last() {
            Some(parent) => *parent * stage.world.interpolated_local_pose(entity, blend).transform,
            None => Affine3A::IDENTITY,
        };
        transforms.push(to_root);

        if let Some(mesh) = of_mesh(stage, entity) {
            let mesh = mesh.transformed(&to_root);
            meshes = Some(meshes.map_or(mesh, |others| others.union(mesh)));
        }
    }

    match (meshes, stage.world.collider(root)) {
        (Some(meshes), _) => meshes,
        (None, Some(collider)) => of_collider(collider),
        (None, None) => Bounds::point(Vec3::ZERO),
    }
}

/// Returns the box of an entity's own mesh. A model is measured in its rest pose.
fn of_mesh(stage: &Stage, entity: Entity) -> Option<Bounds> {
    match stage.world.looks.get(entity.slot())?.mesh.as_ref()? {
        Mesh::Primitive(primitive) => Some(primitive.bounds()),
        Mesh::Model(path) => {
            let model = stage.library.assets.model(path).ok()?;
            let parts =
                model.parts.iter().map(|part| part.geometry.bounds.transformed(&model.rest_pose.nodes[part.node]));
            parts.reduce(Bounds::union)
        }
    }
}

fn of_collider(collider: &Collider) -> Bounds {
    let sphere = Vec3A::splat(collider.radius);
    let half_height = collider.full_height() / 2.0;
    let half_size = match collider.shape {
        Shape::Box => (collider.size.0 / 2.0).into(),
        Shape::Sphere => sphere,
        Shape::Cylinder => sphere.with_y(half_height),
        Shape::Capsule => sphere.with_y(half_height.max(collider.radius)),
    };
    Bounds { centre: collider.offset.into(), half_size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_box_of_a_tall_collider_has_its_height() {
        for (shape, half_height) in [(Shape::Capsule, 3.0), (Shape::Cylinder, 3.0), (Shape::Sphere, 0.5)] {
            let collider = Collider { shape, radius: 0.5, height: Some(6.0), ..Collider::default() };
            assert_eq!(of_collider(&collider).half_size, Vec3A::new(0.5, half_height, 0.5));
        }
    }
}
