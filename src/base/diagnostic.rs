use std::fmt;
use std::ops::{Deref, DerefMut};

use super::Place;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// One problem: what is wrong, where, and what to do about it.
#[derive(Clone)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Default)]
pub struct Details {
    pub message: String,
    pub place: Place,
    pub help: Option<String>,
    /// Script frames, innermost first.
    pub trace: Vec<String>,
    /// The game still runs as its author wrote it.
    pub is_warning: bool,
    pub kind: Option<Fault>,
}

/// The kinds of problem that some caller treats apart from the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// A script was stopped at the limit of time or memory.
    Runaway,
    /// Luau could not use a value as the script asked.
    WrongValue,
    /// A prop that is not declared, or has another type than its default.
    Prop,
    /// A script's `validate` refused its props.
    Rejection,
    /// An asset that cannot be loaded.
    Asset,
    /// An edit in the overlay and one in a text editor changed the same thing.
    Conflict,
}

impl Diagnostic {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Sets the place, unless a more exact one is already known.
    pub fn at(mut self, place: &Place) -> Self {
        if self.place.source().is_none() {
            self.place = place.clone();
        }
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn of_kind(mut self, kind: Fault) -> Self {
        self.kind = Some(kind);
        self
    }

    pub fn is(&self, kind: Fault) -> bool {
        self.kind == Some(kind)
    }

    pub fn warning(mut self) -> Self {
        self.is_warning = true;
        self
    }

    /// The line of the place, cut to fit a terminal, above a row of carets.
    fn excerpt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const BEFORE: usize = 70;
        const WIDTH: usize = 110;
        let (Some(source), Some(line)) = (self.place.source(), self.place.line()) else { return Ok(()) };
        let column = self.place.column();
        let skipped = column.map_or(0, |column| column.saturating_sub(BEFORE));
        let text = source.text[source.line_span(line)].chars().skip(skipped).take(WIDTH);
        let shown: String = text.map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
        write!(out, "\n{line:>5} | {shown}")?;
        let Some(column) = column else { return Ok(()) };
        let indent = column - 1 - skipped;
        let marked = source.text.get(self.place.span()).map_or(1, |text| text.chars().take(WIDTH).count());
        let carets = marked.min(shown.chars().count().saturating_sub(indent)).max(1);
        write!(out, "\n      | {:indent$}{}", "", "^".repeat(carets))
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
        if self.place.source().is_some() {
            write!(out, "{}: ", self.place)?;
        }
        write!(out, "{}: {}", if self.is_warning { "warning" } else { "error" }, self.message)?;
        if let Some(name) = self.place.source().and_then(|source| source.mod_name.as_ref()) {
            write!(out, " (in the mod `{name}`)")?;
        }
        self.excerpt(out)?;
        if let Some(help) = &self.help {
            write!(out, "\n  help: {help}")?;
        }
        self.trace.iter().try_for_each(|frame| write!(out, "\n  at {frame}"))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Diagnostic {}

/// All that one pass found. As an error, it is never empty.
#[derive(Clone, Default)]
pub struct Problems(pub Vec<Diagnostic>);

impl Problems {
    pub fn push(&mut self, problem: Diagnostic) {
        if self.0.len() < super::limits::PROBLEMS {
            self.0.push(problem);
        }
    }

    pub fn extend(&mut self, others: impl Into<Problems>) {
        others.into().0.into_iter().for_each(|problem| self.push(problem));
    }

    /// Sets the place of each that has none.
    pub fn at(self, place: &Place) -> Self {
        self.0.into_iter().map(|problem| problem.at(place)).collect()
    }

    /// `value`, if nothing was found.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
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

/// Keeps the first, for callers that stop at one.
impl From<Problems> for Diagnostic {
    fn from(problems: Problems) -> Self {
        problems.0.into_iter().next().unwrap_or_else(|| Self::new("unknown problem"))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Debug for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
