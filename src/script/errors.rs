//! Lua sees an error as a string. This keeps what a string cannot hold, and makes a diagnostic of it at the top.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::raw::ScriptFrame;
use crate::base::{Diagnostic, Place, Problems, Source, limits};

pub const OUT_OF_MEMORY: &str = "not enough memory";
const FRAMES_SHOWN: usize = 12;

#[derive(Default)]
pub struct Errors {
    /// The text of each chunk that is loaded, by its name.
    pub chunks: FxHashMap<String, Arc<Source>>,
    /// The last error that the API raised, as Lua saw it and in full.
    raised: Option<(String, Diagnostic)>,
    /// The error on its way up, and the frames that it has left so far.
    passing: (String, Vec<ScriptFrame>),
    /// A limit was passed. This outranks whatever error the script ends with.
    fatal: Option<Diagnostic>,
    /// Problems found while going on to look for more.
    pub kept: Problems,
}

impl Errors {
    pub fn place_of(&self, frame: &ScriptFrame) -> Place {
        self.chunks
            .get(&frame.chunk)
            .map_or_else(|| Place::file(&frame.chunk), |source| Place::on_line(source, frame.line))
    }

    /// Returns the string for Lua to raise.
    pub fn raise(&mut self, function: &str, mut problem: Diagnostic, caller: Option<ScriptFrame>) -> String {
        if !function.is_empty() && !function.starts_with("host.") && problem.place.source().is_none() {
            problem.message = format!("{function}: {}", problem.message);
        }
        let problem = problem.at(&caller.map(|frame| self.place_of(&frame)).unwrap_or_default());
        let place = problem.place.source().map_or(String::new(), |_| format!("{}: ", problem.place));
        let help = problem.help.as_ref().map_or(String::new(), |help| format!("\n  help: {help}"));
        let text = format!("{place}{}{help}", problem.message);
        self.raised = Some((text.clone(), problem));
        self.passing = Default::default();
        text
    }

    /// Adds frames to the error on its way up. Returns true if the script must be stopped for good.
    pub fn note(&mut self, text: &str, frames: impl Iterator<Item = ScriptFrame>) -> bool {
        if self.passing.0 != text {
            self.passing = (text.into(), Vec::new());
        }
        let known = &mut self.passing.1;
        let fresh: Vec<ScriptFrame> = frames.take(FRAMES_SHOWN).filter(|frame| !known.contains(frame)).collect();
        known.extend(fresh);
        known.truncate(FRAMES_SHOWN);
        let is_fatal = text.ends_with(OUT_OF_MEMORY);
        if is_fatal {
            let message = format!("scripts ran out of memory: the limit is {} MiB", limits::SCRIPT_MEMORY >> 20);
            self.stop(
                Diagnostic::new(message).help("look for a table or a string that keeps growing"),
                self.passing.1.clone(),
            );
        }
        is_fatal
    }

    pub fn stop(&mut self, problem: Diagnostic, frames: Vec<ScriptFrame>) {
        if self.fatal.is_none() {
            self.fatal = Some(self.with_frames(problem, &frames[..frames.len().min(FRAMES_SHOWN)]));
        }
    }

    pub fn take_fatal(&mut self) -> Option<Diagnostic> {
        self.fatal.take()
    }

    /// The diagnostic for an error that no script caught.
    pub fn explain(&mut self, text: &str) -> Diagnostic {
        let (passing, frames) = std::mem::take(&mut self.passing);
        let frames = if passing == text { frames } else { Vec::new() };
        let problem = match self.raised.take() {
            Some((raised, problem)) if raised == text => problem,
            _ => self.parse(text),
        };
        self.with_frames(problem, &frames)
    }

    /// From Luau's `chunk:line: message`.
    fn parse(&self, text: &str) -> Diagnostic {
        let located = text.split_once(": ").and_then(|(place, message)| {
            let (chunk, line) = place.rsplit_once(':')?;
            let line = line.parse().ok()?;
            // An error inside the kernel is due to the game code that called it, which the frames name.
            let place = if chunk.starts_with("kernel/") {
                Place::default()
            } else {
                Place::on_line(self.chunks.get(chunk)?, line)
            };
            Some((place, message))
        });
        let (place, message) = located.unwrap_or((Place::default(), text));
        let mut problem = Diagnostic::new(message.chars().take(4000).collect::<String>()).at(&place);
        problem.help = likely_fix(message).map(String::from);
        problem
    }

    fn with_frames(&self, problem: Diagnostic, frames: &[ScriptFrame]) -> Diagnostic {
        let mut problem = problem.at(&frames.first().map(|frame| self.place_of(frame)).unwrap_or_default());
        let line = |frame: &ScriptFrame| {
            let function = frame.function.as_ref().map_or(String::new(), |name| format!(" in {name}"));
            format!("{}:{}{function}", frame.chunk, frame.line)
        };
        problem.trace.extend(frames.iter().map(line));
        problem
    }
}

fn likely_fix(message: &str) -> Option<&'static str> {
    const FIXES: [(&str, &str); 9] = [
        (
            "attempt to index nil",
            "the value before the `.` or `:` is nil: check its spelling, that it is set by now, and that a method is called with `:`",
        ),
        (
            "attempt to call a nil",
            "no function has this name here: check its spelling, and that a local function is defined above this line",
        ),
        ("attempt to call missing method", "check the method's spelling"),
        (
            "attempt to index vector",
            "a vector has only x, y and z, and cannot be changed: make a new one with `vec`, and use `vector.magnitude` and the like",
        ),
        ("attempt to perform arithmetic", "check that each value is set, and is a number or a vector"),
        ("attempt to compare", "check that both values are set, and are of one type"),
        ("attempt to concatenate", "write `tostring(value)`, or put the value in a `{}` string"),
        (
            "attempt to modify a readonly",
            "the API's tables cannot be changed: keep your own values in a table of your own",
        ),
        ("stack overflow", "a function keeps calling itself: give it a case that ends"),
    ];
    FIXES.iter().find(|(start, _)| message.starts_with(start)).map(|(_, fix)| *fix)
}
