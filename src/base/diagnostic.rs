//! The error types of the whole crate. A `Diagnostic` is one message for a game's author, printed as a compiler would
//! print it. `Problems` is a list of them.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::{Place, limits};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// The most characters of a source line that an excerpt shows.
const EXCERPT_WIDTH: usize = 110;
/// If the marked text starts after this column, the excerpt leaves out the beginning of the line to bring it into view.
const EXCERPT_MAX_COLUMN: usize = 70;

/// One error or warning: what is wrong, where, and what to do about it.
///
/// It dereferences to its `Details`, which are boxed to keep every `Result` small.
#[derive(Clone)]
pub struct Diagnostic(Box<Details>);

/// The contents of a `Diagnostic`.
#[derive(Clone, Default)]
pub struct Details {
    pub message: String,
    pub place: Place,
    /// Advice on how to fix the problem.
    pub help: Option<String>,
    /// The script's call stack, innermost frame first.
    pub trace: Vec<String>,
    /// Whether it is only a warning, so that the game still runs as its author wrote it.
    pub is_warning: bool,
    /// The kind of problem, if it is one that some caller handles specially.
    pub kind: Option<DiagnosticKind>,
}

/// The kinds of problem that some caller handles specially. Most problems have no kind.
#[derive(Clone, Copy, PartialEq)]
pub enum DiagnosticKind {
    /// A script was stopped at the limit of time or memory.
    Runaway,
    /// Luau itself raised a well-known error, usually about a value of the wrong type, such as indexing nil.
    WrongValue,
    /// A prop is not declared, or has another type than its default.
    Prop,
    /// A script's `validate` refused its props.
    Rejection,
    /// An asset cannot be loaded.
    Asset,
    /// An edit in the overlay and one in a text editor changed the same thing.
    Conflict,
}

impl Diagnostic {
    /// Makes an error that has no place yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let details = Details { message: message.into(), ..Details::default() };
        Self(Box::new(details))
    }

    /// Sets the place, unless it has one. The first place is set closest to the cause, so it is the most exact.
    pub fn at(mut self, place: &Place) -> Self {
        if self.place.source().is_none() {
            self.place = place.clone();
        }
        self
    }

    /// Sets the advice that is printed below the message.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Sets the kind, which callers test with `is`.
    pub fn of_kind(mut self, kind: DiagnosticKind) -> Self {
        self.kind = Some(kind);
        self
    }

    pub fn is(&self, kind: DiagnosticKind) -> bool {
        self.kind == Some(kind)
    }

    /// Turns the error into a warning.
    pub fn warning(mut self) -> Self {
        self.is_warning = true;
        self
    }

    /// Writes the first line, such as `scenes/main.ron:3:5: error: unknown field`.
    fn write_heading(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let source = self.place.source();
        if source.is_some() {
            write!(out, "{}: ", self.place)?;
        }

        let severity = if self.is_warning { "warning" } else { "error" };
        write!(out, "{severity}: {}", self.message)?;

        if let Some(source) = source
            && let Some(mod_name) = &source.mod_name
        {
            write!(out, " (in the mod `{mod_name}`)")?;
        }
        Ok(())
    }

    /// Writes the source line, cut to fit a terminal. If the column is known, a row of carets marks the place.
    fn write_excerpt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(source) = self.place.source() else { return Ok(()) };
        let Some(line) = self.place.line() else { return Ok(()) };
        let column = self.place.column();

        let skipped_chars = column.map_or(0, |column| column.saturating_sub(EXCERPT_MAX_COLUMN));
        let excerpt: String = source.text[source.line_span(line)]
            .chars()
            .skip(skipped_chars)
            .take(EXCERPT_WIDTH)
            .map(|character| if character.is_control() { ' ' } else { character })
            .collect();
        write!(out, "\n{line:>5} | {excerpt}")?;

        let Some(column) = column else { return Ok(()) };
        let indent = column - 1 - skipped_chars;
        let marked_chars = match source.text.get(self.place.span()) {
            Some(marked) => marked.chars().take(EXCERPT_WIDTH).count(),
            None => 1,
        };
        let chars_after_indent = excerpt.chars().count().saturating_sub(indent);
        let caret_count = marked_chars.min(chars_after_indent).max(1);
        write!(out, "\n      | {:indent$}{}", "", "^".repeat(caret_count))
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_heading(out)?;
        self.write_excerpt(out)?;
        if let Some(help) = &self.help {
            write!(out, "\n  help: {help}")?;
        }
        for frame in &self.trace {
            write!(out, "\n  at {frame}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Diagnostic {}

/// A list of diagnostics, for work that goes on after the first error. When returned as an `Err`, it is never empty.
#[derive(Clone, Default)]
pub struct Problems(pub Vec<Diagnostic>);

impl Problems {
    /// Adds a problem, or drops it if the list already holds `limits::PROBLEMS`.
    pub fn push(&mut self, problem: Diagnostic) {
        if self.0.len() < limits::PROBLEMS {
            self.0.push(problem);
        }
    }

    /// Adds one problem or many, up to the same limit as `push`.
    pub fn extend(&mut self, others: impl Into<Problems>) {
        for problem in others.into().0 {
            self.push(problem);
        }
    }

    /// Sets the place of each problem that has none.
    pub fn at(self, place: &Place) -> Self {
        self.0.into_iter().map(|problem| problem.at(place)).collect()
    }

    /// Returns `Ok(value)` if the list is empty, and the list as an error if not.
    pub fn into_result<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Diagnostic> for Problems {
    fn from(problem: Diagnostic) -> Self {
        Self(vec![problem])
    }
}

impl FromIterator<Diagnostic> for Problems {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(problems: I) -> Self {
        Self(problems.into_iter().collect())
    }
}

/// Keeps only the first problem, for callers that report just one.
impl From<Problems> for Diagnostic {
    fn from(problems: Problems) -> Self {
        problems.0.into_iter().next().unwrap_or_else(|| Self::new("unknown problem"))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let messages: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        out.write_str(&messages.join("\n"))
    }
}

impl fmt::Debug for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
