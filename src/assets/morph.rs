//! Morph targets. They are blended on the processor, which keeps them out of every shader.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec3;

use super::Geometry;

#[derive(Clone)]
pub struct Morph {
    pub(super) targets: Rc<Targets>,
    /// Where its weights lie among the model's.
    pub weights: Range<usize>,
}

pub(super) struct Targets {
    pub base: Rc<Geometry>,
    /// For each target, how each vertex's position and normal change.
    pub changes: Vec<Vec<[Vec3; 2]>>,
    /// The file gave no normals, so they follow the faces.
    pub is_faceted: bool,
}

impl Morph {
    /// How many vertices `blend` goes through. `weights` are the whole model's.
    pub fn cost(&self, weights: &[f32]) -> usize {
        let active = weights[self.weights.clone()].iter().filter(|weight| **weight != 0.0).count();
        self.targets.base.vertices.len() * (active + 1) + self.targets.base.indices.len() / 3
    }

    pub fn blend(&self, weights: &[f32]) -> Geometry {
        let Targets { base, changes, is_faceted } = &*self.targets;
        let mut vertices = base.vertices.clone();
        for (changes, weight) in changes.iter().zip(&weights[self.weights.clone()]).filter(|(_, it)| **it != 0.0) {
            for (vertex, [position, normal]) in vertices.iter_mut().zip(changes) {
                vertex.position += position * weight;
                vertex.normal += normal * weight;
            }
        }
        if *is_faceted {
            super::model::facet(&mut vertices);
        }
        Geometry::new(vertices, base.influences.clone(), base.indices.clone())
    }
}
