//! The stage as a frame to draw.

use glam::Vec3;

use super::Stage;
use crate::base::{Entity, Sparse};
use crate::frame::{Draw, Frame, Light, LightKind, PlacedLight};
use crate::world::{Look, Pose, World};

/// Finds poses in the world, and works out each parent's only once.
struct Poses<'a> {
    world: &'a World,
    blend: f32,
    /// None for a hidden parent.
    parents: Sparse<Option<Pose>>,
    unknown: Vec<Entity>,
}

impl Poses<'_> {
    /// None if the entity is hidden.
    #[inline]
    fn of(&mut self, entity: Entity) -> Option<Pose> {
        match self.world.parent(entity) {
            None => self.own(entity),
            Some(parent) => Some(self.of_parent(parent)?.then(&self.own(entity)?)),
        }
    }

    #[inline]
    fn own(&self, entity: Entity) -> Option<Pose> {
        self.world.visible(entity).then(|| self.world.drawn_local_pose(entity, self.blend))
    }

    fn of_parent(&mut self, parent: Entity) -> Option<Pose> {
        let mut pose = Some(Pose::IDENTITY);
        for ancestor in [parent].into_iter().chain(self.world.ancestors(parent)) {
            if let Some(known) = self.parents.get(ancestor.slot()) {
                pose = *known;
                break;
            }
            self.unknown.push(ancestor);
        }
        while let Some(ancestor) = self.unknown.pop() {
            pose = pose.zip(self.own(ancestor)).map(|(above, own)| above.then(&own));
            self.parents.insert(ancestor.slot(), pose);
        }
        pose
    }
}

impl Stage {
    /// Whether the picture may change with time alone.
    pub fn is_animated(&self) -> bool {
        !self.animations.is_empty() || !self.particles.is_empty()
    }

    /// Fills `frame` with the game at `blend` of the way through the last tick.
    pub fn draw(&self, blend: f32, frame: &mut Frame) {
        let world = &self.world;
        let behind = f64::from(1.0 - blend) * self.clock.dt();
        let now = self.clock.now() - behind;
        let mut poses = Poses { world, blend, parents: Sparse::default(), unknown: Vec::new() };
        (frame.view, frame.environment, frame.time) = (self.view(blend), self.environment.clone(), now as f32);
        frame.ui = self.ui.shown().clone();
        frame.lines.clear();

        frame.draws.clear();
        let mut add = |(slot, look): (usize, &Look)| {
            let entity = world.at(slot);
            let (Some(mesh), Some(Pose { transform, .. })) = (&look.mesh, poses.of(entity)) else { return };
            let (mesh, material, animation) =
                (mesh.clone(), look.material.clone(), self.animations.at(entity, now).map(Box::new));
            frame.draws.push(Draw { transform, color: world.color(entity), mesh, material, animation });
        };
        if frame.view.camera.ortho_height.is_some() {
            // Of two sprites at one depth the newer is on top, however the column has been shuffled.
            let mut looks: Vec<(usize, &Look)> = world.looks.iter().collect();
            looks.sort_by_key(|(slot, _)| world.serial(world.at(*slot)));
            looks.into_iter().for_each(add);
        } else {
            world.looks.iter().for_each(&mut add);
        }

        frame.lights.clear();
        for (slot, light) in world.lights.iter() {
            let place = |pose: Pose| PlacedLight {
                light: (**light).clone(),
                position: pose.position(),
                forward: pose.orientation * Vec3::NEG_Z,
            };
            frame.lights.extend(poses.of(world.at(slot)).map(place));
        }
        if frame.lights.is_empty() {
            // A scene whose lights are all switched off stays dark.
            let light =
                Light { kind: LightKind::Sun, intensity: f32::from(world.lights.is_empty()), ..Light::default() };
            frame.lights.push(PlacedLight {
                light,
                position: Vec3::ZERO,
                forward: Vec3::new(-0.4, -0.8, -0.45).normalize(),
            });
        }

        frame.particles.clear();
        self.particles.draw(behind, &mut frame.particles);
    }
}
