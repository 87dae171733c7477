//! Imports a mesh. In glTF that is a list of *primitives*, each a set of triangles with one material, and each of those
//! becomes a [`Part`].

use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::Index;
use gltf::json::accessor::Accessor;
use gltf::json::mesh::{Mesh, Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::materials::UvMapping;
use super::{Importer, MAX_PARTS, check_limit, damaged, require_valid};
use crate::assets::model::{Geometry, Influence, Morph, MorphTargets, Part, Vertex, VertexDelta, set_flat_normals};
use crate::base::Result;

// `read_accessor` counts the memory of the file's own data. The constants below estimate what importing adds to that,
// in `f32`s for each item.

/// A vertex has room for attributes that the file leaves out.
const FLOATS_PER_SMOOTH_VERTEX: u64 = 4;
/// A flat-shaded mesh has a vertex of its own for each corner of each triangle.
const FLOATS_PER_FLAT_CORNER: u64 = 9;
/// A strip or a fan has about three times as many indices once it is a list of triangles.
const FLOATS_PER_STRIP_INDEX: u64 = 2;
/// A skinned mesh has a bounding box for each joint.
const FLOATS_PER_JOINT_BOUNDS: u64 = 12;
/// Each morph target has a change of position and of normal for each vertex.
const FLOATS_PER_VERTEX_DELTA: u64 = 6;

/// Joint weights are clamped to this, so that the sum of a vertex's four stays finite.
const MAX_JOINT_WEIGHT: f32 = 65535.0;
/// A vertex whose joint weights add up to no more than this is taken to have none.
const MIN_TOTAL_JOINT_WEIGHT: f32 = 1e-6;

/// The vertex attributes of a primitive. Each list is either empty, if the primitive lacks that attribute, or at least
/// as long as `positions`.
struct Attributes {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    joints: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
}

impl Attributes {
    /// Assembles one vertex, with defaults for the attributes that are missing.
    fn vertex(&self, index: usize, mapping: &UvMapping) -> Vertex {
        let normal = match self.normals.get(index) {
            Some(&normal) => Vec3::from(normal).normalize_or(Vec3::Y),
            None => Vec3::Y,
        };
        let uv = self.uvs.get(index).copied().unwrap_or_default();
        Vertex {
            position: Vec3::from(self.positions[index]),
            normal,
            uv: mapping.transform.transform_point2(Vec2::from(uv)),
            color: self.colors.get(index).copied().unwrap_or([1.0; 4]),
        }
    }

    /// Returns the joints that move one vertex, or `None` if the primitive is not skinned.
    fn influence(&self, index: usize) -> Option<Influence> {
        let file_joints = self.joints.get(index)?;
        let weights = normalize_weights(*self.weights.get(index)?);

        // A slot with no weight may name any joint, even one that the skin lacks, so it is set to joint 0.
        let mut joints = [0; 4];
        for (slot, joint) in joints.iter_mut().enumerate() {
            if weights[slot] > 0.0 {
                *joint = file_joints[slot] as u16;
            }
        }
        Some(Influence { joints, weights })
    }
}

/// Scales joint weights so that they add up to 1. If there is no weight at all, the first joint gets all of it.
fn normalize_weights(weights: [f32; 4]) -> [f32; 4] {
    let weights = Vec4::from(weights).clamp(Vec4::ZERO, Vec4::splat(MAX_JOINT_WEIGHT));
    let total = weights.element_sum();
    if total > MIN_TOTAL_JOINT_WEIGHT { (weights / total).to_array() } else { [1.0, 0.0, 0.0, 0.0] }
}

impl Importer<'_, '_> {
    /// Returns a part for each primitive that has triangles. The parts are templates: their node, their skin and their
    /// range of morph weights are placeholders, which `add_part` fills in for each node that uses the mesh.
    pub(super) fn import_mesh(&mut self, mesh: &Mesh) -> Result<Vec<Part>> {
        check_limit(mesh.primitives.len(), MAX_PARTS, "placed meshes")?;

        let mut parts = Vec::new();
        for primitive in &mesh.primitives {
            if !has_attribute(primitive, Semantic::Positions) {
                continue;
            }
            // Each set of joints, numbered from 0, holds four for each vertex. Only set 0 is read.
            if has_attribute(primitive, Semantic::Joints(1)) {
                self.warn_unsupported("more than four joints to a vertex");
            }

            let (material, mapping) = self.import_material(primitive.material)?;
            let (geometry, source_indices) = self.import_geometry(primitive, &mapping)?;
            if geometry.indices.is_empty() {
                continue;
            }

            let geometry = Rc::new(geometry);
            let morph = self.import_morph(primitive, &geometry, &source_indices)?;
            parts.push(Part { geometry, material: Rc::new(material), node: 0, skin: None, morph });
        }
        Ok(parts)
    }

    /// Returns the geometry of a primitive, and for each of its vertices the index of the file's vertex that it copies.
    fn import_geometry(&mut self, primitive: &Primitive, mapping: &UvMapping) -> Result<(Geometry, Vec<usize>)> {
        let attributes = self.read_attributes(primitive, mapping)?;
        let vertex_count = attributes.positions.len();
        let mut indices = self.read_triangles(primitive, vertex_count)?;

        // A primitive with no normals is flat-shaded, so its triangles cannot share vertices.
        let is_flat_shaded = attributes.normals.is_empty();
        let source_indices: Vec<usize> = if is_flat_shaded {
            self.reserve_floats(indices.len() as u64 * FLOATS_PER_FLAT_CORNER)?;
            indices.iter().map(|&index| index as usize).collect()
        } else {
            self.reserve_floats(vertex_count as u64 * FLOATS_PER_SMOOTH_VERTEX)?;
            (0..vertex_count).collect()
        };

        let mut vertices: Vec<Vertex> = source_indices.iter().map(|&index| attributes.vertex(index, mapping)).collect();
        if is_flat_shaded {
            indices = (0..vertices.len() as u32).collect();
            set_flat_normals(&mut vertices);
        }
        let influences = source_indices.iter().filter_map(|&index| attributes.influence(index)).collect();

        let geometry = Geometry::new(vertices, influences, indices);
        self.reserve_floats(geometry.joint_bounds.len() as u64 * FLOATS_PER_JOINT_BOUNDS)?;
        Ok((geometry, source_indices))
    }

    fn read_attributes(&mut self, primitive: &Primitive, mapping: &UvMapping) -> Result<Attributes> {
        // The positions decide the number of vertices, so there is no minimum for them.
        let positions = self.read_attribute(primitive, Semantic::Positions, 0)?;
        let vertex_count = positions.len();
        Ok(Attributes {
            positions,
            normals: self.read_attribute(primitive, Semantic::Normals, vertex_count)?,
            uvs: self.read_attribute(primitive, Semantic::TexCoords(mapping.set), vertex_count)?,
            colors: self.read_attribute(primitive, Semantic::Colors(0), vertex_count)?,
            joints: self.read_attribute(primitive, Semantic::Joints(0), vertex_count)?,
            weights: self.read_attribute(primitive, Semantic::Weights(0), vertex_count)?,
        })
    }

    /// Returns at least `min_count` values of an attribute, or an empty list if the primitive lacks it.
    fn read_attribute<const N: usize>(
        &mut self,
        primitive: &Primitive,
        attribute: Semantic,
        min_count: usize,
    ) -> Result<Vec<[f32; N]>> {
        let Some(&accessor) = primitive.attributes.get(&Checked::Valid(attribute)) else {
            return Ok(Vec::new());
        };

        let values = self.read_accessor(accessor)?;
        if values.len() < min_count {
            return Err(damaged(format!("accessor {accessor} has fewer entries than its mesh has vertices")));
        }
        Ok(values)
    }

    /// Returns three vertex indices for each triangle of a primitive. Points and lines give none.
    fn read_triangles(&mut self, primitive: &Primitive, vertex_count: usize) -> Result<Vec<u32>> {
        let mut indices: Vec<u32> = match primitive.indices {
            Some(accessor) => self.read_scalars(accessor)?.into_iter().map(|index| index as u32).collect(),
            None => (0..vertex_count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            return Err(damaged(format!("a triangle uses vertex {index} of a mesh that has {vertex_count}")));
        }

        match require_valid(primitive.mode, "primitive mode")? {
            Mode::Triangles => {
                let triangle_count = indices.len() / 3;
                indices.truncate(triangle_count * 3);
                Ok(indices)
            }
            Mode::TriangleStrip => self.expand_to_triangles(&indices, strip_corners),
            Mode::TriangleFan => self.expand_to_triangles(&indices, fan_corners),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
                self.warn_unsupported("points and lines");
                Ok(Vec::new())
            }
        }
    }

    /// Turns a strip or a fan into a list of triangles. `corners_of` says which of `indices` a triangle is made of.
    fn expand_to_triangles(&mut self, indices: &[u32], corners_of: fn(usize) -> [usize; 3]) -> Result<Vec<u32>> {
        self.reserve_floats(indices.len() as u64 * FLOATS_PER_STRIP_INDEX)?;

        let triangle_count = indices.len().saturating_sub(2);
        Ok((0..triangle_count).flat_map(corners_of).map(|corner| indices[corner]).collect())
    }

    /// Returns the morph targets of a primitive, if it has any. `base` and `source_indices` are what
    /// [`Self::import_geometry`] returned.
    fn import_morph(
        &mut self,
        primitive: &Primitive,
        base: &Rc<Geometry>,
        source_indices: &[usize],
    ) -> Result<Option<Morph>> {
        let mut deltas = Vec::new();
        for target in primitive.targets.iter().flatten() {
            self.reserve_floats(source_indices.len() as u64 * FLOATS_PER_VERTEX_DELTA)?;
            let positions = self.read_deltas(target.positions)?;
            let normals = self.read_deltas(target.normals)?;

            let target_deltas = source_indices.iter().map(|&index| VertexDelta {
                position: delta_or_zero(&positions, index),
                normal: delta_or_zero(&normals, index),
            });
            deltas.push(target_deltas.collect());
        }
        if deltas.is_empty() {
            return Ok(None);
        }

        let is_flat_shaded = !has_attribute(primitive, Semantic::Normals);
        let targets = MorphTargets { base: base.clone(), deltas, is_flat_shaded };
        Ok(Some(Morph { targets: Rc::new(targets), weights: 0..0 }))
    }

    /// Reads one attribute of a morph target, or returns an empty list if the target does not change that attribute.
    fn read_deltas(&mut self, accessor: Option<Index<Accessor>>) -> Result<Vec<[f32; 3]>> {
        match accessor {
            Some(accessor) => self.read_accessor(accessor),
            None => Ok(Vec::new()),
        }
    }
}

fn has_attribute(primitive: &Primitive, attribute: Semantic) -> bool {
    primitive.attributes.contains_key(&Checked::Valid(attribute))
}

fn delta_or_zero(deltas: &[[f32; 3]], index: usize) -> Vec3 {
    Vec3::from(deltas.get(index).copied().unwrap_or_default())
}

/// Returns where in a strip the corners of a triangle are. Every other triangle is flipped, so that all wind alike.
fn strip_corners(triangle: usize) -> [usize; 3] {
    if triangle.is_multiple_of(2) {
        [triangle, triangle + 1, triangle + 2]
    } else {
        [triangle, triangle + 2, triangle + 1]
    }
}

/// Returns where in a fan the corners of a triangle are.
fn fan_corners(triangle: usize) -> [usize; 3] {
    [triangle + 1, triangle + 2, 0]
}
