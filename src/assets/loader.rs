//! What every kind of asset uses while it is decoded: access to the game's files, the memory budget, and common errors.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use crate::base::{Diagnostic, DiagnosticKind, Name, Place, Result, limits};
use crate::files::{Bytes, Files};

/// Something that is decoded from a file and cached.
pub(super) trait Asset: Sized {
    /// What messages call this kind of asset.
    const NOUN: &str;

    /// Decodes the asset from `bytes`, the content of the file at `loader.path`.
    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self>;
}

/// The files and the memory budget, which all the caches share.
pub(super) struct Store {
    files: Files,
    /// The memory that the assets loaded so far take up.
    decoded_bytes: Cell<usize>,
}

impl Store {
    pub fn new(files: Files) -> Self {
        Self { files, decoded_bytes: Cell::new(0) }
    }

    /// Adds an asset's memory to the total. Call it when the asset goes into a cache.
    pub fn charge(&self, footprint: &Footprint) {
        let total = self.decoded_bytes.get().saturating_add(footprint.decoded_bytes);
        self.decoded_bytes.set(total);
    }

    /// Returns whether every file that an asset was loaded from has the same content in this store.
    pub fn has_same_inputs(&self, footprint: &Footprint) -> bool {
        footprint.inputs.iter().all(|input| match self.files.bytes(&input.path) {
            Ok(bytes) => Rc::ptr_eq(&bytes, &input.bytes) || bytes == input.bytes,
            Err(_) => false,
        })
    }
}

/// What one asset depends on and costs: the files that it was read from, and the memory that it takes.
#[derive(Clone, Default)]
pub(super) struct Footprint {
    inputs: Vec<InputFile>,
    decoded_bytes: usize,
}

/// A file as it was when an asset read it.
#[derive(Clone)]
struct InputFile {
    path: Name,
    bytes: Bytes,
}

/// The context in which one asset is loaded. It records the asset's [`Footprint`].
pub(super) struct Loader<'a> {
    /// The path of the asset's main file.
    pub path: &'a str,
    store: &'a Store,
    footprint: Footprint,
}

impl<'a> Loader<'a> {
    pub fn new(store: &'a Store, path: &'a str) -> Self {
        Self { path, store, footprint: Footprint::default() }
    }

    /// Returns the game's files. Reading one this way does not record it as an input.
    pub fn files(&self) -> &Files {
        &self.store.files
    }

    /// Reads a file and records it as an input, so that a change to it reloads the asset.
    pub fn read(&mut self, path: &str) -> Result<Bytes> {
        let bytes = self.store.files.bytes(path)?;
        self.footprint.inputs.push(InputFile { path: path.into(), bytes: bytes.clone() });
        Ok(bytes)
    }

    /// Counts memory against the budget. Call it before allocating, since a small file can decode to a great deal.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.footprint.decoded_bytes = self.footprint.decoded_bytes.saturating_add(bytes);

        let total = self.store.decoded_bytes.get().saturating_add(self.footprint.decoded_bytes);
        if total > limits::DECODED {
            let limit_mib = limits::DECODED >> 20;
            let message = format!("it takes the game's assets past the limit of {limit_mib} MiB in memory");
            return Err(Diagnostic::new(message).help("use smaller images and shorter sounds"));
        }
        Ok(())
    }

    pub fn into_footprint(self) -> Footprint {
        self.footprint
    }
}

/// Makes the error for a file that is in the right format, but malformed.
pub(super) fn damaged(cause: impl Display) -> Diagnostic {
    Diagnostic::new(format!("the file is damaged: {cause}")).help("export it again")
}

/// Adds the asset's kind and path to a problem's message. A problem that already points at a line, as one in a shader
/// does, is left as it is.
pub(super) fn attribute_to_asset<T: Asset>(path: &str, mut problem: Diagnostic) -> Diagnostic {
    if problem.place.line().is_none() {
        problem.message = format!("cannot load the {} {path:?}: {}", T::NOUN, problem.message);
        problem.kind = Some(DiagnosticKind::Asset);
    }
    problem.at(&Place::file(path))
}
