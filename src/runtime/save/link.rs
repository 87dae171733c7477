//! A session's side of the save: whether the run has one at all, and when the game's state goes to it.
//!
//! A *copy* is a backup of the whole save, which the player can go back to.

use std::path::Path;

use super::{CopyReason, ModSet, SaveCopy, SaveStore, own_data_folder};
use crate::base::{Diagnostic, Result};
use crate::files::Files;
use crate::platform::Platform;
use crate::runtime::Reporter;
use crate::stage::{SaveData, Stage};

/// The link from a game in play to its `SaveStore`. A test or a replay is not connected, and then nothing is stored.
#[derive(Default)]
pub struct SaveLink(Option<SaveStore>);

impl SaveLink {
    /// Opens the game's save, and returns whether this call opened it. Returns false if it is open already, or if its
    /// folder is not known, as when the game's own manifest is broken.
    pub fn connect(&mut self, platform: &Platform, files: &Files, reporter: &mut Reporter) -> bool {
        if self.0.is_some() {
            return false;
        }
        let Some(folder) = own_data_folder(platform, files) else { return false };
        self.0 = Some(SaveStore::open(platform, folder, reporter));
        true
    }

    pub fn data_folder(&self) -> Option<&Path> {
        self.0.as_ref().map(SaveStore::data_folder)
    }

    /// Returns the save as it is, or will soon be, on disk.
    pub fn data(&self) -> SaveData {
        self.0.as_ref().map(|store| store.data().clone()).unwrap_or_default()
    }

    /// Notes the files that the game is about to run with. If they have other mods, a copy is kept.
    pub fn note_mods(&mut self, files: &Files, reporter: &mut Reporter) {
        if let Some(store) = &mut self.0 {
            store.set_mods(ModSet::of(files), reporter);
        }
    }

    /// Stores the changes in the stage's save. Call it before the game's output is printed.
    pub fn update(&mut self, stage: &Stage, reporter: &mut Reporter) {
        let Some(store) = &mut self.0 else { return };
        store.update(&stage.save, reporter);
        // If the game is about to print, wait for the write, provided that the save is small. A tool that sees the
        // printed line can then read the new values in `save.ron`.
        let has_started_write = store.poll(reporter);
        if has_started_write && !stage.output.printed.is_empty() {
            store.await_small_write(reporter);
        }
    }

    /// Goes on with the writes of earlier changes, and takes no new ones.
    pub fn poll(&mut self, reporter: &mut Reporter) {
        if let Some(store) = &mut self.0 {
            store.poll(reporter);
        }
    }

    /// Keeps a copy of the save, if `replacement` differs from it. Returns whether it does.
    pub fn keep_copy_before(&mut self, replacement: &SaveData, reason: CopyReason) -> bool {
        let Some(store) = &mut self.0 else { return false };
        let differs = store.data() != replacement;
        if differs {
            store.keep_copy(reason);
        }
        differs
    }

    /// Returns the earlier saves that the player can go back to, newest first.
    pub fn copies(&mut self) -> Vec<SaveCopy> {
        self.0.as_mut().map(SaveStore::copies).unwrap_or_default()
    }

    pub fn read_copy(&self, copy: &SaveCopy) -> Result<SaveData> {
        let store = self.0.as_ref().ok_or_else(|| Diagnostic::new("this run has no save"))?;
        store.read_copy(copy)
    }

    /// Whether `data` lacks a key that is in the newest copy from before a mod removed a value.
    pub fn lacks_what_a_mod_removed(&mut self, data: &SaveData) -> bool {
        let copies = self.copies();
        let Some(copy) = copies.iter().find(|copy| copy.reason == CopyReason::RemovalByMod) else { return false };
        self.read_copy(copy).is_ok_and(|before| before.keys().any(|key| data.get(key).is_none()))
    }

    /// Waits until the save is on disk. Fails if some of it never got there.
    pub fn finish(&mut self, reporter: &mut Reporter) -> Result<()> {
        match &mut self.0 {
            Some(store) => store.finish(reporter),
            None => Ok(()),
        }
    }
}
