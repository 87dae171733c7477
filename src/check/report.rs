//! Puts what was found in order, once each.

use rustc_hash::FxHashSet;
use serde_json::json;

use crate::base::{Diagnostic, Fault, Place, Source};
use crate::files::{Files, is_text};

pub struct Report {
    /// By path, line and column.
    pub problems: Vec<Diagnostic>,
}

fn line_of(problem: &Diagnostic) -> (String, usize, Option<usize>) {
    let (path, layer) = problem.place.source().map(|source| (source.path.clone(), source.layer)).unwrap_or_default();
    (path, layer, problem.place.line())
}

/// Editors need a line, so a problem with a whole text file is on its first.
fn with_line(files: &Files, mut problem: Diagnostic) -> Diagnostic {
    let (path, _, line) = line_of(&problem);
    if line.is_none() && is_text(&path) {
        let source = files.text(&path).ok().filter(|source| !source.text.is_empty());
        problem.place = Place::on_line(&source.unwrap_or_else(|| Source::new(path, "\n")), 1);
    }
    problem
}

impl Report {
    /// `read` comes from reading the files, and `run` from running their top levels, which trips over the same faults.
    pub(super) fn new(files: &Files, mut read: Vec<Diagnostic>, run: Vec<Diagnostic>) -> Self {
        let lines: FxHashSet<_> = read.iter().filter(|problem| !problem.is_warning).map(line_of).collect();
        let is_news = |problem: &Diagnostic| {
            let line = line_of(problem);
            line.0.ends_with(".ron") || !lines.contains(&line)
        };
        // A doubt about a line of code can wait until its errors are fixed.
        read.retain(|problem| !problem.is_warning || is_news(problem));
        read.extend(run.into_iter().filter(is_news));

        let mut seen = FxHashSet::default();
        let is_first = |problem: &Diagnostic| {
            // A broken asset is one problem, however many lines name it.
            let place = (!problem.is(Fault::Asset)).then(|| (line_of(problem), problem.place.column()));
            seen.insert((place, problem.message.clone()))
        };
        let mut problems: Vec<_> = read.into_iter().map(|problem| with_line(files, problem)).filter(is_first).collect();
        problems.sort_by_cached_key(|problem| (line_of(problem), problem.place.span().start));
        Self { problems }
    }

    pub fn errors(&self) -> usize {
        self.problems.iter().filter(|problem| !problem.is_warning).count()
    }

    /// Such as "2 errors, 1 warning".
    pub fn summary(&self) -> String {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match (self.errors(), self.problems.len() - self.errors()) {
            (0, 0) => "no problems found".into(),
            (errors, 0) => count(errors, "error"),
            (0, warnings) => count(warnings, "warning"),
            (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
        }
    }

    /// An array with one problem on each line.
    pub fn to_json(&self) -> String {
        let object = |problem: &Diagnostic| {
            let source = problem.place.source();
            let end = source.filter(|_| problem.place.column().is_some()).map(|source| {
                let end = problem.place.span().end;
                Place::new(source, end..end)
            });
            let object = json!({
                "path": source.map(|source| &source.path),
                "line": problem.place.line(),
                "column": problem.place.column(),
                "end_line": end.as_ref().and_then(Place::line),
                "end_column": end.as_ref().and_then(Place::column),
                "severity": if problem.is_warning { "warning" } else { "error" },
                "message": problem.message,
                "help": problem.help,
                "mod": source.and_then(|source| source.mod_name.as_ref()),
            });
            format!("\n  {object}")
        };
        let objects: Vec<String> = self.problems.iter().map(object).collect();
        format!("[{}{}]\n", objects.join(","), if objects.is_empty() { "" } else { "\n" })
    }
}
