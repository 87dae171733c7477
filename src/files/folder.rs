//! Indexes a game or a mod that is a folder on disk.
//!
//! Here a `location` is a path on the disk, and a `path` is a path within the game, such as `scenes/main.ron`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::layer::{Bytes, File, Index, Stamp};
use super::path::{FOLDERS, check_size, is_game_file, is_ignored_name, is_text};
use crate::base::{Diagnostic, Place, Result, limits};
use crate::platform::{Disk, FileKind, Metadata};

/// The root folder of a game or a mod.
#[derive(Clone)]
pub(super) struct Folder {
    pub disk: Arc<dyn Disk>,
    /// The absolute path, with no link in it.
    pub root: PathBuf,
}

impl Folder {
    /// Lists the game's files. Those that have not changed since `earlier` are shared with it.
    ///
    /// Text files are read at once, so that the game still has the last good version after a broken edit is saved.
    /// Other files are read when they are first used.
    pub fn index(&self, earlier: &Index) -> Result<Index> {
        let mut walk = Walk {
            folder: self,
            earlier,
            index: Index::new(),
            open_folders: vec![self.root.clone()],
            entry_count: 0,
            text_bytes: 0,
        };
        walk.visit_folder(&self.root, "")?;
        Ok(walk.index)
    }

    /// Returns where `location` really is, or `None` if a link leads out of the game.
    fn resolve_inside(&self, location: &Path) -> Option<PathBuf> {
        self.disk.canonicalize(location).ok().filter(|real| real.starts_with(&self.root))
    }

    /// Reads the file at `location`, which the game knows as `path`.
    fn read(&self, location: &Path, path: &str) -> Result<Bytes> {
        let problem = |message: String| Diagnostic::new(message).at(&Place::file(path));
        let unreadable = |cause| problem(format!("cannot read this file: {cause}"));
        let size = self.disk.metadata(location).map_err(unreadable)?.size;
        if self.resolve_inside(location).is_none() {
            return Err(problem("this is a link to a file outside the game".into()).help("copy the file into the game"));
        }
        check_size(path, size)?;
        let content = self.disk.read(location).map_err(unreadable)?;
        Ok(Rc::new(content.into()))
    }
}

/// Returns whether the file at `path` is the same `now` as it was `before`.
fn is_unchanged(path: &str, now: &File, before: &File) -> bool {
    // Two saves within one step of the disk's clock can have the same stamp, so text is compared by content.
    if is_text(path) { now.same_as(before) } else { now.stamp == before.stamp }
}

/// One recursive pass over a folder. An entry that vanishes during the pass is skipped: an editor is saving it, and the
/// file watcher will ask for another pass.
struct Walk<'a> {
    folder: &'a Folder,
    earlier: &'a Index,
    index: Index,
    /// The real paths of the folders that the walk is inside, to notice a link that leads back to one.
    open_folders: Vec<PathBuf>,
    entry_count: usize,
    text_bytes: usize,
}

impl Walk<'_> {
    /// Adds the files in and below the folder at `location`. `prefix` is the folder's path within the game, with its
    /// final slash. It is empty for the root.
    fn visit_folder(&mut self, location: &Path, prefix: &str) -> Result<()> {
        for name in self.folder.disk.list(location).unwrap_or_default() {
            let location = location.join(&name);
            // Names are normalized to NFC, as the paths that are looked up are.
            let name: String = name.to_string_lossy().nfc().collect();
            let Ok(metadata) = self.folder.disk.metadata(&location) else { continue };

            if metadata.kind != FileKind::Folder {
                self.count_entry()?;
                self.visit_file(location, format!("{prefix}{name}"), metadata)?;
            } else if let Some(real) = self.folder_to_enter(&location, prefix, &name) {
                self.count_entry()?;
                self.open_folders.push(real);
                self.visit_folder(&location, &format!("{prefix}{name}/"))?;
                self.open_folders.pop();
            }
        }
        Ok(())
    }

    /// Returns a folder's real path, if the folder is part of the game.
    fn folder_to_enter(&self, location: &Path, prefix: &str, name: &str) -> Option<PathBuf> {
        let is_at_root = prefix.is_empty();
        if (is_at_root && !FOLDERS.contains(&name)) || is_ignored_name(name) {
            return None;
        }
        let is_another_game = self.folder.disk.kind_of(&location.join("game.ron")).is_some();
        if is_another_game {
            return None;
        }
        let real = self.folder.resolve_inside(location)?;
        let is_link_cycle = self.open_folders.contains(&real);
        if is_link_cycle { None } else { Some(real) }
    }

    fn count_entry(&mut self) -> Result<()> {
        self.entry_count += 1;
        if self.entry_count > limits::FILES {
            let root = self.folder.root.display();
            return Err(Diagnostic::new(format!("{root} is past the limit of {} files", limits::FILES)));
        }
        Ok(())
    }

    fn visit_file(&mut self, location: PathBuf, path: String, metadata: Metadata) -> Result<()> {
        if metadata.kind != FileKind::File || !is_game_file(&path) {
            return Ok(());
        }
        let stamp = metadata.modified.map(|modified| Stamp { size: metadata.size, modified });
        let folder = self.folder.clone();
        let own_path = path.clone();
        let file = File::lazy(stamp, move || folder.read(&location, &own_path));
        if is_text(&path) {
            self.count_text(&file)?;
        }

        let file = match self.earlier.get(&path) {
            Some(before) if is_unchanged(&path, &file, before) => before.clone(),
            _ => file,
        };
        self.index.insert(path, file);
        Ok(())
    }

    /// Reads a text file, and counts it against the limit for all of them.
    fn count_text(&mut self, file: &File) -> Result<()> {
        self.text_bytes += file.content().map_or(0, |bytes| bytes.len());
        if self.text_bytes > limits::UNPACKED {
            let root = self.folder.root.display();
            let limit = limits::UNPACKED >> 20;
            return Err(Diagnostic::new(format!("the text in {root} is past the limit of {limit} MiB")));
        }
        Ok(())
    }
}
