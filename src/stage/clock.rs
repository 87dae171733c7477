use crate::base::{TICK, TICK_RATE};

/// Time since the scene began.
#[derive(Clone, Debug)]
pub struct Clock {
    /// Counts paused ticks too. The first is 1.
    pub tick: u64,
    /// What the next tick multiplies its length by.
    pub scale: f64,
    /// The scale that the present tick began with.
    present_scale: f64,
    /// Game time in ticks, so that whole seconds stay exact.
    scaled_ticks: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self { tick: 0, scale: 1.0, present_scale: 0.0, scaled_ticks: 0.0 }
    }
}

impl Clock {
    pub fn begin_tick(&mut self) {
        self.tick += 1;
        self.present_scale = self.scale;
        self.scaled_ticks += self.scale;
    }

    /// Game time in seconds, at the end of the present tick.
    pub fn now(&self) -> f64 {
        self.scaled_ticks / f64::from(TICK_RATE)
    }

    pub fn dt(&self) -> f64 {
        self.present_scale * TICK
    }

    pub fn is_paused(&self) -> bool {
        self.present_scale == 0.0
    }
}
