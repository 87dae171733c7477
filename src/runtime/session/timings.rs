use std::fmt;
use std::time::Duration;

/// How long a run's load and ticks took, without drawing.
#[derive(Clone, Copy, Default)]
pub struct Timings {
    pub(super) load: Duration,
    ticks: u32,
    total: Duration,
    slowest: Duration,
}

impl Timings {
    pub(super) fn add_tick(&mut self, time: Duration) {
        (self.ticks, self.total, self.slowest) =
            (self.ticks.saturating_add(1), self.total + time, self.slowest.max(time));
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [load, mean, slowest] =
            [self.load, self.total / self.ticks.max(1), self.slowest].map(|time| time.as_secs_f64() * 1e3);
        write!(out, "load {load:.1} ms; {} ticks: mean {mean:.4} ms, slowest {slowest:.2} ms", self.ticks)
    }
}
