//! The figures that `--timings` prints.

use std::fmt;
use std::time::Duration;

/// How long a run's load and ticks took, without drawing.
#[derive(Clone, Copy, Default)]
pub struct Timings {
    pub(super) load: Duration,
    tick_count: u32,
    all_ticks: Duration,
    slowest_tick: Duration,
}

impl Timings {
    pub(super) fn add_tick(&mut self, time: Duration) {
        self.tick_count = self.tick_count.saturating_add(1);
        self.all_ticks += time;
        self.slowest_tick = self.slowest_tick.max(time);
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let load = milliseconds(self.load);
        let mean = milliseconds(self.all_ticks / self.tick_count.max(1));
        let slowest = milliseconds(self.slowest_tick);
        write!(out, "load {load:.1} ms; {} ticks: mean {mean:.4} ms, slowest {slowest:.2} ms", self.tick_count)
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
