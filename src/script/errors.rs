//! Lua sees an error as a string. This keeps what a string cannot hold, and makes a diagnostic of it at the top.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::culprit::name_the_nil;
use super::raw::ScriptFrame;
use crate::base::{Diagnostic, Fault, Place, Problems, Source, limits};

pub const OUT_OF_MEMORY: &str = "not enough memory";
const FRAMES_SHOWN: usize = 12;
/// Finding which value was nil parses a file, so of many errors in one load only the first get that.
const NILS_NAMED: usize = 8;

#[derive(Default)]
pub struct Errors {
    /// The newest text of each file that a script has asked for, by its chunk name.
    pub located: FxHashMap<String, Arc<Source>>,
    versions: u32,
    /// The text that each chunk was loaded from. A patch loads its file under a new name, as in `scripts/a.lua~2`.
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
        let Some(source) = self.chunks.get(&frame.chunk) else { return Place::file(&frame.chunk) };
        // A function that no edit touched is still the old one, but its author looks at the newest text.
        let newest = self.located.get(unversioned(&frame.chunk)).filter(|newest| !Arc::ptr_eq(newest, source));
        let moved = newest.and_then(|newest| Some(Place::on_line(newest, line_in(newest, source, frame.line)?)));
        moved.unwrap_or_else(|| Place::on_line(source, frame.line))
    }

    pub fn note_located(&mut self, chunk: String, source: Arc<Source>) {
        self.located.insert(chunk, source);
    }

    /// The text to load under a name.
    pub fn begin_loading(&mut self, name: &str) -> Option<Arc<Source>> {
        let source = self.located.get(unversioned(name))?.clone();
        self.chunks.insert(name.into(), source.clone());
        Some(source)
    }

    /// A name under which to load a file's newer text.
    pub fn add_version(&mut self, chunk: &str, source: Arc<Source>) -> String {
        self.note_located(chunk.into(), source);
        self.versions += 1;
        format!("{chunk}~{}", self.versions)
    }

    /// Drops the texts of older patches that no function is left from.
    pub fn forget_versions(&mut self, is_in_use: impl Fn(&str) -> bool) {
        self.chunks.retain(|name, source| {
            let is_newest = self.located.get(unversioned(name)).is_some_and(|newest| newest.text == source.text);
            unversioned(name) == name || is_newest || is_in_use(name)
        });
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
            self.fatal =
                Some(self.with_frames(problem.of_kind(Fault::Runaway), &frames[..frames.len().min(FRAMES_SHOWN)]));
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
        let mut problem = self.with_frames(problem, &frames);
        problem.help = colon_for_dot(&problem).or(problem.help.take());
        if self.kept.0.len() < NILS_NAMED {
            name_the_nil(&mut problem, self.located.values());
        }
        problem
    }

    /// From Luau's `chunk:line: message`.
    fn parse(&self, text: &str) -> Diagnostic {
        let located = text.split_once(": ").and_then(|(place, message)| {
            let (chunk, line) = place.rsplit_once(':')?;
            let line = line.parse().ok()?;
            // An error inside the kernel is due to the game code that called it, which the frames name.
            let frame =
                self.chunks.contains_key(chunk).then(|| ScriptFrame { chunk: chunk.into(), line, function: None });
            Some((if chunk.starts_with("kernel/") { Place::default() } else { self.place_of(&frame?) }, message))
        });
        let (place, message) = located.unwrap_or((Place::default(), text));
        let mut problem = Diagnostic::new(message.chars().take(4000).collect::<String>()).at(&place);
        problem.help = likely_fix(message).map(String::from);
        if problem.help.is_some() { problem.of_kind(Fault::WrongValue) } else { problem }
    }

    fn with_frames(&self, problem: Diagnostic, frames: &[ScriptFrame]) -> Diagnostic {
        let mut problem = problem.at(&frames.first().map(|frame| self.place_of(frame)).unwrap_or_default());
        let line = |frame: &ScriptFrame| {
            let function = frame.function.as_ref().map_or(String::new(), |name| format!(" in {name}"));
            let place = self.place_of(frame);
            if place.line().is_some() {
                format!("{place}{function}")
            } else {
                format!("{place}:{}{function}", frame.line)
            }
        };
        problem.trace.extend(frames.iter().map(line));
        problem
    }
}

pub fn unversioned(name: &str) -> &str {
    name.rsplit_once('~').filter(|(_, version)| version.parse::<u32>().is_ok()).map_or(name, |(chunk, _)| chunk)
}

/// Where a line of an older text stands in a newer one, if it is still there.
fn line_in(newer: &Source, older: &Source, line: usize) -> Option<usize> {
    let (older, newer): (Vec<&str>, Vec<&str>) =
        (older.text.lines().map(str::trim).collect(), newer.text.lines().map(str::trim).collect());
    similar::capture_diff_slices(similar::Algorithm::Myers, &older, &newer).iter().find_map(|change| match *change {
        similar::DiffOp::Equal { old_index, new_index, len } => {
            (old_index < line && line <= old_index + len).then(|| new_index + line - old_index)
        }
        _ => None,
    })
}

/// The API names the function that refused its arguments, as in `scene.find: ...`, and the line may say `scene:find(`.
fn colon_for_dot(problem: &Diagnostic) -> Option<String> {
    let (function, _) = problem.message.split_once(": ").filter(|(function, _)| function.contains('.'))?;
    let line = problem.place.source()?.text.get(problem.place.span())?;
    line.contains(&format!("{}(", function.replace('.', ":"))).then(|| format!("call it with a dot: `{function}(...)`"))
}

fn likely_fix(message: &str) -> Option<&'static str> {
    const FIXES: [(&str, &str); 15] = [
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
        (
            "attempt to index userdata with '",
            "an action only describes a change: start it with `entity:run(action)`, which gives a run",
        ),
        (
            "attempt to perform arithmetic*table",
            "a table is not a number: if it is a callback's first argument, declare the callback with a colon, as in `function Script:update(dt)`",
        ),
        ("attempt to perform arithmetic (add)*string", "join text with `..`, or put values in a `{}` string"),
        ("attempt to perform arithmetic", "check that each value is set, and is a number or a vector"),
        ("attempt to iterate over", "check that the value after `in` is set, and is a table"),
        ("attempt to get length", "check that the value after `#` is set, and is a table or a string"),
        ("attempt to compare", "check that both values are set, and are of one type"),
        ("attempt to concatenate*nil", "check its spelling, and that it is set by now"),
        ("attempt to concatenate", "write `tostring(value)`, or put the value in a `{}` string"),
        (
            "attempt to modify a readonly",
            "the API's tables cannot be changed: keep your own values in a table of your own",
        ),
        ("stack overflow", "a function keeps calling itself: give it a case that ends"),
    ];
    FIXES.iter().find(|(start, _)| WildMatch::new(&format!("{start}*")).matches(message)).map(|(_, fix)| *fix)
}
