//! Finds and opens the game that a command is about, with the mods that the command line adds.
//!
//! The *built-in game* is the one that `coracle pack --exe` has packed into this executable, or else the bundled games.

use std::path::{Path, PathBuf};

use super::{Failure, packed, with_slashes, write_stderr_line};
use crate::app::native_platform;
use crate::base::{Diagnostic, Problems};
use crate::files::{self, Files, Layer};

// The arguments that select a game. This is no doc comment, because clap would show it in each command's help.
#[derive(clap::Args)]
pub struct Selection {
    /// A game's folder or zip, a scene or script inside a game, or a mod of the bundled games
    pub path: Option<PathBuf>,
    /// Lay a mod's folder or zip over the game. The last one wins
    #[arg(long = "mod", value_name = "PATH")]
    pub mods: Vec<PathBuf>,
}

/// A game and its mods, opened as the command line asked.
pub struct Game {
    pub files: Files,
    /// The path from the game's root of the scene or script that the command line named, if it named one.
    pub named_file: Option<String>,
    /// Whether the command line named a mod in place of a game. It is then the first mod, over the built-in game.
    pub is_mod: bool,
    /// Why each `--mod` that is missing from `files` could not be opened.
    pub mod_errors: Problems,
}

impl Selection {
    /// Opens the selected game. With no path, that is the built-in one.
    pub fn open(&self) -> Result<Game, Failure> {
        self.open_path(self.path.as_deref())
    }

    /// Opens the selected game. With no path, that is the game or mod that the working directory is in, or else the
    /// built-in one.
    pub fn open_or_here(&self) -> Result<Game, Failure> {
        let path = self.path.clone().or_else(root_of_working_directory);
        if path.is_none() && self.mods.is_empty() {
            write_stderr_line("note: there is no game in this folder, so this is about the built-in one");
        }
        self.open_path(path.as_deref())
    }

    fn open_path(&self, path: Option<&Path>) -> Result<Game, Failure> {
        if let Some(path) = path {
            must_exist(path)?;
        }
        for mod_path in &self.mods {
            must_exist(mod_path)?;
        }

        let (layer, named_file) = match path {
            Some(path) => open_named(path)?,
            None => (built_in_game()?, None),
        };
        let is_mod = layer.contains("mod.ron") && !layer.contains("game.ron");
        let mut files = if is_mod { Files::new(built_in_game()?).with_mod(layer) } else { Files::new(layer) };

        let mut mod_errors = Problems::default();
        for mod_path in &self.mods {
            match open_layer(mod_path) {
                Ok(layer) => files = files.with_mod(layer),
                Err(problem) => mod_errors.push(problem),
            }
        }
        Ok(Game { files, named_file, is_mod, mod_errors })
    }
}

/// Fails with a usage error if there is nothing at a path from the command line.
pub fn must_exist(path: &Path) -> Result<(), Failure> {
    if path.exists() {
        return Ok(());
    }
    let problem = Diagnostic::new(format!("there is no folder or file {}", path.display()));
    Err(Failure::Usage(problem.help("`coracle --help` lists the commands")))
}

/// Opens the game that is packed into this executable, or else the bundled games.
fn built_in_game() -> Result<Layer, Failure> {
    Ok(packed::game()?.unwrap_or_else(Layer::bundled))
}

fn open_layer(path: &Path) -> Result<Layer, Diagnostic> {
    Layer::open(&native_platform().disk, path)
}

/// Opens the game or mod that a path from the command line means. Returns it with its `Game::named_file`.
fn open_named(path: &Path) -> Result<(Layer, Option<String>), Failure> {
    let is_text_file = path.is_file() && files::is_text(&path.to_string_lossy());
    let (layer, named_file) = if is_text_file { open_game_containing(path)? } else { (open_layer(path)?, None) };

    if layer.paths().len() == 0 {
        // A misnamed or misplaced file may be the reason.
        let mut problems = Files::new(layer).strays();
        let problem = Diagnostic::new(format!("{} holds no game", path.display()));
        problems.push(problem.help("a game has `scenes/main.ron`; `coracle new DIR` makes one"));
        return Err(Problems(problems).into());
    }
    Ok((layer, named_file))
}

/// Opens the game that a scene, a script, a shader or a manifest is in. Also returns the file's path from the game's
/// root, or `None` for a manifest.
fn open_game_containing(file: &Path) -> Result<(Layer, Option<String>), Failure> {
    let cannot_open = |cause| Diagnostic::new(format!("cannot open {}: {cause}", file.display()));
    let file = std::path::absolute(file).map_err(cannot_open)?;

    let is_manifest = files::MANIFESTS.iter().any(|name| file.ends_with(name));
    if is_manifest && let Some(root) = file.parent() {
        return Ok((open_layer(root)?, None));
    }

    let Some(root) = root_above(&file) else {
        let problem = Diagnostic::new(format!("{} is not inside a game", file.display()));
        let help = "a game keeps its scenes under `scenes`, and its scripts under `scripts`";
        return Err(Failure::Usage(problem.help(help)));
    };
    let path_in_game = file.strip_prefix(root).ok().map(with_slashes);
    Ok((open_layer(root)?, path_in_game))
}

/// Returns the root of the game or mod that the working directory is in.
fn root_of_working_directory() -> Option<PathBuf> {
    if is_root(Path::new(".")) {
        return Some(".".into());
    }
    let working_directory = std::env::current_dir().ok()?;
    root_above(&working_directory).map(Path::to_owned)
}

/// Returns the root of the nearest game that has `path` under one of its folders. For `my-game/scenes/a/b.ron`, that is
/// `my-game`.
fn root_above(path: &Path) -> Option<&Path> {
    let game_folders = path.ancestors().filter(|folder| files::FOLDERS.iter().any(|name| folder.ends_with(name)));
    game_folders.filter_map(Path::parent).find(|parent| is_root(parent))
}

/// Returns whether a folder looks like the root of a game or a mod.
fn is_root(folder: &Path) -> bool {
    let has_manifest = files::MANIFESTS.iter().any(|name| folder.join(name).exists());
    has_manifest || folder.join("scenes").exists()
}
