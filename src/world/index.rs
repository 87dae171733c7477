//! Finds entities by name or by tag, in the order of their creation, without a scan of the world.
//!
//! An entity's *serial* is its number in the order of creation. The lists here are sorted by it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::World;
use crate::base::{Entity, Name, impl_state};
use crate::scene::Tags;

/// An `EntityList` is compacted once its tombstones outnumber its entities by more than this.
const SPARE_TOMBSTONES: usize = 8;
/// An `Index` drops its empty lists from time to time. It takes at least this many new keys before doing so again.
const KEYS_BETWEEN_PRUNINGS: usize = 256;
/// An `Index` frees the spare room of its lists from time to time, so that tags which were once on many entities cannot
/// pile up memory. It takes this many removals, and one more for each list, before doing so again.
const REMOVALS_BETWEEN_TRIMS: usize = 1 << 20;

/// A set of entities, sorted by serial number: those with one name, with one tag, or in one pool.
///
/// Removing an entity leaves a tombstone and shifts nothing, so spawning and destroying stay cheap in a large set.
#[derive(Clone, Default)]
pub(super) struct EntityList {
    entries: VecDeque<ListEntry>,
    /// The number of entries that are not tombstones.
    len: usize,
}

impl_state!(EntityList { entries, len });

#[derive(Clone)]
struct ListEntry {
    serial: u64,
    /// `None` makes this entry a tombstone.
    entity: Option<Entity>,
}

impl_state!(ListEntry { serial, entity });

impl EntityList {
    /// Adds an entity that is not in the list.
    pub fn insert(&mut self, serial: u64, entity: Entity) {
        self.len += 1;
        let entry = ListEntry { serial, entity: Some(entity) };

        let is_newest = self.entries.back().is_none_or(|last| last.serial < serial);
        if is_newest {
            self.entries.push_back(entry);
            return;
        }
        match self.search(serial) {
            Ok(tombstone) => self.entries[tombstone] = entry,
            Err(index) => self.entries.insert(index, entry),
        }
    }

    /// Removes the entity with this serial number, if the list has it.
    pub fn remove(&mut self, serial: u64) {
        // Entities such as bullets are mostly removed oldest first, which needs no search.
        let is_oldest = self.entries.front().is_some_and(|first| first.serial == serial);
        let found = if is_oldest { Ok(0) } else { self.search(serial) };
        let Ok(index) = found else { return };

        if self.entries[index].entity.take().is_some() {
            self.len -= 1;
        }
        self.compact();
    }

    fn search(&self, serial: u64) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&serial, |entry| entry.serial)
    }

    /// Drops the tombstones at the front, and all the others too if they are many.
    fn compact(&mut self) {
        while self.entries.front().is_some_and(|first| first.entity.is_none()) {
            self.entries.pop_front();
        }
        if self.entries.len() > Self::max_entries(self.len) {
            self.entries.retain(|entry| entry.entity.is_some());
        }
    }

    /// Returns the most entries, tombstones included, that `compact` leaves in a list of `len` entities.
    fn max_entries(len: usize) -> usize {
        2 * len + SPARE_TOMBSTONES
    }

    /// Reserves enough room that the list never allocates while it has up to `len` entities.
    pub fn reserve(&mut self, len: usize) {
        // A list can be slightly past `max_entries` before it is next compacted.
        self.entries.reserve(Self::max_entries(len + 1));
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Iterates over the entities, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.entries.iter().filter_map(|entry| entry.entity)
    }
}

/// Maps each name, or each tag, to the living entities that have it.
#[derive(Clone, Default)]
pub(super) struct Index {
    lists: FxHashMap<Name, EntityList>,
    /// The number of lists at which the empty ones are dropped. Until then they are kept, to reuse their memory.
    prune_threshold: usize,
    removals_since_trim: usize,
}

impl_state!(Index { lists, prune_threshold, removals_since_trim });

impl Index {
    fn insert(&mut self, key: &Name, serial: u64, entity: Entity) {
        if let Some(list) = self.lists.get_mut(key) {
            list.insert(serial, entity);
            return;
        }

        if self.lists.len() >= self.prune_threshold {
            self.lists.retain(|_, list| list.len() > 0);
            self.prune_threshold = 2 * self.lists.len() + KEYS_BETWEEN_PRUNINGS;
        }
        self.lists.entry(key.clone()).or_default().insert(serial, entity);
    }

    fn remove(&mut self, key: &Name, serial: u64) {
        if let Some(list) = self.lists.get_mut(key) {
            list.remove(serial);
        }

        self.removals_since_trim += 1;
        if self.removals_since_trim > REMOVALS_BETWEEN_TRIMS + self.lists.len() {
            self.removals_since_trim = 0;
            for list in self.lists.values_mut() {
                list.entries.shrink_to(EntityList::max_entries(list.len));
            }
        }
    }
}

impl World {
    /// Returns the oldest living entity that has this name.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.by_name.lists.get(name)?.iter().next()
    }

    /// Iterates over the living entities that have this tag, oldest first.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = Entity> {
        self.by_tag.lists.get(tag).into_iter().flat_map(EntityList::iter)
    }

    pub fn count_tagged(&self, tag: &str) -> usize {
        self.by_tag.lists.get(tag).map_or(0, EntityList::len)
    }

    /// Replaces the entity's name and tags.
    pub fn set_labels(&mut self, entity: Entity, name: Option<Name>, tags: Tags) {
        self.remove_from_indices(entity);
        self.change_metadata(entity.slot(), |metadata| {
            metadata.name = name;
            metadata.tags = tags;
        });
        self.add_to_indices(entity);

        // Physics must be told, because colliders ignore each other by tag.
        self.mark_moved(entity.slot());
    }

    #[inline]
    pub(super) fn add_to_indices(&mut self, entity: Entity) {
        let metadata = &self.metadata[entity.slot()];
        if let Some(name) = &metadata.name {
            self.by_name.insert(name, metadata.serial, entity);
        }
        for tag in metadata.tags.names() {
            self.by_tag.insert(tag, metadata.serial, entity);
        }
    }

    #[inline]
    pub(super) fn remove_from_indices(&mut self, entity: Entity) {
        let metadata = &self.metadata[entity.slot()];
        if let Some(name) = &metadata.name {
            self.by_name.remove(name, metadata.serial);
        }
        for tag in metadata.tags.names() {
            self.by_tag.remove(tag, metadata.serial);
        }
    }
}
