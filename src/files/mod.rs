//! A game's files, and those of its mods. Each game or mod is one [`Layer`]: embedded, in a folder or in a zip.
//!
//! Every path is looked up in an index that is made when the layer opens, and never handed to the system. So paths are
//! case-sensitive on every system, and none can lead outside the game.

mod archive;
mod bundled;
mod changes;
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

pub use changes::FileChange;
pub use layer::{Bytes, Layer};
pub use lookup::{Kind, PREFAB, SCENE, SCRIPT};
pub use path::{FOLDERS, MANIFESTS, is_game_file, is_text, normalize, resolve};

use crate::base::{Result, Source};

/// A snapshot of a game's files: a stack of layers, in which a file hides those at the same path beneath it.
///
/// A layer is identified by its index. The game is 0, and its mods follow. Clones are cheap.
#[derive(Clone)]
pub struct Files {
    layers: Vec<Rc<Layer>>,
    /// How many more paths may be searched for "did you mean" suggestions. Clones share it. `None` is no limit.
    search_budget: Option<Rc<Cell<usize>>>,
    /// The paths that `with_reverted` has rolled back because their newest version is broken. They are kept so that a
    /// lookup can say "fix that file" for a new file that has no earlier version.
    reverted_paths: Rc<BTreeSet<String>>,
}

impl Files {
    /// Returns a game's files, with no mods.
    pub fn new(game: Layer) -> Self {
        Self::from_layers(vec![Rc::new(game)])
    }

    fn from_layers(layers: Vec<Rc<Layer>>) -> Self {
        Self { layers, search_budget: None, reverted_paths: Rc::default() }
    }

    /// Makes a game from pairs of a path and its text, for tests and tools.
    pub fn from_texts(files: &[(&str, &str)]) -> Self {
        let contents = files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec()));
        Self::new(Layer::in_memory("game", contents))
    }

    /// Adds a mod as the new top layer.
    pub fn with_mod(mut self, layer: impl Into<Rc<Layer>>) -> Self {
        self.layers.push(layer.into());
        self
    }

    /// Returns the same game, with these mods in place of the present ones.
    pub fn with_mods(&self, mods: impl IntoIterator<Item = Rc<Layer>>) -> Self {
        let mut layers = vec![self.layers[0].clone()];
        layers.extend(mods);
        Self::from_layers(layers)
    }

    /// Returns the game's layer, and then those of its mods from the bottom up.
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

    /// Returns the folders to watch for edits.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.layers.iter().filter_map(|layer| layer.folder())
    }

    /// Reads the layers that are folders again, and returns a new snapshot.
    pub fn rescan(&self) -> Result<Self> {
        let mut layers = Vec::new();
        for layer in &self.layers {
            match layer.rescan()? {
                Some(rescanned) => layers.push(Rc::new(rescanned)),
                None => layers.push(layer.clone()),
            }
        }
        Ok(Self::from_layers(layers))
    }

    /// Returns the paths that were added, removed or changed in any layer. `earlier` is an older snapshot of the same
    /// layers.
    pub fn changes_since(&self, earlier: &Self) -> BTreeSet<String> {
        let layers = self.layers.iter().enumerate();
        layers.flat_map(|(index, now)| now.changes_since(&earlier.layer_or_empty(index))).collect()
    }

    /// Returns a copy in which `paths` are as they were in `earlier`. This is how a game runs on with the last valid
    /// version of a broken file.
    pub fn with_reverted(&self, earlier: &Self, paths: &BTreeSet<String>) -> Self {
        let reverted =
            |(index, now): (usize, &Rc<Layer>)| Rc::new(now.with_files_from(&earlier.layer_or_empty(index), paths));
        let layers = self.layers.iter().enumerate().map(reverted).collect();
        Self { layers, search_budget: None, reverted_paths: Rc::new(paths.clone()) }
    }

    /// Returns a copy in which one layer has `content` at `path`. Nothing is written to the disk.
    pub fn with_file(&self, layer: usize, path: &str, content: Vec<u8>) -> Self {
        let replacement = Layer::in_memory("", [(path.to_owned(), content)]);
        // Read the file now, so that its content is cached. `File::same_as` compares content only with a file that has
        // been read, and a later rescan would otherwise report this one as changed.
        _ = replacement.bytes(path);

        let paths = BTreeSet::from([path.to_owned()]);
        let mut files = self.clone();
        files.layers[layer] = Rc::new(self.layers[layer].with_files_from(&replacement, &paths));
        files
    }

    /// Returns a copy with one mod switched off. An empty layer takes its place, so the others keep their indices.
    pub fn with_mod_disabled(&self, layer: usize) -> Self {
        let mut files = self.clone();
        files.layers[layer] = Rc::new(Layer::in_memory(&self.layers[layer].name, []));
        files
    }

    /// Returns the topmost layer that has `path`, among those whose index is less than `limit`.
    pub fn top_layer_below(&self, path: &str, limit: usize) -> Option<usize> {
        self.layers.iter().take(limit).rposition(|layer| layer.contains(path))
    }

    /// Returns the topmost layer that has `path`, which must be normalized.
    pub fn top_layer(&self, path: &str) -> Option<usize> {
        self.top_layer_below(path, self.layers.len())
    }

    /// Returns whether any layer has a file at `path`, which need not be normalized.
    pub fn exists(&self, path: &str) -> bool {
        normalize(path).is_ok_and(|path| self.top_layer(&path).is_some())
    }

    /// Returns the paths in all layers that start with `prefix`.
    pub fn list(&self, prefix: &str) -> BTreeSet<&str> {
        self.layers.iter().flat_map(|layer| layer.paths()).filter(|path| path.starts_with(prefix)).collect()
    }

    /// Reads a file from the topmost layer that has it.
    pub fn bytes(&self, path: &str) -> Result<Bytes> {
        let (path, layer) = self.find(path)?;
        self.layers[layer].bytes(&path)
    }

    /// Reads a file as UTF-8 text, from the topmost layer that has it.
    pub fn text(&self, path: &str) -> Result<Arc<Source>> {
        let (path, layer) = self.find(path)?;
        self.text_in(&path, layer)
    }

    /// Reads a file as UTF-8 text from one layer, even if a mod hides it. `path` must be normalized.
    pub fn text_in(&self, path: &str, layer: usize) -> Result<Arc<Source>> {
        self.layers[layer].text(path, layer)
    }

    /// Returns the name under which Luau knows a script. That is its path, or `PATH (layer N)` if a mod hides it.
    pub fn chunk_name(&self, path: &str, layer: usize) -> String {
        if self.top_layer(path) == Some(layer) { path.into() } else { format!("{path} (layer {layer})") }
    }

    /// Reads the script that a name from `chunk_name` stands for.
    pub fn text_of_chunk(&self, name: &str) -> Result<Arc<Source>> {
        match split_chunk_name(name) {
            Some((path, layer)) if layer < self.layers.len() => self.text_in(path, layer),
            _ => self.text(name),
        }
    }
}

/// Splits a chunk's name of the form `PATH (layer N)` into its path and its layer.
fn split_chunk_name(name: &str) -> Option<(&str, usize)> {
    let (path, number) = name.strip_suffix(')')?.rsplit_once(" (layer ")?;
    let layer = number.parse().ok()?;
    Some((path, layer))
}
