//! Interpolates transforms, for frames that are drawn between two ticks.
//!
//! The world keeps a copy of every transform as it was when the last tick began. A `blend` from 0 to 1 picks a moment
//! between that copy and the current transforms.

use glam::{Quat, Vec3};

use super::transform::LocalTransform;
use super::{Pose, World, flag};
use crate::base::{Entity, impl_state};

/// The `blend` that gives the transforms as they were when the last tick began.
pub(super) const TICK_START: f32 = 0.0;
/// The `blend` that gives the current transforms.
pub(super) const TICK_END: f32 = 1.0;

/// The local transform of every slot when the last tick began.
#[derive(Clone, Default)]
pub(super) struct PreviousTransforms {
    positions: Vec<Vec3>,
    orientations: Vec<Quat>,
    scales: Vec<Vec3>,
    /// Whether any position has been set since the copy was made. If none has, the next copy is skipped.
    pub positions_changed: bool,
    /// Whether any rotation or scale has been set since the copy was made.
    pub rotations_or_scales_changed: bool,
}

impl_state!(PreviousTransforms { positions, orientations, scales, positions_changed, rotations_or_scales_changed });

impl PreviousTransforms {
    pub fn add_slot(&mut self) {
        self.positions.push(Vec3::ZERO);
        self.orientations.push(Quat::IDENTITY);
        self.scales.push(Vec3::ONE);
    }

    #[inline]
    pub fn set(&mut self, slot: usize, transform: LocalTransform) {
        self.positions[slot] = transform.position;
        self.orientations[slot] = transform.orientation;
        self.scales[slot] = transform.scale;
    }
}

impl World {
    /// Makes the current transforms the ones that interpolation starts from, and forgets the last tick's teleports.
    /// Call it before a tick moves anything.
    pub fn begin_tick(&mut self) {
        // A collider that was spawned in the last tick is where its script has put it. From now on its moves are swept.
        self.finish_placing();

        let previous = &mut self.previous;
        if previous.positions_changed {
            previous.positions.copy_from_slice(&self.positions);
            previous.positions_changed = false;
        }
        if previous.rotations_or_scales_changed {
            previous.orientations.copy_from_slice(&self.orientations);
            previous.scales.copy_from_slice(&self.scales);
            previous.rotations_or_scales_changed = false;
        }

        for entity in self.teleported.drain(..) {
            self.flags[entity.slot()] &= !flag::TELEPORTED;
        }
    }

    /// Returns whether any transform has been set in this tick.
    pub fn is_in_motion(&self) -> bool {
        self.previous.positions_changed || self.previous.rotations_or_scales_changed
    }

    /// Marks the entity as teleported, so that neither drawing nor physics has it pass through the space between its
    /// old and new positions. Call it after setting the position.
    pub fn mark_teleported(&mut self, entity: Entity) {
        // Physics sweeps the entity's colliders from here, and not from where they were before the jump.
        self.record_arrivals(entity);
        if !self.has_teleported(entity) {
            self.flags[entity.slot()] |= flag::TELEPORTED;
            self.teleported.push(entity);
        }
    }

    /// Returns whether the entity itself spawned or teleported in this tick. An ancestor's teleport does not count.
    #[inline]
    pub fn has_teleported(&self, entity: Entity) -> bool {
        self.has_flag(entity, flag::TELEPORTED)
    }

    /// Returns the entity's pose in its parent's space, at `blend` of the way through the last tick.
    #[inline]
    pub fn interpolated_local_pose(&self, entity: Entity, blend: f32) -> Pose {
        if blend >= TICK_END || self.has_teleported(entity) {
            return self.local_pose(entity);
        }

        let slot = entity.slot();
        let position = blend_vectors(self.previous.positions[slot], self.positions[slot], blend);
        let orientation = blend_orientations(self.previous.orientations[slot], self.orientations[slot], blend);
        let scale = blend_vectors(self.previous.scales[slot], self.scales[slot], blend);
        Pose::new(position, orientation, scale)
    }

    /// Returns the entity's pose in the world, at `blend` of the way through the last tick.
    pub fn interpolated_pose(&self, entity: Entity, blend: f32) -> Pose {
        let mut pose = self.interpolated_local_pose(entity, blend);
        for ancestor in self.ancestors(entity) {
            pose = self.interpolated_local_pose(ancestor, blend).then(&pose);
        }
        pose
    }
}

/// Interpolates linearly. Unlike `Vec3::lerp` it is exact when the ends are equal, so a still picture does not shimmer.
#[inline]
fn blend_vectors(from: Vec3, to: Vec3, blend: f32) -> Vec3 {
    from + (to - from) * blend
}

/// Interpolates as `Quat::lerp` does, but is exact when the ends are equal.
#[inline]
fn blend_orientations(from: Quat, to: Quat, blend: f32) -> Quat {
    if from == to { to } else { from.lerp(to, blend) }
}
