//! Level editing in a running game: what is selected, what can be undone, and what is not yet saved. It draws nothing.
//!
//! An edit goes to two places. It changes the running game at once, and the session records it at its tick like a key
//! press (`recording`). It also joins the scene's *unsaved changes*: the list of changes that the next save will write
//! to the scene's file (`saving`). Unsaved changes are applied again after a rewind or a restart of the scene, and
//! `recovery` keeps a copy of them on disk. A save takes its edits out of the recording, as the file then holds them.
//!
//! Words that these files use:
//!
//! - A *step* is one edit as the user sees it, and as undo takes it back.
//! - An [`Address`] identifies an entity in a scene's files.
//! - A [`Draft`] is a temporary copy of the scene from its files, usually with the unsaved changes applied.
//! - A [`sheet`] is all the fields of an entity or a scene, as one map. A *path* names one field in it.
//! - A *run* is one launch of the program.

mod destination;
mod entities;
mod field_drag;
mod operation;
mod recording;
mod recovery;
mod restoring;
mod saving;
mod subject;
mod undo;

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

pub use destination::save_path;
use field_drag::FieldDrag;
use recording::LoggedStep;
use recovery::Recovery;
pub use recovery::RecoveryOffer;
pub use restoring::RestoreReport;
pub use saving::RefusedSave;
use subject::spawned_by_script;
pub use subject::{Subject, is_authored};
use undo::UndoStep;

use crate::base::{Diagnostic, Name};
use crate::data::{Field, Value};
use crate::input::{Address, AddressStep};
use crate::runtime::Session;
use crate::scene::Scene;
pub use crate::scene::edit::OnConflict;
use crate::scene::edit::address::is_within;
use crate::scene::edit::{Change, Draft, SaveMode, sheet};

/// The id of a step that has not been done in this run yet. Real ids start at 1.
const NO_STEP_ID: u64 = 0;

/// The editing state of every scene that has been edited in this run. Its methods work on the scene in play.
#[derive(Default)]
pub struct Authoring {
    scenes: BTreeMap<Name, SceneEdits>,
    drag: Option<FieldDrag>,
    /// The last result of `next_serial`, which numbers recorded edits, undo steps and added entities alike.
    last_serial: u64,
    /// The copies of unsaved edits on disk. `None` until `enable_recovery`, and if there is no data folder.
    recovery: Option<Recovery>,
    /// What has been restored since the last call of `take_restore_report`.
    restore_report: Option<RestoreReport>,
}

/// The editing state of one scene.
#[derive(Default)]
struct SceneEdits {
    selected: Subject,
    /// The version of the scene that the address in `selected` was worked out for.
    selected_in: Weak<Scene>,
    undo_stack: Vec<UndoStep>,
    redo_stack: Vec<UndoStep>,
    /// The unsaved changes, grouped by step, oldest first.
    unsaved: Vec<UnsavedStep>,
    /// Steps of an earlier run that the user has restored. They join `unsaved` once this scene is in play.
    waiting: Vec<UnsavedStep>,
    /// What was recorded for each step that has been done or undone since the last save, oldest first. A game that is
    /// rewound or restarted gets its edits again from here.
    log: Vec<LoggedStep>,
}

/// The unsaved changes that came from one undo step: from doing it, or from undoing it after it was saved.
#[derive(Clone)]
struct UnsavedStep {
    /// The id of the undo step. A step from an earlier run has `NO_STEP_ID` until it is applied to the game.
    id: u64,
    label: String,
    changes: Vec<UnsavedChange>,
}

/// One change that the next save will write, and the scene or entity that it applies to.
#[derive(Clone)]
struct UnsavedChange {
    address: Address,
    change: Change,
}

/// What the overlay shows of the edits to the scene in play.
#[derive(Default)]
pub struct EditSummary {
    /// How many steps are unsaved.
    pub unsaved: usize,
    /// The other scenes that have unsaved edits.
    pub other_scenes: Vec<Name>,
    /// The steps that cannot be saved, and so last for this run only, oldest first.
    pub unsavable: Vec<UnsavableStep>,
    /// The label of the step that undo would take back.
    pub undo: Option<String>,
    /// The label of the step that redo would do again.
    pub redo: Option<String>,
}

/// A step that cannot be saved, because there is no way to write it in the scene's file.
pub struct UnsavableStep {
    pub label: String,
    pub reason: Diagnostic,
}

impl SceneEdits {
    fn unsaved_step_count(&self) -> usize {
        self.unsaved.len() + self.waiting.len()
    }

    fn unsavable_steps(&self) -> Vec<UnsavableStep> {
        let mut steps = Vec::new();
        for step in &self.undo_stack {
            if let Some(reason) = &step.why_unsavable {
                steps.push(UnsavableStep { label: step.label.clone(), reason: reason.clone() });
            }
        }
        steps
    }

    /// Returns every subject that the selection and the two stacks refer to.
    fn subjects_mut(&mut self) -> impl Iterator<Item = &mut Subject> {
        let steps = self.undo_stack.iter_mut().chain(&mut self.redo_stack);
        steps.flat_map(UndoStep::subjects_mut).chain([&mut self.selected])
    }
}

impl Authoring {
    pub fn select(&mut self, session: &Session, subject: Subject) {
        let edits = self.edits_mut(session);
        edits.selected = subject;
        edits.selected_in = Rc::downgrade(&session.runtime().stage().scene);
    }

