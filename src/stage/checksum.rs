//! Hashes the stage after a tick, so that a replay can tell when it has diverged from its recording.
//!
//! Stored replays hold these hashes. Changing what is hashed, or in what order, makes every one of them diverge.

use xxhash_rust::xxh3::Xxh3Default;

use super::Stage;
use crate::base::{StableHash, TICK_RATE};

/// A world with more slots than this has its transforms hashed only once a second, because it is costly.
const SMALL_WORLD_SLOTS: usize = 4096;

/// How many of a string's first bytes count in the hash of a field.
const HASHED_TEXT_LENGTH: usize = 64;

// Processors give NaNs different bits, so every NaN is hashed as the one that x86 makes.
const NAN_F32: f32 = f32::from_bits(0xffc0_0000);
const NAN_F64: f64 = f64::from_bits(0xfff8_0000_0000_0000);

const _: () = assert!(cfg!(target_endian = "little"), "transforms are hashed as they lie in memory");

/// A value that counts in the checksum when it is in a field of a script's `self`.
#[derive(Clone, Copy)]
pub enum FieldValue<'a> {
    Number(f64),
    Bool(bool),
    Text(&'a [u8]),
}

impl FieldValue<'_> {
    /// Hashes the field that has this value and the name `key`.
    #[inline]
    pub fn hash_with_key(self, key: &[u8]) -> u64 {
        let mut hash = StableHash::default();
        hash.add_bytes(key);
        match self {
            Self::Number(number) if number.is_nan() => hash.add_number(NAN_F64.to_bits()),
            Self::Number(number) => hash.add_number(number.to_bits()),
            Self::Bool(value) => hash.add_number(u64::from(value)),
            Self::Text(text) => hash.add_bytes(&text[..text.len().min(HASHED_TEXT_LENGTH)]),
        }
        hash.finish()
    }
}

impl Stage {
    /// Hashes the state in which a player could see a difference: the transforms, the number of entities, the state of
    /// the random numbers, the time scale, the text that this tick `printed`, and the text of the UI.
    pub fn checksum(&self, printed: &str, hasher: &mut Xxh3Default) {
        let is_small_world = self.world.slot_count() <= SMALL_WORLD_SLOTS;
        let is_whole_second = self.clock.tick.is_multiple_of(u64::from(TICK_RATE));
        if is_small_world || is_whole_second {
            for column in self.world.transform_numbers() {
                hash_floats(column, hasher);
            }
        }
        hasher.update(&(self.world.count() as u64).to_le_bytes());

        // The next random number stands for the generator's state. It comes from a clone, to leave the game unaffected.
        hasher.update(&self.random.clone().bits().to_le_bytes());
        hasher.update(&self.clock.scale.to_le_bytes());

        hasher.update(printed.as_bytes());
        for widget in self.ui.shown().widgets() {
            if let Some(text) = widget.text() {
                hasher.update(text.as_bytes());
            }
        }
    }
}

fn hash_floats(numbers: &[f32], hasher: &mut Xxh3Default) {
    // Unlike `any`, a fold never stops early, so the compiler can test several numbers at once.
    let has_nan = numbers.iter().fold(false, |has_nan, number| has_nan | number.is_nan());
    if !has_nan {
        hasher.update(bytemuck::cast_slice(numbers));
        return;
    }
    for &number in numbers {
        let number = if number.is_nan() { NAN_F32 } else { number };
        hasher.update(&number.to_le_bytes());
    }
}
