//! Hashes the stage after a tick, so that a replay can tell when it has diverged from its recording.
//!
//! Stored replays hold these hashes. Changing what is hashed, or in what order, makes every one of them diverge.

use std::hash::Hasher;

use xxhash_rust::xxh3::Xxh3Default;

use super::Stage;
use crate::base::TICK_RATE;

/// A world with more slots than this has its transforms hashed only once a second, because it is costly.
const SMALL_WORLD_SLOTS: usize = 4096;

impl Stage {
    /// Hashes the state in which a player could see a difference: the transforms, the number of entities, the state of
    /// the random numbers, the time scale, the text that this tick `printed`, and the text of the UI.
    pub fn checksum(&self, printed: &str, hasher: &mut Xxh3Default) {
        let is_small_world = self.world.slot_count() <= SMALL_WORLD_SLOTS;
        let is_whole_second = self.clock.tick.is_multiple_of(u64::from(TICK_RATE));
        if is_small_world || is_whole_second {
            for column in self.world.transform_bytes() {
                hasher.update(column);
            }
        }
        hasher.write_usize(self.world.count());

        // The next random number stands for the generator's state. It comes from a clone, to leave the game unaffected.
        hasher.write_u64(self.random.clone().bits());
        hasher.write_u64(self.clock.scale.to_bits());

        hasher.update(printed.as_bytes());
        for widget in self.ui.shown().widgets() {
            if let Some(text) = widget.text() {
                hasher.update(text.as_bytes());
            }
        }
    }
}
