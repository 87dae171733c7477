//! Keeps track of a game's files as they are edited.
//!
//! A broken edit is reported and left out, so the game keeps the last good version of that file.

use std::collections::BTreeSet;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashSet;

use super::mods;
use super::reporter::Reporter;
use crate::base::{Problems, Result};
use crate::files::{self, Files};
use crate::scene::Library;

/// The newest version of the files, and how the running game differs from it.
pub struct Reloader {
    /// The files as they were last read.
    pub latest: Files,
    /// The same, with the last good version of each broken file. A game that has been rewound may have older ones.
    pub valid: Files,
    /// A library that is known to have the valid files.
    pub up_to_date: Weak<Library>,
    /// The serials of the editor's edits that have been written to the files.
    pub saved_serials: FxHashSet<u64>,
    /// What the last edit has left old, each as a phrase for a message.
    pub old_parts: Vec<String>,
    /// The layers of the mods that are off. Each is tried again when the files next change.
    mods_off: Vec<usize>,
}

impl Reloader {
    /// Returns a reloader, and the files to play with. Those lack the mods at the layers `switched_off`, and every
    /// broken mod. Reports the broken mods, the files that the game never reads, and conflicts between mods.
    pub fn new(latest: Files, switched_off: Vec<usize>, reporter: &mut Reporter) -> (Self, Files) {
        // `without_broken_mods` checks only the mods that are off. So the wanted mods start as off, and it switches on
        // the valid ones.
        let wanted_mods = (1..latest.layers().len()).filter(|layer| !switched_off.contains(layer)).collect();
        let mut reloader = Self {
            valid: latest.clone(),
            latest,
            up_to_date: Weak::new(),
            saved_serials: FxHashSet::default(),
            old_parts: Vec::new(),
            mods_off: wanted_mods,
        };
        let (mut files, problems) = reloader.without_broken_mods();
        for layer in switched_off {
            files = files.with_mod_disabled(layer);
            reloader.switch_off_mod(layer);
        }
        reporter.report(problems);
        reporter.report(Problems(files.strays()));
        reporter.report(Problems(mods::conflicts(&files)));
        reloader.valid = files.clone();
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
}

/// Lists changed files for a message.
pub fn list_of_names(changed: &BTreeSet<String>) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<&str> = changed.iter().take(SHOWN).map(String::as_str).collect();
    let shown = shown.join(", ");
    if changed.len() > SHOWN { format!("{shown} and {} more", changed.len() - SHOWN) } else { shown }
}

/// Picks the changed files to revert because of `problems`. It always picks at least one, so that each try makes
/// progress.
pub fn files_to_blame(problems: &Problems, changed: BTreeSet<String>, newest: &Files) -> BTreeSet<String> {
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
pub fn check_changed_files(running: &Library, newer: &Library, changed: &BTreeSet<String>) -> Result<(), Problems> {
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
