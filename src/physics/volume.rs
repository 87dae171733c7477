//! A collider at its place and size in the world.

use glam::{Mat3A, Quat, Vec3A};

use crate::scene::{Collider, Shape};
use crate::world::Pose;

/// No collider is larger than this, and one farther from the origin meets nothing. It keeps every product finite.
pub const REACH: f32 = 1e9;

/// A box or a cylinder (the core), grown by `rounding`. A sphere's core is a point, and a capsule's a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub centre: Vec3A,
    pub rotation: Quat,
    /// Half the size of the core. A cylinder's radius is both x and z.
    pub half: Vec3A,
    pub rounding: f32,
    pub shape: Shape,
    /// Whether `rotation` changes the space that it takes up.
    pub turned: bool,
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Volume {
    pub fn sphere(centre: Vec3A, radius: f32) -> Self {
        let (rotation, half) = (Quat::IDENTITY, Vec3A::ZERO);
        Self { centre, rotation, half, rounding: within_reach(radius), shape: Shape::Sphere, turned: false }
    }

    /// None if it lies out of reach.
    pub fn new(collider: &Collider, pose: &Pose) -> Option<Self> {
        let centre = pose.transform.transform_point3a(collider.offset.into());
        if !is_in_reach(centre) {
            return None;
        }
        let scale = Vec3A::from_array(pose.scale().to_array().map(within_reach));
        let radius = within_reach(collider.radius * scale.x.max(scale.z));
        let rise = within_reach(collider.full_height() * scale.y / 2.0);
        let (half, rounding) = match collider.shape {
            Shape::Sphere => return Some(Self::sphere(centre, collider.radius * scale.max_element())),
            Shape::Capsule if rise <= radius => return Some(Self::sphere(centre, radius)),
            Shape::Capsule => (Vec3A::new(0.0, rise - radius, 0.0), radius),
            Shape::Cylinder => (Vec3A::new(radius, rise, radius), 0.0),
            Shape::Box => ((Vec3A::from(collider.size.0).abs() * scale / 2.0).min(Vec3A::splat(REACH)), 0.0),
        };
        let rotation = rotation_of(pose, scale);
        // A shape that is round about y looks the same at any yaw.
        let turned = rotation.x != 0.0 || rotation.z != 0.0 || (rotation.y != 0.0 && collider.shape == Shape::Box);
        Some(Self { centre, rotation, half, rounding, shape: collider.shape, turned })
    }

    #[inline]
    pub fn at(&self, centre: Vec3A) -> Self {
        Self { centre, ..*self }
    }

    /// A direction of the world in its own space.
    #[inline]
    pub fn inward(&self, direction: Vec3A) -> Vec3A {
        if self.turned { self.rotation.conjugate() * direction } else { direction }
    }

    /// A direction of its own space in the world.
    #[inline]
    pub fn outward(&self, direction: Vec3A) -> Vec3A {
        if self.turned { self.rotation * direction } else { direction }
    }

    /// How far it reaches from its centre along a unit direction.
    #[inline]
    pub fn extent(&self, direction: Vec3A) -> f32 {
        let local = self.inward(direction).abs();
        let core = match self.shape {
            Shape::Cylinder => self.half.y * local.y + self.half.x * local.with_y(0.0).length(),
            _ => self.half.dot(local),
        };
        core + self.rounding
    }

    /// The point of the core that lies farthest along a direction, measured from the centre.
    pub fn core_support(&self, direction: Vec3A) -> Vec3A {
        let local = self.inward(direction);
        let corner = self.half.copysign(local);
        self.outward(match self.shape {
            Shape::Cylinder => (local.with_y(0.0).normalize_or_zero() * self.half.x).with_y(corner.y),
            _ => corner,
        })
    }

    /// Half its least width.
    #[inline]
    pub fn thickness(&self) -> f32 {
        self.half.min_element() + self.rounding
    }

    #[inline]
    pub fn up(&self) -> Vec3A {
        self.rotation * Vec3A::Y
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        let half = if self.turned { self.turned_half() } else { self.half + self.rounding };
        Bounds { min: self.centre - half, max: self.centre + half }
    }

    fn turned_half(&self) -> Vec3A {
        Vec3A::from_array(Vec3A::AXES.map(|axis| self.extent(axis)))
    }
}

#[inline]
pub fn is_in_reach(point: Vec3A) -> bool {
    point.abs().cmple(Vec3A::splat(REACH)).all()
}

/// NaN, which comes of a scale that overflowed, counts as huge.
fn within_reach(length: f32) -> f32 {
    length.abs().min(REACH)
}

/// A mirrored or unevenly scaled parent bends the axes away from the pose's orientation. The longest axis is then
/// followed exactly, and the others as nearly as right angles allow.
fn rotation_of(pose: &Pose, scale: Vec3A) -> Quat {
    let (axes, plain) = (pose.transform.matrix3, pose.orientation.normalize());
    let is_true = |axis: usize| (plain * Vec3A::AXES[axis]).cross(axes.col(axis)).length() <= 1e-5 * scale[axis];
    if (0..3).all(is_true) {
        return plain;
    }
    let first = scale.max_position();
    let (next, last) = ((first + 1) % 3, (first + 2) % 3);
    let mut upright = Mat3A::IDENTITY;
    let Some(along) = axes.col(first).try_normalize() else { return plain };
    let hint = if scale[next] >= scale[last] { axes.col(next) } else { axes.col(last).cross(along) };
    let across = along.cross(hint).try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    (*upright.col_mut(first), *upright.col_mut(next), *upright.col_mut(last)) = (along, across.cross(along), across);
    Quat::from_mat3a(&upright).normalize()
}

impl Bounds {
    /// Holds nothing and meets nothing.
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// All that it covers on its way along `delta`.
    #[inline]
    pub fn swept(self, delta: Vec3A) -> Self {
        Self { min: self.min + delta.min(Vec3A::ZERO), max: self.max + delta.max(Vec3A::ZERO) }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn holds(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }
}
