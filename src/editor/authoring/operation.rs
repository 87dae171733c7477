//! The smallest unit of editing: one action on one subject. An undo step is a list of these each way.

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
    /// Sets a field, to `live` in the game and to `written` in the file. The two differ in an undo, where each gets
    /// back what it had: play may have moved the entity from where the file puts it.
    Set {
        path: Vec<String>,
        live: Value,
        written: Value,
    },
    /// Makes the subject exist, from its fields as RON text.
    Add {
        text: String,
        parent: Subject,
    },
    Remove,
}

impl Operation {
    /// Makes an operation that sets a field in the game, for callers that write nothing to the file.
    pub fn set_in_game(subject: Subject, path: Vec<String>, value: Value) -> Self {
        Self { subject, action: Action::Set { path, live: value, written: Value::Nil } }
    }

    /// Makes the operation that gives the game a change to the file.
    pub fn from_change(address: &Address, change: &Change) -> Self {
        let action = match change.clone() {
            Change::Set { path, value, .. } => Action::Set { path, live: value.clone(), written: value },
            // The address names the parent already.
            Change::Add(text) => Action::Add { text, parent: Subject::SCENE },
            Change::Remove => Action::Remove,
        };
        Self { subject: Subject::Placed(address.clone()), action }
    }

    /// Returns the operation in the form that the runtime carries out and a recording stores.
    pub fn to_edit_action(&self, session: &Session) -> Result<(Target, EditAction)> {
        if let Subject::Spawned { .. } = self.subject
            && let Action::Add { text, parent } = &self.action
        {
            return Ok((parent.target(session)?, EditAction::Spawn(text.clone())));
        }

        let target = self.subject.target(session)?;
        let action = match &self.action {
            Action::Set { path, live, .. } => EditAction::Set {
                path: path.clone(),
                value: live.to_string(),
                file_value: session.runtime().value_in_files(&target, path, live),
            },
            Action::Add { text, .. } => EditAction::Add(text.clone()),
            Action::Remove => EditAction::Remove,
        };
        Ok((target, action))
    }
}
