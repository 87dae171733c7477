//! Starts rebuilds, gives them time, and lets a finished one take the running game's place.

use std::rc::Rc;
use std::time::Duration;

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::Problems;
use crate::runtime::moments::Moments;
use crate::runtime::rebuild::{Outcome, Purpose, Rebuild};
use crate::runtime::{CopyReason, Runtime};
use crate::scene::{Library, Manifest};

impl Session {
    /// Starts a rebuild with the running game's files, in place of any rebuild that is under way.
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
        self.abandon_rebuild();
        let library = self.runtime.stage().library.clone();
        self.rebuild_under(library, self.manifest(), purpose);
    }

    /// Starts a rebuild under these files.
    pub(super) fn rebuild_under(&mut self, library: Rc<Library>, manifest: Rc<Manifest>, purpose: Purpose) {
        let start = match self.mode.halt() {
            Some(Halt::Load(start)) => start.as_ref().clone(),
            _ => self.history.scene_start().clone(),
        };
        let runtime = match Runtime::new(self.runtime.platform(), library, manifest, start.clone()) {
            Ok(runtime) => runtime,
            Err(problem) => {
                self.reporter.report(problem);
                return;
            }
        };
        self.cancel_search();
        self.undo_previews();
        self.options.prepare_runtime(&runtime);

        let mut rebuild = Rebuild::new(purpose, runtime, start, self.position().tick);
        rebuild.moments = self.options.has_overlay.then(Moments::default);
        self.mode.begin_rebuild(rebuild);
    }

    /// Stops the rebuild that is under way. If it was for an edit, that edit is patched in as far as it can be.
    pub(super) fn abandon_rebuild(&mut self) {
        if let Some(Rebuild { purpose: Purpose::Edit(update), .. }) = self.mode.end_rebuild() {
            self.patch(*update, Some("replaying was interrupted".into()));
        }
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
            Outcome::Diverged(reason) => match rebuild.purpose {
                Purpose::Edit(update) => self.patch(*update, Some(reason)),
                Purpose::Present | Purpose::DropMod(_) | Purpose::Seek(_) => self.switch_to(rebuild),
            },
            Outcome::Failed(problems) => self.end_failed_rebuild(rebuild, problems),
        }
        false
    }

    /// Reports a rebuild that has ended in an error. One for an edit falls back to a patch. Any other takes over, and
    /// halts at the error.
    fn end_failed_rebuild(&mut self, mut rebuild: Rebuild, problems: Problems) {
        // If the scene cannot even begin under these files, the last good version runs on.
        if !rebuild.has_replayed_anything() {
            self.reporter.report(problems);
            return;
        }
        rebuild.has_failed = true;
        if let Purpose::Edit(update) = rebuild.purpose {
            self.patch(*update, Some("replaying ends in an error".into()));
            self.reporter.report(problems);
        } else {
            self.switch_to(rebuild);
            self.halt(Halt::UnfinishedWork, problems);
        }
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

        let previous = std::mem::replace(&mut self.runtime, rebuild.runtime);
        self.save.keep_copy_before(&self.runtime.stage().save, CopyReason::Rewind);
        self.sounds.extend_from_slice(self.runtime.lasting_sounds());
        self.moments = rebuild.moments.unwrap_or_default();
        self.before_previews = None;
        self.mode = Mode::Running;
        self.reloader.stale = None;
        self.devices.mark_missed();

        match &rebuild.purpose {
            Purpose::Edit(update) => {
                self.reporter.note(&format!("reloaded {}, by replaying the scene", update.changed_names()));
            }
            Purpose::Present | Purpose::DropMod(_) => self.reporter.note("reloaded, by replaying the scene"),
            Purpose::Seek(_) => {}
        }
        let is_reload = !is_first_load && !matches!(rebuild.purpose, Purpose::Seek(_));
        let announced = if is_reload { self.runtime.announce_edits_since(&previous) } else { Ok(()) };
        self.deliver_output();
        if let Err(problem) = announced {
            self.halt(Halt::UnfinishedWork, problem.into());
        } else if is_reload && self.options.has_overlay && !rebuild.has_failed {
            // What `on_reload` has done is not in the recording.
            self.moments.pin(&self.runtime, self.history.scene_bytes_played());
        }
    }
}
