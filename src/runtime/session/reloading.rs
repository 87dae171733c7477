//! Applies saved edits to the running game, and records each at the tick where it takes effect.
//!
//! That is the present tick, with two exceptions. An edit during a loop takes effect at the loop's start, and the fix
//! for an error just before the tick that failed.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::Problems;
use crate::files::Files;
use crate::runtime::FileEdit;
use crate::runtime::live::Report;
use crate::runtime::rebuild::Purpose;
use crate::runtime::reloader::{check_changed_files, files_to_blame, list_of_names};

impl Session {
    /// Reads the files again, and applies what has changed. Unchanged content does nothing.
    pub fn reload(&mut self) {
        match self.reloader.rescan() {
            Ok(Some(latest)) => self.take_files(latest),
            Ok(None) => {}
            Err(problem) => self.reporter.report(problem),
        }
    }

    /// Makes these the latest files, and applies all of them that are valid.
    pub(super) fn take_files(&mut self, latest: Files) {
        // A seek or a rebuild that is under way is abandoned here, and started again at the end.
        let seek_target = self.mode.seek_target();
        let was_replaying = self.mode.end_rebuild().is_some_and(|rebuild| matches!(rebuild.purpose, Purpose::Present));
        if matches!(self.mode, Mode::Seeking { .. }) {
            self.mode = Mode::Running;
        }
        self.cancel_search();
        self.undo_previews();
        self.reloader.latest = latest;
        self.history.note_edit();
        self.reporter.request_redraw();

        let earlier_problems = self.reporter.take_problems();
        let (files, mod_problems) = self.reloader.without_broken_mods();
        self.reporter.report(mod_problems);
        // A mod that has been fixed comes back on. Noting the mods keeps a copy of the save, so it is done only if
        // their list has changed, and not for each edit to a mod.
        if files.mod_names() != self.active_mods() {
            self.save.note_mods(&files, &mut self.reporter);
        }
        if matches!(self.mode.halt(), Some(Halt::Load(_) | Halt::Departure | Halt::EarlyQuit)) {
            self.load_again(files);
            return;
        }

        if !self.apply_where_it_belongs(&files) && self.is_halted() {
            // The error that stopped the game still stands. Errors from scripts are those with a stack trace.
            let script_errors = earlier_problems.into_iter().filter(|problem| !problem.trace.is_empty());
            self.reporter.show_again(script_errors);
        }
        match seek_target {
            Some(tick) => self.begin_seek(tick),
            None if was_replaying => self.begin_rebuild(Purpose::Present),
            None => {}
        }
    }

    /// Begins the scene again under new files, as there is no running game to keep.
    fn load_again(&mut self, files: Files) {
        let library = Rc::new(self.runtime.stage().library.reloaded(files));
        let manifest = match library.manifest() {
            Ok(manifest) => Rc::new(manifest),
            Err(problems) => {
                self.reporter.report(problems);
                return;
            }
        };
        // The manifest may have been the broken file, and it names the save and the first scene.
        if self.mode.has_failed_to_load() && self.history.is_before_first_tick() && self.options.replay.is_none() {
            if self.options.uses_save() && self.save.connect(&self.platform, &library.files, &mut self.reporter) {
                self.save.note_mods(&library.files, &mut self.reporter);
                self.mod_guard.first_save = self.save.data();
                self.adopt_connected_save();
            }
            // What the failed start did to the save is dropped with it.
            let start = self.options.first_start(&manifest, self.mod_guard.first_save.clone());
            self.mode.set_halt(Some(Halt::Load(start.into())));
        }
        self.rebuild_under(library, manifest, Purpose::Present);
        self.advance_rebuild(Duration::MAX);
    }

