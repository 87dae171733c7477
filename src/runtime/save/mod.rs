//! Keeps the save on disk equal to the game's, without making the game wait for the disk.
//!
//! Each change is written twice. First it is appended to a `journal`, which is quick and survives a killed process.
//! Soon after, a background job (`writer`) merges the changed keys into `save.ron` (`file`), and deletes that journal.
//! A key stays `pending` until such a job has succeeded, so a failure only means another try (`schedule`).
//!
//! A *copy* is a backup of the whole save, which the player can go back to (`copies`). A few kinds of copy are
//! *required*: the save on disk must not change until they are written. A session reaches all this through `link`.

mod copies;
mod file;
mod folder;
mod journal;
mod link;
mod pending;
mod schedule;
mod writer;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use copies::{CopyReason, ModSet, SaveCopy};
pub use folder::{data_folder, own_data_folder};
pub use link::SaveLink;

use self::copies::NewCopy;
use self::folder::SaveFolder;
use self::journal::Journal;
use self::pending::Pending;
use self::schedule::Schedule;
use self::writer::{RunningWrite, WriteRequest};
use super::Reporter;
use crate::base::{Diagnostic, Result};
use crate::platform::Platform;
use crate::stage::SaveData;

/// How long a run that is ending goes on trying to write.
const LAST_TRIES: Duration = Duration::from_secs(3);
/// The least time between two `Routine` copies in one run, and between two `RemovalByMod` copies.
const COPY_PAUSE: Duration = Duration::from_secs(10 * 60);
/// A save of up to this many bytes takes no longer to write than any file takes to flush.
const SMALL_SAVE: usize = 64 << 10;

/// A game's save on disk, and this run's changes to it. Call `update` when game code has run, `poll` often, and
/// `finish` last.
pub struct SaveStore {
    folder: SaveFolder,
    /// The game's save, as `update` last saw it.
    data: SaveData,
    /// Whether `data` has changed at all since it was read.
    has_changed: bool,
    /// The mods that the game is being played with.
    mods: ModSet,
    /// Whether the save on disk could not be read at the start. The game then began with an empty save, and must not
    /// write over the real one: each write fails for as long as that file is there.
    is_unread: bool,
    journal: Journal,
    pending: Pending,
    running_write: Option<RunningWrite>,
    schedule: Schedule,
    /// The first change after this time, by the wall clock, keeps a routine copy.
    next_routine_copy: Duration,
    /// After this time, a copy is kept before a mod next removes one of the game's values.
    next_removal_copy: Duration,
}

impl SaveStore {
    /// Reads the save in a game's data folder. If it cannot be used, that is reported and the game starts with none.
    pub fn open(platform: &Platform, data_folder: PathBuf, reporter: &mut Reporter) -> Self {
        let folder = SaveFolder::new(platform, data_folder);
        let loaded = folder.load();
        if let Some(warning) = loaded.warning {
            reporter.report(warning);
        }
        let mut store = Self {
            journal: Journal::new(folder.clone()),
            mods: copies::last_mods(&folder),
            folder,
            data: loaded.data,
            has_changed: false,
            is_unread: loaded.is_unread,
            pending: Pending::default(),
            running_write: None,
            schedule: Schedule::default(),
            next_routine_copy: Duration::ZERO,
            next_removal_copy: Duration::ZERO,
        };
        // What a killed run left in its journal goes into `save.ron` now, whether or not this run saves anything.
        if loaded.has_journal {
            store.start_write();
        }
        store
    }

    pub fn data_folder(&self) -> &Path {
        &self.folder.path
    }

    /// Returns the game's save, as it was read or last updated.
    pub fn data(&self) -> &SaveData {
        &self.data
    }

    /// Compares the game's save with the last one seen, appends the changes to the journal, and queues them for
    /// `save.ron`. First it keeps a copy of the old save, if one is due. Once the journal has the changes, killing the
    /// process does not lose them.
    pub fn update(&mut self, data: &SaveData, reporter: &mut Reporter) {
        let changed_keys = data.changes_since(&self.data);
        if changed_keys.is_empty() {
            return;
        }
        let now = self.folder.now();
        if now >= self.next_routine_copy {
            self.next_routine_copy = now + COPY_PAUSE;
            self.keep_copy(CopyReason::Routine);
        }

        if data.has_removals_by_mods_since(&self.data) && now >= self.next_removal_copy {
            // The copy is written now. If it waited for the next write, a kill could leave the removal in the journal,
            // and no copy.
            self.next_removal_copy = now + COPY_PAUSE;
            self.keep_copy(CopyReason::RemovalByMod);
            self.write_now(reporter);
        }

        self.data = data.clone();
        self.has_changed = true;
        self.pending.keys.extend(changed_keys.iter().cloned());
        self.journal.note_changes(changed_keys);
        self.append_to_journal();

        // A game that saves faster than the disk can write has to wait, or its journal would grow without end.
        if self.journal.is_long() && !self.schedule.is_failing() {
            self.await_write(reporter);
            self.start_write();
        }
    }

    /// Appends the new changes to the journal, unless the save on disk must not change yet. Writing a journal counts as
    /// changing the save, because the next run merges every journal into it.
    fn append_to_journal(&mut self) {
        let is_writing_required_copy = self.running_write.as_ref().is_some_and(|write| write.work.has_required_copy());
        if self.is_unread || self.pending.has_required_copy() || is_writing_required_copy {
            return;
        }
        self.journal.append(&self.data);
    }

