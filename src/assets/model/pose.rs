//! Poses a model: samples its clips, blends two of them, and composes the transforms down the node hierarchy.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{Model, Property};

/// One moment of a clip.
#[derive(Clone, Copy)]
pub struct ClipAt<'a> {
    /// A name that the model does not have stands for its rest pose.
    pub name: &'a str,
    /// Seconds from the clip's start.
    pub time: f32,
}

/// The state of a model's nodes and morph targets at one moment.
#[derive(Default)]
pub struct Pose {
    /// The transform of each node, in the model's space.
    pub nodes: Vec<Affine3A>,
    /// The weights of all the model's morph targets.
    pub weights: Vec<f32>,
}

/// The transform of a node relative to its parent.
#[derive(Clone, Copy)]
pub struct LocalTransform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// A node and its parent, by their indices.
#[derive(Clone, Copy)]
pub struct HierarchyLink {
    pub node: usize,
    pub parent: Option<usize>,
}

/// Computes poses. It reuses its buffers, so keep one for all the models in a frame.
#[derive(Default)]
pub struct Poser {
    transforms: Vec<LocalTransform>,
    fading_transforms: Vec<LocalTransform>,
    fading_weights: Vec<f32>,
    pose: Pose,
}

impl Poser {
    /// Returns the pose of `model` in the clip `playing`. During a cross-fade, `fading` is the clip that is fading out,
    /// and its weight in the result, from 0 to 1.
    pub fn pose(&mut self, model: &Model, playing: ClipAt, fading: Option<(ClipAt, f32)>) -> &Pose {
        sample_clip(model, playing, &mut self.transforms, &mut self.pose.weights);

        if let Some((fading_clip, share)) = fading {
            sample_clip(model, fading_clip, &mut self.fading_transforms, &mut self.fading_weights);
            self.blend_in_fading_clip(share);
        }

        compute_model_transforms(&self.transforms, &model.hierarchy, &mut self.pose.nodes);
        &self.pose
    }

    fn blend_in_fading_clip(&mut self, share: f32) {
        for (transform, fading) in self.transforms.iter_mut().zip(&self.fading_transforms) {
            transform.translation = transform.translation.lerp(fading.translation, share);
            transform.rotation = transform.rotation.slerp(fading.rotation, share).normalize();
            transform.scale = transform.scale.lerp(fading.scale, share);
        }
        for (weight, fading) in self.pose.weights.iter_mut().zip(&self.fading_weights) {
            *weight += (fading - *weight) * share;
        }
    }
}

/// Fills `transforms` and `weights` from one clip. What the clip does not animate is as in the rest pose.
fn sample_clip(model: &Model, at: ClipAt, transforms: &mut Vec<LocalTransform>, weights: &mut Vec<f32>) {
    transforms.clone_from(&model.rest_transforms);
    weights.clone_from(&model.rest_pose.weights);

    let Some(clip) = model.clips.iter().find(|clip| clip.name == at.name) else {
        return;
    };
    for channel in &clip.channels {
        let transform = &mut transforms[channel.node];
        let value = channel.sample(at.time);
        match channel.property {
            Property::Translation => transform.translation = value.truncate(),
            Property::Rotation => transform.rotation = unit_rotation(value),
            Property::Scale => transform.scale = value.truncate(),
            Property::Weight(index) => weights[index] = value.x,
        }
    }
}

/// Fills `model_transforms` with each node's transform in the model's space. `hierarchy` must have parents first.
pub fn compute_model_transforms(
    local_transforms: &[LocalTransform],
    hierarchy: &[HierarchyLink],
    model_transforms: &mut Vec<Affine3A>,
) {
    model_transforms.resize(local_transforms.len(), Affine3A::IDENTITY);
    for link in hierarchy {
        let LocalTransform { translation, rotation, scale } = local_transforms[link.node];
        let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        model_transforms[link.node] = match link.parent {
            Some(parent) => model_transforms[parent] * local,
            None => local,
        };
    }
}

/// Normalizes the components of a quaternion. If they have no length, the result is no rotation.
pub fn unit_rotation(xyzw: Vec4) -> Quat {
    Quat::from_vec4(xyzw.normalize_or(Vec4::W))
}
