//! Keeps the save on disk in step with the game, lets the player go back to a copy, and ends the run.

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::{Diagnostic, Result};
use crate::files::Files;
use crate::runtime::save::{CopyReason, ModSet, SaveCopy};
use crate::stage::SaveData;

/// Why a run is ending.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The player or the system has closed the game.
    Closed,
    /// The session is over by itself, or has run the ticks that the command line asked for.
    Over,
}

impl Session {
    /// Tells the save which mods the game is about to run with, so that it keeps a copy if they are new.
    pub(super) fn note_mods(&mut self, files: &Files) {
        if let Some(save) = &mut self.save {
            save.set_mods(ModSet::of(files), &mut self.reporter);
        }
    }

    /// Hands the game's save to the disk. While the game only shows its recorded past, the disk keeps the present.
    pub(super) fn store_save(&mut self) {
        let Some(save) = &mut self.save else { return };
        let stage = self.runtime.stage();
        if !self.history.is_playing_back() {
            save.update(&stage.save, &mut self.reporter);
        }
        // A tool that waits for a printed line can then read `save.ron` itself, where that costs the game little.
        let has_started_write = save.poll(&mut self.reporter);
        if has_started_write && !stage.output.printed.is_empty() {
            save.await_small_write(&mut self.reporter);
        }
    }

    /// Keeps a copy of the save if a rewind or a rebuild has given the game another, which will take its place.
    pub(super) fn keep_save_before_rewind(&mut self) {
        if let Some(save) = &mut self.save
            && *save.data() != self.runtime.stage().save
        {
            save.keep_copy(CopyReason::Rewind);
        }
    }

    /// Returns the earlier saves that the player can go back to, newest first.
    pub fn save_copies(&mut self) -> Vec<SaveCopy> {
        self.save.as_mut().map(|save| save.copies(&mut self.reporter)).unwrap_or_default()
    }

    pub fn read_save_copy(&self, copy: &SaveCopy) -> Result<SaveData> {
        self.save.as_ref().ok_or_else(|| Diagnostic::new("this run has no save"))?.read_copy(copy)
    }

    /// Begins the run again with an earlier save, and with `new_files` if there are any.
    pub fn restart_from_copy(&mut self, copy: &SaveCopy, new_files: Option<Files>) -> Result<()> {
        let data = self.read_save_copy(copy)?;
        self.replace_save(&data);
        match new_files {
            Some(files) => self.restart_with(files),
            None => self.restart(self.reloader.latest.clone(), self.reloader.mods_off()),
        }
    }

    /// Ends the scene, and then puts `data` in place of the save. The one that it replaces is kept as a copy.
    pub(super) fn replace_save(&mut self, data: &SaveData) {
        self.end_scene();
        if let Some(save) = &mut self.save
            && save.data() != data
        {
            save.keep_copy(CopyReason::Restore);
            self.runtime.stage_mut().save = data.clone();
            self.store_save();
        }
    }

    /// Calls `on_destroy` in the scripts of the scene in play, also if the game is halted or rewound, and stores what
    /// they save. A second call does nothing.
    pub(super) fn end_scene(&mut self) {
        self.mode.end_rebuild();
        self.history.go_live();
        let ended = self.runtime.vm().end_scene();
        self.deliver_output();
        if let Err(problems) = ended {
            self.halt(Halt::UnfinishedWork, problems);
        }
    }

    /// Ends the run, and waits until the save is on disk. A second call does nothing.
    ///
    /// Scripts hear `on_destroy`, unless the run was merely cut off at some tick while all was well.
    pub fn finish(&mut self, ending: Ending) {
        if matches!(self.mode, Mode::Finished { .. }) {
            return;
        }
        if ending == Ending::Closed || self.wants_quit() || self.is_halted() {
            self.end_scene();
        }
        let mut has_failed = self.is_halted();
        if let Some(save) = &mut self.save
            && let Err(problem) = save.finish(&mut self.reporter)
        {
            self.reporter.report_last(&problem);
            has_failed = true;
        }
        self.mode = Mode::Finished { has_failed };
    }

    /// Whether the run has finished in an error, or with a save that could not be written.
    pub fn has_failed(&self) -> bool {
        matches!(self.mode, Mode::Finished { has_failed: true })
    }
}
