//! The handle by which Rust code and scripts refer to an entity. The entity's data is in `world`.

use serde::{Deserialize, Serialize};

use super::limits;

/// A handle to an entity. It is a plain value, so a stale one is safe and a table keyed by handles iterates in the
/// same order in every process.
///
/// | Bits | Part | Meaning |
/// |---|---|---|
/// | 0 to 19 | slot | the index into the world's columns |
/// | 20 to 51 | generation | how many entities the slot has held in this scene |
/// | 52 to 63 | epoch | a count of scene loads |
///
/// Luau hashes only the low 32 bits, so a table's order does not depend on which scenes came before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Entity(pub u64);

const SLOT_BITS: u32 = 20;
const SLOT_MASK: u64 = (1 << SLOT_BITS) - 1;
const EPOCH_SHIFT: u32 = 52;
/// Selects the slot and the generation, which together are the entity's id.
const ID_MASK: u64 = (1 << EPOCH_SHIFT) - 1;

const _: () = assert!(limits::ENTITIES < 1 << SLOT_BITS);

impl Entity {
    /// Returns the handle of generation 0, which stands for a slot that has held no entity yet.
    pub fn first(slot: usize, epoch: u32) -> Self {
        Self((u64::from(epoch) << EPOCH_SHIFT) | slot as u64)
    }

    /// Returns the entity's index into the world's columns.
    #[inline]
    pub fn slot(self) -> usize {
        (self.0 & SLOT_MASK) as usize
    }

    /// Returns how many entities the slot has held in this scene, counting this one.
    pub fn generation(self) -> u64 {
        self.id() >> SLOT_BITS
    }

    /// Returns the handle of the next entity to use the same slot.
    pub fn next_generation(self) -> Self {
        let epoch_bits = self.0 & !ID_MASK;
        let next_id = (self.id() + (1 << SLOT_BITS)) & ID_MASK;
        Self(epoch_bits | next_id)
    }

    /// Returns the handle without its epoch. It is unique within the scene, and the same in every run and replay.
    pub fn id(self) -> u64 {
        self.0 & ID_MASK
    }
}
