//! A rough scanner for WGSL, for the checks that must run before naga parses a shader.

/// An identifier, a keyword, or a run of digits.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    /// Where it starts, in bytes from the start of the scanned code.
    pub offset: usize,
}

impl Word<'_> {
    /// Returns the offset just after the word.
    pub fn end(self) -> usize {
        self.offset + self.text.len()
    }
}

/// Splits code that has no comments into its words.
pub(super) fn words(code: &str) -> Vec<Word<'_>> {
    code.split(is_separator)
        .filter(|text| !text.is_empty())
        .map(|text| Word { text, offset: offset_in(code, text) })
        .collect()
}

/// Returns where `part`, which must be a slice of `whole`, starts within it.
pub(super) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Replaces each byte of every comment with a space, so that offsets in the result are also offsets in `code`.
pub(super) fn blank_comments(code: &str) -> String {
    let mut blanked = String::with_capacity(code.len());
    let mut rest = code;
    while let Some(character) = rest.chars().next() {
        if let Some(length) = comment_length(rest) {
            blanked.extend(std::iter::repeat_n(' ', length));
            rest = &rest[length..];
        } else {
            blanked.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    blanked
}

/// Returns the length in bytes of the comment that `code` starts with, if it starts with one.
fn comment_length(code: &str) -> Option<usize> {
    if code.starts_with("//") {
        Some(code.find(is_line_break).unwrap_or(code.len()))
    } else if code.starts_with("/*") {
        Some(block_comment_length(code))
    } else {
        None
    }
}

/// Returns the length of the block comment that `code` starts with. Block comments nest, and one that is never closed
/// runs to the end.
fn block_comment_length(code: &str) -> usize {
    let mut length = "/*".len();
    let mut open_comments = 1;
    while open_comments > 0 {
        match code.as_bytes().get(length..length + 2) {
            Some(b"/*") => {
                open_comments += 1;
                length += 2;
            }
            Some(b"*/") => {
                open_comments -= 1;
                length += 2;
            }
            Some(_) => length += 1,
            None => return code.len(),
        }
    }
    length
}

/// Returns whether WGSL counts `character` as the end of a line.
fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Returns whether `character` is whitespace or punctuation, and so cannot be part of a word.
fn is_separator(character: char) -> bool {
    if character.is_ascii() {
        return !character.is_ascii_alphanumeric() && character != '_';
    }
    // WGSL counts the left-to-right and right-to-left marks as whitespace too.
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}
