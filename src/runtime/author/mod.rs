//! The runtime's side of level editing: what the editor's edits do to the running game.
//!
//! An edit refers to an entity by its *address*, which leads from the scene down to the entity in the scene's files.
//!
//! - `apply` carries out an edit.
//! - `locate` finds the address of a living entity, and the entity at an address.

mod apply;
mod locate;

use std::rc::{Rc, Weak};

pub use locate::Placed;
use rustc_hash::FxHashMap;

use super::Runtime;
use crate::base::{Diagnostic, Entity};
use crate::input::{AddressStep, Edit, EditAction, Target};
use crate::scene::{Blueprint, Library};
use crate::stage::Stage;

/// What edits have done to the scene in play.
#[derive(Clone, Default)]
pub(super) struct EditState {
    /// See [`Runtime::last_edit_serial`].
    last_serial: u64,
    /// The edits with a serial that have been applied, and that no file holds yet.
    unsaved: Vec<Rc<Edit>>,
    added: AddedEntities,
    run: SceneRun,
}

/// The entities that edits have added and no file holds yet. Each is under its *key*, the number that the editor gave
/// it and that its address ends with.
type AddedEntities = FxHashMap<u64, AddedEntity>;

/// An entity that an edit added, and what it was made from. It may have been destroyed since.
#[derive(Clone)]
struct AddedEntity {
    entity: Entity,
    blueprint: Rc<Blueprint>,
}

/// The version of the files, and the seed, that a scene began with. Playing a scene again with an equal `SceneRun`, as
/// a rewind does, gives each entity the same `Entity::id`. The editor uses it to tell whether an id that it has kept
/// still means the same entity.
#[derive(Clone, Debug, Default)]
pub struct SceneRun {
    library: Weak<Library>,
    seed: u64,
}

impl PartialEq for SceneRun {
    fn eq(&self, other: &Self) -> bool {
        self.library.ptr_eq(&other.library) && self.seed == other.seed
    }
}

impl EditState {
    /// Returns the state for a scene that is just beginning on this stage.
    pub fn beginning(stage: &Stage) -> Self {
        let run = SceneRun { library: Rc::downgrade(&stage.library), seed: stage.start.seed };
        Self { run, ..Self::default() }
    }

    /// Returns the key that an entity was added under, if an edit added it.
    fn key_of(&self, entity: Entity) -> Option<u64> {
        let (key, _) = self.added.iter().find(|(_, added)| added.entity == entity)?;
        Some(*key)
    }
}

impl Runtime {
    /// Each edit that is meant for the scene's file gets a number, its *serial*, counted from 1. Any other edit,
    /// such as one to an entity that a script has spawned, has
    /// `TEMPORARY_SERIAL` for its serial.
    pub const TEMPORARY_SERIAL: u64 = 0;

    /// Returns the highest serial of the edits that were applied to the scene in play, or 0 if there were none.
    pub fn last_edit_serial(&self) -> u64 {
        self.progress.edit_state.last_serial
    }

    pub fn scene_run(&self) -> &SceneRun {
        &self.progress.edit_state.run
    }

    /// Returns the serials of the edits that have been applied, and that no file holds yet.
    pub(super) fn applied_serials(&self) -> impl Iterator<Item = u64> {
        self.progress.edit_state.unsaved.iter().filter_map(|edit| edit.serial())
    }

    /// Returns those of them that have one of these serials.
    pub(super) fn applied_edits(&self, serials: &[u64]) -> Vec<Edit> {
        let is_wanted = |edit: &&Rc<Edit>| edit.serial().is_some_and(|serial| serials.contains(&serial));
        self.progress.edit_state.unsaved.iter().filter(is_wanted).map(|edit| Edit::clone(edit)).collect()
    }

    /// Notes that the game's files now hold these edits.
    pub(super) fn forget_saved_edits(&mut self, saved: &[Edit]) {
        let state = &mut self.progress.edit_state;
        state.unsaved.retain(|edit| saved.iter().all(|other| other.serial() != edit.serial()));
        for edit in saved {
            if let Edit::Author { target: Target::Placed(address), action: EditAction::Add(_), .. } = edit
                && let Some(AddressStep::Added(key)) = address.last()
            {
                state.added.remove(key);
            }
        }
    }

    /// Returns the entities that edits have added and no file holds yet, by their keys.
    pub(super) fn added_entities(&self) -> FxHashMap<u64, Entity> {
        self.progress.edit_state.added.iter().map(|(key, added)| (*key, added.entity)).collect()
    }

    /// Returns whether an edit added this entity, and no file holds it yet.
    pub fn was_added_by_edit(&self, entity: Entity) -> bool {
        self.progress.edit_state.key_of(entity).is_some()
    }
}

/// The error for an edit whose entity is not alive.
pub fn missing_entity() -> Diagnostic {
    Diagnostic::new("that entity does not exist at this moment")
}
