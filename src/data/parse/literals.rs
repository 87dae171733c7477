//! Parses text, numbers, and the values that start with a word, such as `true` and `Some(1)`.

use ron::error::SpannedError;

use super::Parser;
use crate::base::{Diagnostic, Place, Result};
use crate::data::{Node, Value};

impl Parser<'_> {
    /// Parses `true`, `false`, `None`, or round brackets with a name in front.
    pub(super) fn parse_word_value(&mut self) -> Result<Node> {
        let start = self.offset;
        let word = self.take_word();
        let place = self.place_from(start);

        match word {
            "" => Err(self.unexpected("a value")),
            "true" => Ok(Node { value: Value::Bool(true), place }),
            "false" => Ok(Node { value: Value::Bool(false), place }),
            "None" => Ok(Node { value: Value::Nil, place }),
            "inf" | "NaN" => Err(not_finite(word, &place)),
            _ => {
                self.skip_trivia()?;
                if self.peek() != Some(b'(') {
                    return Err(self.not_a_value(word, &place));
                }
                self.parse_named_brackets(word, start)
            }
        }
    }

    /// Parses the round brackets after `name`, which starts at the offset `start`.
    ///
    /// `Some(value)` is just its value. Any other name, as in `Scene(...)`, is ignored: the field that holds the value
    /// decides its type.
    fn parse_named_brackets(&mut self, name: &str, start: usize) -> Result<Node> {
        match self.parse_parenthesized()? {
            Value::List(mut items) if name == "Some" && items.len() == 1 => Ok(items.remove(0)),
            value => Ok(Node { value, place: self.place_from(start) }),
        }
    }

    /// Makes the error for a bare word where a value belongs. The cursor is on whatever follows the word.
    fn not_a_value(&self, word: &str, place: &Place) -> Diagnostic {
        const FULL_WIDTH_COLON: char = '：';
        if self.rest().starts_with(FULL_WIDTH_COLON) {
            return self.unexpected("`:`");
        }

        let error = Diagnostic::new(format!("`{word}` is not a value")).at(place);
        if self.rest().starts_with([':', '=']) {
            return error.help("fields go inside round brackets, as in `(name: value)`");
        }

        let lowercase = word.to_lowercase();
        match lowercase.as_str() {
            "true" | "false" => error.help(format!("write `{lowercase}`")),
            "null" | "nil" | "none" => error.help("leave the field out, or write `None`"),
            _ => error.help(format!("text goes in quotes: \"{lowercase}\"")),
        }
    }

    /// Parses a string in double quotes or one character in single quotes. Both become text.
    pub(super) fn parse_quoted_text(&mut self) -> Result<Value> {
        let start = self.offset;
        self.offset = self.find_closing_quote()? + 1;
        let literal = &self.text[start..self.offset];

        if literal.starts_with('\'') {
            return match ron::from_str::<char>(literal) {
                Ok(character) => Ok(Value::Text(String::from(character).into())),
                Err(cause) => Err(self.bad_text(start, &cause).help("text goes in double quotes")),
            };
        }

        // Most strings have no escapes and no Windows line ends, and need no decoding.
        if !literal.contains(['\\', '\r']) {
            let without_quotes = &literal[1..literal.len() - 1];
            return Ok(Value::Text(without_quotes.into()));
        }

        match ron::from_str::<String>(&literal.replace("\r\n", "\n")) {
            Ok(text) => Ok(Value::Text(text.into())),
            Err(cause) => {
                let help = "write a backslash as `\\\\`, and separate folders with `/`";
                Err(self.bad_text(start, &cause).help(help))
            }
        }
    }

    /// Returns the offset of the quote that matches the one at the cursor.
    fn find_closing_quote(&self) -> Result<usize> {
        let bytes = self.text.as_bytes();
        let quote = bytes[self.offset];

        let mut offset = self.offset + 1;
        loop {
            match bytes.get(offset) {
                None => return Err(self.error("this text never ends").help("close it with a quote")),
                Some(&byte) if byte == quote => return Ok(offset),
                // The byte after a backslash is escaped, so it cannot close the text.
                Some(b'\\') => offset += 2,
                Some(_) => offset += 1,
            }
        }
    }

    /// Makes the error for a quoted literal, from the offset `start` to the cursor, that the `ron` crate refused.
    fn bad_text(&self, start: usize, cause: &SpannedError) -> Diagnostic {
        Diagnostic::new(format!("bad text: {}", cause.code)).at(&self.place_from(start))
    }

    /// Returns whether the `r` at the cursor starts a raw string rather than a word.
    pub(super) fn is_at_raw_text(&self) -> bool {
        let after_r = &self.rest()["r".len()..];
        after_r.trim_start_matches('#').starts_with('"')
    }

    /// Parses a raw string: `r"..."`, `r#"..."#` and so on.
    pub(super) fn parse_raw_text(&mut self) -> Result<Value> {
        self.offset += "r".len();
        let hashes = self.take_while(|character| character == '#');
        let terminator = format!("\"{hashes}");

        let after_quote = &self.rest()[1..];
        let Some(length) = after_quote.find(&terminator) else {
            return Err(self.error("this text never ends").help(format!("close it with `{terminator}`")));
        };
        self.offset += 1 + length + terminator.len();

        let text = after_quote[..length].replace("\r\n", "\n");
        Ok(Value::Text(text.into()))
    }

    pub(super) fn parse_number(&mut self) -> Result<Value> {
        let start = self.offset;
        let literal = self
            .take_while(|character| character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '+' | '-'));

        match decode_number(literal) {
            Some(number) if number.is_finite() => Ok(Value::Number(number)),
            Some(_) => Err(not_finite(literal, &self.place_from(start))),
            None => {
                let error = Diagnostic::new(format!("`{literal}` is not a number")).at(&self.place_from(start));
                Err(error.help("write it like 2, -0.5 or 1e3"))
            }
        }
    }
}

/// Decodes a plain decimal, one with separators such as `1_000`, or an integer with a radix such as `0xff`.
fn decode_number(literal: &str) -> Option<f64> {
    if let Ok(number) = literal.parse() {
        return Some(number);
    }
    if let Ok(number) = literal.replace('_', "").parse() {
        return Some(number);
    }
    let integer: i64 = ron::from_str(literal).ok()?;
    Some(integer as f64)
}

fn not_finite(literal: &str, place: &Place) -> Diagnostic {
    Diagnostic::new(format!("`{literal}` is not a finite number")).at(place).help("write an ordinary number")
}
