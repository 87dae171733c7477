//! Reads and writes entities' transforms.
//!
//! Only local transforms are stored, each in the space of the entity's parent. A transform in the world is computed
//! on demand, by walking up through the ancestors.

use glam::{Quat, Vec3};

use super::interpolation::{TICK_END, TICK_START};
use super::pose::without_negative_zero;
use super::rotation::{normalized, product};
use super::{Pose, World, euler_of, facing, orientation_of};
use crate::base::Entity;

/// When an entity changes parent, a difference in scale up to this size is rounding error, and the old scale is kept.
const SCALE_TOLERANCE: f32 = 1e-5;

/// The parts of an entity's transform, in the space of its parent.
#[derive(Clone, Copy)]
pub(super) struct LocalTransform {
    pub position: Vec3,
    pub orientation: Quat,
    pub scale: Vec3,
}

impl World {
    /// Returns the entity's position in its parent's space.
    #[inline]
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.positions[entity.slot()]
    }

    /// Returns the entity's rotation in its parent's space, as the Euler angles that were last set.
    #[inline]
    pub fn rotation(&self, entity: Entity) -> Vec3 {
        self.rotations[entity.slot()]
    }

    /// Returns the entity's scale in its parent's space.
    #[inline]
    pub fn scale(&self, entity: Entity) -> Vec3 {
        self.scales[entity.slot()]
    }

    /// Moves the entity in its parent's space. To teleport it, call `mark_teleported` afterwards.
    #[inline]
    pub fn set_position(&mut self, entity: Entity, position: Vec3) {
        let slot = entity.slot();
        self.positions[slot] = position;
        self.previous.positions_changed = true;
        self.mark_moved(slot);
    }

    pub fn set_rotation(&mut self, entity: Entity, euler: Vec3) {
        let slot = entity.slot();
        self.rotations[slot] = euler;
        self.orientations[slot] = orientation_of(euler);
        self.previous.rotations_or_scales_changed = true;
        self.mark_moved(slot);
    }

    pub fn set_scale(&mut self, entity: Entity, scale: Vec3) {
        let slot = entity.slot();
        self.scales[slot] = scale;
        self.previous.rotations_or_scales_changed = true;
        self.mark_moved(slot);
    }

    /// Returns the entity's pose in its parent's space.
    #[inline]
    pub fn local_pose(&self, entity: Entity) -> Pose {
        let slot = entity.slot();
        Pose::new(self.positions[slot], self.orientations[slot], self.scales[slot])
    }

    /// Returns the entity's pose in the world.
    #[inline]
    pub fn pose(&self, entity: Entity) -> Pose {
        let mut pose = self.local_pose(entity);
        for ancestor in self.ancestors(entity) {
            pose = self.local_pose(ancestor).then(&pose);
        }
        pose
    }

    /// Returns the entity's position in the world. It is cheaper than `pose`, because it builds no matrix.
    #[inline]
    pub fn world_position(&self, entity: Entity) -> Vec3 {
        let mut point = self.position(entity);
        for ancestor in self.ancestors(entity) {
            let slot = ancestor.slot();
            point = self.positions[slot] + self.orientations[slot] * (self.scales[slot] * point);
        }
        point
    }

    /// Converts a point in the world to the space of the entity's parent. Returns `None` if that has a scale of zero.
    #[inline]
    pub fn in_parent_space(&self, entity: Entity, point: Vec3) -> Option<Vec3> {
        match self.parent(entity) {
            Some(parent) => self.pose(parent).to_local(point),
            None => Some(point),
        }
    }

    /// Moves the entity to a point in the world. Does nothing if its parent has a scale of zero.
    #[inline]
    pub fn set_world_position(&mut self, entity: Entity, point: Vec3) {
        if let Some(local) = self.in_parent_space(entity, point) {
            self.set_position(entity, local);
        }
    }

    /// Moves the entity by an offset in the world's space. Does nothing if the new position would not be finite.
    pub fn translate_in_world(&mut self, entity: Entity, delta: Vec3) {
        let local_delta = match self.parent(entity) {
            Some(parent) => self.pose(parent).transform.matrix3.inverse() * delta,
            None => delta,
        };
        let old_position = self.position(entity);
        let new_position = old_position + local_delta;
        if new_position.is_finite() && new_position != old_position {
            self.set_position(entity, new_position);
        }
    }

    /// Returns the direction in the world that the entity faces.
    pub fn forward(&self, entity: Entity) -> Vec3 {
        without_negative_zero(self.pose(entity).orientation * Vec3::NEG_Z)
    }

    /// Turns the entity to face a point in the world. Does nothing if it stands on that point.
    pub fn look_at(&mut self, entity: Entity, point: Vec3) {
        let parent_orientation = match self.parent(entity) {
            Some(parent) => self.pose(parent).orientation,
            None => Quat::IDENTITY,
        };
        let world_direction = point - self.world_position(entity);
        if let Some(euler) = facing(parent_orientation.inverse() * world_direction) {
            self.set_rotation(entity, euler);
        }
    }

    /// Rewrites the entity's local transform so that it stays where it is in the world once it is a child of
    /// `new_parent`. Call it before changing the links.
    pub(super) fn convert_transform_for_parent(&mut self, entity: Entity, new_parent: Option<Entity>) {
        let old_space = self.space_of(self.parent(entity), TICK_END);
        let new_space = self.space_of(new_parent, TICK_END);
        let mut previous = self.transform_under(entity, new_parent, TICK_START);
        let current = self.transform_under(entity, new_parent, TICK_END);

        self.set_position(entity, current.position);
        self.set_scale(entity, current.scale);
        // Euler angles do not survive a trip through a quaternion, so they are left alone where they can be.
        if old_space.orientation != new_space.orientation {
            self.set_rotation(entity, euler_of(current.orientation));
        }

        // Drawing blends the previous transform with the current one, so both must be in the same space.
        previous.orientation = normalized(previous.orientation);
        self.previous.set(entity.slot(), previous);
    }

    /// Returns the pose of the space that the children of `parent` are in, at `blend` of the way through the tick.
    fn space_of(&self, parent: Option<Entity>, blend: f32) -> Pose {
        match parent {
            Some(parent) => self.interpolated_pose(parent, blend),
            None => Pose::IDENTITY,
        }
    }

    /// Returns the local transform under `new_parent` that matches the entity's pose in the world, at `blend` of the
    /// way through the tick.
    fn transform_under(&self, entity: Entity, new_parent: Option<Entity>, blend: f32) -> LocalTransform {
        let space = self.space_of(new_parent, blend);
        let world_pose = self.interpolated_pose(entity, blend);

        let position = space.to_local(world_pose.position()).unwrap_or(Vec3::ZERO);
        let orientation = product(space.orientation.inverse(), world_pose.orientation);

        // This is how much the new parent stretches each of the entity's own axes.
        let inherited_scale = space.then(&Pose::new(Vec3::ZERO, orientation, Vec3::ONE)).scale();
        let old_scale = self.scale(entity);
        // `Pose::scale` is never negative, so a mirrored entity takes its signs from the old scale.
        let new_scale = world_pose.scale() / inherited_scale * old_scale.signum();
        let keeps_old_scale = !new_scale.is_finite() || new_scale.abs_diff_eq(old_scale, SCALE_TOLERANCE);
        let scale = if keeps_old_scale { old_scale } else { new_scale };

        LocalTransform { position, orientation, scale }
    }
}
