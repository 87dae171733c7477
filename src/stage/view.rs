//! The camera, and what a click through it hits.

use std::hash::{Hash, Hasher};

use glam::Vec3;
use rustc_hash::FxHasher;

use super::Stage;
use crate::assets::Model;
use crate::base::{Entity, Result};
use crate::frame::{Camera, Mesh, Ray, View};
use crate::input::{Button, Click};
use crate::physics::{Hit, pick};
use crate::scene::{Blueprint, Fields};

/// A click, followed into the world.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub button: Button,
    pub ray: Ray,
    pub hit: Option<Hit>,
}

/// How far a model extends from its origin along any axis.
fn reach(model: &Model) -> f32 {
    let bounds = model.parts.iter().map(|part| part.geometry.bounds.transformed(&model.rest.nodes[part.node]));
    bounds.map(|bounds| (bounds.centre.abs() + bounds.half).max_element()).fold(0.0, f32::max)
}

impl Stage {
    /// The oldest visible camera.
    pub fn active_camera(&self) -> Option<Entity> {
        let cameras = self.world.cameras.iter().map(|(slot, _)| self.world.at(slot));
        cameras.min_by_key(|&camera| {
            (Some(camera) == self.spare_camera, !self.world.visible(camera), self.world.serial(camera))
        })
    }

    /// The active camera. If there is none, one is made that shows all that there is to see.
    pub fn camera(&mut self) -> Result<Entity> {
        if let Some(camera) = self.active_camera() {
            return Ok(camera);
        }
        let camera = self.spawn(&Blueprint { fields: self.overview(), ..Blueprint::default() }, None, None)?;
        self.spare_camera = Some(camera);
        Ok(camera)
    }

    /// A camera that looks down from the front at all the meshes, and at the space around the origin.
    fn overview(&self) -> Fields {
        const LEAST_SIZE: f32 = 6.0;
        let (mut low, mut high) = (Vec3::splat(-LEAST_SIZE / 2.0), Vec3::splat(LEAST_SIZE / 2.0));
        for (slot, look) in self.world.looks.iter() {
            let pose = self.world.pose(self.world.at(slot));
            let extent = match &look.mesh {
                Some(Mesh::Model(path)) => self.library.assets.model(path).map_or(0.5, |model| reach(&model)),
                _ => 0.5,
            };
            let half = pose.scale() * extent;
            (low, high) = (low.min(pose.position() - half), high.max(pose.position() + half));
        }
        let (centre, size) = ((low + high) / 2.0, (high - low).max_element());
        let (centre, size) = if (centre * size * 8.0).is_finite() { (centre, size) } else { (Vec3::ZERO, LEAST_SIZE) };
        Fields {
            position: centre + Vec3::new(0.0, 0.55, 1.35) * size,
            look_at: Some(centre),
            camera: Some(Camera { far: (size * 4.0).max(1000.0), ..Camera::default() }.into()),
            ..Fields::default()
        }
    }

    /// Whether the runtime made this entity, for want of a camera.
    pub fn is_spare_camera(&self, entity: Entity) -> bool {
        self.spare_camera == Some(entity)
    }

    /// The view at `blend` of the way through the last tick.
    pub fn view(&self, blend: f32) -> View {
        let view = |entity: Entity| {
            let (pose, camera) = (self.world.drawn_pose(entity, blend), self.world.cameras.get(entity.slot())?);
            Some(View {
                camera: (**camera).clone(),
                position: pose.position(),
                orientation: pose.orientation.normalize(),
            })
        };
        self.active_camera().and_then(view).filter(|view| view.position.is_finite()).unwrap_or_default()
    }

    /// Call before the next tick begins, while the drawn poses are still known.
    pub fn aim(&self, click: &Click) -> Option<Aim> {
        let blend = click.blend.clamp(0.0, 1.0);
        let ray = self.view(blend).ray(click.at, click.aspect);
        let is_sound = blend.is_finite() && ray.origin.is_finite() && ray.direction.is_finite();
        is_sound.then(|| Aim { button: click.button, ray, hit: pick(&self.world, ray, blend).into_iter().next() })
    }

    /// Tells entities apart across two runs of slightly different files: by name or tag, and by rank among its like.
    pub fn identity(&self, entity: Entity) -> u32 {
        let labels = |entity| (self.world.name(entity), self.world.tags(entity).names().first());
        let is_like = |other: &Entity| labels(*other) == labels(entity) && self.world.collider(*other).is_some();
        let rank = self
            .world
            .entities()
            .filter(is_like)
            .filter(|other| self.world.serial(*other) < self.world.serial(entity))
            .count();
        let mut hasher = FxHasher::default();
        (labels(entity), rank).hash(&mut hasher);
        hasher.finish() as u32 | 1
    }
}
