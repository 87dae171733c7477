//! A game in play: a runtime with its history, its save, and its files as they change. The adapters see only this.

mod editing;
mod history;
mod play;
mod rebuild;
mod reload;
mod report;
mod timeline;
mod timings;

use std::path::PathBuf;
use std::rc::Rc;

pub use editing::SavedScene;
use history::History;
use rebuild::Rebuild;
use timeline::Pace;
pub use timeline::Timeline;
use timings::Timings;

use super::{Recording, Runtime, SaveFile, data_folder, mods};
use crate::assets::Assets;
use crate::base::{Diagnostic, Name, Problems, Result};
use crate::data::Entry;
use crate::files::Files;
use crate::frame::{Frame, SoundCommand};
use crate::input::{Event, InputState};
use crate::platform::Platform;
use crate::scene::{Library, Manifest};
use crate::stage::{SaveData, Start};

#[derive(Clone, Default)]
pub struct Options {
    /// In place of the manifest's start scene.
    pub scene: Option<Name>,
    pub props: Vec<Entry>,
    pub seed: u64,
    /// English unless given.
    pub locale: Option<Name>,
    /// The screen's width and height, in place of the manifest's.
    pub size: Option<[u32; 2]>,
    pub record: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    /// Whether the session is over at the replay's end. If not, the player takes over.
    pub ends_with_replay: bool,
    /// Whether it may use the user's data folder.
    pub uses_data_folder: bool,
    /// Gets all that is printed and reported, at once. By default, that goes to standard output and error.
    pub listener: Option<Listener>,
}

impl Options {
    /// A replay leaves the user's data alone.
    fn data_folder(&self, platform: &Platform, files: &Files, manifest: &Manifest) -> Option<PathBuf> {
        data_folder(platform, files, manifest).filter(|_| self.uses_data_folder && self.replay.is_none())
    }
}

pub type Listener = Rc<dyn Fn(Message)>;

