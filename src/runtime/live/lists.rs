//! Merges the items of a list, which both the edit and play may have added to, removed from or reordered.

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{align, hash};
use super::merge::{Merge, Triple};
use super::slots::{Slot, list_index, list_of};
use super::tables::Fields;
use super::withdrawals::Withdrawal;
use crate::script::graph::{Graph, Value};

impl Merge<'_> {
    /// Merges the items of a table into `fields`. Returns how many keys, from 1 up, it has dealt with. That is 0 if
    /// nothing has shifted, so that each item can be merged under its key like any other field.
    pub(super) fn merge_list(&mut self, triple: Triple, fields: &mut Fields) -> usize {
        let base = list_of(self.base, triple.base);
        let theirs = list_of(self.theirs, triple.theirs);
        let ours = list_of(self.ours, triple.ours);
        let is_fixed = base.len() == theirs.len() && base.len() == ours.len() && !are_distinct_names(&base);
        let in_theirs =
            follow(&base.iter().map(|item| self.base_in_theirs(item)).collect::<Vec<_>>(), &theirs, is_fixed);
        let in_ours = follow(&base.iter().map(|item| self.base_in_ours(item)).collect::<Vec<_>>(), &ours, is_fixed);

        let stays = |positions: &[Option<usize>]| positions.iter().enumerate().all(|(old, new)| *new == Some(old));
        let is_unedited =
            base.len() == theirs.len() && base.iter().zip(&theirs).all(|(old, new)| self.is_same(old, new));
        let is_in_place = base.len() == theirs.len() && stays(&in_theirs) && stays(&in_ours);
        // A table with gaps maps numbers to values, and is no list.
        let has_gaps = |graph: &Graph, id, length: usize| {
            graph.entries(id).iter().filter(|(key, _)| list_index(key).is_some()).count() > length
        };
        let is_sparse = has_gaps(self.base, triple.base, base.len())
            || has_gaps(self.theirs, triple.theirs, theirs.len())
            || has_gaps(self.ours, triple.ours, ours.len());
        if is_unedited || is_in_place || is_sparse {
            return 0;
        }

        let merged = self.merged_items(triple, [&base, &theirs, &ours], &in_theirs, &in_ours);
        let length = merged.len().max(base.len()).max(theirs.len()).max(ours.len());
        for index in 0..length {
            fields.set(Value::number((index + 1) as f64), merged.get(index).cloned().unwrap_or_default());
        }
        length
    }

    /// `in_theirs` and `in_ours` say where each item of the base has gone.
    fn merged_items(
        &mut self,
        triple: Triple,
        [base, theirs, ours]: [&[Value]; 3],
        in_theirs: &[Option<usize>],
        in_ours: &[Option<usize>],
    ) -> Vec<Value> {
        // The items of ours in its order, each with its position in theirs. One that the edit has removed becomes nil.
        let mut items: Vec<(Value, Option<usize>)> = ours.iter().map(|item| (item.clone(), None)).collect();
        let was_queued = in_ours.iter().all(Option::is_none);
        for (index, old) in base.iter().enumerate() {
            let edited = in_theirs[index].map_or(&Value::Nil, |position| &theirs[position]);
            let slot = Slot::Field(Value::number((in_theirs[index].unwrap_or(index) + 1) as f64));
            match in_ours[index] {
                Some(position) => {
                    items[position] =
                        (self.merged(triple.theirs, &slot, [old, edited, &ours[position]]), in_theirs[index]);
                }
                // Play has used this item up. That stands, but an edit to it must not go unmentioned.
                None if *edited != Value::Nil && !self.is_same(old, edited) => {
                    self.conflicts.push((triple.theirs, slot))
                }
                None => {
                    let removed =
                        old.id().filter(|id| self.base.table(*id).is_some() && self.matching.newer[*id].is_none());
                    if let Some(object) = removed.and_then(|id| self.base_links[id]) {
                        self.withdrawals.push(Withdrawal { object, place: (triple.theirs, slot), was_queued });
                    }
                }
            }
        }
        // The edit's order holds, unless play has chosen one of its own.
        if in_ours.iter().flatten().is_sorted() {
            let mut sorted: Vec<_> = items.iter().filter(|item| item.1.is_some()).cloned().collect();
            sorted.sort_by_key(|item| item.1);
            for (item, next) in items.iter_mut().filter(|item| item.1.is_some()).zip(sorted) {
                *item = next;
            }
        }

        // Each new item goes after the nearest one before it in theirs that is still there, unless ours has it too.
        let mut own: FxHashMap<Value, usize> = FxHashMap::default();
        for (item, _) in items.iter().filter(|item| item.1.is_none()) {
            *own.entry(item.clone()).or_default() += 1;
        }
        let old_positions: FxHashSet<usize> = in_theirs.iter().flatten().copied().collect();
        let kept_positions: FxHashSet<usize> = items.iter().filter_map(|item| item.1).collect();
        let mut added: FxHashMap<Option<usize>, Vec<Value>> = FxHashMap::default();
        let mut previous = None;
        for (position, item) in theirs.iter().enumerate() {
            if kept_positions.contains(&position) {
                previous = Some(position);
            } else if !old_positions.contains(&position) {
                let item = self.resolve(item);
                let is_same_item = has_identity(&item) || theirs.len() == ours.len();
                match own.get_mut(&item) {
                    Some(count @ 1..) if is_same_item => *count -= 1,
                    _ => added.entry(previous).or_default().push(item),
                }
            }
        }

        let mut merged = added.remove(&None).unwrap_or_default();
        for (item, position) in items {
            merged.push(item);
            merged.extend(added.remove(&position).unwrap_or_default());
        }
        merged.retain(|item| *item != Value::Nil);
        merged
    }
}

