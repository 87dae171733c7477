//! Which game a command is about.

use std::path::{Path, PathBuf};

use super::{Failure, packed};
use crate::app::native_platform;
use crate::base::{Diagnostic, Problems};
use crate::files::{self, Files, Layer};

#[derive(clap::Args)]
pub struct Selection {
    /// A game's folder or zip, a scene or script inside a game, or a mod of the bundled games
    pub path: Option<PathBuf>,
    /// Lay a mod's folder or zip over the game. The last one wins
    #[arg(long = "mod", value_name = "PATH")]
    pub mods: Vec<PathBuf>,
}

pub struct Game {
    pub files: Files,
    /// The game's own path for the file that was named, if one was.
    pub file: Option<String>,
    /// Whether the path named a mod, which is then the first.
    pub is_mod: bool,
    /// Mods that could not even be opened.
    pub unopened: Problems,
}

pub fn must_exist(path: &Path) -> Result<(), Failure> {
    let missing = || {
        Diagnostic::new(format!("there is no folder or file {}", path.display()))
            .help("`coracle --help` lists the commands")
    };
    if path.exists() { Ok(()) } else { Err(Failure::Usage(missing())) }
}

fn open_layer(path: &Path) -> Result<Layer, Diagnostic> {
    Layer::open(&native_platform().disk, path)
}

/// The bundled games, or the game that is packed in their place.
fn built_in() -> Result<Layer, Failure> {
    Ok(packed::game()?.unwrap_or_else(Layer::bundled))
}

impl Selection {
    /// With no path, this is the bundled games.
    pub fn open(&self) -> Result<Game, Failure> {
        self.open_path(self.path.as_deref())
    }

    /// With no path, this is the game or mod that the present folder is in, if there is one.
    pub fn open_or_here(&self) -> Result<Game, Failure> {
        let is_here = is_root(Path::new("."));
        let around = || root_above(&std::env::current_dir().ok()?).map(Path::to_owned);
        let path = self.path.clone().or(is_here.then(|| ".".into())).or_else(around);
        if path.is_none() && self.mods.is_empty() {
            super::say("note: there is no game in this folder, so this is about the built-in one");
        }
        self.open_path(path.as_deref())
    }

    fn open_path(&self, path: Option<&Path>) -> Result<Game, Failure> {
        path.into_iter().chain(self.mods.iter().map(PathBuf::as_path)).try_for_each(must_exist)?;
        let (layer, file) = match path {
            None => (built_in()?, None),
            Some(path) if path.is_file() && files::is_text(&path.to_string_lossy()) => open_around(path)?,
            Some(path) => (open_layer(path)?, None),
        };
        if let Some(path) = path.filter(|_| layer.paths().len() == 0) {
            let problem = Diagnostic::new(format!("{} holds no game", path.display()));
            let problem = problem.help("a game has `scenes/main.ron`; `coracle new DIR` makes one");
            return Err(Problems([Files::new(layer).strays(), vec![problem]].concat()).into());
        }
        let is_mod = layer.holds("mod.ron") && !layer.holds("game.ron");
        let mut files = if is_mod { Files::new(built_in()?).with_mod(layer) } else { Files::new(layer) };
        let mut unopened = Problems::default();
        for path in &self.mods {
            match open_layer(path) {
                Ok(layer) => files = files.with_mod(layer),
                Err(problem) => unopened.push(problem),
            }
        }
        Ok(Game { files, file, is_mod, unopened })
    }
}

/// The root of the game that has this path in one of its folders.
fn root_above(path: &Path) -> Option<&Path> {
    let roots = path.ancestors().filter(|folder| files::FOLDERS.iter().any(|name| folder.ends_with(name)));
    roots.filter_map(Path::parent).find(|root| is_root(root))
}

fn is_root(folder: &Path) -> bool {
    files::MANIFESTS.iter().chain(&["scenes"]).any(|name| folder.join(name).exists())
}

/// The game that a text file is in.
fn open_around(file: &Path) -> Result<(Layer, Option<String>), Failure> {
    let file = std::path::absolute(file)
        .map_err(|cause| Diagnostic::new(format!("cannot open {}: {cause}", file.display())))?;
    if let Some(root) = file.parent().filter(|_| files::MANIFESTS.iter().any(|name| file.ends_with(name))) {
        return Ok((open_layer(root)?, None));
    }
    let Some(root) = root_above(&file) else {
        let problem = Diagnostic::new(format!("{} is not inside a game", file.display()));
        return Err(Failure::Usage(
            problem.help("a game keeps its scenes under `scenes`, and its scripts under `scripts`"),
        ));
    };
    Ok((open_layer(root)?, file.strip_prefix(root).ok().map(super::with_slashes)))
}
