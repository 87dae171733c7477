//! Writes the level editor's unsaved changes to a scene's file.
//!
//! A save applies the changes to a [`Draft`], which is a temporary copy of the scene from its files. It turns the draft
//! into the file's new content, checks that this loads as intended, and writes it. The running game then *adopts* the
//! file: it switches to the new scene without changing any entity, as the entities have the edits already.
//!
//! Each change has an *address*, which identifies its entity in the scene's files. A change *conflicts* if the file was
//! edited in the same place after the change was made.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::destination::{self, Destination};
use super::operation::Operation;
use super::recording::record_temporary;
use super::{Authoring, Subject, UnsavedChange, scene_in_play, unchanged_draft};
use crate::base::{Diagnostic, DiagnosticKind, Name, Result};
use crate::files::{Files, Layer};
use crate::input::AddressStep;
use crate::runtime::{Options, SavedScene, Session};
use crate::scene::edit::address::text_hash;
use crate::scene::edit::{Change, Draft, OnConflict};
use crate::scene::{Library, Scene};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A scene that [`Authoring::save_all`] could not save, and why.
pub struct RefusedSave {
    pub scene: Name,
    pub problem: Diagnostic,
}

/// The content of a scene's file, and what it loads as.
struct LoadedFile {
    bytes: Vec<u8>,
    library: Rc<Library>,
    scene: Rc<Scene>,
}

impl Authoring {
    /// Saves the scene in play. Returns its file, or `None` if there was nothing to write. After a failure, the file
    /// and the edits are as they were.
    pub fn save_scene(&mut self, session: &mut Session, on_conflict: OnConflict) -> Result<Option<PathBuf>> {
        self.end_drag(session)?;
        // The changes are applied to the newest version of the file, so that edits from a text editor are kept.
        session.editing().reload_now();
        self.prepare_to_edit(session)?;

        let draft = checked_draft(session, self.unsaved_changes(session), on_conflict)?;
        self.reapply_overwritten_fields(session, on_conflict);
        if !draft.root.is_changed() {
            // There are no changes, or they add up to what the file says already.
            self.edits_mut(session).unsaved.clear();
            self.write_recovery_file();
            return Ok(None);
        }
        self.write_draft(session, &draft).map(Some)
    }

    /// Saves every scene that has unsaved edits, the one in play first. It stops at the first that cannot be saved.
    ///
    /// A scene is refused if its file has changed in conflict with an edit. In `forced_scene`, the edits win instead.
    pub fn save_all(&mut self, session: &mut Session, forced_scene: Option<&Name>) -> Result<(), RefusedSave> {
        let on_conflict =
            |scene: &Name| if forced_scene == Some(scene) { OnConflict::Overwrite } else { OnConflict::Fail };

        let in_play = scene_in_play(session);
        let mut unsaved = self.unsaved_counts();
        if unsaved.remove(&in_play).is_some()
            && let Err(problem) = self.save_scene(session, on_conflict(&in_play))
        {
            return Err(RefusedSave { scene: in_play, problem });
        }

        let mut files = session.files().clone();
        for scene in unsaved.into_keys() {
            match self.save_other_scene(session, files, &scene, on_conflict(&scene)) {
                Ok(files_after) => files = files_after,
                Err(problem) => return Err(RefusedSave { scene, problem }),
            }
        }
        Ok(())
    }

    /// Saves a scene that is not in play, by starting it in a session of its own that nobody sees or hears. Returns the
    /// files after the save, which may have gained a mod.
    fn save_other_scene(
        &mut self,
        session: &Session,
        files: Files,
        scene: &Name,
        on_conflict: OnConflict,
    ) -> Result<Files> {
        let options = Options { scene: Some(scene.clone()), ..Options::default() };
        let mut scratch = Session::open(session.platform().clone(), files, options)?;
        if scratch.is_halted()
            && let Some(problem) = scratch.reporter.problems().iter().find(|problem| !problem.is_warning)
        {
            return Err(problem.clone());
        }

        if let Some(file) = self.save_scene(&mut scratch, on_conflict)? {
            session.reporter.note(&format!("saved {}", file.display()));
        }
        Ok(scratch.files().clone())
    }

    /// Sets the edited fields in the game again, so that the game matches what is about to be saved.
    ///
    /// When a file changes, the reload sets fields to the file's values, which can overwrite an unsaved edit. So an
    /// edit is applied again if its entity's text in the file has changed. With [`OnConflict::Overwrite`], all are.
    fn reapply_overwritten_fields(&self, session: &mut Session, on_conflict: OnConflict) {
        for UnsavedChange { address, change } in self.unsaved_changes(session) {
            let Change::Set { path, value, .. } = change else { continue };
            if on_conflict == OnConflict::Overwrite || has_entry_changed(session, address) {
                let operation = Operation::set_in_game(Subject::Placed(address.clone()), path.clone(), value.clone());
                _ = record_temporary(session, &operation);
            }
        }
    }