/// Whether each item is a string that no other is, like the cards of a deck.
fn are_distinct_names(items: &[Value]) -> bool {
    let mut seen = FxHashSet::default();
    items.iter().all(|item| matches!(item, Value::Text(_)) && seen.insert(item))
}

fn has_identity(value: &Value) -> bool {
    matches!(value, Value::Object(_) | Value::Entity(_))
}

/// Returns where each old item stands in a new list. An old item is `None` if it no longer exists.
///
/// An item is found wherever it has gone, or else a plain value is taken to have become the one in its place. If the
/// list `is_fixed` in length, as a grid is, plain values never move.
fn follow(old: &[Option<Value>], new: &[Value], is_fixed: bool) -> Vec<Option<usize>> {
    let places = if is_fixed {
        (0..old.len()).map(Some).collect()
    } else {
        let old_hashes: Vec<u64> = old.iter().map(|item| hash(item.as_ref())).collect();
        align(&old_hashes, &new.iter().map(|item| hash(Some(item))).collect::<Vec<_>>())
    };
    let unmoved =
        |(item, place): (&Option<Value>, &Option<usize>)| place.filter(|index| item.as_ref() == Some(&new[*index]));
    let mut positions: Vec<Option<usize>> = old.iter().zip(&places).map(unmoved).collect();
    let mut is_taken = vec![false; new.len()];
    for index in positions.iter().flatten() {
        is_taken[*index] = true;
    }

    let mut free: FxHashMap<&Value, Vec<usize>> = FxHashMap::default();
    for (index, item) in new.iter().enumerate().rev() {
        if !is_taken[index] && (has_identity(item) || !is_fixed) {
            free.entry(item).or_default().push(index);
        }
    }
    for (item, position) in old.iter().zip(&mut positions).filter(|(_, position)| position.is_none()) {
        *position = item.as_ref().and_then(|item| free.get_mut(item)?.pop());
        if let Some(index) = position {
            is_taken[*index] = true;
        }
    }

    for ((item, place), position) in old.iter().zip(places).zip(&mut positions) {
        if position.is_none() && item.as_ref().is_some_and(|item| !has_identity(item)) {
            *position = place.filter(|index| !is_taken[*index] && !has_identity(&new[*index]));
        }
    }
    positions
}
