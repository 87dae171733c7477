//! A model as the renderer needs it. The loader has checked every index in here.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A, Vec4};

use super::pose::{Channel, Pose};
use super::{Image, Morph};
use crate::base::{Diagnostic, Name};

#[derive(Default)]
pub struct Model {
    pub clips: Vec<Clip>,
    pub parts: Vec<Part>,
    /// For each skin, its joints.
    pub skins: Vec<Vec<Joint>>,
    /// What the file has that is not drawn.
    pub warnings: Vec<Diagnostic>,
    /// How it stands when no clip plays.
    pub rest: Pose,
    pub(super) nodes: Vec<Node>,
    /// Each node with its parent, parents first.
    pub(super) order: Vec<(usize, Option<usize>)>,
}

/// One animation of a model.
pub struct Clip {
    /// An unnamed clip is called by its number, from "0".
    pub name: Name,
    /// In seconds.
    pub duration: f32,
    pub(super) channels: Vec<Channel>,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

pub struct Joint {
    pub node: usize,
    pub inverse_bind: Affine3A,
}

/// Triangles of one material, placed by a node or by a skin.
#[derive(Clone)]
pub struct Part {
    pub geometry: Rc<Geometry>,
    pub material: Rc<ModelMaterial>,
    pub node: usize,
    pub skin: Option<usize>,
    /// `geometry` already has the weights of the rest pose.
    pub morph: Option<Morph>,
}

#[derive(Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or none.
    pub influences: Vec<Influence>,
    /// Three for each triangle, anticlockwise from outside.
    pub indices: Vec<u32>,
    pub bounds: Bounds,
    /// For each joint, the bounds of the vertices that it moves.
    pub joint_bounds: Vec<Option<Bounds>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// In linear light.
    pub color: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub centre: Vec3A,
    pub half: Vec3A,
}

impl Bounds {
    pub fn point(point: Vec3) -> Self {
        Self { centre: point.into(), half: Vec3A::ZERO }
    }

    pub fn union(self, other: Self) -> Self {
        let low = (self.centre - self.half).min(other.centre - other.half);
        let high = (self.centre + self.half).max(other.centre + other.half);
        Self { centre: (low + high) / 2.0, half: (high - low) / 2.0 }
    }

    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        Self { centre: transform.transform_point3a(self.centre), half: transform.matrix3.abs() * self.half }
    }

    /// How far it reaches from its centre along a direction.
    #[inline]
    pub fn reach(self, direction: Vec3A) -> f32 {
        self.half.dot(direction.abs())
    }
}

/// Gives each three vertices the normal of their triangle.
pub(super) fn facet(vertices: &mut [Vertex]) {
    for face in vertices.chunks_exact_mut(3) {
        let normal = (face[1].position - face[0].position).cross(face[2].position - face[0].position);
        face.iter_mut().for_each(|vertex| vertex.normal = normal.normalize_or(Vec3::Y));
    }
}

impl Geometry {
    pub fn new(vertices: Vec<Vertex>, influences: Vec<Influence>, indices: Vec<u32>) -> Self {
        let points = || vertices.iter().map(|vertex| Bounds::point(vertex.position));
        let mut joint_bounds: Vec<Option<Bounds>> = Vec::new();
        for (point, influence) in points().zip(&influences) {
            for (joint, _) in influence.joints.iter().zip(influence.weights).filter(|(_, weight)| *weight > 0.0) {
                let joint = usize::from(*joint);
                joint_bounds.resize(joint_bounds.len().max(joint + 1), None);
                joint_bounds[joint] = Some(joint_bounds[joint].map_or(point, |bounds| bounds.union(point)));
            }
        }
        let bounds = points().reduce(Bounds::union).unwrap_or_default();
        Self { vertices, influences, indices, bounds, joint_bounds }
    }
}

/// Colours are in linear light.
#[derive(Clone)]
pub struct ModelMaterial {
    pub color: Vec4,
    pub roughness: f32,
    pub metal: f32,
    pub emission: Vec3,
    pub unlit: bool,
    pub double_sided: bool,
    pub alpha: AlphaMode,
    /// Colour, emission, roughness and metal, and normals.
    pub maps: [Option<Rc<Image>>; 4],
    pub sampling: Sampling,
}

impl Default for ModelMaterial {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            roughness: 0.8,
            metal: 0.0,
            emission: Vec3::ZERO,
            unlit: false,
            double_sided: false,
            alpha: AlphaMode::Opaque,
            maps: Default::default(),
            sampling: Sampling::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Cutout(f32),
    Blend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub nearest: bool,
    /// Across and down.
    pub wrap: [Wrap; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}
