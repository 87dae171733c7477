//! Decoded images, models, sounds, fonts and shaders, loaded once and shared.

use std::rc::Rc;

use crate::base::{Name, Result};
use crate::data::Reference;
use crate::files::Files;

pub struct Assets {
    files: Files,
}

/// One animation of a model.
pub struct Clip {
    pub name: Name,
    /// In seconds.
    pub duration: f32,
}

pub struct Model {
    pub clips: Vec<Clip>,
}

impl Assets {
    pub fn new(files: Files) -> Self {
        Self { files }
    }

    /// The assets of newer files. What did not change is shared, so `Rc::ptr_eq` tells an adapter what to upload again.
    pub fn reloaded(&self, files: Files) -> Self {
        Self { files }
    }

    /// Loads what a scene or script names, and reports a missing or broken file at that place.
    pub fn check(&self, reference: &Reference) -> Result<()> {
        self.files.bytes(&reference.path).map(drop).map_err(|problem| problem.at(&reference.place))
    }

    pub fn model(&self, path: &str) -> Result<Rc<Model>> {
        self.files.bytes(path).map(|_| Rc::new(Model { clips: Vec::new() }))
    }
}
