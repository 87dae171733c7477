//! Runs one tick, from the player's input or from the recording, and hands on what it produced.

use super::Session;
use super::mode::{Halt, Mode};
use crate::base::{Diagnostic, Result};
use crate::input::{Event, TickInput};
use crate::runtime::Record;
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
        if !matches!(self.mode, Mode::Running) || self.playback.is_stopped() || self.ticks_to_skip > 0 {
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
            self.catch_up_with_files();
            if self.is_halted() {
                return;
            }
            before_live_tick(self);
        }
        self.undo_previews();
        self.extend_trail();
        let began = self.platform.clock.now();
        self.run_next_tick(input);
        self.timings.add_tick(self.platform.clock.since(began));
        self.extend_trail();
        self.stop_if_asked();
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

    /// Runs the recording's next tick, with the edits before it. If the player has control, it runs one with `input`.
    pub(super) fn run_next_tick(&mut self, input: TickInput) {
        // A seek stops short of a change of scene, so that the user can look at the old scene's last tick.
        let is_at_change_of_scene = self.history.peek().is_some_and(|record| record.is_change_of_scene());
        if is_at_change_of_scene && self.changes_scene() {
            self.load_next_scene();
            if self.is_halted() {
                return;
            }
        }

        let mut has_played_a_record = false;
        loop {
            let offset = self.history.scene_bytes_played();
            let Some(record) = self.history.next_recorded() else { break };
            self.devices.mark_missed();
            has_played_a_record = true;
            if let Some(tick) = record.tick() {
                self.play_recorded(&tick, offset);
                return;
            }
            _ = self.runtime.replay(&record);
        }

        if has_played_a_record {
            self.deliver_output();
        } else {
            self.play_live(input);
        }
    }

    /// Runs a tick with the player's input, and records it.
    fn play_live(&mut self, mut events: TickInput) {
        self.has_kept_save = false;
        self.moments.drop_after(self.history.scene_bytes_played());
        self.devices.catch_up(&self.runtime.stage().input, &mut events);
        self.mod_guard.count_tick(&events);

        let result = self.run_counted_tick(&events);
        self.history.append(&self.runtime.record_of_tick(events, &result));
        self.finish_tick(result);
        self.catch_early_quit();
    }

    /// Runs a recorded tick, whose record begins at `offset` in the scene's records.
    fn play_recorded(&mut self, recorded: &RecordedTick, offset: usize) {
        let result = self.run_counted_tick(recorded.events);
        if self.check_against_record(recorded, offset, &result) {
            self.finish_tick(result);
        }
    }

    fn run_counted_tick(&mut self, events: &[Event]) -> Result<()> {
        let began = self.platform.clock.now();
        let result = self.runtime.tick(events);
        self.moments.count_tick(self.platform.clock.since(began));
        result
    }

    /// Delivers a tick's output. Halts if the tick failed, and otherwise changes the scene if a script has asked for
    /// that.
    fn finish_tick(&mut self, result: Result<()>) {
        if result.is_ok() && self.changes_scene() {
            self.load_next_scene();
            return;
        }
        self.deliver_output();
        match result {
            Ok(()) => self.moments.offer_in_play(&self.runtime, self.history.scene_bytes_played()),
            Err(problem) => self.halt_in_tick(problem),
        }
    }

    /// Whether a script has asked for another scene. A loop stays in its scene, whatever the scripts ask for.
    fn changes_scene(&self) -> bool {
        self.runtime.stage().next_scene.is_some() && !self.playback.is_looping()
    }

    /// Halts for the error of the tick that has just run.
    pub(super) fn halt_in_tick(&mut self, problem: Diagnostic) {
        self.halt(Halt::Script, problem.into());
    }

    fn load_next_scene(&mut self) {
        let old_files = self.runtime.stage().library.files.clone();
        let edited = match self.history.peek().filter(|_| self.history.is_playing_back()) {
            Some(Record::NextSceneUnder(edit)) => self.runtime.edit_files_between_scenes(&edit),
            _ => Ok(()),
        };
        let loaded = edited.and_then(|()| self.runtime.load_next());
        self.deliver_output();

        // A failed load may leave either scene in play. Only the new one has had no tick yet.
        let is_in_new_scene = self.runtime.stage().clock.tick == 0;
        let start = self.runtime.stage().start.clone();
        if is_in_new_scene {
            self.history.begin_scene(start.clone());
            self.files_before_scene = old_files;
            self.scene_library = self.runtime.stage().library.clone();
            self.reloader.old_parts.clear();
        }
        if let Err(problems) = loaded {
            let halt = if is_in_new_scene { Halt::Load(start.into()) } else { Halt::Script };
            self.halt(halt, problems);
        }
        if is_in_new_scene {
            self.restart_moments();
        }
    }

    fn restart_loop_at_its_end(&mut self) {
        let Some(ticks) = &self.playback.looped else { return };
        let has_reached_end = self.runtime.stage().clock.tick >= ticks.end;
        if has_reached_end && !self.is_halted() {
            self.trail.end_pass();
            self.begin_seek(ticks.start);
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

        let printed = std::mem::take(&mut self.runtime.stage_mut().output.printed);
        let surplus = self.sounds.len().saturating_sub(SOUNDS_KEPT);
        self.sounds.drain(..surplus);
        self.sounds.extend(self.runtime.take_sounds());

        if !printed.is_empty() {
            self.reporter.print(&printed);
        }
        if let Err(problem) = self.history.flush() {
            self.reporter.report(problem);
        }
    }
}
