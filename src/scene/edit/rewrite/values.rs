//! Changes one value in the text of a scene's file into another, and keeps as much of the old text as it can.
//!
//! For example, when only y changes, the other numbers and the comment are left as they were written:
//!
//! ```text
//! before   (1e3, 2.0, 0.50 /* depth */)
//! after    (1e3, 7.0, 0.50 /* depth */)
//! ```
//!
//! Throughout, `node` is the value in the parsed file that is being edited, and `wanted` is what it should become. The
//! methods only queue text edits, which are applied together at the end.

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
    /// `original` and `wanted` are the whole map before and after the change. Unlike `node`, they include any entries
    /// that are inherited from a prefab or an extended scene. Such an entry is added to `node` only if it changes.
    pub(super) fn write_map(&mut self, node: &Node, original: &Value, wanted: &Value) {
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
            if node.get(name).is_none() && !same(sheet::field(original, name), wanted_value) {
                edits.added.push(self.format_field(node, name, wanted_value));
            }
        }

        self.splicer.edit_items(node, edits);
    }

    /// Edits a vector or a list of numbers by replacing only the numbers in which `original` and `wanted` differ.
    ///
    /// Returns false, and edits nothing, if `node` does not spell out every number that must change.
    pub(super) fn try_write_numbers(&mut self, node: &Node, original: &Value, wanted: &Value) -> bool {
        let original = numbers_in(original);
        let wanted = numbers_in(wanted);
        if original.is_empty() || original.len() != wanted.len() {
            return false;
        }

        let spans = match &node.value {
            Value::Vector(_) => self.splicer.number_spans(node),
            list => sheet::items(list).iter().map(|item| item.place.span()).collect(),
        };
        let changed: Vec<usize> = (0..wanted.len()).filter(|&index| original[index] != wanted[index]).collect();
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

/// Returns the edits that turn the list `old` into `new`. Items can only be removed or appended, so `[a, b, c]`
/// becomes `[a, c, b]` by removing `b` and appending it again.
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
