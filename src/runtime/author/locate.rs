//! Converts between living entities and the [`Target`]s by which the level editor's recorded edits refer to them.
//!
//! A target never holds an entity's id, as ids shift when the files change. It holds one of these:
//!
//! - For an entity from a file or from the editor, an [`Address`]: one step for each level from the scene down to the
//!   entity. A `Written` step picks an *entry*, which is one item of a file's list of entities. An `Added` step holds
//!   the *key* (a number) of an entity that the editor added and that is in no file yet.
//! - For an entity that a script made, a hash of its *labels*, which are its name, tags and prefab.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::missing_entity;
use crate::base::{Entity, Result};
use crate::input::{Address, AddressStep, Target};
use crate::runtime::Runtime;
use crate::scene::Blueprint;
use crate::scene::edit::address::{find, step_to};
use crate::world::World;

/// The entry that an address identifies, and its entity.
pub struct Placed {
    /// The entity, if it is alive.
    pub entity: Option<Entity>,
    /// What the entity is made from.
    pub blueprint: Rc<Blueprint>,
}

impl Runtime {
    /// Returns the address of an entity, or `None` for an entity that a script has spawned or has reparented.
    pub fn address_of(&self, entity: Entity) -> Option<Address> {
        let stage = self.stage();

        // A top-level entity of the scene's files.
        if let Some(index) = stage.roots.iter().position(|root| *root == entity)
            && index < stage.scene.entities.len()
        {
            return Some(vec![step_to(&stage.scene.entities, index)]);
        }

        // An entity that an edit added. If it has no parent with an address, it counts as top-level.
        let parent_address = stage.world.parent(entity).and_then(|parent| self.address_of(parent));
        if let Some(key) = self.progress.edit_state.key_of(entity) {
            let mut address = parent_address.unwrap_or_default();
            address.push(AddressStep::Added(key));
            return Some(address);
        }

        // A child that is written in its parent's blueprint.
        let mut address = parent_address?;
        let parent = self.placed_at(&address)?.blueprint;
        let index = parent.children.iter().position(|child| is_made_from(&stage.world, entity, child, &address))?;
        address.push(step_to(&parent.children, index));
        Some(address)
    }

    /// Returns what an address leads to. That is `None` for the scene itself, and for an entry that cannot be found.
    pub fn placed_at(&self, address: &[AddressStep]) -> Option<Placed> {
        let stage = self.stage();
        let (last_step, parent_address) = address.split_last()?;
        let mut placed = match last_step {
            AddressStep::Added(key) => {
                let added = self.progress.edit_state.added.get(key)?;
                Placed { entity: Some(added.entity), blueprint: added.blueprint.clone() }
            }
            AddressStep::Written(sibling) if parent_address.is_empty() => {
                let index = find(&stage.scene.entities, sibling)?;
                Placed { entity: stage.roots.get(index).copied(), blueprint: stage.scene.entities[index].clone() }
            }
            AddressStep::Written(sibling) => {
                let parent = self.placed_at(parent_address)?;
                let index = find(&parent.blueprint.children, sibling)?;
                let blueprint = parent.blueprint.children[index].clone();
                let entity = parent.entity.and_then(|parent| {
                    let mut children = stage.world.children(parent);
                    children.find(|child| is_made_from(&stage.world, *child, &blueprint, parent_address))
                });
                Placed { entity, blueprint }
            }
        };
        // `roots` and `added` keep the handles of entities that have been destroyed.
        placed.entity = placed.entity.filter(|entity| stage.world.is_alive(*entity));
        Some(placed)
    }

    /// Returns the target for an entity that a script made. Its rank is the number of older entities with its labels.
    pub fn target_of_spawned(&self, entity: Entity) -> Target {
        let world = &self.stage().world;
        let labels_hash = hash_labels(world, entity);
        let rank = entities_with_labels(world, labels_hash).iter().take_while(|other| **other != entity).count();
        Target::Spawned { labels_hash, rank }
    }

    /// Returns the entity that a target names, or `None` if it names the scene. It fails if the entity is not alive.
    pub(super) fn entity_at(&self, target: &Target) -> Result<Option<Entity>> {
        let entity = match target {
            Target::Placed(address) if address.is_empty() => return Ok(None),
            Target::Placed(address) => self.placed_at(address).and_then(|placed| placed.entity),
            Target::Spawned { labels_hash, rank } => {
                entities_with_labels(&self.stage().world, *labels_hash).get(*rank).copied()
            }
        };
        match entity {
            Some(entity) => Ok(Some(entity)),
            None => Err(missing_entity()),
        }
    }
}

/// Returns whether `child`, whose parent is at `parent_address`, was made from `blueprint`. The world records that as
/// the child's *origin*.
fn is_made_from(world: &World, child: Entity, blueprint: &Rc<Blueprint>, parent_address: &[AddressStep]) -> bool {
    let Some(origin) = world.origin(child) else { return false };
    if Rc::ptr_eq(origin, blueprint) {
        return true;
    }
    // When a prefab's file is edited, the children of each entity made from it get new blueprints as their origins. An
    // entity that the editor has added, and that is in no file yet, still lists the old blueprints for its children.
    // The pointers above then never match, so those children are matched by name.
    let is_under_added_entity = parent_address.iter().any(|step| matches!(step, AddressStep::Added(_)));
    is_under_added_entity && origin.fields.name.is_some() && origin.fields.name == blueprint.fields.name
}

/// Returns a hash of an entity's name, tags and prefab. Replays store it.
fn hash_labels(world: &World, entity: Entity) -> u64 {
    let mut hasher = FxHasher::default();
    world.name(entity).hash(&mut hasher);
    world.tags(entity).names().hash(&mut hasher);
    world.origin(entity).map(|origin| &origin.prefab).hash(&mut hasher);
    hasher.finish()
}

/// Returns the living entities for which `hash_labels` gives this hash, oldest first.
fn entities_with_labels(world: &World, labels_hash: u64) -> Vec<Entity> {
    let mut entities: Vec<Entity> =
        world.entities().filter(|entity| hash_labels(world, *entity) == labels_hash).collect();
    entities.sort_by_key(|entity| world.serial(*entity));
    entities
}
