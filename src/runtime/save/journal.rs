//! The changes that `save.ron` does not hold yet, in files that outlast a killed process.
//!
//! A journal has one line for each tick that changed the save, with the keys that it changed. A damaged line is
//! ignored, so a kill can lose the last tick's changes, but never applies half of them. Each run writes files of its
//! own, and keeps the one in use locked. The next run to write `save.ron` merges in every journal that is not locked,
//! oldest first, and deletes them.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::{self, Unreadable};
use super::folder::SaveFolder;
use crate::base::{Name, Random};
use crate::platform::is_absent;
use crate::stage::SaveData;

const PREFIX: &str = "save-";
const ENDING: &str = ".journal";
/// The size in bytes at which a journal asks to be merged into `save.ron` without delay.
const LONG_FILE: usize = 8 << 20;
/// The most bytes that a run's journals take, however long `save.ron` cannot be written.
const SIZE_LIMIT: usize = 64 << 20;

/// One run's journals.
pub struct Journal {
    folder: SaveFolder,
    /// Tells this run's files from those that another has made at the same moment.
    run_id: u64,
    /// The time in the name of the newest file, in microseconds since 1970.
    newest_time: u128,
    /// The file that changes go to. It is made at the first one.
    open_file: Option<OpenFile>,
    /// The files that a write has yet to delete, oldest first, and their total size in bytes.
    closed_files: Vec<PathBuf>,
    closed_bytes: usize,
    /// The keys that have changed, and that neither a journal nor `save.ron` is known to hold.
    missing_keys: BTreeSet<Name>,
}

struct OpenFile {
    path: PathBuf,
    /// It holds the file's lock. It is `None` if the file could not be made.
    writer: Option<Box<dyn Write>>,
    /// Whether an append has failed. A line may be torn then, so nothing can follow it. The file still stays locked: if
    /// another run took it in and deleted it, an older write of this run that is under way could undo its changes.
    is_broken: bool,
    bytes: usize,
}

impl Journal {
    pub fn new(folder: SaveFolder) -> Self {
        Self {
            folder,
            run_id: Random::fresh_seed(),
            newest_time: 0,
            open_file: None,
            closed_files: Vec::new(),
            closed_bytes: 0,
            missing_keys: BTreeSet::new(),
        }
    }

    /// Notes keys for the next `append`.
    pub fn note_changes(&mut self, keys: Vec<Name>) {
        self.missing_keys.extend(keys);
    }

    /// Appends one line, with each noted key as it is in `data`.
    ///
    /// A failure is not reported. The same keys are queued for `save.ron`, and a failure of that write is reported.
    pub fn append(&mut self, data: &SaveData) {
        if self.missing_keys.is_empty() {
            return;
        }
        let mut file = self.open_file.take().unwrap_or_else(|| self.create_file());
        if let Some(writer) = &mut file.writer
            && !file.is_broken
        {
            let fields = data.to_fields(&Vec::from_iter(&self.missing_keys));
            // Line ends inside strings are escaped, so this only changes the layout.
            let line = file::text_with(&fields).replace('\n', "") + "\n";
            let fits = self.closed_bytes + file.bytes + line.len() <= SIZE_LIMIT;
            if fits && writer.write_all(line.as_bytes()).is_ok() {
                file.bytes += line.len();
                self.missing_keys.clear();
            } else {
                file.is_broken = true;
            }
        }
        self.open_file = Some(file);
    }

    fn create_file(&mut self) -> OpenFile {
        // Names sort by age, even if the date is set back during the run.
        let now = self.folder.platform.clock.since_epoch().as_micros();
        self.newest_time = now.max(self.newest_time + 1);
        let path = self.folder.path.join(format!("{PREFIX}{:020}-{:08x}{ENDING}", self.newest_time, self.run_id));

        let disk = self.folder.disk();
        let writer = disk.create_folder(&self.folder.path).and_then(|()| disk.create_locked(&path)).ok();
        OpenFile { path, writer, is_broken: false, bytes: 0 }
    }

    /// Whether the open file is so large that it should be merged into `save.ron` without delay.
    pub fn is_long(&self) -> bool {
        self.open_file.as_ref().is_some_and(|file| file.bytes >= LONG_FILE)
    }

    /// Closes the file in use, as a write of all changes so far begins. Returns the files for that write to delete.
    pub fn close_file(&mut self) -> Vec<PathBuf> {
        if let Some(file) = self.open_file.take() {
            self.closed_files.push(file.path);
            self.closed_bytes += file.bytes;
        }
        self.closed_files.clone()
    }

    /// Notes that a write has succeeded. It has deleted the files that `close_file` returned, and has stored every key
    /// except those in `unwritten`.
    pub fn note_written(&mut self, unwritten: &BTreeSet<Name>) {
        self.missing_keys.retain(|key| unwritten.contains(key));
        self.closed_files.clear();
        self.closed_bytes = 0;
    }

    /// Returns the suffix that marks a file's name as one of this run's journals.
    pub fn name_ending(&self) -> String {
        format!("-{:08x}{ENDING}", self.run_id)
    }
}

/// Returns the journals of all runs, oldest first.
pub fn find_all(folder: &SaveFolder) -> io::Result<Vec<PathBuf>> {
    let mut names = folder.names_in(&folder.path)?;
    names.retain(|name| name.starts_with(PREFIX) && name.ends_with(ENDING));
    names.sort();
    Ok(names.iter().map(|name| folder.path.join(name)).collect())
}

/// Whether a running game is still appending to this journal.
pub fn is_in_use(folder: &SaveFolder, path: &Path) -> io::Result<bool> {
    Ok(folder.disk().lock(path, Duration::ZERO)?.is_none())
}

/// Applies a journal's changes to `data`, up to the first line that a crash has damaged.
pub fn apply(folder: &SaveFolder, path: &Path, data: &mut SaveData) -> io::Result<()> {
    let journal = match folder.disk().open(path) {
        Err(cause) if is_absent(&cause) => return Ok(()),
        result => result?,
    };
    let mut bytes = Vec::new();
    journal.take(SIZE_LIMIT as u64).read_to_end(&mut bytes)?;
    for line in bytes.split(|byte| *byte == b'\n') {
        match file::apply(line, data) {
            Ok(()) => {}
            Err(Unreadable::Damaged(_)) => break,
            Err(Unreadable::Newer) => return Err(Unreadable::newer_error()),
        }
    }
    Ok(())
}
