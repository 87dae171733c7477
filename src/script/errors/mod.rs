//! Turns the errors of scripts into diagnostics.
//!
//! To Lua an error is only a string. `Errors` keeps what the string cannot hold, such as the exact place and the stack
//! trace, while the error travels up. The calls come in this order:
//!
//! 1. `raise`, if the error comes from the API and not from Luau or the script.
//! 2. `add_frames`, each time that the error leaves a thread or a protected call of the kernel.
//! 3. `explain`, if no script has caught it.

mod chunks;
mod hints;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::culprit::name_the_nil;
use super::raw::ScriptFrame;
use crate::base::{Diagnostic, DiagnosticKind, Place, Problems, Source, limits};

/// The text of Luau's error when an allocation fails.
pub const OUT_OF_MEMORY: &str = "not enough memory";

/// The most frames in a stack trace.
const MAX_FRAMES: usize = 12;

/// The most characters of a script's own message that a diagnostic shows.
const MAX_MESSAGE_CHARS: usize = 4000;

/// How many errors of one scene load are searched for the value that was nil. Each search parses a whole file.
const MAX_NIL_SEARCHES: usize = 8;

/// What one VM knows of its errors, and of the texts that they point into.
#[derive(Default)]
pub struct Errors {
    /// The newest text of each file that a script has asked for, by its chunk name.
    pub newest_sources: FxHashMap<String, Arc<Source>>,
    /// The text that each chunk was loaded from, by its name, which may be versioned.
    pub chunks: FxHashMap<String, Arc<Source>>,
    /// The last error that the API raised.
    raised: Option<RaisedError>,
    unwinding: UnwindingError,
    /// Set once a script has passed the limit of time or memory. It is reported in place of the script's own error.
    fatal: Option<Diagnostic>,
    /// The problems found so far, while a scene's load goes on to look for more.
    pub load_problems: Problems,
}

/// An error of the API, in both of its forms.
struct RaisedError {
    /// The string that Lua was given.
    text: String,
    problem: Diagnostic,
}

/// The error that is on its way up.
#[derive(Default)]
struct UnwindingError {
    /// The error's string in Lua. An error has no other identity, so a different string means a different error.
    text: String,
    /// The frames that it has left so far, innermost first.
    frames: Vec<ScriptFrame>,
}

impl Errors {
    /// Records an error of the API, and returns the string for Lua to raise.
    ///
    /// `function` is the API's name for what failed, or empty. `caller` is the innermost frame of game code.
    pub fn raise(&mut self, function: &str, mut problem: Diagnostic, caller: Option<ScriptFrame>) -> String {
        // Start the message with the function's name, unless only the kernel knows that name.
        let is_public = !function.is_empty() && !function.starts_with("host.");
        let points_into_a_file = problem.place.source().is_some();
        if is_public && !points_into_a_file {
            problem.message = format!("{function}: {}", problem.message);
        }
        let problem = problem.at(&self.place_or_default(caller.as_ref()));

        let text = text_for_lua(&problem);
        self.raised = Some(RaisedError { text: text.clone(), problem });
        self.unwinding = UnwindingError::default();
        text
    }

    /// Adds frames to the stack trace of the error with this text.
    ///
    /// If the error is that memory ran out, this also records it as fatal and returns true. The script must then be
    /// stopped, even if it catches the error.
    pub fn add_frames(&mut self, text: &str, frames: impl Iterator<Item = ScriptFrame>) -> bool {
        // `coroutine.wrap` puts another place before an error that it passes on.
        if self.unwinding.text.is_empty() || !text.ends_with(&self.unwinding.text) {
            self.unwinding.frames.clear();
        }
        self.unwinding.text = text.into();

        let known = &mut self.unwinding.frames;
        let new_frames: Vec<ScriptFrame> = frames.take(MAX_FRAMES).filter(|frame| !known.contains(frame)).collect();
        known.extend(new_frames);
        known.truncate(MAX_FRAMES);

        let is_out_of_memory = text.ends_with(OUT_OF_MEMORY);
        if is_out_of_memory {
            let message = format!("scripts ran out of memory: the limit is {} MiB", limits::SCRIPT_MEMORY >> 20);
            let problem = Diagnostic::new(message).help("look for a table or a string that keeps growing");
            self.set_fatal(problem, self.unwinding.frames.clone());
        }
        is_out_of_memory
    }

    /// Records that the script with these frames, innermost first, has run out of time.
    pub fn note_out_of_time(&mut self, frames: impl Iterator<Item = ScriptFrame>) {
        let seconds = limits::SCRIPT_TIME.as_secs();
        let message =
            format!("this script was stopped, as it ran past the time limit of {seconds} seconds in one tick");
        let problem =
            Diagnostic::new(message).help("look for an endless loop, or spread long work over ticks with `task.wait`");
        self.set_fatal(problem, frames.take(MAX_FRAMES).collect());
    }

