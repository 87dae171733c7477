//! The outline of one solid: the convex polygon on the ground that the walker's centre must stay out of.
//!
//! This is the solid's obstacle in configuration space: its shape seen from above, grown by the walker's radius (a
//! Minkowski sum). Points hold the world's x and z in metres, and angles are in radians from x toward z.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec3A, Vec3Swizzles};

use super::rect::Rect;
use crate::base::Bounded;
use crate::physics::Volume;
use crate::scene::Shape;

/// The tolerance of an outline near the origin, in metres.
const BASE_TOLERANCE: f64 = 2e-4;
/// The tolerance grows by this fraction of the outline's largest coordinate, to cover single-precision rounding.
const RELATIVE_TOLERANCE: f64 = 1e-6;

/// How far the polygon around a round solid should stick out from the true curve, at most, in metres.
const MAX_CURVE_ERROR: f64 = 0.02;
/// Two sides whose normals are within this angle count as one.
const MIN_ANGLE_BETWEEN_SIDES: f64 = 1e-3;
/// A unit axis counts as vertical if its horizontal part is no longer than this.
const MIN_HORIZONTAL_LENGTH: f64 = 1e-3;

/// One side of an outline. It runs from `start` to the start of the next side.
#[derive(Clone, Copy)]
pub struct Side {
    pub start: DVec2,
    /// The unit normal, pointing out of the outline.
    pub normal: DVec2,
}

impl Side {
    /// Returns the signed distance from the side's endless line to a point. It is negative on the inner side.
    #[inline]
    pub fn distance_to(&self, point: DVec2) -> f64 {
        (point - self.start).dot(self.normal)
    }
}

/// A convex polygon that the walker's centre must stay out of.
#[derive(Clone)]
pub struct Outline {
    /// The sides, in order of the angles of their normals.
    pub sides: Vec<Side>,
    pub bounds: Rect,
    /// A point no deeper inside than this counts as outside, so that a doorway just as wide as the walker is open.
    pub tolerance: f64,
}

/// A line that touches the grown solid without cutting through it. It is made of the points `p` for which
/// `p.dot(normal) == offset`, where `p` is relative to the solid's centre.
#[derive(Clone, Copy)]
struct SupportLine {
    normal: DVec2,
    offset: f64,
}

impl SupportLine {
    fn new(volume: &Volume, walker_radius: f64, angle: f64) -> Self {
        let normal = DVec2::from_angle(angle);
        let extent = volume.extent(Vec3A::new(normal.x as f32, 0.0, normal.y as f32));
        Self { normal, offset: f64::from(extent) + walker_radius }
    }

    /// Returns the point where two lines cross, by Cramer's rule. They must not be parallel.
    fn intersection(self, other: Self) -> DVec2 {
        (self.normal.perp() * other.offset - other.normal.perp() * self.offset) / self.normal.perp_dot(other.normal)
    }
}

impl Outline {
    /// Builds a polygon from support lines, so that it contains the true shape and a path never cuts a corner.
    pub fn new(volume: &Volume, walker_radius: f64) -> Self {
        let angles = side_angles(volume, walker_radius);
        let lines: Vec<SupportLine> =
            angles.into_iter().map(|angle| SupportLine::new(volume, walker_radius, angle)).collect();

        let centre = volume.centre.xz().as_dvec2();
        let mut sides = Vec::with_capacity(lines.len());
        let mut previous = lines[lines.len() - 1];
        for line in lines {
            sides.push(Side { start: centre + previous.intersection(line), normal: line.normal });
            previous = line;
        }

        let bounds = Rect::around(&volume.bounds(), walker_radius);
        let largest_coordinate = bounds.min.abs().max(bounds.max.abs()).max_element();
        let tolerance = (BASE_TOLERANCE + RELATIVE_TOLERANCE * largest_coordinate).at_most(walker_radius / 2.0);
        Self { sides, bounds, tolerance }
    }

    /// Returns each side with the point where it ends.
    pub fn sides_with_ends(&self) -> impl Iterator<Item = (&Side, DVec2)> {
        let ends = self.sides.iter().cycle().skip(1).map(|next| next.start);
        self.sides.iter().zip(ends)
    }

