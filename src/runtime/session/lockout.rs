//! Makes sure that no mod can lock a player out: when the game fails or quits at once with mods on, the session names
//! them and offers to go without.

use std::rc::Rc;

use super::Session;
use super::mode::Halt;
use crate::runtime::mod_guard::quoted_list;
use crate::runtime::rebuild::Purpose;
use crate::scene::Library;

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

    /// Names the mods if the game has quit before the player could do anything. A window then stays open.
    pub(super) fn catch_early_quit(&mut self) {
        let is_early_quit = self.wants_quit() && self.mod_guard.is_starting() && !self.history.is_playing_back();
        if !is_early_quit || self.active_mods().is_empty() {
            return;
        }
        self.name_the_mods("the game has quit at once");
        if self.options.has_player {
            self.runtime.stage_mut().output.quit = false;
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
        format!("{offer}\nShift+F1 opens the mods and the earlier saves.")
    }

    /// Switches mods off for this run, and goes on.
    pub(super) fn drop_mods(&mut self, suspects: Suspects) {
        let mut mods_off = self.reloader.mods_off();
        match suspects {
            Suspects::One(layer) if self.replay_without(layer) => return,
            Suspects::One(layer) => mods_off.push(layer),
            Suspects::All => mods_off.extend(1..self.reloader.latest.layers().len()),
        }
        // The player has earned nothing yet, so whatever the mods have done to the save can be taken back.
        if self.mod_guard.is_starting() {
            let first_save = self.mod_guard.first_save.clone();
            self.replace_save(&first_save);
        }
        if let Err(problem) = self.restart(self.reloader.latest.clone(), mods_off) {
            self.reporter.report(problem);
        }
    }

    /// Starts to rebuild the present moment without one mod, so that the player keeps their place. Returns false if
    /// there is no place to keep, or if the scene needs that mod.
    fn replay_without(&mut self, layer: usize) -> bool {
        if self.mod_guard.is_starting() {
            return false;
        }
        let library = Rc::new(Library::new(self.runtime.stage().library.files.with_mod_disabled(layer)));
        let Ok(manifest) = library.manifest() else { return false };
        if library.scene(&self.history.scene_start().scene).is_err() {
            return false;
        }
        // If this does not get the game going either, the next offer is to drop all mods.
        self.mod_guard.blamed_layer = None;
        self.reloader.switch_off_mod(layer);
        self.reporter.take_problems();
        self.note_mods(&library.files);
        self.rebuild_under(library, manifest.into(), Purpose::Present);
        true
    }
}
