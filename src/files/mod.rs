//! A game's files: embedded, in a folder or in a zip, with mods laid over them.
//!
//! Every name is looked up in an index made when the layer opens. So letter case counts on every system, and no name
//! can reach outside the game.

mod archive;
mod bundled;
mod folder;
mod layer;
pub mod packed;
mod path;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use layer::{Bytes, Layer};
pub use path::{FOLDERS, is_game_file, is_text, resolve};

use crate::base::{Diagnostic, Result, Source, advice, closest};

/// The files as they were at one moment. Clones are cheap.
#[derive(Clone)]
pub struct Files {
    /// The game, then its mods.
    layers: Vec<Rc<Layer>>,
    /// How many more paths may be searched for the one that a wrong name meant. None for any number.
    search_budget: Option<Rc<Cell<usize>>>,
    /// The paths whose newest version is broken, and is not among these files.
    set_aside: Rc<BTreeSet<String>>,
}

impl Files {
    pub fn new(game: Layer) -> Self {
        Self { layers: vec![Rc::new(game)], search_budget: None, set_aside: Rc::default() }
    }

    /// Files from text, for tests and tools.
    pub fn from_texts(files: &[(&str, &str)]) -> Self {
        Self::new(Layer::in_memory("game", files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().into()))))
    }

    pub fn with_mod(mut self, layer: impl Into<Rc<Layer>>) -> Self {
        self.layers.push(layer.into());
        self
    }

    /// The same game, with these mods in place of its own.
    pub fn with_only(&self, mods: impl IntoIterator<Item = Rc<Layer>>) -> Self {
        Self {
            layers: self.layers[..1].iter().cloned().chain(mods).collect(),
            search_budget: None,
            set_aside: Rc::default(),
        }
    }

    /// Each wrong name searches every path for the likely fix. With thousands of both, the later names go without one.
    pub fn with_search_budget(&self, paths: usize) -> Self {
        Self { search_budget: Some(Rc::new(paths.into())), ..self.clone() }
    }

    fn may_search(&self) -> bool {
        let paths = || self.layers.iter().map(|layer| layer.paths().len()).sum();
        self.search_budget.as_ref().is_none_or(|left| left.replace(left.get().saturating_sub(paths())) > 0)
    }

    pub fn layers(&self) -> &[Rc<Layer>] {
        &self.layers
    }

    /// The folders to watch for edits.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.layers.iter().filter_map(|layer| layer.folder())
    }

    /// The files as they are now.
    pub fn rescan(&self) -> Result<Self> {
        let rescan = |layer: &Rc<Layer>| Ok(layer.rescan()?.map_or_else(|| layer.clone(), Rc::new));
        Ok(Self {
            layers: self.layers.iter().map(rescan).collect::<Result<_>>()?,
            search_budget: None,
            set_aside: Rc::default(),
        })
    }

    /// The paths whose content differs from `earlier`, of which this is a rescan.
    pub fn changes_since(&self, earlier: &Self) -> BTreeSet<String> {
        self.layers.iter().zip(&earlier.layers).flat_map(|(now, before)| now.changes_since(before)).collect()
    }

    /// These files, but with `paths` as they were in `earlier`.
    pub fn reverting(&self, earlier: &Self, paths: &BTreeSet<String>) -> Self {
        Self {
            layers: self
                .layers
                .iter()
                .zip(&earlier.layers)
                .map(|(now, before)| Rc::new(now.reverting(before, paths)))
                .collect(),
            search_budget: None,
            set_aside: Rc::new(paths.clone()),
        }
    }

    /// These files, as they would be if one layer held this at `path`.
    pub fn with_file(&self, layer: usize, path: &str, content: Vec<u8>) -> Self {
        let (mut files, holder) = (self.clone(), Layer::in_memory("", [(path.into(), content)]));
        files.layers[layer] = Rc::new(self.layers[layer].reverting(&holder, &[path.into()].into()));
        // A rescan compares content only with a file that has been read.
        _ = holder.bytes(path);
        files
    }

    /// These files, with one mod switched off. The others keep their positions.
    pub fn without(&self, layer: usize) -> Self {
        let mut files = self.clone();
        files.layers[layer] = Rc::new(Layer::in_memory(&self.layers[layer].name, []));
        files
    }

    /// The topmost layer under `limit` that holds the path.
    pub fn layer_of(&self, path: &str, limit: usize) -> Option<usize> {
        self.layers[..limit.min(self.layers.len())].iter().rposition(|layer| layer.holds(path))
    }

    pub fn exists(&self, path: &str) -> bool {
        resolve("", path).is_ok_and(|path| self.layer_of(&path, usize::MAX).is_some())
    }

    /// The paths that start with `prefix`, in order.
    pub fn list(&self, prefix: &str) -> BTreeSet<&str> {
        self.layers.iter().flat_map(|layer| layer.paths()).filter(|path| path.starts_with(prefix)).collect()
    }

    /// The names of the files in a folder with one of these endings: `scenes/a/b.ron` is `a/b`.
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<&str> {
        let inside = self.list(folder).into_iter().map(|path| &path[folder.len()..]);
        inside.filter_map(|path| endings.iter().find_map(|ending| path.strip_suffix(ending))).collect()
    }

    pub fn bytes(&self, path: &str) -> Result<Bytes> {
        let (path, layer) = self.find(path)?;
        self.layers[layer].bytes(&path)
    }

    pub fn text(&self, path: &str) -> Result<Arc<Source>> {
        let (path, layer) = self.find(path)?;
        self.text_in(&path, layer)
    }

    pub fn text_in(&self, path: &str, layer: usize) -> Result<Arc<Source>> {
        self.layers[layer].text(path, layer)
    }

    /// Names a script for Luau: by its path, and by its layer too if a mod has covered it.
    pub fn chunk_name(&self, path: &str, layer: usize) -> String {
        if self.layer_of(path, usize::MAX) == Some(layer) { path.into() } else { format!("{path} (layer {layer})") }
    }

    pub fn text_of_chunk(&self, name: &str) -> Result<Arc<Source>> {
        let covered = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (layer "));
        match covered
            .and_then(|(path, layer)| Some((path, layer.parse().ok().filter(|layer| *layer < self.layers.len())?)))
        {
            Some((path, layer)) => self.text_in(path, layer),
            None => self.text(name),
        }
    }

    /// The file behind a scene's, prefab's or script's name. A mod's file that names itself gets the layer beneath.
    pub fn named(&self, kind: &Kind, name: &str, asker: Option<&Source>) -> Result<Arc<Source>> {
        let stem = format!("{}{}", kind.folder, resolve("", name)?);
        let paths: Vec<String> = kind.endings.iter().map(|ending| format!("{stem}{ending}")).collect();
        let limit = asker
            .filter(|asker| asker.layer > 0 && paths.contains(&asker.path))
            .map_or(usize::MAX, |asker| asker.layer);
        let found = paths
            .iter()
            .rev()
            .filter_map(|path| Some((self.layer_of(path, limit)?, path)))
            .max_by_key(|(layer, _)| *layer);
        if let Some((layer, path)) = found {
            return self.text_in(path, layer);
        }
        if let Some(path) = paths.iter().find(|path| self.set_aside.contains(*path)) {
            let problem = Diagnostic::new(format!("the {} {name:?} cannot be used yet", kind.noun));
            return Err(problem.help(format!("fix the error in {path}")));
        }
        let missing = Diagnostic::new(format!("there is no {} {name:?}", kind.noun));
        if !self.may_search() {
            return Err(missing);
        }
        let names = self.names(kind.folder, kind.endings);
        let bare = name
            .trim_start_matches(kind.folder)
            .rsplit_once('.')
            .map_or(name.trim_start_matches(kind.folder), |parts| parts.0);
        Err(missing.help(match self.other_case(&paths) {
            _ if limit != usize::MAX => "this file builds on its own name, but no layer beneath has such a file".into(),
            Some(help) => help,
            None if names.contains(bare) => format!("did you mean `{bare}`? Leave out the folder and the ending"),
            None if closest(name, &names).is_some() => advice(name, &names),
            None if names.is_empty() => format!("create {}", paths[0]),
            None => format!("create {}; {}", paths[0], advice(name, &names)),
        }))
    }

    fn find(&self, path: &str) -> Result<(String, usize)> {
        let path = resolve("", path)?;
        if let Some(layer) = self.layer_of(&path, usize::MAX) {
            return Ok((path, layer));
        }
        let missing = Diagnostic::new(format!("there is no file {path:?}"));
        if !self.may_search() {
            return Err(missing);
        }
        let all = self.list("");
        let same_name = || all.iter().find(|known| known.ends_with(&format!("/{path}")));
        let near = || closest(&path, &all).or_else(same_name).map(|near| format!("did you mean `{near}`?"));
        let help = self.other_case(std::slice::from_ref(&path)).or_else(near);
        let help = help.unwrap_or_else(|| format!("paths start at the game's root, in one of {}", FOLDERS.join(", ")));
        Err(missing.help(help))
    }

    fn other_case(&self, paths: &[String]) -> Option<String> {
        let lowered: Vec<String> = paths.iter().map(|path| path.to_lowercase()).collect();
        let known = self.list("").into_iter().find(|known| lowered.contains(&known.to_lowercase()))?;
        Some(format!("letter case counts on every system: the file is `{known}`"))
    }
}

/// A kind of file that is named without its folder and ending.
pub struct Kind {
    pub noun: &'static str,
    pub folder: &'static str,
    pub endings: &'static [&'static str],
}

pub const SCENE: Kind = Kind { noun: "scene", folder: "scenes/", endings: &[".ron"] };
pub const PREFAB: Kind = Kind { noun: "prefab", folder: "scenes/prefabs/", endings: &[".ron"] };
pub const SCRIPT: Kind = Kind { noun: "script", folder: "scripts/", endings: &[".lua", ".luau"] };

impl Kind {
    /// The name of the file at a path, if it is of this kind.
    pub fn name_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let inside = path.strip_prefix(self.folder)?;
        self.endings.iter().find_map(|ending| inside.strip_suffix(ending))
    }
}