    /// Returns whether a point is inside by more than the tolerance.
    pub fn contains(&self, point: DVec2) -> bool {
        self.sides.iter().all(|side| side.distance_to(point) < -self.tolerance)
    }

    /// Returns the least `t` from 0 to `max_t` at which `origin + direction * t` is inside by the tolerance, if any.
    ///
    /// This is Cyrus–Beck clipping: each side cuts down the range of `t` that can be inside.
    #[inline]
    pub fn cast_ray(&self, origin: DVec2, direction: DVec2, max_t: f64) -> Option<f64> {
        let mut enter = 0.0_f64;
        let mut exit = max_t;
        for side in &self.sides {
            let distance_outside = side.distance_to(origin) + self.tolerance;
            let outward_rate = direction.dot(side.normal);
            if outward_rate < 0.0 {
                enter = enter.at_least(-distance_outside / outward_rate);
            } else if distance_outside >= 0.0 {
                // The ray starts outside this side and comes no nearer.
                return None;
            } else if outward_rate > 0.0 {
                exit = exit.at_most(-distance_outside / outward_rate);
            }
        }
        (enter < exit).then_some(enter)
    }
}

/// Chooses the angles of the normals of an outline's sides, and returns them in rising order.
fn side_angles(volume: &Volume, walker_radius: f64) -> Vec<f64> {
    // The world's axes come first, so that the outline stays within its bounding rectangle.
    let mut angles: Vec<f64> = (0..4).map(|quarter| f64::from(quarter) * PI / 2.0).collect();

    // The straight edges of a rotated solid each get a side that lies along them.
    if volume.is_rotated {
        for axis in Vec3A::AXES {
            let has_length = volume.half_size.dot(axis) > 0.0;
            let edge = volume.rotate_to_world(axis).xz().as_dvec2();
            if has_length && edge.length() > MIN_HORIZONTAL_LENGTH {
                let normal = edge.perp();
                add_angle(&mut angles, normal.to_angle(), MIN_ANGLE_BETWEEN_SIDES);
                add_angle(&mut angles, (-normal).to_angle(), MIN_ANGLE_BETWEEN_SIDES);
            }
        }
    }

    // Evenly spaced sides round off the rest. One is skipped if there is already a side at nearly its angle.
    let sides_per_quarter = sides_per_quarter_turn(volume, walker_radius);
    let step = PI / 2.0 / sides_per_quarter;
    for index in 0..4 * sides_per_quarter as u32 {
        add_angle(&mut angles, f64::from(index) * step, step / 4.0);
    }

    angles.sort_unstable_by(f64::total_cmp);
    angles
}

/// Adds an angle to a list that includes zero, unless one within `min_spacing` of it is there already.
fn add_angle(angles: &mut Vec<f64>, angle: f64, min_spacing: f64) {
    let angle = angle.rem_euclid(TAU);
    // An angle just short of a full turn is also close to zero, so `TAU` is compared too.
    let is_distinct = angles.iter().chain(&[TAU]).all(|other| (other - angle).abs() > min_spacing);
    if is_distinct {
        angles.push(angle);
    }
}

/// Returns how many sides an outline has in each quarter turn, as a whole number. A box gets two, which bevels each
/// corner. A round solid gets from 3 to 16, aiming for [`MAX_CURVE_ERROR`].
fn sides_per_quarter_turn(volume: &Volume, walker_radius: f64) -> f64 {
    let core_radius = if volume.shape == Shape::Cylinder { volume.half_size.x } else { 0.0 };
    let solid_radius = f64::from(volume.border_radius + core_radius);
    if solid_radius == 0.0 {
        return 2.0;
    }

    // Around a circle of radius r, sides whose normals are an angle a apart stick out by about r * a² / 8.
    let needed = PI / 4.0 * ((solid_radius + walker_radius) / (2.0 * MAX_CURVE_ERROR)).sqrt();
    needed.ceil().clamp(3.0, 16.0)
}
