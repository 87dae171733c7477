use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mesh, Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::materials::Mapping;
use super::{Import, damaged, known, within};
use crate::assets::model::{Geometry, Influence, Part, Vertex, facet};
use crate::assets::morph::{Morph, Targets};
use crate::base::{Result, limits};

impl Import<'_, '_> {
    /// The mesh's parts, not yet placed.
    pub(super) fn mesh(&mut self, mesh: &Mesh) -> Result<Vec<Part>> {
        within(mesh.primitives.len(), limits::MODEL_NODES, "placed meshes")?;
        let mut parts = Vec::new();
        let has_positions = |it: &&Primitive| it.attributes.contains_key(&Checked::Valid(Semantic::Positions));
        for primitive in mesh.primitives.iter().filter(has_positions) {
            if primitive.attributes.contains_key(&Checked::Valid(Semantic::Joints(1))) {
                self.lacks("more than four joints to a vertex");
            }
            let (material, mapping) = self.material(primitive.material)?;
            let (geometry, sources) = self.geometry(primitive, &mapping)?;
            if !geometry.indices.is_empty() {
                let geometry = Rc::new(geometry);
                let morph = self.morph(primitive, &geometry, &sources)?;
                parts.push(Part { geometry, material: Rc::new(material), node: 0, skin: None, morph });
            }
        }
        Ok(parts)
    }

    /// Empty if the primitive lacks it.
    fn attribute<const N: usize>(&mut self, of: &Primitive, name: Semantic, count: usize) -> Result<Vec<[f32; N]>> {
        let Some(&accessor) = of.attributes.get(&Checked::Valid(name)) else { return Ok(Vec::new()) };
        let values = self.read(accessor)?;
        if values.len() < count {
            return Err(damaged(format!("accessor {accessor} has fewer entries than its mesh has vertices")));
        }
        Ok(values)
    }

    fn morph(&mut self, primitive: &Primitive, base: &Rc<Geometry>, sources: &[usize]) -> Result<Option<Morph>> {
        let mut changes = Vec::new();
        for target in primitive.targets.iter().flatten() {
            self.spend(sources.len() as u64 * 6)?;
            let mut read = |accessor: Option<_>| accessor.map_or(Ok(Vec::new()), |accessor| self.read::<3>(accessor));
            let lists = [read(target.positions)?, read(target.normals)?];
            let change =
                |&index: &usize| lists.each_ref().map(|list| list.get(index).map_or(Vec3::ZERO, |&it| it.into()));
            changes.push(sources.iter().map(change).collect());
        }
        let is_faceted = !primitive.attributes.contains_key(&Checked::Valid(Semantic::Normals));
        let targets = (!changes.is_empty()).then(|| Rc::new(Targets { base: base.clone(), changes, is_faceted }));
        Ok(targets.map(|targets| Morph { targets, weights: 0..0 }))
    }

    /// The geometry, and which of the file's vertices each of its own came from.
    fn geometry(&mut self, primitive: &Primitive, mapping: &Mapping) -> Result<(Geometry, Vec<usize>)> {
        let positions = self.attribute::<3>(primitive, Semantic::Positions, 0)?;
        let count = positions.len();
        let normals = self.attribute::<3>(primitive, Semantic::Normals, count)?;
        let uvs = self.attribute::<2>(primitive, Semantic::TexCoords(mapping.set), count)?;
        let colors = self.attribute::<4>(primitive, Semantic::Colors(0), count)?;
        let joints = self.attribute::<4>(primitive, Semantic::Joints(0), count)?;
        let weights = self.attribute::<4>(primitive, Semantic::Weights(0), count)?;
        let mut indices = self.triangles(primitive, count)?;
        // A vertex takes room for what the file leaves out, too.
        self.spend(if normals.is_empty() { indices.len() as u64 * 9 } else { count as u64 * 4 })?;
        let vertex = |index: usize| Vertex {
            position: positions[index].into(),
            normal: normals.get(index).map_or(Vec3::Y, |&normal| Vec3::from(normal).normalize_or(Vec3::Y)),
            uv: mapping.transform.transform_point2(uvs.get(index).map_or(Vec2::ZERO, |&uv| uv.into())),
            color: colors.get(index).copied().unwrap_or([1.0; 4]),
        };
        let influence = |index: usize| Some(influence(*joints.get(index)?, *weights.get(index)?));
        // With no normals the faces are flat, so they share no vertices.
        let sources: Vec<usize> = if normals.is_empty() {
            indices.iter().map(|&index| index as usize).collect()
        } else {
            (0..count).collect()
        };
        let mut vertices: Vec<Vertex> = sources.iter().map(|&index| vertex(index)).collect();
        if normals.is_empty() {
            indices = (0..vertices.len() as u32).collect();
            facet(&mut vertices);
        }
        let geometry = Geometry::new(vertices, sources.iter().copied().filter_map(influence).collect(), indices);
        self.spend(geometry.joint_bounds.len() as u64 * 12)?;
        Ok((geometry, sources))
    }

    fn triangles(&mut self, primitive: &Primitive, vertices: usize) -> Result<Vec<u32>> {
        let mut indices: Vec<u32> = match primitive.indices {
            Some(accessor) => self.read::<1>(accessor)?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..vertices as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(damaged(format!("a triangle uses vertex {index} of a mesh that has {vertices}")));
        }
        let corners: fn(usize) -> [usize; 3] = match known(primitive.mode, "primitive mode")? {
            Mode::Triangles => {
                indices.truncate(indices.len() / 3 * 3);
                return Ok(indices);
            }
            Mode::TriangleStrip => |at| [at, at + 1 + at % 2, at + 2 - at % 2],
            Mode::TriangleFan => |at| [at + 1, at + 2, 0],
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
                self.lacks("points and lines");
                return Ok(Vec::new());
            }
        };
        self.spend(indices.len() as u64 * 2)?;
        Ok((0..indices.len().saturating_sub(2)).flat_map(corners).map(|at| indices[at]).collect())
    }
}

/// The weights add up to 1, and a joint with no weight is joint 0.
fn influence(joints: [f32; 4], weights: [f32; 4]) -> Influence {
    let weights = Vec4::from(weights).clamp(Vec4::ZERO, Vec4::splat(65535.0));
    let total = weights.element_sum();
    let weights = if total > 1e-6 { weights / total } else { Vec4::X }.to_array();
    Influence { joints: std::array::from_fn(|at| if weights[at] > 0.0 { joints[at] as u16 } else { 0 }), weights }
}
