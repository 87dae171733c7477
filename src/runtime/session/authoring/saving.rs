//! Writes a scene's unsaved edits to its file, or to a mod where the game has no folder.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::undo::Act;
use super::{Session, Subject};
use crate::base::{Diagnostic, Fault, Place, Result};
use crate::data::Value;
use crate::files::{Files, Layer};
use crate::input::Step;
use crate::runtime::session::Message;
use crate::runtime::{Runtime, data_folder, live, write_atomically};
use crate::scene::edit::address::mark;
use crate::scene::edit::{Change, Draft};
use crate::scene::{Library, Scene};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The name of the mod that holds edits to a game with no folder.
const MOD_NAME: &str = "edits";

struct Destination {
    folder: PathBuf,
    /// One past the last layer for a new mod.
    layer: usize,
    /// Within the folder.
    path: String,
}

impl Session {
    /// The layer that holds the scene's own file, if it is a folder.
    pub(super) fn writable_layer(&self) -> Option<usize> {
        let stage = self.runtime.stage();
        let layer = stage.scene.written.last()?.source()?.layer;
        stage.library.files.layers().get(layer)?.folder().map(|_| layer)
    }

    fn destination(&self) -> Result<Destination> {
        let stage = self.runtime.stage();
        let source = stage.scene.written.last().and_then(Place::source);
        let source = source.ok_or_else(|| Diagnostic::new("no scene has loaded"))?;
        let (layers, path) = (stage.library.files.layers(), source.path.clone());
        let in_layer =
            |layer: usize| Some(Destination { folder: layers[layer].folder()?.into(), layer, path: path.clone() });
        if let Some(destination) = self.writable_layer().and_then(in_layer) {
            return Ok(destination);
        }
        let mods = data_folder(&self.seen, &self.manifest).map(|folder| folder.join("mods"));
        let mods = mods.ok_or_else(|| Diagnostic::new("there is no data folder to keep a mod in").help("set HOME"))?;
        // A mod that is there but not loaded, or lies under the scene's file, is left alone.
        let usable = |name: String| {
            let folder = mods.join(name);
            let Ok(known) = folder.canonicalize() else {
                return Some(Destination { folder, layer: layers.len(), path: path.clone() });
            };
            (source.layer + 1..layers.len()).filter_map(in_layer).find(|loaded| loaded.folder == known)
        };
        let mut names = [MOD_NAME.into()].into_iter().chain((2..1000).map(|number| format!("{MOD_NAME}-{number}")));
        names.find_map(usable).ok_or_else(|| Diagnostic::new(format!("{} holds too many mods", mods.display())))
    }

    /// The file that a save would write.
    pub fn save_path(&self) -> Result<PathBuf> {
        self.destination().map(|to| to.folder.join(to.path))
    }

    /// Returns the file, or None if there was nothing to write. After a failure the file and the edits are as they were.
    /// Where the text has changed in the same place as an edit, it fails, unless it `overrules`: then the edit wins, and
    /// an edit whose entity is no longer in the text is dropped.
    pub fn save_scene(&mut self, overrules: bool) -> Result<Option<PathBuf>> {
        self.end_drag()?;
        self.reload();
        self.work(Duration::MAX);
        self.prepare_to_edit()?;
        let draft = self.checked_draft(overrules, |_| true)?;
        self.restate(overrules);
        let written = draft.root.is_changed().then(|| self.write(&draft)).transpose()?;
        self.book().unsaved.clear();
        let Some((to, stale)) = written else { return Ok(None) };
        let file = to.folder.join(&to.path);
        self.say(Message::Note(&format!("saved {}", file.display())));
        self.rebuild_for(stale, [to.path].into());
        self.work(Duration::MAX);
        self.reload();
        Ok(Some(file))
    }

    /// A reload gives a field the text's value, and so may have taken an edit that is about to be saved out of the game.
    fn restate(&mut self, overrules: bool) {
        for (_, address, change) in self.book().unsaved.clone() {
            let now = self.runtime.placed(&address).map(|(_, blueprint)| mark(&blueprint));
            let is_retyped = matches!(address.last(), Some(Step::Written(seen)) if Some(seen.mark) != now);
            if let (Change::Set { path, value, .. }, true) = (change, overrules || is_retyped) {
                _ = self.act(&Subject::Placed(address), &Act::Set { path, live: value, written: Value::Nil }, false);
            }
        }
    }

