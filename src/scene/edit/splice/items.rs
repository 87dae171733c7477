//! Adds and removes the items of a list or the entries of a map in RON text. Both are called *items* here.
//!
//! New items follow the style of their neighbours: on one line or on many, with a trailing comma or without. For
//! example, removing `a` and adding `c` turns `[a, b]` into `[b, c]`, and `[a, b,]` into `[b, c,]`.
//!
//! The methods only queue replacements on a [`Splicer`], so every offset and index refers to the original text.

use super::Splicer;
use super::layout::{self, Item};
use crate::data::Node;

/// The items to remove from one list or map, and to add to it.
#[derive(Default)]
pub struct ItemEdits {
    /// Indices among the original items.
    pub removed: Vec<usize>,
    /// The text of each new item. A `\n` in one becomes a line break with the indentation of its neighbours.
    pub added: Vec<String>,
}

impl ItemEdits {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }
}

/// Which spaces are deleted with an item that shares its line with others. In `[a, b, c]`, removing `a` takes the space
/// after it, and removing `c` takes the space before it.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}

/// Whether the last of some new items is followed by a comma.
#[derive(Clone, Copy, PartialEq)]
enum LastComma {
    Write,
    Omit,
}

/// What follows the comma between two items on one line.
const SPACE: &str = " ";

impl Splicer<'_> {
    /// Removes and adds items in the list or map `container`.
    ///
    /// New items go after the others. If a map ends with its `children` or `entities`, they go before that entry.
    pub fn edit_items(&mut self, container: &Node, edits: ItemEdits) {
        if edits.is_empty() {
            return;
        }
        let ItemEdits { mut removed, added } = edits;
        removed.sort_unstable();

        let items = layout::items_of(self.text, container);
        let kept: Vec<usize> = (0..items.len()).filter(|index| removed.binary_search(index).is_err()).collect();

        for index in removed {
            let follows_kept_item = kept.first().is_some_and(|&first_kept| first_kept < index);
            let spaces = if follows_kept_item { Side::Before } else { Side::After };
            self.remove_item(&items[index], spaces);
        }

        let has_trailing_comma = items.last().is_some_and(|item| item.comma.is_some());
        match kept[..] {
            [] => self.fill_empty(container, &added),
            // The list of entities stays last in its map, so the new items go before it.
            [.., previous, last] if is_entity_list(container, last) => {
                self.insert_between(&items[previous], &added);
                // If the items after `last` have been removed, its comma would be left trailing.
                if !has_trailing_comma {
                    self.delete_comma(&items[last]);
                }
            }
            [.., last] if has_trailing_comma => self.append_with_trailing_comma(&items[last], &added),
            [.., last] => self.append_without_trailing_comma(&items[last], &added),
        }
    }

    /// Removes an item with its comma, and its whole line if nothing else is on it. A comment beside it stays.
    fn remove_item(&mut self, item: &Item, spaces: Side) {
        let start = item.span.start;
        let mut end = item.span.end;
        match item.comma {
            Some(comma) if layout::skip_blanks(self.text, end) == comma => end = comma + 1,
            // A comment or a line break may lie between the item and its comma.
            _ => self.delete_comma(item),
        }

        let end_of_blanks = layout::skip_blanks(self.text, end);
        let is_first_on_line = layout::is_first_on_line(self.text, start);
        if is_first_on_line && let Some(next_line) = layout::skip_newline(self.text, end_of_blanks) {
            self.delete(layout::line_start(self.text, start)..next_line);
        } else if is_first_on_line || spaces == Side::After {
            self.delete(start..end_of_blanks);
        } else {
            self.delete(layout::skip_blanks_backwards(self.text, start)..end);
        }
    }

    fn delete_comma(&mut self, item: &Item) {
        if let Some(comma) = item.comma {
            self.delete(comma..comma + 1);
        }
    }

    /// Adds items after `previous`, where another item follows them.
    fn insert_between(&mut self, previous: &Item, added: &[String]) {
        if added.is_empty() {
            return;
        }
        match previous.line_end {
            Some(line_end) => self.insert_lines(previous, line_end, added, LastComma::Write),
            None => self.insert_before_comma(previous, added, SPACE),
        }
    }

    /// Adds items after `last`, the last item that stays, so that the container still ends with a comma.
    fn append_with_trailing_comma(&mut self, last: &Item, added: &[String]) {
        if added.is_empty() {
            return;
        }
        match last.line_end {
            Some(line_end) => self.insert_lines(last, line_end, added, LastComma::Write),
            None => self.insert_before_comma(last, added, &self.separator_like(last)),
        }
    }

    /// Adds items after `last`, the last item that stays, so that the container still ends without a comma. `last` has
    /// a comma only if the items after it have been removed.
    fn append_without_trailing_comma(&mut self, last: &Item, added: &[String]) {
        if added.is_empty() {
            self.delete_comma(last);
            return;
        }
        match last.line_end {
            Some(line_end) => self.insert_lines(last, line_end, added, LastComma::Omit),
            None => {
                self.insert_before_comma(last, added, &self.separator_like(last));
                self.delete_comma(last);
            }
        }
    }

    /// Returns a line break if `item` is the first on its line, and a space otherwise.
    fn separator_like(&self, item: &Item) -> String {
        if layout::is_first_on_line(self.text, item.span.start) {
            self.line_break_like(item.span.start)
        } else {
            SPACE.into()
        }
    }

    /// Adds items on new lines after the line of `previous`, so that a comment on that line stays beside it.
    fn insert_lines(&mut self, previous: &Item, line_end: usize, added: &[String], last_comma: LastComma) {
        if previous.comma.is_none() {
            self.insert(previous.span.end, ",");
        }
        let line_break = self.line_break_like(previous.span.start);
        let lines: Vec<String> =
            added.iter().map(|item| format!("{line_break}{}", item.replace('\n', &line_break))).collect();
        let mut text = lines.join(",");
        if last_comma == LastComma::Write {
            text.push(',');
        }
        self.insert(line_end, text);
    }

    /// Adds items directly after `previous`, each after a comma and `separator`. If `previous` has a comma, that then
    /// follows the last of them.
    fn insert_before_comma(&mut self, previous: &Item, added: &[String], separator: &str) {
        let line_break = self.line_break_like(previous.span.start);
        let text: String =
            added.iter().map(|item| format!(",{separator}{}", item.replace('\n', &line_break))).collect();
        self.insert(previous.span.end, text);
    }

    /// Adds items to a container in which no item stays. They get a line each if its closing bracket starts a line.
    fn fill_empty(&mut self, container: &Node, added: &[String]) {
        let bracket = layout::closing_bracket(container);
        if !layout::is_first_on_line(self.text, bracket) {
            let line_break = self.line_break_like(bracket);
            self.insert(bracket, added.join(", ").replace('\n', &line_break));
            return;
        }

        let newline = self.newline;
        let indent = format!("{}{}", layout::indentation_at(self.text, bracket), self.indent);
        let line_break = format!("{newline}{indent}");
        let lines: String =
            added.iter().map(|item| format!("{indent}{},{newline}", item.replace('\n', &line_break))).collect();
        self.insert(layout::line_start(self.text, bracket), lines);
    }
}

/// Returns whether `container` is a map whose entry at `index` is a list of entities.
fn is_entity_list(container: &Node, index: usize) -> bool {
    let entry = container.entries().unwrap_or_default().get(index);
    entry.is_some_and(|entry| matches!(entry.name(), "children" | "entities"))
}
