//! What a session does when the game fails: it halts, says why, and offers a way on.

use std::rc::Rc;

use super::Session;
use super::mode::Halt;
use crate::base::Problems;
use crate::runtime::live;
use crate::runtime::rebuild::Purpose;
use crate::scene::Library;

impl Session {
    /// Stops the game, and reports why.
    pub(super) fn halt(&mut self, halt: Halt, problems: Problems) {
        let mut sources = problems.0.iter().filter_map(|problem| problem.place.source());
        if let Some(in_mod) = sources.find(|source| source.layer > 0) {
            self.blamed_mod = Some(in_mod.layer);
            self.reloader.stale = None;
        }
        let is_script_error = problems.0.iter().any(|problem| !problem.trace.is_empty());
        self.mode.set_halt(Some(halt));
        self.reporter.report(problems);
        if is_script_error {
            self.keep_error_replay();
        }
    }

    /// Leaves a replay of the run in the game's data folder, and says where.
    fn keep_error_replay(&self) {
        let Some(folder) = self.options.data_folder(&self.platform, &self.reloader.latest, &self.manifest()) else {
            return;
        };
        let was_edited = self.runtime.scene_start.is_patched(&self.runtime.stage());
        let note = match self.history.write_error_replay(&*self.platform.disk, &folder.join("replays")) {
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
        if let Some(layer) = self.blamed_mod {
            let name = &self.reloader.latest.layers()[layer].name;
            return Some(format!("Press F5 to go on without the mod `{name}`."));
        }
        if let Some(stale) = &self.reloader.stale {
            let parts = live::summary(&stale.parts);
            let reason = &stale.reason;
            return Some(format!("Still old: {parts} ({reason}). Press F5 to replay this scene under the new code."));
        }
        self.is_halted().then(|| "The game is paused. Save a fix, and it goes on.".into())
    }

    /// Does what `notice` offers for F5. With nothing on offer, it replays the scene under the present files.
    pub fn apply_pending(&mut self) {
        match self.blamed_mod {
            Some(layer) => self.go_on_without_mod(layer),
            None => self.begin_rebuild(Purpose::Present),
        }
    }

    fn go_on_without_mod(&mut self, layer: usize) {
        let files = self.runtime.stage().library.files.without(layer);
        let library = Rc::new(Library::new(files));
        self.reloader.switch_off_mod(layer);
        self.reporter.take_problems();
        if library.scene(&self.history.scene_start().scene).is_ok() {
            return self.rebuild_under(library, self.manifest(), Purpose::Present);
        }
        // The scene was the mod's own.
        self.options.scene = None;
        if let Err(problem) = self.restart_with(self.reloader.latest.without(layer)) {
            self.reporter.report(problem);
        }
    }
}