    /// Checks the draft and writes it to disk. Then it empties the unsaved changes, updates the addresses in the undo
    /// steps, and has the game adopt the new scene. Returns the file that it wrote.
    fn write_draft(&mut self, session: &mut Session, draft: &Draft) -> Result<PathBuf> {
        let destination = Destination::of(session)?;
        let running_files = session.runtime().stage().library.files.clone();
        let old_bytes = destination.content_in(&running_files);
        let old_bytes = old_bytes.as_deref();

        // Nothing is written until the checks have passed, so an empty layer in memory stands in for a new mod.
        let mut files = running_files.clone();
        if destination.is_new_mod {
            files = files.with_mod(Layer::in_memory(destination::MOD_NAME, []));
        }
        let new_bytes = file_content(draft, old_bytes)?;
        let saved = load(session, &files, &destination, new_bytes)?;
        draft.verify_saved(&saved.scene)?;
        session.editing().try_scene(&saved.library, &saved.scene)?;
        destination.replace_file(&*session.platform().disk, old_bytes, &saved.bytes)?;

        let mut new_mod = None;
        if destination.is_new_mod {
            new_mod = Some(destination.open_new_mod(&session.platform().disk)?);
        }

        self.translate_addresses(session, draft, &saved.scene);
        let edits = self.edits_mut(session);
        edits.unsaved.clear();
        let serials = edits.take_logged_serials();
        // Adopting the scene runs its scripts. The recovery file is updated first, so that after a crash in those
        // the next run does not ask to restore edits that have been saved.
        self.write_recovery_file();

        let file = destination.file();
        session.reporter.note(&format!("saved {}", file.display()));
        session.editing().adopt_saved_scene(SavedScene {
            new_mod,
            layer: destination.layer,
            path: destination.path,
            bytes: saved.bytes,
            serials,
        });
        Ok(file)
    }

    /// Points the selection and the undo steps at their entities in `saved`, the scene loaded from the new file.
    fn translate_addresses(&mut self, session: &Session, draft: &Draft, saved: &Scene) {
        let mut cache = FxHashMap::default();
        for subject in self.edits_mut(session).subjects_mut() {
            if let Subject::Placed(address) = subject {
                let translated = cache.entry(address.clone()).or_insert_with(|| draft.translate(address, saved));
                *address = translated.clone();
            }
        }
    }
}

/// Returns a draft of the scene in play with `changes` applied. A change that cannot be applied is an error with
/// [`OnConflict::Fail`], and is skipped with [`OnConflict::Overwrite`].
fn checked_draft<'a>(
    session: &Session,
    changes: impl IntoIterator<Item = &'a UnsavedChange>,
    on_conflict: OnConflict,
) -> Result<Draft> {
    let mut draft = unchanged_draft(session);
    for unsaved in changes {
        let applied = draft.apply(&unsaved.address, &unsaved.change, on_conflict);
        if let Err(problem) = applied
            && on_conflict == OnConflict::Fail
        {
            // A draft's errors for conflicts have no `help` text, which is how they are recognised here. An error that
            // has one is not solved by saving anyway, so it is returned as it is.
            let is_conflict = problem.help.is_none();
            if !is_conflict {
                return Err(problem);
            }
            let help = "undo the edit to keep the file's version, or save anyway";
            return Err(problem.help(help).of_kind(DiagnosticKind::Conflict));
        }
    }
    Ok(draft)
}

/// Returns whether an entity's RON text in its file has changed, or has gone, since its address was worked out.
fn has_entry_changed(session: &Session, address: &[AddressStep]) -> bool {
    let Some(AddressStep::Written(sibling)) = address.last() else { return false };
    session.runtime().placed_at(address).is_none_or(|placed| text_hash(&placed.blueprint) != sibling.text_hash)
}

/// Returns the bytes to write for a draft. They start with a byte order mark if the old ones did.
fn file_content(draft: &Draft, old_bytes: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if old_bytes.is_some_and(|old| old.starts_with(BYTE_ORDER_MARK)) {
        bytes.extend(BYTE_ORDER_MARK);
    }
    bytes.extend(draft.text()?.as_bytes());
    Ok(bytes)
}

/// Loads the scene in play from `files`, as it would be if the destination held `bytes`.
fn load(session: &Session, files: &Files, destination: &Destination, bytes: Vec<u8>) -> Result<LoadedFile> {
    let stage = session.runtime().stage();
    let files = files.with_file(destination.layer, &destination.path, bytes.clone());
    let library = Rc::new(stage.library.with_same_prefabs(files));
    let scene = library.scene(&stage.scene.name)?;
    Ok(LoadedFile { bytes, library, scene })
}
