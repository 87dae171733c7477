//! One layer of a game's files: the game itself or one mod, wherever it is stored.
//!
//! A layer is an immutable index of files. After an edit on disk, a rescan makes a new layer. The two layers share each
//! unchanged file, and so share its cached content too.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::folder::Folder;
use super::path::check_size;
use super::{archive, bundled};
use crate::base::{Diagnostic, Place, Result, Source};
use crate::platform::{Disk, FileKind};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A file's content. That of a bundled file is borrowed from the executable.
pub type Bytes = Rc<Cow<'static, [u8]>>;

/// A layer's files, by their path from its root.
pub(super) type Index = BTreeMap<String, Rc<File>>;

/// A file's size and time on disk, which tell whether a large file has changed without reading it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    pub size: u64,
    pub modified: Duration,
}

/// One version of a file. It is loaded at most once, and the result is cached even if it is an error.
pub(super) struct File {
    /// Only a file in a folder has a stamp.
    pub stamp: Option<Stamp>,
    load: Box<dyn Fn() -> Result<Bytes>>,
    content: OnceCell<Result<Bytes>>,
    /// The content decoded as text.
    text: OnceCell<Result<Arc<Source>>>,
}

impl File {
    /// Makes a file that calls `load` when its content is first needed.
    pub fn lazy(stamp: Option<Stamp>, load: impl Fn() -> Result<Bytes> + 'static) -> Rc<Self> {
        Rc::new(Self { stamp, load: Box::new(load), content: OnceCell::new(), text: OnceCell::new() })
    }

    /// Makes a file from content that is already in memory.
    pub fn in_memory(content: Cow<'static, [u8]>) -> Rc<Self> {
        let content = Rc::new(content);
        Self::lazy(None, move || Ok(content.clone()))
    }

    pub fn content(&self) -> Result<Bytes> {
        self.content.get_or_init(&self.load).clone()
    }

    /// Returns whether this file is unchanged from an earlier version. It compares the content if the earlier version
    /// was ever read, and otherwise only the stamps. Two unreadable versions count as the same.
    pub fn same_as(&self, earlier: &File) -> bool {
        match earlier.content.get() {
            Some(before) => before.as_ref().ok() == self.content().as_ref().ok(),
            None => self.stamp == earlier.stamp,
        }
    }
}

/// The files of the game, or of one mod.
pub struct Layer {
    /// The name of its folder, or of its zip without the extension.
    pub name: String,
    /// The folder that it was read from. A layer without one cannot change.
    folder: Option<Folder>,
    index: Index,
}

impl Layer {
    /// Returns the games that come with Coracle.
    pub fn bundled() -> Self {
        Self { name: "coracle".into(), folder: None, index: bundled::index() }
    }

    /// Opens a folder or a zip.
    pub fn open(disk: &Arc<dyn Disk>, path: &Path) -> Result<Self> {
        let cannot_open = |cause| Diagnostic::new(format!("cannot open {}: {cause}", path.display()));
        let root = disk.canonicalize(path).map_err(cannot_open)?;

        if disk.kind_of(&root) == Some(FileKind::Folder) {
            let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let folder = Folder { disk: disk.clone(), root };
            let index = folder.index(&Index::new())?;
            Ok(Self { name, folder: Some(folder), index })
        } else {
            let name = root.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let zip = disk.open(&root).map_err(cannot_open)?;
            let index = archive::index(zip, &path.display().to_string())?;
            Ok(Self { name, folder: None, index })
        }
    }

    /// Makes a layer from pairs of a path and its content.
    pub fn in_memory(name: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let index = files.into_iter().map(|(path, content)| (path, File::in_memory(content.into()))).collect();
        Self { name: name.into(), folder: None, index }
    }

