//! The ground that a solid denies to the walker's centre: a convex polygon in x and z.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec3A, Vec3Swizzles};

use crate::physics::{Bounds, Volume};
use crate::scene::Shape;

/// The line that passes through `start`, and the stretch of it that runs to the next side's start.
#[derive(Clone, Copy)]
pub struct Side {
    pub start: DVec2,
    pub normal: DVec2,
}

impl Side {
    /// Negative on the solid's side.
    #[inline]
    pub fn distance_to(&self, point: DVec2) -> f64 {
        (point - self.start).dot(self.normal)
    }
}

pub struct Outline {
    pub sides: Vec<Side>,
    pub area: Area,
    /// What is less than this far inside is outside, so that a doorway just as wide as the walker lets it through.
    pub give: f64,
}

/// A rectangle of ground.
#[derive(Clone, Copy)]
pub struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub fn around(bounds: &Bounds, margin: f64) -> Self {
        Self { min: bounds.min.xz().as_dvec2() - margin, max: bounds.max.xz().as_dvec2() + margin }
    }

    pub fn distance_to(&self, point: DVec2) -> f64 {
        point.max(self.min).min(self.max).distance(point)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn meets_line(&self, from: DVec2, to: DVec2) -> bool {
        let (across, half) = ((to - from).perp(), (self.max - self.min) / 2.0);
        self.meets(&Self { min: from.min(to), max: from.max(to) })
            && (self.min + half - from).dot(across).abs() <= half.dot(across.abs())
    }
}

impl Outline {
    /// Every side touches the true outline from without, so a path never cuts a corner.
    pub fn new(volume: &Volume, radius: f64) -> Self {
        let (centre, area) = (volume.centre.xz().as_dvec2(), Area::around(&volume.bounds(), radius));
        let lines: Vec<(DVec2, f64)> = (side_angles(volume, radius).into_iter().map(DVec2::from_angle))
            .map(|normal| {
                (normal, f64::from(volume.extent(Vec3A::new(normal.x as f32, 0.0, normal.y as f32))) + radius)
            })
            .collect();
        let before = lines.iter().cycle().skip(lines.len() - 1);
        let sides = lines.iter().zip(before).map(|(&(normal, reach), &(last, last_reach))| {
            let corner = (last.perp() * reach - normal.perp() * last_reach) / last.perp_dot(normal);
            Side { start: centre + corner, normal }
        });
        let rounding = 1e-6 * area.min.abs().max(area.max.abs()).max_element();
        Self { sides: sides.collect(), area, give: (2e-4 + rounding).min(radius / 2.0) }
    }

    /// Each side with the point where it ends.
    pub fn edges(&self) -> impl Iterator<Item = (&Side, DVec2)> {
        self.sides.iter().zip(self.sides.iter().cycle().skip(1).map(|next| next.start))
    }

    pub fn holds(&self, point: DVec2) -> bool {
        self.sides.iter().all(|side| side.distance_to(point) < -self.give)
    }

    /// After how many lengths of `way` a line from `from` comes inside, if within `most`.
    #[inline]
    pub fn entry(&self, from: DVec2, way: DVec2, most: f64) -> Option<f64> {
        let (mut enter, mut leave) = (0.0_f64, most);
        for side in &self.sides {
            let (outside, pace) = (side.distance_to(from) + self.give, way.dot(side.normal));
            if pace < 0.0 {
                enter = enter.max(-outside / pace);
            } else if outside >= 0.0 {
                return None;
            } else if pace > 0.0 {
                leave = leave.min(-outside / pace);
            }
        }
        (enter < leave).then_some(enter)
    }
}

/// The directions of the sides, in order. The solid's own flat faces and the world's axes are always among them.
fn side_angles(volume: &Volume, radius: f64) -> Vec<f64> {
    let curve = f64::from(volume.rounding + if volume.shape == Shape::Cylinder { volume.half.x } else { 0.0 });
    // Enough sides to stay within two centimetres of a round solid.
    let quarter =
        if curve == 0.0 { 2.0 } else { (PI / 4.0 * ((curve + radius) / 0.04).sqrt()).ceil().clamp(3.0, 16.0) };
    let mut angles: Vec<f64> = (0..4).map(|turn| f64::from(turn) * PI / 2.0).collect();
    let mut add = |angle: f64, spacing: f64| {
        let angle = angle.rem_euclid(TAU);
        if angles.iter().chain(&[TAU]).all(|other| (other - angle).abs() > spacing) {
            angles.push(angle);
        }
    };
    for axis in Vec3A::AXES.into_iter().filter(|axis| volume.turned && volume.half.dot(*axis) > 0.0) {
        let along = volume.outward(axis).xz().as_dvec2();
        if along.length() > 1e-3 {
            [along.perp(), -along.perp()].into_iter().for_each(|normal| add(normal.to_angle(), 1e-3));
        }
    }
    let step = PI / 2.0 / quarter;
    (0..4 * quarter as u32).for_each(|index| add(f64::from(index) * step, step / 4.0));
    angles.sort_unstable_by(f64::total_cmp);
    angles
}