    /// Records that a script has passed a limit. Only the first such problem is kept, until `take_fatal`.
    fn set_fatal(&mut self, problem: Diagnostic, frames: Vec<ScriptFrame>) {
        if self.fatal.is_some() {
            return;
        }
        self.fatal = Some(self.with_trace(problem.of_kind(DiagnosticKind::Runaway), &frames));
    }

    /// Takes the problem that `set_fatal` has recorded, if any.
    pub fn take_fatal(&mut self) -> Option<Diagnostic> {
        self.fatal.take()
    }

    /// Returns the diagnostic for an error that no script caught, and clears what was recorded about the error.
    pub fn explain(&mut self, text: &str) -> Diagnostic {
        // What was recorded may belong to an earlier error that a script caught, so the texts must match.
        let unwinding = std::mem::take(&mut self.unwinding);
        let frames = if unwinding.text == text { unwinding.frames } else { Vec::new() };
        let problem = match self.raised.take() {
            Some(raised) if self.layers_of(text).any(|layer| layer == raised.text) => raised.problem,
            _ => self.parse(text),
        };

        let mut problem = self.with_trace(problem, &frames);
        if let Some(help) = hints::colon_in_place_of_dot(&problem) {
            problem.help = Some(help);
        }
        if self.load_problems.0.len() < MAX_NIL_SEARCHES {
            name_the_nil(&mut problem, self.newest_sources.values());
        }
        problem
    }

    /// Makes a diagnostic of an error that Luau or a script raised.
    fn parse(&self, text: &str) -> Diagnostic {
        let innermost = self.layers_of(text).filter_map(|layer| self.split_place(layer)).last();
        let (place, message) = innermost.unwrap_or((Place::default(), text));
        let shown: String = message.chars().take(MAX_MESSAGE_CHARS).collect();
        let problem = Diagnostic::new(shown).at(&place);

        match hints::likely_fix(message) {
            Some(fix) => problem.help(fix).of_kind(DiagnosticKind::WrongValue),
            None => problem,
        }
    }

    /// Returns an error's text, and then what is left of it without each leading place. An error gets one more place
    /// each time it is raised again.
    fn layers_of<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(text), |layer| Some(self.split_place(layer)?.1))
    }

    /// Splits Luau's `chunk:line: message` into the place and the message. Returns `None` for any other text.
    fn split_place<'a>(&self, text: &'a str) -> Option<(Place, &'a str)> {
        let (chunk_and_line, message) = text.split_once(": ")?;
        let (chunk, line) = chunk_and_line.rsplit_once(':')?;
        let line = line.parse().ok()?;

        // An error inside the kernel is due to the game code that called it, so the stack trace gives the place.
        if chunk.starts_with("kernel/") {
            return Some((Place::default(), message));
        }
        if !self.chunks.contains_key(chunk) {
            return None;
        }
        let frame = ScriptFrame { chunk: chunk.into(), line, function: None };
        Some((self.place_of(&frame), message))
    }

    /// Adds a stack trace to a problem. One that has no place yet gets that of the innermost frame.
    fn with_trace(&self, problem: Diagnostic, frames: &[ScriptFrame]) -> Diagnostic {
        let mut problem = problem.at(&self.place_or_default(frames.first()));
        for frame in frames {
            problem.trace.push(self.trace_line(frame));
        }
        problem
    }

    /// Describes a frame, as in `scripts/a.lua:12 in update`.
    fn trace_line(&self, frame: &ScriptFrame) -> String {
        let place = self.place_of(frame);
        let location = match place.line() {
            Some(_) => place.to_string(),
            None => format!("{place}:{}", frame.line),
        };
        match &frame.function {
            Some(function) => format!("{location} in {function}"),
            None => location,
        }
    }

    /// Returns the place of a frame, or the empty place if there is no frame.
    pub fn place_or_default(&self, frame: Option<&ScriptFrame>) -> Place {
        match frame {
            Some(frame) => self.place_of(frame),
            None => Place::default(),
        }
    }
}

/// Writes a diagnostic as the string that a script's `pcall` would catch.
fn text_for_lua(problem: &Diagnostic) -> String {
    let text = match problem.place.source() {
        Some(_) => format!("{}: {}", problem.place, problem.message),
        None => problem.message.clone(),
    };
    match &problem.help {
        Some(help) => format!("{text}\n  help: {help}"),
        None => text,
    }
}
