//! The operations that a level editor needs from a session. The selection, undo and unsaved changes are the editor's.

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Session;
use crate::base::{Diagnostic, Result};
use crate::files::Layer;
use crate::input::{Edit, EditAction, Target};
use crate::runtime::Runtime;
use crate::runtime::recording::Record;
use crate::scene::edit::Part;
use crate::scene::{Library, Scene};

/// How long an edit waits for a rebuild that is under way. Looped playback rebuilds the scene each time that it starts
/// over, and an edit should not fail just because it came at that moment.
const WAIT_FOR_REBUILD: Duration = Duration::from_millis(250);

/// A file that has just been written for the scene in play, from edits that the game already has.
pub struct SavedScene<'a> {
    /// The mod that was made to hold the file, if one was.
    pub new_mod: Option<Rc<Layer>>,
    /// The index of the layer that holds the file.
    pub layer: usize,
    pub path: String,
    /// The version of the file that matches the running game. The file on disk may differ from it, as in edited props.
    /// An ordinary reload then applies the difference.
    pub bytes: Vec<u8>,
    /// The library and the scene that `bytes` load as.
    pub library: Rc<Library>,
    pub scene: Rc<Scene>,
    /// How the entries of the new scene follow from those of the old.
    pub changes: &'a Part,
    /// The serials of the recorded edits that the file now holds.
    pub serials: FxHashSet<u64>,
}

impl Session {
    /// Finishes a short rebuild, and checks that the scene has loaded. Call it before each edit.
    pub fn prepare_to_edit(&mut self) -> Result<()> {
        let is_rebuilding = self.work(WAIT_FOR_REBUILD);
        if is_rebuilding {
            return Err(Diagnostic::new("the game is being rebuilt").help("try again in a moment"));
        }
        if self.mode.has_failed_to_load() {
            return Err(Diagnostic::new("the scene has not loaded").help("fix the problem in its files first"));
        }
        Ok(())
    }

    /// Carries out an edit, and records it at the present tick. One that fails is recorded too, as part of it may
    /// have taken effect.
    pub fn record_edit(&mut self, edit: &Edit) -> Result<()> {
        let result = self.apply_and_record(edit);
        self.deliver_output();
        result
    }

    /// Carries out an edit and records nothing. The caller must use [`Session::hold_for_edit`], and undo the edit
    /// before the next tick.
    pub fn preview_edit(&mut self, target: &Target, action: &EditAction) -> Result<()> {
        self.reporter.request_redraw();
        self.runtime.apply_edit(Runtime::TEMPORARY_SERIAL, target, action)
    }

    /// Stops the game from ticking, or stepping, until `release_edit_hold`.
    pub fn hold_for_edit(&mut self) {
        self.playback.is_held_for_edit = true;
    }

    pub fn release_edit_hold(&mut self) {
        self.playback.is_held_for_edit = false;
    }

    /// Runs and records a line of Lua. Returns the lines that it printed, and then its results.
    pub fn run_console(&mut self, line: &str) -> Result<Vec<String>> {
        self.prepare_to_edit()?;
        self.runtime.stage_mut().output.replies.clear();
        self.runtime.stage_mut().output.reply_is_error = false;

        let result = self.apply_and_record(&Edit::Console(line.into()));
        let mut lines: Vec<String> = self.runtime.stage().output.printed.lines().map(String::from).collect();
        lines.append(&mut self.runtime.stage_mut().output.replies);
        self.deliver_output();

        result?;
        if self.runtime.stage().output.reply_is_error {
            return Err(Diagnostic::new(lines.join("\n")));
        }
        Ok(lines)
    }

    /// Undoes the game's call of `game.quit()`, so that the session is not over.
    pub fn withdraw_quit_request(&mut self) {
        self.runtime.stage_mut().output.quit = false;
    }

    /// Returns whether the session was opened to play a replay file.
    pub fn is_replay(&self) -> bool {
        self.options.replay.is_some()
    }

