//! The tree of nodes, its skins, and the meshes that it places.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json;
use rustc_hash::FxHashMap;

use super::{Import, damaged, item, within};
use crate::assets::model::{Joint, Node, Part};
use crate::assets::pose::{place, unit_rotation};
use crate::base::{Diagnostic, Result, limits};

fn transform_of(node: &json::Node) -> Node {
    if let Some(matrix) = &node.matrix {
        let (scale, rotation, translation) = Mat4::from_cols_array(matrix).to_scale_rotation_translation();
        return Node { translation, rotation: unit_rotation(rotation.into()), scale };
    }
    Node {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| unit_rotation(Vec4::from(rotation.0))),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}

impl Import<'_, '_> {
    pub(super) fn nodes(&mut self) -> Result<()> {
        let (nodes, model) = (&self.root.nodes, &mut self.model);
        within(nodes.len(), limits::MODEL_NODES, "nodes")?;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| node.children.iter().flatten()) {
            item(nodes, child, "node")?;
            if std::mem::replace(&mut has_parent[child.value()], true) {
                return Err(damaged(format!("node {child} has two parents, or is in a cycle")));
            }
        }
        model.order = (0..nodes.len()).filter(|&index| !has_parent[index]).map(|index| (index, None)).collect();
        for next in 0..nodes.len() {
            let &(parent, _) = model.order.get(next).ok_or_else(|| damaged("its nodes form a cycle"))?;
            model.order.extend(nodes[parent].children.iter().flatten().map(|child| (child.value(), Some(parent))));
        }
        model.nodes = nodes.iter().map(transform_of).collect();
        place(&model.nodes, &model.order, &mut model.rest.nodes);
        Ok(())
    }

    pub(super) fn skins(&mut self) -> Result<()> {
        for skin in &self.root.skins {
            self.spend(skin.joints.len() as u64 * 20)?;
            let binds = skin.inverse_bind_matrices.map(|binds| self.read::<16>(binds)).transpose()?.unwrap_or_default();
            let joint = |(index, &node): (usize, &json::Index<json::Node>)| {
                item(&self.root.nodes, node, "node")?;
                let bind = binds.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
                Ok(Joint { node: node.value(), inverse_bind: Affine3A::from_mat4(bind) })
            };
            self.model.skins.push(skin.joints.iter().enumerate().map(joint).collect::<Result<_>>()?);
        }
        Ok(())
    }

    /// Which nodes belong to the file's scene. With no scene, all do.
    fn shown(&self) -> Result<Vec<bool>> {
        let chosen = self.root.scene.map(|scene| item(&self.root.scenes, scene, "scene")).transpose()?;
        let scene = chosen.or(self.root.scenes.first());
        let mut shown = vec![scene.is_none(); self.root.nodes.len()];
        for &node in scene.iter().flat_map(|scene| &scene.nodes) {
            item(&self.root.nodes, node, "node")?;
            shown[node.value()] = true;
        }
        for &(node, parent) in &self.model.order {
            shown[node] |= parent.is_some_and(|parent| shown[parent]);
        }
        Ok(shown)
    }

    fn add_weights(&mut self, node: usize, mesh: &json::Mesh) -> Result<()> {
        let count = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref()).map(Vec::len).max();
        let given = self.root.nodes[node].weights.as_ref().or(mesh.weights.as_ref());
        let (weights, count) = (&mut self.model.rest.weights, count.unwrap_or(0));
        within(weights.len() + count, limits::MODEL_NODES, "morph targets")?;
        self.weights.insert(node, weights.len()..weights.len() + count);
        weights.extend(given.into_iter().flatten().copied().chain(std::iter::repeat(0.0)).take(count));
        Ok(())
    }

    fn add_part(&mut self, mut part: Part) -> Result<()> {
        if let Some(morph) = &mut part.morph {
            morph.weights = self.weights[&part.node].clone();
            if self.model.rest.weights[morph.weights.clone()].iter().any(|weight| *weight != 0.0) {
                self.spend((morph.cost(&self.model.rest.weights) + part.geometry.joint_bounds.len()) as u64 * 9)?;
                part.geometry = Rc::new(morph.blend(&self.model.rest.weights));
            }
        }
        self.model.parts.push(part);
        Ok(())
    }

    pub(super) fn parts(&mut self) -> Result<()> {
        let (root, shown) = (self.root, self.shown()?);
        let (mut meshes, mut joints) = (FxHashMap::default(), 0);
        for (index, node) in root.nodes.iter().enumerate().filter(|(index, _)| shown[*index]) {
            let Some(mesh) = node.mesh else { continue };
            let parts = match meshes.entry(mesh.value()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(free) => free.insert(self.mesh(item(&root.meshes, mesh, "mesh")?)?),
            };
            within(self.model.parts.len() + parts.len(), limits::MODEL_NODES, "placed meshes")?;
            self.add_weights(index, &root.meshes[mesh.value()])?;
            for part in parts.iter() {
                let skin = node.skin.filter(|_| !part.geometry.influences.is_empty());
                if let Some(skin) = skin {
                    let count = item(&root.skins, skin, "skin")?.joints.len();
                    if part.geometry.joint_bounds.len() > count {
                        return Err(damaged(format!("mesh {mesh} uses a joint that skin {skin} does not have")));
                    }
                    joints += part.geometry.joint_bounds.len();
                    within(joints, limits::MODEL_NODES, "joints")?;
                }
                self.add_part(Part { node: index, skin: skin.map(|skin| skin.value()), ..part.clone() })?;
            }
        }
        let triangles = self.model.parts.iter().map(|part| part.geometry.indices.len() / 3);
        within(triangles.fold(0, usize::saturating_add), limits::MODEL_NUMBERS / 3, "triangles")?;
        if self.model.parts.is_empty() {
            let problem = Diagnostic::new("its scene has no triangles, and points and lines are not supported");
            return Err(problem.help("export it with its meshes"));
        }
        Ok(())
    }
}
