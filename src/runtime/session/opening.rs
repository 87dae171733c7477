//! Opens a session, and begins its run again.

use std::rc::Rc;

use super::mode::{Halt, Mode};
use super::{Options, Session, Timings};
use crate::base::{Diagnostic, Problems, Result};
use crate::files::{self, Files};
use crate::platform::Platform;
use crate::runtime::history::History;
use crate::runtime::mod_guard::{self, ModGuard, quoted_list};
use crate::runtime::playback::{Devices, Playback};
use crate::runtime::reloader::Reloader;
use crate::runtime::save::SaveLink;
use crate::runtime::{Recording, Reporter, Runtime};
use crate::scene::{Library, Manifest};
use crate::stage::Start;

impl Session {
    /// Loads a game's first scene. A game whose files are at fault opens halted, and waits for an edit; this fails only
    /// if there can be no session at all.
    pub fn open(platform: Platform, files: Files, options: Options) -> Result<Self> {
        let began = platform.clock.now();
        let mut reporter = Reporter::new(options.listener.clone());
        let mut save = SaveLink::default();
        if options.uses_save() {
            save.connect(&platform, &files, &mut reporter);
        }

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

    /// Does the same, and leaves out the mods at the layers `mods_off`.
    pub(super) fn restart(&mut self, files: Files, mods_off: Vec<usize>) -> Result<()> {
        self.end_scene();
        self.options.replay = None;
        // The scene that the command line named may have been a mod's.
        let remaining = mods_off.iter().fold(files.clone(), |files, layer| files.with_mod_disabled(*layer));
        self.options.scene.take_if(|scene| remaining.find_by_name(&files::SCENE, scene, None).is_err());

        // The same store goes on, as it may hold changes that the disk has not taken yet.
        let mut reporter = self.reporter.for_next_run();
        if self.options.uses_save() {
            self.save.connect(&self.platform, &files, &mut reporter);
        }
        let options = self.options.clone();
        let mut fresh = Self::prepare(self.platform.clone(), files, mods_off, options, &self.save, reporter)?;
        fresh.save = std::mem::take(&mut self.save);
        fresh.devices = self.devices.clone();
        fresh.devices.mark_missed();
        fresh.playback.is_held_for_edit = self.playback.is_held_for_edit;
        *self = fresh;
        self.load_first_scene();
        Ok(())
    }

    /// Makes a session that has run no script yet. It starts from `save`, but the caller still has to hand that over.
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
        let library = Rc::new(Library::new(valid_files));
        let manifest = Rc::new(library.manifest().unwrap_or_default());
        let first_save = save.data();

        let mut history = match &options.replay {
            Some(path) => History::replaying(Recording::open(&*platform.disk, path)?),
            None => History::new(Recording::new(options.first_start(&manifest, first_save.clone()), mods.clone())),
        };
        if let Some(path) = &options.record {
            history.record_to(platform.disk.clone(), path.clone())?;
        }

        let start = history.scene_start().clone();
        let marker_folder = if options.has_player { save.data_folder() } else { None };
        let platform_for_scripts = mod_guard::blaming_mods(&platform, mods, marker_folder);
        Ok(Self {
            devices: Devices::new(start.input.clone()),
            runtime: Runtime::new(&platform_for_scripts, library, manifest, start)?,
            platform,
            options,
            mode: Mode::Running,
            history,
            playback: Playback::default(),
            reloader,
            save: SaveLink::default(),
            mod_guard: ModGuard::new(first_save),
            reporter,
            sounds: Vec::new(),
            timings: Timings::default(),
        })
    }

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
    }

    /// A missing first scene has no line of its own, so its error points at the manifest's `start`.
    fn place_missing_scene(&self, start: &Start, problems: Problems) -> Problems {
        let files = self.runtime.stage().library.files.clone();
        let is_missing = files.find_by_name(&files::SCENE, &start.scene, None).is_err();
        match Manifest::place_of_start(&files) {
            Some(place) if is_missing && start.scene == self.manifest().start => problems.at(&place),
            _ => problems,
        }
    }
}
