//! A game's save on disk: `(version: 1, data: {...})`, in RON.

use std::path::{Path, PathBuf};

use crate::base::{Diagnostic, Place, Result, Source, limits};
use crate::data::{Value, parse};
use crate::files::Files;
use crate::platform::{Disk, Platform};
use crate::scene::Manifest;
use crate::stage::SaveData;

const VERSION: f64 = 1.0;

/// Where a game keeps its save, its mods and the replays of its errors.
pub fn data_folder(platform: &Platform, files: &Files, manifest: &Manifest) -> Option<PathBuf> {
    let plain = |letter: char| if letter.is_alphanumeric() || "-_ ".contains(letter) { letter } else { '_' };
    let from_name =
        || Some(files.layers()[0].name.chars().map(plain).collect::<String>()).filter(|name| !name.is_empty());
    let id = manifest.id.as_ref().map(ToString::to_string).or_else(from_name).unwrap_or_else(|| "game".into());
    Some(platform.data_home.as_ref()?.join(id))
}

pub struct SaveFile {
    /// None if it must not be written.
    path: Option<PathBuf>,
    pub data: SaveData,
}

enum Fault {
    Damaged(Diagnostic),
    /// It may be perfectly good, so it is left alone.
    Unusable(String),
}

impl SaveFile {
    /// Also gives a warning if the file could not be used.
    pub fn open(platform: &Platform, folder: Option<&Path>) -> (Self, Option<Diagnostic>) {
        let empty = |path| Self { path, data: SaveData::default() };
        let Some(path) = folder.map(|folder| folder.join("save.ron")) else { return (empty(None), None) };
        let warning =
            |message: String| Some(Diagnostic::new(message).at(&Place::file(&path.display().to_string())).warning());
        let disk = &*platform.disk;
        folder.into_iter().for_each(|folder| sweep(platform, folder));
        let reason = match read(disk, &path) {
            Ok(data) => return (Self { path: Some(path), data }, None),
            Err(Fault::Unusable(reason)) => reason,
            Err(Fault::Damaged(cause)) => match set_aside(disk, &path) {
                Ok(aside) => {
                    let message =
                        format!("this save is damaged ({}), so it was set aside as {}", cause.message, aside.display());
                    return (empty(Some(path.clone())), warning(message));
                }
                Err(cause) => format!("is damaged and cannot be set aside ({cause})"),
            },
        };
        (empty(None), warning(format!("this save {reason}, so it is left as it is and nothing will be saved")))
    }

    /// Writes the keys that differ between two states of the game. The others stay as they are on disk, so rewinding
    /// a game does not forget what it has earned, and two copies of it do not undo each other.
    pub fn store(&mut self, disk: &dyn Disk, before: &SaveData, after: &SaveData) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        if let Ok(present) = read(disk, path) {
            self.data = present;
        }
        let removed = before.keys().filter(|key| after.get(key).is_none());
        for key in removed.chain(after.keys().filter(|key| before.get(key) != after.get(key))) {
            self.data.set(key, after.get(key).cloned().unwrap_or_default())?;
        }
        let text = format!("(\n    version: {VERSION},\n    data: {},\n)\n", self.data);
        disk.replace(path, text.as_bytes())
            .map_err(|cause| Diagnostic::new(format!("cannot write the save {}: {cause}", path.display())))
    }
}

fn read(disk: &dyn Disk, path: &Path) -> Result<SaveData, Fault> {
    let damaged = |reason: &str| Fault::Damaged(Diagnostic::new(reason));
    let text = match disk.metadata(path).map(|metadata| metadata.size <= 2 * limits::SAVE as u64) {
        Ok(false) => return Err(damaged("it is too large")),
        _ => disk.open(path).and_then(std::io::read_to_string),
    };
    let text = match text.as_ref().map_err(|cause| (cause.kind(), cause)) {
        Ok(text) => text.trim_start_matches('\u{feff}'),
        Err((std::io::ErrorKind::NotFound, _)) => return Ok(SaveData::default()),
        Err((std::io::ErrorKind::InvalidData, _)) => return Err(damaged("it is not UTF-8 text")),
        Err((_, cause)) => return Err(Fault::Unusable(format!("cannot be read ({cause})"))),
    };
    let node = parse(&Source::new("save.ron", text)).map_err(Fault::Damaged)?.unplaced();
    match (node.get("version").map(|version| &version.value), node.get("data")) {
        (Some(Value::Number(VERSION)), Some(data)) => SaveData::from_node(data).map_err(Fault::Damaged),
        (Some(Value::Number(version)), _) if *version > VERSION => {
            Err(Fault::Unusable("is from a newer Coracle".into()))
        }
        _ => Err(damaged("it lacks its version or its data")),
    }
}

/// Deletes what a crash in the middle of a write has left beside the save.
fn sweep(platform: &Platform, folder: &Path) {
    let names = platform.disk.list(folder).unwrap_or_default();
    for name in names.iter().filter(|name| name.to_string_lossy().starts_with(".tmp")) {
        let path = folder.join(name);
        let modified = platform.disk.metadata(&path).ok().and_then(|metadata| metadata.modified);
        if modified.is_some_and(|time| platform.clock.since_epoch().saturating_sub(time).as_secs() > 60) {
            _ = platform.disk.remove(&path);
        }
    }
}

fn set_aside(disk: &dyn Disk, path: &Path) -> std::io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_file_name(format!("save.damaged-{number}.ron")));
    let aside = names.find(|name| disk.kind_of(name).is_none()).unwrap_or_default();
    disk.rename(path, &aside).map(|()| aside)
}
