//! Keeps the save on disk equal to the game's, without making the game wait for the disk.
//!
//! Each change goes two ways. The `journal` gets it at once, in one small append that outlasts a killed process. Soon
//! after, a background job (`writer`) merges the changed keys into `save.ron` (`file`) and deletes that journal. A key
//! stays marked as unwritten until such a job has succeeded, so a failure of any kind only means another try.
//! `copies` keeps earlier saves for the player to go back to.

mod copies;
mod file;
mod folder;
mod journal;
mod writer;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use copies::{CopyReason, ModSet, SaveCopy};
pub use folder::{data_folder, own_data_folder};

use self::copies::NewCopy;
use self::folder::SaveFolder;
use self::journal::Journal;
use self::writer::{RunningWrite, WriteRequest};
use super::Reporter;
use crate::base::{Diagnostic, Name, Result};
use crate::platform::Platform;
use crate::stage::SaveData;

/// The least time between two writes of `save.ron`.
const WRITE_PAUSE: Duration = Duration::from_millis(100);
/// A large save adds a second to that pause for each so many bytes, to spare the disk.
const WRITE_BYTES_PER_SECOND: f64 = (1 << 20) as f64;
/// The pause after a failed write doubles each time, up to this.
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(4);
/// How long a run that is ending goes on trying to write.
const LAST_TRIES: Duration = Duration::from_secs(3);
/// The time between two routine copies of a save that keeps changing.
const ROUTINE_COPY_PAUSE: Duration = Duration::from_secs(10 * 60);
/// Writing a save of up to this many bytes takes no longer than flushing any file.
const SMALL_SAVE: usize = 64 << 10;

/// One run's link to a game's save on disk. Call `follow` when game code has run, `poll` often, and `finish` last.
pub struct SaveStore {
    folder: SaveFolder,
    /// The game's save, as `follow` last saw it.
    data: SaveData,
    /// What the next write has to do.
    pending: Pending,
    running_write: Option<RunningWrite>,
    journal: Journal,
    /// The mods that the game is being played with.
    mods: ModSet,
    /// Whether there is a `save.ron` that could not be read at the start. A game that began without its content must
    /// not write over it.
    is_unread: bool,
    /// When the next write may start, by the wall clock.
    next_write: Duration,
    /// When the next change keeps a routine copy, by the wall clock. It is `None` until the run's first change.
    next_routine_copy: Option<Duration>,
    failure: Option<Failure>,
}

/// Work that has not reached the disk yet.
#[derive(Clone, Default)]
struct Pending {
    keys: BTreeSet<Name>,
    copies: Vec<NewCopy>,
    /// Whether the disk has yet to learn of a new set of mods.
    has_new_mods: bool,
}

/// The writes that have failed since the last one that succeeded.
struct Failure {
    /// The warning that the first of them gave.
    warning: Diagnostic,
    last_cause: String,
    retry_pause: Duration,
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
            pending: Pending::default(),
            running_write: None,
            is_unread: loaded.is_unread,
            next_write: Duration::ZERO,
            next_routine_copy: None,
            failure: None,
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

    /// Returns the game's save, as it was read or last followed.
    pub fn data(&self) -> &SaveData {
        &self.data
    }

    /// Takes the game's save as it is now, however it got that way. On return, a kill no longer loses its changes.
    pub fn follow(&mut self, data: &SaveData, reporter: &mut Reporter) {
        let changed = data.changes_since(&self.data);
        if changed.is_empty() {
            return;
        }
        let now = self.folder.now();
        if self.next_routine_copy.is_none_or(|due| now >= due) {
            self.next_routine_copy = Some(now + ROUTINE_COPY_PAUSE);
            self.keep_copy(CopyReason::Routine);
        }

        self.data = data.clone();
        self.pending.keys.extend(changed.iter().cloned());
        self.journal.note_changes(changed);
        if self.may_journal() {
            self.journal.append(&self.data);
        }

        // A game that saves faster than the disk can follow has to wait, or its journal would grow without end.
        if self.journal.is_long() && self.failure.is_none() {
            self.await_write(reporter);
            self.start_write();
        }
    }

    /// Whether changes may go into the journal, from which any later run would take them into the save.
    fn may_journal(&self) -> bool {
        let running = self.running_write.iter().flat_map(|write| &write.work.copies);
        let awaits_a_copy = running.chain(&self.pending.copies).any(NewCopy::is_required);
        !self.is_unread && !awaits_a_copy
    }

    /// Takes the result of a finished write, and starts the next if one is due. Returns whether it started one.
    pub fn poll(&mut self, reporter: &mut Reporter) -> bool {
        if self.running_write.as_ref().is_some_and(RunningWrite::is_finished) {
            self.await_write(reporter);
        }
        let has_work = !self.pending.keys.is_empty() || self.failure.is_some();
        let is_due = has_work && self.running_write.is_none() && self.folder.now() >= self.next_write;
        if is_due {
            self.start_write();
        }
        is_due
    }

    /// Waits for the write that is under way, if the save is small enough for that to be quick.
    pub fn await_small_write(&mut self, reporter: &mut Reporter) {
        if self.data.bytes() <= SMALL_SAVE && self.failure.is_none() {
            self.await_write(reporter);
        }
    }

