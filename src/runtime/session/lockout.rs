//! Makes sure that no mod can lock a player out: when the game fails or quits at once with mods on, the session names
//! them and offers to go without.

use std::rc::Rc;

use super::Session;
use super::faults::SCREENS_HINT;
use super::mode::Halt;
use crate::base::Diagnostic;
use crate::runtime::CopyReason;
use crate::runtime::mod_guard::quoted_list;
use crate::runtime::rebuild::{Outcome, Purpose, Rebuild};
use crate::scene::{Library, Manifest};

/// The mods that may have stopped the game.
pub enum Suspects {
    /// The error lies in a file of the mod at this layer.
    One(usize),
    /// It lies in the game's own files, or nowhere, but any mod can cause that.
    All,
}

impl Session {
    /// Returns the names of the mods that the game is running with.
    pub fn active_mods(&self) -> Vec<String> {
        self.runtime.stage().library.files.mod_names()
    }

    /// Says that `event` has happened with mods on, and names them. With no mod on, it says nothing.
    pub fn name_the_mods(&self, event: &str) {
        let mods = self.active_mods();
        if !mods.is_empty() {
            let names = quoted_list(&mods);
            self.reporter.note(&format!("{event} with mods on: {names}. `--no-mods` starts it without installed mods"));
        }
    }

    /// Names the mods if the game has quit before the player could play. A window then stays open.
    pub(super) fn catch_early_quit(&mut self) {
        if !self.wants_quit() || !self.mod_guard.is_quit_unasked() || self.history.is_playing_back() {
            return;
        }
        if !self.active_mods().is_empty() {
            self.name_the_mods("the game has quit at once");
        } else if self.runtime.stage().clock.tick == 0 && self.mod_guard.first_save.has_keys_set_by_mods() {
            // The mod is gone, but a value that it left in the save may be what makes the game quit.
            self.mention_save_copies();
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

    /// Returns the mods that F5 would drop, if the game is halted and has any.
    pub(super) fn suspected_mods(&self) -> Option<Suspects> {
        if !self.is_halted() || self.active_mods().is_empty() {
            return None;
        }
        match self.mod_guard.blamed_layer {
            Some(layer) => Some(Suspects::One(layer)),
            // An edit has left some code old, so the user is an author, and F5 keeps its job of rebuilding the scene.
            None if self.reloader.stale.is_some() => None,
            None => Some(Suspects::All),
        }
    }

    /// Returns the window's text that offers to drop these mods.
    pub(super) fn offer_to_drop(&self, suspects: &Suspects) -> String {
        let offer = match suspects {
            Suspects::One(layer) => {
                format!("Press F5 to go on without the mod `{}`.", self.reloader.latest.layers()[*layer].name)
            }
            Suspects::All => {
                let event = if matches!(self.mode.halt(), Some(Halt::EarlyQuit)) { "quit at once" } else { "stopped" };
                let names = quoted_list(&self.active_mods());
                format!("The game has {event} with mods on: {names}.\nPress F5 to start without mods.")
            }
        };
        format!("{offer}\n{SCREENS_HINT}")
    }

    /// Switches mods off for this run, and goes on.
    pub(super) fn drop_mods(&mut self, suspects: Suspects) {
        match suspects {
            Suspects::One(layer) => match self.files_for_replay_without(layer) {
                Some((library, manifest)) => self.rebuild_under(library, manifest, Purpose::DropMod(layer)),
                None => self.restart_without(vec![layer]),
            },
            Suspects::All => self.restart_without((1..self.reloader.latest.layers().len()).collect()),
        }
    }

    /// Returns what to replay the scene under, so that the player keeps their place without one mod. Returns `None` if
    /// there is no place to keep, or if the scene needs that mod.
    fn files_for_replay_without(&self, layer: usize) -> Option<(Rc<Library>, Rc<Manifest>)> {
        if self.mod_guard.is_starting() {
            return None;
        }
        let library = Library::new(self.runtime.stage().library.files.with_mod_disabled(layer));
        let manifest = library.manifest().ok()?;
        library.scene(&self.history.scene_start().scene).ok()?;
        Some((library.into(), manifest.into()))
    }

    /// Lets the replay without a mod take over, if it has earned all that the player has. The same keys can do something
    /// else without the mod; the run then starts again, with the save that the player has.
    pub(super) fn end_replay_without_mod(&mut self, layer: usize, rebuild: Rebuild, outcome: &Outcome) {
        let keeps_progress = self.runtime.stage().save.are_game_values_in(&rebuild.runtime.stage().save);
        if !matches!(outcome, Outcome::Arrived) || !keeps_progress {
            self.restart_without(vec![layer]);
            return;
        }
        let files = rebuild.runtime.stage().library.files.clone();
        self.reloader.switch_off_mod(layer);
        self.reporter.take_problems();
        self.note_mods(&files);
        self.switch_to(rebuild);
    }

    /// Begins the run again without the mods at these layers.
    fn restart_without(&mut self, mut layers: Vec<usize>) {
        // The player has earned nothing yet, so whatever the mods have done to the save in this run can be taken back.
        if self.mod_guard.is_starting() {
            let first_save = self.mod_guard.first_save.clone();
            self.replace_save(&first_save);
        }
        layers.extend(self.reloader.mods_off());
        if let Err(problem) = self.restart(self.reloader.latest.clone(), layers) {
            self.reporter.report(problem);
        }
        self.warn_of_removed_values();
    }

    /// Points to the earlier saves if a mod has removed a value that the run has now begun without.
    fn warn_of_removed_values(&mut self) {
        let copies = self.save_copies();
        let Some(copy) = copies.iter().find(|copy| copy.reason == CopyReason::RemovalByMod) else { return };
        let Ok(before) = self.read_save_copy(copy) else { return };
        if before.keys().any(|key| self.mod_guard.first_save.get(key).is_none()) {
            let problem = Diagnostic::new("a mod has erased values from the save");
            self.reporter.report(problem.help("Shift+F1 leads to the earlier saves, which still have them").warning());
        }
    }
}
