//! Takes the scene that the overlay has just saved for the one in play. The entities have the edits already, so none
//! changes: each is only linked to its entry in the new scene.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::AddedEntities;
use crate::base::Entity;
use crate::runtime::Runtime;
use crate::scene::edit::{ChildEntry, Part, Slot};
use crate::scene::{Blueprint, Scene};
use crate::world::World;

/// A handle that is never alive. It keeps the place of a root that has no entity.
const NO_ENTITY: Entity = Entity(u64::MAX);

/// One entry of the scene, before and after a save.
struct SavedEntry<'a> {
    old: &'a Rc<Blueprint>,
    /// The changes to it and its descendants, if any reached it.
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

/// Links an entity and its descendants to their new entries, and takes those that edits added out of `added`.
fn relink(world: &mut World, added: &mut AddedEntities, entity: Entity, entry: SavedEntry) {
    if !world.is_alive(entity) {
        return;
    }
    world.set_origin(entity, Some(entry.new.clone()));

    // An added entity's blueprint was read more than once, so its children are matched by where they are written.
    let mut children_by_place = FxHashMap::default();
    for child in world.children(entity) {
        if let Some(origin) = world.origin(child) {
            children_by_place.insert(place_of(origin), child);
        }
    }

    let old_children: Vec<_> = match entry.changes {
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

/// Returns the children of an entity that no change has reached, in the form that `Part::children` gives.
fn unchanged_children(parent: &Blueprint) -> impl Iterator<Item = ChildEntry<'_>> {
    let children = parent.children.iter().enumerate();
    children.map(|(index, blueprint)| ChildEntry { slot: Slot::Written(index), blueprint, part: None })
}

/// Returns the file and the byte offset where a blueprint was last written.
fn place_of(blueprint: &Blueprint) -> Option<(String, usize)> {
    let place = blueprint.places.last()?;
    Some((place.source()?.path.clone(), place.span().start))
}