    /// Writes all that is left, and tries for some seconds if need be. Fails if some of it never reached the disk.
    pub fn finish(&mut self, reporter: &mut Reporter) -> Result<()> {
        let began = self.folder.now();
        self.await_write(reporter);
        // Even with nothing left to write, this puts back a save that was deleted or damaged during the run.
        let has_changed = self.next_routine_copy.is_some();
        if has_changed {
            self.write_now(reporter);
        }
        while !self.pending.keys.is_empty() && !self.is_unread && self.folder.now() < began + LAST_TRIES {
            self.folder.platform.clock.sleep(WRITE_PAUSE);
            self.write_now(reporter);
        }

        let Some(failure) = self.failure.as_ref().filter(|_| !self.pending.keys.is_empty()) else { return Ok(()) };
        let path = self.folder.save_path();
        let message =
            format!("the run has ended, and {} lacks its last changes: {}", path.display(), failure.last_cause);
        // The copies are another folder, and may still work.
        let copy = NewCopy::new(CopyReason::Unwritten, self.data.clone(), &self.mods);
        let help = match copies::keep(&self.folder, &copy) {
            Ok(()) => "they are kept as a copy: Shift+F1 in the game's window lists those",
            Err(_) => "make room on the disk, and check that you may write to that folder",
        };
        Err(Diagnostic::new(message).help(help))
    }

    /// Notes the mods that are on. If they are not those of the last run, a copy is kept before the save can change.
    pub fn set_mods(&mut self, mods: ModSet, reporter: &mut Reporter) {
        if mods == self.mods {
            return;
        }
        let earlier_mods = std::mem::replace(&mut self.mods, mods);
        self.pending.has_new_mods = true;
        if !self.data.is_empty() {
            let reason = CopyReason::ModsChanged { next_mods: self.mods.names.clone() };
            self.pending.copies.push(NewCopy::new(reason, self.data.clone(), &earlier_mods));
            self.write_now(reporter);
        }
    }

    /// Keeps a copy of the save as it is now. The copy goes to disk with the next change.
    pub fn keep_copy(&mut self, reason: CopyReason) {
        let copy = NewCopy::new(reason, self.data.clone(), &self.mods);
        // While the disk fails, or the timeline is scrubbed, the first copy of a kind stands for the rest.
        let is_covered = !copy.is_required() && self.pending.copies.iter().any(|due| due.reason == copy.reason);
        if !is_covered && !self.data.is_empty() {
            self.pending.copies.push(copy);
        }
    }

    /// Returns the copies that a player can go back to, newest first.
    pub fn copies(&mut self, reporter: &mut Reporter) -> Vec<SaveCopy> {
        self.await_write(reporter);
        copies::list(&self.folder).unwrap_or_default()
    }

    pub fn read_copy(&self, copy: &SaveCopy) -> Result<SaveData> {
        copies::read(&self.folder, copy)
    }

    fn write_now(&mut self, reporter: &mut Reporter) {
        self.await_write(reporter);
        self.start_write();
        self.await_write(reporter);
    }

    /// Hands all pending work to a background job. No other may be running.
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
        match result {
            Ok(warning) => self.note_success(warning, reporter),
            Err(cause) => {
                self.pending.put_back(work);
                self.note_failure(cause, reporter);
            }
        }
    }

    fn note_success(&mut self, warning: Option<Diagnostic>, reporter: &mut Reporter) {
        self.journal.note_written(&self.pending.keys);
        self.is_unread = false;
        if self.may_journal() {
            // These are the changes that came during the write, if the journal could not take them then.
            self.journal.append(&self.data);
        }
        let size_pause = Duration::from_secs_f64(self.data.bytes() as f64 / WRITE_BYTES_PER_SECOND);
        self.next_write = self.folder.now() + WRITE_PAUSE + size_pause;

        if let Some(failure) = self.failure.take() {
            reporter.withdraw(&failure.warning);
            reporter.note("the save has now been written");
        }
        if let Some(warning) = warning {
            reporter.report(warning);
        }
    }

    fn note_failure(&mut self, cause: String, reporter: &mut Reporter) {
        let failure = self.failure.get_or_insert_with(|| {
            let message = format!("cannot write the save {}: {cause}", self.folder.save_path().display());
            let warning = Diagnostic::new(message).help("the game goes on, and the write is tried again").warning();
            Failure { warning, last_cause: String::new(), retry_pause: WRITE_PAUSE }
        });
        // This says it once. An edit clears the window's messages, and then it is said again.
        reporter.report(failure.warning.clone());
        self.next_write = self.folder.now() + failure.retry_pause;
        failure.retry_pause = LONGEST_RETRY_PAUSE.min(failure.retry_pause * 2);
        failure.last_cause = cause;
    }
}

impl Pending {
    /// Takes back the work of a write that has failed.
    fn put_back(&mut self, earlier: Self) {
        self.keys.extend(earlier.keys);
        self.has_new_mods |= earlier.has_new_mods;
        self.copies.retain(|copy| copy.is_required() || earlier.copies.iter().all(|due| due.reason != copy.reason));
        self.copies.splice(..0, earlier.copies);
    }
}
