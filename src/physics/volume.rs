//! A collider's shape at its position, rotation and size in the world. All the geometry of physics works on these.

use glam::{Mat3A, Quat, Vec3A};

use super::bounds::Bounds;
use crate::base::{Bounded, impl_state};
use crate::scene::{Collider, Shape};
use crate::world::{Pose, normalized};

/// The largest coordinate and the largest radius or half size of a collider, in metres. It keeps every product finite.
/// A collider whose centre is farther out takes no part in physics.
pub const WORLD_LIMIT: f32 = 1e9;

/// A convex shape in world space, in metres: a *core* plus all that lies within `border_radius` of it.
///
/// | Shape | Core | Border |
/// |---|---|---|
/// | box, cylinder | the shape itself | none |
/// | sphere | a point | its radius |
/// | capsule | a segment along local y | its radius |
///
/// The volume's *local space* has its origin at `centre` and is rotated by `rotation`. It is never scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub centre: Vec3A,
    pub rotation: Quat,
    /// Half the size of the core along the local axes. A cylinder has its radius in both x and z.
    pub half_size: Vec3A,
    pub border_radius: f32,
    pub shape: Shape,
    /// Whether `rotation` changes the space that the volume takes up. If not, as for a sphere, the rotation is skipped
    /// and the local axes are the world's.
    pub is_rotated: bool,
}

impl_state!(Volume { centre, rotation, half_size, border_radius, shape, is_rotated });

impl Volume {
    pub fn sphere(centre: Vec3A, radius: f32) -> Self {
        Self {
            centre,
            rotation: Quat::IDENTITY,
            half_size: Vec3A::ZERO,
            border_radius: limit_length(radius),
            shape: Shape::Sphere,
            is_rotated: false,
        }
    }

    /// Returns a sphere with no radius.
    pub fn point(point: Vec3A) -> Self {
        Self::sphere(point, 0.0)
    }

    /// Places a collider at its entity's world pose. Returns `None` if its centre is past [`WORLD_LIMIT`].
    pub fn new(collider: &Collider, pose: &Pose) -> Option<Self> {
        let centre = pose.transform.transform_point3a(collider.offset.into());
        if !is_within_world_limit(centre) {
            return None;
        }

        let scale = Vec3A::from_array(pose.scale().to_array().map(limit_length));
        let radius = limit_length(collider.radius * scale.x.at_least(scale.z));
        let half_height = limit_length(collider.full_height() * scale.y / 2.0);
        let (half_size, border_radius) = match collider.shape {
            Shape::Sphere => return Some(Self::sphere(centre, collider.radius * scale.max_element())),
            Shape::Capsule if half_height <= radius => return Some(Self::sphere(centre, radius)),
            Shape::Capsule => (Vec3A::new(0.0, half_height - radius, 0.0), radius),
            Shape::Cylinder => (Vec3A::new(radius, half_height, radius), 0.0),
            Shape::Box => {
                let size = Vec3A::from(collider.size.0).abs() * scale;
                ((size / 2.0).min(Vec3A::splat(WORLD_LIMIT)), 0.0)
            }
        };

        let rotation = rotation_of(pose, scale);
        let is_tilted = rotation.x != 0.0 || rotation.z != 0.0;
        // Yaw alone does not change a capsule or a cylinder.
        let is_yawed_box = rotation.y != 0.0 && collider.shape == Shape::Box;
        let is_rotated = is_tilted || is_yawed_box;
        Some(Self { centre, rotation, half_size, border_radius, shape: collider.shape, is_rotated })
    }

    /// Returns the same volume with another centre.
    #[inline]
    pub fn moved_to(&self, centre: Vec3A) -> Self {
        Self { centre, ..*self }
    }

    /// Rotates a direction or an offset from world space into local space.
    #[inline]
    pub fn rotate_to_local(&self, vector: Vec3A) -> Vec3A {
        if self.is_rotated { self.rotation.conjugate() * vector } else { vector }
    }

    /// Rotates a direction or an offset from local space into world space.
    #[inline]
    pub fn rotate_to_world(&self, vector: Vec3A) -> Vec3A {
        if self.is_rotated { self.rotation * vector } else { vector }
    }

