//! A [`Subject`] names the thing that is selected or edited in the level editor, in a way that stays valid when entity
//! handles do not.
//!
//! Most subjects are an [`Address`], which leads from the scene down to one entity in the scene's files.

use crate::base::{Diagnostic, Entity, Result};
use crate::files::PREFAB;
use crate::input::{Address, Target};
use crate::runtime::{SceneRun, Session, missing_entity};

/// The scene or one of its entities. A subject outlasts a rewind and, as far as it can, an edit to the files.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// An entity that is written in a file or was added in the overlay. With an empty address, it is the scene.
    Placed(Address),
    /// An entity that a script made. Its id is valid only while the scene has the same [`SceneRun`].
    Spawned { id: u64, run: SceneRun },
}

impl Default for Subject {
    fn default() -> Self {
        Self::SCENE
    }
}

impl Subject {
    pub const SCENE: Self = Self::Placed(Vec::new());

    pub fn of(session: &Session, entity: Entity) -> Self {
        match session.runtime().address_of(entity) {
            Some(address) => Self::Placed(address),
            None => Self::Spawned { id: entity.id(), run: session.runtime().scene_run().clone() },
        }
    }

    /// Returns the subject of an entity, or the scene for `None`.
    pub fn of_entity_or_scene(session: &Session, entity: Option<Entity>) -> Self {
        match entity {
            Some(entity) => Self::of(session, entity),
            None => Self::SCENE,
        }
    }

    /// Returns the living entity. The scene has none, and nor has an entity that does not exist at this moment.
    pub fn entity(&self, session: &Session) -> Option<Entity> {
        let runtime = session.runtime();
        match self {
            Self::Placed(address) => runtime.placed_at(address)?.entity,
            Self::Spawned { id, run } if run == runtime.scene_run() => runtime.stage().world.with_id(*id),
            Self::Spawned { .. } => None,
        }
    }

    /// Returns the subject in the form that a recorded edit stores. It fails for a spawned entity that is not alive.
    pub(super) fn target(&self, session: &Session) -> Result<Target> {
        match self {
            Self::Placed(address) => Ok(Target::Placed(address.clone())),
            Self::Spawned { .. } => {
                let entity = self.entity(session).ok_or_else(missing_entity)?;
                Ok(session.runtime().target_of_spawned(entity))
            }
        }
    }

    /// Returns what to call the subject in the label of an undo step.
    pub(super) fn label(&self, session: &Session) -> String {
        match self.entity(session) {
            Some(entity) => session.runtime().stage().label(entity).into(),
            None => "the scene".into(),
        }
    }
}

/// Returns whether an entity comes from the scene's files or from the overlay, and not from a script. This is quicker
/// than working out its [`Subject`].
pub fn is_authored(session: &Session, entity: Entity) -> bool {
    if is_entry_of_scene(session, entity) {
        return true;
    }
    // A prefab's child is authored if the prefab's instance is.
    let world = &session.runtime().stage().world;
    world.origin(entity).is_some() && world.ancestors(entity).any(|ancestor| is_entry_of_scene(session, ancestor))
}

/// Returns whether an entity is written in a scene's file, as opposed to a prefab's, or was added in the overlay.
fn is_entry_of_scene(session: &Session, entity: Entity) -> bool {
    let stage = session.runtime().stage();
    // An entity's origin is the blueprint that it was made from. The last place is that blueprint's own entry.
    let file = stage.world.origin(entity).and_then(|origin| origin.places.last()?.source());
    let is_in_scene_file = file.is_some_and(|file| PREFAB.name_of(&file.path).is_none());
    is_in_scene_file || session.runtime().was_added_by_edit(entity)
}

/// The reason why an edit to a [`Subject::Spawned`] cannot be saved.
pub(super) fn spawned_by_script() -> Diagnostic {
    Diagnostic::new("a script made or placed it, so the scene's file has no entry for it")
        .help("change its prefab, the script, or the script's props")
}
