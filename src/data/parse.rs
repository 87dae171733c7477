//! RON text to nodes. Messages, merging and in-place edits need the place of every value, which the `ron` crate's
//! tree drops; so the brackets are walked here, and `ron` decodes the literals that have escapes or a radix.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::{Entry, Node, Value};
use crate::base::{Diagnostic, Place, Result, Source, limits};

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let mut parser = Parser { source, text: &source.text, at: 0, depth: 0 };
    parser.skip_blank()?;
    // Header lines such as `#![enable(implicit_some)]` switch on what is always on here.
    while parser.rest().starts_with("#!") {
        parser.at += parser.rest().find(']').map_or(parser.rest().len(), |end| end + 1);
        parser.skip_blank()?;
    }
    if parser.rest().is_empty() {
        return Err(parser.error("this file is empty").help("the smallest valid file is `()`"));
    }
    let node = parser.value()?;
    parser.skip_blank()?;
    if !parser.rest().is_empty() {
        return Err(parser
            .error("there is more text after the value ends")
            .help("look for a bracket that closes too early"));
    }
    Ok(node)
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|letter| !wanted(letter)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn since(&self, start: usize) -> Place {
        Place::new(self.source, start..self.at)
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.since(self.at))
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let Some(found) = self.rest().chars().next() else {
            return self.error(format!("expected {wanted}, but the file ends"));
        };
        let error = self.error(format!("expected {wanted}, but found `{}`", found.escape_debug()));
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

    fn skip_blank(&mut self) -> Result<()> {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest().starts_with("//") {
                self.take_while(|letter| letter != '\n' && letter != '\r');
            } else if self.rest().starts_with("/*") {
                self.block_comment()?;
            } else {
                return Ok(());
            }
        }
    }

    fn block_comment(&mut self) -> Result<()> {
        let (mut at, mut open) = (self.at + 2, 1);
        while open > 0 {
            (at, open) = match self.text.as_bytes().get(at..at + 2) {
                Some(b"/*") => (at + 2, open + 1),
                Some(b"*/") => (at + 2, open - 1),
                Some(_) => (at + 1, open),
                None => return Err(self.error("this comment never ends").help("close it with `*/`")),
            };
        }
        self.at = at;
        Ok(())
    }

    fn value(&mut self) -> Result<Node> {
        let start = self.at;
        let value = match self.peek() {
            Some(b'(') => self.round()?,
            Some(b'[') => Value::List(self.separated(b']', Self::value)?),
            Some(b'{') => unique(self.separated(b'}', Self::entry)?)?,
            Some(b'"' | b'\'') => self.quoted()?,
            Some(b'r') if self.rest()[1..].trim_start_matches('#').starts_with('"') => self.raw_text()?,
            Some(b'-') if self.rest().starts_with("--") => return Err(self.unexpected("a value")),
            Some(b'0'..=b'9' | b'-' | b'+' | b'.') => self.number()?,
            _ => return self.word_value(),
        };
        Ok(Node { value, place: self.since(start) })
    }

    fn word(&mut self) -> &'a str {
        if self.rest().starts_with("r#") {
            self.at += 2;
        }
        self.take_while(|letter| letter.is_alphanumeric() || letter == '_')
    }

    fn word_value(&mut self) -> Result<Node> {
        let start = self.at;
        let word = self.word();
        let place = self.since(start);
        let value = match word {
            "" => return Err(self.unexpected("a value")),
            "true" | "false" => Value::Bool(word == "true"),
            "None" => Value::Nil,
            "inf" | "NaN" => return Err(not_finite(word, &place)),
            _ => {
                self.skip_blank()?;
                if self.peek() != Some(b'(') {
                    let help = match word.to_lowercase().as_str() {
                        _ if self.rest().starts_with('：') => return Err(self.unexpected("`:`")),
                        _ if self.rest().starts_with([':', '=']) => {
                            "fields go inside round brackets, as in `(name: value)`".into()
                        }
                        plain @ ("true" | "false") => format!("write `{plain}`"),
                        "null" | "nil" | "none" => "leave the field out, or write `None`".into(),
                        plain => format!("text goes in quotes: \"{plain}\""),
                    };
                    return Err(Diagnostic::new(format!("`{word}` is not a value")).at(&place).help(help));
                }
                // A name in front, as in `Scene(` or `Some(`, says nothing that the field does not.
                return Ok(match self.round()? {
                    Value::List(mut items) if word == "Some" && items.len() == 1 => items.remove(0),
                    value => Node { value, place: self.since(start) },
                });
            }
        };
        Ok(Node { value, place })
    }

    /// Fields, a vector or a tuple.
    fn round(&mut self) -> Result<Value> {
        let start = self.at;
        self.at += 1;
        self.skip_blank()?;
        let named = !self.word().is_empty();
        self.skip_blank()?;
        let has_fields = if named { matches!(self.peek(), Some(b':' | b'=')) } else { self.peek() == Some(b')') };
        self.at = start;
        if has_fields {
            return unique(self.separated(b')', Self::entry)?);
        }
        let items = self.separated(b')', Self::value)?;
        Ok(match &items[..] {
            [x, y, z] => match (&x.value, &y.value, &z.value) {
                (Value::Number(x), Value::Number(y), Value::Number(z)) => Value::Vector(DVec3::new(*x, *y, *z)),
                _ => Value::List(items),
            },
            _ => Value::List(items),
        })
    }

    fn entry(&mut self) -> Result<Entry> {
        let start = self.at;
        let key = match self.peek() {
            Some(b'"' | b'0'..=b'9' | b'-') => self.value()?,
            _ => match self.word() {
                "" => {
                    let mut error = self.unexpected("a field's name");
                    error.help.get_or_insert_with(|| {
                        "look for a missing `)` before this, or put the value's name in front".into()
                    });
                    return Err(error);
                }
                word => Node { value: Value::Text(word.into()), place: self.since(start) },
            },
        };
        self.skip_blank()?;
        if !self.eat(b':') {
            return Err(self.unexpected("`:`"));
        }
        self.skip_blank()?;
        Ok(Entry { key, value: self.value()? })
    }

    fn separated<T>(&mut self, close: u8, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let open = self.at;
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.error(format!("brackets nest past the limit of {}", limits::NESTING)));
        }
        self.at += 1;
        let mut items = Vec::new();
        let mut unseparated = None;
        loop {
            self.skip_blank()?;
            if self.eat(close) {
                self.depth -= 1;
                items.shrink_to_fit();
                return Ok(items);
            }
            let close = char::from(close);
            match (self.peek(), unseparated) {
                (None, _) => {
                    let error = Diagnostic::new("this bracket is never closed").help(format!("add `{close}`"));
                    return Err(error.at(&Place::new(self.source, open..open + 1)));
                }
                (Some(b')' | b']' | b'}'), _) => {
                    let help = format!("the bracket on line {} is still open", self.source.line_of(open));
                    return Err(self.unexpected(&format!("`{close}`")).help(help));
                }
                (_, Some(end)) => {
                    let mut error = self.unexpected(&format!("`,` or `{close}`"));
                    error.help.get_or_insert_with(|| {
                        // The quote that was to open the next text has closed this one.
                        let is_inside_text = self.at == end && self.text[..end].ends_with('"');
                        match is_inside_text {
                            true => {
                                "look for a missing quote before this, or write a quote inside text as `\\\"`".into()
                            }
                            false => format!("add a comma after the value on line {}", self.source.line_of(end)),
                        }
                    });
                    return Err(error);
                }
                _ => items.push(item(self)?),
            }
            let end = self.at;
            self.skip_blank()?;
            unseparated = (!self.eat(b',')).then_some(end);
        }
    }

    fn quoted(&mut self) -> Result<Value> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut end = start + 1;
        while bytes.get(end) != Some(&bytes[start]) {
            end += match bytes.get(end) {
                None => return Err(self.error("this text never ends").help("close it with a quote")),
                Some(b'\\') => 2,
                Some(_) => 1,
            };
        }
        self.at = end + 1;
        let literal = &self.text[start..self.at];
        if bytes[start] == b'"' && !literal.contains(['\\', '\r']) {
            return Ok(Value::Text(literal[1..literal.len() - 1].into()));
        }
        let (text, help) = match bytes[start] {
            b'"' => (
                ron::from_str(&literal.replace("\r\n", "\n")),
                "write a backslash as `\\\\`, and separate folders with `/`",
            ),
            _ => (ron::from_str::<char>(literal).map(String::from), "text goes in double quotes"),
        };
        let error = |error: ron::error::SpannedError| {
            Diagnostic::new(format!("bad text: {}", error.code)).at(&self.since(start))
        };
        Ok(Value::Text(text.map_err(|cause| error(cause).help(help))?.into()))
    }

    fn raw_text(&mut self) -> Result<Value> {
        self.at += 1;
        let end = format!("\"{}", self.take_while(|letter| letter == '#'));
        let body = &self.rest()[1..];
        let length =
            body.find(&end).ok_or_else(|| self.error("this text never ends").help(format!("close it with `{end}`")))?;
        self.at += 1 + length + end.len();
        Ok(Value::Text(body[..length].replace("\r\n", "\n").into()))
    }

    fn number(&mut self) -> Result<Value> {
        let start = self.at;
        let literal =
            self.take_while(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '.' | '_' | '+' | '-'));
        let exotic = || ron::from_str::<i64>(literal).map(|whole| whole as f64);
        match literal.parse().or_else(|_| literal.replace('_', "").parse()).or_else(|_| exotic()) {
            Ok(number) if number.is_finite() => Ok(Value::Number(number)),
            Ok(_) => Err(not_finite(literal, &self.since(start))),
            Err(_) => Err(Diagnostic::new(format!("`{literal}` is not a number"))
                .at(&self.since(start))
                .help("write it like 2, -0.5 or 1e3")),
        }
    }
}

fn not_finite(literal: &str, place: &Place) -> Diagnostic {
    Diagnostic::new(format!("`{literal}` is not a finite number")).at(place).help("write an ordinary number")
}

fn unique(entries: Vec<Entry>) -> Result<Value> {
    const SMALL: usize = 16;
    let repeated = if entries.len() <= SMALL {
        (1..entries.len()).find(|&at| entries[..at].iter().any(|earlier| earlier.key == entries[at].key))
    } else {
        let mut seen = FxHashSet::default();
        entries.iter().position(|entry| !seen.insert(entry.key.value.to_string()))
    };
    let Some(key) = repeated.map(|at| &entries[at].key) else { return Ok(Value::Map(entries)) };
    let first = entries.iter().find(|entry| entry.key == *key).and_then(|entry| entry.key.place.line()).unwrap_or(1);
    Err(key
        .error(format!("duplicate key {}", key.value))
        .help(format!("it is also on line {first}: keep one of the two")))
}
