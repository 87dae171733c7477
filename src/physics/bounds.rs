//! Axis-aligned bounding boxes, which the broad phase compares in place of the colliders' real shapes.

use glam::Vec3A;

use crate::base::impl_state;

/// An axis-aligned bounding box in world space, in metres. Its faces count as part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl_state!(Bounds { min, max });

impl Bounds {
    /// A box that contains nothing and intersects nothing.
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    /// Returns the box that contains just one point.
    #[inline]
    pub fn of_point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    /// Returns the full width, height and depth.
    #[inline]
    pub fn size(&self) -> Vec3A {
        self.max - self.min
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the box with every face moved outward by `margin`.
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Returns the box around all the space that this one passes through as it moves by `delta`.
    #[inline]
    pub fn swept(self, delta: Vec3A) -> Self {
        Self { min: self.min + delta.min(Vec3A::ZERO), max: self.max + delta.max(Vec3A::ZERO) }
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }
}
