//! Imports a glTF 2.0 file, `.gltf` or `.glb`, as a [`Model`].
//!
//! A model is a tree of nodes, and is drawn as a list of *parts*. A part is a set of triangles with one material,
//! attached to one node. A glTF mesh with two materials, used by three nodes, gives six parts.
//!
//! Only the JSON types of the `gltf` crate are used, because its validator and its readers panic on a file with a bad
//! index or length. Here every index from the file goes through [`look_up`] or [`check_index`] instead.
//!
//! `container` and `buffers` get the JSON and the binary data. The other files each add methods to [`Importer`].

mod accessors;
mod buffers;
mod clips;
mod container;
mod materials;
mod meshes;
mod nodes;
mod parts;
mod textures;

use std::ops::Range;
use std::rc::Rc;

use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use rustc_hash::FxHashMap;
use textures::ImageKey;

use super::loader::{Asset, Loader, damaged};
use super::{Image, Model};
use crate::base::{Diagnostic, Place, Result, limits};
use crate::files::Bytes;

const SUPPORTED_EXTENSIONS: [&str; 4] =
    ["KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_texture_transform", "KHR_mesh_quantization"];

/// The most parts in one model. A mesh's parts count once for each node that uses the mesh.
const MAX_PARTS: usize = limits::MODEL_NODES;

/// The most warnings that one model keeps.
const MAX_WARNINGS: usize = 8;

impl Asset for Model {
    const NOUN: &str = "model";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        let (root, binary_chunk) = container::parse(&bytes)?;
        if let Some(name) = unsupported(&root.extensions_required).next() {
            let problem = Diagnostic::new(format!("it needs the extension {name}, which is not supported"));
            return Err(problem.help("export it without compression or extensions"));
        }

        let buffers = buffers::load_all(loader, &root, binary_chunk)?;
        let mut importer = Importer {
            loader,
            root: &root,
            buffers,
            images: FxHashMap::default(),
            weight_ranges: FxHashMap::default(),
            reserved_floats: 0,
            total_part_joints: 0,
            model: Model::default(),
        };
        for name in unsupported(&root.extensions_used) {
            importer.warn_unsupported(&format!("the extension {name}"));
        }

        // The order matters: parts need the node hierarchy, and clips need the morph weights that parts add.
        importer.import_nodes()?;
        importer.import_skins()?;
        importer.import_parts()?;
        importer.import_clips()?;
        Ok(importer.model)
    }
}

/// The state of the import of one file.
struct Importer<'a, 'b> {
    loader: &'a mut Loader<'b>,
    /// The file's JSON.
    root: &'a Root,
    /// The content of each of `root.buffers`.
    buffers: Vec<Bytes>,
    /// The images decoded so far, which materials share.
    images: FxHashMap<ImageKey, Rc<Image>>,
    /// The range of the model's morph weights that belongs to each node with a mesh, by the node's index.
    weight_ranges: FxHashMap<usize, Range<usize>>,
    /// The running total of [`Importer::reserve_floats`].
    reserved_floats: usize,
    /// The sum, over the skinned parts added so far, of the number of joints that each uses.
    total_part_joints: usize,
    /// The result, as far as it is built.
    model: Model,
}

impl Importer<'_, '_> {
    /// Adds a warning that the model is drawn without `feature`, unless it already has that warning.
    fn warn_unsupported(&mut self, feature: &str) {
        let path = self.loader.path;
        let message = format!("the model {path:?} is drawn without {feature}, which is not supported");

        let warnings = &mut self.model.warnings;
        let is_repeat = warnings.iter().any(|warning| warning.message == message);
        if !is_repeat && warnings.len() < MAX_WARNINGS {
            warnings.push(Diagnostic::new(message).at(&Place::file(path)).warning());
        }
    }

    /// Counts the memory of `count` values of type `f32` against the limit for one model, and against the budget for
    /// all assets. Call it before allocating anything whose size the file decides.
    fn reserve_floats(&mut self, count: u64) -> Result<()> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.reserved_floats = self.reserved_floats.saturating_add(count);
        check_limit(self.reserved_floats, limits::MODEL_NUMBERS, "numbers in its meshes and clips")?;
        self.loader.reserve(count * size_of::<f32>())
    }
}

/// Returns those of the `extensions` that are not supported.
fn unsupported(extensions: &[String]) -> impl Iterator<Item = &String> {
    extensions.iter().filter(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()))
}

/// Returns the item of `list` that an index in the file refers to. `noun` is what the error calls the item.
fn look_up<'a, T>(list: &'a [T], index: Index<T>, noun: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| damaged(format!("it refers to {noun} {index}, which is not there")))
}

/// Fails unless an index in the file refers to an item of `list`. After this, the index is safe to use directly.
fn check_index<T>(list: &[T], index: Index<T>, noun: &str) -> Result<()> {
    look_up(list, index, noun)?;
    Ok(())
}

/// Returns the value of an enum in the file, or an error if the specification has no such value.
fn require_valid<T>(value: Checked<T>, noun: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(damaged(format!("it has an unknown {noun}"))),
    }
}

/// Fails if `count` is above `limit`. `plural_noun` says in the error what was counted.
fn check_limit(count: usize, limit: usize, plural_noun: &str) -> Result<()> {
    if count > limit {
        let problem = Diagnostic::new(format!("it is past the limit of {limit} {plural_noun}"));
        return Err(problem.help("simplify it, or split it up"));
    }
    Ok(())
}
