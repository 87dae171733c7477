//! Faceted shapes, coloured by the face, and ways to place and join them.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, AddAssign};

use glam::{Affine3A, EulerRot, Quat, Vec3, vec3};

use crate::rig::Joint;

/// `0xrrggbb` in sRGB.
pub type Rgb = u32;

#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    Matt,
    Polished,
    Glowing,
}

#[derive(Clone)]
pub struct Face {
    /// Anticlockwise from outside.
    pub corners: [Vec3; 3],
    pub color: Rgb,
    pub finish: Finish,
    pub joint: Joint,
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub faces: Vec<Face>,
}

impl Mesh {
    /// Adds a convex polygon. Slivers with no area, as at the tip of a cone, are left out.
    pub fn polygon(&mut self, points: &[Vec3], color: Rgb) {
        for pair in points[1..].windows(2) {
            let corners = [points[0], pair[0], pair[1]];
            if (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() > 1e-7 {
                self.faces.push(Face { corners, color, finish: Finish::Matt, joint: Joint::Hips });
            }
        }
    }

    pub fn at(self, x: f32, y: f32, z: f32) -> Self {
        self.transformed(Affine3A::from_translation(vec3(x, y, z)))
    }

    pub fn stretched(self, x: f32, y: f32, z: f32) -> Self {
        self.transformed(Affine3A::from_scale(vec3(x, y, z)))
    }

    pub fn scaled(self, factor: f32) -> Self {
        self.stretched(factor, factor, factor)
    }

    pub fn turned(self, pitch: f32, yaw: f32, roll: f32) -> Self {
        self.transformed(Affine3A::from_quat(rotation(vec3(pitch, yaw, roll))))
    }

    pub fn mirrored(self) -> Self {
        self.stretched(-1.0, 1.0, 1.0)
    }

    /// This, and its mirror image across x = 0.
    pub fn paired(self) -> Self {
        self.clone() + self.mirrored()
    }

    /// Copies spaced evenly around the y axis.
    pub fn ring(self, count: u16) -> Self {
        let copies = (0..count).map(|step| self.clone().turned(0.0, 360.0 * f32::from(step) / f32::from(count), 0.0));
        copies.fold(Self::default(), Add::add)
    }

    pub fn on(self, joint: Joint) -> Self {
        self.each(|face| face.joint = joint)
    }

    pub fn polished(self) -> Self {
        self.each(|face| face.finish = Finish::Polished)
    }

    pub fn glowing(self) -> Self {
        self.each(|face| face.finish = Finish::Glowing)
    }

    /// Colours each face by where its middle is.
    pub fn painted(self, mut color: impl FnMut(Vec3) -> Rgb) -> Self {
        self.each(|face| face.color = color(face.corners.iter().sum::<Vec3>() / 3.0))
    }

    fn transformed(self, transform: Affine3A) -> Self {
        let inside_out = transform.matrix3.determinant() < 0.0;
        self.each(|face| {
            face.corners = face.corners.map(|corner| transform.transform_point3(corner));
            if inside_out {
                face.corners.reverse();
            }
        })
    }

    fn each(mut self, change: impl FnMut(&mut Face)) -> Self {
        self.faces.iter_mut().for_each(change);
        self
    }
}

impl AddAssign for Mesh {
    fn add_assign(&mut self, other: Self) {
        self.faces.extend(other.faces);
    }
}

impl Add for Mesh {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

/// From pitch, yaw and roll in degrees.
pub fn rotation(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians())
}

pub fn mix(from: Rgb, to: Rgb, amount: f32) -> Rgb {
    let (from, to) = (from.to_be_bytes().map(f32::from), to.to_be_bytes().map(f32::from));
    Rgb::from_be_bytes(std::array::from_fn(|at| (from[at] + (to[at] - from[at]) * amount.clamp(0.0, 1.0)) as u8))
}

/// Spins an outline of radii and heights, from the bottom up, around the y axis.
pub fn lathe(outline: &[(f32, f32)], sides: u16, color: Rgb) -> Mesh {
    let point = |(radius, y): (f32, f32), side: u16| {
        let (sin, cos) = (TAU * (f32::from(side % sides) + 0.5) / f32::from(sides)).sin_cos();
        vec3(radius * sin, y, radius * cos)
    };
    let mut mesh = Mesh::default();
    for pair in outline.windows(2) {
        for side in 0..sides {
            let (low, high) = (pair[0], pair[1]);
            mesh.polygon(&[point(low, side), point(low, side + 1), point(high, side + 1), point(high, side)], color);
        }
    }
    mesh
}

/// A closed, tapered column that stands on the origin.
pub fn post(bottom: f32, top: f32, height: f32, sides: u16, color: Rgb) -> Mesh {
    lathe(&[(0.0, 0.0), (bottom, 0.0), (top, height), (0.0, height)], sides, color)
}

pub fn cone(radius: f32, height: f32, sides: u16, color: Rgb) -> Mesh {
    post(radius, 0.0, height, sides, color)
}

pub fn ball(radius: f32, sides: u16, color: Rgb) -> Mesh {
    let rings = sides.div_ceil(2) + 1;
    let angles = (0..=rings).map(|ring| (PI * f32::from(ring) / f32::from(rings)).sin_cos());
    let outline: Vec<_> = angles.map(|(sin, cos)| (radius * sin.max(0.0), -radius * cos)).collect();
    lathe(&outline, sides, color)
}

/// A box around the origin.
pub fn block(width: f32, height: f32, depth: f32, color: Rgb) -> Mesh {
    let half_diagonal = 0.5_f32.sqrt();
    post(half_diagonal, half_diagonal, 1.0, 4, color).at(0.0, -0.5, 0.0).stretched(width, height, depth)
}

/// A sheet through a grid of points. It faces up when columns run toward +x and rows toward -z.
pub fn sheet(columns: usize, rows: usize, mut point: impl FnMut(usize, usize) -> Vec3) -> Mesh {
    let points: Vec<_> = (0..rows * columns).map(|at| point(at % columns, at / columns)).collect();
    let mut mesh = Mesh::default();
    for at in (0..(rows - 1) * columns).filter(|at| at % columns + 1 < columns) {
        mesh.polygon(&[points[at], points[at + 1], points[at + columns + 1], points[at + columns]], 0xffffff);
    }
    mesh
}
