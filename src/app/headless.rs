//! Plays with no window and no sound.

use std::time::Instant;

use super::clock::Clock;
use super::play::Play;
use super::{App, canvas};
use crate::base::Result;
use crate::runtime::Session;

pub fn run(app: &mut App, session: &mut Session) -> Result<()> {
    let window = &session.manifest().window;
    let size = app.options.size.unwrap_or([window.width, window.height]);
    let mut play = Play::new(session, app.options.ticks);
    play.collector.resize(size);
    let mut clock = Clock::starting(Instant::now());
    while !play.is_over() {
        if play.is_timed() {
            std::thread::sleep(clock.next_tick().saturating_duration_since(Instant::now()));
            play.follow_edits();
            play.run_ticks(clock.advance(Instant::now()));
        } else {
            play.tick();
        }
        play.session.take_sounds();
    }
    let Some(path) = app.options.screenshot.take() else { return Ok(()) };
    canvas::screenshot(&app.take_gpu()?, &mut play, size, &path)
}
