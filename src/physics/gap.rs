//! The signed distance between two volumes: closed forms for the usual pairs, and GJK for tilted round ones.

use glam::{Mat3A, Vec3, Vec3A};
use parry3d::math::Pose;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::shape::SupportMap;

use super::volume::Volume;
use crate::scene::Shape;

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative in an overlap. Between two boxes that are apart it may be less than the true distance.
    pub distance: f32,
    /// The way for the first volume to get clear of the second.
    pub normal: Vec3A,
}

impl Gap {
    fn flipped(self) -> Self {
        Self { normal: -self.normal, ..self }
    }

    /// The earlier stands unless the later is wider by more than rounding, which keeps the normals of faces clean.
    fn or_wider(self, other: Self, rounding: f32) -> Self {
        if other.distance > self.distance + rounding { other } else { self }
    }
}

#[inline]
pub fn gap(a: &Volume, b: &Volume) -> Gap {
    gap_at(a, b, a.centre - b.centre)
}

/// Whether they overlap by more than `depth`.
#[inline]
pub fn overlaps(a: &Volume, b: &Volume, depth: f32) -> bool {
    let (ball, other) = if a.shape == Shape::Sphere { (a, b) } else { (b, a) };
    let reach = ball.rounding + other.rounding - depth;
    if ball.shape != Shape::Sphere || other.shape == Shape::Cylinder || reach <= 0.0 {
        return gap(a, b).distance < -depth;
    }
    let outside = (other.inward(ball.centre - other.centre).abs() - other.half).max(Vec3A::ZERO);
    outside.length_squared() < reach * reach
}

/// With `a` at `offset` from `b`.
pub fn gap_at(a: &Volume, b: &Volume, offset: Vec3A) -> Gap {
    let is_parallel = || a.outward(Vec3A::Y).cross(b.outward(Vec3A::Y)).length_squared() < 1e-12;
    match (a.shape, b.shape) {
        (Shape::Sphere, _) => upright(a, b, offset),
        (_, Shape::Sphere) => upright(b, a, -offset).flipped(),
        (Shape::Box, Shape::Box) if !a.turned && !b.turned => aligned(a.half + b.half, offset),
        (Shape::Box, Shape::Box) => widest_axis(a, b, offset),
        (Shape::Box, _) if is_parallel() => upright(b, a, -offset).flipped(),
        _ if is_parallel() => upright(a, b, offset),
        _ => tilted(a, b, offset),
    }
}

/// A point where two volumes that touch meet.
pub fn contact_point(a: &Volume, b: &Volume) -> Vec3A {
    let nearest = |volume: &Volume, point: Vec3A| {
        let gap = gap(&Volume::sphere(point, 0.0), volume);
        point - gap.normal * gap.distance.max(0.0)
    };
    let mut point = nearest(b, a.centre);
    for _ in 0..24 {
        let before = point;
        point = nearest(b, nearest(a, before));
        if point.abs_diff_eq(before, 1e-5) {
            break;
        }
    }
    point
}

/// From a point to a box at the origin.
fn aligned(half: Vec3A, point: Vec3A) -> Gap {
    let beyond = point.abs() - half;
    let (normal, distance) = beyond.max(Vec3A::ZERO).normalize_and_length();
    if distance > 0.0 {
        return Gap { distance, normal: normal.copysign(point) };
    }
    let axis = if beyond.y >= beyond.max_element() { 1 } else { beyond.max_position() };
    Gap { distance: beyond[axis], normal: Vec3A::AXES[axis].copysign(point + 0.0) }
}

/// For a round `a` whose axis is parallel to that of `b`: the gaps along the axis and across it are independent.
fn upright(a: &Volume, b: &Volume, offset: Vec3A) -> Gap {
    let point = b.inward(offset);
    let across = if b.shape == Shape::Box {
        aligned(b.half.with_y(f32::INFINITY), point)
    } else {
        let (normal, distance) = point.with_y(0.0).normalize_and_length();
        Gap { distance: distance - b.half.x, normal }
    };
    let side = across.distance - a.half.x;
    let (end, along) = (point.y.abs() - a.half.y - b.half.y, Vec3A::Y.copysign(point + 0.0));
    let (normal, distance) = if side > 0.0 && end > 0.0 {
        (across.normal * side + along * end).normalize_and_length()
    } else if end >= side {
        (along, end)
    } else {
        (across.normal, side)
    };
    Gap { distance: distance - a.rounding - b.rounding, normal: b.outward(normal) }
}

