//! Morph targets, also called blend shapes. They are blended on the CPU, so no shader has to know about them.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec3;

use super::{Geometry, set_flat_normals};

/// The morph targets of one part of a model.
#[derive(Clone)]
pub struct Morph {
    /// The targets, which all the nodes that use the same mesh share.
    pub(in crate::assets) targets: Rc<MorphTargets>,
    /// The range of [`Pose::weights`](super::Pose::weights) that holds the weights of these targets.
    pub weights: Range<usize>,
}

/// A mesh and the ways in which it can be deformed.
pub struct MorphTargets {
    /// The shape when every weight is 0.
    pub base: Rc<Geometry>,
    /// A list for each target, with one delta for each vertex of `base`.
    pub deltas: Vec<Vec<VertexDelta>>,
    /// Whether the file gave no normals, so that they must be computed from the blended triangles.
    pub is_flat_shaded: bool,
}

/// What a target adds to one vertex at a weight of 1.
pub struct VertexDelta {
    pub position: Vec3,
    pub normal: Vec3,
}

impl Morph {
    /// Estimates the work of [`Morph::blend`], as the number of vertices and triangles that it goes through.
    pub fn cost(&self, model_weights: &[f32]) -> usize {
        let weights = &model_weights[self.weights.clone()];
        let active_targets = weights.iter().filter(|weight| **weight != 0.0).count();

        // One pass copies the vertices, and each active target takes another.
        let base = &self.targets.base;
        let triangle_count = base.indices.len() / 3;
        base.vertices.len() * (active_targets + 1) + triangle_count
    }

    /// Returns the deformed mesh. `model_weights` are the weights of a whole pose, not only of this part.
    pub fn blend(&self, model_weights: &[f32]) -> Geometry {
        let weights = &model_weights[self.weights.clone()];
        let base = &self.targets.base;

        let mut vertices = base.vertices.clone();
        for (deltas, &weight) in self.targets.deltas.iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            for (vertex, delta) in vertices.iter_mut().zip(deltas) {
                vertex.position += delta.position * weight;
                vertex.normal += delta.normal * weight;
            }
        }

        if self.targets.is_flat_shaded {
            set_flat_normals(&mut vertices);
        }
        Geometry::new(vertices, base.influences.clone(), base.indices.clone())
    }
}
