use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::World;
use crate::base::{Entity, Name};
use crate::scene::Tags;

/// Entities in the order of creation. Leaving only marks an entry, so that a crowd can churn at constant cost.
#[derive(Default)]
pub(super) struct Members {
    entries: VecDeque<(u64, Option<Entity>)>,
    live: usize,
}

impl Members {
    pub fn insert(&mut self, serial: u64, entity: Entity) {
        self.live += 1;
        if self.entries.back().is_none_or(|(last, _)| *last < serial) {
            return self.entries.push_back((serial, Some(entity)));
        }
        match self.entries.binary_search_by_key(&serial, |(serial, _)| *serial) {
            Ok(at) => self.entries[at].1 = Some(entity),
            Err(at) => self.entries.insert(at, (serial, Some(entity))),
        }
    }

    pub fn remove(&mut self, serial: u64) {
        let oldest = self.entries.front().is_some_and(|(first, _)| *first == serial).then_some(0);
        let Some(at) = oldest.or_else(|| self.entries.binary_search_by_key(&serial, |(serial, _)| *serial).ok()) else {
            return;
        };
        self.live -= usize::from(self.entries[at].1.take().is_some());
        while self.entries.front().is_some_and(|(_, entity)| entity.is_none()) {
            self.entries.pop_front();
        }
        // The spare room is used up first, so that a steady crowd never makes the list grow.
        if self.entries.len() > 2 * self.live + 8 {
            self.entries.retain(|(_, entity)| entity.is_some());
        }
    }

    pub fn reserve(&mut self, count: usize) {
        self.entries.reserve(2 * count + 10);
    }

    pub fn len(&self) -> usize {
        self.live
    }

    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.entries.iter().filter_map(|(_, entity)| *entity)
    }
}

/// The entities that have each name, or each tag.
#[derive(Default)]
pub(super) struct Index {
    groups: FxHashMap<Name, Members>,
    /// Empty groups are kept for reuse until there are this many groups in all.
    sweep_at: usize,
}

impl Index {
    fn insert(&mut self, key: &Name, serial: u64, entity: Entity) {
        if let Some(group) = self.groups.get_mut(key) {
            return group.insert(serial, entity);
        }
        if self.groups.len() >= self.sweep_at {
            self.groups.retain(|_, group| group.len() > 0);
            self.sweep_at = 2 * self.groups.len() + 256;
        }
        self.groups.entry(key.clone()).or_default().insert(serial, entity);
    }

    fn remove(&mut self, key: &Name, serial: u64) {
        if let Some(group) = self.groups.get_mut(key) {
            group.remove(serial);
        }
    }
}

impl World {
    /// The oldest living entity with a name.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.by_name.groups.get(name)?.iter().next()
    }

    /// In the order of creation.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = Entity> {
        self.by_tag.groups.get(tag).into_iter().flat_map(Members::iter)
    }

    pub fn count_tagged(&self, tag: &str) -> usize {
        self.by_tag.groups.get(tag).map_or(0, Members::len)
    }

    pub fn set_labels(&mut self, entity: Entity, name: Option<Name>, tags: Tags) {
        self.unlist(entity);
        let details = &mut self.details[entity.slot()];
        (details.name, details.tags) = (name, tags);
        self.list(entity);
        self.touch(entity.slot());
    }

    #[inline]
    pub(super) fn list(&mut self, entity: Entity) {
        let details = &self.details[entity.slot()];
        details.name.iter().for_each(|name| self.by_name.insert(name, details.serial, entity));
        details.tags.names().iter().for_each(|tag| self.by_tag.insert(tag, details.serial, entity));
    }

    #[inline]
    pub(super) fn unlist(&mut self, entity: Entity) {
        let details = &self.details[entity.slot()];
        details.name.iter().for_each(|name| self.by_name.remove(name, details.serial));
        details.tags.names().iter().for_each(|tag| self.by_tag.remove(tag, details.serial));
    }
}
