//! Three-way merges: which older entity a newer one continues, and what an edit changes in a living one.

use std::collections::{BTreeSet, VecDeque};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::data::{Entry, Field, Reader, Value};
use crate::scene::{Blueprint, Fields};

struct Pairing<'a> {
    older: &'a [Rc<Blueprint>],
    newer: &'a [Rc<Blueprint>],
    /// Beside `newer`.
    pairs: Vec<Option<usize>>,
    /// Beside `older`.
    taken: Vec<bool>,
}

impl Pairing<'_> {
    /// How many with one key are tried for each entity, so that a crowd on one spot stays cheap.
    const TRIES: usize = 16;

    /// Pairs, in order, those that are still single, have the same key, and `fit`.
    fn pass<K: Hash + Eq>(&mut self, key: impl Fn(&Blueprint) -> Option<K>, fit: impl Fn(&Fields, &Fields) -> bool) {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (at, old) in self.older.iter().enumerate().filter(|(at, _)| !self.taken[*at]) {
            if let Some(key) = key(old) {
                waiting.entry(key).or_default().push_back(at);
            }
        }
        for (new, pair) in self.newer.iter().zip(&mut self.pairs).filter(|(_, pair)| pair.is_none()) {
            let Some(queue) = key(new).and_then(|key| waiting.get_mut(&key)) else { continue };
            let found = queue.iter().take(Self::TRIES).position(|&at| fit(&self.older[at].fields, &new.fields));
            if let Some(at) = found.and_then(|found| queue.remove(found)) {
                (*pair, self.taken[at]) = (Some(at), true);
            }
        }
    }
}

/// For each newer entity, the older one that it continues: by being unchanged, by name and position, by name, by
/// all but its name, and last, among those with no name, by prefab.
pub fn pair(older: &[Rc<Blueprint>], newer: &[Rc<Blueprint>]) -> Vec<Option<usize>> {
    let mut pairing = Pairing { older, newer, pairs: vec![None; newer.len()], taken: vec![false; older.len()] };
    let placed =
        |entity: &Blueprint| Some((entity.fields.name.clone(), entity.fields.position.to_array().map(f32::to_bits)));
    pairing.pass(placed, |old, new| old == new);
    pairing.pass(placed, |_, _| true);
    pairing.pass(|entity| entity.fields.name.clone(), |_, _| true);
    let is_renamed = |old: &Fields, new: &Fields| *old == Fields { name: old.name.clone(), ..new.clone() };
    pairing.pass(|entity| Some(entity.fields.position.to_array().map(f32::to_bits)), is_renamed);
    pairing.pass(|entity| entity.fields.name.is_none().then(|| entity.prefab.clone()), |_, _| true);
    pairing.pairs
}

fn value_of<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Value> {
    entries.iter().find(|entry| entry.name() == name).map(|entry| &entry.value.value)
}

pub fn changed_names(before: &[Entry], after: &[Entry]) -> Vec<Name> {
    let names: BTreeSet<&str> = before.iter().chain(after).map(Entry::name).collect();
    names.into_iter().filter(|name| value_of(before, name) != value_of(after, name)).map(Name::from).collect()
}

/// `present`, with what changed from `before` to `after`. With `keeps_own`, a value that is no longer `before` stays.
pub fn merge(before: &Value, after: &Value, present: &Value, keeps_own: bool) -> Value {
    let (Value::Map(before), Value::Map(after), Value::Map(present)) = (before, after, present) else {
        let stays = before == after || keeps_own && present != before;
        return if stays { present.clone() } else { after.clone() };
    };
    let nil = Value::Nil;
    let merged = |name: &str| {
        let [before, after, present] = [before, after, present].map(|entries| value_of(entries, name).unwrap_or(&nil));
        Entry::new(name, merge(before, after, present, keeps_own))
    };
    let names: BTreeSet<&str> = after.iter().chain(present).map(Entry::name).collect();
    Value::Map(names.into_iter().map(merged).filter(|entry| entry.value.value != Value::Nil).collect())
}

pub fn merge_fields(before: &Fields, after: &Fields, present: &Fields, keeps_own: bool) -> Fields {
    let (mut merged, value) = (Fields::default(), merge(&before.write(), &after.write(), &present.write(), keeps_own));
    merged.read_over(&value.into(), &mut Reader::default(), &[]);
    // Tags that play has added stay, and props keep their places for messages.
    let kept = present.tags.names().iter().filter(|tag| !before.tags.has(tag) || after.tags.has(tag));
    let tags = kept.chain(after.tags.names().iter().filter(|tag| !before.tags.has(tag)));
    merged.tags = Default::default();
    _ = merged.tags.read(&tags.cloned().collect::<Vec<_>>().write().into(), &mut Reader::default());
    let placed = |prop: &Entry| after.props().iter().find(|written| *written == prop).unwrap_or(prop).clone();
    merged.props = merged.props.map(|props| Rc::new(props.iter().map(placed).collect()));
    if before.position != after.position && !keeps_own {
        merged.look_at = after.look_at;
    } else if before.look_at.is_some() && after.look_at.is_none() && !keeps_own {
        merged.rotation = after.rotation;
    }
    merged
}
