//! Casts a ray against one volume. `query` and `drawn` choose the volumes.
//!
//! Each shape is built from spheres, infinite cylinders and slabs (the space between two parallel planes). The ray lies
//! within each of those for some interval, and the intervals are combined. The work is done in the volume's local
//! space, and in double precision so that a distant origin loses no accuracy.

use std::cmp::Ordering;

use glam::DVec3;

use super::Hit;
use super::numeric::without_negative_zero;
use super::volume::Volume;
use crate::base::{Bounded, Entity};
use crate::frame::Ray;
use crate::scene::Shape;

/// Returns where a ray in world space enters a volume, if it does so within `max_distance` metres.
///
/// A ray that starts inside the volume misses it. One that starts on the surface hits if it points inward.
pub fn cast_ray(entity: Entity, volume: &Volume, ray: Ray, max_distance: f32) -> Option<Hit> {
    let origin = ray.origin.as_dvec3();
    let direction = ray.direction.as_dvec3();
    let rotation = volume.rotation.as_dquat().normalize();
    let local_line = Line {
        origin: rotation.conjugate() * (origin - volume.centre.as_dvec3()),
        direction: rotation.conjugate() * direction,
    };
    let interval = local_line.within_volume(volume)?;

    let hit = Hit {
        entity,
        point: (origin + direction * interval.enter).as_vec3(),
        normal: without_negative_zero((rotation * interval.normal).as_vec3()),
        distance: without_negative_zero(interval.enter as f32),
    };
    let is_valid = interval.enter >= 0.0 && hit.distance <= max_distance && hit.point.is_finite();
    is_valid.then_some(hit)
}

/// Orders hits nearest first. Ties go by entity, so that the order is the same in every run.
pub fn by_distance(a: &Hit, b: &Hit) -> Ordering {
    a.distance.total_cmp(&b.distance).then(a.entity.cmp(&b.entity))
}

/// The part of a line that lies within a convex shape. Its ends are distances along the line, and may be negative.
#[derive(Clone, Copy)]
struct Interval {
    enter: f64,
    exit: f64,
    /// The shape's outward normal where the line enters.
    normal: DVec3,
}

impl Interval {
    /// The interval of a line that is inside the shape along its whole length. Its normal means nothing.
    const ENDLESS: Self = Self { enter: f64::NEG_INFINITY, exit: f64::INFINITY, normal: DVec3::Y };

    fn intersection(self, other: Self) -> Option<Self> {
        let last_entered = if other.enter > self.enter { other } else { self };
        let shared = Self { exit: self.exit.at_most(other.exit), ..last_entered };
        (shared.enter <= shared.exit).then_some(shared)
    }

    /// Joins the intervals of two parts of one convex shape, which can have no gap between them.
    fn union(self, other: Self) -> Self {
        let first_entered = if other.enter < self.enter { other } else { self };
        Self { exit: self.exit.at_least(other.exit), ..first_entered }
    }
}

/// A ray in a volume's local space, extended both ways. Each method returns `None` if the line misses the shape.
#[derive(Clone, Copy)]
struct Line {
    origin: DVec3,
    direction: DVec3,
}

impl Line {
    const X_AXIS: usize = 0;
    const Y_AXIS: usize = 1;
    const Z_AXIS: usize = 2;

    fn within_volume(self, volume: &Volume) -> Option<Interval> {
        let half_size = volume.half_size.as_dvec3();
        let border_radius = f64::from(volume.border_radius);
        match volume.shape {
            Shape::Box => self.within_box(half_size),
            Shape::Sphere => self.within_sphere(border_radius),
            Shape::Cylinder => self.within_cylinder(half_size.x, half_size.y),
            Shape::Capsule => self.within_capsule(border_radius, half_size.y),
        }
    }

    /// Intersects the line with a box by the slab method.
    fn within_box(self, half_size: DVec3) -> Option<Interval> {
        let x = self.within_slab(Self::X_AXIS, half_size.x)?;
        let y = self.within_slab(Self::Y_AXIS, half_size.y)?;
        let x_and_y = x.intersection(y)?;
        let z = self.within_slab(Self::Z_AXIS, half_size.z)?;
        x_and_y.intersection(z)
    }

    fn within_cylinder(self, radius: f64, half_height: f64) -> Option<Interval> {
        // Seen from above, an endless cylinder is the same circle as a sphere.
        let from_above = Self { origin: self.origin.with_y(0.0), direction: self.direction.with_y(0.0) };
        let within_side = from_above.within_sphere(radius)?;
        let between_ends = self.within_slab(Self::Y_AXIS, half_height)?;
        within_side.intersection(between_ends)
    }

    /// Intersects the line with a capsule whose two spheres are `half_height` above and below the origin.
    fn within_capsule(self, radius: f64, half_height: f64) -> Option<Interval> {
        let top = self.relative_to_height(half_height).within_sphere(radius);
        let bottom = self.relative_to_height(-half_height).within_sphere(radius);
        let middle = self.within_cylinder(radius, half_height);
        [top, bottom, middle].into_iter().flatten().reduce(Interval::union)
    }

    /// Returns the line as seen from the point at `height` on the y axis.
    fn relative_to_height(self, height: f64) -> Self {
        Self { origin: self.origin - DVec3::Y * height, ..self }
    }

    /// Intersects the line with the space between two planes, at `half_width` either way along an axis.
    fn within_slab(self, axis: usize, half_width: f64) -> Option<Interval> {
        let origin = self.origin[axis];
        let direction = self.direction[axis];
        if direction == 0.0 {
            return (origin.abs() <= half_width).then_some(Interval::ENDLESS);
        }

        let middle = -origin / direction;
        let half_length = half_width / direction.abs();
        let normal = DVec3::AXES[axis] * -direction.signum();
        Some(Interval { enter: middle - half_length, exit: middle + half_length, normal })
    }

    /// Intersects the line with a sphere at the origin. The direction may be of any length, even zero.
    fn within_sphere(self, radius: f64) -> Option<Interval> {
        let Self { origin, direction } = self;
        let length_squared = direction.length_squared();
        if length_squared < 1e-24 {
            return (origin.length() <= radius).then_some(Interval::ENDLESS);
        }

        // The middle of the chord is the line's closest point to the centre, and Pythagoras gives its length.
        let middle = -origin.dot(direction) / length_squared;
        let half_chord_squared = radius * radius - (origin + direction * middle).length_squared();
        let is_hit = half_chord_squared >= 0.0;
        if !is_hit {
            return None;
        }

        let half_length = (half_chord_squared / length_squared).sqrt();
        let enter = middle - half_length;
        let normal = (origin + direction * enter).normalize_or(-direction.normalize());
        Some(Interval { enter, exit: middle + half_length, normal })
    }
}
