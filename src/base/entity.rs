use serde::{Deserialize, Serialize};

/// A handle to an entity. It is a plain value, so a stale one is safe and a table keyed by handles iterates in the
/// same order in every process.
///
/// From the low bits up: the slot, the slot's generation, and a count of scene loads. Luau hashes the low 32 bits
/// only, so the order does not depend on which scenes came before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Entity(pub u64);

const SLOT_BITS: u32 = 20;
const EPOCH_SHIFT: u32 = 52;
const IN_SCENE: u64 = (1 << EPOCH_SHIFT) - 1;
const _: () = assert!(super::limits::ENTITIES < 1 << SLOT_BITS);

impl Entity {
    /// The handle of a slot that has held no entity yet, in the world of the scene load `epoch`.
    pub fn first(slot: usize, epoch: u32) -> Self {
        Self(u64::from(epoch) << EPOCH_SHIFT | slot as u64)
    }

    /// The index into the world's columns.
    #[inline]
    pub fn slot(self) -> usize {
        (self.0 & ((1 << SLOT_BITS) - 1)) as usize
    }

    /// How many entities the slot has held in this scene.
    pub fn generation(self) -> u64 {
        self.id() >> SLOT_BITS
    }

    /// The handle of the slot's next owner.
    pub fn successor(self) -> Self {
        Self(self.0 & !IN_SCENE | (self.id() + (1 << SLOT_BITS)) & IN_SCENE)
    }

    /// Names the entity within its scene, the same in every run and replay.
    pub fn id(self) -> u64 {
        self.0 & IN_SCENE
    }
}
