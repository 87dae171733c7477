//! Keeps the text of each loaded chunk, so that a chunk's name and a line become a place in a file.
//!
//! A chunk is Luau's unit of loaded code, and here it is one file. A patch loads the file's new text under a versioned
//! name, as in `scripts/a.lua~2`, while functions of the older versions may still run.

use std::sync::Arc;

use similar::{Algorithm, DiffOp};

use super::Errors;
use crate::base::{Place, Source};
use crate::script::raw::ScriptFrame;

impl Errors {
    /// Returns the line that a frame is on, in the newest text of its file if the line is still there.
    pub fn place_of(&self, frame: &ScriptFrame) -> Place {
        let Some(loaded) = self.chunks.get(&frame.chunk) else { return Place::file(&frame.chunk) };

        // A patch replaces only the edited functions, so the frame may be in an older version of the file. The author
        // has the newest version open, so translate the line.
        if let Some(newest) = self.newest_sources.get(unversioned(&frame.chunk))
            && !Arc::ptr_eq(newest, loaded)
            && let Some(line) = line_after_edit(loaded, newest, frame.line)
        {
            return Place::on_line(newest, line);
        }
        Place::on_line(loaded, frame.line)
    }

    /// Records the newest text of the file with this chunk name. The file then counts as *located*, and can be loaded.
    pub fn note_located(&mut self, chunk: String, source: Arc<Source>) {
        self.newest_sources.insert(chunk, source);
    }

    /// Returns the newest text for a chunk name, which may be versioned, and records that the chunk was loaded from it.
    /// Returns `None` if the file has not been located.
    pub fn begin_loading(&mut self, name: &str) -> Option<Arc<Source>> {
        let source = self.newest_sources.get(unversioned(name))?.clone();
        self.chunks.insert(name.into(), source.clone());
        Some(source)
    }

    /// Records a file's edited text, and returns a new versioned name to load it under.
    pub fn add_version(&mut self, chunk: &str, source: Arc<Source>) -> String {
        self.note_located(chunk.into(), source);
        self.last_version += 1;
        format!("{chunk}~{}", self.last_version)
    }

    /// Frees the texts of older patches. `is_in_use` takes a versioned name, and says whether any function of that
    /// version is still alive, in which case its text is kept.
    pub fn forget_versions(&mut self, is_in_use: impl Fn(&str) -> bool) {
        self.chunks.retain(|name, source| {
            let is_original = unversioned(name) == name;
            let is_newest = self.newest_sources.get(unversioned(name)).is_some_and(|newest| newest.text == source.text);
            is_original || is_newest || is_in_use(name)
        });
    }
}

/// Takes the version off a chunk name: `scripts/a.lua~2` gives `scripts/a.lua`.
pub fn unversioned(name: &str) -> &str {
    match name.rsplit_once('~') {
        Some((chunk, version)) if version.parse::<u32>().is_ok() => chunk,
        _ => name,
    }
}

/// Returns where a line of the old text stands in the new text, if it is still there. Lines are counted from 1.
fn line_after_edit(old: &Source, new: &Source, line: usize) -> Option<usize> {
    let old_lines: Vec<&str> = old.text.lines().map(str::trim).collect();
    let new_lines: Vec<&str> = new.text.lines().map(str::trim).collect();

    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        // The diff counts lines from 0.
        if let DiffOp::Equal { old_index, new_index, len } = operation
            && old_index < line
            && line <= old_index + len
        {
            return Some(new_index + line - old_index);
        }
    }
    None
}
