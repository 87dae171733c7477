//! Does, undoes and redoes a step, both in the game and in the list of what a save would write.

use super::operation::{Action, Operation};
use super::recording::{LoggedStep, record_temporary};
use super::subject::spawned_by_script;
use super::{Authoring, Subject, UnsavedChange, UnsavedStep};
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
    /// Why it lasts for this run only, if it does.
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
        Self { id: 0, label, forward, backward, why_unsavable: None }
    }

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
    /// Takes back the last step, and returns its label. If its entity is gone, this fails, but the step is still taken
    /// out of what a save would write.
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
            _ = self.perform(session, &mut step, Direction::Backward);
            return Err(problem);
        }

        let edits = self.edits_mut(session);
        edits.redo_stack.clear();
        edits.undo_stack.push(step);
        Ok(())
    }

    /// Carries out one direction of a step, and selects its subject. It goes on after an error, and returns the first.
    fn perform(&mut self, session: &mut Session, step: &mut UndoStep, direction: Direction) -> Result<()> {
        let mut operations = step.operations(direction).to_vec();
        let in_draft = self.update_unsaved_changes(session, step, direction, &mut operations);
        let in_game = self.apply_to_game(session, step, &operations);
        self.write_recovery_file();

        let subject = match step.forward.first() {
            Some(first) if first.subject.entity(session).is_some() => first.subject.clone(),
            _ => Subject::SCENE,
        };
        self.select(session, subject);
        in_draft.and(in_game)
    }

    /// Adds the changes of these operations to what a save would write. If the newest unsaved changes are the same
    /// step's, the two cancel out, and those are removed instead.
    fn update_unsaved_changes(
        &mut self,
        session: &Session,
        step: &UndoStep,
        direction: Direction,
        operations: &mut [Operation],
    ) -> Result<()> {
        let cancelled = self.edits_mut(session).unsaved.pop_if(|newest| newest.id == step.id);
        if cancelled.is_some() {
            self.prefer_values_in_files(session, operations);
        } else if step.why_unsavable.is_none() {
            let changes = self.changes_of(session, operations)?;
            let label = match direction {
                Direction::Forward => step.label.clone(),
                Direction::Backward => format!("undo {}", step.label),
            };
            self.edits_mut(session).unsaved.push(UnsavedStep { id: step.id, label, changes });
        }
        Ok(())
    }

    /// Returns what a save would write for these operations, or why it cannot write them.
    fn changes_of(&self, session: &Session, operations: &[Operation]) -> Result<Vec<UnsavedChange>> {
        let mut draft = self.draft(session);
        let mut changes = Vec::new();
        for operation in operations {
            let Subject::Placed(address) = &operation.subject else { return Err(spawned_by_script()) };
            let change = match &operation.action {
                Action::Set { path, written, .. } => {
                    let part = draft.part_to_change(address)?;
                    let before = sheet::masked(sheet::at(&part.sheet, path), written);
                    Change::Set { path: path.clone(), value: written.clone(), before }
                }
                Action::Add { text, .. } => Change::Add(text.clone()),
                Action::Remove => Change::Remove,
            };
            draft.apply(address, &change, OnConflict::Overwrite)?;
            changes.push(UnsavedChange { address: address.clone(), change });
        }
        Ok(changes)
    }

    /// Where the text has changed since an edit, makes taking the edit back give the game the text's value.
    fn prefer_values_in_files(&self, session: &Session, operations: &mut [Operation]) {
        let mut draft = self.draft(session);
        for operation in operations {
            if let Subject::Placed(address) = &operation.subject
                && let Action::Set { path, live, written } = &mut operation.action
                && let Ok(part) = draft.part(address)
            {
                let in_files = sheet::masked(sheet::at(&part.sheet, path), written);
                if !sheet::same(&in_files, written) {
                    *live = in_files;
                }
            }
        }
    }

    /// Carries out a step's operations in the game, and records them. It goes on after an error, and returns the first.
    pub(super) fn apply_to_game(
        &mut self,
        session: &mut Session,
        step: &mut UndoStep,
        operations: &[Operation],
    ) -> Result<()> {
        let operations: Vec<Operation> =
            operations.iter().flat_map(|operation| self.with_unsaved_changes(session, operation)).collect();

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
            self.edits_mut(session).log.push(LoggedStep { step: step.id, edits: recorded });
        }
        result
    }

    /// Returns an operation with those that must follow it. An entity that is brought back comes from its file, so it
    /// and its descendants need their unsaved changes again.
    fn with_unsaved_changes(&self, session: &Session, operation: &Operation) -> Vec<Operation> {
        let (Subject::Placed(address), Action::Add { .. }) = (&operation.subject, &operation.action) else {
            return vec![operation.clone()];
        };
        let within = self.unsaved_changes(session).filter(|unsaved| is_within(&unsaved.address, address));
        let mut operations: Vec<Operation> =
            within.map(|unsaved| Operation::from_change(&unsaved.address, &unsaved.change)).collect();

        let starts_by_adding_it = operations
            .first()
            .is_some_and(|first| matches!(first.action, Action::Add { .. }) && first.subject == operation.subject);
        if !starts_by_adding_it {
            operations.insert(0, operation.clone());
        }
        operations
    }

    /// A spawned entity has a new id each time that it is added. If `operation` has just added one, this points the
    /// selection and every step at the new entity.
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

/// Returns the entity that was just made from `text`. It goes by name, as its script may have made others since.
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
