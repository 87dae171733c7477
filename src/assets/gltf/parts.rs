//! Builds a model's list of [`Part`]s, by placing a mesh at each node of the file's scene that has one.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use gltf::json::{Index, Mesh};
use rustc_hash::FxHashMap;

use super::{Importer, check_limit, damaged, look_up};
use crate::assets::model::{Geometry, Part};
use crate::base::{Diagnostic, Result, limits};

const MAX_TRIANGLES: usize = limits::MODEL_NUMBERS / 3;

/// An estimate of the memory of a blended mesh for each unit of its morph's cost, in numbers of four bytes.
const NUMBERS_PER_MORPH_COST: u64 = 9;

impl Importer<'_, '_> {
    pub(super) fn import_parts(&mut self) -> Result<()> {
        let root = self.root;
        let is_in_scene = self.find_nodes_in_scene()?;

        // Many nodes may place the same mesh, which is imported only once.
        let mut templates_by_mesh: FxHashMap<usize, Vec<Part>> = FxHashMap::default();
        for (node_index, node) in root.nodes.iter().enumerate() {
            if !is_in_scene[node_index] {
                continue;
            }
            let Some(mesh_index) = node.mesh else {
                continue;
            };

            let mesh = look_up(&root.meshes, mesh_index, "mesh")?;
            let templates = match templates_by_mesh.entry(mesh_index.value()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(self.import_mesh(mesh)?),
            };
            check_limit(self.model.parts.len() + templates.len(), limits::MODEL_NODES, "placed meshes")?;

            self.add_morph_weights(node_index, mesh)?;
            for template in templates {
                self.place_part(template, node_index, mesh_index)?;
            }
        }

        self.check_triangle_count()
    }

    /// Returns, for each node, whether it is in the scene that is drawn. That is the file's default scene, or else its
    /// first. In a file with no scenes, every node is drawn.
    fn find_nodes_in_scene(&self) -> Result<Vec<bool>> {
        let node_count = self.root.nodes.len();
        let scene = match self.root.scene {
            Some(index) => Some(look_up(&self.root.scenes, index, "scene")?),
            None => self.root.scenes.first(),
        };
        let Some(scene) = scene else {
            return Ok(vec![true; node_count]);
        };

        let mut is_in_scene = vec![false; node_count];
        for &node in &scene.nodes {
            look_up(&self.root.nodes, node, "node")?;
            is_in_scene[node.value()] = true;
        }

        // The scene lists only its roots. Parents come first in the hierarchy, so one pass reaches all descendants.
        for link in &self.model.hierarchy {
            if link.parent.is_some_and(|parent| is_in_scene[parent]) {
                is_in_scene[link.node] = true;
            }
        }
        Ok(is_in_scene)
    }

    /// Adds a weight to the rest pose for each morph target of the mesh at a node. Its value is the node's, or else the
    /// mesh's, or else 0.
    fn add_morph_weights(&mut self, node: usize, mesh: &Mesh) -> Result<()> {
        let target_lists = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref());
        let target_count = target_lists.map(Vec::len).max().unwrap_or(0);

        let weights = &mut self.model.rest_pose.weights;
        let start = weights.len();
        let end = start + target_count;
        check_limit(end, limits::MODEL_NODES, "morph targets")?;
        self.weight_ranges.insert(node, start..end);

        let node_weights = self.root.nodes[node].weights.as_ref();
        if let Some(given) = node_weights.or(mesh.weights.as_ref()) {
            weights.extend(given.iter().take(target_count));
        }
        weights.resize(end, 0.0);
        Ok(())
    }

    /// Adds a copy of `template`, one of the parts of `mesh`, to the model at a node.
    fn place_part(&mut self, template: &Part, node: usize, mesh: Index<Mesh>) -> Result<()> {
        let skin = self.choose_skin(&template.geometry, node, mesh)?;
        let mut part = Part { node, skin, ..template.clone() };

        if let Some(morph) = &mut part.morph {
            morph.weights = self.weight_ranges[&node].clone();

            // A part's geometry is its shape in the rest pose, so it needs its own if that pose deforms it.
            let rest_weights = &self.model.rest_pose.weights[morph.weights.clone()];
            if rest_weights.iter().any(|weight| *weight != 0.0) {
                let cost = morph.cost(&self.model.rest_pose.weights) + part.geometry.joint_bounds.len();
                self.reserve_numbers(cost as u64 * NUMBERS_PER_MORPH_COST)?;
                part.geometry = Rc::new(morph.blend(&self.model.rest_pose.weights));
            }
        }

        self.model.parts.push(part);
        Ok(())
    }

    /// Returns the index of the skin that deforms `geometry` at a node, or `None` if either of them is not skinned. It
    /// also counts the joints against their limit.
    fn choose_skin(&mut self, geometry: &Geometry, node: usize, mesh: Index<Mesh>) -> Result<Option<usize>> {
        let Some(skin_index) = self.root.nodes[node].skin else {
            return Ok(None);
        };
        if geometry.influences.is_empty() {
            return Ok(None);
        }

        let skin = look_up(&self.root.skins, skin_index, "skin")?;
        let used_joints = geometry.joint_bounds.len();
        if used_joints > skin.joints.len() {
            return Err(damaged(format!("mesh {mesh} uses a joint that skin {skin_index} does not have")));
        }

        self.placed_joints += used_joints;
        check_limit(self.placed_joints, limits::MODEL_NODES, "joints")?;
        Ok(Some(skin_index.value()))
    }

    /// Fails if the placed parts have too many triangles, or none.
    fn check_triangle_count(&self) -> Result<()> {
        if self.model.parts.is_empty() {
            let problem = Diagnostic::new("its scene has no triangles, and points and lines are not supported");
            return Err(problem.help("export it with its meshes"));
        }

        let triangle_counts = self.model.parts.iter().map(|part| part.geometry.indices.len() / 3);
        let total = triangle_counts.fold(0, usize::saturating_add);
        check_limit(total, MAX_TRIANGLES, "triangles")
    }
}
