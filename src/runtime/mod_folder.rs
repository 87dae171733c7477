//! The mods that a player has installed for a game, with their order and which are on.
//!
//! They are the folders and zips in `mods`, in the game's data folder. The choice is kept beside that, in `mods.ron`.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::save::own_data_folder;
use crate::base::{Diagnostic, Place, Problems, Result, Source};
use crate::data::{Node, Value, parse};
use crate::files::{Files, Layer};
use crate::platform::{Disk, FileKind, Platform};

/// The format version of `mods.ron`.
const VERSION: f64 = 1.0;

/// One installed mod.
#[derive(Clone)]
pub struct Choice {
    /// The name of its folder or zip.
    pub file: String,
    pub on: bool,
}

/// The installed mods, and the player's choice among them.
#[derive(Clone)]
pub struct ModFolder {
    disk: Arc<dyn Disk>,
    /// The path of the `mods` folder.
    pub path: PathBuf,
    /// The installed mods, in the order of their layers. Where two have the same file, the later one wins.
    pub mods: Vec<Choice>,
    /// The names of the mods that the command line gave. Their layers come after those of the installed mods.
    command_line_mods: Vec<String>,
    /// Why `mods.ron` could not be read, if it could not. It is then never written over.
    list_problem: Option<Diagnostic>,
}

impl ModFolder {
    /// Reads the installed mods. `files` are the game and the mods of the command line. Returns `None` if the game's
    /// data folder is not known.
    pub fn of(platform: &Platform, files: &Files) -> Option<Self> {
        let mut folder = Self {
            disk: platform.disk.clone(),
            path: own_data_folder(platform, files)?.join("mods"),
            mods: Vec::new(),
            command_line_mods: files.layers()[1..].iter().map(|layer| layer.name.clone()).collect(),
            list_problem: None,
        };
        folder.rescan();
        Some(folder)
    }

    fn list_path(&self) -> PathBuf {
        self.path.with_extension("ron")
    }

    /// Reads the folder and the list again. A mod that the list lacks is on, and goes last.
    pub fn rescan(&mut self) {
        self.list_problem = None;
        let listed = read_list(&*self.disk, &self.list_path()).unwrap_or_else(|reason| {
            let message = format!("this list of mods {reason}, so all are on and no choice is kept");
            let place = Place::file(&self.list_path().display().to_string());
            self.list_problem = Some(Diagnostic::new(message).at(&place).help("delete it to start afresh").warning());
            Vec::new()
        });

        let mut unlisted = self.mods_in(&self.path);
        self.mods.clear();
        for choice in listed {
            if let Some(position) = unlisted.iter().position(|file| *file == choice.file) {
                unlisted.remove(position);
                self.mods.push(choice);
            }
        }
        self.mods.extend(unlisted.into_iter().map(|file| Choice { file, on: true }));
    }

    /// Returns the names of the folders and zips in a folder, in order.
    fn mods_in(&self, folder: &Path) -> Vec<String> {
        let names = self.disk.list(folder).unwrap_or_default();
        let mut names: Vec<String> = names.into_iter().filter_map(|name| name.into_string().ok()).collect();
        names.retain(|name| {
            let is_hidden = name.starts_with('.') || name == "__MACOSX";
            let is_folder = self.disk.kind_of(&folder.join(name)) == Some(FileKind::Folder);
            !is_hidden && (is_folder || name.to_lowercase().ends_with(".zip"))
        });
        names.sort();
        names
    }

    /// Writes the choice to `mods.ron`.
    pub fn store(&self) -> Result<()> {
        if let Some(problem) = &self.list_problem {
            return Err(problem.clone());
        }
        let mut lines = String::new();
        for choice in &self.mods {
            let quoted_file = Value::Text(choice.file.as_str().into());
            lines += &format!("        (file: {quoted_file}, on: {}),\n", choice.on);
        }
        let text = format!("(\n    version: {VERSION},\n    mods: [\n{lines}    ],\n)\n");
        let path = self.list_path();
        let written = self.disk.replace(&path, text.as_bytes());
        written.map_err(|cause| Diagnostic::new(format!("cannot write {}: {cause}", path.display())))
    }