    /// Reloads the files that have changed, and finishes any rebuild.
    pub fn reload_now(&mut self) {
        self.reload();
        self.work(Duration::MAX);
    }

    /// Checks, in a runtime of its own, that another version of the scene in play loads and passes `validate`.
    pub fn try_scene(&self, library: &Rc<Library>, scene: &Rc<Scene>) -> Result<()> {
        let start = self.history.scene_start().clone();
        let mut trial = Runtime::new(&self.platform, library.clone(), self.manifest(), start.clone())?;
        trial.rehearse(scene.clone(), start)?;
        Ok(())
    }

    /// Switches the game to a scene that has just been saved, and takes the saved edits out of the recording.
    ///
    /// No entity changes, as they have the edits already. The scene is rebuilt only if its scripts read something at
    /// the start that the edits have changed.
    pub fn adopt_saved_scene(&mut self, saved: SavedScene) {
        if let Some(layer) = saved.new_mod {
            self.reloader.latest = self.reloader.latest.clone().with_mod(layer);
        }
        self.reloader.latest = self.reloader.latest.with_file(saved.layer, &saved.path, saved.bytes);

        // This compares the old scene with the new one, so it comes before the switch.
        let stale = self.reloader.stale_under(&self.runtime, &saved.library, &saved.scene);
        self.runtime.adopt_scene(saved.changes, saved.scene);
        self.runtime.stage_mut().library = saved.library;
        self.drop_recorded_edits(&saved.serials);
        self.reporter.request_redraw();

        self.rebuild_for(stale, [saved.path].into());
        self.work(Duration::MAX);
        // This applies whatever the file on disk has beyond `saved.bytes`.
        self.reload();
    }

    /// Carries out an edit, and records it at the present tick, even if it fails.
    ///
    /// During playback, the edit is inserted into the recording and the later ticks are kept. Looping or scrubbing
    /// forward then plays those ticks with the edit in effect.
    fn apply_and_record(&mut self, edit: &Edit) -> Result<()> {
        let result = self.runtime.edit(edit);

        let record = Record::Edit(edit.clone());
        if self.history.is_playing_back() && !self.history.is_at_end() {
            // The encoded records that have been played are replaced by the same ones with the edit after them.
            let played = self.history.scene_bytes_played();
            let mut records = self.history.scene_bytes()[..played].to_vec();
            record.write(&mut records);
            self.history.splice(self.history.scene_start().clone(), played, records);
            self.history.note_edit();
        } else {
            self.history.append(&record);
        }
        self.reporter.request_redraw();
        Ok(result?)
    }

    /// Takes saved edits out of the recording, or a replay with the new file would apply them a second time.
    fn drop_recorded_edits(&mut self, serials: &FxHashSet<u64>) {
        let start = self.history.scene_start().clone();
        let old_length = self.history.scene_bytes().len();
        let (played, ahead) = self.history.scene_bytes().split_at(self.history.scene_bytes_played());
        let played = without_edits(played, serials);
        let ahead = without_edits(ahead, serials);

        // A splice leaves the playback cursor after the bytes that it inserts. The first one replaces all the scene's
        // records. The second changes no byte, and only moves the cursor back to the end of the played ones.
        self.history.splice(start.clone(), old_length, [&played[..], &ahead].concat());
        self.history.splice(start, played.len(), played);
        self.history.note_edit();
    }
}

/// Returns encoded records without the edits that have one of these serials.
fn without_edits(records: &[u8], serials: &FxHashSet<u64>) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut offset = 0;
    while let Some((record, next_offset)) = Record::read(records, offset) {
        let is_dropped = matches!(&record, Record::Edit(Edit::Author { serial, .. }) if serials.contains(serial));
        if !is_dropped {
            kept.extend(&records[offset..next_offset]);
        }
        offset = next_offset;
    }
    kept
}
