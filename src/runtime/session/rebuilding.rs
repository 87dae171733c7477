//! Starts rebuilds, gives them time, and lets a finished one take the running game's place.

use std::rc::Rc;
use std::time::Duration;

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::Problems;
use crate::runtime::moments::Moments;
use crate::runtime::rebuild::{Outcome, Purpose, Rebuild};
use crate::runtime::{CopyReason, FileEdit, Runtime};
use crate::scene::{Library, Manifest};

impl Session {
    /// Starts a rebuild in place of any rebuild that is under way.
    pub(super) fn begin_rebuild(&mut self, purpose: Purpose) {
        // Dragging the timeline forward only moves the target of the seek that is under way, so that it need not start
        // over.
        if let Mode::Rebuilding { rebuild, .. } = &mut self.mode
            && let (Purpose::Seek(_), Purpose::Seek(target)) = (&rebuild.purpose, &purpose)
            && rebuild.runtime.stage().clock.tick <= *target
        {
            rebuild.purpose = purpose;
            return;
        }
        self.mode.end_rebuild();
        let library = match purpose {
            Purpose::Seek(_) => self.scene_library.clone(),
            _ => Rc::new(self.runtime.stage().library.reloaded(self.reloader.valid.clone())),
        };
        let manifest = library.manifest().map_or_else(|_| self.manifest(), Rc::new);
        self.rebuild_under(library, manifest, purpose);
    }

    /// Starts a rebuild under these files.
    pub(super) fn rebuild_under(&mut self, library: Rc<Library>, manifest: Rc<Manifest>, purpose: Purpose) {
        let start = match self.mode.halt() {
            Some(Halt::Load(start)) => start.as_ref().clone(),
            _ => self.history.scene_start().clone(),
        };
        let mut runtime = match Runtime::new(self.runtime.platform(), library, manifest, start.clone()) {
            Ok(runtime) => runtime,
            Err(problem) => {
                self.reporter.report(problem);
                return;
            }
        };
        self.cancel_search();
        self.undo_previews();
        self.options.prepare_runtime(&mut runtime, self.follows_edits);
        if matches!(purpose, Purpose::Seek(_)) {
            runtime.set_newest_files(self.reloader.valid.clone());
        }

        let mut rebuild = Rebuild::new(purpose, runtime, start, self.position().tick);
        rebuild.moments = self.keeps_moments().then(Moments::default);
        rebuild.saved_serials =
            self.history.saved_serials().chain(self.reloader.saved_serials.iter().copied()).collect();
        self.mode.begin_rebuild(rebuild);
    }

    /// Gives the rebuild, seek or search that is under way about this much time. Returns whether it needs more.
    pub fn advance_rebuild(&mut self, budget: Duration) -> bool {
        match self.mode {
            Mode::Seeking { target } => self.advance_seek(target, budget),
            Mode::Rebuilding { .. } => self.advance_second_runtime(budget),
            Mode::Running | Mode::Halted(_) if self.ticks_to_skip > 0 => self.skip_ticks(budget),
            Mode::Running | Mode::Halted(_) => self.advance_search(budget),
            Mode::Finished { .. } => false,
        }
    }

    fn advance_second_runtime(&mut self, budget: Duration) -> bool {
        let Mode::Rebuilding { rebuild, .. } = &mut self.mode else { return false };
        let Some(outcome) = rebuild.advance(&self.history, budget) else { return true };
        let Some(rebuild) = self.mode.end_rebuild() else { return false };
        self.reporter.request_redraw();
        if let Purpose::DropMod(layer) = rebuild.purpose {
            self.end_replay_without_mod(layer, rebuild, &outcome);
            return false;
        }
        match outcome {
            Outcome::Arrived => self.switch_to(rebuild),
            Outcome::Failed(problems) => self.end_failed_rebuild(rebuild, problems),
        }
        false
    }

    /// Has a rebuild that has ended in an error take over, and halts at the error.
    fn end_failed_rebuild(&mut self, rebuild: Rebuild, problems: Problems) {
        // If the scene cannot even begin under these files, the last good version runs on.
        if !rebuild.has_replayed_anything() {
            self.reporter.report(problems);
            return;
        }
        self.switch_to(rebuild);
        self.halt(Halt::Script, problems);
    }

    /// Makes a rebuild's runtime the running game, and its records the scene's history. If that changes the save, a
    /// copy of the old save is kept.
    pub(super) fn switch_to(&mut self, mut rebuild: Rebuild) {
        // The player has already seen and heard the replayed output, unless the scene never loaded before.
        let is_first_load = self.mode.has_failed_to_load();
        if !is_first_load {
            rebuild.runtime.discard_output();
        }

        let has_moved_in_time = rebuild.seek_target().is_some() && !self.history.is_at(rebuild.bytes_replayed);
        self.history.splice(rebuild.start.clone(), rebuild.bytes_replayed, rebuild.new_records);
        // The ticks that lie ahead are kept, and stepping forward plays them, until the player takes over.
        if has_moved_in_time || self.playback.is_looping() {
            self.history.play_back();
        }

        self.runtime = rebuild.runtime;
        self.save.keep_copy_before(&self.runtime.stage().save, CopyReason::Rewind);
        self.sounds.extend_from_slice(self.runtime.lasting_sounds());
        self.moments = rebuild.moments.unwrap_or_default();
        self.before_previews = None;
        self.mode = Mode::Running;
        self.reloader.old_parts.clear();
        self.devices.mark_missed();

        if !matches!(rebuild.purpose, Purpose::Seek(_)) {
            self.scene_library = self.runtime.stage().library.clone();
            self.reloader.valid = self.scene_library.files.clone();
            let changes = self.reloader.valid.changes_from(&self.files_before_scene);
            self.history.begin_scene_under(FileEdit { changes, saved_serials: Vec::new() });
            self.history.drop_edits_ahead(&rebuild.saved_serials);
            self.reporter.note("reloaded, by replaying the scene");
        }
        self.deliver_output();
    }
}
