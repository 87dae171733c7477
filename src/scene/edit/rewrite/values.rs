//! Changes one value in the text into another, and keeps as much of its spelling, layout and comments as it can.

use std::ops::Range;

use super::Writer;
use crate::data::{Entry, Node, Value};
use crate::scene::edit::sheet::{self, same};
use crate::scene::edit::splice::ItemEdits;

impl Writer<'_> {
    /// Edits `node` so that it reads as `wanted`.
    pub(super) fn write_value(&mut self, node: &Node, wanted: &Value) {
        if same(&node.value, wanted) {
            return;
        }

        match (&node.value, wanted) {
            (Value::Number(_), Value::Number(number)) => self.write_number(node.place.span(), *number),
            (Value::Vector(_), Value::Vector(_)) => {
                if !self.try_write_numbers(node, &node.value, wanted) {
                    self.replace_whole(node, wanted);
                }
            }
            // `write_map` matches entries by name, so it needs text keys. An empty map has no entries to keep.
            (Value::Map(old), Value::Map(new)) if !old.is_empty() && has_text_keys(old) && has_text_keys(new) => {
                self.write_map(node, &node.value, wanted);
            }
            (Value::List(old), Value::List(new)) if old.len() == new.len() => {
                for (old_item, new_item) in old.iter().zip(new) {
                    self.write_value(old_item, &new_item.value);
                }
            }
            // Items are added and removed only in square brackets. A list in round brackets is replaced whole, as with
            // three numbers left it would read as a vector.
            (Value::List(old), Value::List(new)) if self.splicer.text_of(node).ends_with(']') => {
                self.splicer.edit_items(node, list_edits(old, new));
            }
            _ => self.replace_whole(node, wanted),
        }
    }

    fn replace_whole(&mut self, node: &Node, wanted: &Value) {
        self.splicer.replace(node.place.span(), wanted.to_string());
    }

    /// Edits a map that has no fixed set of names, such as props, entry by entry.
    ///
    /// `current` and `wanted` include any inherited entries. An inherited entry is added to `node` only if it changes.
    pub(super) fn write_map(&mut self, node: &Node, current: &Value, wanted: &Value) {
        let mut edits = ItemEdits::default();

        for (index, entry) in sheet::entries(&node.value).iter().enumerate() {
            let wanted_value = sheet::field(wanted, entry.name());
            // An entry that is written as `None` reads as absent already, so it stays.
            if *wanted_value == Value::Nil && entry.value.value != Value::Nil {
                edits.removed.push(index);
            } else {
                self.write_value(&entry.value, wanted_value);
            }
        }

        for entry in sheet::entries(wanted) {
            let name = entry.name();
            let wanted_value = &entry.value.value;
            if node.get(name).is_none() && !same(sheet::field(current, name), wanted_value) {
                edits.added.push(self.format_entry(node, name, wanted_value));
            }
        }

        self.splicer.edit_items(node, edits);
    }

    /// Edits a vector or a list of numbers by replacing only the numbers in which `current` and `wanted` differ.
    ///
    /// Returns false, and edits nothing, if `node` does not have a number for each of those.
    pub(super) fn try_write_numbers(&mut self, node: &Node, current: &Value, wanted: &Value) -> bool {
        let current = numbers_in(current);
        let wanted = numbers_in(wanted);
        if current.is_empty() || current.len() != wanted.len() {
            return false;
        }

        let spans = match &node.value {
            Value::Vector(_) => self.splicer.number_spans(node),
            list => sheet::items(list).iter().map(|item| item.place.span()).collect(),
        };
        let changed: Vec<usize> = (0..wanted.len()).filter(|&index| current[index] != wanted[index]).collect();
        // The text can have fewer numbers than the value, as with a colour that is written without its alpha.
        if changed.iter().any(|&index| index >= spans.len()) {
            return false;
        }

        for index in changed {
            self.write_number(spans[index].clone(), wanted[index]);
        }
        true
    }

    /// Replaces the number at `span`. If the old one ended in `.0`, a new whole number does too.
    fn write_number(&mut self, span: Range<usize>, number: f64) {
        let mut text = Value::Number(number).to_string();
        let is_whole = !text.contains(['.', 'e']);
        if is_whole && self.splicer.text_at(span.clone()).ends_with(".0") {
            text.push_str(".0");
        }
        self.splicer.replace(span, text);
    }
}

/// Returns whether every key is text. [`Entry::name`] is empty for any other key.
fn has_text_keys(entries: &[Entry]) -> bool {
    entries.iter().all(|entry| !entry.name().is_empty())
}

/// Returns the three numbers of a vector, or the numbers that a list starts with.
fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::Vector(vector) => vector.to_array().to_vec(),
        list => sheet::items(list).iter().map_while(|item| item.number().ok()).collect(),
    }
}

/// Returns the edits that turn the list `old` into `new`. An old item stays if it is the next one that `new` needs, and
/// the rest of `new` is appended.
fn list_edits(old: &[Node], new: &[Node]) -> ItemEdits {
    let mut removed = Vec::new();
    let mut kept_count = 0;
    for (index, item) in old.iter().enumerate() {
        if new.get(kept_count) == Some(item) {
            kept_count += 1;
        } else {
            removed.push(index);
        }
    }

    let added = new[kept_count..].iter().map(|item| item.value.to_string()).collect();
    ItemEdits { removed, added }
}
