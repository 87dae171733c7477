//! The timeline's controls: pause, step, speed, seeking and looping.

use std::ops::Range;
use std::time::Duration;

use super::Session;
use super::mode::Mode;
use crate::base::Entity;
use crate::runtime::Trail;

/// Where the game stands in its scene, in ticks, and how it is being played.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    pub tick: u64,
    /// The last tick that has been recorded. It is beyond `tick` after a rewind.
    pub length: u64,
    pub is_paused: bool,
    /// A share of real time, up to 1.
    pub speed: f32,
    /// The ticks that play over and over, if any do.
    pub looped: Option<Range<u64>>,
    /// The tick that the game is heading for, during a seek that takes more than one frame.
    pub seeking: Option<u64>,
}

impl Session {
    pub fn timeline(&self) -> Timeline {
        let tick = self.runtime.stage().clock.tick;
        Timeline {
            tick,
            length: self.history.scene_length(tick),
            is_paused: self.playback.is_paused,
            speed: self.playback.speed(),
            looped: self.playback.looped.clone(),
            seeking: self.mode.seek_target(),
        }
    }

    /// Pauses or resumes. Resuming after a rewind gives the player control, and drops the later ticks of the recording.
    /// A loop or a replay file keeps playing instead.
    pub fn set_paused(&mut self, paused: bool) {
        self.cancel_search();
        self.playback.is_paused = paused;
        self.reporter.request_redraw();
        if !paused && !self.playback.is_looping() && !self.history.is_verifying() {
            // A seek needs the recording, so it has to finish first.
            if let Mode::Seeking { target } = self.mode {
                self.advance_seek(target, Duration::MAX);
            }
            self.history.go_live();
        }
    }

    /// Pauses, and runs one tick at the next call of `tick`. After a rewind, that is the recorded one. A halted game
    /// takes no step.
    pub fn step(&mut self) {
        if self.is_halted() {
            return;
        }
        self.cancel_search();
        self.playback.step();
        self.history.play_back();
    }

    /// Sets the speed, from 1, which is real time, down to 0.01.
    pub fn set_speed(&mut self, speed: f32) {
        self.playback.set_speed(speed);
    }

    /// Pauses, and takes the game to a tick. If that is not quick, `advance_rebuild` has to finish it.
    pub fn seek(&mut self, tick: u64) {
        self.playback.is_paused = true;
        self.ticks_to_skip = 0;
        let target = tick.min(self.timeline().length);
        self.begin_seek(target);
    }

    /// Plays a range of recorded ticks over and over, each time under the newest code. `None` ends the loop, and plays
    /// on from where it is.
    pub fn set_loop(&mut self, ticks: Option<Range<u64>>) {
        let length = self.timeline().length;
        let recorded = ticks.map(|ticks| ticks.start..ticks.end.min(length));
        self.playback.looped = recorded.filter(|ticks| !ticks.is_empty());
        self.trail.clear();
        if let Some(ticks) = &self.playback.looped {
            self.begin_seek(ticks.start);
        }
        self.set_paused(false);
    }

    /// Chooses the entity whose path is noted while a loop plays.
    pub fn set_trail_entity(&mut self, entity: Option<Entity>) {
        self.trail.follow(entity);
    }

    pub fn trail(&self) -> &Trail {
        &self.trail
    }

    pub(super) fn extend_trail(&mut self) {
        if let Some(ticks) = &self.playback.looped {
            self.trail.note(&self.runtime.stage(), ticks.start);
        }
    }

    /// Returns how far between its last two ticks the last frame showed the game, from 0 to 1.
    pub fn shown_blend(&self) -> f32 {
        self.playback.drawn_blend()
    }
}
