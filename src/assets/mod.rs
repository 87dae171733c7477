//! Decoded images, models, sounds, fonts and shaders, loaded once and shared.

mod cache;
mod font;
mod gltf;
mod image;
mod model;
mod morph;
mod pose;
mod shader;
mod sound;
mod stream;

use std::cell::Cell;
use std::rc::Rc;

use cache::Cache;
pub use image::{Alpha, Image, region_in_fractions};
use kira::sound::static_sound::StaticSoundData;
pub use model::{AlphaMode, Bounds, Clip, Geometry, Influence, Model, ModelMaterial, Part, Sampling, Vertex, Wrap};
pub use morph::Morph;
pub use pose::{ClipAt, Pose, Poser};
pub use shader::{PackedParams, Shader, mesh_shader};
pub use stream::Stream;

use crate::base::{Diagnostic, Result};
use crate::data::{AssetKind, Entry, Reference};
use crate::files::{Bytes, Files};

/// What a file is, by its ending in any case.
pub fn kind_of(path: &str) -> Option<AssetKind> {
    Some(match path.rsplit_once('.')?.1.to_lowercase().as_str() {
        "png" | "jpg" | "jpeg" => AssetKind::Image,
        "glb" | "gltf" => AssetKind::Model,
        "wav" | "ogg" | "mp3" => AssetKind::Sound,
        "ttf" | "otf" | "ttc" => AssetKind::Font,
        "wgsl" => AssetKind::Shader,
        _ => return None,
    })
}

pub struct Assets {
    store: Store,
    images: Cache<Image>,
    models: Cache<Model>,
    sounds: Cache<sound::Sound>,
    fonts: Cache<font::Font>,
    shaders: Cache<Shader>,
}

/// What the caches share.
struct Store {
    files: Files,
    /// Bytes that everything decoded so far takes up.
    decoded: Cell<usize>,
}

impl Assets {
    pub fn new(files: Files) -> Self {
        Self {
            store: Store { files, decoded: Cell::new(0) },
            images: Cache::default(),
            models: Cache::default(),
            sounds: Cache::default(),
            fonts: Cache::default(),
            shaders: Cache::default(),
        }
    }

    /// The assets of newer files. What did not change is shared, so `Rc::ptr_eq` tells an adapter what to upload again.
    pub fn reloaded(&self, files: Files) -> Self {
        let store = Store { files, decoded: Cell::new(0) };
        Self {
            images: self.images.reloaded(&store),
            models: self.models.reloaded(&store),
            sounds: self.sounds.reloaded(&store),
            fonts: self.fonts.reloaded(&store),
            shaders: self.shaders.reloaded(&store),
            store,
        }
    }

    /// Why some assets are still served as they were before a reload. A deleted file counts once it is asked for again.
    pub fn reload_problems(&self) -> Vec<Diagnostic> {
        let Self { images, models, sounds, fonts, shaders, .. } = self;
        [images.stale(), models.stale(), sounds.stale(), fonts.stale(), shaders.stale()].concat()
    }

    /// Loads what a scene or script names, and reports a missing or broken file at that place.
    pub fn check(&self, reference: &Reference) -> Result<()> {
        let (store, path) = (&self.store, &reference.path);
        match reference.kind {
            AssetKind::Image => self.images.get(store, path).map(drop),
            AssetKind::Model => self.models.get(store, path).map(drop),
            AssetKind::Sound => self.sounds.get(store, path).map(drop),
            AssetKind::Shader => self.shaders.get(store, path).map(drop),
            AssetKind::Font => self.fonts.get(store, path).map(drop),
        }
        .map_err(|mut problem| {
            // A file with no lines is named in the message, so the line that asks for it is the better place.
            if problem.place.line().is_none() && reference.place.source().is_some() {
                problem.place = reference.place.clone();
            }
            problem
        })
    }

    /// Checks a material's `params` against its shader's `Params`.
    pub fn check_params(&self, shader_path: &str, params: &[Entry]) -> Result<()> {
        self.shader(shader_path)?.pack(params).1
    }

    pub fn image(&self, path: &str) -> Result<Rc<Image>> {
        self.images.get(&self.store, path)
    }

    pub fn model(&self, path: &str) -> Result<Rc<Model>> {
        self.models.get(&self.store, path)
    }

    pub fn shader(&self, path: &str) -> Result<Rc<Shader>> {
        self.shaders.get(&self.store, path)
    }

    /// A TrueType or OpenType file, or a collection, whose first face parses.
    pub fn font(&self, path: &str) -> Result<Bytes> {
        self.fonts.get(&self.store, path).map(|font| font.0.clone())
    }

    /// None for a short sound, which `sound` gives whole.
    pub fn stream(&self, path: &str, loops: bool) -> Result<Option<Stream>> {
        Ok(self.sounds.get(&self.store, path)?.stream(loops))
    }

    /// Decodes on the first call. `check` only reads through the file, so a run with no sound never pays for this.
    pub fn sound(&self, path: &str) -> Result<Rc<StaticSoundData>> {
        self.sounds.get(&self.store, path)?.decoded()
    }
}
