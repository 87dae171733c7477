use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::{World, flag};
use crate::base::Entity;

/// A transform with its rotation kept apart, because a matrix under uneven scale no longer holds it exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub transform: Affine3A,
    pub orientation: Quat,
}

impl Pose {
    pub const IDENTITY: Self = Self { transform: Affine3A::IDENTITY, orientation: Quat::IDENTITY };

    #[inline]
    pub fn new(position: Vec3, orientation: Quat, scale: Vec3) -> Self {
        Self { transform: Affine3A::from_scale_rotation_translation(scale, orientation, position), orientation }
    }

    #[inline]
    pub fn position(&self) -> Vec3 {
        self.transform.translation.into()
    }

    /// The length of each axis. Never negative.
    #[inline]
    pub fn scale(&self) -> Vec3 {
        let axes = self.transform.matrix3;
        Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
    }

    /// The pose of a child that is `local` in this one's space.
    #[inline]
    pub fn then(&self, local: &Self) -> Self {
        Self { transform: self.transform * local.transform, orientation: self.orientation * local.orientation }
    }

    /// A point of the world in this space. None if the scale has flattened the space.
    pub fn to_local(&self, point: Vec3) -> Option<Vec3> {
        Some(self.transform.inverse().transform_point3(point)).filter(|local| local.is_finite())
    }
}

/// From pitch, yaw and roll in degrees.
#[inline]
pub fn orientation_of(euler: Vec3) -> Quat {
    if euler == Vec3::ZERO {
        return Quat::IDENTITY;
    }
    Quat::from_euler(EulerRot::YXZ, euler.y.to_radians(), euler.x.to_radians(), euler.z.to_radians())
}

pub fn euler_of(orientation: Quat) -> Vec3 {
    let (yaw, pitch, roll) = orientation.normalize().to_euler(EulerRot::YXZ);
    Vec3::new(pitch.to_degrees(), yaw.to_degrees(), roll.to_degrees()) + Vec3::ZERO
}

/// The Euler angles whose forward is `direction`. None if it has no length.
pub fn facing(direction: Vec3) -> Option<Vec3> {
    let direction = direction.as_dvec3().try_normalize()?;
    let level = direction.x.hypot(direction.z);
    let yaw = if level < 1e-9 { 0.0 } else { (-direction.x).atan2(-direction.z) };
    // Adding zero turns -0 into 0, which prints better.
    Some(Vec3::new(direction.y.atan2(level).to_degrees() as f32, yaw.to_degrees() as f32, 0.0) + Vec3::ZERO)
}

/// The transforms at the end of the tick before, for drawing between two ticks.
#[derive(Default)]
pub(super) struct Previous {
    positions: Vec<Vec3>,
    orientations: Vec<Quat>,
    scales: Vec<Vec3>,
    /// Which columns have been written since they were copied.
    pub(super) positions_differ: bool,
    shapes_differ: bool,
}

impl Previous {
    pub(super) fn set(&mut self, slot: usize, position: Vec3, orientation: Quat, scale: Vec3) {
        if slot == self.positions.len() {
            self.positions.push(position);
            self.orientations.push(orientation);
            self.scales.push(scale);
        } else {
            (self.positions[slot], self.orientations[slot], self.scales[slot]) = (position, orientation, scale);
        }
    }
}