    /// Returns the absolute path of the layer's folder, if it is a folder.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| folder.root.as_path())
    }

    /// Returns the names of all the entries directly in the layer's folder, even those that are no part of the game.
    /// The list is empty for a layer that is not a folder.
    pub(super) fn top_level_names(&self) -> Vec<String> {
        let Some(folder) = &self.folder else { return Vec::new() };
        let names = folder.disk.list(&folder.root).unwrap_or_default();
        names.iter().map(|name| name.to_string_lossy().into_owned()).collect()
    }

    /// Returns whether the layer has a file at `path`, which must be normalized.
    pub fn contains(&self, path: &str) -> bool {
        self.index.contains_key(path)
    }

    /// Returns the paths of all its files, sorted.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.index.keys().map(String::as_str)
    }

    pub fn bytes(&self, path: &str) -> Result<Bytes> {
        self.file(path)?.content()
    }

    fn file(&self, path: &str) -> Result<&File> {
        match self.index.get(path) {
            Some(file) => Ok(file),
            None => Err(Diagnostic::new(format!("there is no file {path:?}"))),
        }
    }

    /// Returns a file as text. `layer_index` is this layer's index in `Files`, where 0 is the game.
    pub(super) fn text(&self, path: &str, layer_index: usize) -> Result<Arc<Source>> {
        let file = self.file(path)?;
        let cached = file.text.get_or_init(|| self.decode(file, path, layer_index)).clone()?;
        if cached.layer == layer_index {
            return Ok(cached);
        }
        // The cached `Source` records a layer index, and the same mod can have another index in another `Files`.
        Ok(self.source(path, &cached.text, layer_index))
    }

    /// Decodes a file as UTF-8, and drops its byte order mark.
    fn decode(&self, file: &File, path: &str, layer_index: usize) -> Result<Arc<Source>> {
        let bytes = file.content()?;
        check_size(path, bytes.len() as u64)?;

        let not_utf8 = |offset: usize| {
            let readable = self.source(path, &String::from_utf8_lossy(&bytes), layer_index);
            let place = Place::on_line(&readable, readable.line_of(offset));
            Diagnostic::new("this file is not UTF-8 text").at(&place).help("save it with the encoding UTF-8")
        };
        let text = str::from_utf8(&bytes).map_err(|error| not_utf8(error.valid_up_to()))?;
        // A zero byte is valid UTF-8, but it is the sign of a file in UTF-16.
        if let Some(offset) = text.find('\0') {
            return Err(not_utf8(offset));
        }
        Ok(self.source(path, text.trim_start_matches(BYTE_ORDER_MARK), layer_index))
    }

    /// Wraps `text` in a `Source` that records its path and its layer, so that messages can name the mod.
    pub(super) fn source(&self, path: &str, text: &str, layer_index: usize) -> Arc<Source> {
        let is_mod = layer_index > 0;
        let mod_name = is_mod.then(|| self.name.clone());
        Source::in_layer(path, text, layer_index, mod_name)
    }

    /// Reads the layer's folder again. Returns `None` if it is not a folder, and so cannot have changed.
    pub(super) fn rescan(&self) -> Result<Option<Self>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let index = folder.index(&self.index)?;
        Ok(Some(self.with_index(index)))
    }

    /// Returns a copy in which the files at `paths` are those of `other`. Any that `other` lacks are removed.
    pub(super) fn with_files_from(&self, other: &Self, paths: &BTreeSet<String>) -> Self {
        let mut index = self.index.clone();
        for path in paths {
            match other.index.get(path) {
                Some(file) => index.insert(path.clone(), file.clone()),
                None => index.remove(path),
            };
        }
        self.with_index(index)
    }

    /// Returns a layer with this one's name and folder, and the files of `other`.
    pub(super) fn with_all_files_of(&self, other: &Self) -> Self {
        self.with_index(other.index.clone())
    }

    pub(super) fn put(&mut self, path: &str, content: &[u8]) {
        let file = File::in_memory(content.to_vec().into());
        // `File::same_as` compares the content only of a file that has been read.
        _ = file.content();
        self.index.insert(path.into(), file);
    }

    /// Takes a file from another layer, if that has it.
    pub(super) fn copy_file(&mut self, path: &str, other: &Self) {
        self.index.extend(other.index.get(path).map(|file| (path.into(), file.clone())));
    }

    pub(super) fn remove(&mut self, path: &str) {
        self.index.remove(path);
    }

    fn with_index(&self, index: Index) -> Self {
        Self { name: self.name.clone(), folder: self.folder.clone(), index }
    }

    /// Returns the paths that were added, removed or changed since `earlier`. A changed path is listed twice.
    pub(super) fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let all_paths = self.index.keys().chain(earlier.index.keys());
        all_paths.filter(|path| self.differs_at(path, earlier)).cloned().collect()
    }

    fn differs_at(&self, path: &str, earlier: &Self) -> bool {
        match (self.index.get(path), earlier.index.get(path)) {
            (Some(now), Some(before)) => !Rc::ptr_eq(now, before) && !now.same_as(before),
            _ => true,
        }
    }
}
