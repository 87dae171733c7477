//! Triangle meshes and their bounding boxes. Models and the renderer's built-in shapes both use these.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec3A};

/// An indexed triangle mesh.
#[derive(Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    /// The joints that move each vertex. It is empty if the mesh is not skinned.
    pub influences: Vec<Influence>,
    /// Three indices into `vertices` for each triangle, anticlockwise as seen from outside.
    pub indices: Vec<u32>,
    pub bounds: Bounds,
    /// The bounds of the vertices that each joint moves, or `None` for a joint that moves none. The list ends at the
    /// last joint that the mesh uses.
    pub joint_bounds: Vec<Option<Bounds>>,
}

impl Geometry {
    /// Makes a mesh, and computes its bounds.
    pub fn new(vertices: Vec<Vertex>, influences: Vec<Influence>, indices: Vec<u32>) -> Self {
        let joint_bounds = compute_joint_bounds(&vertices, &influences);
        let points = vertices.iter().map(|vertex| Bounds::point(vertex.position));
        let bounds = points.reduce(Bounds::union).unwrap_or_default();
        Self { vertices, influences, indices, bounds, joint_bounds }
    }
}

fn compute_joint_bounds(vertices: &[Vertex], influences: &[Influence]) -> Vec<Option<Bounds>> {
    let mut joint_bounds: Vec<Option<Bounds>> = Vec::new();
    for (vertex, influence) in vertices.iter().zip(influences) {
        let point = Bounds::point(vertex.position);
        for joint in influence.weighted_joints() {
            if joint >= joint_bounds.len() {
                joint_bounds.resize(joint + 1, None);
            }
            joint_bounds[joint] = match joint_bounds[joint] {
                Some(bounds) => Some(bounds.union(point)),
                None => Some(point),
            };
        }
    }
    joint_bounds
}

/// A vertex, laid out as the GPU reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// Linear RGBA.
    pub color: [f32; 4],
}

/// Gives each vertex the normal of its triangle. Each run of three vertices must be one triangle.
pub fn set_flat_normals(vertices: &mut [Vertex]) {
    for triangle in vertices.chunks_exact_mut(3) {
        let first_edge = triangle[1].position - triangle[0].position;
        let second_edge = triangle[2].position - triangle[0].position;
        let normal = first_edge.cross(second_edge).normalize_or(Vec3::Y);
        for vertex in triangle {
            vertex.normal = normal;
        }
    }
}

/// The joints that move one vertex of a skinned mesh, laid out as the GPU reads them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Indices into the skin's joints.
    pub joints: [u16; 4],
    /// The share of each of those joints. They add up to 1.
    pub weights: [f32; 4],
}

impl Influence {
    /// Returns the joints that have any effect on the vertex.
    fn weighted_joints(&self) -> impl Iterator<Item = usize> {
        let pairs = self.joints.into_iter().zip(self.weights);
        pairs.filter(|(_, weight)| *weight > 0.0).map(|(joint, _)| usize::from(joint))
    }
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub centre: Vec3A,
    /// Half the size along each axis.
    pub half_size: Vec3A,
}

impl Bounds {
    /// Returns a box of no size at `point`.
    pub fn point(point: Vec3) -> Self {
        Self { centre: point.into(), half_size: Vec3A::ZERO }
    }

    /// Returns the smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        let low = (self.centre - self.half_size).min(other.centre - other.half_size);
        let high = (self.centre + self.half_size).max(other.centre + other.half_size);
        Self { centre: (low + high) / 2.0, half_size: (high - low) / 2.0 }
    }

    /// Returns the smallest axis-aligned box that holds this one after `transform`.
    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        Self { centre: transform.transform_point3a(self.centre), half_size: transform.matrix3.abs() * self.half_size }
    }

    /// Returns how far the box extends from its centre along `direction`, which has length 1.
    #[inline]
    pub fn extent_along(self, direction: Vec3A) -> f32 {
        self.half_size.dot(direction.abs())
    }
}
