//! Turns the level edits that an earlier run of the program left unsaved into edits of this run.
//!
//! A *step* is one edit as the user sees it and undoes it. For each step, the recovery file on disk holds only the
//! *changes* that a save would write to the scene's file. From those, this file works out the [`Operation`]s that do
//! and undo the step in the game. It tries the changes on a [`Draft`], a temporary copy of the scene from its files.
//! The steps of a scene *wait* until that scene is in play.
//!
//! The scene's file may have been edited since the earlier run. A change that conflicts with it is kept all the same,
//! and a save then reports the conflict, just as if the file had been edited during this run.

use rustc_hash::FxHashMap;

use super::operation::{Action, Operation};
use super::undo::UndoStep;
use super::{Authoring, Subject, UnsavedChange, UnsavedStep, scene_in_play, unchanged_draft};
use crate::base::{Diagnostic, Name, Result};
use crate::data::Value;
use crate::input::AddressStep;
use crate::runtime::Session;
use crate::scene::edit::address::is_within;
use crate::scene::edit::{Change, Draft, OnConflict, describe, sheet};

/// What came of restoring edits.
#[derive(Default)]
pub struct RestoreReport {
    /// How many steps the game has been given without a problem.
    pub restored: usize,
    /// The scenes whose steps wait for them to load.
    pub waiting: Vec<Name>,
    /// The label of each step that conflicts with the present files or has failed in the game, and why.
    pub problems: Vec<(String, Diagnostic)>,
}

/// The scene in play, before and after its unsaved changes.
struct Drafts {
    in_files: Draft,
    edited: Draft,
}

impl Authoring {
    /// Makes the edits in [`Authoring::recovery_offer`] unsaved edits of this run. Those of the scene in play are
    /// applied now, and those of another scene when it loads.
    pub fn restore_offered_edits(&mut self, session: &mut Session) {
        for steps_by_scene in self.take_offered_steps() {
            let mut new_keys = FxHashMap::default();
            for (scene, mut steps) in steps_by_scene {
                self.renumber_added_entities(session, &mut steps, &mut new_keys);
                self.scenes.entry(scene).or_default().waiting.extend(steps);
            }
        }
        self.write_recovery_file();
        self.catch_up_with_restored_edits(session);

        let waiting = self.scenes.iter().filter(|(_, edits)| !edits.waiting.is_empty());
        self.restore_report.get_or_insert_default().waiting = waiting.map(|(scene, _)| scene.clone()).collect();
    }

    /// Gives the scene in play the restored edits that wait for it, even if the game is paused. Call it in every frame.
    pub fn catch_up_with_restored_edits(&mut self, session: &mut Session) {
        if self.has_waiting_steps(session) {
            // This applies the waiting steps, unless the scene cannot be edited yet.
            _ = self.prepare_to_edit(session);
        }
    }

    /// Returns what has been restored since the last call, if anything has.
    pub fn take_restore_report(&mut self) -> Option<RestoreReport> {
        self.restore_report.take()
    }

    /// Gives a new key to each entity that the steps add. A key is the number that identifies an entity which is in no
    /// file yet, and this run may be using the old keys for other entities.
    /// `new_keys` maps each old key to its new one.
    fn renumber_added_entities(
        &mut self,
        session: &Session,
        steps: &mut [UnsavedStep],
        new_keys: &mut FxHashMap<u64, u64>,
    ) {
        let addresses = steps.iter_mut().flat_map(|step| &mut step.changes).map(|unsaved| &mut unsaved.address);
        for address_step in addresses.flatten() {
            if let AddressStep::Added(key) = address_step {
                *key = *new_keys.entry(*key).or_insert_with(|| self.next_serial(session));
            }
        }
    }

    /// Returns whether restored steps wait for the scene in play. They also wait for the end of a drag.
    fn has_waiting_steps(&self, session: &Session) -> bool {
        let edits = self.scenes.get(&scene_in_play(session));
        self.drag.is_none() && edits.is_some_and(|edits| !edits.waiting.is_empty())
    }

    /// Does the steps that wait for the scene in play. The game must have all its other unsaved edits already.
    pub(super) fn apply_waiting_steps(&mut self, session: &mut Session) {
        if !self.has_waiting_steps(session) {
            return;
        }
        let mut drafts = Drafts { in_files: unchanged_draft(session), edited: self.draft(session) };
        for step in std::mem::take(&mut self.edits_mut(session).waiting) {
            let label = step.label.clone();
            let result = self.restore_step(session, &mut drafts, step);
            let report = self.restore_report.get_or_insert_default();
            match result {
                Ok(()) => report.restored += 1,
                Err(problem) => report.problems.push((label, problem)),
            }
        }
        self.write_recovery_file();
    }

