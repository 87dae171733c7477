//! What a session does when the game fails: it halts, says why, and offers a way on.

use std::rc::Rc;

use super::Session;
use super::lockout::MODDED_SAVE_NOTE;
use super::mode::Halt;
use crate::base::Problems;
use crate::runtime::notice::Notice;
use crate::runtime::rebuild::Purpose;

impl Session {
    /// Stops the game, and reports why. Unless the game was halted already, it also names the mods that are on, and
    /// writes a replay of a script's error.
    pub(super) fn halt(&mut self, halt: Halt, problems: Problems) {
        let was_halted = self.is_halted();
        // Only an error from a running script has a stack trace.
        let is_script_error = problems.0.iter().any(|problem| !problem.trace.is_empty());
        self.mod_guard.blame(&problems);
        if let Some(problem) = problems.0.iter().rfind(|problem| !problem.trace.is_empty()) {
            self.stop_at_error(&problem.message);
        }
        self.mode.set_halt(Some(halt));
        self.playback.drop_steps();
        self.reporter.report(problems);
        if was_halted {
            return;
        }
        self.name_the_mods("the game has stopped");
        if self.active_mods().is_empty() && self.save.data().has_keys_from_mod_runs() {
            self.reporter.note(MODDED_SAVE_NOTE);
        }
        if is_script_error {
            self.keep_error_replay();
        }
    }

    /// Leaves a replay of the run in the game's data folder, and says where.
    fn keep_error_replay(&self) {
        let Some(data_folder) = self.save.data_folder() else { return };
        let folder = data_folder.join("replays");
        let note = match self.history.write_error_replay(&*self.platform.disk, &folder) {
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

    /// Returns some lines for the window about what is going on, and what F5 would do.
    pub fn notice(&self) -> Option<String> {
        self.current_notice().map(|notice| notice.to_string())
    }

    fn current_notice(&self) -> Option<Notice<'_>> {
        if let Some(rebuild) = self.mode.rebuild() {
            return rebuild.notice();
        }
        if let Some(total) = self.options.seek
            && self.ticks_to_skip > 0
        {
            return Some(Notice::Replaying { percent: (total - self.ticks_to_skip) * 100 / total });
        }
        let still_old = Some(&self.reloader.old_parts[..]).filter(|parts| !parts.is_empty()).map(Notice::StillOld);
        let Some(halt) = self.mode.halt() else { return still_old };
        if let Some(layer) = self.mod_guard.blamed_layer {
            return Some(Notice::ModFailed { layer, name: &self.reloader.latest.layers()[layer].name });
        }
        // Old code means that the user is editing the game. F5 should then rebuild the scene, and not drop the mods.
        if still_old.is_some() {
            return still_old;
        }

        let names = self.active_mods();
        let has_quit = matches!(halt, Halt::EarlyQuit);
        Some(if !names.is_empty() {
            Notice::StoppedWithMods { names, has_quit }
        } else if has_quit {
            Notice::QuitWithModdedSave
        } else {
            Notice::Stopped {
                has_save: !self.save.data().is_empty(),
                stays_paused: self.playback.is_paused,
                was_edited: !Rc::ptr_eq(&self.scene_library, &self.runtime.stage().library),
            }
        })
    }

    /// Does what `notice` offers for F5. With nothing on offer, it replays the scene under the newest files.
    pub fn apply_pending(&mut self) {
        let is_dropping_mod = self.mode.rebuild().is_some_and(|rebuild| matches!(rebuild.purpose, Purpose::DropMod(_)));
        match self.current_notice() {
            Some(Notice::ModFailed { layer, .. }) => self.drop_mod(layer),
            Some(Notice::StoppedWithMods { .. }) => {
                let all_mods = (1..self.files().layers().len()).collect();
                self.restart_without(all_mods);
            }
            // A second press must not cancel the replay that the first has started.
            _ if is_dropping_mod => {}
            _ => self.begin_rebuild(Purpose::Present),
        }
    }
}
