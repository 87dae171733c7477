//! Keeps track of a game's files as they are edited, and works out which edits the running game can take.
//!
//! A broken edit is reported and left out, so the game keeps the last good version of that file. The session applies
//! the other edits.
//!
//! A patch cannot apply every edit. The parts that it would leave as they were are called *stale*, and need a rebuild.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::live::{self, Outlines, Plan};
use super::reporter::Reporter;
use super::{Runtime, mods};
use crate::base::{Problems, Result, limits};
use crate::files::{self, Files};
use crate::scene::{Library, Manifest, Scene};
use crate::stage::Start;

/// Newer files that are known to be valid, and how to bring the running game to them.
pub struct Update {
    pub library: Rc<Library>,
    pub manifest: Rc<Manifest>,
    /// The paths that differ from the running game's.
    pub changed: BTreeSet<String>,
    pub plan: Plan,
}

impl Update {
    /// Lists the changed files for a message.
    pub fn changed_names(&self) -> String {
        const SHOWN: usize = 5;
        let shown: Vec<&str> = self.changed.iter().take(SHOWN).map(String::as_str).collect();
        let shown = shown.join(", ");
        if self.changed.len() > SHOWN { format!("{shown} and {} more", self.changed.len() - SHOWN) } else { shown }
    }
}

/// The part of an edit that a patch could not apply. Only a rebuild can bring it up to date.
pub struct StaleCode {
    /// The stale parts, each as a phrase for a message.
    pub parts: Vec<String>,
    /// Why the automatic rebuild was given up.
    pub reason: String,
}

/// The newest version of the files, and how the running game differs from it.
pub struct Reloader {
    /// The files as they were last read. The running game's are older where an edit is broken.
    pub latest: Files,
    /// What earlier edits have left stale, if anything.
    pub stale: Option<StaleCode>,
    /// The layers of the mods that are off. Each is tried again when the files next change.
    mods_off: Vec<usize>,
    /// A cache of what each version of a script defines.
    outlines: Outlines,
}

impl Reloader {
    /// Returns a reloader, and the files to play with. Those lack the mods at the layers `switched_off`, and every
    /// broken mod. Reports the broken mods, the files that the game never reads, and conflicts between mods.
    pub fn new(latest: Files, switched_off: Vec<usize>, reporter: &mut Reporter) -> (Self, Files) {
        // `without_broken_mods` checks only the mods that are off. So the wanted mods start as off, and it switches on
        // the valid ones.
        let wanted_mods = (1..latest.layers().len()).filter(|layer| !switched_off.contains(layer)).collect();
        let mut reloader = Self { latest, stale: None, mods_off: wanted_mods, outlines: Outlines::default() };
        let (mut files, problems) = reloader.without_broken_mods();
        for layer in switched_off {
            files = files.with_mod_disabled(layer);
            reloader.switch_off_mod(layer);
        }
        reporter.report(problems);
        reporter.report(Problems(files.strays()));
        reporter.report(Problems(mods::conflicts(&files)));
        (reloader, files)
    }

    /// Reads the files again. Returns them if they differ from `latest`.
    pub fn rescan(&self) -> Result<Option<Files>> {
        let rescanned = self.latest.rescan()?;
        let has_changed = !rescanned.changes_since(&self.latest).is_empty();
        Ok(has_changed.then_some(rescanned))
    }

    /// Checks the mods that are off, and switches on those that are now valid. Returns `latest` without the mods that
    /// are still broken, and their problems.
    pub fn without_broken_mods(&mut self) -> (Files, Problems) {
        let (files, problems) = mods::without_broken(&self.latest, self.mods_off.iter().copied());
        // In `files`, an empty layer has taken the place of each broken mod.
        let is_broken = |layer: usize| !Rc::ptr_eq(&files.layers()[layer], &self.latest.layers()[layer]);
        self.mods_off.retain(|&layer| is_broken(layer));
        (files, problems)
    }

    pub fn switch_off_mod(&mut self, layer: usize) {
        if !self.mods_off.contains(&layer) {
            self.mods_off.push(layer);
        }
    }

    pub fn mods_off(&self) -> Vec<usize> {
        self.mods_off.clone()
    }

    /// Whether one of the topmost `count` mods is off.
    pub fn lacks_one_of_last_mods(&self, count: usize) -> bool {
        self.mods_off.iter().any(|layer| layer + count >= self.latest.layers().len())
    }

