//! A game in play, as the window, the command line and the editor see it.
//!
//! A `Session` only coordinates. Each of its parts has one job, and is defined beside this module: the `Runtime` runs
//! ticks, `History` records them, `Playback` paces them, the `Reloader` follows the files, the save goes to disk, and
//! the `Reporter` tells the user. The files here hold what involves several parts at once.

mod editing;
mod faults;
mod mode;
mod options;
mod rebuilding;
mod reloading;
mod ticking;
mod timeline;
mod timings;

use std::rc::Rc;

pub use editing::SavedScene;
use mode::{Halt, Mode};
pub use options::Options;
pub use timeline::Timeline;
use timings::Timings;

use super::history::History;
use super::playback::{Devices, Playback};
use super::reloader::Reloader;
use super::{Recording, Reporter, Runtime, SaveFile};
use crate::assets::Assets;
use crate::base::{Problems, Result};
use crate::files::{self, Files};
use crate::frame::{Frame, SoundCommand};
use crate::platform::Platform;
use crate::scene::{Library, Manifest};
use crate::stage::{SaveData, Start};

pub struct Session {
    platform: Platform,
    options: Options,
    mode: Mode,
    runtime: Runtime,
    history: History,
    playback: Playback,
    devices: Devices,
    reloader: Reloader,
    save: SaveFile,
    /// The game's save when it was last written.
    stored: SaveData,
    pub reporter: Reporter,
    /// The layer of the mod in whose file the game has failed.
    blamed_mod: Option<usize>,
    /// What the game has asked to be played, until `take_sounds`.
    sounds: Vec<SoundCommand>,
    timings: Timings,
}

impl Session {
    /// Loads a game's first scene. A game whose files are at fault opens halted, and waits for an edit; this fails only
    /// if there can be no session at all.
    pub fn open(platform: Platform, files: Files, options: Options) -> Result<Self> {
        let began = platform.clock.now();
        let (reloader, valid_files, mut warnings) = Reloader::new(files);
        let library = Rc::new(Library::new(valid_files));
        let read_manifest = library.manifest();
        let manifest = Rc::new(read_manifest.clone().unwrap_or_default());

        let folder = options.data_folder(&platform, &reloader.latest, &manifest).filter(|_| read_manifest.is_ok());
        let (save, warning) = SaveFile::open(&platform, folder.as_deref());
        warnings.extend(Problems::from_iter(warning));

        let mut history = match &options.replay {
            Some(path) => History::replaying(Recording::open(&*platform.disk, path)?),
            None => {
                let start = options.first_start(&manifest, save.data.clone());
                History::new(Recording::new(start, library.files.mod_names()))
            }
        };
        if let Some(path) = &options.record {
            history.record_to(platform.disk.clone(), path.clone())?;
        }

        let start = history.scene_start().clone();
        let mut session = Self {
            runtime: Runtime::new(&platform, library, manifest, start.clone())?,
            reporter: Reporter::new(options.listener.clone()),
            devices: Devices::new(start.input.clone()),
            stored: start.save.clone(),
            platform,
            options,
            mode: Mode::Running,
            history,
            playback: Playback::default(),
            reloader,
            save,
            blamed_mod: None,
            sounds: Vec::new(),
            timings: Timings::default(),
        };
        session.reporter.report(warnings);
        match read_manifest {
            Ok(_) => session.load_first_scene(start),
            Err(problems) => session.halt_at_first_scene(start, problems),
        }
        session.timings.load = session.platform.clock.since(began);
        Ok(session)
    }

    fn load_first_scene(&mut self, start: Start) {
        let loaded = self.runtime.load(start.clone());
        self.deliver_output();
        if let Err(problems) = loaded {
            self.halt_at_first_scene(start, problems);
        }
    }

    fn halt_at_first_scene(&mut self, start: Start, mut problems: Problems) {
        // A missing scene has no line of its own, so the error points at the manifest's `start`.
        let files = &self.reloader.latest;
        let is_missing = files.named(&files::SCENE, &start.scene, None).is_err();
        if is_missing
            && start.scene == self.manifest().start
            && let Some(place) = Manifest::place_of_start(files)
        {
            problems = problems.at(&place);
        }
        self.halt(Halt::Load(start.into()), problems);
    }

    /// Begins the run again with other files, such as another choice of mods.
    pub fn restart_with(&mut self, files: Files) -> Result<()> {
        let options = Options { replay: None, ..self.options.clone() };
        let mut fresh = Self::open(self.platform.clone(), files, options)?;
        fresh.devices = self.devices.clone();
        fresh.devices.mark_missed();
        fresh.playback.is_held_for_edit = self.playback.is_held_for_edit;
        fresh.reporter.continue_from(&self.reporter);
        *self = fresh;
        Ok(())
    }

    /// Fills `frame` with the game at `blend` of the way from the last call of `tick` to the next.
    pub fn frame(&mut self, blend: f32, frame: &mut Frame) {
        let blend =
            if self.is_standing_still() { self.playback.draw_still() } else { self.playback.draw_moving(blend) };
        self.runtime.stage().draw(blend, frame);
    }

    /// Whether a frame drawn now could differ from one drawn before the last tick, apart from its UI.
    pub fn is_in_motion(&self) -> bool {
        if self.is_standing_still() {
            return false;
        }
        let stage = self.runtime.stage();
        stage.world.is_in_motion() || (!stage.clock.is_paused() && stage.is_animated())
    }

    /// Whether no tick runs by itself at the moment.
    fn is_standing_still(&self) -> bool {
        !matches!(self.mode, Mode::Running) || self.playback.is_paused || self.playback.is_held_for_edit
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

    pub fn manifest(&self) -> Rc<Manifest> {
        self.runtime.stage().manifest.clone()
    }

    pub fn assets(&self) -> Rc<Assets> {
        self.runtime.stage().library.assets.clone()
    }

    /// Returns the files as they were last read, with their broken edits and broken mods.
    pub fn files(&self) -> &Files {
        &self.reloader.latest
    }

    pub fn timings(&self) -> impl std::fmt::Display {
        self.timings
    }

    /// Returns what the game has asked to be played since the last call.
    pub fn take_sounds(&mut self) -> Vec<SoundCommand> {
        std::mem::take(&mut self.sounds)
    }

    /// Whether one of the topmost `count` mods is left out for being broken.
    pub fn lacks_one_of_last_mods(&self, count: usize) -> bool {
        self.reloader.lacks_one_of_last_mods(count)
    }

    pub fn wants_quit(&self) -> bool {
        self.runtime.stage().output.quit
    }

    pub fn wants_pointer_locked(&self) -> bool {
        self.runtime.stage().output.pointer_locked && !self.is_standing_still()
    }

    pub fn wants_fullscreen(&self) -> bool {
        self.runtime.stage().output.fullscreen
    }

    /// Whether the game has asked for the mods screen since the last call. A replayed request does not count.
    pub fn take_mods_request(&mut self) -> bool {
        let has_asked = std::mem::take(&mut self.runtime.stage_mut().output.show_mods);
        has_asked && !self.history.is_following()
    }

    /// Whether the game has quit, or a replay that ends the run has reached its end.
    pub fn is_over(&self) -> bool {
        let has_replay_ended = self.options.replay.is_some() && self.history.is_at_end();
        self.wants_quit() || (self.options.ends_with_replay && has_replay_ended)
    }
}
