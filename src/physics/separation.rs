//! The narrow phase: the signed distance between two volumes, and the direction that parts them.
//!
//! The usual pairs have closed forms, rotated boxes use the separating axis test, and tilted capsules and cylinders go
//! to `gjk`. Lengths are in metres. Where a function takes an `offset`, that is the vector from the centre of `b` to
//! the centre of `a` in world space, and the volumes' own centres are not read.
//!
//! Each volume is a *core* shape with a rounded border around it (see [`Volume`]). A *slop* is the distance within
//! which two surfaces count as just touching, usually 1 mm (see `numeric::slop`).

use glam::{Mat3A, Vec3A};

use super::gjk;
use super::numeric::{slop, without_negative_zero};
use super::volume::Volume;
use crate::base::Bounded;
use crate::scene::Shape;

/// How far apart two volumes are, and in which direction.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// The signed distance, negative in an overlap. For two boxes that are apart it may be less than the true one.
    pub distance: f32,
    /// The unit direction in which the first volume moves clear of the second.
    pub normal: Vec3A,
}

impl Separation {
    /// Returns the separation with the two volumes swapped.
    fn flipped(self) -> Self {
        Self { normal: -self.normal, ..self }
    }

    /// Returns `other` if its distance is greater by more than `tolerance`, and `self` otherwise. The tolerance keeps a
    /// face's exact normal from losing to another normal through rounding error.
    pub fn or_wider(self, other: Self, tolerance: f32) -> Self {
        if other.distance > self.distance + tolerance { other } else { self }
    }
}

/// Returns the separation of two volumes where they are, with its normal in world space.
#[inline]
pub fn separation(a: &Volume, b: &Volume) -> Separation {
    separation_at(a, b, a.centre - b.centre)
}

/// Returns the separation that two volumes would have with `a` at `offset` from `b`.
pub fn separation_at(a: &Volume, b: &Volume, offset: Vec3A) -> Separation {
    match (a.shape, b.shape) {
        (Shape::Sphere, _) => parallel_axes(a, b, offset),
        (_, Shape::Sphere) => parallel_axes(b, a, -offset).flipped(),
        // The Minkowski sum of two axis-aligned boxes is a box, which reduces `a` to a point.
        (Shape::Box, Shape::Box) if !a.is_rotated && !b.is_rotated => point_to_box(offset, a.half_size + b.half_size),
        (Shape::Box, Shape::Box) => separating_axis_test(a, b, offset),
        (Shape::Box, _) if are_axes_parallel(a, b) => parallel_axes(b, a, -offset).flipped(),
        _ if are_axes_parallel(a, b) => parallel_axes(a, b, offset),
        _ => gjk::refine(a, b, offset, separating_axis_test(a, b, offset)),
    }
}

/// Returns whether two volumes are near enough for a contact between them to last.
#[inline]
pub fn touches(a: &Volume, b: &Volume) -> bool {
    /// The distance at which a contact ends, in slops.
    const CONTACT_SLOPS: f32 = 4.0;

    separation(a, b).distance <= CONTACT_SLOPS * slop(a, b)
}

/// Returns whether two volumes overlap by more than `depth`.
#[inline]
pub fn overlaps(a: &Volume, b: &Volume, depth: f32) -> bool {
    let (sphere, other) = if a.shape == Shape::Sphere { (a, b) } else { (b, a) };
    let max_core_distance = sphere.border_radius + other.border_radius - depth;
    if sphere.shape != Shape::Sphere || other.shape == Shape::Cylinder || max_core_distance <= 0.0 {
        return separation(a, b).distance < -depth;
    }

    // The fast path is for a sphere against a core that is a box, a segment or a point. It needs no square root.
    let local_centre = other.rotate_to_local(sphere.centre - other.centre);
    let outside_core = (local_centre.abs() - other.half_size).max(Vec3A::ZERO);
    outside_core.length_squared() < max_core_distance * max_core_distance
}

/// Returns a point in world space where two touching volumes meet.
///
/// It uses alternating projection: a point is moved onto each volume in turn until it stays put.
pub fn contact_point(a: &Volume, b: &Volume) -> Vec3A {
    const MAX_ITERATIONS: usize = 24;
    /// The move, in metres, below which the point has converged.
    const TOLERANCE: f32 = 1e-5;

    let mut point = closest_point(b, a.centre);
    for _ in 0..MAX_ITERATIONS {
        let previous = point;
        point = closest_point(b, closest_point(a, previous));
        if point.abs_diff_eq(previous, TOLERANCE) {
            break;
        }
    }
    point
}

/// Returns the point of a volume that is closest to `point`, which is `point` itself if that is inside.
fn closest_point(volume: &Volume, point: Vec3A) -> Vec3A {
    let Separation { distance, normal } = separation(&Volume::point(point), volume);
    point - normal * distance.at_least(0.0)
}

/// Returns whether the local y axes of two volumes are parallel, to within a millionth of a radian.
fn are_axes_parallel(a: &Volume, b: &Volume) -> bool {
    a.rotate_to_world(Vec3A::Y).cross(b.rotate_to_world(Vec3A::Y)).length_squared() < 1e-12
}

