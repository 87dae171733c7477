//! Reads scenes, prefabs and the manifest from a game's files, and caches them.
//!
//! `scenes` reads a scene with those that it extends. `entities` reads one entity or prefab, and `lists` merges lists
//! of entities. Reading goes on past a problem and notes it in a [`Reader`], so that one pass reports them all.

mod entities;
mod lists;
mod scenes;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blueprint, Listing, Manifest, Scene};
use crate::assets::Assets;
use crate::base::{Diagnostic, Name, Problems, Result, Shared, Source, limits};
use crate::data::Reader;
use crate::files::Files;
use crate::frame::Material;

/// The scenes, prefabs and assets of one version of a game's files. Each is read when it is first asked for.
pub struct Library {
    pub files: Files,
    pub assets: Rc<Assets>,

    /// The scenes that have been read without a problem.
    scenes: RefCell<FxHashMap<Name, Rc<Scene>>>,
    /// The prefabs that have been read, broken ones included.
    prefabs: RefCell<FxHashMap<PrefabKey, Result<Rc<Blueprint>, Problems>>>,
    /// The scripts that are known to exist.
    existing_scripts: RefCell<FxHashSet<Name>>,
    /// The result of [`Library::listings`].
    listings: OnceCell<Vec<Listing>>,

    /// A used blueprint, whose memory the next one reuses. See [`Library::recycle`].
    spare_blueprint: Cell<Blueprint>,
    /// How many lists of children are being read at this moment, one inside another.
    children_depth: Cell<usize>,
    /// The files of the prefabs that are being read at this moment, outermost first. This is what detects a cycle.
    prefab_stack: RefCell<Vec<Arc<Source>>>,
}

/// Its caches fill while it is shared, but what they hold follows from the files alone.
impl Shared for Library {}

/// Identifies a prefab in the cache.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PrefabKey {
    name: Name,
    /// This is `None` unless a prefab names itself, as a mod's may do to build on the prefab that it replaces. It is
    /// then the layer of the naming file, and the name means the prefab in the layers before that one.
    below_layer: Option<usize>,
}

impl Library {
    pub fn new(files: Files) -> Self {
        Self::with_assets(Assets::new(files.clone()), files)
    }

    /// Returns the library for a newer version of the files. It keeps the loaded assets that have not changed.
    pub fn reloaded(&self, files: Files) -> Self {
        Self::with_assets(self.assets.reloaded(files.clone()), files)
    }

    /// Like [`Library::reloaded`], for files in which only scenes have changed. It keeps the cached prefabs too, so
    /// the blueprints that living entities point to are still the new library's prefabs.
    pub fn with_same_prefabs(&self, files: Files) -> Self {
        Self { prefabs: self.prefabs.clone(), ..self.reloaded(files) }
    }

    fn with_assets(assets: Assets, files: Files) -> Self {
        Self {
            files,
            assets: Rc::new(assets),
            scenes: RefCell::default(),
            prefabs: RefCell::default(),
            existing_scripts: RefCell::default(),
            listings: OnceCell::new(),
            spare_blueprint: Cell::default(),
            children_depth: Cell::new(0),
            prefab_stack: RefCell::default(),
        }
    }

    /// Reads `game.ron`, with those of the mods merged in.
    pub fn manifest(&self) -> Result<Manifest, Problems> {
        let mut reader = Reader::default();
        let manifest = Manifest::read_from(&self.files, &mut reader);
        self.finish_reading(reader, manifest)
    }

    /// Ends the reading of `value`: loads each asset that it named, and returns it if `reader` has no problems.
    #[inline]
    pub fn finish_reading<T>(&self, mut reader: Reader, value: T) -> Result<T, Problems> {
        for reference in &reader.references {
            if let Err(problem) = self.assets.check(reference) {
                reader.problems.push(problem);
            }
        }
        reader.problems.into_result(value)
    }

    /// Checks a material's `params` against those that its shader declares. A problem goes to `reader`.
    pub fn check_material(&self, material: &Material, reader: &mut Reader) {
        let Some(shader_path) = &material.shader else { return };

        // A shader that does not load is reported by `finish_reading`.
        if self.assets.shader(shader_path).is_err() {
            return;
        }
        if let Err(problem) = self.assets.check_params(shader_path, &material.params) {
            reader.report(problem);
        }
    }
}

/// Fails if `next` is already in `chain`, or would make it too long. Each file in `chain` names the one after it in
/// the field `field`, which is `prefab` or `extends`.
fn check_cycle(chain: &[Arc<Source>], next: &Source, field: &str) -> Result<()> {
    if let Some(start) = chain.iter().position(|source| source.path == next.path && source.layer == next.layer) {
        let mut paths: Vec<&str> = chain[start..].iter().map(|source| source.path.as_str()).collect();
        paths.push(&next.path);
        let message = format!("`{field}` forms a cycle: {}", paths.join(" -> "));
        return Err(Diagnostic::new(message).help("remove one of these links"));
    }
    if chain.len() >= limits::NESTING {
        return Err(Diagnostic::new(format!("`{field}` nests past the limit of {} files", limits::NESTING)));
    }
    Ok(())
}

/// Fails if a tree has more entities, or more levels, than a world can hold.
fn check_size(entity_count: usize, height: usize) -> Result<()> {
    let message = if entity_count > limits::ENTITIES {
        format!("this expands to more than the limit of {} entities", limits::ENTITIES)
    } else if height > limits::HIERARCHY_DEPTH {
        format!("children nest past the limit of {}", limits::HIERARCHY_DEPTH)
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(message).help("look for prefabs that each hold many copies of the next"))
}
