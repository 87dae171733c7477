//! Replaces, adds and removes pieces of RON text, and leaves every other byte as it is.
//!
//! A [`Splicer`] queues replacements and applies them all at the end, so every offset refers to the original text.
//! `items` adds and removes the items of a list or a map. `layout` finds what the parser does not keep: commas, line
//! breaks and indentation.

mod items;
mod layout;

use std::ops::Range;

pub use items::ItemEdits;

use crate::data::Node;

/// A text, and the replacements that are queued for it.
pub struct Splicer<'a> {
    text: &'a str,
    /// The line ending that the text uses: `\n` or `\r\n`.
    newline: &'static str,
    /// One level of the text's indentation.
    indent: &'a str,
    splices: Vec<Splice>,
}

/// One queued replacement. An empty span inserts, and an empty replacement deletes.
struct Splice {
    span: Range<usize>,
    replacement: String,
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, newline: layout::detect_newline(text), indent: layout::detect_indent(text), splices: Vec::new() }
    }

    /// Returns one level of the text's indentation.
    pub fn indent(&self) -> &'a str {
        self.indent
    }

    /// Returns the original text in a range of bytes.
    pub fn text_at(&self, span: Range<usize>) -> &'a str {
        &self.text[span]
    }

    /// Returns the original text of a value.
    pub fn text_of(&self, node: &Node) -> &'a str {
        self.text_at(node.place.span())
    }

    /// Returns the span of each number in a vector.
    pub fn number_spans(&self, vector: &Node) -> Vec<Range<usize>> {
        layout::number_spans(self.text, vector)
    }

    pub fn replace(&mut self, span: Range<usize>, replacement: impl Into<String>) {
        self.splices.push(Splice { span, replacement: replacement.into() });
    }

    /// Replaces a value with text that may have several lines. They are indented like the value's first line.
    pub fn replace_indented(&mut self, node: &Node, replacement: &str) {
        let line_break = self.line_break_like(node.place.span().start);
        self.replace(node.place.span(), replacement.replace('\n', &line_break));
    }

    fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    fn delete(&mut self, span: Range<usize>) {
        self.replace(span, "");
    }

    /// Returns a line ending, followed by the indentation of the line that holds `offset`.
    fn line_break_like(&self, offset: usize) -> String {
        format!("{}{}", self.newline, layout::indentation_at(self.text, offset))
    }

    /// Applies the queued replacements, and returns the new text.
    pub fn finish(mut self) -> String {
        // The sort is stable, so insertions at one offset stay in the order in which they were queued.
        self.splices.sort_by_key(|splice| (splice.span.start, splice.span.end));

        let mut result = String::with_capacity(self.text.len());
        let mut done_up_to = 0;
        for Splice { span, replacement } in &self.splices {
            // Spans can overlap, as when two removed neighbours both take the space between them.
            if span.start > done_up_to {
                result.push_str(&self.text[done_up_to..span.start]);
            }
            result.push_str(replacement);
            done_up_to = done_up_to.max(span.end);
        }
        result.push_str(&self.text[done_up_to..]);
        result
    }
}
