//! Makes sure that no mod can lock a player out: when the game fails or quits at once with mods on, the session names
//! them and offers to go without.

use std::rc::Rc;

use super::Session;
use super::mode::Halt;
use crate::base::Diagnostic;
use crate::runtime::mod_guard::{NO_MODS_HINT, quoted_list};
use crate::runtime::rebuild::{Outcome, Purpose, Rebuild};
use crate::scene::{Library, Manifest};

/// What to say when a game with no mod on stops, and a value that a mod has left in its save may be the cause.
pub(super) const MODDED_SAVE_NOTE: &str =
    "the save holds values that were set with mods on. Shift+F1 in the game's window leads to earlier saves";

impl Session {
    /// Returns the names of the mods that the game is running with.
    pub fn active_mods(&self) -> Vec<String> {
        self.runtime.stage().library.files.mod_names()
    }

    /// Sends a note that `event`, such as "the game has stopped", happened with mods on, and names them. With no mod
    /// on, it does nothing.
    pub fn name_the_mods(&self, event: &str) {
        let mods = self.active_mods();
        if !mods.is_empty() {
            let names = quoted_list(&mods);
            self.reporter.note(&format!("{event} with mods on: {names}. {NO_MODS_HINT}"));
        }
    }

    /// Handles a game that has quit by itself soon after its start, if a mod may be the cause. It says so in a note. If
    /// there is a window, it also cancels the quit and halts, so that the player can switch the mods off.
    pub(super) fn catch_early_quit(&mut self) {
        if !self.wants_quit() || !self.mod_guard.is_quit_unasked() || self.history.is_playing_back() {
            return;
        }
        if !self.active_mods().is_empty() {
            self.name_the_mods("the game has quit at once");
        } else if self.runtime.stage().clock.tick == 0 && self.mod_guard.first_save.has_keys_set_by_mods() {
            // The mod is gone, but a value that it left in the save may be what makes the game quit.
            self.reporter.note(MODDED_SAVE_NOTE);
        } else {
            return;
        }

        if self.options.has_player {
            self.runtime.stage_mut().output.quit = false;
            self.reporter.request_redraw();
            if !self.is_halted() {
                self.mod_guard.blamed_layer = None;
                self.mode.set_halt(Some(Halt::EarlyQuit));
            }
        }
    }

    /// Switches the mod at this layer off for this run, and goes on.
    pub(super) fn drop_mod(&mut self, layer: usize) {
        match self.files_for_replay_without(layer) {
            Some((library, manifest)) => self.rebuild_under(library, manifest, Purpose::DropMod(layer)),
            None => self.restart_without(vec![layer]),
        }
    }

    /// Returns the library and the manifest without one mod, for a rebuild that keeps the player's place in the scene.
    /// Returns `None` if the player has not begun to play, or if the scene cannot load without that mod.
    fn files_for_replay_without(&self, layer: usize) -> Option<(Rc<Library>, Rc<Manifest>)> {
        if self.mod_guard.is_starting() {
            return None;
        }
        let library = Library::new(self.reloader.valid.with_mod_disabled(layer));
        let manifest = library.manifest().ok()?;
        library.scene(&self.history.scene_start().scene).ok()?;
        Some((library.into(), manifest.into()))
    }

    /// Ends the rebuild that `drop_mod` started. The same input can have another result without the mod. So the rebuilt
    /// game takes over only if its save has all the game's values that the player's save has. Otherwise the run
    /// restarts, with the player's save.
    pub(super) fn end_replay_without_mod(&mut self, layer: usize, rebuild: Rebuild, outcome: &Outcome) {
        let keeps_progress = self.runtime.stage().save.are_game_values_in(&rebuild.runtime.stage().save);
        if !matches!(outcome, Outcome::Arrived) || !keeps_progress {
            self.restart_without(vec![layer]);
            return;
        }
        let files = rebuild.runtime.stage().library.files.clone();
        self.reloader.switch_off_mod(layer);
        // The errors on screen came from the run with the mod.
        self.reporter.take_problems();
        self.save.note_mods(&files, &mut self.reporter);
        self.switch_to(rebuild);
    }

    /// Restarts the run without the mods at these layers, and without those that are off already. Warns if the save
    /// still lacks values that a mod has erased.
    pub(super) fn restart_without(&mut self, mut layers: Vec<usize>) {
        // The player has no progress to lose yet, so the save can go back to how it was before the mods ran.
        if self.mod_guard.is_starting() {
            let first_save = self.mod_guard.first_save.clone();
            self.replace_save(&first_save);
        }
        layers.extend(self.reloader.mods_off());
        if let Err(problem) = self.restart(self.reloader.latest.clone(), layers) {
            self.reporter.report(problem);
        }
        if self.save.lacks_what_a_mod_removed(&self.mod_guard.first_save) {
            let problem = Diagnostic::new("a mod has erased values from the save");
            self.reporter.report(problem.help("Shift+F1 leads to the earlier saves, which still have them").warning());
        }
    }
}
