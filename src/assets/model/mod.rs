//! A 3D model in the form that the renderer needs: its parts, its node hierarchy, its skins and its animations.
//!
//! The `gltf` module builds a [`Model`] and checks every index in it, so the code here indexes without checking.

mod clip;
mod geometry;
mod material;
mod morph;
mod pose;

use std::rc::Rc;

pub use clip::Clip;
pub(super) use clip::{Channel, Interpolation, Property};
pub(super) use geometry::set_flat_normals;
pub use geometry::{Bounds, Geometry, Influence, Vertex};
use glam::Affine3A;
pub use material::{AlphaMode, ModelMaterial, Sampling, Wrap};
pub use morph::Morph;
pub(super) use morph::{MorphTargets, VertexDelta};
pub use pose::{ClipAt, Pose, Poser};
pub(super) use pose::{HierarchyLink, LocalTransform, compute_model_transforms, unit_rotation};

use crate::base::Diagnostic;

/// A loaded model. Its nodes are known by their index in the file.
#[derive(Default)]
pub struct Model {
    pub clips: Vec<Clip>,
    pub parts: Vec<Part>,
    /// The joints of each skin.
    pub skins: Vec<Vec<Joint>>,
    /// Warnings about what the file has that is not drawn.
    pub warnings: Vec<Diagnostic>,
    /// The pose when no clip plays.
    pub rest_pose: Pose,
    /// The transform of each node relative to its parent, when no clip plays.
    pub(super) rest_transforms: Vec<LocalTransform>,
    /// Every node with its parent, sorted so that parents come before their children.
    pub(super) hierarchy: Vec<HierarchyLink>,
}

/// A node that moves the vertices of a skinned mesh.
pub struct Joint {
    pub node: usize,
    /// The transform from the mesh's space to the joint's, in the pose in which the mesh was bound to the skin.
    pub inverse_bind: Affine3A,
}

/// A piece of a model that is drawn with one material.
#[derive(Clone)]
pub struct Part {
    /// The shape in the rest pose, with that pose's morph weights applied.
    pub geometry: Rc<Geometry>,
    pub material: Rc<ModelMaterial>,
    /// The node that holds the part. Its transform places the part, unless there is a skin.
    pub node: usize,
    /// The index in [`Model::skins`] of the joints that deform the part.
    pub skin: Option<usize>,
    pub morph: Option<Morph>,
}
