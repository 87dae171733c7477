//! What a session does when the game fails: it halts, says why, and offers a way on.

use super::Session;
use super::mode::Halt;
use crate::base::Problems;
use crate::runtime::live;
use crate::runtime::rebuild::Purpose;

/// The last line of a notice that a player may not know what to do about.
pub(super) const SCREENS_HINT: &str = "Shift+F1 opens the mods and the earlier saves.";

impl Session {
    /// Stops the game, and reports why.
    pub(super) fn halt(&mut self, halt: Halt, problems: Problems) {
        let was_halted = self.is_halted();
        let is_script_error = problems.0.iter().any(|problem| !problem.trace.is_empty());
        self.mod_guard.blame(&problems);
        self.mode.set_halt(Some(halt));
        self.reporter.report(problems);
        if was_halted {
            return;
        }
        self.name_the_mods("the game has stopped");
        self.mention_save_copies();
        if is_script_error {
            self.keep_error_replay();
        }
    }

    /// Points to the earlier saves if a mod that is now off may have left a value that the game cannot use.
    pub(super) fn mention_save_copies(&self) {
        if let Some(save) = &self.save
            && save.data().has_keys_from_mod_runs()
            && self.active_mods().is_empty()
        {
            self.reporter.note("the save holds values that were set with mods on. Shift+F1 in the game's window leads to earlier saves");
        }
    }

    /// Leaves a replay of the run in the game's data folder, and says where.
    fn keep_error_replay(&self) {
        let Some(save) = &self.save else { return };
        let folder = save.data_folder().join("replays");
        let was_edited = self.runtime.scene_start.is_patched(&self.runtime.stage());
        let note = match self.history.write_error_replay(&*self.platform.disk, &folder) {
            Ok(path) if was_edited => format!(
                "a replay of this run is at {}, but files were edited during it, so it may take another course",
                path.display()
            ),
            Ok(path) => format!("a replay of this run, for `--replay`, is at {}", path.display()),
            Err(cause) => format!("cannot keep a replay of this run: {cause}"),
        };
        self.reporter.note(&note);
    }

    /// Whether a fault has stopped the game. The next good edit lets it go on.
    pub fn is_halted(&self) -> bool {
        self.mode.halt().is_some()
    }

    /// Hides the problems of a game that still runs.
    pub fn dismiss_problems(&mut self) {
        if !self.is_halted() {
            self.reporter.take_problems();
        }
    }

    /// Returns a line for the window about what is going on, or what F5 would do.
    pub fn notice(&self) -> Option<String> {
        if let Some(rebuild) = self.mode.rebuild() {
            return rebuild.notice();
        }
        if let Some(suspects) = self.suspected_mods() {
            return Some(self.offer_to_drop(&suspects));
        }
        if let Some(stale) = &self.reloader.stale {
            let parts = live::summary(&stale.parts);
            let reason = &stale.reason;
            return Some(format!("Still old: {parts} ({reason}). Press F5 to replay this scene under the new code."));
        }
        if !self.is_halted() {
            return None;
        }
        if matches!(self.mode.halt(), Some(Halt::EarlyQuit)) {
            return Some(format!("The game has quit at once, and mods have changed its save.\n{SCREENS_HINT}"));
        }
        // A save that a mod has changed can stop the game long after the mod is gone.
        let has_save = self.save.as_ref().is_some_and(|save| !save.data().is_empty());
        let paused = "The game is paused. Save a fix, and it goes on.";
        Some(if has_save { format!("{paused}\n{SCREENS_HINT}") } else { paused.into() })
    }

    /// Does what `notice` offers for F5. With nothing on offer, it replays the scene under the present files.
    pub fn apply_pending(&mut self) {
        match self.suspected_mods() {
            Some(suspects) => self.drop_mods(suspects),
            None => self.begin_rebuild(Purpose::Present),
        }
    }
}
