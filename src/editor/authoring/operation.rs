//! An [`Operation`] is the smallest unit of level editing: it sets one field, adds one entity, or removes one.
//!
//! Its [`Subject`] is the scene or the entity that it applies to. An undo step, which is one edit as the user sees it,
//! has one list of operations to do it and another to undo it.

use super::Subject;
use crate::base::Result;
use crate::data::Value;
use crate::input::{Address, EditAction, Target};
use crate::runtime::Session;
use crate::scene::edit::Change;

/// One action on one subject.
#[derive(Clone)]
pub struct Operation {
    pub subject: Subject,
    pub action: Action,
}

/// What an [`Operation`] does to its subject.
#[derive(Clone)]
pub enum Action {
    /// Sets a field. The two values can differ in an undo, where the game and the file each get back what they had:
    /// play may have moved the entity away from where the file puts it.
    Set {
        /// The names that lead to the field, such as `["body", "bounce"]`.
        path: Vec<String>,
        /// The value for the running game.
        in_game: Value,
        /// The value for the scene's file.
        in_file: Value,
    },
    /// Creates the subject from `text`, which is its fields as RON. `parent` is used only for a [`Subject::Spawned`],
    /// as the address of any other subject includes its parent.
    Add {
        text: String,
        parent: Subject,
    },
    Remove,
}

impl Operation {
    /// Makes an operation that sets a field in the game, for callers that write nothing to the file.
    pub fn set_in_game(subject: Subject, path: Vec<String>, value: Value) -> Self {
        Self { subject, action: Action::Set { path, in_game: value, in_file: Value::Nil } }
    }

    /// Makes the operation that applies an unsaved change to the running game.
    pub fn from_change(address: &Address, change: &Change) -> Self {
        let action = match change.clone() {
            Change::Set { path, value, .. } => Action::Set { path, in_game: value.clone(), in_file: value },
            // `parent` is unused for a subject that has an address.
            Change::Add(text) => Action::Add { text, parent: Subject::SCENE },
            Change::Remove => Action::Remove,
        };
        Self { subject: Subject::Placed(address.clone()), action }
    }

    /// Returns the operation in the form that the runtime carries out and a recording stores.
    pub fn to_edit_action(&self, session: &Session) -> Result<(Target, EditAction)> {
        // A recording can refer to a spawned entity only while it exists, so the edit that adds one targets its parent.
        if let Subject::Spawned { .. } = self.subject
            && let Action::Add { text, parent } = &self.action
        {
            return Ok((parent.target(session)?, EditAction::Spawn(text.clone())));
        }

        let target = self.subject.target(session)?;
        let action = match &self.action {
            Action::Set { path, in_game, .. } => EditAction::Set {
                path: path.clone(),
                value: in_game.to_string(),
                file_value: session.runtime().value_in_files(&target, path, in_game),
            },
            Action::Add { text, .. } => EditAction::Add(text.clone()),
            Action::Remove => EditAction::Remove,
        };
        Ok((target, action))
    }
}
