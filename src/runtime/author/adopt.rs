//! Switches the running game to the scene that the editor has just saved, without restarting it.
//!
//! The entities have the edits already, so none of their fields changes. But each entity has an *origin*: the blueprint
//! that it follows when the files are reloaded. This file points each origin at the entity's blueprint in the new
//! scene.
//!
//! The saved changes come as a tree of [`Part`]s, with one for the scene and one for each changed entity.
//! [`Part::children`] lists children in the order in which they were saved, so zipping it with the new scene's list
//! pairs each old blueprint with its new one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::AddedEntities;
use crate::base::Entity;
use crate::runtime::Runtime;
use crate::scene::edit::{ChildId, ChildRef, Part};
use crate::scene::{Blueprint, Scene};
use crate::world::World;

/// A handle that is never alive. `stage.roots` must have one handle for each top-level blueprint of the scene, so this
/// stands in where a blueprint has no entity.
const NO_ENTITY: Entity = Entity(u64::MAX);

/// The blueprint of one entity, before and after a save.
struct SavedBlueprint<'a> {
    old: &'a Rc<Blueprint>,
    /// The changes to it and to its descendants. `None` means that there are none.
    changes: Option<&'a Part>,
    new: &'a Rc<Blueprint>,
}

impl Runtime {
    /// Replaces the scene in play with `scene`, which is the old one with `changes` written into it.
    pub(in crate::runtime) fn adopt_scene(&mut self, changes: &Part, scene: Rc<Scene>) {
        let mut stage = self.vm.stage_mut();
        let added = &mut self.progress.edit_state.added;

        let mut roots = Vec::new();
        for (old, new) in changes.children().zip(&scene.entities) {
            let entity = match old.id {
                ChildId::InFile(index) => stage.roots.get(index).copied(),
                ChildId::Added(key) => added.remove(&key).map(|added| added.entity),
            };
            if let Some(entity) = entity {
                relink(&mut stage.world, added, entity, SavedBlueprint { old: old.blueprint, changes: old.part, new });
            }
            roots.push(entity.unwrap_or(NO_ENTITY));
        }

        stage.roots = roots;
        stage.scene = scene;
    }
}

/// Sets the origins of an entity and its descendants to their new blueprints.
///
/// `added` holds the entities that the editor added and that no file has. Descendants that the save has written are
/// removed from it.
fn relink(world: &mut World, added: &mut AddedEntities, entity: Entity, saved: SavedBlueprint) {
    if !world.is_alive(entity) {
        return;
    }
    world.set_origin(entity, Some(saved.new.clone()));

    // Children are matched by where they are written, not by pointer. The game and the editor each parse the text of an
    // added entity for themselves, so they hold separate blueprints of its children.
    let mut children_by_place = FxHashMap::default();
    for child in world.children(entity) {
        if let Some(origin) = world.origin(child) {
            children_by_place.insert(place_of(origin), child);
        }
    }

    let old_children: Vec<ChildRef> = match saved.changes {
        Some(changes) => changes.children().collect(),
        None => unchanged_children(saved.old).collect(),
    };
    for (old, new) in old_children.into_iter().zip(&saved.new.children) {
        let child = match old.id {
            ChildId::InFile(_) => children_by_place.get(&place_of(old.blueprint)).copied(),
            ChildId::Added(key) => added.remove(&key).map(|added| added.entity),
        };
        if let Some(child) = child {
            relink(world, added, child, SavedBlueprint { old: old.blueprint, changes: old.part, new });
        }
    }
}

/// Returns the children of a blueprint that has no changes, in the form that [`Part::children`] gives.
fn unchanged_children(parent: &Blueprint) -> impl Iterator<Item = ChildRef<'_>> {
    let children = parent.children.iter().enumerate();
    children.map(|(index, blueprint)| ChildRef { id: ChildId::InFile(index), blueprint, part: None })
}

/// Returns the file and the byte offset at which a blueprint is written. If several files describe it, this is its
/// place in the one that is merged last.
fn place_of(blueprint: &Blueprint) -> Option<(String, usize)> {
    let place = blueprint.places.last()?;
    Some((place.source()?.path.clone(), place.span().start))
}
