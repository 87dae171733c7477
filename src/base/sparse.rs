/// A value for some of the world's slots, packed so that a system can sweep them. The order depends only on the
/// inserts and removes, so it is the same in every run.
#[derive(Clone, Debug)]
pub struct Sparse<T> {
    indices: Vec<u32>,
    slots: Vec<u32>,
    values: Vec<T>,
}

const ABSENT: u32 = u32::MAX;

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { indices: Vec::new(), slots: Vec::new(), values: Vec::new() }
    }
}

impl<T> Sparse<T> {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.values.get(*self.indices.get(slot)? as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.values.get_mut(*self.indices.get(slot)? as usize)
    }

    pub fn insert(&mut self, slot: usize, value: T) {
        if let Some(present) = self.get_mut(slot) {
            *present = value;
            return;
        }
        if self.indices.len() <= slot {
            self.indices.resize(slot + 1, ABSENT);
        }
        self.indices[slot] = self.values.len() as u32;
        self.slots.push(slot as u32);
        self.values.push(value);
    }

    /// The last value takes the place of the one removed.
    #[inline]
    pub fn remove(&mut self, slot: usize) -> Option<T> {
        let index = *self.indices.get(slot).filter(|&&index| index != ABSENT)? as usize;
        self.indices[*self.slots.last()? as usize] = index as u32;
        self.indices[slot] = ABSENT;
        self.slots.swap_remove(index);
        Some(self.values.swap_remove(index))
    }

    /// Inserts or removes.
    #[inline]
    pub fn set(&mut self, slot: usize, value: Option<T>) {
        match value {
            Some(value) => self.insert(slot, value),
            None => drop(self.remove(slot)),
        }
    }

    /// The slot that is cheapest to remove.
    pub fn last_slot(&self) -> Option<usize> {
        self.slots.last().map(|&slot| slot as usize)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.slots.iter().map(|&slot| slot as usize).zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        self.slots.iter().map(|&slot| slot as usize).zip(&mut self.values)
    }
}
