//! Hashes a Lua value with what is inside it, to tell whether it has changed from one tick to the next.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use super::handle_kind;
use crate::script::raw::{Item, Peek};

/// How many levels of tables are looked into.
const MAX_DEPTH: usize = 8;
/// The most entries that are looked at, in all the tables together.
const MAX_ENTRIES: usize = 100_000;

/// Returns a number that changes when the value does. It is comparable only with others from the same heap.
///
/// A table counts by its contents, so a new table that is equal to the old one is no change.
pub fn fingerprint(value: Peek) -> u64 {
    Walk { seen: FxHashSet::default(), entries_left: MAX_ENTRIES }.value(value, MAX_DEPTH)
}

struct Walk {
    seen: FxHashSet<Option<u64>>,
    entries_left: usize,
}

impl Walk {
    /// Each type is hashed with a seed of its own.
    fn value(&mut self, value: Peek, depth: usize) -> u64 {
        match value.item() {
            Item::Nil => 0,
            Item::Bool(value) => hash(&[value.into()], 1),
            Item::Number(number) => hash(&number.to_le_bytes(), 2),
            Item::Vector(vector) => hash(bytemuck::bytes_of(&vector), 3),
            Item::Entity(entity) => hash(&entity.0.to_le_bytes(), 4),
            Item::Text(text) => hash(text, 5),
            Item::Other if value.is_buffer() => hash(value.buffer_bytes(), 6),
            Item::Table if handle_kind(value).is_none() => self.table(value, depth),
            Item::Table | Item::Function | Item::Thread | Item::Other => {
                hash(&value.address().unwrap_or_default().to_le_bytes(), 7)
            }
        }
    }

    /// The entries' hashes are added, so that their order does not matter.
    fn table(&mut self, table: Peek, depth: usize) -> u64 {
        let mut sum: u64 = 8;
        if depth == 0 || !self.seen.insert(table.address()) {
            return sum;
        }
        for (key, value) in table.entries() {
            if self.entries_left == 0 {
                break;
            }
            self.entries_left -= 1;
            let key = self.value(key, depth - 1);
            let value = self.value(value, depth - 1);
            sum = sum.wrapping_add(hash(&value.to_le_bytes(), key));
        }
        sum
    }
}
