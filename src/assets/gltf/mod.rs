//! Reads glTF 2.0. Only the JSON types of the `gltf` crate are used: its validator and its readers index and slice
//! by what the file says, and panic when that is wrong.

mod clips;
mod container;
mod data;
mod materials;
mod meshes;
mod nodes;

use std::ops::Range;
use std::rc::Rc;

use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use rustc_hash::FxHashMap;

use super::cache::{Asset, Loader, damaged};
use super::{Image, Model};
use crate::base::{Diagnostic, Place, Result};
use crate::files::Bytes;

const EXTENSIONS: [&str; 4] =
    ["KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_texture_transform", "KHR_mesh_quantization"];

/// One file on its way to being a model.
struct Import<'a, 'b> {
    loader: &'a mut Loader<'b>,
    root: &'a Root,
    buffers: Vec<Bytes>,
    /// By index, and by the bits of a normal map's scale.
    images: FxHashMap<(usize, u32), Rc<Image>>,
    /// Where each node's morph weights lie among the model's.
    weights: FxHashMap<usize, Range<usize>>,
    /// How many numbers have been read.
    numbers: usize,
    model: Model,
}

impl Asset for Model {
    const NOUN: &str = "model";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        let (root, blob) = container::split(&bytes)?;
        if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
            let problem = Diagnostic::new(format!("it needs the extension {name}, which is not supported"));
            return Err(problem.help("export it without compression or extensions"));
        }
        let buffers = data::buffers(loader, &root, blob)?;
        let mut import = Import {
            loader,
            root: &root,
            buffers,
            images: FxHashMap::default(),
            weights: FxHashMap::default(),
            numbers: 0,
            model: Model::default(),
        };
        for name in root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())) {
            import.lacks(&format!("the extension {name}"));
        }
        import.nodes()?;
        import.skins()?;
        import.parts()?;
        import.clips()?;
        Ok(import.model)
    }
}

impl Import<'_, '_> {
    /// Notes something that is left out of the picture.
    fn lacks(&mut self, what: &str) {
        const SHOWN: usize = 8;
        let message = format!("the model {:?} is drawn without {what}, which is not supported", self.loader.path);
        let warnings = &mut self.model.warnings;
        if warnings.len() < SHOWN && warnings.iter().all(|known| known.message != message) {
            warnings.push(Diagnostic::new(message).at(&Place::file(self.loader.path)).warning());
        }
    }
}

fn item<'a, T>(list: &'a [T], index: Index<T>, noun: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| damaged(format!("it refers to {noun} {index}, which is not there")))
}

fn known<T>(value: Checked<T>, noun: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(damaged(format!("it has an unknown {noun}"))),
    }
}

fn within(count: usize, limit: usize, noun: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Diagnostic::new(format!("it is past the limit of {limit} {noun}")).help("simplify it, or split it up"))
}
