//! A *stop*: the game has come to an error or a `debug.pause()`, and the overlay is to show the stack there.

use super::Session;
use crate::script::StackFrame;

pub struct Stop {
    /// The tick in which it came. It is 0 for a scene's start.
    pub tick: u64,
    /// The error's message, or `None` for a `debug.pause()`.
    pub error: Option<String>,
    /// The calls that were in progress, innermost first. There is at least one.
    pub frames: Vec<StackFrame>,
}

impl Session {
    /// Returns the stop that the game has come to since the last call, if any.
    pub fn take_stop(&mut self) -> Option<Stop> {
        self.stop.take()
    }

    /// Pauses the game if the code that has just run called `debug.pause()`.
    pub(super) fn stop_if_asked(&mut self) {
        let Some(frames) = self.runtime.vm().observer().take_pause() else { return };
        self.playback.is_paused = true;
        self.note_stop(None, frames);
    }

    /// Keeps the stack of the error that has just halted the game.
    pub(super) fn stop_at_error(&mut self, message: &str) {
        let frames = self.runtime.vm().observer().take_error_stack();
        self.note_stop(Some(message.into()), frames);
    }

    fn note_stop(&mut self, error: Option<String>, frames: Vec<StackFrame>) {
        if !frames.is_empty() {
            self.stop = Some(Stop { tick: self.runtime.stage().clock.tick, error, frames });
            self.reporter.request_redraw();
        }
    }
}
