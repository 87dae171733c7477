//! Parses RON text into [`Node`]s, by recursive descent.
//!
//! Messages, merging and in-place edits need the place of every value, which the `ron` crate's tree drops. So the
//! structure is parsed here, and that crate only decodes the literals that have escapes or a radix.
//!
//! This file has the entry point and the cursor. `collections` parses what is in brackets, and `literals` the rest.

mod collections;
mod literals;

use std::sync::Arc;

use super::Node;
use crate::base::{Diagnostic, Place, Result, Source};

/// Parses a whole file, which holds exactly one value. Stops at the first syntax error.
pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let mut parser = Parser { source, text: &source.text, offset: 0, depth: 0 };
    parser.skip_trivia()?;
    parser.skip_attributes()?;
    if parser.rest().is_empty() {
        return Err(parser.error("this file is empty").help("the smallest valid file is `()`"));
    }

    let node = parser.parse_value()?;

    parser.skip_trivia()?;
    if !parser.rest().is_empty() {
        let error = parser.error("there is more text after the value ends");
        return Err(error.help("look for a bracket that closes too early"));
    }
    Ok(node)
}

/// A cursor in a file. Each `parse_` method starts on the first character of its item, and stops just after the last.
struct Parser<'a> {
    source: &'a Arc<Source>,
    /// The whole text of `source`.
    text: &'a str,
    /// The cursor, in bytes from the start of `text`.
    offset: usize,
    /// How many brackets are open.
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Parses a value of any kind. Its first characters decide which.
    fn parse_value(&mut self) -> Result<Node> {
        let start = self.offset;
        let value = match self.peek() {
            Some(b'(') => self.parse_parenthesized()?,
            Some(b'[') => self.parse_list()?,
            Some(b'{') => self.parse_map(b'}')?,
            Some(b'"' | b'\'') => self.parse_quoted_text()?,
            Some(b'r') if self.is_at_raw_text() => self.parse_raw_text()?,
            // This is a Lua comment, not a negative number.
            Some(b'-') if self.rest().starts_with("--") => return Err(self.unexpected("a value")),
            Some(b'0'..=b'9' | b'-' | b'+' | b'.') => self.parse_number()?,
            // This makes its own node, because the place of `Some(value)` is that of the inner value.
            _ => return self.parse_word_value(),
        };
        Ok(Node { value, place: self.place_from(start) })
    }

    /// Returns the text from the cursor on.
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Returns the byte at the cursor, or `None` at the end of the file.
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    /// Steps over `byte` if it is next, and returns whether it was.
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.offset += 1;
        }
        is_next
    }

    /// Steps over characters for as long as they match, and returns them.
    fn take_while(&mut self, matches: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !matches(character)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Steps over an identifier and returns it without any `r#`. Returns "" if there is none.
    fn take_word(&mut self) -> &'a str {
        if self.rest().starts_with("r#") {
            self.offset += "r#".len();
        }
        self.take_while(|character| character.is_alphanumeric() || character == '_')
    }

    /// Skips whitespace and comments.
    fn skip_trivia(&mut self) -> Result<()> {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest().starts_with("//") {
                self.take_while(|character| character != '\n' && character != '\r');
            } else if self.rest().starts_with("/*") {
                self.skip_block_comment()?;
            } else {
                return Ok(());
            }
        }
    }

    /// Skips a `/* */` comment, and any that are nested in it.
    fn skip_block_comment(&mut self) -> Result<()> {
        // The cursor moves only at the end, so that an error points at the start of the comment.
        let mut end = self.offset + "/*".len();
        let mut open_comments = 1;
        while open_comments > 0 {
            match self.text.as_bytes().get(end..end + 2) {
                Some(b"/*") => {
                    open_comments += 1;
                    end += 2;
                }
                Some(b"*/") => {
                    open_comments -= 1;
                    end += 2;
                }
                Some(_) => end += 1,
                None => return Err(self.error("this comment never ends").help("close it with `*/`")),
            }
        }

        self.offset = end;
        Ok(())
    }

    /// Skips header lines such as `#![enable(implicit_some)]`. What they switch on is always on here.
    fn skip_attributes(&mut self) -> Result<()> {
        while self.rest().starts_with("#!") {
            self.take_while(|character| character != ']');
            self.eat(b']');
            self.skip_trivia()?;
        }
        Ok(())
    }

    /// Returns the place that runs from the offset `start` up to the cursor.
    fn place_from(&self, start: usize) -> Place {
        Place::new(self.source, start..self.offset)
    }

    /// Makes an error that points at the cursor.
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.place_from(self.offset))
    }

    /// Makes the error for finding something other than `expected` at the cursor. It has help only if that character
    /// suggests a common mistake.
    fn unexpected(&self, expected: &str) -> Diagnostic {
        let Some(found) = self.rest().chars().next() else {
            return self.error(format!("expected {expected}, but the file ends"));
        };

        let error = self.error(format!("expected {expected}, but found `{}`", found.escape_debug()));
        match found {
            '=' => error.help("write `name: value`"),
            '“' | '”' | '‘' | '’' => error.help("use straight double quotes"),
            '，' | '：' | '（' | '）' => error.help("this is a full-width character: type the plain one"),
            '-' if self.rest().starts_with("--") => error.help("in RON a comment starts with `//`"),
            '/' | '*' | '+' => error.help("RON has no arithmetic: write the result, as in 0.5"),
            '#' => error.help("a colour goes in quotes, and a comment starts with `//`"),
            _ => error,
        }
    }
}
