//! Keeps the text of each loaded chunk, so that a chunk's name and a line become a place in a file.
//!
//! A chunk is Luau's unit of loaded code, and here it is one file. A function that outlives an edit to its file
//! takes a versioned name, as in `scripts/a.lua~2750`, so that its lines still refer to its own text.

use std::sync::Arc;

use similar::{Algorithm, DiffOp};

use super::Errors;
use crate::base::{Place, Source};
use crate::files::Files;
use crate::script::raw::ScriptFrame;

impl Errors {
    /// Returns the line that a frame is on, in the newest text of its file if the line is still there.
    pub fn place_of(&self, frame: &ScriptFrame) -> Place {
        let Some(loaded) = self.chunks.get(&frame.chunk) else { return Place::file(&frame.chunk) };

        // The frame may be in an older version of the file. The author has the newest open, so translate the line.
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

    /// Records the text that a chunk was loaded from. Its name may be versioned.
    pub fn note_chunk(&mut self, name: String, source: Arc<Source>) {
        if unversioned(&name) == name {
            self.note_located(name.clone(), source.clone());
        }
        self.chunks.insert(name, source);
    }

    /// Takes the text of each file that has been located from these files, if they have it.
    pub fn follow(&mut self, files: &Files) {
        let located: Vec<String> = self.newest_sources.keys().cloned().collect();
        for name in located {
            if let Ok(source) = files.text_of_chunk(&name) {
                self.note_chunk(name, source);
            }
        }
    }
}

/// Takes the version off a chunk name: `scripts/a.lua~2` gives `scripts/a.lua`.
fn unversioned(name: &str) -> &str {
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
