//! Source locations. Each value that is read from a game's files carries a `Place`, so that messages can point at it
//! and the overlay can edit it in the file.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::State;

/// One text file of a game.
#[derive(Debug)]
pub struct Source {
    /// The path from the game's root, with `/` between folders.
    pub path: String,
    /// The file's contents, without a byte order mark.
    pub text: String,
    /// The layer of the game's files that holds it: 0 is the game, and its mods follow in order.
    pub layer: usize,
    /// The mod that holds it, if one does.
    pub mod_name: Option<String>,
    /// The byte offset of each line, computed on first use.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Makes a source that belongs to the game itself, and not to a mod.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let game_layer = 0;
        let mod_name = None;
        Self::in_layer(path, text, game_layer, mod_name)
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
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for (newline_offset, _) in self.text.match_indices('\n') {
                starts.push(newline_offset + 1);
            }
            starts
        })
    }

    /// Returns the number of the line that holds a byte offset. Lines count from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// Returns the number of the last line that is not blank.
    pub fn last_line(&self) -> usize {
        self.line_of(self.text.trim_end().len())
    }

    /// Returns the byte range of a line, without its line ending. A number past the end gives the last line.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let line = line.clamp(1, starts.len());
        let start = starts[line - 1];
        let length = self.text[start..].lines().next().map_or(0, str::len);
        start..start + length
    }
}

/// A location in a game's files: a span of text, a whole line or a whole file.
///
/// The default place has no source. It is for values that came from a script or from the runtime.
#[derive(Clone, Default)]
pub struct Place {
    source: Option<Arc<Source>>,
    /// The byte offset at which the place begins.
    start: u32,
    /// The byte offset just after the place, or `WHOLE_LINE`.
    end: u32,
}

impl State for Place {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        let Self { source, start, end } = self;
        let has_same_source = source.as_ref().map(Arc::as_ptr) == other.source.as_ref().map(Arc::as_ptr);
        has_same_source && *start == other.start && *end == other.end
    }
}

/// The `end` of a place that is a whole line, with no known column.
const WHOLE_LINE: u32 = u32::MAX;

impl Place {
    /// Makes the place of a byte range of the source's text.
    pub fn new(source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { source: Some(source.clone()), start: span.start as u32, end: span.end as u32 }
    }

    /// Makes the place of a whole line. Lines count from 1.
    pub fn on_line(source: &Arc<Source>, line: usize) -> Self {
        let start = source.line_span(line).start as u32;
        Self { source: Some(source.clone()), start, end: WHOLE_LINE }
    }

    /// Makes the place of a whole file that has no lines, such as an image.
    pub fn file(path: &str) -> Self {
        // A whole file is stored as the only line of a source that has no text. `line` recognizes that.
        Self::on_line(&Source::new(path, ""), 1)
    }

    pub fn source(&self) -> Option<&Arc<Source>> {
        self.source.as_ref()
    }

    /// Returns the byte range that the place covers in the source's text.
    pub fn span(&self) -> Range<usize> {
        let start = self.start as usize;
        match &self.source {
            Some(source) if self.is_whole_line() => source.line_span(source.line_of(start)),
            _ => start..self.end as usize,
        }
    }

    /// Returns the line on which the place begins, counted from 1. A whole file has none.
    pub fn line(&self) -> Option<usize> {
        let source = self.source.as_ref()?;
        let is_whole_file = self.is_whole_line() && source.text.is_empty();
        if is_whole_file {
            return None;
        }
        Some(source.line_of(self.start as usize))
    }

    /// Returns the column at which the place begins, in characters from 1. A whole line or file has none.
    pub fn column(&self) -> Option<usize> {
        if self.is_whole_line() {
            return None;
        }
        let source = self.source.as_ref()?;
        let line_start = source.line_span(self.line()?).start;
        let text_before = source.text.get(line_start..self.start as usize)?;
        Some(text_before.chars().count() + 1)
    }

    fn is_whole_line(&self) -> bool {
        self.end == WHOLE_LINE
    }
}

/// Writes `path:line:column`, leaving out the parts that are not known.
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(source) = &self.source else { return Ok(()) };
        out.write_str(&source.path)?;
        if let Some(line) = self.line() {
            write!(out, ":{line}")?;
        }
        if let Some(column) = self.column() {
            write!(out, ":{column}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
