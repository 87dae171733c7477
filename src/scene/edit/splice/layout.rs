//! Scans RON text for what its parsed tree leaves out: commas, comments, line breaks and indentation.
//!
//! Every position here is an offset in bytes from the start of the text.

use std::ops::Range;

use crate::data::{Node, Value};

/// The white space that can occur within a line. The functions here call it *blanks*.
const BLANKS: [char; 2] = [' ', '\t'];

/// One level of indentation, for a text that has no indented line.
const DEFAULT_INDENT: &str = "    ";

/// Where one item of a list, or one entry of a map, lies in the text.
pub struct Item {
    /// The item without its comma. For an entry, this runs from its key to the end of its value.
    pub span: Range<usize>,
    /// The comma after it, if it has one.
    pub comma: Option<usize>,
    /// The end of its line, if only its comma and comments follow it on that line.
    pub line_end: Option<usize>,
}

/// A byte that is not part of a comment.
struct CodeByte {
    offset: usize,
    byte: u8,
}

/// Returns the line ending of the text's first line.
pub fn detect_newline(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Returns the indentation of the text's first indented line.
pub fn detect_indent(text: &str) -> &str {
    for line in text.lines() {
        let content = line.trim_start_matches(BLANKS);
        let indent = &line[..line.len() - content.len()];
        // A line that starts with `*` continues a block comment, which has an indentation of its own.
        if !indent.is_empty() && !content.is_empty() && !content.starts_with('*') {
            return indent;
        }
    }
    DEFAULT_INDENT
}

/// Returns the start of the line that holds `offset`.
pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Returns the end of the run of spaces and tabs that starts at `offset`.
pub fn skip_blanks(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_start_matches(BLANKS).len()
}

/// Returns the start of the run of spaces and tabs that ends at `offset`.
pub fn skip_blanks_backwards(text: &str, offset: usize) -> usize {
    text[..offset].trim_end_matches(BLANKS).len()
}

/// Returns whether only indentation comes before `offset` on its line.
pub fn is_first_on_line(text: &str, offset: usize) -> bool {
    skip_blanks(text, line_start(text, offset)) == offset
}

/// Returns the indentation of the line that holds `offset`.
pub fn indentation_at(text: &str, offset: usize) -> &str {
    let start = line_start(text, offset);
    &text[start..skip_blanks(text, start)]
}

/// Returns the start of the next line, if a line ending begins at `offset`.
pub fn skip_newline(text: &str, offset: usize) -> Option<usize> {
    let rest = &text[offset..];
    let next_line = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n'))?;
    Some(text.len() - next_line.len())
}

/// Returns the position of the closing bracket of a list or a map.
pub fn closing_bracket(container: &Node) -> usize {
    container.place.span().end - 1
}

/// Returns the span of each number in a vector. The parser keeps only the span of the whole.
pub fn number_spans(text: &str, vector: &Node) -> Vec<Range<usize>> {
    // A name may come before the brackets, as in `Vec3(1, 2, 3)`.
    let inside_brackets = code_bytes(text, vector.place.span()).into_iter().skip_while(|code| code.byte != b'(');

    let mut spans: Vec<Range<usize>> = Vec::new();
    for CodeByte { offset, byte } in inside_brackets {
        let is_part_of_number = byte.is_ascii_alphanumeric() || b"._+-".contains(&byte);
        if !is_part_of_number {
            continue;
        }
        match spans.last_mut() {
            Some(span) if span.end == offset => span.end += 1,
            _ => spans.push(offset..offset + 1),
        }
    }
    spans
}

/// Returns where each item of a list, or each entry of a map, lies.
pub fn items_of(text: &str, container: &Node) -> Vec<Item> {
    let spans: Vec<Range<usize>> = match &container.value {
        Value::Map(entries) => {
            entries.iter().map(|entry| entry.key.place.span().start..entry.value.place.span().end).collect()
        }
        _ => container.items().unwrap_or_default().iter().map(|item| item.place.span()).collect(),
    };

    let mut items = Vec::with_capacity(spans.len());
    for (index, span) in spans.iter().enumerate() {
        let gap_end = match spans.get(index + 1) {
            Some(next) => next.start,
            None => closing_bracket(container),
        };
        items.push(scan_item(text, span, gap_end));
    }
    items
}

/// Scans the gap that follows the item at `span`. The next item or the closing bracket is at `gap_end`.
fn scan_item(text: &str, span: &Range<usize>, gap_end: usize) -> Item {
    let gap = code_bytes(text, span.end..gap_end);

    // The parser gives `Some(x)` the span of `x`, so a `)` in the gap still belongs to the item.
    let end = match gap.iter().rfind(|code| code.byte == b')') {
        Some(bracket) => bracket.offset + 1,
        None => span.end,
    };
    let comma = find_any_of(&gap, end, b",");
    let line_end = find_any_of(&gap, comma.unwrap_or(end), b"\r\n");

    Item { span: span.start..end, comma, line_end }
}

/// Returns the first position at or after `start` that holds one of the `wanted` bytes.
fn find_any_of(bytes: &[CodeByte], start: usize, wanted: &[u8]) -> Option<usize> {
    let found = bytes.iter().find(|code| code.offset >= start && wanted.contains(&code.byte))?;
    Some(found.offset)
}

/// Returns the bytes in `span` that are outside comments. The span must hold no quoted text.
fn code_bytes(text: &str, span: Range<usize>) -> Vec<CodeByte> {
    let mut code = Vec::new();
    let mut offset = span.start;
    // Block comments nest in RON.
    let mut comment_depth = 0;

    while offset < span.end {
        let rest = &text.as_bytes()[offset..span.end];
        if rest.starts_with(b"/*") {
            comment_depth += 1;
            offset += 2;
        } else if comment_depth > 0 && rest.starts_with(b"*/") {
            comment_depth -= 1;
            offset += 2;
        } else if comment_depth > 0 {
            offset += 1;
        } else if rest.starts_with(b"//") {
            offset += rest.iter().take_while(|byte| !matches!(byte, b'\r' | b'\n')).count();
        } else {
            code.push(CodeByte { offset, byte: rest[0] });
            offset += 1;
        }
    }
    code
}
