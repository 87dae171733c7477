//! Chooses the camera that the scene is seen through, and finds what a click through that camera hits.
//!
//! A scene that has no camera of its own gets a *fallback camera*, which shows an overview of the whole scene.

use glam::Vec3;

use super::Stage;
use crate::assets::Model;
use crate::base::{Bounded, Entity, Name, Result, StableHash};
use crate::frame::{Camera, Mesh, Ray, View};
use crate::input::{Button, Click};
use crate::physics::{Hit, pick};
use crate::scene::{Blueprint, Fields};
use crate::world::{Look, normalized};

/// The fallback camera always shows a cube of this width around the origin, in metres.
const MIN_OVERVIEW_SIZE: f32 = 6.0;
/// The fallback camera's offset from the centre of what it shows, in multiples of that region's size.
const OVERVIEW_OFFSET: Vec3 = Vec3::new(0.0, 0.55, 1.35);
/// The fallback camera's far plane, in multiples of the size of what it shows.
const OVERVIEW_FAR: f32 = 4.0;
/// The half width in metres that the fallback camera assumes for anything other than a model that loads.
const DEFAULT_HALF_EXTENT: f32 = 0.5;

/// A click, turned into a ray in the world.
#[derive(Clone, Copy, Debug)]
pub struct ClickRay {
    pub button: Button,
    pub ray: Ray,
    /// The first collider that the click picks, if any.
    pub hit: Option<Hit>,
}

impl Stage {
    /// Returns the camera that the scene is seen through. The game's own cameras come before the fallback one, then
    /// visible ones before hidden ones, and then older ones before newer ones.
    pub fn active_camera(&self) -> Option<Entity> {
        let cameras = self.world.cameras.iter().map(|(slot, _)| self.world.entity_at(slot));
        cameras.min_by_key(|&camera| {
            let is_fallback = self.is_fallback_camera(camera);
            let is_hidden = !self.world.visible(camera);
            (is_fallback, is_hidden, self.world.serial(camera))
        })
    }

    /// Returns the active camera. If there is none, it spawns a fallback camera that shows the whole scene.
    pub fn ensure_camera(&mut self) -> Result<Entity> {
        if let Some(camera) = self.active_camera() {
            return Ok(camera);
        }
        let blueprint = Blueprint { fields: self.fallback_camera_fields(), ..Blueprint::default() };
        let origin = None;
        let parent = None;
        let camera = self.spawn(&blueprint, origin, parent)?;
        self.fallback_camera = Some(camera);
        Ok(camera)
    }

    /// Returns whether this is the camera that `ensure_camera` spawned, and so is not one of the game's own entities.
    pub fn is_fallback_camera(&self, entity: Entity) -> bool {
        self.fallback_camera == Some(entity)
    }

    /// Returns the fields of a camera that looks down from the front at all the meshes and at the origin.
    fn fallback_camera_fields(&self) -> Fields {
        let (centre, size) = self.overview_region();
        let default_camera = Camera::default();
        let camera = Camera { far: (size * OVERVIEW_FAR).at_least(default_camera.far), ..default_camera };
        Fields {
            position: centre + OVERVIEW_OFFSET * size,
            look_at: Some(centre),
            camera: Some(camera.into()),
            ..Fields::default()
        }
    }

    /// Returns the centre and the longest side of a box around all the meshes and the origin.
    fn overview_region(&self) -> (Vec3, f32) {
        let mut min = Vec3::splat(-MIN_OVERVIEW_SIZE / 2.0);
        let mut max = Vec3::splat(MIN_OVERVIEW_SIZE / 2.0);
        for (slot, look) in self.world.looks.iter() {
            let pose = self.world.pose(self.world.entity_at(slot));
            let half_extents = pose.scale() * self.half_extent_of(look);
            min = min.min(pose.position() - half_extents);
            max = max.max(pose.position() + half_extents);
        }

        let centre = (min + max) / 2.0;
        let size = (max - min).max_element();

        // A scene so vast that placing the camera could overflow gets the view of an empty one.
        const OVERFLOW_MARGIN: f32 = 8.0;
        if !(centre * size * OVERFLOW_MARGIN).is_finite() {
            return (Vec3::ZERO, MIN_OVERVIEW_SIZE);
        }
        (centre, size)
    }

    /// Returns roughly how far a mesh extends from its origin along any axis, before it is scaled.
    fn half_extent_of(&self, look: &Look) -> f32 {
        if let Some(Mesh::Model(path)) = &look.mesh
            && let Ok(model) = self.library.assets.model(path)
        {
            return model_half_extent(&model);
        }
        DEFAULT_HALF_EXTENT
    }

    /// Returns the active camera's view at `blend` of the way through the last tick. If there is no camera, or its
    /// position is not finite, this returns the default view.
    pub fn view(&self, blend: f32) -> View {
        let Some(entity) = self.active_camera() else { return View::default() };
        let Some(camera) = self.world.cameras.get(entity.slot()) else { return View::default() };

        let pose = self.world.interpolated_pose(entity, blend);
        if !pose.position().is_finite() {
            return View::default();
        }
        View { camera: Camera::clone(camera), position: pose.position(), orientation: normalized(pose.orientation) }
    }

    /// Casts a click into the world as the player saw it. Returns `None` if the click's numbers are invalid.
    ///
    /// Call it before `World::begin_tick`, which discards the transforms that the frame was drawn from.
    pub fn cast_click(&self, click: &Click) -> Option<ClickRay> {
        let blend = click.blend.clamp(0.0, 1.0);
        let ray = self.view(blend).ray(click.at, click.aspect);
        let is_valid = blend.is_finite() && ray.origin.is_finite() && ray.direction.is_finite();
        if !is_valid {
            return None;
        }
        let hit = pick(&self.world, ray, blend).into_iter().next();
        Some(ClickRay { button: click.button, ray, hit })
    }

    /// Returns a hash by which a replay checks that a click hits the same entity after the game's files are edited.
    ///
    /// An entity's id would change with such edits. So this hashes its name and its first tag instead, together with
    /// the number of older colliders that have the same name and first tag. The hash is never 0, which stands for a
    /// click that hit nothing.
    pub fn replay_hash(&self, entity: Entity) -> u32 {
        let labels = self.name_and_first_tag(entity);
        let serial = self.world.serial(entity);
        let older_lookalikes = self
            .world
            .entities()
            .filter(|&other| self.name_and_first_tag(other) == labels)
            .filter(|&other| self.world.collider(other).is_some() && self.world.serial(other) < serial)
            .count();

        let (name, first_tag) = labels;
        let mut hash = StableHash::default();
        hash.add_optional_text(name.map(Name::as_str));
        hash.add_optional_text(first_tag.map(Name::as_str));
        hash.add_number(older_lookalikes as u64);
        hash.finish() as u32 | 1
    }

    fn name_and_first_tag(&self, entity: Entity) -> (Option<&Name>, Option<&Name>) {
        (self.world.name(entity), self.world.tags(entity).names().first())
    }
}

/// Returns how far a model in its rest pose extends from its origin along any axis.
fn model_half_extent(model: &Model) -> f32 {
    let mut half_extent = 0.0f32;
    for part in &model.parts {
        let bounds = part.geometry.bounds.transformed(&model.rest_pose.nodes[part.node]);
        let furthest = (bounds.centre.abs() + bounds.half_size).max_element();
        half_extent = half_extent.at_least(furthest);
    }
    half_extent
}
