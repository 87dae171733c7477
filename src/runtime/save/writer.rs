//! The background job that brings `save.ron` up to date.
//!
//! The job can fail or be killed between any two steps, and is then simply run again. So the order of the steps
//! matters. A required backup copy is written before the save changes. A journal, which is a file of recent changes, is
//! deleted only once `save.ron` holds its content.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use super::copies::{self, ModSet};
use super::folder::SaveFolder;
use super::pending::Pending;
use super::{file, journal};
use crate::base::Diagnostic;
use crate::platform::Job;
use crate::stage::SaveData;

/// The result of a write. A success has a warning if it found `save.ron` damaged. A failure has its cause.
type WriteResult = Result<Option<Diagnostic>, String>;

/// All that one write needs.
pub struct WriteRequest {
    pub folder: SaveFolder,
    /// The game's whole save. Only the keys in `work` are taken from it, so that another process of the same game keeps
    /// its changes to other keys.
    pub data: SaveData,
    pub work: Pending,
    pub mods: ModSet,
    /// This run's closed journals, oldest first. All that they hold is in `work` too.
    pub own_journals: Vec<PathBuf>,
    /// How the names of this run's journals end.
    pub own_journal_ending: String,
    /// Whether the save could not be read when the run began. The write must then not replace it.
    pub is_unread: bool,
}

/// A write that has been started.
pub struct RunningWrite {
    /// What it was asked to do, and what is still to do if it fails.
    pub work: Pending,
    /// `None` once it has been waited for.
    job: Option<Box<dyn Job>>,
    result: Receiver<WriteResult>,
}

impl RunningWrite {
    pub fn is_finished(&self) -> bool {
        self.job.as_ref().is_none_or(|job| job.is_finished())
    }

    /// Blocks until the write has finished.
    pub fn wait_for_job(&mut self) {
        if let Some(job) = self.job.take() {
            job.wait();
        }
    }

    /// Waits for the write. Returns what it was asked to do, and how that went.
    pub fn wait(mut self) -> (Pending, WriteResult) {
        self.wait_for_job();
        let result = self.result.try_recv().unwrap_or_else(|_| Err("the job that writes it has crashed".into()));
        (self.work, result)
    }
}

impl WriteRequest {
    /// Starts the write in the background.
    pub fn start(self) -> RunningWrite {
        let work = self.work.clone();
        let process = self.folder.platform.process.clone();
        let (sender, result) = channel();
        let job = process.spawn(Box::new(move || {
            // Nobody listens if the store has been dropped.
            _ = sender.send(self.write().map_err(|cause| cause.to_string()));
        }));
        RunningWrite { work, job: Some(job), result }
    }

    fn write(&self) -> io::Result<Option<Diagnostic>> {
        let folder = &self.folder;
        folder.disk().create_folder(&folder.path)?;
        let _lock = folder.lock()?;
        if self.is_unread {
            self.check_that_no_save_is_there()?;
        }

        for copy in self.work.copies.iter().filter(|copy| copy.is_required()) {
            copies::keep(folder, copy).map_err(|cause| self.in_copies_folder(&cause))?;
        }
        if self.work.has_new_mods {
            copies::note_mods(folder, &self.mods).map_err(|cause| self.in_copies_folder(&cause))?;
        }

        let mut warning = None;
        let other_journals = self.closed_journals_of_other_runs()?;
        self.merge_into_save(&other_journals, &mut warning)?;
        for path in other_journals.iter().chain(&self.own_journals) {
            folder.disk().remove_if_present(path)?;
        }

        // The save matters more than these copies, so they come last and may fail.
        for copy in self.work.copies.iter().filter(|copy| !copy.is_required()) {
            _ = copies::keep(folder, copy);
        }
        Ok(warning)
    }

    /// Rewords an error to name the folder of copies. The user would otherwise take it for a failure to write
    /// `save.ron`.
    fn in_copies_folder(&self, cause: &io::Error) -> io::Error {
        let folder = copies::folder_of(&self.folder);
        io::Error::other(format!("a copy must first be kept in {}, and that failed: {cause}", folder.display()))
    }

    /// Fails unless the save that could not be read at the start is gone, or was never there.
    fn check_that_no_save_is_there(&self) -> io::Result<()> {
        let content = file::read(self.folder.disk(), &self.folder.save_path())?;
        let has_journals = !journal::find_all(&self.folder)?.is_empty();
        match content {
            file::Content::Missing if !has_journals => Ok(()),
            _ => Err(io::Error::other("the game started without the save that is there, and would overwrite it")),
        }
    }

    /// Returns the journals that other runs have written and no longer hold locked, oldest first.
    fn closed_journals_of_other_runs(&self) -> io::Result<Vec<PathBuf>> {
        let mut closed = Vec::new();
        for path in journal::find_all(&self.folder)? {
            let is_own = path.to_string_lossy().ends_with(&self.own_journal_ending);
            if !is_own && !journal::is_in_use(&self.folder, &path)? {
                closed.push(path);
            }
        }
        Ok(closed)
    }

    /// Applies other runs' journals, and then this run's changes, to the save on disk. Writes it back if it has
    /// changed.
    fn merge_into_save(&self, other_journals: &[PathBuf], warning: &mut Option<Diagnostic>) -> io::Result<()> {
        let on_disk = self.folder.read_save(warning)?;
        // If the file has been deleted or damaged during the run, the game's own save is the best that is left.
        let mut merged = on_disk.clone().unwrap_or_else(|| self.data.clone());
        for path in other_journals {
            journal::apply(&self.folder, path, &mut merged)?;
        }
        for key in &self.work.keys {
            merged.copy_key(key, &self.data);
        }

        let is_up_to_date = on_disk.is_some_and(|on_disk| merged.changes_since(&on_disk).is_empty());
        if is_up_to_date {
            return Ok(());
        }
        self.folder.write_save(&merged)
    }
}
