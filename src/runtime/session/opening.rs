//! Opens a session, and restarts one from its first scene.

use std::rc::Rc;

use super::mode::{Halt, Mode};
use super::{Options, Session, Timings};
use crate::base::{Diagnostic, Problems, Result};
use crate::files::{self, Files};
use crate::platform::Platform;
use crate::runtime::history::History;
use crate::runtime::mod_guard::{self, ModGuard, quoted_list};
use crate::runtime::moments::Moments;
use crate::runtime::playback::{Devices, Playback};
use crate::runtime::reloader::Reloader;
use crate::runtime::save::SaveLink;
use crate::runtime::{Recording, Reporter, Runtime};
use crate::scene::{Library, Manifest};
use crate::stage::Start;

impl Session {
    /// Opens a session, and loads the game's first scene. If the game's files have an error, the session opens halted
    /// and waits for an edit. This fails only if there can be no session at all, as when the replay file cannot be
    /// read.
    pub fn open(platform: Platform, files: Files, options: Options) -> Result<Self> {
        let began = platform.clock.now();
        let mut reporter = Reporter::new(options.listener.clone());
        let mut save = SaveLink::default();
        if options.uses_save() {
            save.connect(&platform, &files, &mut reporter);
        }

        // A run that hangs with mods on leaves a marker file. The next run then starts with all mods off.
        let mut mods_off = Vec::new();
        let mods = files.mod_names();
        if let Some(data_folder) = save.data_folder()
            && options.has_player
            && !mods.is_empty()
            && mod_guard::take_abort_marker(&*platform.disk, data_folder)
        {
            mods_off.extend(1..files.layers().len());
            let message =
                format!("the last run hung with mods on, so this one is without them: {}", quoted_list(&mods));
            reporter.report(Diagnostic::new(message).help("Shift+F1 opens the list of mods").warning());
        }

        let mut session = Self::prepare(platform, files, mods_off, options, &save, reporter)?;
        session.save = save;
        session.load_first_scene();
        session.timings.load = session.platform.clock.since(began);
        Ok(session)
    }

    /// Ends the scene, and begins the run again with other files, such as another choice of mods.
    pub fn restart_with(&mut self, files: Files) -> Result<()> {
        self.restart(files, Vec::new())
    }

    /// Does the same as `restart_with`, and leaves out the mods at the layers `mods_off`.
    pub(super) fn restart(&mut self, files: Files, mods_off: Vec<usize>) -> Result<()> {
        self.end_scene();
        self.options.replay = None;

        // The scene that the command line named may have gone with a mod. The manifest's first scene is then used.
        let mut remaining = files.clone();
        for &layer in &mods_off {
            remaining = remaining.with_mod_disabled(layer);
        }
        if let Some(scene) = &self.options.scene
            && !has_scene(&remaining, scene)
        {
            self.options.scene = None;
        }

        // The new session takes over this one's `SaveLink`, which may hold changes that are not on the disk yet.
        let mut reporter = self.reporter.for_next_run();
        if self.options.uses_save() && self.save.connect(&self.platform, &files, &mut reporter) {
            self.adopt_connected_save();
        }
        let options = Options { seek: None, ..self.options.clone() };
        let mut fresh = Self::prepare(self.platform.clone(), files, mods_off, options, &self.save, reporter)?;
        fresh.save = std::mem::take(&mut self.save);
        fresh.devices = self.devices.clone();
        fresh.devices.mark_missed();
        fresh.playback.is_held_for_edit = self.playback.is_held_for_edit;
        *self = fresh;
        self.load_first_scene();
        Ok(())
    }

