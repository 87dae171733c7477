//! Does, undoes and redoes a *step*: one edit as the user sees it in the level editor, such as moving an entity.
//!
//! A step is a list of [`Operation`]s. Each sets a field, adds an entity or removes one, and its [`Subject`] is the
//! scene or the entity that it applies to.
//!
//! Doing, undoing and redoing each update two things: the running game, and the scene's *unsaved changes*, which are
//! the list of changes that the next save will write to the scene's file.
//!
//! Undoing a step that is still unsaved removes it from that list. Undoing a step that has been saved adds the opposite
//! changes to the list, so that the next save reverts the file.

use super::operation::{Action, Operation};
use super::recording::{LoggedStep, record_temporary};
use super::subject::spawned_by_script;
use super::{Authoring, NO_STEP_ID, Subject, UnsavedChange, UnsavedStep};
use crate::base::{Diagnostic, Result};
use crate::runtime::Session;
use crate::scene::edit::address::is_within;
use crate::scene::edit::{Change, OnConflict, blueprint_of, sheet};

/// One edit as the user sees it: the operations that do it, and those that take it back.
pub struct UndoStep {
    pub id: u64,
    /// What the overlay calls it, such as "position of ball".
    pub label: String,
    forward: Vec<Operation>,
    backward: Vec<Operation>,
    /// Why the step cannot be saved, or `None` if it can. An unsavable step changes only the running game.
    pub why_unsavable: Option<Diagnostic>,
}

/// Which of a step's two lists of operations to carry out.
#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl UndoStep {
    /// Makes a step that has no id yet. It gets one when it is first done.
    pub fn new(label: String, forward: Vec<Operation>, backward: Vec<Operation>) -> Self {
        Self { id: NO_STEP_ID, label, forward, backward, why_unsavable: None }
    }

    /// Returns the subject of each of its operations, in both directions.
    pub fn subjects_mut(&mut self) -> impl Iterator<Item = &mut Subject> {
        self.forward.iter_mut().chain(&mut self.backward).map(|operation| &mut operation.subject)
    }

    fn operations(&self, direction: Direction) -> &[Operation] {
        match direction {
            Direction::Forward => &self.forward,
            Direction::Backward => &self.backward,
        }
    }
}

impl Authoring {
    /// Takes back the last step, and returns its label.
    ///
    /// If the step's entity is gone from the game, this returns an error. The step counts as undone all the same: it
    /// moves to the redo stack, and the unsaved changes are updated.
    pub fn undo(&mut self, session: &mut Session) -> Result<String> {
        self.end_drag(session)?;
        self.prepare_to_edit(session)?;
        let Some(mut step) = self.edits_mut(session).undo_stack.pop() else {
            return Err(Diagnostic::new("there is nothing to undo"));
        };

        let result = self.perform(session, &mut step, Direction::Backward).map(|()| step.label.clone());
        self.edits_mut(session).redo_stack.push(step);
        result
    }

    /// Does the last undone step again, and returns its label.
    pub fn redo(&mut self, session: &mut Session) -> Result<String> {
        self.end_drag(session)?;
        self.prepare_to_edit(session)?;
        let Some(mut step) = self.edits_mut(session).redo_stack.pop() else {
            return Err(Diagnostic::new("there is nothing to redo"));
        };

        let result = self.perform(session, &mut step, Direction::Forward).map(|()| step.label.clone());
        self.edits_mut(session).undo_stack.push(step);
        result
    }

    /// Does a step for the first time, and puts it on the undo stack. A step that fails is taken back.
    pub(super) fn do_new_step(&mut self, session: &mut Session, mut step: UndoStep) -> Result<()> {
        step.id = self.next_serial(session);
        step.why_unsavable = self.changes_of(session, &step.forward).err();
        if let Err(problem) = self.perform(session, &mut step, Direction::Forward) {
            // Some of its operations may have succeeded.
            _ = self.perform(session, &mut step, Direction::Backward);
            return Err(problem);
        }

        let edits = self.edits_mut(session);
        edits.redo_stack.clear();
        edits.undo_stack.push(step);
        Ok(())
    }

    /// Does or undoes a step, both in the unsaved changes and in the game. Then it updates the recovery file, and
    /// selects the step's subject. It goes on after an error, and returns the first one.
    fn perform(&mut self, session: &mut Session, step: &mut UndoStep, direction: Direction) -> Result<()> {
        let mut operations = step.operations(direction).to_vec();

        // The unsaved changes are updated first, because `apply_to_game` reads them.
        let mut unsaved_result = Ok(());
        let reverses_newest = self.edits_mut(session).unsaved.last().is_some_and(|newest| newest.id == step.id);
        if reverses_newest {
            // Doing a step and undoing it cancel out, in either order, and leave nothing to save.
            self.edits_mut(session).unsaved.pop();
            self.use_newer_values_from_files(session, &mut operations);
        } else if step.why_unsavable.is_none() {
            unsaved_result = self.push_unsaved_step(session, step, direction);
        }
        let game_result = self.apply_to_game(session, step, &operations);
        self.write_recovery_file();

        let subject = match step.forward.first() {
            Some(first) if first.subject.entity(session).is_some() => first.subject.clone(),
            _ => Subject::SCENE,
        };
        self.select(session, subject);
        unsaved_result.and(game_result)
    }

