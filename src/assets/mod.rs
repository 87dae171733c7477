//! Decoded images, models, sounds, fonts and shaders, loaded once and shared.
//!
//! [`Assets`] is the entry point. It has one cache for each kind of asset, and decodes a file the first time that
//! someone asks for it. Nothing here touches the GPU or the sound device, so a game can be checked without either.
//!
//! The files may come from a stranger. Each loader checks its input, and counts its memory before it allocates it.

mod cache;
mod font;
mod gltf;
mod image;
mod loader;
mod model;
mod shader;
mod sound;

use std::rc::Rc;

use cache::Cache;
use font::Font;
pub use image::{Alpha, Image, region_in_fractions};
use kira::sound::static_sound::StaticSoundData;
use loader::Store;
pub use model::{
    AlphaMode, Bounds, Clip, ClipAt, Geometry, Influence, Model, ModelMaterial, Morph, Part, Pose, Poser, Sampling,
    Vertex, Wrap,
};
pub use shader::{PackedParams, Packing, Shader, mesh_shader};
use sound::Sound;
pub use sound::{Repeat, Stream};

use crate::base::{Diagnostic, Result};
use crate::data::{AssetKind, AssetReference, Entry};
use crate::files::{Bytes, Files};

/// Returns the kind of asset that the extension of `path` stands for, in upper or lower case.
pub fn kind_of(path: &str) -> Option<AssetKind> {
    let (_, extension) = path.rsplit_once('.')?;
    match extension.to_lowercase().as_str() {
        "png" | "jpg" | "jpeg" => Some(AssetKind::Image),
        "glb" | "gltf" => Some(AssetKind::Model),
        "wav" | "ogg" | "mp3" => Some(AssetKind::Sound),
        "ttf" | "otf" | "ttc" => Some(AssetKind::Font),
        "wgsl" => Some(AssetKind::Shader),
        _ => None,
    }
}

/// The assets of one version of a game's files. Paths are relative to the game's folder.
pub struct Assets {
    store: Store,
    images: Cache<Image>,
    models: Cache<Model>,
    sounds: Cache<Sound>,
    fonts: Cache<Font>,
    shaders: Cache<Shader>,
}

impl Assets {
    pub fn new(files: Files) -> Self {
        Self {
            store: Store::new(files),
            images: Cache::default(),
            models: Cache::default(),
            sounds: Cache::default(),
            fonts: Cache::default(),
            shaders: Cache::default(),
        }
    }

    /// Returns the assets of a newer version of the files.
    ///
    /// An asset whose files did not change is shared with `self`, so `Rc::ptr_eq` tells an adapter what to upload
    /// again. An asset whose file is now broken or missing keeps its last good version: see [`Self::reload_problems`].
    pub fn reloaded(&self, files: Files) -> Self {
        let store = Store::new(files);
        Self {
            images: self.images.reloaded(&store),
            models: self.models.reloaded(&store),
            sounds: self.sounds.reloaded(&store),
            fonts: self.fonts.reloaded(&store),
            shaders: self.shaders.reloaded(&store),
            store,
        }
    }

    /// Returns the errors of the assets that failed to reload, and so still have their earlier content. A deleted file
    /// is reported only once something asks for it again.
    pub fn reload_problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.images.reload_problems();
        problems.extend(self.models.reload_problems());
        problems.extend(self.sounds.reload_problems());
        problems.extend(self.fonts.reload_problems());
        problems.extend(self.shaders.reload_problems());
        problems
    }

    /// Loads an asset that a scene or script names, and reports a missing or broken file at the place that names it.
    pub fn check(&self, reference: &AssetReference) -> Result<()> {
        let Err(mut problem) = self.load(reference.kind, &reference.path) else {
            return Ok(());
        };

        // An error in a shader points at its own line, and stays there. Any other message already names the asset's
        // file, so it can point at the reference instead.
        if problem.place.line().is_none() && reference.place.source().is_some() {
            problem.place = reference.place.clone();
        }
        Err(problem)
    }

    /// Checks a material's `params` against its shader's `Params`.
    pub fn check_params(&self, shader_path: &str, params: &[Entry]) -> Result<()> {
        let shader = self.shader(shader_path)?;
        match shader.pack(params).first_problem {
            Some(problem) => Err(problem),
            None => Ok(()),
        }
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

    /// Returns the bytes of a TrueType or OpenType font, or of a collection. Its first face is known to parse.
    pub fn font(&self, path: &str) -> Result<Bytes> {
        let font = self.fonts.get(&self.store, path)?;
        Ok(font.bytes.clone())
    }

    /// Returns a new stream that decodes a long sound as it plays. Returns `None` for a short sound, which is played
    /// from [`Self::sound`] instead.
    pub fn stream(&self, path: &str, repeat: Repeat) -> Result<Option<Stream>> {
        let sound = self.sounds.get(&self.store, path)?;
        Ok(sound.stream(repeat))
    }

    /// Returns all the samples of a sound, which are decoded on the first call. [`Self::check`] only scans the file, so
    /// a run without audio never pays for decoding.
    pub fn sound(&self, path: &str) -> Result<Rc<StaticSoundData>> {
        let sound = self.sounds.get(&self.store, path)?;
        sound.decoded()
    }

    /// Brings an asset into its cache.
    fn load(&self, kind: AssetKind, path: &str) -> Result<()> {
        match kind {
            AssetKind::Image => self.images.get(&self.store, path).map(drop),
            AssetKind::Model => self.models.get(&self.store, path).map(drop),
            AssetKind::Sound => self.sounds.get(&self.store, path).map(drop),
            AssetKind::Shader => self.shaders.get(&self.store, path).map(drop),
            AssetKind::Font => self.fonts.get(&self.store, path).map(drop),
        }
    }
}
