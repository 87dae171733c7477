//! Turns wall time into ticks.

use std::time::{Duration, Instant};

use crate::base::TICK_RATE;

pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_RATE as u64);
/// The most ticks between two frames. A machine that is slower than this runs the game slowly, and stays responsive.
const CATCH_UP: u32 = 15;
/// A longer gap is a stall, such as a sleep or a breakpoint, and the game goes on from where it was.
const STALL: Duration = Duration::from_secs(2);

pub struct Clock {
    last: Instant,
    /// Time that has passed and that no tick has used.
    owed: Duration,
}

impl Clock {
    /// The first tick is due at once.
    pub fn starting(now: Instant) -> Self {
        Self { last: now, owed: TICK }
    }

    /// How many ticks to run.
    pub fn advance(&mut self, now: Instant) -> u32 {
        let passed = now.saturating_duration_since(std::mem::replace(&mut self.last, now));
        self.owed += if passed > STALL { TICK } else { passed };
        let ticks = (self.owed.as_nanos() / TICK.as_nanos()) as u32;
        self.owed -= TICK * ticks;
        ticks.min(CATCH_UP)
    }

    /// How far from the last tick but one to the last tick the picture should be.
    pub fn blend(&self) -> f32 {
        self.owed.div_duration_f32(TICK)
    }

    pub fn next_tick(&self) -> Instant {
        self.last + TICK.saturating_sub(self.owed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_moves_evenly_at_any_frame_rate() {
        for rate in [30, 60, 144, 240] {
            let start = Instant::now();
            let (mut clock, mut ticks) = (Clock::starting(start), 0);
            for frame in 0..=rate * 10 {
                ticks += clock.advance(start + Duration::from_secs(1) * frame / rate);
                let shown = f64::from(ticks - 1) + f64::from(clock.blend());
                assert!((shown - f64::from(frame * 60) / f64::from(rate)).abs() < 1e-3, "frame {frame} at {rate} Hz");
            }
            assert_eq!(ticks, 601);
        }
    }

    #[test]
    fn w6_the_game_does_not_race_after_a_stall() {
        let start = Instant::now();
        let mut clock = Clock::starting(start);
        clock.advance(start);
        let woken = start + Duration::from_secs(10);
        let ticks: Vec<_> = (0..4).map(|frame| clock.advance(woken + TICK * frame)).collect();
        assert_eq!(ticks, [1, 1, 1, 1]);
    }

    #[test]
    fn slow_frames_leave_no_debt() {
        let start = Instant::now();
        let mut clock = Clock::starting(start);
        assert_eq!(clock.advance(start + TICK * 20), CATCH_UP);
        assert_eq!(clock.advance(start + TICK * 21), 1);
    }
}
