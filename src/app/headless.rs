//! The main loop of a run with no window and no sound.

use std::time::Instant;

use super::clock::Clock;
use super::play::Play;
use super::{App, canvas};
use crate::base::Result;
use crate::runtime::Session;

/// Plays until the run is over, and then saves a screenshot if one was asked for.
pub fn run(app: &mut App, session: &mut Session) -> Result<()> {
    let window = &session.manifest().window;
    let size = app.options.size.unwrap_or([window.width, window.height]);
    let mut play = Play::new(session, app.options.ticks);
    play.collector.resize(size);

    let mut clock = Clock::new(Instant::now());
    while !play.is_over() {
        if play.is_real_time() {
            let until_next_tick = clock.next_tick().saturating_duration_since(Instant::now());
            // A save ends the wait early, so that its edit is in place for the next tick.
            std::thread::park_timeout(until_next_tick);
            play.apply_edits();
            let due_ticks = clock.advance(Instant::now());
            play.run_ticks(due_ticks);
        } else {
            play.tick();
        }
        // Nothing plays the sounds, so take them and drop them before they pile up.
        play.session.take_sounds();
    }

    if let Some(path) = app.options.screenshot.take() {
        let gpu = app.take_gpu()?;
        canvas::screenshot(&gpu, &mut play, size, &path)?;
    }
    Ok(())
}
