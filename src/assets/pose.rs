//! Samples a model's clips.

use glam::{Affine3A, Quat, Vec4};

use super::model::{Model, Node};

pub(super) struct Channel {
    pub node: usize,
    pub property: Property,
    pub curve: Curve,
    /// Never empty, and never falling.
    pub times: Vec<f32>,
    /// One for each time. A cubic curve has three: tangent in, value, tangent out.
    pub values: Vec<Vec4>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    /// One of the model's morph weights.
    Weight(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curve {
    Step,
    Linear,
    Cubic,
}

pub(super) fn unit_rotation(parts: Vec4) -> Quat {
    Quat::from_vec4(parts.normalize_or(Vec4::W))
}

impl Channel {
    fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let (before, after) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let t = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
        match self.curve {
            Curve::Step => self.values[before],
            Curve::Linear if self.property == Property::Rotation => {
                Quat::from_vec4(self.values[before]).slerp(Quat::from_vec4(self.values[after]), t).into()
            }
            Curve::Linear => self.values[before].lerp(self.values[after], t),
            Curve::Cubic => {
                let (from, to) = (&self.values[before * 3..], &self.values[after * 3..]);
                let tangents = (from[2] * (1.0 - t) - to[0] * t) * (t * (1.0 - t) * span);
                from[1].lerp(to[1], t * t * (3.0 - 2.0 * t)) + tangents
            }
        }
    }
}

/// A clip's name and a time within it. A clip that the model lacks is its rest pose.
pub type ClipAt<'a> = (&'a str, f32);

#[derive(Default)]
pub struct Pose {
    /// Where each node is in the model's space.
    pub nodes: Vec<Affine3A>,
    /// Of all morph targets.
    pub weights: Vec<f32>,
}

/// Works out poses, in memory that it keeps from one to the next.
#[derive(Default)]
pub struct Poser {
    playing: Vec<Node>,
    fading: Vec<Node>,
    fading_weights: Vec<f32>,
    pose: Pose,
}

impl Poser {
    /// `fading` comes with its share of the result.
    pub fn pose(&mut self, model: &Model, playing: ClipAt, fading: Option<(ClipAt, f32)>) -> &Pose {
        sample(model, playing, &mut self.playing, &mut self.pose.weights);
        if let Some((clip, share)) = fading {
            sample(model, clip, &mut self.fading, &mut self.fading_weights);
            for (node, old) in self.playing.iter_mut().zip(&self.fading) {
                node.translation = node.translation.lerp(old.translation, share);
                node.rotation = node.rotation.slerp(old.rotation, share).normalize();
                node.scale = node.scale.lerp(old.scale, share);
            }
            for (weight, old) in self.pose.weights.iter_mut().zip(&self.fading_weights) {
                *weight += (old - *weight) * share;
            }
        }
        place(&self.playing, &model.order, &mut self.pose.nodes);
        &self.pose
    }
}

fn sample(model: &Model, (name, time): ClipAt, nodes: &mut Vec<Node>, weights: &mut Vec<f32>) {
    nodes.clone_from(&model.nodes);
    weights.clone_from(&model.rest.weights);
    for channel in model.clips.iter().find(|clip| clip.name == name).map_or(&[][..], |clip| &clip.channels) {
        let (node, value) = (&mut nodes[channel.node], channel.sample(time));
        match channel.property {
            Property::Translation => node.translation = value.truncate(),
            Property::Rotation => node.rotation = unit_rotation(value),
            Property::Scale => node.scale = value.truncate(),
            Property::Weight(index) => weights[index] = value.x,
        }
    }
}

pub(super) fn place(nodes: &[Node], order: &[(usize, Option<usize>)], placed: &mut Vec<Affine3A>) {
    placed.resize(nodes.len(), Affine3A::IDENTITY);
    for &(index, parent) in order {
        let Node { scale, rotation, translation } = nodes[index];
        let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        placed[index] = parent.map_or(local, |parent| placed[parent] * local);
    }
}
