//! Copies variables out of the heap as trees of text, which the overlay can unfold after the game has moved on.

use super::{Style, Text, first_entries, handle_kind};
use crate::script::raw::Peek;
use crate::world::World;

/// How many levels of tables can be unfolded.
const MAX_DEPTH: usize = 4;
/// The entries that are kept of each table.
const MAX_ENTRIES: usize = 100;
/// The entries that are kept under one variable, and under all the variables of one `Variables`.
const ENTRIES_PER_VARIABLE: usize = 400;
const ENTRIES_IN_ALL: usize = 2000;

/// A variable, or an entry of a table.
pub struct Variable {
    pub name: String,
    /// The value as short text.
    pub shown: String,
    /// A table's entries. It is empty for other values, and for tables that lie too deep.
    pub entries: Vec<Variable>,
    /// Whether the table has more than `entries`.
    pub is_cut: bool,
}

/// The copying of some variables, within one budget.
pub struct Variables<'a> {
    world: &'a World,
    entries_left: usize,
}

impl<'a> Variables<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, entries_left: ENTRIES_IN_ALL }
    }

    pub fn copy_all(mut self, variables: &[(String, Peek)]) -> Vec<Variable> {
        let mut copies = Vec::new();
        for (name, value) in variables {
            let budget = self.entries_left.min(ENTRIES_PER_VARIABLE);
            let mut copy = self.leaf(name.clone(), *value);
            self.entries_left -= self.unfold(&mut copy, *value, MAX_DEPTH, budget);
            copies.push(copy);
        }
        copies
    }

    fn leaf(&self, name: String, value: Peek) -> Variable {
        Variable { name, shown: Text::of(value, Style::brief(1), self.world), entries: Vec::new(), is_cut: false }
    }

    /// Fills in a variable's entries, with at most `budget` in all. Returns how many it has made.
    fn unfold(&self, variable: &mut Variable, value: Peek, depth: usize, budget: usize) -> usize {
        if depth == 0 || budget == 0 || handle_kind(value).is_some() {
            return 0;
        }
        let entries = first_entries(value, budget.min(MAX_ENTRIES));
        variable.is_cut = entries.is_cut;

        let mut made = entries.sorted.len();
        for (key, value) in entries.sorted {
            let mut entry = self.leaf(Text::of_key(key, Style::brief(0), self.world), value);
            // Each entry gets half of what is left, so that one large table does not leave the others with nothing.
            made += self.unfold(&mut entry, value, depth - 1, (budget - made) / 2);
            variable.entries.push(entry);
        }
        made
    }
}
