//! Turns the stage into a `Frame` for the renderer. Drawing only reads the stage, so it cannot affect the game.

use glam::Vec3;

use super::Stage;
use crate::base::{Entity, Sparse};
use crate::frame::{Draw, Frame, Light, LightKind, PlacedLight};
use crate::world::{Look, Pose, World};

/// The direction in which the sun shines in a scene that has no light of its own. It is not normalized.
const DEFAULT_SUN_DIRECTION: Vec3 = Vec3::new(-0.4, -0.8, -0.45);

impl Stage {
    /// Returns whether the picture may change even if no entity does, because a clip or particles are playing.
    pub fn is_animated(&self) -> bool {
        !self.animations.is_empty() || !self.particles.is_empty()
    }

    /// Overwrites `frame` with the game as it was at `blend` of the way through the last tick, from 0 to 1.
    pub fn draw(&self, blend: f32, frame: &mut Frame) {
        let seconds_ago = f64::from(1.0 - blend) * self.clock.dt();
        let time = self.clock.now() - seconds_ago;

        frame.view = self.view(blend);
        frame.environment = self.environment.clone();
        frame.time = time as f32;
        frame.ui = self.ui.shown().clone();
        frame.lines.clear();

        let mut poses = PoseCache::new(&self.world, blend);
        self.draw_meshes(&mut poses, time, frame);
        self.draw_lights(&mut poses, &mut frame.lights);

        frame.particles.clear();
        self.particles.draw(seconds_ago, &mut frame.particles);
    }

    /// Replaces `frame.draws` with the visible meshes. `frame.view` must already be set.
    fn draw_meshes(&self, poses: &mut PoseCache, time: f64, frame: &mut Frame) {
        frame.draws.clear();

        let is_orthographic = frame.view.camera.ortho_height.is_some();
        if is_orthographic {
            // Of two sprites at the same depth the newer must be on top, but `looks` is not in the order of creation.
            let mut looks: Vec<(usize, &Look)> = self.world.looks.iter().collect();
            looks.sort_by_key(|&(slot, _)| self.world.serial(self.world.entity_at(slot)));
            self.draw_looks(looks, poses, time, &mut frame.draws);
        } else {
            self.draw_looks(self.world.looks.iter(), poses, time, &mut frame.draws);
        }
    }

    /// Appends a draw for each `(slot, look)` that has a mesh and is visible.
    fn draw_looks<'a>(
        &self,
        looks: impl IntoIterator<Item = (usize, &'a Look)>,
        poses: &mut PoseCache,
        time: f64,
        draws: &mut Vec<Draw>,
    ) {
        for (slot, look) in looks {
            let entity = self.world.entity_at(slot);
            let Some(mesh) = &look.mesh else { continue };
            let Some(pose) = poses.world_pose(entity) else { continue };
            draws.push(Draw {
                transform: pose.transform,
                color: self.world.color(entity),
                mesh: mesh.clone(),
                material: look.material.clone(),
                animation: self.animations.sample(entity, time).map(Box::new),
            });
        }
    }

    /// Replaces `lights` with the visible lights, or with a default sun if there are none.
    fn draw_lights(&self, poses: &mut PoseCache, lights: &mut Vec<PlacedLight>) {
        lights.clear();
        for (slot, light) in self.world.lights.iter() {
            if let Some(pose) = poses.world_pose(self.world.entity_at(slot)) {
                let forward = pose.orientation * Vec3::NEG_Z;
                lights.push(PlacedLight { light: Light::clone(light), position: pose.position(), forward });
            }
        }

        if lights.is_empty() {
            // A scene that has lights, but has hidden them all, is meant to be dark.
            let intensity = if self.world.lights.is_empty() { 1.0 } else { 0.0 };
            let light = Light { kind: LightKind::Sun, intensity, ..Light::default() };
            lights.push(PlacedLight { light, position: Vec3::ZERO, forward: DEFAULT_SUN_DIRECTION.normalize() });
        }
    }
}

/// Computes entities' poses in the world for one frame, and each parent's only once. A pose of `None` means that the
/// entity is hidden, by its own setting or by an ancestor's.
struct PoseCache<'a> {
    world: &'a World,
    blend: f32,
    /// The poses of the parents that have been computed so far, by slot.
    parents: Sparse<Option<Pose>>,
    /// Scratch space for `parent_pose`: the ancestors that are not yet in `parents`.
    uncached: Vec<Entity>,
}

impl<'a> PoseCache<'a> {
    fn new(world: &'a World, blend: f32) -> Self {
        Self { world, blend, parents: Sparse::default(), uncached: Vec::new() }
    }

    #[inline]
    fn world_pose(&mut self, entity: Entity) -> Option<Pose> {
        let Some(parent) = self.world.parent(entity) else {
            return self.local_pose(entity);
        };
        let parent_pose = self.parent_pose(parent)?;
        let local_pose = self.local_pose(entity)?;
        Some(parent_pose.then(&local_pose))
    }

    #[inline]
    fn local_pose(&self, entity: Entity) -> Option<Pose> {
        if !self.world.visible(entity) {
            return None;
        }
        Some(self.world.interpolated_local_pose(entity, self.blend))
    }

    /// Returns the pose of `parent` in the world, and caches it along with those of its ancestors.
    fn parent_pose(&mut self, parent: Entity) -> Option<Pose> {
        // Go up to the first entity whose pose is cached, or past the root.
        let mut pose = Some(Pose::IDENTITY);
        for entity in std::iter::once(parent).chain(self.world.ancestors(parent)) {
            if let Some(&cached) = self.parents.get(entity.slot()) {
                pose = cached;
                break;
            }
            self.uncached.push(entity);
        }

        // Come back down, and cache each pose on the way.
        while let Some(entity) = self.uncached.pop() {
            pose = match (pose, self.local_pose(entity)) {
                (Some(above), Some(local)) => Some(above.then(&local)),
                _ => None,
            };
            self.parents.insert(entity.slot(), pose);
        }
        pose
    }
}
