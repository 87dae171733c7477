//! Rays against one volume, in double precision, so that a far origin loses nothing.

use glam::DVec3;

use super::Hit;
use super::volume::Volume;
use crate::base::Entity;
use crate::frame::Ray;
use crate::scene::Shape;

/// The stretch of a line that lies within a shape, and the normal where it goes in.
#[derive(Clone, Copy)]
struct Span {
    enter: f64,
    leave: f64,
    normal: DVec3,
}

impl Span {
    const ENDLESS: Self = Self { enter: f64::NEG_INFINITY, leave: f64::INFINITY, normal: DVec3::Y };

    fn within(self, other: Self) -> Option<Self> {
        let later = if other.enter > self.enter { other } else { self };
        Some(Self { leave: self.leave.min(other.leave), ..later }).filter(|span| span.enter <= span.leave)
    }

    /// For parts of one convex shape.
    fn joined(self, other: Self) -> Self {
        Self { leave: self.leave.max(other.leave), ..if other.enter < self.enter { other } else { self } }
    }
}

/// None for a miss, and for a volume that holds the origin. A ray that starts on the surface hits if it points in.
pub fn cast(entity: Entity, volume: &Volume, ray: Ray, distance: f32) -> Option<Hit> {
    let rotation = volume.rotation.as_dquat().normalize();
    let origin = rotation.conjugate() * (ray.origin.as_dvec3() - volume.centre.as_dvec3());
    let direction = rotation.conjugate() * ray.direction.as_dvec3();
    let (half, rounding) = (volume.half.as_dvec3(), f64::from(volume.rounding));
    let slab = |axis: usize| slab(origin[axis], direction[axis], half[axis], DVec3::AXES[axis]);
    let tube = |radius: f64| round(origin.with_y(0.0), direction.with_y(0.0), radius)?.within(slab(1)?);
    let ball = |y: f64| round(origin - DVec3::Y * y, direction, rounding);
    let span = match volume.shape {
        Shape::Box => slab(0)?.within(slab(1)?)?.within(slab(2)?),
        Shape::Sphere => ball(0.0),
        Shape::Cylinder => tube(half.x),
        Shape::Capsule => [ball(half.y), ball(-half.y), tube(rounding)].into_iter().flatten().reduce(Span::joined),
    }?;
    let hit = Hit {
        entity,
        point: (ray.origin.as_dvec3() + ray.direction.as_dvec3() * span.enter).as_vec3(),
        normal: (rotation * span.normal).as_vec3() + 0.0,
        distance: span.enter as f32 + 0.0,
    };
    (span.enter >= 0.0 && hit.distance <= distance && hit.point.is_finite()).then_some(hit)
}

fn slab(origin: f64, direction: f64, half: f64, axis: DVec3) -> Option<Span> {
    if direction == 0.0 {
        return (origin.abs() <= half).then_some(Span::ENDLESS);
    }
    let (middle, width) = (-origin / direction, half / direction.abs());
    Some(Span { enter: middle - width, leave: middle + width, normal: axis * -direction.signum() })
}

/// A ball, or an endless tube if the line is given with no part along the tube.
fn round(origin: DVec3, direction: DVec3, radius: f64) -> Option<Span> {
    let pace = direction.length_squared();
    if pace < 1e-24 {
        return (origin.length() <= radius).then_some(Span::ENDLESS);
    }
    let middle = -origin.dot(direction) / pace;
    let room = radius * radius - (origin + direction * middle).length_squared();
    (room >= 0.0).then(|| {
        let width = (room / pace).sqrt();
        let normal = (origin + direction * (middle - width)).normalize_or(-direction.normalize());
        Span { enter: middle - width, leave: middle + width, normal }
    })
}

/// Nearest first, and the same order in every run.
pub fn by_distance(a: &Hit, b: &Hit) -> std::cmp::Ordering {
    a.distance.total_cmp(&b.distance).then(a.entity.cmp(&b.entity))
}
