//! Turns Lua values into text, trees and fingerprints, for `print` and the overlay. It only reads the heap.

mod fingerprint;
mod text;
mod tree;

use std::cmp::Ordering;

pub use fingerprint::fingerprint;
pub use text::{Style, Text};
pub use tree::{Variable, Variables};

use super::raw::{Item, Peek};

/// Returns the kind of one of the API's handles, such as "Task". A handle is a table whose fields are the kernel's.
fn handle_kind(value: Peek) -> Option<String> {
    value.metatable().field("__handle").text()
}

/// The first entries of a table.
struct Entries<'heap> {
    /// Numbers come first and then strings, each sorted. Other keys keep the order of `pairs`.
    sorted: Vec<(Peek<'heap>, Peek<'heap>)>,
    /// Whether the table has more.
    is_cut: bool,
}

fn first_entries(table: Peek, most: usize) -> Entries {
    let mut entries = table.entries();
    let mut sorted: Vec<(Peek, Peek)> = entries.by_ref().take(most).collect();
    sorted.sort_by(|(one, _), (other, _)| compare_keys(one.item(), other.item()));
    Entries { sorted, is_cut: entries.next().is_some() }
}

fn compare_keys(one: Item, other: Item) -> Ordering {
    let rank = |key: Item| match key {
        Item::Number(_) => 0,
        Item::Text(_) => 1,
        _ => 2,
    };
    match (one, other) {
        (Item::Number(one), Item::Number(other)) => one.total_cmp(&other),
        (Item::Text(one), Item::Text(other)) => one.cmp(other),
        _ => rank(one).cmp(&rank(other)),
    }
}