    /// Returns the update to `newest`, with each broken file put back to the version that is running, and reports
    /// those files. Returns `None` if that leaves no change. `start` is how the scene in play began.
    pub fn last_valid_update(
        &mut self,
        newest: &Files,
        runtime: &Runtime,
        start: &Start,
        reporter: &mut Reporter,
    ) -> Option<Update> {
        let running = runtime.stage().library.clone();
        // Each failed try reverts more files, until the remaining changes are valid or none is left.
        let mut broken = BTreeSet::new();
        loop {
            let files = newest.with_reverted(&running.files, &broken);
            let changed = files.changes_since(&running.files);
            if changed.is_empty() {
                if broken.is_empty() {
                    reporter.note("the files are back to the version that is running");
                }
                return None;
            }

            let library = Rc::new(running.reloaded(files));
            match self.try_out(library, &changed, runtime, start) {
                Ok(update) => return Some(update),
                Err(problems) => {
                    broken.extend(files_to_blame(&problems, changed, newest));
                    reporter.report(problems);
                }
            }
        }
    }

    /// Checks newer files as far as can be done without playing. Their scripts run in a runtime of their own.
    fn try_out(
        &mut self,
        library: Rc<Library>,
        changed: &BTreeSet<String>,
        runtime: &Runtime,
        start: &Start,
    ) -> Result<Update, Problems> {
        check_changed_files(&runtime.stage().library, &library, changed)?;
        let manifest = Rc::new(library.manifest()?);
        let scene = library.scene(&start.scene)?;
        let plan = live::plan(runtime, &library, &scene, &mut self.outlines)?;
        if plan.touches_scripts() {
            let mut trial = Runtime::new(runtime.platform(), library.clone(), manifest.clone(), start.clone())?;
            trial.rehearse(scene, start.clone())?;
            for patch in plan.edited_modules() {
                trial.vm.try_module(patch)?;
            }
        }
        Ok(Update { library, manifest, changed: changed.clone(), plan })
    }

    /// Returns the parts that would be stale if the game switched to this newer scene without a patch. The game does
    /// that with a scene that the overlay has saved.
    pub fn stale_under(&mut self, runtime: &Runtime, library: &Library, scene: &Rc<Scene>) -> Vec<String> {
        live::stale_under(runtime, library, scene, &mut self.outlines)
    }

    /// Puts the stale parts of earlier edits at the front of a new plan's list, so that one rebuild covers them all.
    pub fn add_earlier_stale_parts(&self, plan: &mut Plan) {
        let Some(earlier) = &self.stale else { return };
        plan.stale.retain(|part| !earlier.parts.contains(part));
        plan.stale.splice(..0, earlier.parts.iter().take(limits::PROBLEMS).cloned());
    }
}

/// Picks the changed files to revert because of `problems`. It always picks at least one, so that each try makes
/// progress.
fn files_to_blame(problems: &Problems, changed: BTreeSet<String>, newest: &Files) -> BTreeSet<String> {
    let sources = problems.0.iter().filter_map(|problem| problem.place.source());
    let named: BTreeSet<String> =
        sources.map(|source| source.path.clone()).filter(|path| changed.contains(path)).collect();
    if !named.is_empty() {
        return named;
    }
    // A deleted file has no line to blame, and should not hold back the other edits.
    let deleted: BTreeSet<String> = changed.iter().filter(|path| newest.top_layer(path).is_none()).cloned().collect();
    if deleted.is_empty() { changed } else { deleted }
}

/// Checks that each changed script and RON file parses, and that each changed prefab loads. Loading the scene in play
/// would not be enough, as it may not use them all.
fn check_changed_files(running: &Library, newer: &Library, changed: &BTreeSet<String>) -> Result<(), Problems> {
    let files = &newer.files;
    let mut unreadable = Vec::new();
    let mut prefabs = Vec::new();
    for path in changed.iter().filter(|path| !path.starts_with("tests/")) {
        if let Some(layer) = files.top_layer(path) {
            unreadable.extend(mods::check_readable(files, path, layer).err());
            prefabs.extend(files::PREFAB.name_of(path));
        }
    }
    Problems(unreadable).into_result(())?;
    for name in prefabs {
        newer.prefab_named(name)?;
    }

    // Any prefab may have needed a deleted file. So each prefab that loaded before must still load.
    let has_deleted_file = changed.iter().any(|path| files.top_layer(path).is_none());
    if has_deleted_file {
        for name in files.names(files::PREFAB.folder, files::PREFAB.extensions) {
            if running.prefab_named(name).is_ok() {
                newer.prefab_named(name)?;
            }
        }
    }
    Ok(())
}
