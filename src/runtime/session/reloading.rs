//! Applies saved edits to the running game, by a patch where that is enough and otherwise by a rebuild.
//!
//! The parts of an edit that a patch cannot apply are called *stale*. If there are any, a rebuild is tried first. If
//! that is given up, the rest is patched in and the user is told what is still stale.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use super::Session;
use super::mode::{Halt, Mode};
use crate::files::Files;
use crate::runtime::live::{self, Plan};
use crate::runtime::rebuild::Purpose;
use crate::runtime::reloader::{StaleCode, Update};

/// The time that a rebuild for an edit gets at once. Most fit in it, and then no frame shows the game half updated.
const FIRST_SLICE: Duration = Duration::from_millis(50);

impl Session {
    /// Reads the files again, and applies what has changed. Unchanged content does nothing.
    pub fn reload(&mut self) {
        let latest = match self.reloader.rescan() {
            Ok(Some(latest)) => latest,
            Ok(None) => return,
            Err(problem) => {
                self.reporter.report(problem);
                return;
            }
        };
        // A seek that is under way uses the old files. It is abandoned here, and started again at the end.
        let seek_target = self.mode.seek_target();
        if matches!(self.mode, Mode::Seeking { .. }) {
            self.mode = Mode::Running;
        }
        self.abandon_rebuild();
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
        if self.mode.has_failed_to_load() {
            self.load_again(files);
            return;
        }

        let start = self.history.scene_start();
        if let Some(update) = self.reloader.last_valid_update(&files, &self.runtime, start, &mut self.reporter) {
            self.apply(update);
        } else if self.is_halted() {
            // No edit was applied, so the error that stopped the game still stands. Errors from scripts are those with
            // a stack trace.
            let script_errors = earlier_problems.into_iter().filter(|problem| !problem.trace.is_empty());
            self.reporter.show_again(script_errors);
        }
        if let Some(tick) = seek_target {
            self.begin_seek(tick);
        }
    }

    /// Tries again to begin a scene that could not. There is no running version to keep, so nothing is patched.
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
        if self.history.is_before_first_tick() && self.options.replay.is_none() {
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

    /// Patches an update in if that leaves nothing stale, and otherwise starts a rebuild for it.
    fn apply(&mut self, mut update: Update) {
        for problem in update.library.assets.reload_problems() {
            self.reporter.report(problem);
        }
        // A patch cannot recover from these halts. Listing a stale part forces a rebuild.
        if matches!(self.mode.halt(), Some(Halt::UnfinishedWork | Halt::Departure | Halt::EarlyQuit)) {
            update.plan.stale.push("what the error cut short".into());
        }
        self.reloader.add_earlier_stale_parts(&mut update.plan);
        if update.plan.stale.is_empty() {
            self.patch(update, None);
            return;
        }
        self.rebuild_under(update.library.clone(), update.manifest.clone(), Purpose::Edit(update.into()));
        self.advance_rebuild(FIRST_SLICE);
    }

    /// Starts a rebuild to update the `stale` parts, if there are any. The game must have the new files already:
    /// `changed` lists their paths.
    pub(super) fn rebuild_for(&mut self, stale: Vec<String>, changed: BTreeSet<String>) {
        if stale.is_empty() {
            return;
        }
        let library = self.runtime.stage().library.clone();
        let plan = Plan::only_stale(&self.runtime, stale);
        self.apply(Update { library, manifest: self.manifest(), changed, plan });
    }

    /// Patches in as much of an update as a patch can, and lets a halted game go on. If a rebuild was tried first,
    /// `why_not_rebuilt` says why it was given up.
    pub(super) fn patch(&mut self, update: Update, why_not_rebuilt: Option<String>) {
        self.reporter.note(&format!("reloaded {}", update.changed_names()));
        let Update { library, manifest, changed, plan } = update;
        self.reloader.stale = why_not_rebuilt.map(|reason| StaleCode { parts: plan.stale.clone(), reason });
        self.mode.set_halt(None);

        self.undo_previews();
        let patched = live::apply(&self.runtime, library, manifest, plan);
        self.deliver_output();
        // Applying the patch can reveal more stale parts. If a rebuild has been given up already, they join the notice.
        // If not, one is started for them below.
        if let (Ok(newly_stale), Some(stale)) = (&patched, &mut self.reloader.stale) {
            stale.parts.extend_from_slice(newly_stale);
        }
        if let Some(notice) = self.notice() {
            self.reporter.note(&notice);
        }
        let newly_stale = patched.unwrap_or_else(|problems| {
            self.halt(Halt::UnfinishedWork, problems);
            Vec::new()
        });
        // The earlier moments hold the old code, and nothing in the recording would bring the new code in.
        self.restart_moments();
        if self.reloader.stale.is_none() {
            self.rebuild_for(newly_stale, changed);
        }
    }
}