    /// Opens one mod's files.
    pub fn open(&self, choice: &Choice) -> Result<Rc<Layer>> {
        let mut layer = Layer::open(&self.disk, &self.path.join(&choice.file))?;
        // Unpacking a zip often puts the mod's folder inside one that has the zip's name.
        let is_empty = layer.paths().len() == 0;
        if is_empty
            && let Some(outer) = layer.folder()
            && let [inner] = &self.mods_in(outer)[..]
        {
            layer = Layer::open(&self.disk, &outer.join(inner))?;
        }
        if layer.paths().len() == 0 {
            return Err(Diagnostic::new("it holds no mod").help("a mod has `scenes`, `scripts` or `assets` at its top"));
        }
        Ok(layer.into())
    }

    /// Replaces `mods` with the installed mods that have these names, in this order, all switched on. A name that no
    /// mod has is ignored. Nothing is written to the disk.
    pub fn choose(&mut self, names: &[String]) {
        let mut found = Vec::new();
        for choice in &self.mods {
            let Ok(layer) = self.open(choice) else { continue };
            if let Some(position) = names.iter().position(|name| *name == layer.name) {
                found.push((position, choice.file.clone()));
            }
        }
        found.sort();
        self.mods = found.into_iter().map(|(_, file)| Choice { file, on: true }).collect();
    }

    /// Returns `files` with new layers: first the game, then the installed mods that are on, and then the command
    /// line's mods. Also returns a warning for each mod that cannot be opened, and one if `mods.ron` cannot be read.
    pub fn apply(&self, files: &Files) -> (Files, Problems) {
        // The command line's mods are found by name. They may not be the last layers, as saving from the overlay can
        // add a mod.
        let mut from_command_line = files.layers()[1..].to_vec();
        from_command_line.retain(|layer| self.command_line_mods.contains(&layer.name));

        let mut layers = Vec::new();
        let mut warnings = Problems::from_iter(self.list_problem.clone());
        for choice in self.mods.iter().filter(|choice| choice.on) {
            match self.open(choice) {
                // The command line gave a mod of the same name, such as its author's working copy. That one is used
                // instead.
                Ok(layer) if from_command_line.iter().any(|given| given.name == layer.name) => {}
                Ok(layer) => layers.push(layer),
                Err(mut problem) => {
                    problem.message =
                        format!("the game goes on without the mod `{}`: {}", choice.file, problem.message);
                    warnings.push(problem.warning());
                }
            }
        }
        layers.extend(from_command_line);
        (files.with_mods(layers), warnings)
    }
}

/// Reads `mods.ron`. The error is a phrase that says what is wrong with the list, such as "is damaged".
fn read_list(disk: &dyn Disk, path: &Path) -> Result<Vec<Choice>, String> {
    let text = match disk.open(path).and_then(io::read_to_string) {
        Ok(text) => text,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(format!("cannot be read ({cause})")),
    };
    // Some editors start a file with a byte order mark.
    let source = Source::new("mods.ron", text.trim_start_matches('\u{feff}'));
    let list = parse(&source).map_err(|problem| format!("is damaged ({}: {})", problem.place, problem.message))?;

    let version = list.get("version").and_then(|version| version.number().ok());
    if version.is_some_and(|version| version > VERSION) {
        return Err("is from a newer Coracle".into());
    }
    read_choices(&list).ok_or_else(|| "is damaged (each of its `mods` needs `file` and `on`)".into())
}

fn read_choices(list: &Node) -> Option<Vec<Choice>> {
    let mut choices = Vec::new();
    for entry in list.get("mods")?.items().ok()? {
        let Value::Bool(on) = entry.get("on")?.value else { return None };
        let file = entry.get("file")?.text().ok()?.to_string();
        choices.push(Choice { file, on });
    }
    Some(choices)
}
