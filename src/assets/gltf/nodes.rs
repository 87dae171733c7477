//! Imports a file's node hierarchy, and the skins whose joints are nodes in it.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json;

use super::{Importer, check_index, check_limit, damaged};
use crate::assets::model::{HierarchyLink, Joint, LocalTransform, compute_model_transforms, unit_rotation};
use crate::base::{Result, limits};

/// The memory of one [`Joint`], in `f32`s.
const FLOATS_PER_JOINT: u64 = 20;

impl Importer<'_, '_> {
    /// Sets the model's hierarchy, and the transforms of its rest pose.
    pub(super) fn import_nodes(&mut self) -> Result<()> {
        let nodes = &self.root.nodes;
        check_limit(nodes.len(), limits::MODEL_NODES, "nodes")?;

        let model = &mut self.model;
        model.hierarchy = sort_parents_first(nodes)?;
        model.rest_transforms = nodes.iter().map(local_transform_of).collect();
        compute_model_transforms(&model.rest_transforms, &model.hierarchy, &mut model.rest_pose.nodes);
        Ok(())
    }

    pub(super) fn import_skins(&mut self) -> Result<()> {
        for skin in &self.root.skins {
            let joints = self.import_joints(skin)?;
            self.model.skins.push(joints);
        }
        Ok(())
    }

    fn import_joints(&mut self, skin: &json::Skin) -> Result<Vec<Joint>> {
        self.reserve_floats(skin.joints.len() as u64 * FLOATS_PER_JOINT)?;
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.read_accessor::<16>(accessor)?,
            None => Vec::new(),
        };

        let mut joints = Vec::new();
        for (index, &node) in skin.joints.iter().enumerate() {
            check_index(&self.root.nodes, node, "node")?;
            let inverse_bind = match inverse_binds.get(index) {
                Some(columns) => Mat4::from_cols_array(columns),
                None => Mat4::IDENTITY,
            };
            joints.push(Joint { node: node.value(), inverse_bind: Affine3A::from_mat4(inverse_bind) });
        }
        Ok(joints)
    }
}

/// Returns every node with its parent, in breadth-first order. Fails unless the nodes form a set of trees.
fn sort_parents_first(nodes: &[json::Node]) -> Result<Vec<HierarchyLink>> {
    let mut has_parent = vec![false; nodes.len()];
    for child in nodes.iter().flat_map(children_of) {
        check_index(nodes, child, "node")?;
        if has_parent[child.value()] {
            return Err(damaged(format!("node {child} has two parents, or is in a cycle")));
        }
        has_parent[child.value()] = true;
    }

    let roots = (0..nodes.len()).filter(|&node| !has_parent[node]);
    let mut sorted: Vec<HierarchyLink> = roots.map(|node| HierarchyLink { node, parent: None }).collect();

    // `sorted` doubles as the queue of the search. If the queue empties before every node is visited, the remaining
    // nodes have no root above them, so they must form a cycle.
    for visited in 0..nodes.len() {
        let Some(link) = sorted.get(visited) else {
            return Err(damaged("its nodes form a cycle"));
        };
        let parent = link.node;
        for child in children_of(&nodes[parent]) {
            sorted.push(HierarchyLink { node: child.value(), parent: Some(parent) });
        }
    }
    Ok(sorted)
}

fn children_of(node: &json::Node) -> impl Iterator<Item = json::Index<json::Node>> {
    node.children.iter().flatten().copied()
}

/// Returns the transform of a node, which the file gives either as a matrix or in three optional parts.
fn local_transform_of(node: &json::Node) -> LocalTransform {
    if let Some(matrix) = &node.matrix {
        let (scale, rotation, translation) = Mat4::from_cols_array(matrix).to_scale_rotation_translation();
        return LocalTransform { translation, rotation: unit_rotation(rotation.into()), scale };
    }

    let rotation = match node.rotation {
        Some(quaternion) => unit_rotation(Vec4::from(quaternion.0)),
        None => Quat::IDENTITY,
    };
    LocalTransform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation,
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}