    /// Adds one step to the unsaved changes and to the undo stack. The game gets those of its changes that can still be
    /// applied. Returns the first problem.
    fn restore_step(&mut self, session: &mut Session, drafts: &mut Drafts, mut step: UnsavedStep) -> Result<()> {
        step.changes.retain(|unsaved| !self.repeats_a_deletion(session, unsaved));
        if step.changes.is_empty() {
            return Ok(());
        }

        let mut forward = Vec::new();
        let mut backward = Vec::new();
        let mut applicable = Vec::new();
        let mut result = Ok(());
        for unsaved in &mut step.changes {
            rebase(drafts, unsaved);
            let operation = Operation::from_change(&unsaved.address, &unsaved.change);
            let inverse = self.inverse_of(session, &mut drafts.edited, unsaved);

            // The first try finds out whether there is a conflict to report. If there is, the change overwrites the
            // file's value, as it does in `Authoring::draft`.
            let first_try = drafts.edited.apply(&unsaved.address, &unsaved.change, OnConflict::Fail);
            let mut is_applied = first_try.is_ok();
            if !is_applied {
                is_applied = drafts.edited.apply(&unsaved.address, &unsaved.change, OnConflict::Overwrite).is_ok();
            }
            if is_applied && let Ok(inverse) = inverse {
                applicable.push(operation.clone());
                backward.push(inverse);
            }
            forward.push(operation);
            result = result.and(first_try);
        }
        backward.reverse();

        step.id = self.next_serial(session);
        let mut undo_step = UndoStep::new(step.label.clone(), forward, backward);
        undo_step.id = step.id;
        self.edits_mut(session).unsaved.push(step);
        let game_result = self.apply_to_game(session, &mut undo_step, &applicable);

        let edits = self.edits_mut(session);
        edits.redo_stack.clear();
        edits.undo_stack.push(undo_step);
        result.and(game_result)
    }

    /// Returns whether a change deletes an entity that an unsaved edit, of this run or another, has deleted already.
    fn repeats_a_deletion(&self, session: &Session, unsaved: &UnsavedChange) -> bool {
        if !matches!(unsaved.change, Change::Remove) {
            return false;
        }

        // The newest change that adds or removes the entity, or one of its ancestors, decides.
        for earlier in self.unsaved_changes(session).rev() {
            if is_within(&unsaved.address, &earlier.address) {
                match earlier.change {
                    Change::Remove => return true,
                    Change::Add(_) => return false,
                    Change::Set { .. } => {}
                }
            }
        }
        false
    }

    /// Returns the operation that undoes a change. Call it before the change is applied to the draft or to the game.
    fn inverse_of(&self, session: &Session, draft: &mut Draft, unsaved: &UnsavedChange) -> Result<Operation> {
        let subject = Subject::Placed(unsaved.address.clone());
        let action = match &unsaved.change {
            Change::Set { path, value, .. } => {
                let in_file = value_in(draft, &unsaved.address, path, value)?;
                // `fields_of` fills in the script's default props. Undoing the removal of props must bring back only
                // those that had been given, so it uses the file's value.
                let removes_props = path[0] == "props" && *value == Value::Nil;
                let in_game = match self.fields_of(session, &subject) {
                    Some(fields) if !removes_props => sheet::masked_at(&fields, path, value),
                    _ => in_file.clone(),
                };
                Action::Set { path: path.clone(), in_game, in_file }
            }
            Change::Add(_) => Action::Remove,
            Change::Remove => {
                let blueprint = draft.part(&unsaved.address)?.edited()?;
                let text = describe(&session.runtime().stage().library, &blueprint).to_string();
                // `parent` is unused for a subject that has an address.
                Action::Add { text, parent: Subject::SCENE }
            }
        };
        Ok(Operation { subject, action })
    }
}

/// Updates the `before` of a restored change to a field, so that it can be applied after the other unsaved changes.
///
/// Two runs may each have edited the same field, both starting from the file's value. The second change would then find
/// the first one's value there, and report a conflict with the file, although the file has not changed.
fn rebase(drafts: &mut Drafts, unsaved: &mut UnsavedChange) {
    if let Change::Set { path, value, before } = &mut unsaved.change
        && let Ok(in_files) = value_in(&mut drafts.in_files, &unsaved.address, path, value)
        && sheet::same(&in_files, before)
        && let Ok(edited) = value_in(&mut drafts.edited, &unsaved.address, path, value)
    {
        *before = edited;
    }
}

/// Returns the value of a field in a draft, with only the axes of a vector that `mask` has.
fn value_in(draft: &mut Draft, address: &[AddressStep], path: &[String], mask: &Value) -> Result<Value> {
    let fields = &draft.part(address)?.sheet;
    Ok(sheet::masked_at(fields, path, mask))
}
