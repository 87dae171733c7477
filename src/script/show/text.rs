//! Writes a Lua value on one line, much as a script would write it: `{ 1, 2, name = "ant" }`.

use std::fmt::Write;

use super::{first_entries, handle_kind};
use crate::script::api::entity_text;
use crate::script::raw::{Item, Peek, number_text};
use crate::world::World;

/// How much of a value is written. What is left out is shown as `...`.
#[derive(Clone, Copy)]
pub struct Style {
    /// The levels of tables whose contents are shown.
    pub depth: usize,
    /// The entries that are shown of each table.
    pub entries: usize,
    /// The bytes that are shown of each string.
    pub string_bytes: usize,
    /// No further entry is begun once the text has this many bytes.
    pub total_bytes: usize,
    /// The significant digits of a number, or `None` for as many as `tostring` gives.
    pub digits: Option<usize>,
}

impl Style {
    pub const PRINT: Self = Self { depth: 8, entries: 1000, string_bytes: 1000, total_bytes: 32 << 10, digits: None };

    /// Returns the overlay's short style, for this many levels of tables.
    pub const fn brief(depth: usize) -> Self {
        Self { depth, entries: 12, string_bytes: 200, total_bytes: 2000, digits: Some(7) }
    }
}

/// The significant digits of a vector's axes, which are single-precision numbers.
const VECTOR_DIGITS: usize = 6;

/// The writing of one value.
pub struct Text<'a, 'heap> {
    style: Style,
    world: &'a World,
    /// Gives the text of a table that has a `__tostring`, or `None` to have its contents shown.
    custom_text: &'a mut dyn FnMut(Peek<'heap>) -> Option<String>,
    /// The addresses of the tables that are being written, outermost first.
    open_tables: Vec<Option<u64>>,
    written: String,
}

impl<'heap> Text<'_, 'heap> {
    /// Returns a value as text. It ignores `__tostring`.
    pub fn of(value: Peek<'heap>, style: Style, world: &World) -> String {
        Self::with_custom(value, style, world, &mut |_| None)
    }

    /// Returns a value as text, and asks `custom_text` for that of each table in it that has a `__tostring`.
    pub fn with_custom(
        value: Peek<'heap>,
        style: Style,
        world: &World,
        custom_text: &mut dyn FnMut(Peek<'heap>) -> Option<String>,
    ) -> String {
        let mut text = Text { style, world, custom_text, open_tables: Vec::new(), written: String::new() };
        text.write_value(value);
        text.written
    }

    /// Returns a table's key as it stands before `=`.
    pub fn of_key(key: Peek<'heap>, style: Style, world: &World) -> String {
        let mut text =
            Text { style, world, custom_text: &mut |_| None, open_tables: Vec::new(), written: String::new() };
        text.write_key(key);
        text.written
    }

    fn write_value(&mut self, value: Peek<'heap>) {
        let text = match value.item() {
            Item::Table => return self.write_table(value),
            Item::Text(bytes) => return self.write_string(bytes),
            Item::Nil => "nil".into(),
            Item::Bool(value) => value.to_string(),
            Item::Number(number) => rounded(number, self.style.digits),
            Item::Vector(vector) => {
                let axes = vector.to_array().map(|axis| rounded(axis.into(), Some(VECTOR_DIGITS)));
                format!("({})", axes.join(", "))
            }
            Item::Entity(entity) => entity_text(self.world, entity),
            Item::Function => "function".into(),
            Item::Thread => "thread".into(),
            Item::Other if value.is_buffer() => "buffer".into(),
            Item::Other if value.is_action() => "Action".into(),
            Item::Other => "userdata".into(),
        };
        self.written += &text;
    }

    fn write_string(&mut self, bytes: &[u8]) {
        let shown = &bytes[..bytes.len().min(self.style.string_bytes)];
        self.written.push('"');
        for character in String::from_utf8_lossy(shown).chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => self.written.extend(character.escape_default()),
                _ if character.is_control() => _ = write!(self.written, "\\u{{{:x}}}", u32::from(character)),
                _ => self.written.push(character),
            }
        }
        self.written += if shown.len() < bytes.len() { "\"..." } else { "\"" };
    }

    fn write_table(&mut self, table: Peek<'heap>) {
        if let Some(text) = self.text_in_place_of_contents(table) {
            self.written += &text;
            return;
        }
        let entries = first_entries(table, self.style.entries);
        if entries.sorted.is_empty() {
            self.written += "{}";
            return;
        }

        self.open_tables.push(table.address());
        self.written += "{ ";
        let mut next_position = 1.0;
        let mut is_cut = entries.is_cut;
        for (key, value) in entries.sorted {
            if self.written.len() >= self.style.total_bytes {
                is_cut = true;
                break;
            }
            if key.item() == Item::Number(next_position) {
                next_position += 1.0;
            } else {
                self.write_key(key);
                self.written += " = ";
            }
            self.write_value(value);
            self.written += ", ";
        }

        if is_cut {
            self.written += "...";
        } else {
            self.written.truncate(self.written.len() - ", ".len());
        }
        self.written += " }";
        self.open_tables.pop();
    }

    /// Returns what stands for a table whose contents are not shown.
    fn text_in_place_of_contents(&mut self, table: Peek<'heap>) -> Option<String> {
        if let Some(kind) = handle_kind(table) {
            return Some(kind);
        }
        if !table.metatable().field("__tostring").is_nil()
            && let Some(text) = (self.custom_text)(table)
        {
            return Some(text);
        }
        if self.open_tables.contains(&table.address()) {
            return Some("<cycle>".into());
        }
        if self.open_tables.len() >= self.style.depth {
            return Some("{...}".into());
        }
        None
    }

    fn write_key(&mut self, key: Peek<'heap>) {
        match key.item() {
            Item::Text(name) if is_identifier(name) && name.len() <= self.style.string_bytes => {
                self.written += &String::from_utf8_lossy(name);
            }
            _ => {
                self.written.push('[');
                self.write_value(key);
                self.written.push(']');
            }
        }
    }
}

fn is_identifier(name: &[u8]) -> bool {
    let starts_well = name.first().is_some_and(|first| !first.is_ascii_digit());
    starts_well && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

/// Writes a number with at most this many significant digits. A whole number keeps all of its own.
fn rounded(number: f64, digits: Option<usize>) -> String {
    match digits {
        Some(digits) if number.fract() != 0.0 => {
            let decimals = digits - 1;
            number_text(format!("{number:.decimals$e}").parse().unwrap_or(number))
        }
        _ => number_text(number),
    }
}
