//! The folder that holds a game's recovery files, and the locks that say which process owns each.
//!
//! The files are `1.json`, `2.json` and so on. Only the holder of `1.lock` may read, write or remove `1.json`, so a
//! file whose lock is free was left by a run that has ended. A lock file is never removed, as two processes could
//! then each lock a different file of the same name.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::StepsByScene;
use super::format::{self, DecodeError};
use crate::base::{Diagnostic, Place, Problems, limits};
use crate::platform::{Disk, Lock, is_absent};
use crate::runtime::{Session, data_folder};

const EXTENSION: &str = "json";
/// The highest number that is tried in a file's name, both in `7.json` and in `7.damaged-2`.
const MAX_FILES: u32 = 1000;
/// How long to wait for the lock of a file that exists. Its holder may be just about to end.
const LOCK_PATIENCE: Duration = Duration::from_millis(250);

/// Where one game keeps its recovery files.
pub struct RecoveryFolder(PathBuf);

/// A recovery file whose lock this run holds. It may not exist yet.
pub struct LockedFile {
    pub path: PathBuf,
    _lock: Lock,
}

/// A recovery file that an earlier run has left, and its content.
pub struct AbandonedFile {
    pub file: LockedFile,
    pub steps: StepsByScene,
}

impl RecoveryFolder {
    /// Returns the folder for the game in play, or `None` if the user has no data folder.
    pub fn of(session: &Session) -> Option<Self> {
        let data_folder = data_folder(session.platform(), session.files(), &session.manifest())?;

        // Two copies of a game on disk have the same id, and so the same data folder. An edit belongs to only one of
        // them, so the folder is named after a hash of the game's location.
        let game = &session.files().layers()[0];
        let location = match game.folder() {
            Some(folder) => folder.as_os_str().as_encoded_bytes(),
            None => game.name.as_bytes(),
        };
        Some(Self(data_folder.join("unsaved-edits").join(format!("{:016x}", xxh3_64(location)))))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Locks the first name that has no file and that no other process is about to use.
    pub fn claim_unused_file(&self, disk: &dyn Disk) -> io::Result<LockedFile> {
        disk.create_folder(&self.0)?;
        for number in 1..=MAX_FILES {
            let path = self.0.join(format!("{number}.{EXTENSION}"));
            if !is_missing(disk, &path)? {
                continue;
            }
            // Another process may have written it, and ended, just before the lock was taken.
            if let Some(file) = LockedFile::try_lock(disk, &path, Duration::ZERO)?
                && is_missing(disk, &path)?
            {
                return Ok(file);
            }
        }
        Err(io::Error::other("it holds too many files"))
    }

    /// Locks and reads the files that no running process owns, oldest first. It also returns a warning for each file
    /// that cannot be used.
    pub fn claim_abandoned_files(&self, disk: &dyn Disk) -> (Vec<AbandonedFile>, Problems) {
        let mut files = Vec::new();
        let mut warnings = Problems::default();
        let paths = match self.list_oldest_first(disk) {
            Ok(paths) => paths,
            Err(cause) => {
                warnings.push(warning(&self.0, format!("cannot look here for unsaved edits: {cause}")));
                Vec::new()
            }
        };

        for path in paths {
            match AbandonedFile::claim(disk, &path) {
                Ok(Some(file)) => files.push(file),
                Ok(None) => {}
                Err(fault) => warnings.push(warning(&path, format!("this file of unsaved edits {fault}"))),
            }
        }
        (files, warnings)
    }

    fn list_oldest_first(&self, disk: &dyn Disk) -> io::Result<Vec<PathBuf>> {
        let names = disk.list_if_present(&self.0)?;
        let mut paths: Vec<PathBuf> = names.iter().map(|name| self.0.join(name)).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        // The second sort is stable, so files with the same time stay in the order of their names.
        paths.sort();
        paths.sort_by_cached_key(|path| disk.metadata(path).ok().and_then(|metadata| metadata.modified));
        Ok(paths)
    }
}

impl LockedFile {
    /// Returns `None` if someone else still holds the lock after `patience`.
    fn try_lock(disk: &dyn Disk, path: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let lock = disk.lock(&path.with_extension("lock"), patience)?;
        Ok(lock.map(|lock| Self { path: path.into(), _lock: lock }))
    }

    /// Removes the file, if it exists.
    pub fn remove(&self, disk: &dyn Disk) -> io::Result<()> {
        disk.remove_if_present(&self.path)
    }

    /// Returns the file's content, or `None` if it does not exist.
    fn read(&self, disk: &dyn Disk) -> io::Result<Option<Vec<u8>>> {
        match disk.metadata(&self.path) {
            Ok(metadata) if metadata.size > limits::RON_FILE as u64 => Err(io::Error::other("it is too large")),
            Ok(_) => disk.read(&self.path).map(Some),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(cause),
        }
    }

    /// Renames a damaged file to a name that is not looked at again, and returns that.
    fn set_aside(&self, disk: &dyn Disk) -> io::Result<PathBuf> {
        for number in 1..=MAX_FILES {
            let aside = self.path.with_extension(format!("damaged-{number}"));
            if is_missing(disk, &aside)? {
                disk.rename(&self.path, &aside)?;
                return Ok(aside);
            }
        }
        Err(io::Error::other("too many are set aside already"))
    }
}

impl AbandonedFile {
    /// Locks and reads a file, and renames it if it is damaged. Returns `None` if the file belongs to a running
    /// process, or has just been removed. An error completes the sentence "this file of unsaved edits ...".
    fn claim(disk: &dyn Disk, path: &Path) -> Result<Option<Self>, String> {
        let unreadable = |cause: io::Error| format!("cannot be read ({cause}), so it is left as it is");
        let Some(file) = LockedFile::try_lock(disk, path, LOCK_PATIENCE).map_err(unreadable)? else { return Ok(None) };
        let Some(bytes) = file.read(disk).map_err(unreadable)? else { return Ok(None) };

        match format::decode(&bytes) {
            Ok(steps) => Ok(Some(Self { file, steps })),
            Err(DecodeError::Newer) => Err("is from a newer Coracle, so it is left as it is".into()),
            Err(DecodeError::Damaged(reason)) => match file.set_aside(disk) {
                Ok(aside) => Err(format!("is damaged ({reason}), so it was set aside as {}", aside.display())),
                Err(cause) => Err(format!("is damaged ({reason}), and cannot be set aside ({cause})")),
            },
        }
    }
}

/// Returns whether nothing is at a path. It fails if the disk cannot tell.
fn is_missing(disk: &dyn Disk, path: &Path) -> io::Result<bool> {
    match disk.metadata(path) {
        Ok(_) => Ok(false),
        Err(cause) if is_absent(&cause) => Ok(true),
        Err(cause) => Err(cause),
    }
}

fn warning(path: &Path, message: String) -> Diagnostic {
    Diagnostic::new(message).at(&Place::file(&path.display().to_string())).warning()
}
