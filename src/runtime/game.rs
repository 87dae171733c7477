//! The game as a pure step: files, a start and input go in, and a stage comes out.

use std::cell::{Ref, RefMut};
use std::hash::Hasher;
use std::rc::Rc;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3Default;

use super::Record;
use super::author::EditState;
use super::lasting_sounds::LastingSounds;
use super::live::Baseline;
use super::system::{Profile, System};
use crate::base::{Problems, Result};
use crate::files::Files;
use crate::frame::{SoundCommand, SoundId};
use crate::input::{Edit, Event};
use crate::platform::Platform;
use crate::scene::{Library, Manifest, Scene};
use crate::script::{Phase, Startup, Vm};
use crate::stage::{ClickRay, Stage, Start, UiBuilder};

/// The entry in `Runtime::input_targets` for a click that hit no entity.
const MISSED: u32 = 0;

/// One VM with its scene. It touches no device or disk, and reads the wall clock only to profile.
pub struct Runtime {
    platform: Platform,
    pub(super) vm: Vm,
    pub(super) progress: SceneProgress,
    /// Whether each scene keeps the baseline that an edit to its files needs.
    follows_edits: bool,
    /// See `set_newest_files`.
    pub(super) newest_files: Files,
    /// The id of the last sound before the scene began.
    last_sound_before: SoundId,
    /// How many scenes have been loaded. Handles hold this, so that one from an earlier scene is known to be stale.
    epoch: u32,
    /// `None` unless the overlay has asked for it.
    profile: Option<Profile>,
}

/// What changes as a scene plays, outside the VM. A snapshot holds all of it.
#[derive(Clone)]
pub(super) struct SceneProgress {
    /// What the overlay has changed in the scene.
    pub edit_state: EditState,
    /// The scene's start under the files that the game has now.
    pub baseline: Option<Rc<Baseline>>,
    /// Covers every tick since the scene began, so that one difference shows in all later ticks.
    checksum: u64,
    /// What the last tick's input hit. See `Runtime::input_targets`.
    input_targets: Vec<u32>,
    last_system: System,
    lasting_sounds: LastingSounds,
}

impl Runtime {
    /// Starts a VM, with an empty scene. Call `load` next.
    pub fn new(platform: &Platform, library: Rc<Library>, manifest: Rc<Manifest>, start: Start) -> Result<Self> {
        let newest_files = library.files.clone();
        let empty_scene = Rc::default();
        let epoch = 0;
        let stage = Stage::new(library, manifest, empty_scene, start, epoch);
        Ok(Self {
            platform: platform.clone(),
            vm: Vm::new(platform, stage)?,
            progress: SceneProgress {
                edit_state: EditState::default(),
                baseline: None,
                checksum: 0,
                input_targets: Vec::new(),
                last_system: System::Input,
                lasting_sounds: LastingSounds::default(),
            },
            follows_edits: false,
            newest_files,
            last_sound_before: 0,
            epoch,
            profile: None,
        })
    }

    /// Lets the scenes that begin from now on take edits to their files.
    pub(super) fn follow_edits(&mut self) {
        self.follows_edits = true;
    }

