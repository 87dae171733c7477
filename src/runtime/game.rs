use std::cell::{Ref, RefMut};
use std::hash::Hasher;
use std::rc::Rc;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3Default;

use super::author::Authored;
use super::live::SceneStart;
use crate::base::{Problems, Result};
use crate::input::{Edit, Event};
use crate::platform::Platform;
use crate::scene::{Library, Manifest, Scene};
use crate::script::{Phase, Startup, Vm};
use crate::stage::{Aim, Stage, Start, UiBuilder};

/// The parts of a tick, in order.
pub const SYSTEMS: [&str; 8] = ["input", "tasks", "update", "actions", "physics", "contacts", "late_update", "ui"];

/// Files, a start and input go in; a stage comes out. It touches no clock, device or disk.
pub struct Runtime {
    platform: Platform,
    pub(super) vm: Vm,
    pub(super) authored: Authored,
    /// What the scene printed as it began.
    pub(super) opening: String,
    pub(super) scene_start: SceneStart,
    epoch: u32,
    /// Of every tick since the scene began, so that one difference shows in all later ticks.
    checksum: u64,
    /// What each click and then each use of a widget in the last tick landed on. 0 is nothing.
    landings: Vec<u32>,
    /// The index in `SYSTEMS` of the part that ran last.
    system: usize,
    times: Option<[Duration; SYSTEMS.len()]>,
    timed_ticks: u64,
}

