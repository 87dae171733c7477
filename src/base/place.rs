use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A text file of a game, without its byte order mark.
#[derive(Debug)]
pub struct Source {
    /// Relative to the game's root, with `/` between folders.
    pub path: String,
    pub text: String,
    /// Which layer of the game's files holds it: 0 for the game, then its mods in order.
    pub layer: usize,
    /// The mod that holds it, if one does.
    pub mod_name: Option<String>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::in_layer(path, text, 0, None)
    }

    pub fn in_layer(
        path: impl Into<String>,
        text: impl Into<String>,
        layer: usize,
        mod_name: Option<String>,
    ) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), layer, mod_name, line_starts: OnceLock::new() })
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// The line that holds a byte, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The last line that is not blank.
    pub fn last_line(&self) -> usize {
        self.line_of(self.text.trim_end().len())
    }

    /// The bytes of a line, without its line end. A line past the end is the last one.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts[line.clamp(1, starts.len()) - 1];
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }
}

/// Where something was written. The default is nowhere: the value came from a script or the runtime.
#[derive(Clone, Default)]
pub struct Place {
    source: Option<Arc<Source>>,
    start: u32,
    end: u32,
}

/// The `end` of a place that is a whole line, with no known column.
const WHOLE_LINE: u32 = u32::MAX;

impl Place {
    pub fn new(source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { source: Some(source.clone()), start: span.start as u32, end: span.end as u32 }
    }

    /// A line, counted from 1.
    pub fn on_line(source: &Arc<Source>, line: usize) -> Self {
        Self { source: Some(source.clone()), start: source.line_span(line).start as u32, end: WHOLE_LINE }
    }

    /// A file that has no lines, such as an image.
    pub fn file(path: &str) -> Self {
        Self::on_line(&Source::new(path, ""), 1)
    }

    pub fn source(&self) -> Option<&Arc<Source>> {
        self.source.as_ref()
    }

    /// Bytes of the source's text.
    pub fn span(&self) -> Range<usize> {
        match &self.source {
            Some(source) if self.end == WHOLE_LINE => source.line_span(source.line_of(self.start as usize)),
            _ => self.start as usize..self.end as usize,
        }
    }

    pub fn line(&self) -> Option<usize> {
        let source = self.source.as_ref().filter(|source| self.end != WHOLE_LINE || !source.text.is_empty())?;
        Some(source.line_of(self.start as usize))
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> Option<usize> {
        let source = self.source.as_ref().filter(|_| self.end != WHOLE_LINE)?;
        let line = source.line_span(self.line()?);
        Some(source.text.get(line.start..self.start as usize)?.chars().count() + 1)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(source) = &self.source else { return Ok(()) };
        out.write_str(&source.path)?;
        [self.line(), self.column()].into_iter().flatten().try_for_each(|number| write!(out, ":{number}"))
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
