//! The runtime's side of level editing. It carries out recorded edits (`apply`), leads from an entity to its entry in
//! the scene and back (`locate`), and takes a saved scene for the one in play (`adopt`).

mod adopt;
mod apply;
mod locate;

use std::rc::{Rc, Weak};

pub use locate::Placed;
use rustc_hash::FxHashMap;

use super::Runtime;
use crate::base::{Diagnostic, Entity};
use crate::scene::{Blueprint, Library};
use crate::stage::Stage;

/// What edits have done to the scene in play.
#[derive(Default)]
pub(super) struct EditState {
    /// The serial of the last edit to the level that the scene has had.
    last_serial: u64,
    added: AddedEntities,
    run: SceneRun,
}

/// The entities that edits have added and no file holds yet, by the key in their address.
type AddedEntities = FxHashMap<u64, AddedEntity>;

/// An entity that an edit added, and what it was made from. It may have been destroyed since.
struct AddedEntity {
    entity: Entity,
    blueprint: Rc<Blueprint>,
}

/// The files and the seed that a scene began with. Two runs that share both give their entities the same ids.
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
    /// Returns the serial of the last edit to the level that the scene in play has had, or 0 if it has had none.
    pub fn last_edit_serial(&self) -> u64 {
        self.edit_state.last_serial
    }

    pub fn scene_run(&self) -> &SceneRun {
        &self.edit_state.run
    }

    /// Returns whether an edit added this entity, and no file holds it yet.
    pub fn was_added_by_edit(&self, entity: Entity) -> bool {
        self.edit_state.key_of(entity).is_some()
    }
}

/// The error for an edit whose entity is not alive.
pub fn missing_entity() -> Diagnostic {
    Diagnostic::new("that entity does not exist at this moment")
}
