use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::folder::Folder;
use super::{archive, bundled, path};
use crate::base::{Diagnostic, Place, Result, Source};
use crate::platform::{Disk, FileKind};

/// A file's content.
pub type Bytes = Rc<Cow<'static, [u8]>>;

/// The game, or one mod.
pub struct Layer {
    /// The name of its folder or zip.
    pub name: String,
    folder: Option<Folder>,
    index: Index,
}

pub(super) type Index = BTreeMap<String, Rc<File>>;

/// A file's size and time on disk, which tell whether a large file has changed without reading it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    pub size: u64,
    pub modified: Duration,
}

pub(super) struct File {
    pub stamp: Option<Stamp>,
    load: Box<dyn Fn() -> Result<Bytes>>,
    content: OnceCell<Result<Bytes>>,
    text: OnceCell<Result<Arc<Source>>>,
}

impl File {
    pub fn lazy(stamp: Option<Stamp>, load: impl Fn() -> Result<Bytes> + 'static) -> Rc<Self> {
        Rc::new(Self { stamp, load: Box::new(load), content: OnceCell::new(), text: OnceCell::new() })
    }

    pub fn holding(content: Cow<'static, [u8]>) -> Rc<Self> {
        let content = Rc::new(content);
        Self::lazy(None, move || Ok(content.clone()))
    }

    pub fn content(&self) -> Result<Bytes> {
        self.content.get_or_init(&self.load).clone()
    }

    /// Whether anyone who read `earlier` would read the same here.
    pub fn same_as(&self, earlier: &File) -> bool {
        match earlier.content.get() {
            Some(before) => before.as_ref().ok() == self.content().as_ref().ok(),
            None => self.stamp == earlier.stamp,
        }
    }
}

impl Layer {
    /// The games that come with Coracle.
    pub fn bundled() -> Self {
        Self { name: "coracle".into(), folder: None, index: bundled::index() }
    }

    /// A folder or a zip.
    pub fn open(disk: &Arc<dyn Disk>, path: &Path) -> Result<Self> {
        let cannot_open = |cause| Diagnostic::new(format!("cannot open {}: {cause}", path.display()));
        let root = disk.canonicalize(path).map_err(cannot_open)?;
        let is_folder = disk.kind_of(&root) == Some(FileKind::Folder);
        let name = if is_folder { root.file_name() } else { root.file_stem() };
        let name = name.unwrap_or_default().to_string_lossy().into_owned();
        if is_folder {
            let folder = Folder { disk: disk.clone(), root };
            return Ok(Self { name, index: folder.index(&Index::new())?, folder: Some(folder) });
        }
        let zip = disk.open(&root).map_err(cannot_open)?;
        Ok(Self { name, folder: None, index: archive::index(zip, &path.display().to_string())? })
    }

    pub fn in_memory(name: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let index = files.into_iter().map(|(path, content)| (path, File::holding(content.into()))).collect();
        Self { name: name.into(), folder: None, index }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| folder.root.as_path())
    }

    /// Returns the names at the top of its folder, also those that are no part of the game. A zip has none.
    pub(super) fn top_level_names(&self) -> Vec<String> {
        let Some(folder) = &self.folder else { return Vec::new() };
        let names = folder.disk.list(&folder.root).unwrap_or_default();
        names.iter().map(|name| name.to_string_lossy().into_owned()).collect()
    }

    pub fn holds(&self, path: &str) -> bool {
        self.index.contains_key(path)
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.index.keys().map(String::as_str)
    }

    pub fn bytes(&self, path: &str) -> Result<Bytes> {
        self.file(path)?.content()
    }

    fn file(&self, path: &str) -> Result<&File> {
        self.index.get(path).map(|file| &**file).ok_or_else(|| Diagnostic::new(format!("there is no file {path:?}")))
    }

    pub(super) fn text(&self, path: &str, position: usize) -> Result<Arc<Source>> {
        let file = self.file(path)?;
        let source = |text: &str| Source::in_layer(path, text, position, (position > 0).then(|| self.name.clone()));
        let decode = || {
            let bytes = file.content()?;
            path::check_size(path, bytes.len() as u64)?;
            let not_utf8 = |valid: usize| {
                let readable = source(&String::from_utf8_lossy(&bytes));
                let place = Place::on_line(&readable, readable.line_of(valid));
                Diagnostic::new("this file is not UTF-8 text").at(&place).help("save it with the encoding UTF-8")
            };
            let text = str::from_utf8(&bytes).map_err(|cause| not_utf8(cause.valid_up_to()))?;
            match text.find('\0') {
                Some(at) => Err(not_utf8(at)),
                None => Ok(source(text.trim_start_matches('\u{feff}'))),
            }
        };
        // One mod can stand at different positions in two sets of files.
        match file.text.get_or_init(decode) {
            Ok(cached) if cached.layer != position => Ok(source(&cached.text)),
            cached => cached.clone(),
        }
    }

    /// None if this layer cannot change.
    pub(super) fn rescan(&self) -> Result<Option<Self>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        Ok(Some(Self { name: self.name.clone(), folder: Some(folder.clone()), index: folder.index(&self.index)? }))
    }

    pub(super) fn reverting(&self, earlier: &Self, paths: &BTreeSet<String>) -> Self {
        let mut index = self.index.clone();
        index.retain(|path, _| !paths.contains(path));
        index.extend(paths.iter().filter_map(|path| Some((path.clone(), earlier.index.get(path)?.clone()))));
        Self { name: self.name.clone(), folder: self.folder.clone(), index }
    }

    pub(super) fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let differs = |path: &&String| match (self.index.get(*path), earlier.index.get(*path)) {
            (Some(now), Some(before)) => !Rc::ptr_eq(now, before) && !now.same_as(before),
            _ => true,
        };
        self.index.keys().chain(earlier.index.keys()).filter(differs).cloned().collect()
    }
}
