//! The skeleton that all figures share, and its clips. A figure is 1.8 tall, centred on the origin, and faces -z.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use crate::mesh::rotation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Joint {
    Hips,
    Chest,
    Head,
    LeftArm,
    RightArm,
    LeftLeg,
    RightLeg,
}

use Joint::{Chest, Head, Hips, LeftArm, LeftLeg, RightArm, RightLeg};

impl Joint {
    pub const ALL: [Self; 7] = [Hips, Chest, Head, LeftArm, RightArm, LeftLeg, RightLeg];

    pub fn parent(self) -> Option<Self> {
        match self {
            Hips => None,
            Chest | LeftLeg | RightLeg => Some(Hips),
            Head | LeftArm | RightArm => Some(Chest),
        }
    }

    /// Where it turns, in the model's space.
    pub fn pivot(self) -> Vec3 {
        match self {
            Hips => vec3(0.0, -0.35, 0.0),
            Chest => vec3(0.0, -0.25, 0.0),
            Head => vec3(0.0, 0.25, 0.0),
            LeftArm => vec3(-0.3, 0.15, 0.0),
            RightArm => vec3(0.3, 0.15, 0.0),
            LeftLeg => vec3(-0.13, -0.35, 0.0),
            RightLeg => vec3(0.13, -0.35, 0.0),
        }
    }
}

#[derive(Default)]
pub struct Pose {
    /// How far the hips are from rest.
    pub shift: Vec3,
    degrees: [Vec3; Joint::ALL.len()],
}

impl Pose {
    pub fn turn(&self, joint: Joint) -> Quat {
        rotation(self.degrees[joint as usize])
    }

    fn shifted(up: f32, back: f32) -> Self {
        Self { shift: vec3(0.0, up, back), ..Self::default() }
    }

    fn with(mut self, joint: Joint, pitch: f32, yaw: f32, roll: f32) -> Self {
        self.degrees[joint as usize] = vec3(pitch, yaw, roll);
        self
    }

    /// Swings a pair of limbs in opposite directions, and spreads them.
    fn limbs(self, left: Joint, right: Joint, swing: f32, spread: f32) -> Self {
        self.with(left, swing, 0.0, -spread).with(right, -swing, 0.0, spread)
    }
}

pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    /// From the phase, 0 to 1.
    pub pose: fn(f32) -> Pose,
}

pub const CLIPS: [Clip; 5] = [
    Clip { name: "idle", seconds: 2.4, pose: idle },
    Clip { name: "walk", seconds: 1.1, pose: |phase| stride(phase, 0.45) },
    Clip { name: "run", seconds: 0.55, pose: |phase| stride(phase, 1.0) },
    Clip { name: "cheer", seconds: 0.6, pose: cheer },
    Clip { name: "death", seconds: 0.8, pose: death },
];

fn idle(phase: f32) -> Pose {
    let (breath, sway) = (phase * TAU).sin_cos();
    Pose::shifted(0.012 * breath, 0.0)
        .with(Chest, 2.0 * breath, 0.0, 0.0)
        .with(Head, -2.0 * breath, 9.0 * sway, 0.0)
        .limbs(LeftArm, RightArm, 0.0, 12.0 + 3.0 * breath)
}

fn stride(phase: f32, effort: f32) -> Pose {
    let swing = (phase * TAU).sin() * effort;
    Pose::shifted(0.08 * effort * swing.abs(), 0.0)
        .with(Chest, -12.0 * effort, 9.0 * swing, 0.0)
        .with(Head, 8.0 * effort, -7.0 * swing, 0.0)
        .limbs(LeftArm, RightArm, -55.0 * swing, 14.0)
        .limbs(LeftLeg, RightLeg, 50.0 * swing, 0.0)
}

/// Waves the left arm, because the right may hold something long.
fn cheer(phase: f32) -> Pose {
    let hop = (phase * PI).sin();
    Pose::shifted(0.35 * hop, 0.0)
        .with(Head, 12.0 * hop, 0.0, 0.0)
        .with(LeftArm, 0.0, 0.0, -120.0 - 30.0 * hop)
        .with(RightArm, 25.0 * hop, 0.0, 18.0)
        .limbs(LeftLeg, RightLeg, 0.0, 12.0 * hop)
}

/// Topples backward, and bounces once.
fn death(phase: f32) -> Pose {
    let fall = (phase / 0.67).min(1.0).powi(2);
    let bounce = ((phase - 0.67).max(0.0) / 0.33 * PI).sin();
    Pose::shifted(0.08 * bounce - 0.28 * fall, 0.3 * fall)
        .with(Hips, 86.0 * fall - 8.0 * bounce, 0.0, 0.0)
        .with(Head, 0.0, 30.0 * fall, 0.0)
        .limbs(LeftArm, RightArm, 0.0, 12.0 + 85.0 * phase.sqrt())
        .limbs(LeftLeg, RightLeg, 0.0, 18.0 * fall)
}
