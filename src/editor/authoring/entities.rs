//! Adds, duplicates and deletes entities in the level editor.
//!
//! Each of these is one [`UndoStep`], made of an [`Operation`] that does it and another that takes it back. A
//! [`Subject`] identifies the scene or an entity, in a way that outlasts a rewind.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::operation::{Action, Operation};
use super::undo::UndoStep;
use super::{Authoring, Subject};
use crate::base::{Entity, Name, Result};
use crate::data::{Field, Value};
use crate::input::AddressStep;
use crate::runtime::{SceneRun, Session, missing_entity};
use crate::scene::Blueprint;
use crate::scene::edit::{blueprint_of, describe};
use crate::stage::Stage;

impl Authoring {
    /// Adds an entity from its fields as RON text, and selects it. It gets a name that nothing else has.
    pub fn add_entity(&mut self, session: &mut Session, parent: &Subject, fields: &str) -> Result<()> {
        let blueprint = blueprint_of(&session.runtime().stage().library, fields)?;
        self.add_blueprint(session, "add", parent, Rc::unwrap_or_clone(blueprint))
    }

    /// Adds a copy of an entity, and selects the copy. It gets the position that the entity has in the running game,
    /// and its other fields from the files and the unsaved edits.
    pub fn duplicate(&mut self, session: &mut Session, subject: &Subject) -> Result<()> {
        self.end_drag(session)?;
        let entity = subject.entity(session).ok_or_else(missing_entity)?;

        let mut blueprint = self.edited_blueprint(session, subject, entity);
        blueprint.fields.position = session.runtime().stage().world.position(entity);
        let parent = parent_of(session, entity);
        self.add_blueprint(session, "duplicate as", &parent, blueprint)
    }

    /// Deletes an entity with its descendants, and selects the scene.
    pub fn delete(&mut self, session: &mut Session, subject: &Subject) -> Result<()> {
        self.end_drag(session)?;
        self.prepare_to_edit(session)?;
        let entity = subject.entity(session).ok_or_else(missing_entity)?;

        let label = format!("delete {}", subject.label(session));
        let remove = Operation { subject: subject.clone(), action: Action::Remove };
        let blueprint = self.edited_blueprint(session, subject, entity);
        let text = describe(&session.runtime().stage().library, &blueprint).to_string();
        let parent = parent_of(session, entity);
        let add_back = Operation { subject: subject.clone(), action: Action::Add { text, parent } };
        self.do_new_step(session, UndoStep::new(label, vec![remove], vec![add_back]))?;

        self.select(session, Subject::SCENE);
        Ok(())
    }

    /// Adds an entity under a free name. The label of the undo step is `verb` and that name.
    fn add_blueprint(
        &mut self,
        session: &mut Session,
        verb: &str,
        parent: &Subject,
        mut blueprint: Blueprint,
    ) -> Result<()> {
        self.end_drag(session)?;
        self.prepare_to_edit(session)?;

        let name = free_name(&session.runtime().stage(), &blueprint);
        blueprint.fields.name = Some(name.clone());
        let text = describe(&session.runtime().stage().library, &blueprint).to_string();

        // The new entity is in no file yet, so its address identifies it by a fresh number.
        let key = self.next_serial(session);
        let subject = match parent {
            Subject::Placed(parent_address) => {
                let mut address = parent_address.clone();
                address.push(AddressStep::Added(key));
                Subject::Placed(address)
            }
            // The new entity has no id yet. `follow_respawned_entity` replaces this placeholder once it is spawned.
            Subject::Spawned { .. } => Subject::Spawned { id: key, run: SceneRun::default() },
        };

        let add = Operation { subject: subject.clone(), action: Action::Add { text, parent: parent.clone() } };
        let remove = Operation { subject, action: Action::Remove };
        self.do_new_step(session, UndoStep::new(format!("{verb} {name}"), vec![add], vec![remove]))
    }

    /// Returns an entity as its files and its unsaved changes describe it, whatever play has done to it. An entity that
    /// they do not describe, such as one that a script made, is taken as it is in the running game.
    fn edited_blueprint(&self, session: &Session, subject: &Subject, entity: Entity) -> Blueprint {
        if let Subject::Placed(address) = subject
            && let Ok(part) = self.draft(session).part(address)
            && let Ok(blueprint) = part.edited()
        {
            return blueprint;
        }
        live_blueprint(&session.runtime().stage(), entity)
    }
}

fn parent_of(session: &Session, entity: Entity) -> Subject {
    let parent = session.runtime().stage().world.parent(entity);
    Subject::of_entity_or_scene(session, parent)
}

/// Returns a blueprint of an entity and its descendants as they are now.
fn live_blueprint(stage: &Stage, entity: Entity) -> Blueprint {
    let mut blueprint = match stage.world.origin(entity) {
        Some(origin) => Blueprint::clone(origin),
        None => Blueprint::default(),
    };
    blueprint.fields = stage.describe(entity);
    blueprint.children = stage.world.children(entity).map(|child| Rc::new(live_blueprint(stage, child))).collect();
    blueprint
}

/// Returns a name that is not taken: `crate`, or else `crate_2`, `crate_3`... A name is taken if a living entity has
/// it, or a top-level entity in the scene's files.
fn free_name(stage: &Stage, blueprint: &Blueprint) -> Name {
    let written_names: FxHashSet<&Name> = stage.scene.entities.iter().flat_map(|root| &root.fields.name).collect();
    let preferred = preferred_name(blueprint);
    // A copy of `crate_2` is `crate_3`, not `crate_2_2`.
    let stem = match preferred.rsplit_once('_') {
        Some((stem, suffix)) if suffix.parse::<u32>().is_ok() => stem,
        _ => &preferred,
    };

    let mut name = preferred.clone();
    let mut number = 1;
    while stage.world.find(&name).is_some() || written_names.contains(&name) {
        number += 1;
        name = format!("{stem}_{number}").into();
    }
    name
}

/// Returns the blueprint's own name, or else that of its prefab or its mesh, without folders or a file ending.
fn preferred_name(blueprint: &Blueprint) -> Name {
    let mesh = match blueprint.fields.mesh.write() {
        Value::Text(mesh) => Some(mesh),
        _ => None,
    };
    let Some(path) = blueprint.fields.name.as_ref().or(blueprint.prefab.as_ref()).or(mesh.as_ref()) else {
        return "entity".into();
    };
    let file_name = path.rsplit('/').next().unwrap_or_default();
    file_name.split('.').next().unwrap_or_default().into()
}