    fn checked_draft(&mut self, overrules: bool, wanted: impl Fn(&Change) -> bool) -> Result<Draft> {
        let mut draft = self.blank_draft();
        for (_, address, change) in self.book().unsaved.iter().filter(|(.., change)| wanted(change)) {
            if let (Err(problem), false) = (draft.apply(address, change, overrules), overrules) {
                let help = "undo the edit to keep the file's version, or save anyway";
                return Err(if problem.help.is_some() { problem } else { problem.help(help).of_kind(Fault::Conflict) });
            }
        }
        Ok(draft)
    }

    /// Returns where it wrote, and what scripts have made of the scene as it was.
    fn write(&mut self, draft: &Draft) -> Result<(Destination, Vec<String>)> {
        let (to, running) = (self.destination()?, self.runtime.stage().library.clone());
        let file = to.folder.join(&to.path);
        let is_new_mod = to.layer == running.files.layers().len();
        let before = running.files.layers().get(to.layer).and_then(|layer| layer.bytes(&to.path).ok());
        let before = before.as_ref().map(|bytes| &bytes[..]);
        let lead = if before.is_some_and(|bytes| bytes.starts_with(BYTE_ORDER_MARK)) { BYTE_ORDER_MARK } else { &[] };
        let bytes_of = |draft: &Draft| draft.text().map(|text| [lead, text.as_bytes()].concat());

        let (bytes, mut files) = (bytes_of(draft)?, running.files.clone());
        if is_new_mod {
            files = files.with_mod(Layer::in_memory(MOD_NAME, []));
        }
        let (library, saved) = self.load_with(&files, &to, &bytes)?;
        draft.check(&saved)?;
        let start = self.history.scene_start().clone();
        Runtime::new(library.clone(), self.manifest.clone(), start.clone())?.rehearse(saved.clone(), start)?;
        replace_file(&file, before, &bytes)?;
        if is_new_mod {
            // The mod works without it, but is then listed under its folder's name.
            _ = write_atomically(&to.folder.join("mod.ron"), b"(title: \"My edits\")\n");
            let layer = Rc::new(Layer::open(&to.folder)?);
            (files, self.seen) = (running.files.clone().with_mod(layer.clone()), self.seen.clone().with_mod(layer));
        }

        // The game already has the edits, so it takes the new file as it is. Props are left for the reload to find, as
        // that knows which of them `init` has read.
        let mut known = (bytes, library, saved.clone());
        if is_new_mod || self.book().unsaved.iter().any(|(.., change)| is_prop(change)) {
            let without_props = bytes_of(&self.checked_draft(true, |change| !is_prop(change))?)?;
            let load =
                |bytes: Vec<u8>| self.load_with(&files, &to, &bytes).map(|(library, scene)| (bytes, library, scene));
            known = load(without_props).or_else(|_| load(known.0))?;
        }
        let (bytes, library, scene) = known;
        self.seen = self.seen.with_file(to.layer, &to.path, bytes);
        let stale = live::stale_under(&self.runtime, &library, &scene, &mut self.outlines);
        self.runtime.adopt(&draft.root, scene);
        self.runtime.stage_mut().library = library;
        self.forget_saved_edits();
        let mut translated = FxHashMap::default();
        for subject in self.book().subjects() {
            if let Subject::Placed(address) = subject {
                *address =
                    translated.entry(address.clone()).or_insert_with(|| draft.translate(address, &saved)).clone();
            }
        }
        self.revision += 1;
        Ok((to, stale))
    }

    fn load_with(&self, files: &Files, to: &Destination, bytes: &[u8]) -> Result<(Rc<Library>, Rc<Scene>)> {
        let stage = self.runtime.stage();
        let library = Rc::new(stage.library.with_same_prefabs(files.with_file(to.layer, &to.path, bytes.into())));
        library.scene(&stage.scene.name).map(|scene| (library.clone(), scene)).map_err(Diagnostic::from)
    }
}

fn is_prop(change: &Change) -> bool {
    matches!(change, Change::Set { path, .. } if path.len() > 1 && path[0] == "props")
}

/// Writes a file, if it still holds `before`.
fn replace_file(path: &Path, before: Option<&[u8]>, content: &[u8]) -> Result<()> {
    let shown = path.display();
    if std::fs::read(path).ok().as_deref() != before {
        return Err(Diagnostic::new(format!("{shown} has a change that the game has not taken in"))
            .help("fix the problem in that file, and save again"));
    }
    if std::fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(Diagnostic::new(format!("{shown} is read-only")).help("make it writable, and save again"));
    }
    // A link stays a link.
    write_atomically(&path.canonicalize().unwrap_or_else(|_| path.into()), content)
        .map_err(|cause| Diagnostic::new(format!("cannot write {shown}: {cause}")))
}
