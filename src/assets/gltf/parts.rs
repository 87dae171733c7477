//! Builds a model's list of [`Part`]s. A part is a set of triangles with one material, attached to one node.
//!
//! In glTF, a scene is a tree of nodes, and any number of nodes may use the same mesh. So each mesh is imported once,
//! as a list of *templates*: parts that belong to no node yet. Each node that uses the mesh then gets a copy of each
//! template, with that node's skin (the joints that bend it) and morph weights (the strength of each blend shape).

use std::collections::hash_map::Entry;
use std::rc::Rc;

use gltf::json::{Index, Mesh};
use rustc_hash::FxHashMap;

use super::{Importer, MAX_PARTS, check_index, check_limit, damaged, look_up};
use crate::assets::model::{Geometry, Part};
use crate::base::{Diagnostic, Result, limits};

/// The most triangles in all of a model's parts together. Each has three indices.
const MAX_TRIANGLES: usize = limits::MODEL_NUMBERS / 3;
/// The most morph weights in all of a model's nodes together.
const MAX_MORPH_WEIGHTS: usize = limits::MODEL_NODES;
/// The most joints in all of a model's parts together. A joint counts once for each part that uses it.
const MAX_TOTAL_PART_JOINTS: usize = limits::MODEL_NODES;

/// The estimated memory of a morphed copy of a mesh, in `f32`s for each unit of `Morph::cost`.
const FLOATS_PER_MORPH_COST: u64 = 9;

impl Importer<'_, '_> {
    /// Adds the parts of every node that is drawn. Call it after `import_nodes`, which sets the hierarchy.
    pub(super) fn import_parts(&mut self) -> Result<()> {
        let root = self.root;
        let is_in_scene = self.find_nodes_in_scene()?;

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
            check_limit(self.model.parts.len() + templates.len(), MAX_PARTS, "placed meshes")?;

            self.add_morph_weights(node_index, mesh)?;
            for template in templates {
                self.add_part(template, node_index, mesh_index)?;
            }
        }

        self.check_triangle_count()
    }

    /// Returns, for each node, whether it is in the scene that is drawn. That scene is the file's default one, or else
    /// its first. In a file with no scenes, every node is drawn.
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
            check_index(&self.root.nodes, node, "node")?;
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

    /// Gives `node` one morph weight for each morph target of its mesh. The weights are appended to those of the rest
    /// pose, which is the pose when no clip plays, and their range is recorded in `weight_ranges`.
    fn add_morph_weights(&mut self, node: usize, mesh: &Mesh) -> Result<()> {
        let target_lists = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref());
        let target_count = target_lists.map(Vec::len).max().unwrap_or(0);

        let weights = &mut self.model.rest_pose.weights;
        let start = weights.len();
        let end = start + target_count;
        check_limit(end, MAX_MORPH_WEIGHTS, "morph targets")?;
        self.weight_ranges.insert(node, start..end);

        // The node's own values override the mesh's defaults. A weight that neither gives is 0.
        let node_weights = self.root.nodes[node].weights.as_ref();
        if let Some(given) = node_weights.or(mesh.weights.as_ref()) {
            weights.extend(given.iter().take(target_count));
        }
        weights.resize(end, 0.0);
        Ok(())
    }

    /// Adds a copy of `template` to the model, attached to `node`. `mesh` is the template's mesh, for error messages.
    fn add_part(&mut self, template: &Part, node: usize, mesh: Index<Mesh>) -> Result<()> {
        let skin = self.choose_skin(&template.geometry, node, mesh)?;
        let mut part = Part { node, skin, ..template.clone() };

        if let Some(morph) = &mut part.morph {
            morph.weights = self.weight_ranges[&node].clone();

            // `Part::geometry` must be the shape in the rest pose, but the template's is the shape with every weight at
            // 0. If the two differ, this part needs geometry of its own.
            let rest_weights = &self.model.rest_pose.weights[morph.weights.clone()];
            let is_morphed_at_rest = rest_weights.iter().any(|weight| *weight != 0.0);
            if is_morphed_at_rest {
                // The copy also has a bounding box for each joint.
                let cost = morph.cost(&self.model.rest_pose.weights) + part.geometry.joint_bounds.len();
                self.reserve_floats(cost as u64 * FLOATS_PER_MORPH_COST)?;
                part.geometry = Rc::new(morph.blend(&self.model.rest_pose.weights));
            }
        }

        self.model.parts.push(part);
        Ok(())
    }

    /// Returns the index of the skin that deforms `geometry` at `node`, and counts the geometry's joints against their
    /// limit. Returns `None` if the node has no skin, or if the geometry's vertices name no joints.
    fn choose_skin(&mut self, geometry: &Geometry, node: usize, mesh: Index<Mesh>) -> Result<Option<usize>> {
        let Some(skin_index) = self.root.nodes[node].skin else {
            return Ok(None);
        };
        if geometry.influences.is_empty() {
            return Ok(None);
        }

        let skin = look_up(&self.root.skins, skin_index, "skin")?;
        // `joint_bounds` has an entry for every joint up to the highest that a vertex names.
        let used_joints = geometry.joint_bounds.len();
        if used_joints > skin.joints.len() {
            return Err(damaged(format!("mesh {mesh} uses a joint that skin {skin_index} does not have")));
        }

        self.total_part_joints += used_joints;
        check_limit(self.total_part_joints, MAX_TOTAL_PART_JOINTS, "joints")?;
        Ok(Some(skin_index.value()))
    }

    /// Fails if the model has too many triangles, or none.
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
