//! The operations that a level editor needs from a session. The selection, undo and unsaved changes are the editor's.

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Session;
use crate::base::{Diagnostic, Result};
use crate::files::Layer;
use crate::input::{Edit, EditAction, Target};
use crate::runtime::Runtime;
use crate::scene::{Library, Scene};

/// How long an edit waits for a rebuild that is under way. A loop may need one to start over, and
/// an edit should not fail just because it came at that moment.
const WAIT_FOR_REBUILD: Duration = Duration::from_millis(250);

/// A file that has just been written for the scene in play, from edits that the game already has.
pub struct SavedScene {
    /// The mod that was made to hold the file, if one was.
    pub new_mod: Option<Rc<Layer>>,
    /// The index of the layer that holds the file.
    pub layer: usize,
    pub path: String,
    pub bytes: Vec<u8>,
    /// The numbers (`Edit::Author::serial`) of the recorded edits that the file now holds.
    pub serials: FxHashSet<u64>,
}

/// A session, borrowed to be edited. Play needs none of these operations, so they are kept apart from `Session`'s own.
pub struct Editing<'a> {
    session: &'a mut Session,
}

impl Session {
    pub fn editing(&mut self) -> Editing<'_> {
        Editing { session: self }
    }

    /// Sets the game back to before `Editing::preview_edit`, if that has been called.
    pub(super) fn undo_previews(&mut self) {
        if let Some(before) = self.before_previews.take() {
            self.runtime.restore(&before);
            self.reporter.request_redraw();
        }
    }
}

impl Editing<'_> {
    /// Finishes a short rebuild, and checks that the scene has loaded. Call it before each edit.
    pub fn prepare_to_edit(&mut self) -> Result<()> {
        self.session.cancel_search();
        let is_rebuilding = self.session.advance_rebuild(WAIT_FOR_REBUILD);
        if is_rebuilding {
            return Err(Diagnostic::new("the game is being rebuilt").help("try again in a moment"));
        }
        if self.session.mode.has_failed_to_load() {
            return Err(Diagnostic::new("the scene has not loaded").help("fix the problem in its files first"));
        }
        self.session.catch_up_with_files();
        Ok(())
    }

    /// Carries out an edit, and records it at the present tick. One that fails is recorded too, as part of it may
    /// have taken effect.
    pub fn record_edit(&mut self, edit: &Edit) -> Result<()> {
        let result = self.apply_and_record(edit);
        self.session.deliver_output();
        result
    }

    /// Carries out an edit and records nothing. `release_game` takes it back, and so does anything else that moves the
    /// game on, so that no trace of it is left.
    pub fn preview_edit(&mut self, target: &Target, action: &EditAction) -> Result<()> {
        self.session.reporter.request_redraw();
        if self.session.before_previews.is_none() {
            self.session.before_previews = Some(self.session.snapshot_of_present());
        }
        self.session.runtime.apply_edit(Runtime::TEMPORARY_SERIAL, target, action)
    }

    /// Stops the game from ticking, or stepping, until `release_game`.
    pub fn hold_game(&mut self) {
        self.session.playback.is_held_for_edit = true;
    }

    /// Takes back all previews, and lets the game go on.
    pub fn release_game(&mut self) {
        self.session.undo_previews();
        self.session.playback.is_held_for_edit = false;
    }

    /// Runs and records a line of Lua. Returns the lines that it printed, and then its results. If the Lua raises an
    /// error, all those lines are returned as the error's message.
    pub fn run_console(&mut self, line: &str) -> Result<Vec<String>> {
        self.prepare_to_edit()?;
        self.session.undo_previews();
        self.session.runtime.stage_mut().output.replies.clear();
        self.session.runtime.stage_mut().output.reply_is_error = false;

        let result = self.apply_and_record(&Edit::Console(line.into()));
        let mut lines: Vec<String> = self.session.runtime.stage().output.printed.lines().map(String::from).collect();
        lines.append(&mut self.session.runtime.stage_mut().output.replies);
        self.session.deliver_output();

        result?;
        if self.session.runtime.stage().output.reply_is_error {
            return Err(Diagnostic::new(lines.join("\n")));
        }
        Ok(lines)
    }

    /// Undoes the game's call of `game.quit()`, so that the session is not over.
    pub fn withdraw_quit_request(&mut self) {
        self.session.runtime.stage_mut().output.quit = false;
    }

    /// Reloads the files that have changed, and finishes any rebuild.
    pub fn reload_now(&mut self) {
        self.session.reload();
        self.session.advance_rebuild(Duration::MAX);
    }

    /// Checks, in a runtime of its own, that another version of the scene in play loads and passes `validate`.
    pub fn try_scene(&self, library: &Rc<Library>, scene: &Rc<Scene>) -> Result<()> {
        let start = self.session.history.scene_start().clone();
        let mut trial = Runtime::new(&self.session.platform, library.clone(), self.session.manifest(), start.clone())?;
        trial.rehearse(scene.clone(), start)?;
        Ok(())
    }

    /// Brings the game to a scene that has just been saved, as to any edited file. Its entities have the edits already,
    /// so only what its scripts have made of them changes.
    pub fn adopt_saved_scene(&mut self, saved: SavedScene) {
        let mut latest = self.session.reloader.latest.clone();
        if let Some(layer) = saved.new_mod {
            latest = latest.with_mod(layer);
        }
        self.session.reloader.saved_serials.extend(saved.serials);
        self.session.take_files(latest.with_file(saved.layer, &saved.path, saved.bytes));
        self.session.advance_rebuild(Duration::MAX);
    }

    /// Carries out an edit, and records it at the present tick, even if it fails.
    fn apply_and_record(&mut self, edit: &Edit) -> Result<()> {
        self.session.undo_previews();
        self.session.moments.drop_after(self.session.history.scene_bytes_played());
        let result = self.session.runtime.edit(edit);
        self.session.history.insert_edit(edit.clone());
        self.session.reporter.request_redraw();
        Ok(result?)
    }
}
