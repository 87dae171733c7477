use std::hash::Hasher;

use xxhash_rust::xxh3::Xxh3Default;

use super::Stage;

/// A world with more slots than this is summed once a second, as each tick would be costly.
const SMALL_WORLD: usize = 4096;

impl Stage {
    /// Sums what a player could tell two runs apart by: the world, the UI's text, what was printed, and the random
    /// numbers drawn.
    pub fn checksum(&self, printed: &str, into: &mut Xxh3Default) {
        if self.world.slots() <= SMALL_WORLD || self.clock.tick.is_multiple_of(crate::base::TICK_RATE.into()) {
            self.world.columns().into_iter().for_each(|column| into.update(column));
        }
        into.write_usize(self.world.count());
        into.write_u64(self.random.clone().bits());
        into.write_u64(self.clock.scale.to_bits());
        into.update(printed.as_bytes());
        self.ui.shown().widgets().filter_map(|widget| widget.text()).for_each(|text| into.update(text.as_bytes()));
    }
}
