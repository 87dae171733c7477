//! Measures how alike two things are, and pairs the items of two lists by that.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Two lists are compared item by item, or by a diff, only if the product of their lengths is at most this.
const MOST_COMPARISONS: usize = 250_000;

/// A hasher whose results are the same on every system, as an edit must have the same effect wherever it is replayed.
#[derive(Default)]
struct PortableHasher(u64);

impl Hasher for PortableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64_with_seed(bytes, self.0);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = PortableHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Combines two hashes.
pub fn mix(one: u64, other: u64) -> u64 {
    xxh3_64_with_seed(&other.to_le_bytes(), one)
}

/// Returns the share of their features that two things have in common, from 0 to 1.
pub fn overlap(one: &[u64], other: &[u64]) -> f32 {
    let mut unused: FxHashMap<u64, usize> = FxHashMap::default();
    for feature in one {
        *unused.entry(*feature).or_default() += 1;
    }
    let mut shared = 0;
    for feature in other {
        if let Some(count @ 1..) = unused.get_mut(feature) {
            *count -= 1;
            shared += 2;
        }
    }
    if one.is_empty() && other.is_empty() { 1.0 } else { shared as f32 / (one.len() + other.len()) as f32 }
}

/// Returns, for each old item, the position of the new one that it has become: an equal one, or else the one that has
/// taken its place. The positions ascend.
pub fn align<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(old, new)| old == new).count();
    let (old_len, new_len) = (old.len() - start - end, new.len() - start - end);

    let operations = if old_len.saturating_mul(new_len) <= MOST_COMPARISONS * 100 {
        similar::capture_diff_slices(Algorithm::Myers, &old[start..][..old_len], &new[start..][..new_len])
    } else {
        vec![DiffOp::Replace { old_index: 0, old_len, new_index: 0, new_len }]
    };
    let mut positions: Vec<Option<usize>> = (0..start).map(Some).collect();
    positions.resize(start + old_len, None);
    positions.extend((new.len() - end..new.len()).map(Some));
    for operation in operations {
        for (old, new) in operation.old_range().zip(operation.new_range()) {
            positions[start + old] = Some(start + new);
        }
    }
    positions
}

/// Pairs old items with new ones, in passes that go from the surest sign to the weakest.
pub struct Pairing<T> {
    /// The items that are still single.
    pub old: Vec<T>,
    pub new: Vec<T>,
    pub pairs: Vec<(T, T)>,
}

impl<T: Clone> Pairing<T> {
    /// How many items with one key are tried for each partner, so that a crowd with the same key stays cheap.
    const TRIES: usize = 16;

    pub fn new(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Self {
        Self { old: old.into_iter().collect(), new: new.into_iter().collect(), pairs: Vec::new() }
    }

    /// Pairs, in order, the items that have the same key and `fit`.
    pub fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&T) -> Option<K>, fit: impl Fn(&T, &T) -> bool) {
        self.by_keys(&key, &key, fit);
    }

    /// Does what `by_key` does, with one way to find the key of an old item and another for a new one.
    pub fn by_keys<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(&T) -> Option<K>,
        new_key: impl Fn(&T) -> Option<K>,
        fit: impl Fn(&T, &T) -> bool,
    ) {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (index, old) in self.old.iter().enumerate() {
            if let Some(key) = old_key(old) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        let mut found = Vec::new();
        for (index, new) in self.new.iter().enumerate() {
            let Some(queue) = new_key(new).and_then(|key| waiting.get_mut(&key)) else { continue };
            let turn = queue.iter().take(Self::TRIES).position(|old| fit(&self.old[*old], new));
            found.extend(turn.and_then(|turn| queue.remove(turn)).map(|old| (old, index)));
        }
        self.take(found);
    }

    /// Pairs the items whose `score` is at least `least`, best first. Of equal scores, the nearest in order wins.
    pub fn by_score(&mut self, least: f32, score: impl Fn(&T, &T) -> f32) {
        if self.old.len().saturating_mul(self.new.len()) > MOST_COMPARISONS {
            return;
        }
        let mut scored = Vec::new();
        for (old_index, old) in self.old.iter().enumerate() {
            let scores = self.new.iter().enumerate().map(|(new_index, new)| (score(old, new), old_index, new_index));
            scored.extend(scores.filter(|(score, ..)| *score >= least));
        }
        scored.sort_by(|one, other| {
            other.0.total_cmp(&one.0).then(one.1.abs_diff(one.2).cmp(&other.1.abs_diff(other.2)))
        });
        self.take(scored.into_iter().map(|(_, old, new)| (old, new)));
    }

    /// Pairs what is left in order, where it `fit`s, if as many are left on one side as on the other.
    pub fn by_order(&mut self, fit: impl Fn(&T, &T) -> bool) {
        if self.old.len() == self.new.len() {
            let fitting = (0..self.old.len()).filter(|index| fit(&self.old[*index], &self.new[*index]));
            self.take(fitting.map(|index| (index, index)).collect::<Vec<_>>());
        }
    }

    /// Pairs the items at these positions, unless one of them has been taken by an earlier pair.
    fn take(&mut self, positions: impl IntoIterator<Item = (usize, usize)>) {
        let mut old: Vec<Option<T>> = self.old.drain(..).map(Some).collect();
        let mut new: Vec<Option<T>> = self.new.drain(..).map(Some).collect();
        for (old_index, new_index) in positions {
            if old[old_index].is_some() && new[new_index].is_some() {
                self.pairs.extend(old[old_index].take().zip(new[new_index].take()));
            }
        }
        self.old.extend(old.into_iter().flatten());
        self.new.extend(new.into_iter().flatten());
    }
}