    /// Adds one direction of a step to the unsaved changes.
    fn push_unsaved_step(&mut self, session: &Session, step: &UndoStep, direction: Direction) -> Result<()> {
        let changes = self.changes_of(session, step.operations(direction))?;
        let label = match direction {
            Direction::Forward => step.label.clone(),
            Direction::Backward => format!("undo {}", step.label),
        };
        self.edits_mut(session).unsaved.push(UnsavedStep { id: step.id, label, changes });
        Ok(())
    }

    /// Converts operations to unsaved changes. It fails, with the reason, if one of them cannot be saved.
    fn changes_of(&self, session: &Session, operations: &[Operation]) -> Result<Vec<UnsavedChange>> {
        // Each change is tried on a temporary copy of the scene, which refuses one that could not be written.
        let mut draft = self.draft(session);
        let mut changes = Vec::new();
        for operation in operations {
            let Subject::Placed(address) = &operation.subject else { return Err(spawned_by_script()) };
            let change = match &operation.action {
                Action::Set { path, in_file, .. } => {
                    let fields = &draft.part_to_change(address)?.sheet;
                    let before = sheet::masked_at(fields, path, in_file);
                    Change::Set { path: path.clone(), value: in_file.clone(), before }
                }
                Action::Add { text, .. } => Change::Add(text.clone()),
                Action::Remove => Change::Remove,
            };
            draft.apply(address, &change, OnConflict::Overwrite)?;
            changes.push(UnsavedChange { address: address.clone(), change });
        }
        Ok(changes)
    }

    /// Adjusts the operations that take back an unsaved edit.
    ///
    /// The scene's file may have changed since that edit. If so, the game gets the value that is now in the file, not
    /// the one that the step remembered.
    fn use_newer_values_from_files(&self, session: &Session, operations: &mut [Operation]) {
        let mut draft = self.draft(session);
        for operation in operations {
            if let Subject::Placed(address) = &operation.subject
                && let Action::Set { path, in_game, in_file: remembered } = &mut operation.action
                && let Ok(part) = draft.part(address)
            {
                let current = sheet::masked_at(&part.sheet, path, remembered);
                if !sheet::same(&current, remembered) {
                    *in_game = current;
                }
            }
        }
    }

    /// Carries out a step's operations in the game, and adds them to the session's recording. If the step can be saved,
    /// they also go in the scene's `log`, from which they are applied again after a rewind or a restart. It goes on
    /// after an error, and returns the first one.
    pub(super) fn apply_to_game(
        &mut self,
        session: &mut Session,
        step: &mut UndoStep,
        operations: &[Operation],
    ) -> Result<()> {
        let operations: Vec<Operation> =
            operations.iter().flat_map(|operation| self.with_follow_ups(session, operation)).collect();

        let mut recorded = Vec::new();
        let mut result = Ok(());
        for operation in &operations {
            let outcome = match step.why_unsavable {
                None => self.record_lasting(session, operation, &mut recorded),
                Some(_) => record_temporary(session, operation),
            };
            if outcome.is_ok() {
                self.follow_respawned_entity(session, step, operation);
            }
            result = result.and(outcome);
        }

        if !recorded.is_empty() {
            self.edits_mut(session).log.push(LoggedStep { step_id: step.id, edits: recorded });
        }
        result
    }

    /// Returns `operation`, and any operations that must follow it in the game.
    ///
    /// Only adding an entity needs others. A deleted entity comes back as its file describes it, so the unsaved changes
    /// to it and to its descendants must be applied again.
    fn with_follow_ups(&self, session: &Session, operation: &Operation) -> Vec<Operation> {
        let (Subject::Placed(address), Action::Add { .. }) = (&operation.subject, &operation.action) else {
            return vec![operation.clone()];
        };
        let affecting = self.unsaved_changes(session).filter(|unsaved| is_within(&unsaved.address, address));
        let mut operations: Vec<Operation> =
            affecting.map(|unsaved| Operation::from_change(&unsaved.address, &unsaved.change)).collect();

        // For an entity that is in no file yet, the first unsaved change is the one that adds it.
        let starts_by_adding_it = operations
            .first()
            .is_some_and(|first| matches!(first.action, Action::Add { .. }) && first.subject == operation.subject);
        if !starts_by_adding_it {
            operations.insert(0, operation.clone());
        }
        operations
    }

    /// Points the selection and every step at the new entity, if `operation` has just added a [`Subject::Spawned`].
    /// Such a subject is identified by its entity's id, which is different each time that the entity is added.
    fn follow_respawned_entity(&mut self, session: &Session, step: &mut UndoStep, operation: &Operation) {
        let (Subject::Spawned { .. }, Action::Add { text, parent }) = (&operation.subject, &operation.action) else {
            return;
        };
        let respawned = newest_made_from(session, text, parent);
        for subject in self.edits_mut(session).subjects_mut().chain(step.subjects_mut()) {
            if *subject == operation.subject {
                *subject = respawned.clone();
            }
        }
    }
}

/// Returns the child of `parent` that was just made from the RON in `text`. It looks for the newest one with the right
/// name, because the entity's own script may have spawned other entities since.
fn newest_made_from(session: &Session, text: &str, parent: &Subject) -> Subject {
    let parent = parent.entity(session);
    let stage = session.runtime().stage();
    let name = blueprint_of(&stage.library, text).ok().and_then(|blueprint| blueprint.fields.name.clone());

    let world = &stage.world;
    let candidates =
        world.entities().filter(|entity| world.parent(*entity) == parent && world.name(*entity) == name.as_ref());
    let newest = candidates.max_by_key(|entity| world.serial(*entity));
    Subject::of_entity_or_scene(session, newest)
}
