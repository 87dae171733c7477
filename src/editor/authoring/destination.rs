//! Chooses the file that a scene is saved to, and writes it.
//!
//! That is the scene's own file, if it lies in a folder. A zipped or embedded game cannot be written to, so its scenes
//! are saved in a mod, in the game's data folder.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::base::{Diagnostic, Place, Result};
use crate::files::{Files, Layer};
use crate::platform::Disk;
use crate::runtime::{Session, data_folder};

/// The name of the mod that holds edits to a game with no folder. If it is taken, a number is added.
pub const MOD_NAME: &str = "edits";
/// How many names for that mod are tried.
const MOD_NAMES_TRIED: u32 = 999;

/// Where a scene is saved.
pub struct Destination {
    /// The folder of the game or the mod.
    folder: PathBuf,
    /// The index of that folder among the layers of the game's files. A new mod comes after the last.
    pub layer: usize,
    /// The file's path within the folder.
    pub path: String,
    /// Whether the folder is a mod that does not exist yet.
    pub is_new_mod: bool,
}

/// Returns the file that a save of the scene in play would write.
pub fn save_path(session: &Session) -> Result<PathBuf> {
    Ok(Destination::of(session)?.file())
}

/// Returns the layer that holds the file of the scene in play, if that layer is a folder.
pub fn writable_layer(session: &Session) -> Option<usize> {
    let stage = session.runtime().stage();
    let layer = stage.scene.places.last()?.source()?.layer;
    let is_folder = stage.library.files.layers().get(layer)?.folder().is_some();
    is_folder.then_some(layer)
}

impl Destination {
    /// Returns where the scene in play is saved.
    pub fn of(session: &Session) -> Result<Self> {
        let stage = session.runtime().stage();
        let Some(source) = stage.scene.places.last().and_then(Place::source) else {
            return Err(Diagnostic::new("no scene has loaded"));
        };
        let layers = stage.library.files.layers();
        let path = source.path.clone();
        if let Some(folder) = layers.get(source.layer).and_then(|layer| layer.folder()) {
            return Ok(Self { folder: folder.into(), layer: source.layer, path, is_new_mod: false });
        }

        let Some(data_folder) = data_folder(session.platform(), session.files(), &session.manifest()) else {
            return Err(Diagnostic::new("there is no data folder to keep a mod in").help("set HOME"));
        };
        let mods_folder = data_folder.join("mods");
        for number in 1..=MOD_NAMES_TRIED {
            let name = if number == 1 { MOD_NAME.to_owned() } else { format!("{MOD_NAME}-{number}") };
            let folder = mods_folder.join(name);
            let Ok(existing) = session.platform().disk.canonicalize(&folder) else {
                // There is no such folder, so the name is free.
                return Ok(Self { folder, layer: layers.len(), path, is_new_mod: true });
            };
            // An existing mod is reused only if it is loaded, in a later layer than the scene's file. Otherwise a file
            // saved in it would have no effect, so the next name is tried.
            let mut layers_above = source.layer + 1..layers.len();
            if let Some(layer) = layers_above.find(|&layer| layers[layer].folder() == Some(&existing)) {
                return Ok(Self { folder: existing, layer, path, is_new_mod: false });
            }
        }
        Err(Diagnostic::new(format!("{} holds too many mods", mods_folder.display())))
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(&self.path)
    }

    /// Returns what the file holds according to `files`, or `None` if they do not have it.
    pub fn content_in(&self, files: &Files) -> Option<Vec<u8>> {
        let bytes = files.layers().get(self.layer)?.bytes(&self.path).ok()?;
        Some(bytes.to_vec())
    }

    /// Writes the file atomically, provided that it still holds `expected`. `None` expects no file.
    pub fn replace_file(&self, disk: &dyn Disk, expected: Option<&[u8]>, content: &[u8]) -> Result<()> {
        let file = self.file();
        let shown = file.display();
        if disk.read(&file).ok().as_deref() != expected {
            return Err(Diagnostic::new(format!("{shown} has a change that the game has not taken in"))
                .help("fix the problem in that file, and save again"));
        }
        if is_read_only(disk, &file) {
            return Err(Diagnostic::new(format!("{shown} is read-only")).help("make it writable, and save again"));
        }

        // If the file is a symbolic link, this replaces its target and keeps the link.
        let real_file = disk.canonicalize(&file).unwrap_or_else(|_| file.clone());
        disk.replace(&real_file, content).map_err(|cause| Diagnostic::new(format!("cannot write {shown}: {cause}")))
    }

    /// Gives a new mod its manifest, and opens its folder.
    pub fn open_new_mod(&self, disk: &Arc<dyn Disk>) -> Result<Rc<Layer>> {
        // The mod works without a manifest, but is then listed under its folder's name.
        _ = disk.replace(&self.folder.join("mod.ron"), b"(title: \"My edits\")\n");
        Ok(Rc::new(Layer::open(disk, &self.folder)?))
    }
}

fn is_read_only(disk: &dyn Disk, file: &Path) -> bool {
    disk.metadata(file).is_ok_and(|metadata| metadata.is_read_only)
}
