//! Values as RON text, on one line, that `parse` reads back the same.

use std::fmt;

use super::Value;

fn is_word(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn number(out: &mut fmt::Formatter, number: f64) -> fmt::Result {
    if number == 0.0 || (1e-6..1e16).contains(&number.abs()) {
        write!(out, "{number}")
    } else {
        write!(out, "{number:e}")
    }
}

fn joined<T>(
    out: &mut fmt::Formatter,
    [open, close]: [&str; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut fmt::Formatter, T) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_str(if index == 0 { "" } else { ", " })?;
        write(out, item)?;
    }
    out.write_str(close)
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil | Self::Entity(_) => out.write_str("None"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(value) => number(out, *value),
            Self::Text(text) => out.write_str(&ron::to_string(text.as_str()).map_err(|_| fmt::Error)?),
            Self::Vector(vector) => joined(out, ["(", ")"], vector.to_array(), number),
            Self::List(items) => joined(out, ["[", "]"], items, |out, item| item.value.fmt(out)),
            Self::Map(entries) if entries.iter().all(|entry| is_word(entry.name())) => {
                joined(out, ["(", ")"], entries, |out, entry| write!(out, "{}: {}", entry.name(), entry.value.value))
            }
            Self::Map(entries) => {
                joined(out, ["{", "}"], entries, |out, entry| write!(out, "{}: {}", entry.key.value, entry.value.value))
            }
        }
    }
}
