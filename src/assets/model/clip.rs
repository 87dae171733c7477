//! A model's animations, and the interpolation between their keyframes.

use glam::{Quat, Vec4};

use crate::base::Name;

/// One animation of a model.
pub struct Clip {
    /// The name in the file. An unnamed clip is called by its index, from "0".
    pub name: Name,
    /// The time of the last keyframe, in seconds.
    pub duration: f32,
    pub(in crate::assets) channels: Vec<Channel>,
}

/// The keyframes that animate one property of one node.
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// The time of each keyframe, in seconds. The list is sorted, and never empty.
    pub times: Vec<f32>,
    /// The values of the keyframes, with [`Interpolation::values_per_keyframe`] for each. A translation or a scale is
    /// in `xyz`, a rotation is a quaternion, and a morph weight is in `x`.
    pub values: Vec<Vec4>,
}

/// What a channel animates.
#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    /// The morph weight at this index in [`Pose::weights`](super::Pose::weights).
    Weight(usize),
}

/// How a value gets from one keyframe to the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    /// It keeps its value until the next keyframe.
    Step,
    Linear,
    /// It follows a cubic Hermite spline. Each keyframe has three values: in-tangent, value and out-tangent.
    Cubic,
}

impl Interpolation {
    pub fn values_per_keyframe(self) -> usize {
        match self {
            Self::Step | Self::Linear => 1,
            Self::Cubic => 3,
        }
    }
}

/// The three values of one keyframe of a cubic spline. The tangents are in units per second.
struct CubicKeyframe {
    in_tangent: Vec4,
    value: Vec4,
    out_tangent: Vec4,
}

impl Channel {
    /// Returns the value at `time`, in seconds. Before the first keyframe and after the last, the value holds still.
    pub(super) fn sample(&self, time: f32) -> Vec4 {
        let keyframes_passed = self.times.partition_point(|&keyframe_time| keyframe_time <= time);
        let before = keyframes_passed.saturating_sub(1);
        let after = keyframes_passed.min(self.times.len() - 1);

        // `t` runs from 0 at the keyframe before to 1 at the keyframe after.
        let interval = self.times[after] - self.times[before];
        let t = if interval > 0.0 { (time - self.times[before]) / interval } else { 0.0 };

        match self.interpolation {
            Interpolation::Step => self.values[before],
            Interpolation::Linear if self.property == Property::Rotation => {
                let from = Quat::from_vec4(self.values[before]);
                let to = Quat::from_vec4(self.values[after]);
                from.slerp(to, t).into()
            }
            Interpolation::Linear => self.values[before].lerp(self.values[after], t),
            Interpolation::Cubic => hermite(&self.cubic_keyframe(before), &self.cubic_keyframe(after), t, interval),
        }
    }

    fn cubic_keyframe(&self, index: usize) -> CubicKeyframe {
        let values = &self.values[index * Interpolation::Cubic.values_per_keyframe()..];
        CubicKeyframe { in_tangent: values[0], value: values[1], out_tangent: values[2] }
    }
}

/// Evaluates the spline at the fraction `t` of the way between two keyframes that are `interval` seconds apart.
fn hermite(from: &CubicKeyframe, to: &CubicKeyframe, t: f32, interval: f32) -> Vec4 {
    // The usual four terms, grouped as a smoothstep between the values plus an offset from the tangents.
    let smoothstep = t * t * (3.0 - 2.0 * t);
    let tangent = from.out_tangent * (1.0 - t) - to.in_tangent * t;
    let tangent_scale = t * (1.0 - t) * interval;
    from.value.lerp(to.value, smoothstep) + tangent * tangent_scale
}
