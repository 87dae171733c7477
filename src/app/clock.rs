//! Turns wall time into ticks of a fixed length, whatever the frame rate.

use std::time::{Duration, Instant};

use crate::base::TICK_RATE;

/// The wall time that one tick stands for.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_RATE as u64);
/// The blend that shows the game exactly as its last tick left it, with no interpolation. See [`Clock::blend`].
pub const BLEND_AT_LAST_TICK: f32 = 1.0;
/// The most ticks between two frames. A machine that is slower than this runs the game slowly, and stays responsive.
const MAX_TICKS_PER_FRAME: u32 = 15;
/// A longer gap between frames is a stall, such as a sleep or a breakpoint. It counts as one tick.
const STALL_THRESHOLD: Duration = Duration::from_secs(2);

/// A fixed-timestep accumulator. Call `advance` once a frame.
pub struct Clock {
    last_advance: Instant,
    /// The time that has passed and that no tick has used yet.
    accumulated: Duration,
}

impl Clock {
    /// Returns a clock whose first tick is due at once.
    pub fn new(now: Instant) -> Self {
        Self { last_advance: now, accumulated: TICK }
    }

    /// Moves the clock to `now`, and returns how many ticks to run. Those past the limit for a frame are dropped.
    pub fn advance(&mut self, now: Instant) -> u32 {
        let elapsed = now.saturating_duration_since(self.last_advance);
        self.last_advance = now;
        self.accumulated += if elapsed > STALL_THRESHOLD { TICK } else { elapsed };

        let due_ticks = (self.accumulated.as_nanos() / TICK.as_nanos()) as u32;
        self.accumulated -= TICK * due_ticks;
        due_ticks.min(MAX_TICKS_PER_FRAME)
    }

    /// Returns the factor for interpolating a frame between the last two ticks: 0 is the earlier, and 1 the later.
    pub fn blend(&self) -> f32 {
        self.accumulated.div_duration_f32(TICK)
    }

    /// Returns when the next tick is due.
    pub fn next_tick(&self) -> Instant {
        self.last_advance + TICK.saturating_sub(self.accumulated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_moves_evenly_at_any_frame_rate() {
        for rate in [30, 60, 144, 240] {
            let start = Instant::now();
            let mut clock = Clock::new(start);
            let mut ticks = 0;
            for frame in 0..=rate * 10 {
                ticks += clock.advance(start + Duration::from_secs(1) * frame / rate);
                let shown = f64::from(ticks - 1) + f64::from(clock.blend());
                let expected = f64::from(frame * 60) / f64::from(rate);
                assert!((shown - expected).abs() < 1e-3, "frame {frame} at {rate} Hz");
            }
            assert_eq!(ticks, 601);
        }
    }

    #[test]
    fn the_game_does_not_race_after_a_stall() {
        let start = Instant::now();
        let mut clock = Clock::new(start);
        clock.advance(start);
        let woken = start + Duration::from_secs(10);
        let ticks: Vec<_> = (0..4).map(|frame| clock.advance(woken + TICK * frame)).collect();
        assert_eq!(ticks, [1, 1, 1, 1]);
    }

    #[test]
    fn slow_frames_leave_no_debt() {
        let start = Instant::now();
        let mut clock = Clock::new(start);
        assert_eq!(clock.advance(start + TICK * 20), MAX_TICKS_PER_FRAME);
        assert_eq!(clock.advance(start + TICK * 21), 1);
    }
}
