//! Prints a [`Value`] as one line of RON, which `parse` reads back as the same value.

use std::fmt;
use std::ops::Range;

use super::{Entry, Node, Value};

/// The magnitudes that are printed as plain decimals. Other numbers, except 0, get an exponent.
const PLAIN_MAGNITUDES: Range<f64> = 1e-6..1e16;

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // RON has no way to write an entity.
            Self::Nil | Self::Entity(_) => out.write_str("None"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(number) => write_number(out, *number),
            Self::Text(text) => {
                let quoted = ron::to_string(text.as_str()).map_err(|_| fmt::Error)?;
                out.write_str(&quoted)
            }
            Self::Vector(vector) => write_sequence(out, "(", vector.to_array(), write_number, ")"),
            Self::List(items) => write_sequence(out, "[", items, write_list_item, "]"),
            Self::Map(entries) if entries.iter().all(|entry| is_identifier(entry.name())) => {
                write_sequence(out, "(", entries, write_struct_field, ")")
            }
            Self::Map(entries) => write_sequence(out, "{", entries, write_map_entry, "}"),
        }
    }
}

/// Returns whether `text` can be a key without quotes.
fn is_identifier(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Writes `items` between two brackets, separated by commas.
fn write_sequence<T>(
    out: &mut fmt::Formatter,
    open: &str,
    items: impl IntoIterator<Item = T>,
    write_item: impl Fn(&mut fmt::Formatter, T) -> fmt::Result,
    close: &str,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.write_str(", ")?;
        }
        write_item(out, item)?;
    }
    out.write_str(close)
}

fn write_number(out: &mut fmt::Formatter, number: f64) -> fmt::Result {
    if number == 0.0 || PLAIN_MAGNITUDES.contains(&number.abs()) {
        write!(out, "{number}")
    } else {
        write!(out, "{number:e}")
    }
}

fn write_list_item(out: &mut fmt::Formatter, item: &Node) -> fmt::Result {
    write!(out, "{}", item.value)
}

/// Writes an entry with a bare key, as in `name: 1`.
fn write_struct_field(out: &mut fmt::Formatter, entry: &Entry) -> fmt::Result {
    write!(out, "{}: {}", entry.name(), entry.value.value)
}

/// Writes an entry whose key is a value like any other, as in `"a name": 1`.
fn write_map_entry(out: &mut fmt::Formatter, entry: &Entry) -> fmt::Result {
    write!(out, "{}: {}", entry.key.value, entry.value.value)
}
