//! The game's clock. It advances by one fixed tick at a time, and never reads the wall clock.

use crate::base::{TICK, TICK_RATE, impl_state_by_copy};

/// The time since the scene began. Scripts can slow it, speed it up or pause it, by setting `scale`.
#[derive(Clone, Debug)]
pub struct Clock {
    /// The number of the current tick, from 1. Paused ticks count too.
    pub tick: u64,
    /// The factor by which game time passes, or 0 to pause. A change takes effect in the next tick.
    pub scale: f64,
    /// The value of `scale` when the current tick began. It is 0 before the first tick.
    current_scale: f64,
    /// Game time, counted in ticks rather than seconds so that whole seconds stay exact.
    scaled_ticks: f64,
}

impl_state_by_copy!(Clock);

impl Default for Clock {
    fn default() -> Self {
        Self { tick: 0, scale: 1.0, current_scale: 0.0, scaled_ticks: 0.0 }
    }
}

impl Clock {
    /// Advances the clock by one tick.
    pub fn begin_tick(&mut self) {
        self.tick += 1;
        self.current_scale = self.scale;
        self.scaled_ticks += self.scale;
    }

    /// Returns the game time at the end of the current tick, in seconds.
    pub fn now(&self) -> f64 {
        self.scaled_ticks / f64::from(TICK_RATE)
    }

    /// Returns the game time that passes in the current tick, in seconds.
    pub fn dt(&self) -> f64 {
        self.current_scale * TICK
    }

    /// Returns whether no game time passes in the current tick.
    pub fn is_paused(&self) -> bool {
        self.current_scale == 0.0
    }
}
