//! Ends a run, or restarts it from an earlier save. Both first end the scene, so that its scripts can save in
//! `on_destroy`.

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::Result;
use crate::files::Files;
use crate::runtime::save::{CopyReason, SaveCopy};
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
    /// Begins the run again with an earlier save, and with `new_files` if there are any.
    pub fn restart_from_copy(&mut self, copy: &SaveCopy, new_files: Option<Files>) -> Result<()> {
        let data = self.save.read_copy(copy)?;
        self.replace_save(&data);
        match new_files {
            Some(files) => self.restart_with(files),
            None => self.restart(self.reloader.latest.clone(), self.reloader.mods_off()),
        }
    }

    /// Ends the scene, and then puts `data` in place of the save. The one that it replaces is kept as a copy.
    pub(super) fn replace_save(&mut self, data: &SaveData) {
        self.end_scene();
        self.save.keep_copy_before(data, CopyReason::Restore);
        self.runtime.stage_mut().save = data.clone();
        self.store_save();
    }

    /// Calls `on_destroy` in the scripts of the scene in play, also if the game is halted or rewound, and stores what
    /// they save. A second call does nothing.
    pub(super) fn end_scene(&mut self) {
        self.mode.end_rebuild();
        self.undo_previews();
        // The save is not stored during playback, so that has to end first.
        self.history.go_live();
        let ended = self.runtime.vm().end_scene();
        self.deliver_output();
        if let Err(problems) = ended {
            self.halt(Halt::Script, problems);
        }
    }

    /// Ends the run, and waits until the save is on disk. A second call does nothing.
    ///
    /// It calls the scripts' `on_destroy`, except for `Ending::Over` in a game that has neither quit nor halted. Such a
    /// run was merely cut off at some tick.
    pub fn finish(&mut self, ending: Ending) {
        if matches!(self.mode, Mode::Finished { .. }) {
            return;
        }
        if ending == Ending::Closed || self.wants_quit() || self.is_halted() {
            self.end_scene();
        }
        let mut has_failed = self.is_halted();
        if let Err(problem) = self.save.finish(&mut self.reporter) {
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