    /// Takes the result of a finished write, and starts the next if one is due. Returns whether it started one.
    pub fn poll(&mut self, reporter: &mut Reporter) -> bool {
        if self.running_write.as_ref().is_some_and(RunningWrite::is_finished) {
            self.await_write(reporter);
        }
        let has_work = !self.pending.keys.is_empty() || self.schedule.is_failing();
        let is_due = has_work && self.running_write.is_none() && self.schedule.may_write(self.folder.now());
        if is_due {
            self.start_write();
        }
        is_due
    }

    /// Waits for the write that is under way, if the save is small enough for that to be quick.
    pub fn await_small_write(&mut self, reporter: &mut Reporter) {
        if self.data.bytes() <= SMALL_SAVE && !self.schedule.is_failing() {
            self.await_write(reporter);
        }
    }

    /// Writes all that is left, and tries for some seconds if need be. Fails if some of it never reached the disk.
    pub fn finish(&mut self, reporter: &mut Reporter) -> Result<()> {
        let deadline = self.folder.now() + LAST_TRIES;
        self.await_write(reporter);
        // Even with no key pending, this puts back a save that was deleted or damaged during the run.
        if self.has_changed {
            self.write_now(reporter);
        }
        while !self.pending.keys.is_empty() {
            if self.is_unread || self.folder.now() >= deadline {
                return Err(self.give_up());
            }
            self.folder.platform.clock.sleep(schedule::SHORTEST_PAUSE);
            self.write_now(reporter);
        }
        Ok(())
    }

    /// Returns the error for changes that never reached `save.ron`. It first tries to keep them in a copy, as another
    /// file may still be writable.
    fn give_up(&self) -> Diagnostic {
        let copy = NewCopy::new(CopyReason::Unwritten, self.data.clone(), &self.mods);
        let help = match copies::keep(&self.folder, &copy) {
            Ok(()) => "they are kept as a copy: Shift+F1 in the game's window lists those",
            Err(_) => "make room on the disk, and check that you may write to that folder",
        };
        let path = self.folder.save_path();
        let cause = self.schedule.last_failure().unwrap_or_default();
        Diagnostic::new(format!("the run has ended, and {} lacks its last changes: {cause}", path.display())).help(help)
    }

    /// Notes the mods that are on. If the save was last played with other mods, a copy is kept before it can change.
    pub fn set_mods(&mut self, mods: ModSet, reporter: &mut Reporter) {
        if mods == self.mods {
            return;
        }
        // `keep_copy` labels the copy with `self.mods`, so it must run while those are still the old mods.
        self.keep_copy(CopyReason::ModsChanged { next_mods: mods.names.clone() });
        self.mods = mods;
        self.next_removal_copy = Duration::ZERO;
        self.pending.has_new_mods = true;
        if self.pending.has_required_copy() {
            self.write_now(reporter);
        }
    }

    /// Queues a copy of the save as it is now, unless that is empty. The copy goes to disk with the next write.
    pub fn keep_copy(&mut self, reason: CopyReason) {
        if !self.data.is_empty() {
            self.pending.add_copy(NewCopy::new(reason, self.data.clone(), &self.mods));
        }
    }

    /// Returns the copies that a player can go back to, newest first.
    pub fn copies(&mut self) -> Vec<SaveCopy> {
        // The write that is under way may be adding one. The next `poll` takes its result.
        if let Some(write) = &mut self.running_write {
            write.wait_for_job();
        }
        copies::list(&self.folder).unwrap_or_default()
    }

    pub fn read_copy(&self, copy: &SaveCopy) -> Result<SaveData> {
        copies::read(&self.folder, copy)
    }

    /// Makes one try at all pending work, and waits for it.
    fn write_now(&mut self, reporter: &mut Reporter) {
        self.await_write(reporter);
        self.start_write();
        self.await_write(reporter);
    }

    /// Hands all pending work to a background job. No other write may be running.
    fn start_write(&mut self) {
        let request = WriteRequest {
            folder: self.folder.clone(),
            data: self.data.clone(),
            work: std::mem::take(&mut self.pending),
            mods: self.mods.clone(),
            own_journals: self.journal.close_file(),
            own_journal_ending: self.journal.name_ending(),
            is_unread: self.is_unread,
        };
        self.running_write = Some(request.start());
    }

    /// Waits for the running write, if there is one, and takes its result.
    fn await_write(&mut self, reporter: &mut Reporter) {
        let Some(write) = self.running_write.take() else { return };
        let (work, result) = write.wait();
        let now = self.folder.now();
        let warning = match result {
            Ok(warning) => warning,
            Err(cause) => {
                self.pending.put_back(work);
                self.schedule.note_failure(now, &self.folder.save_path(), cause, reporter);
                return;
            }
        };

        // The write would have failed if the unread save were still there, so the one on disk is now this run's.
        self.is_unread = false;
        self.journal.note_written(&self.pending.keys);
        // Changes that came during the write are not in the journal yet, if it had to wait for a required copy or an
        // unread save.
        self.append_to_journal();
        self.schedule.note_success(now, self.data.bytes(), reporter);
        if let Some(warning) = warning {
            reporter.report(warning);
        }
    }
}
