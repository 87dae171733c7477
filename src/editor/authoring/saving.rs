//! Saves a scene's unsaved edits: checks the new text, writes it, and hands it to the running game.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::destination::{self, Destination};
use super::operation::Operation;
use super::recording::record_temporary;
use super::{Authoring, Subject, UnsavedChange, scene_in_play, unchanged_draft};
use crate::base::{Diagnostic, DiagnosticKind, Name, Result};
use crate::files::{Files, Layer};
use crate::input::Step;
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
        session.reload_now();
        self.prepare_to_edit(session)?;

        let draft = checked_draft(session, self.unsaved_changes(session), on_conflict)?;
        self.reapply_overwritten_fields(session, on_conflict);
        if !draft.root.is_changed() {
            self.edits_mut(session).unsaved.clear();
            self.write_recovery_file();
            return Ok(None);
        }
        self.write_draft(session, &draft).map(Some)
    }

    /// Saves every scene that has unsaved edits, the one in play first. It stops at the first that cannot be saved.
    /// Edits win over a conflicting change in the text only in `forced_scene`.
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

    /// Gives the game the unsaved fields again. A reload sets a field to the text's value, and so may have taken an
    /// edit that is about to be saved out of the game.
    fn reapply_overwritten_fields(&self, session: &mut Session, on_conflict: OnConflict) {
        for UnsavedChange { address, change } in self.unsaved_changes(session) {
            let Change::Set { path, value, .. } = change else { continue };
            if on_conflict == OnConflict::Overwrite || has_new_text(session, address) {
                let operation = Operation::set_in_game(Subject::Placed(address.clone()), path.clone(), value.clone());
                _ = record_temporary(session, &operation);
            }
        }
    }

    /// Checks and writes the draft's text, and makes the game and the undo stacks refer to it. Returns the file.
    fn write_draft(&mut self, session: &mut Session, draft: &Draft) -> Result<PathBuf> {
        let destination = Destination::of(session)?;
        let running_files = session.runtime().stage().library.files.clone();
        let old_bytes = destination.content_in(&running_files);
        let old_bytes = old_bytes.as_deref();

        let mut files = running_files.clone();
        if destination.is_new_mod {
            files = files.with_mod(Layer::in_memory(destination::MOD_NAME, []));
        }
        let saved = load(session, &files, &destination, file_content(draft, old_bytes)?)?;
        draft.verify_saved(&saved.scene)?;
        session.try_scene(&saved.library, &saved.scene)?;
        destination.replace_file(&*session.platform().disk, old_bytes, &saved.bytes)?;

        let mut new_mod = None;
        if destination.is_new_mod {
            let layer = destination.open_new_mod(&session.platform().disk)?;
            files = running_files.with_mod(layer.clone());
            new_mod = Some(layer);
        }

        // The game already has the edits, so it takes the new file as it is. Props are left for the reload to find, as
        // that knows which of them `init` has read.
        let saved_scene = saved.scene.clone();
        let mut adopted = saved;
        if destination.is_new_mod || self.unsaved_changes(session).any(sets_prop) {
            let without_props = self.unsaved_changes(session).filter(|unsaved| !sets_prop(unsaved));
            let bytes = file_content(&checked_draft(session, without_props, OnConflict::Overwrite)?, old_bytes)?;
            adopted = match load(session, &files, &destination, bytes) {
                Ok(loaded) => loaded,
                Err(_) => load(session, &files, &destination, adopted.bytes)?,
            };
        }

        self.translate_addresses(session, draft, &saved_scene);
        let edits = self.edits_mut(session);
        edits.unsaved.clear();
        let serials = edits.take_logged_serials();
        // This comes before any rebuild, so that a crash in one does not lead to an offer of edits that are saved.
        self.write_recovery_file();

        let file = destination.file();
        session.reporter.note(&format!("saved {}", file.display()));
        session.adopt_saved_scene(SavedScene {
            new_mod,
            layer: destination.layer,
            path: destination.path,
            bytes: adopted.bytes,
            library: adopted.library,
            scene: adopted.scene,
            changes: &draft.root,
            serials,
        });
        Ok(file)
    }

    /// Points the selection and the undo steps at the entries of `saved`, the scene that `draft` was written as.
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

/// Lays changes over the scene in play. With [`OnConflict::Fail`], it fails at the first that does not fit.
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
            // A problem that has help of its own is one that saving anyway would not solve.
            if problem.help.is_some() {
                return Err(problem);
            }
            let help = "undo the edit to keep the file's version, or save anyway";
            return Err(problem.help(help).of_kind(DiagnosticKind::Conflict));
        }
    }
    Ok(draft)
}

/// Returns whether the text of an entity has changed since its address was worked out.
fn has_new_text(session: &Session, address: &[Step]) -> bool {
    let Some(Step::Written(sibling)) = address.last() else { return false };
    session.runtime().placed_at(address).is_none_or(|placed| text_hash(&placed.blueprint) != sibling.text_hash)
}

fn sets_prop(unsaved: &UnsavedChange) -> bool {
    matches!(&unsaved.change, Change::Set { path, .. } if path.len() > 1 && path[0] == "props")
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
