//! The screen that `game.show_mods()` opens. It belongs to the runtime, so that no script can switch a mod.

mod layout;
mod words;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::base::{Diagnostic, Name};
use crate::files::{Files, Layer};
use crate::frame::ui::Ui;
use crate::input::{Event, WidgetChange};
use crate::runtime::{Choice, ModFolder, Session, mods};
use crate::scene::ModManifest;

/// What is shown of one mod.
struct Listed {
    title: Name,
    description: Option<Name>,
    /// None if it cannot be opened.
    layer: Option<Rc<Layer>>,
    fault: Option<String>,
}

pub struct ModsScreen {
    folder: ModFolder,
    /// The mods that the game is running with.
    running: Vec<String>,
    listed: BTreeMap<String, Listed>,
    /// The game, and a layer for each mod in order. That of one that is off or broken is empty.
    files: Files,
    /// Why the last choice was not kept.
    fault: Option<String>,
    words: &'static words::Words,
    pub ui: Rc<Ui>,
}

fn switched_on(folder: &ModFolder) -> Vec<String> {
    folder.mods.iter().filter(|choice| choice.on).map(|choice| choice.file.clone()).collect()
}

fn one_line(problem: &Diagnostic) -> String {
    let place = problem.place.line().map_or(String::new(), |_| format!("{}: ", problem.place));
    format!("{place}{}", problem.message)
}

impl ModsScreen {
    /// `folder` holds the choice that the game is running with.
    pub fn open(folder: &ModFolder, session: &Session) -> Self {
        let mut screen = Self {
            folder: folder.clone(),
            running: switched_on(folder),
            listed: BTreeMap::new(),
            files: session.files().with_only([]),
            fault: None,
            words: words::of(&session.runtime().stage()),
            ui: Rc::default(),
        };
        _ = std::fs::create_dir_all(&folder.path);
        screen.rescan();
        screen.refresh(session);
        screen
    }

    fn rescan(&mut self) {
        self.folder.rescan();
        self.listed = self.folder.mods.iter().map(|choice| (choice.file.clone(), self.read(choice))).collect();
    }

    fn read(&self, choice: &Choice) -> Listed {
        let layer = self.folder.open(choice);
        let files = layer.as_ref().ok().map(|layer| self.files.with_only([layer.clone()]));
        let manifest = files.and_then(|files| ModManifest::of_layer(&files, 1).ok()).unwrap_or_default();
        let (title, fault) =
            (manifest.title.unwrap_or_else(|| (&choice.file).into()), layer.as_ref().err().map(one_line));
        let about = [manifest.description, manifest.author, manifest.version].into_iter().flatten().collect::<Vec<_>>();
        Listed { title, description: (!about.is_empty()).then(|| about.join(" · ").into()), fault, layer: layer.ok() }
    }

    /// A mod may attach another's script, so whether it is broken depends on the rest.
    fn refresh(&mut self, session: &Session) {
        let layer = |choice: &Choice| self.listed[&choice.file].layer.clone().filter(|_| choice.on);
        let layers =
            self.folder.mods.iter().map(|choice| layer(choice).unwrap_or_else(|| Layer::in_memory("", []).into()));
        let all = self.files.with_only(layers);
        self.files = all.clone();
        for (position, choice) in self.folder.mods.iter().enumerate() {
            if let Some(listed) = self.listed.get_mut(&choice.file).filter(|listed| listed.layer.is_some()) {
                listed.fault = mods::problems_of(&all, position + 1).0.first().map(one_line);
                if listed.fault.is_some() {
                    self.files = self.files.without(position + 1);
                }
            }
        }
        self.ui = self.lay_out(&session.manifest().theme).into();
    }

    /// Each later mod that replaces files of this one, with the first few of them.
    fn conflicts(&self, position: usize) -> Vec<(&Name, String)> {
        const SHOWN: usize = 3;
        let conflict = |later: usize| {
            let lost = mods::replaced_by(&self.files, later + 1).filter(|file| file.losing_layer == position + 1);
            let paths: Vec<&str> = lost.map(|file| file.path).take(SHOWN + 1).collect();
            let more = if paths.len() > SHOWN { ", …" } else { "" };
            let title = &self.listed[&self.folder.mods[later].file].title;
            (!paths.is_empty()).then(|| (title, paths[..paths.len().min(SHOWN)].join(", ") + more))
        };
        (position + 1..self.folder.mods.len()).filter_map(conflict).collect()
    }

    fn has_changed(&self) -> bool {
        switched_on(&self.folder) != self.running
    }

    fn change(&mut self, id: &str, change: &WidgetChange) {
        let Some((verb, file)) = id.split_once('/') else { return self.rescan() };
        let mods = &mut self.folder.mods;
        let Some(position) = mods.iter().position(|choice| choice.file == file) else { return };
        match (verb, change) {
            ("on", WidgetChange::Checked(on)) => mods[position].on = *on,
            ("up", _) if position > 0 => mods.swap(position, position - 1),
            ("down", _) if position + 1 < mods.len() => mods.swap(position, position + 1),
            _ => {}
        }
        self.fault = self.folder.store().err().as_ref().map(one_line);
    }

    /// Takes a tick's input. Returns whether the screen is still open.
    pub fn hear(&mut self, input: &[Event], session: &Session) -> bool {
        for event in input {
            match event {
                Event::Widget { id, .. } if id == "done" => return false,
                Event::Widget { id, change } => {
                    self.change(id, change);
                    self.refresh(session);
                }
                // On release, so that the game does not find the key held.
                Event::Button(button, false) if ["escape", "pad_b"].contains(&button.name()) => return false,
                _ => {}
            }
        }
        true
    }

    /// Starts the game again if other mods are now on. Returns the choice that it runs with.
    pub fn close(self, session: &mut Session) -> ModFolder {
        if self.has_changed() {
            let (files, mut problems) = self.folder.apply(session.files());
            problems.0.extend(session.restart_with(files).err());
            session.reporter.report(problems);
        }
        self.folder
    }
}