    /// Returns how far the volume reaches from its centre along a unit direction in world space. This is its support
    /// function, and it is the same for opposite directions.
    #[inline]
    pub fn extent(&self, direction: Vec3A) -> f32 {
        let local = self.rotate_to_local(direction).abs();
        let core_extent = match self.shape {
            Shape::Cylinder => self.half_size.y * local.y + self.half_size.x * local.with_y(0.0).length(),
            Shape::Box | Shape::Sphere | Shape::Capsule => self.half_size.dot(local),
        };
        core_extent + self.border_radius
    }

    /// Returns the core's support point: the one that lies farthest along `direction`. Both are along the world's
    /// axes, and the point is relative to the centre.
    pub fn core_support_point(&self, direction: Vec3A) -> Vec3A {
        let local = self.rotate_to_local(direction);
        let corner = self.half_size.copysign(local);
        let point = match self.shape {
            Shape::Cylinder => {
                let on_rim = local.with_y(0.0).normalize_or_zero() * self.half_size.x;
                on_rim.with_y(corner.y)
            }
            Shape::Box | Shape::Sphere | Shape::Capsule => corner,
        };
        self.rotate_to_world(point)
    }

    /// Returns the radius of the largest sphere that fits inside, which is half the volume's least width.
    #[inline]
    pub fn inner_radius(&self) -> f32 {
        self.half_size.min_element() + self.border_radius
    }

    /// Returns the local y axis in world space.
    #[inline]
    pub fn up(&self) -> Vec3A {
        self.rotation * Vec3A::Y
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        let extents =
            if self.is_rotated { self.extents_along_world_axes() } else { self.half_size + self.border_radius };
        Bounds { min: self.centre - extents, max: self.centre + extents }
    }

    fn extents_along_world_axes(&self) -> Vec3A {
        Vec3A::new(self.extent(Vec3A::X), self.extent(Vec3A::Y), self.extent(Vec3A::Z))
    }
}

/// Returns whether no coordinate of a point is past [`WORLD_LIMIT`] or NaN.
#[inline]
pub fn is_within_world_limit(point: Vec3A) -> bool {
    point.abs().cmple(Vec3A::splat(WORLD_LIMIT)).all()
}

/// Makes a length positive and at most [`WORLD_LIMIT`]. NaN, from a scale that overflowed, becomes the limit.
fn limit_length(length: f32) -> f32 {
    length.abs().at_most(WORLD_LIMIT)
}

/// Returns the rotation that best fits the axes of a pose, whose lengths are `scale`.
///
/// That is the pose's own orientation, unless a mirrored or unevenly scaled parent has bent the axes away from it.
fn rotation_of(pose: &Pose, scale: Vec3A) -> Quat {
    /// The angle, in radians, by which an axis may differ from the orientation's and still count as parallel.
    const ANGLE_TOLERANCE: f32 = 1e-5;

    let axes = pose.transform.matrix3;
    let orientation = normalized(pose.orientation);
    let follows_orientation = (0..3).all(|axis| {
        let expected = orientation * Vec3A::AXES[axis];
        expected.cross(axes.col(axis)).length() <= ANGLE_TOLERANCE * scale[axis]
    });
    if follows_orientation {
        return orientation;
    }
    orthonormalize(&axes, scale).unwrap_or(orientation)
}

/// Returns the rotation that is nearest to a set of sheared axes. It keeps the direction of the longest axis exactly,
/// and that of the second longest as nearly as it can. Returns `None` if even the longest axis has no direction.
fn orthonormalize(axes: &Mat3A, scale: Vec3A) -> Option<Quat> {
    let first = scale.max_position();
    let second = (first + 1) % 3;
    let third = (first + 2) % 3;

    let first_axis = axes.col(first).try_normalize()?;
    let rough_second_axis =
        if scale[second] >= scale[third] { axes.col(second) } else { axes.col(third).cross(first_axis) };
    let third_axis =
        first_axis.cross(rough_second_axis).try_normalize().unwrap_or_else(|| first_axis.any_orthonormal_vector());

    let mut basis = Mat3A::IDENTITY;
    *basis.col_mut(first) = first_axis;
    *basis.col_mut(second) = third_axis.cross(first_axis);
    *basis.col_mut(third) = third_axis;
    Some(normalized(Quat::from_mat3a(&basis)))
}