impl World {
    #[inline]
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.positions[entity.slot()]
    }

    #[inline]
    pub fn rotation(&self, entity: Entity) -> Vec3 {
        self.rotations[entity.slot()]
    }

    #[inline]
    pub fn scale(&self, entity: Entity) -> Vec3 {
        self.scales[entity.slot()]
    }

    #[inline]
    pub fn set_position(&mut self, entity: Entity, position: Vec3) {
        self.positions[entity.slot()] = position;
        self.previous.positions_differ = true;
        self.touch(entity.slot());
    }

    pub fn set_rotation(&mut self, entity: Entity, euler: Vec3) {
        (self.rotations[entity.slot()], self.orientations[entity.slot()]) = (euler, orientation_of(euler));
        self.previous.shapes_differ = true;
        self.touch(entity.slot());
    }

    pub fn set_scale(&mut self, entity: Entity, scale: Vec3) {
        self.scales[entity.slot()] = scale;
        self.previous.shapes_differ = true;
        self.touch(entity.slot());
    }

    /// Marks the entity as having got where it is without passing through the space between. Call it after
    /// setting the position.
    pub fn jump(&mut self, entity: Entity) {
        self.note_arrival(entity);
        if self.flags[entity.slot()] & flag::JUMPED == 0 {
            self.flags[entity.slot()] |= flag::JUMPED;
            self.jumped.push(entity);
        }
    }

    /// Whether it appeared or teleported in this tick. Its descendants are not marked.
    #[inline]
    pub fn has_jumped(&self, entity: Entity) -> bool {
        self.flags[entity.slot()] & flag::JUMPED != 0
    }

    /// Makes the present transforms the ones that drawing starts from. Call before a tick moves anything.
    pub fn begin_tick(&mut self) {
        self.finish_placing();
        let previous = &mut self.previous;
        if std::mem::take(&mut previous.positions_differ) {
            previous.positions.copy_from_slice(&self.positions);
        }
        if std::mem::take(&mut previous.shapes_differ) {
            previous.orientations.copy_from_slice(&self.orientations);
            previous.scales.copy_from_slice(&self.scales);
        }
        for entity in self.jumped.drain(..) {
            self.flags[entity.slot()] &= !flag::JUMPED;
        }
    }

    /// Whether any transform has been written in this tick.
    pub fn is_in_motion(&self) -> bool {
        self.previous.positions_differ || self.previous.shapes_differ
    }

    #[inline]
    pub fn local_pose(&self, entity: Entity) -> Pose {
        let slot = entity.slot();
        Pose::new(self.positions[slot], self.orientations[slot], self.scales[slot])
    }

    /// The local pose at `blend` of the way through the last tick.
    #[inline]
    pub fn drawn_local_pose(&self, entity: Entity, blend: f32) -> Pose {
        let (slot, previous) = (entity.slot(), &self.previous);
        if blend >= 1.0 || self.has_jumped(entity) {
            return self.local_pose(entity);
        }
        let (before, after) = (previous.orientations[slot], self.orientations[slot]);
        // Unlike `lerp`, this is exact for what has not moved, so a still picture does not shimmer.
        let between = |from: Vec3, to: Vec3| from + (to - from) * blend;
        Pose::new(
            between(previous.positions[slot], self.positions[slot]),
            if before == after { after } else { before.lerp(after, blend) },
            between(previous.scales[slot], self.scales[slot]),
        )
    }

    /// The pose in the world at `blend` of the way through the last tick.
    pub fn drawn_pose(&self, entity: Entity, blend: f32) -> Pose {
        let own = self.drawn_local_pose(entity, blend);
        self.ancestors(entity).fold(own, |pose, ancestor| self.drawn_local_pose(ancestor, blend).then(&pose))
    }

    /// The pose in the world.
    #[inline]
    pub fn pose(&self, entity: Entity) -> Pose {
        self.ancestors(entity).fold(self.local_pose(entity), |pose, ancestor| self.local_pose(ancestor).then(&pose))
    }

    #[inline]
    pub fn world_position(&self, entity: Entity) -> Vec3 {
        self.ancestors(entity).fold(self.position(entity), |point, ancestor| {
            let slot = ancestor.slot();
            self.positions[slot] + self.orientations[slot] * (self.scales[slot] * point)
        })
    }

    /// A point of the world in the space of an entity's parent. None if that is scaled flat.
    #[inline]
    pub fn in_parent_space(&self, entity: Entity, point: Vec3) -> Option<Vec3> {
        self.parent(entity).map_or(Some(point), |parent| self.pose(parent).to_local(point))
    }

    /// Does nothing under a parent that is scaled flat.
    #[inline]
    pub fn set_world_position(&mut self, entity: Entity, point: Vec3) {
        if let Some(local) = self.in_parent_space(entity, point) {
            self.set_position(entity, local);
        }
    }

    pub fn forward(&self, entity: Entity) -> Vec3 {
        self.pose(entity).orientation * Vec3::NEG_Z + Vec3::ZERO
    }

    /// Turns its forward to a point of the world. Does nothing if it stands on the point.
    pub fn look_at(&mut self, entity: Entity, point: Vec3) {
        let parent = self.parent(entity).map_or(Quat::IDENTITY, |parent| self.pose(parent).orientation);
        if let Some(euler) = facing(parent.inverse() * (point - self.world_position(entity))) {
            self.set_rotation(entity, euler);
        }
    }

    /// Rewrites its transform, now and a tick ago, for another parent, so that it stays where it is in the world.
    pub(super) fn rebase(&mut self, entity: Entity, parent: Option<Entity>) {
        let orientation_at = |parent| self.drawn_space(parent, 1.0).orientation;
        let turns = orientation_at(self.parent(entity)) != orientation_at(parent);
        let (old_position, old_orientation, old_scale) = self.transform_under(entity, parent, 0.0);
        let (position, orientation, scale) = self.transform_under(entity, parent, 1.0);
        self.set_position(entity, position);
        self.set_scale(entity, scale);
        if turns {
            self.set_rotation(entity, euler_of(orientation));
        }
        self.previous.set(entity.slot(), old_position, old_orientation.normalize(), old_scale);
    }

    fn drawn_space(&self, parent: Option<Entity>, blend: f32) -> Pose {
        parent.map_or(Pose::IDENTITY, |parent| self.drawn_pose(parent, blend))
    }

    /// The position, orientation and scale that would keep it where it is at `blend`, under another parent.
    fn transform_under(&self, entity: Entity, parent: Option<Entity>, blend: f32) -> (Vec3, Quat, Vec3) {
        let (space, own, present_scale) =
            (self.drawn_space(parent, blend), self.drawn_pose(entity, blend), self.scale(entity));
        let orientation = space.orientation.inverse() * own.orientation;
        let unit = space.then(&Pose::new(Vec3::ZERO, orientation, Vec3::ONE)).scale();
        let scale = own.scale() / unit * present_scale.signum();
        let keeps_scale = !scale.is_finite() || scale.abs_diff_eq(present_scale, 1e-5);
        let position = space.to_local(own.position()).unwrap_or(Vec3::ZERO);
        (position, orientation, if keeps_scale { present_scale } else { scale })
    }
}
