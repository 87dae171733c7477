//! The file operations that the core, which is every module but `app`, `cli` and `audio`, may use.

use std::any::Any;
use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A file system. Any operation may fail, and one that reports a failure may still have taken effect.
pub trait Disk: Send + Sync {
    /// Describes the file or folder at `path`. Links are followed.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// Returns the absolute path with every link resolved. Fails if nothing is there.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// Returns the names in a folder, in no particular order.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// Opens a file to read parts of it.
    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>>;

    /// Makes a folder and its missing parents.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// Makes or empties a file, to be written piece by piece. What is written outlasts a crash of the program, but
    /// perhaps not one of the system.
    fn create(&self, path: &Path) -> io::Result<Box<dyn Write>>;

    /// Does the same as `create`, and holds the file's `lock` until the file is dropped.
    fn create_locked(&self, path: &Path) -> io::Result<Box<dyn Write>>;

    /// Replaces a file's content in one step, and makes its folder if need be. A crash at any moment, even of the
    /// system, leaves either the old content or the new.
    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()>;

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Takes an exclusive lock on the file at `path`, and creates that file if need be. Returns `None` if someone else
    /// still holds the lock after `patience`. A lock is released when it is dropped, or when its holder dies.
    fn lock(&self, path: &Path, patience: Duration) -> io::Result<Option<Lock>>;

    /// Reads a whole file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(path)?.read_to_end(&mut content)?;
        Ok(content)
    }

    /// Returns what is at `path`, or `None` if nothing can be found there.
    fn kind_of(&self, path: &Path) -> Option<FileKind> {
        self.metadata(path).ok().map(|metadata| metadata.kind)
    }

    /// Does what `list` does, but a folder that is not there has no names.
    fn list_if_present(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        match self.list(folder) {
            Err(cause) if is_absent(&cause) => Ok(Vec::new()),
            result => result,
        }
    }

    /// Deletes a file. One that is already gone is no failure.
    fn remove_if_present(&self, path: &Path) -> io::Result<()> {
        match self.remove(path) {
            Err(cause) if is_absent(&cause) => Ok(()),
            result => result,
        }
    }
}

/// Whether an error says that nothing is at the path, and not that something there cannot be reached.
pub fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// A held lock. See `Disk::lock`.
pub type Lock = Box<dyn Any + Send>;

/// An open file that can be read at any position.
pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// What is known of a file or a folder.
#[derive(Clone, Copy)]
pub struct Metadata {
    pub kind: FileKind,
    /// The length in bytes.
    pub size: u64,
    /// When it was last written, as the time since the start of 1970.
    pub modified: Option<Duration>,
    pub is_read_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A pipe, a device or a socket.
    Other,
}
