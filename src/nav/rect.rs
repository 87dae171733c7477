//! Bounding rectangles on the ground plane, for cheap tests before an obstacle's outline is looked at.

use glam::{DVec2, Vec3Swizzles};

use crate::physics::Bounds;

/// An axis-aligned rectangle in the world's x and z. Its edges count as part of it.
#[derive(Clone, Copy)]
pub struct Rect {
    pub min: DVec2,
    pub max: DVec2,
}

impl Rect {
    /// Returns a bounding box as seen from above, grown by `margin` metres on every side.
    pub fn around(bounds: &Bounds, margin: f64) -> Self {
        Self { min: bounds.min.xz().as_dvec2() - margin, max: bounds.max.xz().as_dvec2() + margin }
    }

    pub fn half_size(&self) -> DVec2 {
        (self.max - self.min) / 2.0
    }

    pub fn centre(&self) -> DVec2 {
        self.min + self.half_size()
    }

    /// Returns the distance to a point, which is zero for one inside.
    pub fn distance_to(&self, point: DVec2) -> f64 {
        let closest = point.max(self.min).min(self.max);
        closest.distance(point)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Tests a line segment by the separating axis test: along x and z, and then along the segment's normal.
    pub fn intersects_segment(&self, from: DVec2, to: DVec2) -> bool {
        let around_segment = Self { min: from.min(to), max: from.max(to) };
        if !self.intersects(&around_segment) {
            return false;
        }

        let normal = (to - from).perp();
        let centre_offset = (self.centre() - from).dot(normal).abs();
        let extent = self.half_size().dot(normal.abs());
        centre_offset <= extent
    }
}
