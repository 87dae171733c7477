use std::path::Path;
use std::rc::Rc;

use unicode_normalization::UnicodeNormalization;
use walkdir::{DirEntry, WalkDir};

use super::layer::{File, Index};
use super::path::{FOLDERS, check_size, is_game_file, is_litter, is_text};
use crate::base::{Diagnostic, Place, Result, limits};

/// Lists a game's folder. Text is read at once, so that the last good version outlives a broken edit.
/// Files that have not changed since `earlier` are shared with it.
pub(super) fn index(root: &Path, earlier: &Index) -> Result<Index> {
    let mut index = Index::new();
    let mut text_bytes = 0;
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    // A file that vanishes during the walk is being saved, and the watcher will report it again.
    for (count, entry) in walk.filter_entry(|entry| should_enter(root, entry)).flatten().enumerate() {
        if count >= limits::FILES {
            return Err(Diagnostic::new(format!("{} is past the limit of {} files", root.display(), limits::FILES)));
        }
        let parts = entry.path().strip_prefix(root).into_iter().flatten().map(|part| part.to_string_lossy());
        let path: String = parts.collect::<Vec<_>>().join("/").nfc().collect();
        let Ok(metadata) = entry.metadata() else { continue };
        if !metadata.is_file() || !is_game_file(&path) {
            continue;
        }
        let file = on_disk(root, &entry, &path, metadata.modified().ok().map(|time| (metadata.len(), time)));
        if is_text(&path) {
            text_bytes += file.content().map_or(0, |bytes| bytes.len());
            if text_bytes > limits::UNPACKED {
                let limit = limits::UNPACKED >> 20;
                return Err(Diagnostic::new(format!(
                    "the text in {} is past the limit of {limit} MiB",
                    root.display()
                )));
            }
        }
        // Two saves within one step of the clock have one stamp, so text is compared by content.
        let unchanged =
            |before: &&Rc<File>| if is_text(&path) { file.same_as(before) } else { file.stamp == before.stamp };
        let file = earlier.get(&path).filter(unchanged).cloned().unwrap_or_else(|| file.clone());
        index.insert(path, file);
    }
    Ok(index)
}

fn is_inside(root: &Path, path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.starts_with(root))
}

fn should_enter(root: &Path, entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if !entry.file_type().is_dir() {
        return true;
    }
    let is_another_game = entry.path().join("game.ron").exists();
    (entry.depth() > 1 || FOLDERS.contains(&&*name))
        && !is_litter(&name)
        && !is_another_game
        && is_inside(root, entry.path())
}

fn on_disk(root: &Path, entry: &DirEntry, path: &str, stamp: Option<(u64, std::time::SystemTime)>) -> Rc<File> {
    let (root, location, path) = (root.to_owned(), entry.path().to_owned(), path.to_owned());
    File::lazy(stamp, move || {
        let problem = |message: String| Diagnostic::new(message).at(&Place::file(&path));
        let unreadable = |cause| problem(format!("cannot read this file: {cause}"));
        let size = std::fs::metadata(&location).map_err(unreadable)?.len();
        if !is_inside(&root, &location) {
            return Err(problem("this is a link to a file outside the game".into()).help("copy the file into the game"));
        }
        check_size(&path, size)?;
        Ok(Rc::new(std::fs::read(&location).map_err(unreadable)?.into()))
    })
}