    /// Makes a session that has run no script yet. Its first scene gets the values of `save`, but its own `save` field
    /// is not connected: the caller must move the link in.
    fn prepare(
        platform: Platform,
        files: Files,
        mods_off: Vec<usize>,
        options: Options,
        save: &SaveLink,
        mut reporter: Reporter,
    ) -> Result<Self> {
        let (reloader, valid_files) = Reloader::new(files, mods_off, &mut reporter);
        let mods = valid_files.mod_names();
        let mut replay = options.replay.as_ref().map(|path| Recording::open(&*platform.disk, path)).transpose()?;
        let edited_replay = replay.as_mut().filter(|replay| replay.has_file_edits());
        let is_watched = !options.is_unwatched && reloader.latest.folders().next().is_some();
        let follows_edits = is_watched || options.has_overlay || edited_replay.is_some();
        let first_files = edited_replay.map_or_else(|| valid_files.clone(), |replay| replay.fit_to(&valid_files));

        let library = Rc::new(Library::new(first_files));
        // A broken manifest is reported by `load_first_scene`.
        let manifest = Rc::new(library.manifest().unwrap_or_default());
        let first_save = save.data();
        let mut history = match replay {
            Some(replay) => History::replaying(replay),
            None => History::new(Recording::new(options.first_start(&manifest, first_save.clone()), mods.clone())),
        };
        if let Some(path) = &options.record {
            history.record_to(platform.disk.clone(), path.clone())?;
        }

        let start = history.scene_start().clone();
        let marker_folder = if options.has_player { save.data_folder() } else { None };
        let platform_for_scripts = mod_guard::blaming_mods(&platform, mods, marker_folder);
        let mut runtime = Runtime::new(&platform_for_scripts, library.clone(), manifest, start.clone())?;
        options.prepare_runtime(&mut runtime, follows_edits);
        runtime.set_newest_files(valid_files);
        let mut playback = Playback::default();
        playback.is_paused = options.seek.is_some();
        Ok(Self {
            devices: Devices::new(start.input.clone()),
            ticks_to_skip: options.seek.unwrap_or(0),
            runtime,
            platform,
            options,
            mode: Mode::Running,
            history,
            follows_edits,
            files_before_scene: library.files.clone(),
            scene_library: library,
            moments: Moments::default(),
            search: None,
            last_change: None,
            stop: None,
            before_previews: None,
            has_kept_save: false,
            playback,
            trail: Default::default(),
            reloader,
            save: SaveLink::default(),
            mod_guard: ModGuard::new(first_save),
            reporter,
            sounds: Vec::new(),
            timings: Timings::default(),
        })
    }

    /// Loads the first scene. Halts if the manifest or that scene is broken.
    fn load_first_scene(&mut self) {
        let library = self.runtime.stage().library.clone();
        self.save.note_mods(&library.files, &mut self.reporter);

        let start = self.history.scene_start().clone();
        let loaded = library.manifest().and_then(|_| self.runtime.load(start.clone()));
        self.deliver_output();
        if let Err(problems) = loaded {
            let problems = self.place_missing_scene(&start, problems);
            self.halt(Halt::Load(start.into()), problems);
        }
        self.catch_early_quit();
        self.restart_moments();
        if self.options.seek.is_none() {
            self.stop_if_asked();
        }
    }

    /// Makes the error for a missing first scene point at the manifest's `start` field, if that field named the scene.
    fn place_missing_scene(&self, start: &Start, problems: Problems) -> Problems {
        let files = self.runtime.stage().library.files.clone();
        let is_missing = !has_scene(&files, &start.scene);
        match Manifest::place_of_start(&files) {
            Some(place) if is_missing && start.scene == self.manifest().start => problems.at(&place),
            _ => problems,
        }
    }

    /// Gives the game the save that has just been read from disk. Call it whenever the save is connected late.
    ///
    /// The game may stay halted with the save that it had before, and `store_save` would write that over the real one.
    pub(super) fn adopt_connected_save(&mut self) {
        self.runtime.stage_mut().save = self.save.data();
    }
}

fn has_scene(files: &Files, name: &str) -> bool {
    let referrer = None;
    files.find_by_name(&files::SCENE, name, referrer).is_ok()
}
