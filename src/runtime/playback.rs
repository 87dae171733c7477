//! Decides when the game's ticks run, and with what input: pause, single steps, slow motion and looping.
//!
//! None of this changes what a tick does.

use std::ops::Range;

use crate::base::Bounded;
use crate::input::{Event, InputState, TickInput};

/// The slowest speed, as a share of real time.
const SLOWEST: f32 = 0.01;

/// The state of the timeline's controls. The session calls `pace` sixty times a second, and runs a tick whenever that
/// returns input.
pub struct Playback {
    pub is_paused: bool,
    /// Whether the overlay is dragging a value. No tick runs meanwhile, so that only the final value has to be
    /// recorded.
    pub is_held_for_edit: bool,
    /// The ticks that play over and over, if any do.
    pub looped: Option<Range<u64>>,
    /// A share of real time, up to 1.
    speed: f32,
    /// How much of the wait for the next tick has passed in slow motion, from 0 to 1.
    progress: f32,
    /// Single steps that were asked for and have not run yet.
    pending_steps: u32,
    /// The input that has come since the last tick, while slow motion waits for the next.
    pending_input: TickInput,
    /// How far between two ticks the last frame was drawn, from 0 to 1.
    drawn_blend: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            is_paused: false,
            is_held_for_edit: false,
            looped: None,
            speed: 1.0,
            progress: 0.0,
            pending_steps: 0,
            pending_input: Vec::new(),
            drawn_blend: 1.0,
        }
    }
}

impl Playback {
    pub fn speed(&self) -> f32 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed.clamp(SLOWEST, 1.0);
        self.progress = 0.0;
    }

    pub fn is_looping(&self) -> bool {
        self.looped.is_some()
    }

    /// Pauses, and lets one more tick run.
    pub fn step(&mut self) {
        self.is_paused = true;
        self.pending_steps += 1;
    }

    /// Forgets the steps that have not run yet.
    pub fn drop_steps(&mut self) {
        self.pending_steps = 0;
    }

    /// Whether no tick may run at the moment.
    pub fn is_stopped(&self) -> bool {
        self.is_held_for_edit || (self.is_paused && self.pending_steps == 0)
    }

    /// Whether each call of `pace` runs one tick.
    pub fn is_real_time(&self) -> bool {
        self.speed == 1.0 && self.pending_input.is_empty() && self.pending_steps == 0
    }

    /// Takes the input of a sixtieth of a second. If a tick is due, returns all input since the last tick. Do
    /// not call it while `is_stopped`.
    pub fn pace(&mut self, mut input: TickInput) -> Option<TickInput> {
        if self.is_real_time() {
            return Some(input);
        }
        // A click must hit what the player saw, so each click carries the blend of the last frame drawn. The window has
        // filled in the blend for full speed, which is wrong in slow motion.
        for event in &mut input {
            if let Event::Click(click) = event {
                click.blend = self.drawn_blend;
            }
        }
        self.pending_input.append(&mut input);

        if self.pending_steps > 0 {
            self.pending_steps -= 1;
            self.progress += 1.0;
        } else {
            self.progress += self.speed;
        }
        if self.progress < 1.0 {
            return None;
        }
        self.progress -= 1.0;
        Some(std::mem::take(&mut self.pending_input))
    }

    /// Returns the blend for a frame of a moving game, and remembers it. `fraction` is how much of the time between two
    /// calls of `pace` has passed. At full speed, the blend equals `fraction`.
    pub fn blend_in_motion(&mut self, fraction: f32) -> f32 {
        self.drawn_blend = (self.progress + fraction * self.speed).at_most(1.0);
        self.drawn_blend
    }

    /// Returns the blend for a frame of a game that stands still, and remembers it. That frame shows the last tick
    /// exactly.
    pub fn blend_at_rest(&mut self) -> f32 {
        self.drawn_blend = 1.0;
        self.drawn_blend
    }

    pub fn drawn_blend(&self) -> f32 {
        self.drawn_blend
    }
}

/// The state of the real keys, buttons and sticks. The game misses their events while it is paused or replaying.
#[derive(Clone)]
pub struct Devices {
    state: InputState,
    has_missed_events: bool,
}

impl Devices {
    pub fn new(state: InputState) -> Self {
        Self { state, has_missed_events: false }
    }

    /// Takes the devices' events, whether or not the game gets them too.
    pub fn receive(&mut self, events: &[Event]) {
        self.state.begin_tick(events);
    }

    /// Notes that the game's idea of what is held may now be wrong.
    pub fn mark_missed(&mut self) {
        self.has_missed_events = true;
    }

    /// Adds to a live tick's `events` the presses and releases that the game has missed. `known` is what the game
    /// believes to be held before this tick.
    pub fn catch_up(&mut self, known: &InputState, events: &mut TickInput) {
        if !self.has_missed_events {
            return;
        }
        self.has_missed_events = false;
        let mut after_events = known.clone();
        after_events.begin_tick(events);
        events.extend(after_events.events_to_reach(&self.state));
    }
}
