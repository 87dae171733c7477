//! Switches the game to the scene that the overlay has just saved.
//!
//! The entities have the edits already, so none of them changes. But each entity has an *origin*, the blueprint that it
//! follows when the files are reloaded, and that must become the entity's blueprint in the new scene.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::AddedEntities;
use crate::base::Entity;
use crate::runtime::Runtime;
use crate::scene::edit::{ChildEntry, Part, Slot};
use crate::scene::{Blueprint, Scene};
use crate::world::World;

/// A handle that is never alive. `stage.roots` must line up with the scene's entries, so this stands in for an
/// entry that has no entity.
const NO_ENTITY: Entity = Entity(u64::MAX);

/// One entry of the scene, before and after a save.
struct SavedEntry<'a> {
    old: &'a Rc<Blueprint>,
    /// The changes to it and to its descendants. `None` means that there are none.
    changes: Option<&'a Part>,
    new: &'a Rc<Blueprint>,
}

impl Runtime {
    /// Replaces the scene in play with `scene`, which is the old one with `changes` written into it.
    pub(in crate::runtime) fn adopt_scene(&mut self, changes: &Part, scene: Rc<Scene>) {
        let mut stage = self.vm.stage_mut();
        let added = &mut self.edit_state.added;

        let mut roots = Vec::new();
        for (old, new) in changes.children().zip(&scene.entities) {
            let entity = match old.slot {
                Slot::Written(index) => stage.roots.get(index).copied(),
                Slot::Added(key) => added.remove(&key).map(|added| added.entity),
            };
            if let Some(entity) = entity {
                relink(&mut stage.world, added, entity, SavedEntry { old: old.blueprint, changes: old.part, new });
            }
            roots.push(entity.unwrap_or(NO_ENTITY));
        }

        stage.roots = roots;
        stage.scene = scene;
    }
}

/// Sets the origins of an entity and its descendants to their new entries. Descendants that edits had added are in the
/// file now, so they are removed from `added`.
fn relink(world: &mut World, added: &mut AddedEntities, entity: Entity, entry: SavedEntry) {
    if !world.is_alive(entity) {
        return;
    }
    world.set_origin(entity, Some(entry.new.clone()));

    // Children are matched by where they are written, not by pointer. The game and the editor each parse the text of an
    // added entity for themselves, so they hold separate blueprints of its children.
    let mut children_by_place = FxHashMap::default();
    for child in world.children(entity) {
        if let Some(origin) = world.origin(child) {
            children_by_place.insert(place_of(origin), child);
        }
    }

    let old_children: Vec<ChildEntry> = match entry.changes {
        Some(changes) => changes.children().collect(),
        None => unchanged_children(entry.old).collect(),
    };
    for (old, new) in old_children.into_iter().zip(&entry.new.children) {
        let child = match old.slot {
            Slot::Written(_) => children_by_place.get(&place_of(old.blueprint)).copied(),
            Slot::Added(key) => added.remove(&key).map(|added| added.entity),
        };
        if let Some(child) = child {
            relink(world, added, child, SavedEntry { old: old.blueprint, changes: old.part, new });
        }
    }
}

/// Returns the children of an entry that has no changes, in the form that [`Part::children`] gives.
fn unchanged_children(parent: &Blueprint) -> impl Iterator<Item = ChildEntry<'_>> {
    let children = parent.children.iter().enumerate();
    children.map(|(index, blueprint)| ChildEntry { slot: Slot::Written(index), blueprint, part: None })
}

/// Returns the file and the byte offset of a blueprint's entry. If several files describe it, that is the last one.
fn place_of(blueprint: &Blueprint) -> Option<(String, usize)> {
    let place = blueprint.places.last()?;
    Some((place.source()?.path.clone(), place.span().start))
}