fn along_axis(a: &Volume, b: &Volume, offset: Vec3A, axis: Vec3A) -> Gap {
    let apart = offset.dot(axis);
    Gap { distance: apart.abs() - a.extent(axis) - b.extent(axis), normal: if apart < 0.0 { -axis } else { axis } }
}

/// The separating axis test. It is exact for boxes; for other shapes it gives a way out that may not be the shortest.
fn widest_axis(a: &Volume, b: &Volume, offset: Vec3A) -> Gap {
    let axes_of = |volume: &Volume, toward: Vec3A| {
        let axes = Mat3A::from_quat(volume.rotation);
        if volume.shape == Shape::Box {
            return [axes.y_axis, axes.x_axis, axes.z_axis];
        }
        let tangent = axes.y_axis.cross(toward).try_normalize().unwrap_or(axes.z_axis);
        [axes.y_axis, tangent.cross(axes.y_axis).normalize_or(axes.x_axis), tangent]
    };
    let (own, other) = (axes_of(a, offset), axes_of(b, offset));
    let rounding = 1e-4 * (a.thickness() + b.thickness()).min(1.0);
    let mut widest = along_axis(a, b, offset, other[0]);
    for axis in other[1..].iter().chain(&own) {
        widest = widest.or_wider(along_axis(a, b, offset, *axis), rounding);
    }
    for (first, second) in own.iter().flat_map(|first| other.iter().map(move |second| (first, second))) {
        let (axis, length) = first.cross(*second).normalize_and_length();
        if length > 1e-3 {
            widest = widest.or_wider(along_axis(a, b, offset, axis), rounding);
        }
    }
    widest
}

fn tilted(a: &Volume, b: &Volume, offset: Vec3A) -> Gap {
    let widest = widest_axis(a, b, offset);
    // GJK loses its normal as shapes touch, so it gets a slightly smaller cylinder, whose rim counts as rounded.
    let bevel = 0.02 * a.thickness().min(b.thickness());
    let (own, other) = (a.at(offset), b.at(Vec3A::ZERO));
    let (own, other) = (near_part(&bevelled(own, bevel), &other), near_part(&bevelled(other, bevel), &own));
    let between = own.centre - other.centre;
    let unit = between.abs().max(own.half).max(other.half).max_element().max(1e-9);
    let (first, second) = (Core { volume: other, unit }, Core { volume: own, unit });
    let pose = Pose::from_translation((between / unit).into());
    let mut simplex = VoronoiSimplex::new();
    simplex.reset(CsoPoint::from_shapes(&pose, &first, &second, widest.normal.into()));
    let GJKResult::ClosestPoints(from, to, normal) =
        gjk::closest_points(&pose, &first, &second, f32::MAX, true, &mut simplex)
    else {
        return widest;
    };
    let cores_apart = (to - from).dot(normal);
    if cores_apart < 1e-6 || !normal.is_finite() {
        return widest;
    }
    let exact = Gap { distance: cores_apart * unit - own.rounding - other.rounding, normal: normal.into() };
    widest.or_wider(exact, bevel * 0.01)
}

fn bevelled(volume: Volume, bevel: f32) -> Volume {
    if volume.shape == Shape::Cylinder {
        Volume { half: volume.half - bevel, rounding: bevel, ..volume }
    } else {
        volume
    }
}

/// Cuts a box down to the part that can be nearest to `other`, because GJK's error grows with the size of its shapes.
fn near_part(volume: &Volume, other: &Volume) -> Volume {
    if volume.shape != Shape::Box {
        return *volume;
    }
    let middle = volume.inward(other.centre - volume.centre);
    let reach = Vec3A::from_array(Vec3A::AXES.map(|axis| other.extent(volume.outward(axis))));
    let [low, high] = [middle - reach, middle + reach].map(|corner| corner.max(-volume.half).min(volume.half));
    Volume { centre: volume.centre + volume.outward((low + high) / 2.0), half: (high - low) / 2.0, ..*volume }
}

/// A volume's core, measured in `unit`s, since GJK's tolerances suit sizes near 1.
struct Core {
    volume: Volume,
    unit: f32,
}

impl SupportMap for Core {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        (self.volume.core_support(direction.into()) / self.unit).into()
    }
}