/// Returns the separation of a point from an axis-aligned box at the origin: the box's signed distance function.
fn point_to_box(point: Vec3A, half_size: Vec3A) -> Separation {
    let beyond_faces = point.abs() - half_size;
    let (normal, distance) = beyond_faces.max(Vec3A::ZERO).normalize_and_length();
    if distance > 0.0 {
        return Separation { distance, normal: normal.copysign(point) };
    }

    // A point inside leaves by the nearest face. Ties go to y, and to the positive side.
    const Y_AXIS: usize = 1;
    let axis = if beyond_faces.y >= beyond_faces.max_element() { Y_AXIS } else { beyond_faces.max_position() };
    Separation { distance: beyond_faces[axis], normal: Vec3A::AXES[axis].copysign(without_negative_zero(point)) }
}

/// Returns the separation of a sphere `a` from any `b`, or of a capsule or cylinder `a` from a `b` whose y axis is
/// parallel to its own.
///
/// Both cores are then flat shapes extruded along that axis, so the distance across the axis (radial) and the distance
/// along it (axial) can be found separately. The work is done in the local space of `b`.
fn parallel_axes(a: &Volume, b: &Volume, offset: Vec3A) -> Separation {
    let centre_of_a = b.rotate_to_local(offset);

    let axis_to_side = if b.shape == Shape::Box {
        point_to_box(centre_of_a, b.half_size.with_y(f32::INFINITY))
    } else {
        let (normal, between_axes) = centre_of_a.with_y(0.0).normalize_and_length();
        Separation { distance: between_axes - b.half_size.x, normal }
    };
    let radial = Separation { distance: axis_to_side.distance - a.half_size.x, normal: axis_to_side.normal };
    let axial = Separation {
        distance: centre_of_a.y.abs() - a.half_size.y - b.half_size.y,
        normal: Vec3A::Y.copysign(without_negative_zero(centre_of_a)),
    };

    let cores = if radial.distance > 0.0 && axial.distance > 0.0 {
        // The cores are apart both ways, so their rims are the closest parts.
        let rim_to_rim = radial.normal * radial.distance + axial.normal * axial.distance;
        let (normal, distance) = rim_to_rim.normalize_and_length();
        Separation { distance, normal }
    } else if axial.distance >= radial.distance {
        axial
    } else {
        radial
    };
    Separation { distance: cores.distance - a.border_radius - b.border_radius, normal: b.rotate_to_world(cores.normal) }
}

/// Returns the widest separation along the axes of each volume and their cross products (the separating axis test).
///
/// For boxes, it finds the true depth of an overlap. For other shapes, the normal leads out of the overlap, but perhaps
/// not by the shortest way.
fn separating_axis_test(a: &Volume, b: &Volume, offset: Vec3A) -> Separation {
    /// Two axes whose cross product is no longer than this are too nearly parallel to give a direction.
    const MIN_CROSS_LENGTH: f32 = 1e-3;

    let axes_of_a = candidate_axes(a, offset);
    let axes_of_b = candidate_axes(b, offset);
    let tolerance = 1e-4 * (a.inner_radius() + b.inner_radius()).at_most(1.0);

    // Face against face or corner. The faces of `b` come first, so they win ties.
    let mut widest = along_axis(a, b, offset, axes_of_b[0]);
    for &axis in axes_of_b[1..].iter().chain(&axes_of_a) {
        widest = widest.or_wider(along_axis(a, b, offset, axis), tolerance);
    }

    // Edge against edge.
    for edge_of_a in axes_of_a {
        for edge_of_b in axes_of_b {
            let (axis, length) = edge_of_a.cross(edge_of_b).normalize_and_length();
            if length > MIN_CROSS_LENGTH {
                widest = widest.or_wider(along_axis(a, b, offset, axis), tolerance);
            }
        }
    }
    widest
}

/// Returns three perpendicular axes of a volume in world space, y first. A round shape has no x and z of its own, so it
/// gets the radial direction that is in line with `offset`, and the tangent there.
fn candidate_axes(volume: &Volume, offset: Vec3A) -> [Vec3A; 3] {
    let axes = Mat3A::from_quat(volume.rotation);
    if volume.shape == Shape::Box {
        return [axes.y_axis, axes.x_axis, axes.z_axis];
    }

    let tangent = axes.y_axis.cross(offset).try_normalize().unwrap_or(axes.z_axis);
    let radial = tangent.cross(axes.y_axis).normalize_or(axes.x_axis);
    [axes.y_axis, radial, tangent]
}

/// Returns the separation of the two volumes' projections onto a unit axis.
fn along_axis(a: &Volume, b: &Volume, offset: Vec3A, axis: Vec3A) -> Separation {
    let between_centres = offset.dot(axis);
    Separation {
        distance: between_centres.abs() - a.extent(axis) - b.extent(axis),
        normal: if between_centres < 0.0 { -axis } else { axis },
    }
}
