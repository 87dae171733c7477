//! The work that `SaveStore` has yet to get onto the disk.

use std::collections::BTreeSet;

use super::copies::NewCopy;
use crate::base::Name;

/// What the next write has to do. A write takes all of it, and gives it back if it fails.
#[derive(Clone, Default)]
pub struct Pending {
    /// The keys whose value in `save.ron` may not be the game's.
    pub keys: BTreeSet<Name>,
    /// The backup copies of the save that are still to be written, oldest first.
    pub copies: Vec<NewCopy>,
    /// Whether the set of mods has changed, and `last-mods.json` does not say so yet.
    pub has_new_mods: bool,
}

impl Pending {
    /// Queues a copy. Unless it is required (see `NewCopy::is_required`), it is dropped if one with the same reason is
    /// still queued. A failing disk, or dragging the timeline, would otherwise pile up copies.
    pub fn add_copy(&mut self, copy: NewCopy) {
        let has_same_reason = self.copies.iter().any(|queued| queued.reason == copy.reason);
        if copy.is_required() || !has_same_reason {
            self.copies.push(copy);
        }
    }

    /// Whether the save must stay as it is on disk until one of these copies has been written.
    pub fn has_required_copy(&self) -> bool {
        self.copies.iter().any(NewCopy::is_required)
    }

    /// Takes back the work of a write that has failed. That work is older than what has been queued since.
    pub fn put_back(&mut self, failed: Self) {
        let newer = std::mem::replace(self, failed);
        self.keys.extend(newer.keys);
        self.has_new_mods |= newer.has_new_mods;
        for copy in newer.copies {
            self.add_copy(copy);
        }
    }
}
