//! Parses the values that are in brackets: lists, maps, structs, tuples and vectors.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::Parser;
use crate::base::{Diagnostic, Place, Result, limits};
use crate::data::{Entry, Node, Value};

/// A map with up to this many keys is searched for duplicates pair by pair, which needs no allocation.
const MAX_KEYS_FOR_PAIRWISE_SEARCH: usize = 16;

impl Parser<'_> {
    /// Parses `[a, b]`.
    pub(super) fn parse_list(&mut self) -> Result<Value> {
        let items = self.parse_sequence(b']', Self::parse_value)?;
        Ok(Value::List(items))
    }

    /// Parses `{key: value}` or `(key: value)`. `close` is the closing bracket.
    pub(super) fn parse_map(&mut self, close: u8) -> Result<Value> {
        let entries = self.parse_sequence(close, Self::parse_entry)?;
        check_unique_keys(&entries)?;
        Ok(Value::Map(entries))
    }

    /// Parses round brackets. Named fields become a map, three numbers a vector, and any other tuple a list.
    pub(super) fn parse_parenthesized(&mut self) -> Result<Value> {
        if self.is_at_struct()? {
            return self.parse_map(b')');
        }

        let items = self.parse_sequence(b')', Self::parse_value)?;
        match as_vector(&items) {
            Some(vector) => Ok(Value::Vector(vector)),
            None => Ok(Value::List(items)),
        }
    }

    /// Looks past the `(` at the cursor, and returns whether it opens a struct rather than a tuple. `()` is a struct.
    fn is_at_struct(&mut self) -> Result<bool> {
        let start = self.offset;
        self.offset += "(".len();
        self.skip_trivia()?;
        let first_word = self.take_word();
        self.skip_trivia()?;
        let next = self.peek();
        self.offset = start;

        if first_word.is_empty() {
            return Ok(next == Some(b')'));
        }
        // `name = value` is a mistake, but reading it as a field gives the better message.
        Ok(matches!(next, Some(b':' | b'=')))
    }

    /// Parses `key: value`.
    fn parse_entry(&mut self) -> Result<Entry> {
        let key = self.parse_key()?;

        self.skip_trivia()?;
        if !self.eat(b':') {
            return Err(self.unexpected("`:`"));
        }
        self.skip_trivia()?;

        let value = self.parse_value()?;
        Ok(Entry { key, value })
    }

    /// Parses a key: quoted text, a number, or a bare word, which counts as text.
    fn parse_key(&mut self) -> Result<Node> {
        if matches!(self.peek(), Some(b'"' | b'0'..=b'9' | b'-')) {
            return self.parse_value();
        }

        let start = self.offset;
        let word = self.take_word();
        if word.is_empty() {
            let error = self.unexpected("a field's name");
            if error.help.is_some() {
                return Err(error);
            }
            return Err(error.help("look for a missing `)` before this, or put the value's name in front"));
        }
        Ok(Node { value: Value::Text(word.into()), place: self.place_from(start) })
    }

    /// Parses items separated by commas, from the opening bracket at the cursor up to and including `close`. A comma
    /// may follow the last item.
    fn parse_sequence<T>(&mut self, close: u8, parse_item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let open_offset = self.offset;
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.error(format!("brackets nest past the limit of {}", limits::NESTING)));
        }
        self.offset += 1;

        let mut items = Vec::new();
        self.skip_trivia()?;
        while !self.eat(close) {
            self.check_bracket_is_not_left_open(open_offset, close)?;
            items.push(parse_item(self)?);
            let item_end = self.offset;

            self.skip_trivia()?;
            if self.eat(b',') {
                self.skip_trivia()?;
            } else if self.peek() != Some(close) {
                self.check_bracket_is_not_left_open(open_offset, close)?;
                return Err(self.missing_comma(item_end, close));
            }
        }

        self.depth -= 1;
        items.shrink_to_fit();
        Ok(items)
    }

    /// Fails if the file ends at the cursor, or another kind of bracket closes there, while the bracket at
    /// `open_offset` is still open. The caller has already seen that `close` is not next.
    fn check_bracket_is_not_left_open(&self, open_offset: usize, close: u8) -> Result<()> {
        let close = char::from(close);
        match self.peek() {
            None => {
                let bracket = Place::new(self.source, open_offset..open_offset + 1);
                Err(Diagnostic::new("this bracket is never closed").at(&bracket).help(format!("add `{close}`")))
            }
            Some(b')' | b']' | b'}') => {
                let help = format!("the bracket on line {} is still open", self.source.line_of(open_offset));
                Err(self.unexpected(&format!("`{close}`")).help(help))
            }
            Some(_) => Ok(()),
        }
    }

    /// Makes the error for an item, ending at the offset `item_end`, that is followed by neither a comma nor `close`.
    fn missing_comma(&self, item_end: usize, close: u8) -> Diagnostic {
        let error = self.unexpected(&format!("`,` or `{}`", char::from(close)));
        if error.help.is_some() {
            return error;
        }

        // A string that lacks its closing quote, as in `"one, "two"`, ends at the next string's opening quote. So the
        // cursor is then right after a quote.
        let directly_follows_quote = self.offset == item_end && self.text[..item_end].ends_with('"');
        if directly_follows_quote {
            return error.help("look for a missing quote before this, or write a quote inside text as `\\\"`");
        }
        error.help(format!("add a comma after the value on line {}", self.source.line_of(item_end)))
    }
}

/// Returns the items as a vector, if they are exactly three numbers.
fn as_vector(items: &[Node]) -> Option<DVec3> {
    let [x, y, z] = items else {
        return None;
    };
    match (&x.value, &y.value, &z.value) {
        (Value::Number(x), Value::Number(y), Value::Number(z)) => Some(DVec3::new(*x, *y, *z)),
        _ => None,
    }
}

fn check_unique_keys(entries: &[Entry]) -> Result<()> {
    let Some(key) = find_repeated_key(entries) else {
        return Ok(());
    };

    let first_use = entries.iter().find(|entry| entry.key == *key);
    let first_line = first_use.and_then(|entry| entry.key.place.line()).unwrap_or(1);
    let help = format!("it is also on line {first_line}: keep one of the two");
    Err(key.error(format!("duplicate key {}", key.value)).help(help))
}

/// Returns the first key that repeats an earlier one.
fn find_repeated_key(entries: &[Entry]) -> Option<&Node> {
    if entries.len() <= MAX_KEYS_FOR_PAIRWISE_SEARCH {
        for (index, entry) in entries.iter().enumerate() {
            if entries[..index].iter().any(|earlier| earlier.key == entry.key) {
                return Some(&entry.key);
            }
        }
        return None;
    }

    // A value cannot be hashed, so its printed form stands in for it.
    let mut seen = FxHashSet::default();
    for entry in entries {
        let is_new = seen.insert(entry.key.value.to_string());
        if !is_new {
            return Some(&entry.key);
        }
    }
    None
}
