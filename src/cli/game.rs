//! Which game a command is about.

use std::path::{Path, PathBuf};

use super::Failure;
use crate::base::{Diagnostic, Name, Problems};
use crate::files::{self, Files, Layer};

#[derive(clap::Args)]
pub struct Selection {
    /// A game's folder or zip, a scene file inside a game, or a mod of the bundled games
    pub path: Option<PathBuf>,
    /// Lay a mod's folder or zip over the game. The last one wins
    #[arg(long = "mod", value_name = "PATH")]
    pub mods: Vec<PathBuf>,
}

pub struct Game {
    pub files: Files,
    /// The scene, if the path named one.
    pub scene: Option<Name>,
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

/// The bundled games, or the game that is packed in their place.
fn built_in() -> Result<Layer, Failure> {
    Ok(files::packed::game()?.unwrap_or_else(Layer::bundled))
}

impl Selection {
    /// With no path, this is the bundled games.
    pub fn open(&self) -> Result<Game, Failure> {
        self.open_path(self.path.as_deref())
    }

    /// With no path, this is the game or mod in the present folder if there is one.
    pub fn open_or_here(&self) -> Result<Game, Failure> {
        let is_here = ["game.ron", "mod.ron", "scenes"].iter().any(|name| Path::new(name).exists());
        self.open_path(self.path.as_deref().or(is_here.then_some(Path::new("."))))
    }

    fn open_path(&self, path: Option<&Path>) -> Result<Game, Failure> {
        path.into_iter().chain(self.mods.iter().map(PathBuf::as_path)).try_for_each(must_exist)?;
        let (layer, scene) = match path {
            None => (built_in()?, None),
            Some(path) if path.is_file() && path.extension().is_some_and(|ending| ending == "ron") => {
                open_around(path)?
            }
            Some(path) => (Layer::open(path)?, None),
        };
        if let (Some(path), None) = (path, layer.paths().next()) {
            let problem = Diagnostic::new(format!("{} holds no game", path.display()));
            return Err(problem.help("a game has `scenes/main.ron`; `coracle new DIR` makes one").into());
        }
        let is_mod = layer.holds("mod.ron") && !layer.holds("game.ron");
        let mut files = if is_mod { Files::new(built_in()?).with_mod(layer) } else { Files::new(layer) };
        let mut unopened = Problems::default();
        for path in &self.mods {
            match Layer::open(path) {
                Ok(layer) => files = files.with_mod(layer),
                Err(problem) => unopened.push(problem),
            }
        }
        Ok(Game { files, scene, is_mod, unopened })
    }
}

/// The game that a scene file or a manifest is in.
fn open_around(file: &Path) -> Result<(Layer, Option<Name>), Failure> {
    let file = std::path::absolute(file)
        .map_err(|cause| Diagnostic::new(format!("cannot open {}: {cause}", file.display())))?;
    if let (true, Some(root)) = (file.ends_with("game.ron") || file.ends_with("mod.ron"), file.parent()) {
        return Ok((Layer::open(root)?, None));
    }
    let Some(root) = file.ancestors().find(|folder| folder.ends_with("scenes")).and_then(Path::parent) else {
        let problem = Diagnostic::new(format!("{} is not inside a game", file.display()));
        return Err(Failure::Usage(problem.help("a scene file goes under the game's `scenes` folder")));
    };
    let path = file.strip_prefix(root).map(super::with_slashes).unwrap_or_default();
    Ok((Layer::open(root)?, files::SCENE.name_of(&path).map(Name::from)))
}
