//! The system's own file system.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::platform::{Disk, FileKind, Lock, Metadata, ReadSeek};

/// The time between two tries at a lock that someone else holds.
const LOCK_RETRY: Duration = Duration::from_millis(1);

pub struct NativeDisk;

impl Disk for NativeDisk {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = fs::metadata(path)?;
        let kind = if metadata.is_file() {
            FileKind::File
        } else if metadata.is_dir() {
            FileKind::Folder
        } else {
            FileKind::Other
        };
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Ok(Metadata { kind, size: metadata.len(), modified, is_read_only: metadata.permissions().readonly() })
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>> {
        Ok(Box::new(File::open(path)?))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn Write>> {
        Ok(Box::new(File::create(path)?))
    }

    fn create_locked(&self, path: &Path) -> io::Result<Box<dyn Write>> {
        let file = File::create(path)?;
        // Before it is locked, the new file looks abandoned, so another process may have locked or deleted it.
        let is_locked = lock_file(&file, Duration::ZERO)?;
        if !is_locked || !path.exists() {
            return Err(io::Error::other("another program has taken the file"));
        }
        Ok(Box::new(file))
    }

    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let folder = match path.parent() {
            Some(folder) if !folder.as_os_str().is_empty() => folder,
            _ => Path::new("."),
        };
        fs::create_dir_all(folder)?;

        // Write a temporary file, and rename it over the old one. `File::create_new` gives it the user's usual
        // permissions, where `tempfile` would make it private.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(metadata) = fs::metadata(path) {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path).map_err(|failure| failure.error)?;

        // This makes the rename itself outlast a power cut. Not every system can open or flush a folder.
        if let Ok(folder) = File::open(folder) {
            _ = folder.sync_all();
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn lock(&self, path: &Path, patience: Duration) -> io::Result<Option<Lock>> {
        // A file that another user has made, as under `sudo`, may not be writable. It can still be locked if it can be
        // read. If both ways of opening it fail, the first error is reported.
        let writable = File::options().write(true).create(true).truncate(false).open(path);
        let file = writable.or_else(|cause| File::open(path).map_err(|_| cause))?;
        let is_locked = lock_file(&file, patience)?;
        Ok(is_locked.then(|| Box::new(file) as Lock))
    }
}

/// Locks an open file until it is closed. Returns false if someone else still holds the lock after `patience`.
fn lock_file(file: &File, patience: Duration) -> io::Result<bool> {
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) if began.elapsed() >= patience => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_RETRY),
            // Some network file systems have no locks. Saving without them is better than not saving.
            Err(TryLockError::Error(cause)) if lacks_locks(&cause) => return Ok(true),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
}

/// Whether an error says that the file system does not support locks.
fn lacks_locks(cause: &io::Error) -> bool {
    #[cfg(unix)]
    if cause.raw_os_error() == Some(libc::ENOLCK) {
        return true;
    }
    cause.kind() == io::ErrorKind::Unsupported
}
