//! The result of a check: its problems in order and without repeats, as a summary or as JSON.

use rustc_hash::FxHashSet;
use serde_json::json;

use crate::base::{Diagnostic, DiagnosticKind, Place, Source};
use crate::files::{Files, is_text};

/// All that a check found.
pub struct Report {
    /// The errors and the warnings, sorted by path, line and column.
    pub problems: Vec<Diagnostic>,
}

/// The line that a problem is on. The fields are in the order that a report sorts by.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Line {
    /// The path is empty for a problem that is in no file.
    path: String,
    layer: usize,
    /// The number is `None` for a problem with a whole file.
    number: Option<usize>,
}

impl Line {
    fn of(problem: &Diagnostic) -> Self {
        let number = problem.place.line();
        match problem.place.source() {
            Some(source) => Self { path: source.path.clone(), layer: source.layer, number },
            None => Self { path: String::new(), layer: 0, number },
        }
    }
}

impl Report {
    /// Makes a report from the problems found by reading the files, and those found by loading the scripts in a runtime
    /// (see `rehearsal`).
    pub(super) fn new(files: &Files, from_reading: Vec<Diagnostic>, from_rehearsal: Vec<Diagnostic>) -> Self {
        let mut problems = merge(from_reading, from_rehearsal);
        for problem in &mut problems {
            ensure_line(files, problem);
        }
        remove_duplicates(&mut problems);
        problems.sort_by_cached_key(|problem| (Line::of(problem), problem.place.span().start));
        Self { problems }
    }

    /// Returns how many of the problems are errors.
    pub fn error_count(&self) -> usize {
        self.problems.iter().filter(|problem| !problem.is_warning).count()
    }

    /// Returns a line such as "2 errors, 1 warning".
    pub fn summary(&self) -> String {
        let errors = self.error_count();
        let warnings = self.problems.len() - errors;
        match (errors, warnings) {
            (0, 0) => "no problems found".into(),
            (_, 0) => count_of(errors, "error"),
            (0, _) => count_of(warnings, "warning"),
            _ => format!("{}, {}", count_of(errors, "error"), count_of(warnings, "warning")),
        }
    }

    /// Returns the problems as a JSON array, with one on each line.
    pub fn to_json(&self) -> String {
        if self.problems.is_empty() {
            return "[]\n".into();
        }
        let lines: Vec<String> = self.problems.iter().map(|problem| format!("  {}", to_json(problem))).collect();
        format!("[\n{}\n]\n", lines.join(",\n"))
    }
}

/// Joins the two lists, with fewer problems on each line of a script where reading has found an error.
///
/// On such a line, the rehearsal's problems are dropped, because they would describe the same fault again. Warnings are
/// dropped too, because they can wait until the error is fixed. Lines of RON files are not filtered.
fn merge(from_reading: Vec<Diagnostic>, from_rehearsal: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let errors = from_reading.iter().filter(|problem| !problem.is_warning);
    let script_lines_with_errors: FxHashSet<Line> =
        errors.map(Line::of).filter(|line| !line.path.ends_with(".ron")).collect();
    let is_on_error_line = |problem: &Diagnostic| script_lines_with_errors.contains(&Line::of(problem));

    let mut problems = from_reading;
    problems.retain(|problem| !(problem.is_warning && is_on_error_line(problem)));
    problems.extend(from_rehearsal.into_iter().filter(|problem| !is_on_error_line(problem)));
    problems
}

/// Gives line 1 to a problem that is about a whole text file, because code editors need a line number.
fn ensure_line(files: &Files, problem: &mut Diagnostic) {
    let line = Line::of(problem);
    if line.number.is_some() || !is_text(&line.path) {
        return;
    }
    let source = match files.text(&line.path) {
        Ok(source) if !source.text.is_empty() => source,
        // A file that is empty or cannot be read has no first line, so a blank one stands in.
        _ => Source::new(line.path, "\n"),
    };
    problem.place = Place::on_line(&source, 1);
}

/// Keeps the first of the problems that have the same message at the same position.
fn remove_duplicates(problems: &mut Vec<Diagnostic>) {
    let mut seen = FxHashSet::default();
    problems.retain(|problem| {
        // A broken asset is one problem, however many lines name it.
        let position =
            if problem.is(DiagnosticKind::Asset) { None } else { Some((Line::of(problem), problem.place.column())) };
        seen.insert((position, problem.message.clone()))
    });
}

fn count_of(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

fn to_json(problem: &Diagnostic) -> serde_json::Value {
    let source = problem.place.source();
    let end = end_of(&problem.place);
    json!({
        "path": source.map(|source| &source.path),
        "line": problem.place.line(),
        "column": problem.place.column(),
        "end_line": end.as_ref().and_then(Place::line),
        "end_column": end.as_ref().and_then(Place::column),
        "severity": if problem.is_warning { "warning" } else { "error" },
        "message": problem.message,
        "help": problem.help,
        "mod": source.and_then(|source| source.mod_name.as_ref()),
    })
}

/// Returns the empty place where `place` ends. A place that is a whole line or a whole file has no such end.
fn end_of(place: &Place) -> Option<Place> {
    let (Some(source), Some(_)) = (place.source(), place.column()) else { return None };
    let end = place.span().end;
    Some(Place::new(source, end..end))
}
