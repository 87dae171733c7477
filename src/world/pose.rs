//! The maths of transforms: `Pose`, and conversions between Euler angles, quaternions and directions.
//!
//! Euler angles are in degrees, with pitch in `x`, yaw in `y` and roll in `z`. Yaw applies first, then pitch, then
//! roll. Forward is -z, and up is +y.

use glam::{Affine3A, EulerRot, Quat, Vec3, Vec3Swizzles};

use super::rotation::{normalized, product};

/// A unit direction whose horizontal part is shorter than this counts as vertical, and has a yaw of 0.
const MIN_HORIZONTAL_LENGTH: f64 = 1e-9;

/// A position, rotation and scale in some space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub transform: Affine3A,
    /// The rotation alone. It cannot be recovered exactly from `transform` once an ancestor is scaled unevenly.
    pub orientation: Quat,
}

impl Pose {
    pub const IDENTITY: Self = Self { transform: Affine3A::IDENTITY, orientation: Quat::IDENTITY };

    #[inline]
    pub fn new(position: Vec3, orientation: Quat, scale: Vec3) -> Self {
        let transform = Affine3A::from_scale_rotation_translation(scale, orientation, position);
        Self { transform, orientation }
    }

    #[inline]
    pub fn position(&self) -> Vec3 {
        self.transform.translation.into()
    }

    /// Returns the length of each axis. It is never negative, even for a mirrored pose.
    #[inline]
    pub fn scale(&self) -> Vec3 {
        let axes = self.transform.matrix3;
        Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
    }

    /// Combines a parent's pose with its child's local one: `parent.then(&local)` is the child's pose in the space
    /// that `parent` is in.
    #[inline]
    pub fn then(&self, local: &Self) -> Self {
        Self { transform: self.transform * local.transform, orientation: product(self.orientation, local.orientation) }
    }

    /// Converts a point into this pose's own space. Returns `None` if a scale of zero makes that impossible.
    pub fn to_local(&self, point: Vec3) -> Option<Vec3> {
        let local = self.transform.inverse().transform_point3(point);
        if local.is_finite() { Some(local) } else { None }
    }
}

/// Converts Euler angles to a quaternion.
#[inline]
pub fn orientation_of(euler: Vec3) -> Quat {
    if euler == Vec3::ZERO {
        return Quat::IDENTITY;
    }
    let pitch = euler.x.to_radians();
    let yaw = euler.y.to_radians();
    let roll = euler.z.to_radians();
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// Converts a quaternion to Euler angles.
pub fn euler_of(orientation: Quat) -> Vec3 {
    let (yaw, pitch, roll) = normalized(orientation).to_euler(EulerRot::YXZ);
    without_negative_zero(Vec3::new(pitch.to_degrees(), yaw.to_degrees(), roll.to_degrees()))
}

/// Returns the Euler angles, with no roll, that point forward along `direction`. Returns `None` if it has no length.
pub fn facing(direction: Vec3) -> Option<Vec3> {
    let direction = direction.as_dvec3().try_normalize()?;
    let horizontal_length = direction.xz().length();

    let pitch = libm::atan2(direction.y, horizontal_length);
    let yaw = if horizontal_length < MIN_HORIZONTAL_LENGTH { 0.0 } else { libm::atan2(-direction.x, -direction.z) };
    Some(without_negative_zero(Vec3::new(pitch.to_degrees() as f32, yaw.to_degrees() as f32, 0.0)))
}

/// Turns each -0 into 0, so that a script does not print "-0". Adding zero does that, and changes no other number.
#[inline]
pub(super) fn without_negative_zero(vector: Vec3) -> Vec3 {
    vector + Vec3::ZERO
}
