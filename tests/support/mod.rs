//! What several areas of tests share.

pub mod allocations;
pub mod simulation;

use std::time::{Duration, Instant};

use coracle::runtime::Session;

/// Goes to a tick, and replays until it is there.
#[track_caller]
pub fn seek(session: &mut Session, tick: u64) {
    session.seek(tick);
    session.advance_rebuild(Duration::MAX);
    assert_eq!(session.timeline().tick, tick);
}

/// Runs `round` with seeds from 0: `quick` of them, or as many as `STRESS_SECONDS` allows.
pub fn rounds(name: &str, quick: u64, mut round: impl FnMut(u64)) {
    let (time, began) = (std::env::var("STRESS_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()), Instant::now());
    let count =
        (0..).take_while(|seed| *seed < quick || began.elapsed() < Duration::from_secs(time)).map(&mut round).count();
    println!("{name}: {count} rounds");
}