pub enum Message<'a> {
    /// From a script's `print`, with its line ends.
    Printed(&'a str),
    Problem(&'a Diagnostic),
    Note(&'a str),
}

/// What has stopped the game.
enum Halt {
    /// The scene never began.
    Load(Box<Start>),
    /// An error in a tick. `lost_work` if it ended a callback or a task that will not simply run again.
    Tick { lost_work: bool },
    /// A replay no longer matches the game.
    Departure,
}

/// What F5 would do.
enum Offer {
    /// Rebuild this moment, as some code or data is still old. `reason` is why that was not done unasked.
    Rebuild {
        stale: Vec<String>,
        reason: String,
    },
    SwitchOffMod(usize),
}

pub struct Session {
    platform: Platform,
    runtime: Runtime,
    options: Options,
    manifest: Rc<Manifest>,
    /// The files as they were last seen. The runtime's may lag, where an edit is broken.
    seen: Files,
    /// Mods that are off for being broken, until their files change.
    mods_off: Vec<usize>,
    history: History,
    pace: Pace,
    /// Whether the game waits for an edit that is being previewed.
    is_held_for_edit: bool,
    rebuild: Option<Rebuild>,
    /// The real devices, which the game falls behind while it is not listening.
    devices: InputState,
    is_behind_devices: bool,
    save_file: SaveFile,
    /// The game's save when it was last written.
    stored: SaveData,
    halt: Option<Halt>,
    offer: Option<Offer>,
    problems: Vec<Diagnostic>,
    sounds: Vec<SoundCommand>,
    outlines: super::live::Outlines,
    /// Counts the changes to the picture that no tick made.
    revision: u64,
    timings: Timings,
}

impl Session {
    /// Fails only if there can be no session at all. A game whose files are at fault opens halted, and waits for an edit.
    pub fn open(platform: Platform, seen: Files, options: Options) -> Result<Self> {
        let began = platform.clock.now();
        let (files, mut reported) = mods::without_broken(&seen, 1..seen.layers().len());
        let mods_off = (1..seen.layers().len())
            .filter(|&layer| !Rc::ptr_eq(&files.layers()[layer], &seen.layers()[layer]))
            .collect();
        reported.extend(Problems([files.strays(), mods::conflicts(&files)].concat()));
        let library = Rc::new(Library::new(files));
        let read = library.manifest();
        let manifest = Rc::new(read.clone().unwrap_or_default());

        let folder = options.data_folder(&platform, &seen, &manifest).filter(|_| read.is_ok());
        let (save_file, warning) = SaveFile::open(&platform, folder.as_deref());
        reported.extend(Problems::from_iter(warning));
        let mod_names = library.files.layers()[1..].iter().map(|layer| layer.name.clone()).collect();
        let history = match &options.replay {
            Some(path) => History::replaying(Recording::open(&*platform.disk, path)?),
            None => History::new(Recording::new(first_start(&options, &manifest, save_file.data.clone()), mod_names)),
        };
        let start = history.scene_start().clone();
        let mut session = Self {
            runtime: Runtime::new(&platform, library, manifest.clone(), start.clone())?,
            history: history.writing_to(&*platform.disk, options.record.clone())?,
            devices: start.input.clone(),
            stored: start.save.clone(),
            platform,
            options,
            manifest,
            seen,
            mods_off,
            pace: Pace::default(),
            is_held_for_edit: false,
            rebuild: None,
            is_behind_devices: false,
            save_file,
            halt: None,
            offer: None,
            problems: Vec::new(),
            sounds: Vec::new(),
            outlines: Default::default(),
            revision: 0,
            timings: Timings::default(),
        };
        session.report(reported);
        let loaded = read.and_then(|_| session.runtime.load(start.clone()));
        session.deliver();
        if let Err(mut problems) = loaded {
            let is_missing = session.seen.named(&crate::files::SCENE, &start.scene, None).is_err();
            if is_missing
                && start.scene == session.manifest.start
                && let Some(place) = Manifest::place_of_start(&session.seen)
            {
                problems = problems.at(&place);
            }
            session.stop(Halt::Load(start.into()), problems);
        }
        session.timings.load = session.platform.clock.since(began);
        Ok(session)
    }

    /// Begins the run again with other files, such as another choice of mods.
    pub fn restart_with(&mut self, files: Files) -> Result<()> {
        let mut fresh = Self::open(self.platform.clone(), files, Options { replay: None, ..self.options.clone() })?;
        (fresh.devices, fresh.is_behind_devices, fresh.revision) = (self.devices.clone(), true, self.revision + 1);
        fresh.is_held_for_edit = self.is_held_for_edit;
        *self = fresh;
        Ok(())
    }

    /// Fills `frame` with the game at `blend` of the way from the last call of `tick` to the next.
    pub fn frame(&mut self, blend: f32, frame: &mut Frame) {
        let blend = self.drawn_blend(blend);
        self.runtime.stage().draw(blend, frame);
    }

    pub fn timings(&self) -> impl std::fmt::Display {
        self.timings
    }

    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The files as they were last seen, broken edits and mods included.
    pub fn files(&self) -> &Files {
        &self.seen
    }

    pub fn assets(&self) -> Rc<Assets> {
        self.runtime.stage().library.assets.clone()
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.seen.folders().map(PathBuf::from).collect()
    }

    pub fn take_sounds(&mut self) -> Vec<SoundCommand> {
        std::mem::take(&mut self.sounds)
    }

    /// Whether a fault has stopped the game. The next good edit lets it go on.
    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    /// Whether one of the last `count` mods is left out for being broken.
    pub fn lacks_one_of_last_mods(&self, count: usize) -> bool {
        self.mods_off.iter().any(|layer| layer + count >= self.seen.layers().len())
    }

    /// Whether a frame drawn now could differ from one drawn before the last tick, apart from its UI.
    pub fn is_in_motion(&self) -> bool {
        let stage = self.runtime.stage();
        !self.is_held() && (stage.world.is_in_motion() || !stage.clock.is_paused() && stage.is_animated())
    }

    /// Changes whenever something other than a tick has changed the picture.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn wants_quit(&self) -> bool {
        self.runtime.stage().output.quit
    }

    pub fn wants_pointer_locked(&self) -> bool {
        self.runtime.stage().output.pointer_locked && !self.is_held()
    }

    pub fn wants_fullscreen(&self) -> bool {
        self.runtime.stage().output.fullscreen
    }

    /// Whether the game has asked for the mods screen since the last call.
    pub fn take_mods_request(&mut self) -> bool {
        std::mem::take(&mut self.runtime.stage_mut().output.show_mods) && !self.history.is_following()
    }

    pub fn is_over(&self) -> bool {
        self.wants_quit() || self.options.ends_with_replay && self.options.replay.is_some() && self.history.is_at_end()
    }
}

fn first_start(options: &Options, manifest: &Manifest, save: SaveData) -> Start {
    let mut start = Start::new(options.scene.as_ref().unwrap_or(&manifest.start), options.seed);
    let [width, height] = options.size.unwrap_or([manifest.window.width, manifest.window.height]);
    start.input.begin_tick(&[Event::Aspect(width as f32 / height as f32)]);
    Start {
        props: options.props.clone(),
        locale: options.locale.clone().unwrap_or(start.locale),
        fullscreen: manifest.window.fullscreen,
        save,
        ..start
    }
}
