//! The mods that a player has installed for a game, with their order and which are on.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::data_folder;
use crate::base::{Diagnostic, Place, Problems, Result, Source};
use crate::data::{Node, Value, parse};
use crate::files::{Files, Layer};
use crate::platform::{Disk, FileKind, Platform};
use crate::scene::Library;

/// Of `mods.ron`, the list beside the folder.
const VERSION: f64 = 1.0;

#[derive(Clone)]
pub struct Choice {
    /// The name of a folder or a zip.
    pub file: String,
    pub on: bool,
}

#[derive(Clone)]
pub struct ModFolder {
    disk: Arc<dyn Disk>,
    pub path: PathBuf,
    /// In the order that they are laid over the game, so the last wins.
    pub mods: Vec<Choice>,
    /// The names of the mods that the command line gave. Those lie over these.
    given: Vec<String>,
    /// Why the list could not be read. It is then never written over.
    fault: Option<Diagnostic>,
}

fn read_list(disk: &dyn Disk, path: &Path) -> Result<Vec<Choice>, String> {
    let text = match disk.open(path).and_then(std::io::read_to_string) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        text => text.map_err(|cause| format!("cannot be read ({cause})"))?,
    };
    let list = parse(&Source::new("mods.ron", text.trim_start_matches('\u{feff}')));
    let list = list.map_err(|problem| format!("is damaged ({}: {})", problem.place, problem.message))?;
    if list.get("version").is_some_and(|version| version.number().is_ok_and(|version| version > VERSION)) {
        return Err("is from a newer Coracle".into());
    }
    let choice = |node: &Node| {
        let Value::Bool(on) = node.get("on")?.value else { return None };
        Some(Choice { file: node.get("file")?.text().ok()?.to_string(), on })
    };
    let mods = list.get("mods").and_then(|mods| mods.items().ok()?.iter().map(choice).collect());
    mods.ok_or_else(|| "is damaged (each of its `mods` needs `file` and `on`)".into())
}

fn installed(disk: &dyn Disk, folder: &Path) -> Vec<String> {
    let is_mod = |name: &String| {
        let is_hidden = name.starts_with('.') || name == "__MACOSX";
        !is_hidden
            && (disk.kind_of(&folder.join(name)) == Some(FileKind::Folder) || name.to_lowercase().ends_with(".zip"))
    };
    let entries = disk.list(folder).unwrap_or_default().into_iter();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.into_string().ok()).filter(is_mod).collect();
    names.sort();
    names
}

impl ModFolder {
    /// `files` are the game and the mods of the command line. None if the game's id is not known.
    pub fn of(platform: &Platform, files: &Files) -> Option<Self> {
        let manifest = Library::new(files.with_only([])).manifest().ok()?;
        let path = data_folder(platform, files, &manifest)?.join("mods");
        let given = files.layers()[1..].iter().map(|layer| layer.name.clone()).collect();
        let mut folder = Self { disk: platform.disk.clone(), path, mods: Vec::new(), given, fault: None };
        folder.rescan();
        Some(folder)
    }

    fn list_path(&self) -> PathBuf {
        self.path.with_extension("ron")
    }

    /// A mod that is new goes last, and is on.
    pub fn rescan(&mut self) {
        let listed = read_list(&*self.disk, &self.list_path());
        self.fault = listed.as_ref().err().map(|reason| {
            let problem = Diagnostic::new(format!("this list of mods {reason}, so all are on and no choice is kept"));
            problem
                .at(&Place::file(&self.list_path().display().to_string()))
                .help("delete it to start afresh")
                .warning()
        });
        let listed = listed.unwrap_or_default();
        let position = |file: &str| listed.iter().position(|choice| choice.file == file);
        let choice = |file: String| Choice { on: position(&file).is_none_or(|at| listed[at].on), file };
        self.mods = installed(&*self.disk, &self.path).into_iter().map(choice).collect();
        self.mods.sort_by_cached_key(|choice| position(&choice.file).unwrap_or(usize::MAX));
    }

    pub fn store(&self) -> Result<()> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let line =
            |choice: &Choice| format!("        (file: {}, on: {}),\n", Value::Text((&choice.file).into()), choice.on);
        let lines: String = self.mods.iter().map(line).collect();
        let text = format!("(\n    version: {VERSION},\n    mods: [\n{lines}    ],\n)\n");
        self.disk
            .replace(&self.list_path(), text.as_bytes())
            .map_err(|cause| Diagnostic::new(format!("cannot write {}: {cause}", self.list_path().display())))
    }

    pub fn open(&self, choice: &Choice) -> Result<Rc<Layer>> {
        let mut layer = Layer::open(&self.disk, &self.path.join(&choice.file))?;
        // Unpacking a zip often puts the mod's folder inside one of the zip's name.
        let hollow = layer.folder().filter(|_| layer.paths().next().is_none()).map(Path::to_owned);
        if let Some(folder) = hollow
            && let [inner] = &installed(&*self.disk, &folder)[..]
        {
            layer = Layer::open(&self.disk, &folder.join(inner))?;
        }
        if layer.paths().next().is_none() {
            return Err(Diagnostic::new("it holds no mod").help("a mod has `scenes`, `scripts` or `assets` at its top"));
        }
        Ok(layer.into())
    }

    /// Switches on the mods that have these names, in this order, and no others.
    pub fn choose(&mut self, names: &[String]) {
        let position = |choice: &Choice| {
            self.open(choice).ok().and_then(|layer| names.iter().position(|name| *name == layer.name))
        };
        let mut found: Vec<_> =
            self.mods.iter().filter_map(|choice| Some((position(choice)?, choice.file.clone()))).collect();
        found.sort();
        self.mods = found.into_iter().map(|(_, file)| Choice { file, on: true }).collect();
    }

    /// The game of `files`, the mods that are on, and then those of the command line.
    pub fn apply(&self, files: &Files) -> (Files, Problems) {
        // They need not be the last: a save from the overlay can add a mod.
        let given: Vec<_> =
            files.layers()[1..].iter().filter(|layer| self.given.contains(&layer.name)).cloned().collect();
        let (mut layers, mut problems) = (Vec::new(), Problems::from_iter(self.fault.clone()));
        for choice in self.mods.iter().filter(|choice| choice.on) {
            match self.open(choice) {
                // Its author is trying out a newer copy.
                Ok(layer) if given.iter().any(|given| given.name == layer.name) => {}
                Ok(layer) => layers.push(layer),
                Err(mut problem) => {
                    problem.message =
                        format!("the game goes on without the mod `{}`: {}", choice.file, problem.message);
                    problems.push(problem.warning());
                }
            }
        }
        (files.with_only(layers.into_iter().chain(given)), problems)
    }
}