    /// Starts the scene in play again in another runtime, as it began here but under these files.
    pub(super) fn scratch(&self, library: Rc<Library>, manifest: Rc<Manifest>) -> Result<Self, Problems> {
        let start = self.stage().start.clone();
        let scene = library.scene(&start.scene)?;
        let platform = Platform { allows_machine_code: false, ..self.platform.clone() };
        let mut scratch = Self::new(&platform, library, manifest, start.clone())?;
        scratch.vm.share_units(self.vm.units());
        scratch.epoch = self.epoch.wrapping_sub(1);
        scratch.stage_mut().output.last_sound = self.last_sound_before;
        scratch.begin_scene(scene, start, Startup::RunInit)?;
        Ok(scratch)
    }

    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    pub fn stage(&self) -> Ref<'_, Stage> {
        self.vm.stage()
    }

    pub fn stage_mut(&self) -> RefMut<'_, Stage> {
        self.vm.stage_mut()
    }

    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// Ends the scene in play and begins another. Its `init`s run, but no tick does.
    pub fn load(&mut self, start: Start) -> Result<(), Problems> {
        let scene = self.stage().library.scene(&start.scene)?;
        self.vm.end_scene()?;
        self.begin_scene(scene, start, Startup::RunInit)
    }

    /// Checks that a scene could begin. It loads the scene's scripts, checks their props and calls their `validate`,
    /// but runs no `init`. The scene in play is discarded.
    pub fn rehearse(&mut self, scene: Rc<Scene>, start: Start) -> Result<(), Problems> {
        self.vm.discard_scene()?;
        self.begin_scene(scene, start, Startup::CheckOnly)
    }

    /// Loads the scene that a script has asked for, and returns whether one had. Call it after each tick.
    pub fn load_next(&mut self) -> Result<bool, Problems> {
        let Some((name, props)) = self.stage_mut().next_scene.take() else { return Ok(false) };
        let scene = self.stage().library.scene(&name)?;
        self.vm.end_scene()?;

        let start = self.stage_mut().next_start(name, props);
        // The old scene's UI stays on screen until the new scene has made its own, so that the UI does not flicker.
        let shown_ui = self.stage().ui.shown().clone();
        self.begin_scene(scene, start, Startup::RunInit)?;
        self.stage_mut().ui = UiBuilder::showing(shown_ui);
        Ok(true)
    }

    fn begin_scene(&mut self, scene: Rc<Scene>, start: Start, startup: Startup) -> Result<(), Problems> {
        self.epoch = self.epoch.wrapping_add(1);
        self.progress.checksum = 0;
        self.vm.renew_heap();
        self.replace_stage(scene, start)?;
        self.last_sound_before = self.vm.stage().output.last_sound;
        self.progress.edit_state = EditState::beginning(&self.vm.stage());
        self.progress.baseline = None;

        self.vm.begin_scene(startup)?;
        if self.follows_edits {
            self.progress.baseline = Some(Rc::new(Baseline::of(self)));
        }
        Ok(())
    }

    /// Puts a new stage, with the scene's entities, in place of the old one.
    fn replace_stage(&self, scene: Rc<Scene>, start: Start) -> Result<(), Problems> {
        let mut stage = self.stage_mut();
        let fresh = Stage::new(stage.library.clone(), stage.manifest.clone(), scene, start, self.epoch);
        let old = std::mem::replace(&mut *stage, fresh);
        stage.output.continue_from(old.output);
        stage.populate()
    }

    /// Runs one tick. After an error the rest of the tick is skipped, and the next can still be run.
    pub fn tick(&mut self, events: &[Event]) -> Result<()> {
        let printed_before = self.stage().output.printed.len();
        self.take_input(events);
        let result = self.run_systems();
        self.vm.pay_collector();

        let mut stage = self.vm.stage_mut();
        if result.is_ok() {
            stage.ui.finish();
        } else {
            stage.ui.abandon();
        }
        stage.world.recycle();
        // The clicks' targets are in the list already. Each widget event adds 1 if it reached its widget, and 0 if not.
        self.progress.input_targets.extend(stage.ui.deliveries().map(u32::from));
        let scripts_sum = result?;

        let mut sum = Xxh3Default::new();
        sum.write_u64(self.progress.checksum);
        sum.write_u64(scripts_sum);
        stage.checksum(&stage.output.printed[printed_before..], &mut sum);
        self.progress.checksum = sum.digest();
        Ok(())
    }

    /// Starts a tick on the stage, and works out what each click hits before anything moves.
    fn take_input(&mut self, events: &[Event]) {
        let mut stage = self.vm.stage_mut();
        stage.input.begin_tick(events);
        stage.clock.begin_tick();

        let mut clicks: Vec<ClickRay> = Vec::new();
        self.progress.input_targets.clear();
        for event in events {
            if let Event::Click(click) = event
                && !stage.clock.is_paused()
                && let Some(click_ray) = stage.cast_click(click)
            {
                let target = click_ray.hit.map_or(MISSED, |hit| stage.replay_hash(hit.entity));
                self.progress.input_targets.push(target);
                clicks.push(click_ray);
            }
        }
        stage.world.begin_tick();
        stage.ui.receive(events);
        drop(stage);
        self.vm.set_clicks(clicks.into_iter());
    }

    /// Runs the tick's systems under one time limit. Returns a checksum of the scripts' own state.
    fn run_systems(&mut self) -> Result<u64> {
        // While the game's time is stopped, only its UI runs.
        let systems: &[System] = if self.stage().clock.is_paused() { &[System::Ui] } else { &System::ALL };
        if let Some(profile) = &mut self.profile {
            profile.ticks += 1;
        }
        self.vm.timed(|| {
            for &system in systems {
                self.progress.last_system = system;
                let Some(profile) = &mut self.profile else {
                    run_system(&self.vm, system)?;
                    continue;
                };
                let began = self.platform.clock.now();
                run_system(&self.vm, system)?;
                profile.times[system as usize] += self.platform.clock.since(began);
            }
            Ok(self.vm.take_state_sum())
        })
    }

    /// Returns a checksum of every tick since the scene began.
    pub fn checksum(&self) -> u64 {
        self.progress.checksum
    }

    /// Returns what the last tick's input hit. First comes a hash of the entity under each click, and then a 1 for each
    /// widget event that reached its widget. In both parts, 0 is a miss. A replay without a mod compares these with
    /// the recorded ones, to tell whether the player's input still means the same.
    pub fn input_targets(&self) -> &[u32] {
        &self.progress.input_targets
    }

    /// Makes the record of the tick that has just run with these events, and has ended with this result.
    pub fn record_of_tick(&self, events: Vec<Event>, result: &Result<()>) -> Record {
        let checksum = result.is_ok().then_some(self.progress.checksum);
        Record::of_tick(events, &self.progress.input_targets, checksum)
    }

    /// Returns the system that ran last. After an error, that is the one that failed.
    pub fn last_system(&self) -> System {
        self.progress.last_system
    }

    /// Makes a change between two ticks.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Problems> {
        let result = match edit {
            Edit::Console(line) => self.vm.run_console(line),
            Edit::Author { serial, target, action } => self.apply_edit(*serial, target, action),
        };
        result.map_err(Problems::from)
    }

    /// Runs a recorded tick or edit again. Only a tick can fail: an edit is recorded even if it failed the first time.
    pub fn replay(&mut self, record: &Record) -> Result<()> {
        match record {
            Record::Edit(edit) => _ = self.edit(edit),
            Record::Files(edit) => _ = self.edit_files(edit),
            _ => {}
        }
        match record.tick() {
            Some(tick) => self.tick(tick.events),
            None => Ok(()),
        }
    }

    /// Returns the sound commands since the last call.
    pub fn take_sounds(&mut self) -> Vec<SoundCommand> {
        let commands = std::mem::take(&mut self.stage_mut().output.sounds);
        for command in &commands {
            self.progress.lasting_sounds.note(command);
        }
        commands
    }

    /// Returns the commands, of those that have been taken, whose effect can still be heard.
    pub(super) fn lasting_sounds(&self) -> &[SoundCommand] {
        self.progress.lasting_sounds.commands()
    }

    /// Drops what the game has printed, played and asked for, as after replaying what the player has seen already.
    pub(super) fn discard_output(&mut self) {
        self.take_sounds();
        self.vm.observer().take_pause();
        let output = &mut self.stage_mut().output;
        output.printed.clear();
        output.replies.clear();
        output.quit = false;
        output.show_mods = false;
    }

    /// Turns the timing of systems and scripts, and the log of events, on or off. The game is the same either way.
    pub fn set_profiling(&mut self, on: bool) {
        if self.profile.is_some() == on {
            return;
        }
        self.vm.observer().set_profiling(on);
        self.profile = on.then(Profile::default);
        // This discards the times that were measured before the switch.
        self.vm.observer().take_script_times();
    }

    /// Turns profiling off for a while, so that replayed ticks do not count. Pass the result to `resume_profiling`.
    pub(super) fn suspend_profiling(&mut self) -> Option<Profile> {
        self.vm.observer().set_profiling(false);
        self.profile.take()
    }

    pub(super) fn resume_profiling(&mut self, profile: Option<Profile>) {
        self.vm.observer().set_profiling(profile.is_some());
        self.profile = profile;
    }

    /// Returns how many ticks `take_system_times` would cover.
    pub fn timed_ticks(&self) -> u64 {
        self.profile.as_ref().map_or(0, |profile| profile.ticks)
    }

    /// Returns the time spent in each of `System::ALL` since the last call.
    pub fn take_system_times(&mut self) -> [Duration; System::ALL.len()] {
        let profile = self.profile.as_mut().map(std::mem::take);
        profile.unwrap_or_default().times
    }
}

fn run_system(vm: &Vm, system: System) -> Result<()> {
    match system {
        System::Input => vm.run(Phase::Begin),
        System::Tasks => vm.run(Phase::Tasks),
        System::Update => vm.run(Phase::Update),
        System::Actions => {
            vm.stage_mut().advance_actions();
            vm.run(Phase::Actions)
        }
        System::Physics => vm.stage_mut().step_physics(),
        System::Contacts if vm.stage().reports.is_empty() => Ok(()),
        System::Contacts => vm.run(Phase::Contacts),
        System::LateUpdate => vm.run(Phase::LateUpdate),
        System::Ui => {
            vm.stage_mut().ui.begin();
            vm.run(Phase::Ui)
        }
    }
}
