//! Follows the removal of an object from a list that play has already taken it from.
//!
//! An ECS queues the entities of `init`, and files them in its lists and sets in the first tick. Such an object is
//! taken out of all of those. Any other, such as a card that has been drawn, is play's to keep.

use rustc_hash::{FxHashMap, FxHashSet};

use super::merge::Merge;
use super::naming::name_place;
use super::selections::hooks_of;
use super::slots::{Slot, list_index, list_of};
use crate::script::graph::{Id, Object, Role, Value};

/// An object of ours that the edit has removed from a list.
pub struct Withdrawal {
    pub object: Id,
    /// Where it was, in a list of theirs.
    pub place: (Id, Slot),
    /// Whether play has taken all the items of that list.
    pub was_queued: bool,
}

impl Merge<'_> {
    /// Returns the hooks that have not run for what it removes.
    pub fn withdraw_objects(&mut self) -> Vec<String> {
        let withdrawals = std::mem::take(&mut self.withdrawals);
        if withdrawals.is_empty() {
            return Vec::new();
        }
        let tables: Vec<Id> = self.ours.ids().filter(|id| self.ours.role(*id) == Role::Plain).collect();
        let is_weak = |table: Id| {
            let metatable = self.ours.table(table).and_then(|table| table.metatable.id());
            metatable.is_some_and(|metatable| *self.ours.field(metatable, "__mode") != Value::Nil)
        };
        let sets = tables.iter().filter(|table| !is_weak(**table));
        let keys: FxHashSet<Id> =
            sets.flat_map(|set| self.ours.entries(*set)).filter_map(|(key, _)| key.id()).collect();
        let is_filed = |withdrawal: &&Withdrawal| withdrawal.was_queued && keys.contains(&withdrawal.object);
        let gone: FxHashSet<Value> = withdrawals.iter().filter(is_filed).map(|one| Value::Object(one.object)).collect();
        let kept = withdrawals.iter().filter(|withdrawal| !gone.contains(&Value::Object(withdrawal.object)));
        self.conflicts.extend(kept.map(|withdrawal| withdrawal.place.clone()));

        let shrunk: FxHashMap<Id, [usize; 2]> =
            tables.iter().filter_map(|table| Some((*table, self.take_out(*table, &gone)?))).collect();
        let mut missed_hooks = Vec::new();
        for holder in tables {
            let lists = self.ours.members(&Value::Object(holder)).chain([holder]).collect::<Vec<_>>();
            for lengths in lists.iter().filter_map(|list| shrunk.get(list)) {
                self.correct_count(holder, *lengths);
                let hooks = hooks_of(self.ours, holder).filter(|hook| !hook.is_for_joining);
                let names = hooks.map(|hook| name_place(self.ours, holder, &hook.key));
                missed_hooks.extend(names.map(|name| format!("{name}, which has not run for what has left")));
            }
        }
        missed_hooks
    }

    /// Removes objects from a table's items and keys. If it had any as an item, returns its old length and its new one.
    fn take_out(&mut self, table: Id, gone: &FxHashSet<Value>) -> Option<[usize; 2]> {
        if !self.ours.entries(table).iter().any(|(key, value)| gone.contains(key) || gone.contains(value)) {
            return None;
        }
        let old_items = list_of(self.ours, table);
        let items: Vec<Value> = old_items.iter().filter(|item| !gone.contains(item)).cloned().collect();
        let lengths = [old_items.len(), items.len()];
        let Object::Table(table) = self.ours.edit(table) else { return None };

        // A table may map each object to its position in a list.
        let positions = table.entries.iter().filter(|(key, _)| key.id().is_some()).map(|(_, value)| list_index(value));
        let mut positions: Vec<Option<usize>> = positions.collect();
        positions.sort_unstable();
        let has_positions = positions.iter().enumerate().all(|(index, position)| *position == Some(index));
        let freed = table.entries.iter().filter(|(key, _)| has_positions && gone.contains(key));
        let mut freed: Vec<usize> = freed.filter_map(|(_, value)| list_index(value)).collect();
        freed.sort_unstable();

        table.entries.retain(|(key, _)| !gone.contains(key) && list_index(key).is_none_or(|index| index >= lengths[0]));
        for (_, value) in table.entries.iter_mut().filter(|(key, _)| has_positions && key.id().is_some()) {
            let index = list_index(value).unwrap_or_default();
            *value = Value::number((index + 1 - freed.partition_point(|other| *other < index)) as f64);
        }
        table
            .entries
            .splice(..0, items.into_iter().zip(1..).map(|(item, key): (_, u32)| (Value::number(key.into()), item)));
        (lengths[0] != lengths[1]).then_some(lengths)
    }

    /// Corrects the fields in which a table keeps the length of a list.
    fn correct_count(&mut self, holder: Id, lengths: [usize; 2]) {
        let [old, new] = lengths.map(|length| Value::number(length as f64));
        let is_count = |name: &str| name.to_lowercase().ends_with("count") || matches!(name, "size" | "n");
        let fields = self
            .ours
            .entries(holder)
            .iter()
            .filter(|(key, value)| *value == old && key.as_text().is_some_and(is_count));
        for key in fields.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.ours.set(holder, key, new.clone());
        }
    }
}
