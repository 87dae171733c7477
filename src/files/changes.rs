//! The difference between two snapshots of a game's files, in a form that a replay can hold.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Files, Layer, is_game_file, is_text, normalize};

/// A file that has been added, changed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub layer: usize,
    pub path: String,
    /// The content of a text file, or `None` where it does not exist. Any other file is too large to keep, and has an
    /// empty content.
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Files {
    /// Returns what has to change to make these files of `earlier`.
    pub fn changes_from(&self, earlier: &Self) -> Vec<FileChange> {
        let mut changes = Vec::new();
        for (layer, now) in self.layers.iter().enumerate() {
            let mut paths = now.changes_since(&earlier.layer_or_empty(layer));
            paths.sort();
            paths.dedup();
            let change = |path: String| FileChange {
                layer,
                before: earlier.content(layer, &path),
                after: self.content(layer, &path),
                path,
            };
            changes.extend(paths.into_iter().map(change));
        }
        changes
    }

    /// Returns a file's content as a `FileChange` holds it.
    pub fn content(&self, layer: usize, path: &str) -> Option<Vec<u8>> {
        let layer = self.layers.get(layer).filter(|layer| layer.contains(path))?;
        let text = if is_text(path) { layer.bytes(path).ok() } else { None };
        Some(text.map(|bytes| bytes.to_vec()).unwrap_or_default())
    }

    /// Returns a copy with each file's content set, or the file removed for `None`. The copy has the layers of
    /// `newest`, and takes from there each file that is not text.
    pub fn with_contents<'a>(
        &self,
        newest: &Self,
        contents: impl IntoIterator<Item = (usize, &'a str, Option<&'a [u8]>)>,
    ) -> Self {
        let mut layers: Vec<Layer> = newest
            .layers
            .iter()
            .enumerate()
            .map(|(index, layer)| layer.with_all_files_of(&self.layer_or_empty(index)))
            .collect();
        for (index, path, content) in contents {
            // A replay may come from anyone.
            let is_valid = is_game_file(path) && normalize(path).is_ok_and(|normal| normal == path);
            let Some(layer) = layers.get_mut(index).filter(|_| is_valid) else { continue };
            match content {
                Some(content) if is_text(path) && newest.content(index, path).as_deref() != Some(content) => {
                    layer.put(path, content)
                }
                Some(_) => layer.copy_file(path, &newest.layers[index]),
                None => layer.remove(path),
            }
        }
        Self {
            layers: layers.into_iter().map(Rc::new).collect(),
            search_budget: None,
            reverted_paths: newest.reverted_paths.clone(),
        }
    }

    /// A mod can be added while a game runs, and the files from before then lack its layer.
    pub(super) fn layer_or_empty(&self, index: usize) -> Rc<Layer> {
        self.layers.get(index).cloned().unwrap_or_else(|| Rc::new(Layer::in_memory("", [])))
    }
}