    /// Applies the valid part of `files` at the tick where it belongs. Returns whether there was any.
    fn apply_where_it_belongs(&mut self, files: &Files) -> bool {
        let present = self.position();
        let is_halted = self.is_halted();
        let target = match &self.playback.looped {
            Some(ticks) => ticks.start,
            None if is_halted => present.tick.saturating_sub(1),
            None => return self.apply_valid(files),
        };

        let stayed = self.snapshot_of_present();
        let was_playing_back = self.history.is_playing_back();
        let mode = std::mem::take(&mut self.mode);
        let has_arrived = self.replay_in_silence_to(target);
        if !has_arrived {
            self.runtime.restore(&stayed);
            self.history.move_to(present.offset);
        }
        if !self.apply_valid(files) {
            self.runtime.restore(&stayed);
            self.history.move_to(present.offset);
            self.mode = mode;
            return false;
        }

        if has_arrived && !self.is_halted() {
            self.history.play_back();
            if !self.playback.is_looping() && present.tick > target {
                self.run_next_tick(Vec::new());
            } else if self.playback.is_looping() && self.playback.is_paused {
                self.begin_seek(present.tick);
            }
        }
        if !was_playing_back && self.history.is_at_end() && !self.playback.is_looping() {
            self.history.go_live();
        }
        true
    }

    /// Applies the newest files, with each broken one put back to its last good version, and reports those. Returns
    /// whether that has changed anything.
    fn apply_valid(&mut self, newest: &Files) -> bool {
        // Each failed try puts more files back, until the remaining changes are valid or none is left.
        let mut broken = BTreeSet::new();
        loop {
            let files = newest.with_reverted(&self.reloader.valid, &broken);
            let changed = files.changes_since(&self.reloader.valid);
            if changed.is_empty() {
                if broken.is_empty() {
                    self.reporter.note("the files are back to the version that is running");
                }
                return false;
            }

            let library = self.runtime.stage().library.clone();
            let checked = check_changed_files(&library, &library.reloaded(files.clone()), &changed);
            match checked.and_then(|()| self.record_files(files)) {
                Ok(report) => {
                    self.reporter.note(&format!("reloaded {}", list_of_names(&changed)));
                    self.announce(report);
                    return true;
                }
                Err(problems) => {
                    broken.extend(files_to_blame(&problems, changed, newest));
                    self.reporter.report(problems);
                }
            }
        }
    }

    /// Brings a game that has been rewound to before an edit to the newest valid files. Call it before the game takes
    /// a new course: a tick with the player's input, a pass of a loop, or an edit in the overlay.
    pub(super) fn catch_up_with_files(&mut self) {
        let library = self.runtime.stage().library.clone();
        if self.reloader.up_to_date.ptr_eq(&Rc::downgrade(&library)) || self.is_halted() {
            return;
        }
        self.reloader.up_to_date = Rc::downgrade(&library);
        if !self.reloader.valid.changes_since(&library.files).is_empty() {
            self.undo_previews();
            match self.record_files(self.reloader.valid.clone()) {
                Ok(report) => self.announce(report),
                Err(problems) => self.reporter.report(problems),
            }
        }
    }

    /// Brings the game to these files, and records that. If they are broken, it fails and changes nothing.
    fn record_files(&mut self, files: Files) -> Result<Report, Problems> {
        let changes = files.changes_from(&self.runtime.stage().library.files);
        let saved_serials =
            self.runtime.applied_serials().filter(|serial| self.reloader.saved_serials.contains(serial)).collect();
        let edit = FileEdit { changes, saved_serials };
        self.runtime.set_newest_files(files.clone());
        let result = self.runtime.edit_files(&edit);
        if result.is_ok() {
            self.reloader.valid = files;
            self.reloader.up_to_date = Rc::downgrade(&self.runtime.stage().library);
            self.moments.drop_after(self.history.scene_bytes_played());
            self.history.insert_file_edit(edit, &self.reloader.saved_serials);
        }
        self.runtime.set_newest_files(self.reloader.valid.clone());
        result
    }

    /// Shows what an edit has printed, left old or made fail.
    fn announce(&mut self, report: Report) {
        for problem in self.assets().reload_problems() {
            self.reporter.report(problem);
        }
        self.reloader.old_parts = report.old_parts;
        self.deliver_output();
        if let Some(notice) = self.notice() {
            self.reporter.note(&notice);
        }
        if report.problems.0.is_empty() {
            // A seek would otherwise have to make the edit again.
            self.moments.take_after_edit(&self.runtime, self.history.scene_bytes_played());
        } else {
            self.halt(Halt::Script, report.problems);
        }
    }
}