    /// Returns the selection. If the scene's files have changed, its address is first brought up to date.
    pub fn selected(&mut self, session: &Session) -> Subject {
        let scene = Rc::downgrade(&session.runtime().stage().scene);
        let edits = self.edits_mut(session);
        let has_scene_changed = !edits.selected_in.ptr_eq(&scene);
        if has_scene_changed {
            if let Some(entity) = edits.selected.entity(session) {
                edits.selected = Subject::of(session, entity);
            }
            edits.selected_in = scene;
        }
        edits.selected.clone()
    }

    /// Returns every field of the scene or an entity as it is now, with each prop that its script declares. Returns
    /// `None` for an entity that does not exist at this moment.
    pub fn fields_of(&self, session: &Session, subject: &Subject) -> Option<Value> {
        let entity = subject.entity(session);
        if entity.is_none() && *subject != Subject::SCENE {
            return None;
        }

        let mut fields = session.runtime().fields_of(entity);
        // The script's `self` has the present value of every prop, including those that were left at their defaults.
        for row in session.runtime().vm().script_state(entity) {
            if let Some(text) = row.prop
                && let Ok(value) = sheet::parse_user_input(&text)
            {
                sheet::put(&mut fields, &["props", &row.name], value);
            }
        }
        if let Subject::Placed(address) = subject
            && entity.is_some()
        {
            sheet::put(&mut fields, &["look_at"], self.look_at(session, address));
        }
        Some(fields)
    }

    /// Returns an entity's `look_at` from its unsaved changes, or else from its file. The living entity cannot tell: it
    /// keeps only the rotation that was worked out from the field.
    fn look_at(&self, session: &Session, address: &[AddressStep]) -> Value {
        for unsaved in self.unsaved_changes(session).rev() {
            let is_same_entity = unsaved.address.len() == address.len() && is_within(&unsaved.address, address);
            if let Change::Set { path, value, .. } = &unsaved.change
                && is_same_entity
                && path == &["look_at"]
            {
                return value.clone();
            }
        }
        match session.runtime().placed_at(address) {
            Some(placed) => placed.blueprint.fields.look_at.write(),
            None => Value::Nil,
        }
    }

    /// Returns why edits to a subject cannot be saved, or `None` if they can.
    pub fn why_unsavable(&self, session: &Session, subject: &Subject) -> Option<Diagnostic> {
        match subject {
            Subject::Placed(address) => self.draft(session).part_to_change(address).err(),
            Subject::Spawned { .. } => Some(spawned_by_script()),
        }
    }

    /// Returns whether any scene has unsaved edits, in play or not.
    pub fn has_unsaved_edits(&self) -> bool {
        self.scenes.values().any(|edits| edits.unsaved_step_count() > 0)
    }

    /// Returns how many unsaved steps each scene has, leaving out the scenes that have none.
    pub fn unsaved_counts(&self) -> BTreeMap<Name, usize> {
        let counts = self.scenes.iter().map(|(name, edits)| (name.clone(), edits.unsaved_step_count()));
        counts.filter(|(_, count)| *count > 0).collect()
    }

    /// Forgets the edits of every scene, and deletes their copy on disk. It does not undo them in the running game, so
    /// call it only when quitting.
    pub fn discard_all(&mut self, session: &mut Session) {
        self.cancel_drag(session);
        self.scenes.clear();
        self.write_recovery_file();
    }

    pub fn summary(&self, session: &Session) -> EditSummary {
        let scene = scene_in_play(session);
        let mut summary = EditSummary::default();
        for (name, edits) in &self.scenes {
            if *name == scene {
                summary.unsaved = edits.unsaved_step_count();
                summary.unsavable = edits.unsavable_steps();
                summary.undo = edits.undo_stack.last().map(|step| step.label.clone());
                summary.redo = edits.redo_stack.last().map(|step| step.label.clone());
            } else if edits.unsaved_step_count() > 0 {
                summary.other_scenes.push(name.clone());
            }
        }
        summary
    }

    /// Returns the editing state of the scene in play.
    fn edits_mut(&mut self, session: &Session) -> &mut SceneEdits {
        self.scenes.entry(scene_in_play(session)).or_default()
    }

    /// Returns the unsaved changes of the scene in play, oldest first.
    fn unsaved_changes(&self, session: &Session) -> impl DoubleEndedIterator<Item = &UnsavedChange> + use<'_> {
        let edits = self.scenes.get(&scene_in_play(session));
        edits.into_iter().flat_map(|edits| &edits.unsaved).flat_map(|step| &step.changes)
    }

    /// Returns a new number for a recorded edit, an undo step or an added entity. It is also above the serial of every
    /// edit that the game has had, as those may come from a replay file and not from this run.
    fn next_serial(&mut self, session: &Session) -> u64 {
        self.last_serial = self.last_serial.max(session.runtime().last_edit_serial()) + 1;
        self.last_serial
    }

    /// Returns a draft of the scene in play with its unsaved changes applied.
    ///
    /// The files may have been edited since a change was made. If they have another value for the same field, the
    /// change wins. If they no longer have the entity, the change is skipped.
    fn draft(&self, session: &Session) -> Draft {
        let mut draft = unchanged_draft(session);
        for unsaved in self.unsaved_changes(session) {
            _ = draft.apply(&unsaved.address, &unsaved.change, OnConflict::Overwrite);
        }
        draft
    }
}

fn scene_in_play(session: &Session) -> Name {
    session.runtime().stage().start.scene.clone()
}

/// Returns a draft of the scene in play just as its files have it.
fn unchanged_draft(session: &Session) -> Draft {
    let stage = session.runtime().stage();
    let is_writable = destination::writable_layer(session).is_some();
    let save_mode = if is_writable { SaveMode::InPlace } else { SaveMode::Extend };
    Draft::new(stage.library.clone(), stage.scene.clone(), save_mode)
}
