//! Keeps track of a game's files as they are edited, and works out which edits the running game can take.
//!
//! A broken edit is reported and left out, so that its file's last good version runs on. The session applies the rest.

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
    /// What is still old, each as a phrase for a message.
    pub parts: Vec<String>,
    /// Why the scene was not rebuilt without asking.
    pub reason: String,
}

pub struct Reloader {
    /// The files as they were last read. The running game's are older where an edit is broken.
    pub latest: Files,
    /// What earlier edits have left old, if anything.
    pub stale: Option<StaleCode>,
    /// The layers of the mods that are off. Each is tried again when the files next change.
    mods_off: Vec<usize>,
    /// A cache of what each version of a script defines.
    outlines: Outlines,
}

impl Reloader {
    /// Starts from these files, with the mods at the layers `switched_off` left out. Also returns the files to play,
    /// which lack each broken mod too, and reports those.
    pub fn new(latest: Files, switched_off: Vec<usize>, reporter: &mut Reporter) -> (Self, Files) {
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

    /// Checks the mods that are off, and switches on those that are now valid. Returns `latest` without the others,
    /// and what is wrong with them.
    pub fn without_broken_mods(&mut self) -> (Files, Problems) {
        let (files, problems) = mods::without_broken(&self.latest, self.mods_off.iter().copied());
        self.mods_off.retain(|&layer| !Rc::ptr_eq(&files.layers()[layer], &self.latest.layers()[layer]));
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

    /// Returns what would stay old if the game took a newer scene as it is, as it does one that the overlay saved.
    pub fn stale_under(&mut self, runtime: &Runtime, library: &Library, scene: &Rc<Scene>) -> Vec<String> {
        live::stale_under(runtime, library, scene, &mut self.outlines)
    }

    /// Puts what earlier edits have left old at the front of a new plan's list, so that one rebuild covers both.
    pub fn add_earlier_stale_parts(&self, plan: &mut Plan) {
        let Some(earlier) = &self.stale else { return };
        plan.stale.retain(|part| !earlier.parts.contains(part));
        plan.stale.splice(..0, earlier.parts.iter().take(limits::PROBLEMS).cloned());
    }
}

/// Picks the changed files to put back after `problems`. It is never none of them, so each try makes progress.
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

/// Reads each file that has changed, as the scene in play may not use them all.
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

    // Any prefab may have needed a file that is gone.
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
