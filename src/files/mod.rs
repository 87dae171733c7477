//! A game's files: embedded, in a folder or in a zip, with mods laid over them.
//!
//! Every name is looked up in an index made when the layer opens. So letter case counts on every system, and no name
//! can reach outside the game.

mod archive;
mod bundled;
mod folder;
mod layer;
mod lookup;
mod path;
mod strays;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use layer::{Bytes, Layer};
pub use lookup::{Kind, PREFAB, SCENE, SCRIPT};
pub use path::{FOLDERS, MANIFESTS, is_game_file, is_text, resolve};

use crate::base::{Result, Source};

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
        Self::of_layers(vec![Rc::new(game)])
    }

    fn of_layers(layers: Vec<Rc<Layer>>) -> Self {
        Self { layers, search_budget: None, set_aside: Rc::default() }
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
        Self::of_layers(self.layers[..1].iter().cloned().chain(mods).collect())
    }

    pub fn layers(&self) -> &[Rc<Layer>] {
        &self.layers
    }

    /// Returns the mods that are on, in order. One that has been switched off is an empty layer.
    pub fn active_mods(&self) -> impl Iterator<Item = &Rc<Layer>> {
        self.layers[1..].iter().filter(|layer| layer.paths().len() > 0)
    }

    /// Returns the names of the mods that are on, in order.
    pub fn mod_names(&self) -> Vec<String> {
        self.active_mods().map(|layer| layer.name.clone()).collect()
    }

    /// The folders to watch for edits.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.layers.iter().filter_map(|layer| layer.folder())
    }

    /// The files as they are now.
    pub fn rescan(&self) -> Result<Self> {
        let rescan = |layer: &Rc<Layer>| Ok(layer.rescan()?.map_or_else(|| layer.clone(), Rc::new));
        self.layers.iter().map(rescan).collect::<Result<_>>().map(Self::of_layers)
    }

    /// The paths whose content differs from `earlier`, of which this is a rescan.
    pub fn changes_since(&self, earlier: &Self) -> BTreeSet<String> {
        self.layers.iter().zip(&earlier.layers).flat_map(|(now, before)| now.changes_since(before)).collect()
    }

    /// These files, but with `paths` as they were in `earlier`.
    pub fn reverting(&self, earlier: &Self, paths: &BTreeSet<String>) -> Self {
        let layers =
            self.layers.iter().zip(&earlier.layers).map(|(now, before)| Rc::new(now.with_files_from(before, paths)));
        Self { set_aside: Rc::new(paths.clone()), ..Self::of_layers(layers.collect()) }
    }

    /// These files, as they would be if one layer held this at `path`.
    pub fn with_file(&self, layer: usize, path: &str, content: Vec<u8>) -> Self {
        let (mut files, holder) = (self.clone(), Layer::in_memory("", [(path.into(), content)]));
        files.layers[layer] = Rc::new(self.layers[layer].with_files_from(&holder, &[path.into()].into()));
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

    /// The topmost layer that holds the path.
    pub fn top_layer(&self, path: &str) -> Option<usize> {
        self.layer_of(path, self.layers.len())
    }

    pub fn exists(&self, path: &str) -> bool {
        resolve("", path).is_ok_and(|path| self.top_layer(&path).is_some())
    }

    /// The paths that start with `prefix`, in order.
    pub fn list(&self, prefix: &str) -> BTreeSet<&str> {
        self.layers.iter().flat_map(|layer| layer.paths()).filter(|path| path.starts_with(prefix)).collect()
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
        if self.top_layer(path) == Some(layer) { path.into() } else { format!("{path} (layer {layer})") }
    }

    pub fn text_of_chunk(&self, name: &str) -> Result<Arc<Source>> {
        let covered = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (layer "));
        let layer_at = |number: &str| number.parse::<usize>().ok().filter(|layer| *layer < self.layers.len());
        match covered.and_then(|(path, number)| Some((path, layer_at(number)?))) {
            Some((path, layer)) => self.text_in(path, layer),
            None => self.text(name),
        }
    }
}
