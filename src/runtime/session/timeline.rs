//! The designer's control of time: pause, step, slow motion, rewinding and looping. None of it changes what a tick does.

use std::ops::Range;

use super::Session;
use super::rebuild::Purpose;
use crate::input::{Event, TickInput};

pub struct Pace {
    is_paused: bool,
    speed: f32,
    /// How much of the next tick slow motion has used up.
    phase: f32,
    steps: u32,
    /// Input from calls that ran no tick.
    waiting: TickInput,
    looped: Option<Range<u64>>,
    drawn_blend: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { is_paused: false, speed: 1.0, phase: 0.0, steps: 0, waiting: Vec::new(), looped: None, drawn_blend: 1.0 }
    }
}

impl Pace {
    pub fn is_looping(&self) -> bool {
        self.looped.is_some()
    }
}

/// Where the game stands in its scene, in ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    pub tick: u64,
    /// The last tick that has been recorded. It is beyond `tick` after a rewind.
    pub length: u64,
    pub is_paused: bool,
    pub speed: f32,
    pub looped: Option<Range<u64>>,
    /// The tick that a rebuild is heading for.
    pub seeking: Option<u64>,
}

impl Session {
    pub fn timeline(&self) -> Timeline {
        let (tick, Pace { is_paused, speed, looped, .. }) = (self.runtime.stage().clock.tick, &self.pace);
        let seeking = self.rebuild.as_ref().and_then(|rebuild| rebuild.target());
        Timeline {
            tick,
            length: tick + self.history.ticks_ahead(),
            is_paused: *is_paused,
            speed: *speed,
            looped: looped.clone(),
            seeking,
        }
    }

    /// Going on after a rewind plays on from there, and drops what had come after, unless a loop or a replay is playing.
    pub fn set_paused(&mut self, paused: bool) {
        self.pace.is_paused = paused;
        self.revision += 1;
        if !paused && !self.pace.is_looping() && !self.history.is_checked() {
            self.history.stop_following();
        }
    }

    /// Pauses, and runs one tick at the next call of `tick`. After a rewind, it is the recorded one.
    pub fn step(&mut self) {
        (self.pace.is_paused, self.pace.steps) = (true, self.pace.steps + 1);
        self.history.follow();
    }

    /// From 1, which is real time, down to 0.01.
    pub fn set_speed(&mut self, speed: f32) {
        (self.pace.speed, self.pace.phase) = (speed.clamp(0.01, 1.0), 0.0);
    }

    /// Pauses, and rebuilds the scene up to a tick. `work` does the rebuilding.
    pub fn seek(&mut self, tick: u64) {
        self.pace.is_paused = true;
        self.begin_rebuild(Purpose::Seek(tick.min(self.timeline().length)));
    }

    /// Plays a recorded stretch over and over, each time under the newest code. None plays on from where the loop is.
    pub fn set_loop(&mut self, stretch: Option<Range<u64>>) {
        let length = self.timeline().length;
        self.pace.looped =
            stretch.map(|stretch| stretch.start..stretch.end.min(length)).filter(|stretch| !stretch.is_empty());
        if let Some(stretch) = self.pace.looped.clone() {
            self.begin_rebuild(Purpose::Seek(stretch.start));
        }
        self.set_paused(false);
    }

    pub(super) fn is_held(&self) -> bool {
        self.halt.is_some() || self.rebuild.is_some() || self.pace.is_paused || self.is_held_for_edit
    }

    /// The input for a tick, if one is to run now.
    pub(super) fn pace(&mut self, mut input: TickInput) -> Option<TickInput> {
        let is_stepping =
            self.pace.steps > 0 && !self.is_held_for_edit && self.halt.is_none() && self.rebuild.is_none();
        if self.is_held() && !is_stepping {
            self.is_behind_devices = true;
            return None;
        }
        let pace = &mut self.pace;
        if pace.speed == 1.0 && pace.waiting.is_empty() && !is_stepping {
            return Some(input);
        }
        for event in &mut input {
            if let Event::Click(click) = event {
                click.blend = pace.drawn_blend;
            }
        }
        pace.waiting.append(&mut input);
        pace.steps -= u32::from(is_stepping);
        pace.phase += if is_stepping { 1.0 } else { pace.speed };
        self.revision += 1;
        (pace.phase >= 1.0).then(|| {
            pace.phase -= 1.0;
            std::mem::take(&mut pace.waiting)
        })
    }

    pub(super) fn after_tick(&mut self) {
        let has_ended = |stretch: &Range<u64>| self.runtime.stage().clock.tick >= stretch.end;
        if let Some(stretch) = self.pace.looped.clone().filter(has_ended).filter(|_| self.halt.is_none()) {
            self.begin_rebuild(Purpose::Seek(stretch.start));
        }
    }

    /// How far through its last tick the last frame showed the game.
    pub fn shown_blend(&self) -> f32 {
        self.pace.drawn_blend
    }

    pub(super) fn drawn_blend(&mut self, blend: f32) -> f32 {
        self.pace.drawn_blend = if self.is_held() { 1.0 } else { (self.pace.phase + blend * self.pace.speed).min(1.0) };
        self.pace.drawn_blend
    }
}
