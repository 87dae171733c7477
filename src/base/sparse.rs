//! A sparse set: the storage for components that only some entities have.

use super::impl_state;

/// A map from slots to values. A *slot* is a small index, usually that of an entity in the world. The values are packed
/// together, so that a system can iterate over them quickly.
///
/// The order of iteration depends only on the history of inserts and removes, so it is the same in every run.
#[derive(Clone, Debug)]
pub struct Sparse<T> {
    /// For each slot, the index of its value in `values`, or `ABSENT`.
    indices: Vec<u32>,
    /// For each of `values`, the slot that it belongs to.
    slots: Vec<u32>,
    values: Vec<T>,
}

impl_state!(Sparse<T> { indices, slots, values });

/// The index of a slot that has no value. It is always past the end of `values`, so `get` needs no test for it.
const ABSENT: u32 = u32::MAX;

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { indices: Vec::new(), slots: Vec::new(), values: Vec::new() }
    }
}

impl<T> Sparse<T> {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&T> {
        let index = *self.indices.get(slot)?;
        self.values.get(index as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        let index = *self.indices.get(slot)?;
        self.values.get_mut(index as usize)
    }

    /// Gives a slot a value, replacing any that it had.
    pub fn insert(&mut self, slot: usize, value: T) {
        if let Some(existing) = self.get_mut(slot) {
            *existing = value;
            return;
        }

        if self.indices.len() <= slot {
            self.indices.resize(slot + 1, ABSENT);
        }
        self.indices[slot] = self.values.len() as u32;
        self.slots.push(slot as u32);
        self.values.push(value);
    }

    /// Removes a slot's value and returns it. The last value moves into the gap, which changes the order of iteration.
    #[inline]
    pub fn remove(&mut self, slot: usize) -> Option<T> {
        let index = *self.indices.get(slot)?;
        if index == ABSENT {
            return None;
        }

        // The last value takes over the index. `slot` may itself be the last slot, so `ABSENT` must be written second.
        let last_slot = self.last_slot()?;
        self.indices[last_slot] = index;
        self.indices[slot] = ABSENT;

        self.slots.swap_remove(index as usize);
        Some(self.values.swap_remove(index as usize))
    }

    /// Inserts the value if it is `Some`, and removes the slot's value if it is `None`.
    #[inline]
    pub fn set(&mut self, slot: usize, value: Option<T>) {
        if let Some(value) = value {
            self.insert(slot, value);
        } else {
            self.remove(slot);
        }
    }

    /// Returns the slot that comes last in iteration. Removing it moves no other value.
    #[inline]
    pub fn last_slot(&self) -> Option<usize> {
        self.slots.last().map(|&slot| slot as usize)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Iterates over `(slot, value)` pairs.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.slots.iter().map(|&slot| slot as usize).zip(&self.values)
    }

    /// Iterates over `(slot, value)` pairs.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        self.slots.iter().map(|&slot| slot as usize).zip(&mut self.values)
    }
}
