//! One tick of a session, from live input or from its history.

use super::{Halt, Message, Session};
use crate::base::Result;
use crate::input::{Event, TickInput};
use crate::runtime::Record;

/// Nobody takes the sounds of a headless run, so only the newest wait.
const SOUNDS_KEPT: usize = 4096;

impl Session {
    /// Call it sixty times a second, with all that has happened since the last call.
    pub fn tick(&mut self, input: TickInput) {
        self.tick_with(input, |_| {});
    }

    /// As `tick`, but if a live or a looped tick is about to run, it first calls `before_live_tick`, which may edit.
    pub fn tick_with(&mut self, input: TickInput, before_live_tick: impl FnOnce(&mut Self)) {
        self.devices.begin_tick(&input);
        let Some(input) = self.pace(input) else { return };
        if self.pace.is_looping() || !self.history.is_following() || self.history.is_at_end() {
            before_live_tick(self);
        }
        let began = self.platform.clock.now();
        match self.history.next_recorded() {
            Some(record) => self.play_recorded(record),
            None => self.play(input),
        }
        self.timings.add_tick(self.platform.clock.since(began));
        self.after_tick();
    }

    /// Call it in place of `tick` while another screen has the input. The game then catches up with what is held.
    pub fn stand_by(&mut self, input: &[Event]) {
        self.devices.begin_tick(input);
        self.is_behind_devices = true;
    }

    /// Ends the scene as the player leaves, so that its scripts can save in `on_destroy`.
    pub fn finish(&mut self) {
        if self.halt.is_none() {
            let vm = self.runtime.vm();
            let ended = vm.end_scene();
            self.deliver();
            ended.unwrap_or_else(|problems| self.stop(Halt::Tick { lost_work: true }, problems));
        }
    }

    fn play(&mut self, mut events: TickInput) {
        if std::mem::take(&mut self.is_behind_devices) {
            let mut caught_up = self.runtime.stage().input.clone();
            caught_up.begin_tick(&events);
            events.extend(caught_up.events_to_reach(&self.devices));
        }
        let result = self.runtime.tick(&events);
        self.history.append(&Record::of_tick(
            events,
            self.runtime.landings(),
            result.is_ok().then(|| self.runtime.checksum()),
        ));
        self.finish_tick(result);
    }

    fn play_recorded(&mut self, mut record: Record) {
        self.is_behind_devices = true;
        let (events, expected) = loop {
            match (record.tick(), &record) {
                (Some((events, _, expected)), _) => break (events, expected),
                (_, Record::Edit(edit)) => _ = self.runtime.edit(edit),
                _ => {}
            }
            let Some(next) = self.history.next_recorded() else { return self.deliver() };
            record = next;
        };
        let result = self.runtime.tick(events);
        let actual = Some(Record::checksum(self.runtime.checksum()));
        if result.is_ok() && self.history.is_checked() && expected.is_some() && expected != actual {
            self.deliver();
            let problem = self.history.departure(&self.runtime.stage());
            return self.stop(Halt::Departure, problem.into());
        }
        self.finish_tick(result);
    }

    fn finish_tick(&mut self, result: Result<()>) {
        if let Err(problem) = result {
            self.deliver();
            return self.stop(Halt::Tick { lost_work: !self.runtime.stopped_in_a_loop() }, problem.into());
        }
        if self.runtime.stage().next_scene.is_none() || self.pace.is_looping() {
            return self.deliver();
        }
        let loaded = self.runtime.load_next();
        self.deliver();
        let has_begun = self.runtime.stage().clock.tick == 0;
        let start = self.runtime.stage().start.clone();
        if has_begun {
            self.history.begin_scene(start.clone());
            self.offer = None;
        }
        if let Err(problems) = loaded {
            self.stop(if has_begun { Halt::Load(start.into()) } else { Halt::Tick { lost_work: true } }, problems);
        }
    }

    /// Hands on the game's output. The save goes first, so that a line printed after `save.set` proves that it is safe.
    pub(super) fn deliver(&mut self) {
        let mut stage = self.runtime.stage_mut();
        let has_changed = !stage.save.is_clone_of(&self.stored);
        let before = has_changed.then(|| std::mem::replace(&mut self.stored, stage.save.clone()));
        let stored = before
            .filter(|_| !self.history.is_following())
            .map_or(Ok(()), |before| self.save_file.store(&*self.platform.disk, &before, &self.stored));
        let printed = std::mem::take(&mut stage.output.printed);
        self.sounds.drain(..self.sounds.len().saturating_sub(SOUNDS_KEPT));
        self.sounds.append(&mut stage.output.sounds);
        drop(stage);
        if !printed.is_empty() {
            self.say(Message::Printed(&printed));
        }
        for problem in [stored.err(), self.history.flush(&*self.platform.disk).err()].into_iter().flatten() {
            self.report(problem.into());
        }
    }
}