impl Runtime {
    /// With an empty scene.
    pub fn new(platform: &Platform, library: Rc<Library>, manifest: Rc<Manifest>, start: Start) -> Result<Self> {
        let scene_start = SceneStart::under(library.clone());
        let vm = Vm::new(platform, Stage::new(library, manifest, Rc::default(), start, 0))?;
        Ok(Self {
            platform: platform.clone(),
            vm,
            authored: Authored::default(),
            opening: String::new(),
            scene_start,
            epoch: 0,
            checksum: 0,
            landings: Vec::new(),
            system: 0,
            times: None,
            timed_ticks: 0,
        })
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

    /// Ends the scene in play and begins another. Its `init`s run, and no tick.
    pub fn load(&mut self, start: Start) -> Result<(), Problems> {
        let scene = self.stage().library.scene(&start.scene)?;
        self.vm.end_scene()?;
        self.begin(scene, start, Startup::RunInit)
    }

    /// Loads a scene's scripts, and checks its props and `validate`, but runs no `init`.
    pub fn rehearse(&mut self, scene: Rc<Scene>, start: Start) -> Result<(), Problems> {
        self.vm.discard_scene()?;
        self.begin(scene, start, Startup::CheckOnly)
    }

    /// Loads the scene that a script has asked for, if any. Call it after each tick.
    pub fn load_next(&mut self) -> Result<bool, Problems> {
        let Some((name, props)) = self.stage_mut().next_scene.take() else { return Ok(false) };
        let scene = self.stage().library.scene(&name)?;
        self.vm.end_scene()?;
        let start = self.stage_mut().hand_over(name, props);
        let shown = self.stage().ui.shown().clone();
        self.begin(scene, start, Startup::RunInit)?;
        self.stage_mut().ui = UiBuilder::showing(shown);
        Ok(true)
    }

    fn begin(&mut self, scene: Rc<Scene>, start: Start, startup: Startup) -> Result<(), Problems> {
        (self.epoch, self.checksum) = (self.epoch.wrapping_add(1), 0);
        {
            let mut stage = self.stage_mut();
            let fresh = Stage::new(stage.library.clone(), stage.manifest.clone(), scene, start, self.epoch);
            let before = std::mem::replace(&mut *stage, fresh);
            stage.output.continue_from(before.output);
            stage.populate()?;
        }
        self.scene_start = SceneStart::under(self.vm.stage().library.clone());
        self.authored = Authored::beginning(&self.vm.stage());
        let printed = self.stage().output.printed.len();
        let result = self.vm.begin_scene(startup);
        self.opening = self.vm.stage().output.printed[printed..].into();
        result
    }

    /// Runs one tick. After an error the rest of the tick is skipped, and the next can still be run.
    pub fn tick(&mut self, events: &[Event]) -> Result<()> {
        let printed = self.stage().output.printed.len();
        self.take_input(events);
        let (mut system, mut times) = (0, self.times);
        let result = self.vm.timed(|| self.run_systems(&mut system, &mut times));
        (self.system, self.times) = (system, times);
        self.timed_ticks += u64::from(times.is_some());

        let mut stage = self.vm.stage_mut();
        stage.ui.end(result.is_ok());
        stage.world.recycle();
        self.landings.extend(stage.ui.landings().map(u32::from));
        let mut sum = Xxh3Default::new();
        sum.write_u64(self.checksum);
        sum.write_u64(result?);
        stage.checksum(&stage.output.printed[printed..], &mut sum);
        self.checksum = sum.digest();
        Ok(())
    }

    fn take_input(&mut self, events: &[Event]) {
        let mut stage = self.vm.stage_mut();
        stage.input.begin_tick(events);
        stage.clock.begin_tick();
        let aim = |event: &Event| {
            if let (Event::Click(click), false) = (event, stage.clock.is_paused()) { stage.aim(click) } else { None }
        };
        let clicks: Vec<Aim> = events.iter().filter_map(aim).collect();
        self.landings.clear();
        self.landings.extend(clicks.iter().map(|click| click.hit.map_or(0, |hit| stage.identity(hit.entity))));
        stage.world.begin_tick();
        stage.ui.receive(events);
        drop(stage);
        self.vm.set_clicks(clicks.into_iter());
    }

    /// Returns a sum of the scripts' own state.
    fn run_systems(&self, system: &mut usize, times: &mut Option<[Duration; SYSTEMS.len()]>) -> Result<u64> {
        let is_paused = self.stage().clock.is_paused();
        for (index, name) in SYSTEMS.into_iter().enumerate().filter(|(_, name)| !is_paused || *name == "ui") {
            let began = times.is_some().then(|| self.platform.clock.now());
            *system = index;
            match name {
                "input" => self.vm.run(Phase::Begin)?,
                "tasks" => self.vm.run(Phase::Tasks)?,
                "update" => self.vm.run(Phase::Update)?,
                "actions" => {
                    self.stage_mut().advance_actions();
                    self.vm.run(Phase::Actions)?;
                }
                "physics" => self.stage_mut().step_physics()?,
                "contacts" if self.stage().reports.is_empty() => {}
                "contacts" => self.vm.run(Phase::Contacts)?,
                "late_update" => self.vm.run(Phase::LateUpdate)?,
                _ => {
                    self.stage_mut().ui.begin();
                    self.vm.run(Phase::Ui)?;
                }
            }
            if let (Some(times), Some(began)) = (times.as_mut(), began) {
                times[index] += self.platform.clock.since(began);
            }
        }
        Ok(self.vm.take_state_sum())
    }

    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    pub fn landings(&self) -> &[u32] {
        &self.landings
    }

    /// Whether the part of the tick that ran last is one that simply runs again in the next.
    pub fn stopped_in_a_loop(&self) -> bool {
        ["update", "late_update", "ui"].contains(&SYSTEMS[self.system])
    }

    /// Makes a change between two ticks.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Problems> {
        Ok(match edit {
            Edit::Console(line) => self.vm.run_console(line),
            Edit::Author { serial, target, deed } => self.author(*serial, target, deed),
        }?)
    }

    /// Turns on the timing of systems and scripts, and the log of events. The game is the same either way.
    pub fn set_profiling(&mut self, on: bool) {
        if self.times.is_some() != on && self.vm.set_profiling(on).is_ok() {
            (self.times, self.timed_ticks) = (on.then(Default::default), 0);
            self.vm.take_script_times();
        }
    }

    /// How many ticks `take_system_times` would cover.
    pub fn timed_ticks(&self) -> u64 {
        self.timed_ticks
    }

    /// The time spent in each of `SYSTEMS` since the last call.
    pub fn take_system_times(&mut self) -> [Duration; SYSTEMS.len()] {
        self.timed_ticks = 0;
        self.times.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
