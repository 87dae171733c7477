mod entities;
mod scenes;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blueprint, Manifest, Scene};
use crate::assets::Assets;
use crate::base::{Diagnostic, Name, Problems, Result, Source, limits};
use crate::data::Reader;
use crate::files::Files;
use crate::frame::Material;

/// Reads scenes and prefabs from one set of files, and keeps what it has read.
pub struct Library {
    pub files: Files,
    pub assets: Rc<Assets>,
    scenes: RefCell<FxHashMap<Name, Rc<Scene>>>,
    prefabs: RefCell<FxHashMap<PrefabKey, Result<Rc<Blueprint>, Problems>>>,
    /// The scripts that are known to exist.
    scripts: RefCell<FxHashSet<Name>>,
    spare: Cell<Blueprint>,
    /// How many lists of children are being read, one inside another.
    depth: Cell<usize>,
    listings: OnceCell<Vec<(Name, Name)>>,
    /// The prefabs being read, outermost first.
    reading: RefCell<Vec<Arc<Source>>>,
}

/// A name, and the layer of a mod's prefab that builds on its own name.
type PrefabKey = (Name, Option<usize>);

impl Library {
    pub fn new(files: Files) -> Self {
        Self::with_assets(Assets::new(files.clone()), files)
    }

    /// The library of a rescan of the files.
    pub fn reloaded(&self, files: Files) -> Self {
        Self::with_assets(self.assets.reloaded(files.clone()), files)
    }

    /// As `reloaded`, where only scenes have changed. Living entities go on sharing their prefabs with it.
    pub fn with_same_prefabs(&self, files: Files) -> Self {
        Self { prefabs: self.prefabs.clone(), ..self.reloaded(files) }
    }

    fn with_assets(assets: Assets, files: Files) -> Self {
        Self {
            files,
            assets: Rc::new(assets),
            scenes: RefCell::default(),
            prefabs: RefCell::default(),
            listings: OnceCell::new(),
            scripts: RefCell::default(),
            spare: Cell::default(),
            depth: Cell::new(0),
            reading: RefCell::default(),
        }
    }

    /// Ends a read: loads the assets that it named, and gives `value` if nothing was wrong.
    #[inline]
    pub fn finish<T>(&self, mut reader: Reader, value: T) -> Result<T, Problems> {
        for reference in &reader.references {
            if let Err(problem) = self.assets.check(reference) {
                reader.problems.push(problem);
            }
        }
        reader.problems.or(value)
    }

    /// Holds a material's `params` against its shader. A broken shader is reported by `finish`.
    pub fn check_material(&self, material: &Material, reader: &mut Reader) {
        if let Some(path) = material.shader.as_ref().filter(|path| self.assets.shader(path).is_ok())
            && let Err(problem) = self.assets.check_params(path, &material.params)
        {
            reader.note("", problem);
        }
    }

    pub fn manifest(&self) -> Result<Manifest, Problems> {
        let mut reader = Reader::default();
        let manifest = Manifest::read_from(&self.files, &mut reader);
        self.finish(reader, manifest)
    }
}

fn check_cycle(chain: &[Arc<Source>], next: &Source, field: &str) -> Result<()> {
    if let Some(start) = chain.iter().position(|source| source.path == next.path && source.layer == next.layer) {
        let paths: Vec<&str> =
            chain[start..].iter().map(|source| source.path.as_str()).chain([next.path.as_str()]).collect();
        return Err(Diagnostic::new(format!("`{field}` forms a cycle: {}", paths.join(" -> ")))
            .help("remove one of these links"));
    }
    if chain.len() >= limits::NESTING {
        return Err(Diagnostic::new(format!("`{field}` nests past the limit of {} files", limits::NESTING)));
    }
    Ok(())
}

fn check_size(entities: usize, height: usize) -> Result<()> {
    let message = match (entities > limits::ENTITIES, height > limits::HIERARCHY_DEPTH) {
        (true, _) => format!("this expands to more than the limit of {} entities", limits::ENTITIES),
        (_, true) => format!("children nest past the limit of {}", limits::HIERARCHY_DEPTH),
        _ => return Ok(()),
    };
    Err(Diagnostic::new(message).help("look for prefabs that each hold many copies of the next"))
}
