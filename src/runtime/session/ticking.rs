//! Runs one tick, from the player's input or from the recording, and hands on what it produced.

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::Result;
use crate::input::{Event, TickInput};
use crate::runtime::Record;
use crate::runtime::rebuild::Purpose;
use crate::runtime::recording::RecordedTick;

/// How many sound commands may wait. Nobody takes those of a headless run, so the oldest are dropped.
const SOUNDS_KEPT: usize = 4096;

impl Session {
    /// Runs a tick, unless the game is halted, paused or slowed down. Call it sixty times a second, with all that has
    /// happened since the last call.
    pub fn tick(&mut self, input: TickInput) {
        self.tick_with(input, |_| {});
    }

    /// Does the same as `tick`. If a live or a looped tick is about to run, it first calls `before_live_tick`, which
    /// may edit the scene.
    pub fn tick_with(&mut self, input: TickInput, before_live_tick: impl FnOnce(&mut Self)) {
        self.devices.receive(&input);
        if !matches!(self.mode, Mode::Running) || self.playback.is_stopped() {
            self.skip_tick();
            return;
        }
        if !self.playback.is_real_time() {
            // Slow motion moves the picture even when no tick runs.
            self.reporter.request_redraw();
        }
        let Some(input) = self.playback.pace(input) else { return };

        let is_live = !self.history.is_playing_back() || self.history.is_at_end();
        if is_live || self.playback.is_looping() {
            before_live_tick(self);
        }
        let began = self.platform.clock.now();
        match self.history.next_recorded() {
            Some(record) => self.play_recorded(record),
            None => self.play_live(input),
        }
        self.timings.add_tick(self.platform.clock.since(began));
        self.restart_loop_at_its_end();
    }

    /// Call this in place of `tick` while the input goes to another screen, such as the list of mods. It notes what is
    /// held down, so that the game can catch up later.
    pub fn stand_by(&mut self, input: &[Event]) {
        self.devices.receive(input);
        self.skip_tick();
    }

    /// Runs no tick this time. The save is still looked after, as a write may be due or may need another try.
    fn skip_tick(&mut self) {
        self.devices.mark_missed();
        self.store_save();
    }

    /// Runs a tick with the player's input, and records it.
    fn play_live(&mut self, mut events: TickInput) {
        self.devices.catch_up(&self.runtime.stage().input, &mut events);
        self.mod_guard.count_tick(&events);
        let result = self.runtime.tick(&events);
        self.history.append(&self.runtime.record_of_tick(events, &result));
        self.finish_tick(result);
        self.catch_early_quit();
    }

    /// Plays the recording from `first` up to and including its next tick.
    fn play_recorded(&mut self, first: Record) {
        self.devices.mark_missed();
        let mut next = Some(first);
        while let Some(record) = next {
            if let Some(tick) = record.tick() {
                self.play_recorded_tick(&tick);
                return;
            }
            if let Record::Edit(edit) = &record {
                // An edit is recorded even if it failed, and then fails again here.
                _ = self.runtime.edit(edit);
            }
            next = self.history.next_recorded();
        }
        self.deliver_output();
    }

    /// Runs a recorded tick. If its checksum differs from that in a replay file, the game halts. With a replay of
    /// another version, it gets a note and goes on.
    fn play_recorded_tick(&mut self, recorded: &RecordedTick) {
        let result = self.runtime.tick(recorded.events);
        let actual = Record::checksum(self.runtime.checksum());
        let differs = recorded.checksum.is_some_and(|expected| expected != actual);
        let departs = differs && self.history.is_verifying();
        if departs && !self.history.is_of_this_version() {
            if let Some(note) = self.history.note_difference(&self.runtime.stage()) {
                self.reporter.note(&note);
            }
        } else if departs && result.is_ok() {
            self.deliver_output();
            let problem = self.history.departure(&self.runtime.stage());
            self.halt(Halt::Departure, problem.into());
            return;
        }
        self.finish_tick(result);
    }

    /// Delivers a tick's output. Halts if the tick failed, and otherwise changes the scene if a script has asked for
    /// that.
    fn finish_tick(&mut self, result: Result<()>) {
        // A loop stays in its scene, whatever the scripts ask for.
        let changes_scene = self.runtime.stage().next_scene.is_some() && !self.playback.is_looping();
        if result.is_ok() && changes_scene {
            self.load_next_scene();
            return;
        }
        self.deliver_output();
        if let Err(problem) = result {
            let halt = if self.runtime.last_system().repeats() { Halt::RepeatedCallback } else { Halt::UnfinishedWork };
            self.halt(halt, problem.into());
        }
    }

    fn load_next_scene(&mut self) {
        let loaded = self.runtime.load_next();
        self.deliver_output();

        // A failed load may leave either scene in play. Only the new one has had no tick yet.
        let is_in_new_scene = self.runtime.stage().clock.tick == 0;
        let start = self.runtime.stage().start.clone();
        if is_in_new_scene {
            self.history.begin_scene(start.clone());
            self.reloader.stale = None;
        }
        if let Err(problems) = loaded {
            let halt = if is_in_new_scene { Halt::Load(start.into()) } else { Halt::UnfinishedWork };
            self.halt(halt, problems);
        }
    }

    fn restart_loop_at_its_end(&mut self) {
        let Some(ticks) = &self.playback.looped else { return };
        let has_reached_end = self.runtime.stage().clock.tick >= ticks.end;
        if has_reached_end && !self.is_halted() {
            self.begin_rebuild(Purpose::Seek(ticks.start));
        }
    }

    /// Sends the changes in the game's save to the disk. During playback the game has a save from the past, so only the
    /// earlier writes go on.
    pub(super) fn store_save(&mut self) {
        if self.history.is_playing_back() {
            self.save.poll(&mut self.reporter);
        } else {
            self.save.update(&self.runtime.stage(), &mut self.reporter);
        }
    }

    /// Stores the save, queues the sounds, prints the game's text and flushes the `--record` file. Call it whenever
    /// game code has run.
    ///
    /// The save goes first, so that a line printed after `save.set` proves that the value is safe.
    pub(super) fn deliver_output(&mut self) {
        self.store_save();

        let mut stage = self.runtime.stage_mut();
        let printed = std::mem::take(&mut stage.output.printed);
        let surplus = self.sounds.len().saturating_sub(SOUNDS_KEPT);
        self.sounds.drain(..surplus);
        self.sounds.append(&mut stage.output.sounds);
        drop(stage);

        if !printed.is_empty() {
            self.reporter.print(&printed);
        }
        if let Err(problem) = self.history.flush() {
            self.reporter.report(problem);
        }
    }
}
