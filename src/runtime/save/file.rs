//! The format of a save file: `(version: 1, data: {...})`, in RON. Backup copies and the lines of a journal have the
//! same form.

use std::io;
use std::path::Path;

use crate::base::{Diagnostic, Source, limits};
use crate::data::{Value, parse};
use crate::platform::{Disk, FileKind, is_absent};
use crate::stage::SaveData;

const VERSION: f64 = 1.0;

/// What was found at the path of a save.
pub enum Content {
    Valid(SaveData),
    Missing,
    /// The file is not a valid save, for this reason.
    Damaged(String),
}

/// Why some text cannot be taken for a save.
pub enum Unreadable {
    Damaged(Diagnostic),
    /// A later Coracle wrote it. It may be perfectly good, and must be left alone.
    Newer,
}

impl Unreadable {
    pub fn newer_error() -> io::Error {
        io::Error::other("it is from a newer Coracle")
    }
}

/// Returns a save's text, given the text of `SaveData::to_fields`.
pub fn text_with(fields: &str) -> String {
    format!("(\n    version: {VERSION},\n{fields})\n")
}

/// Returns the text of a whole save. Fails if it would be too large to read back.
pub fn text_of(data: &SaveData) -> io::Result<String> {
    let text = text_with(&data.all_to_fields());
    if text.len() > limits::RON_FILE {
        return Err(io::Error::other(format!("it would be past the limit of {} MiB", limits::RON_FILE >> 20)));
    }
    Ok(text)
}

/// Reads the save at `path`. Fails if there is one that may be good, but cannot be read.
pub fn read(disk: &dyn Disk, path: &Path) -> io::Result<Content> {
    let metadata = match disk.metadata(path) {
        Err(cause) if is_absent(&cause) => return Ok(Content::Missing),
        result => result?,
    };
    if metadata.kind != FileKind::File {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.size > limits::RON_FILE as u64 {
        return Ok(Content::Damaged("it is too large".into()));
    }

    let mut data = SaveData::default();
    match apply(&disk.read(path)?, &mut data) {
        Ok(()) => Ok(Content::Valid(data)),
        Err(Unreadable::Damaged(problem)) => Ok(Content::Damaged(problem.message.clone())),
        Err(Unreadable::Newer) => Err(Unreadable::newer_error()),
    }
}

/// Sets and removes the keys that a save's text names. After a failure, `data` is as it was.
pub fn apply(bytes: &[u8], data: &mut SaveData) -> Result<(), Unreadable> {
    let damaged = |reason: &str| Unreadable::Damaged(Diagnostic::new(reason));
    let text = str::from_utf8(bytes).map_err(|_| damaged("it is not UTF-8 text"))?;
    // Some editors start a file with a byte order mark.
    let source = Source::new("save.ron", text.trim_start_matches('\u{feff}'));
    let fields = parse(&source).map_err(Unreadable::Damaged)?.without_places();
    match fields.get("version").map(|version| &version.value) {
        Some(Value::Number(VERSION)) => {}
        Some(Value::Number(version)) if *version > VERSION => return Err(Unreadable::Newer),
        _ => return Err(damaged("it lacks its version")),
    }

    let mut changed = data.clone();
    changed.read_fields(&fields).map_err(Unreadable::Damaged)?;
    *data = changed;
    Ok(())
}
