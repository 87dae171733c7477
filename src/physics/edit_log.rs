//! A log of recent changes to the level's fixed solids, from which `nav` learns whether its caches are still valid.

use std::collections::VecDeque;

use super::bounds::Bounds;
use super::proxy::Proxy;
use crate::base::impl_state;
use crate::scene::Tags;

/// How many edits the log keeps.
const CAPACITY: usize = 1024;

/// A place where a solid has appeared, changed or gone.
#[derive(Clone)]
pub struct Edit {
    pub bounds: Bounds,
    pub tags: Tags,
}

impl_state!(Edit { bounds, tags });

/// The latest edits to the *fixed* solids: those that are static and not known to move.
#[derive(Clone, Default)]
pub struct EditLog {
    /// The oldest edit is first.
    recent: VecDeque<Edit>,
    total: u64,
}

impl_state!(EditLog { recent, total });

impl EditLog {
    /// Logs a collider's current bounds and tags, if it is a fixed solid. Call it both before and after a change, so
    /// that the log has the old bounds and the new.
    pub fn record(&mut self, proxy: &Proxy) {
        if !proxy.is_static() || proxy.is_mobile {
            return;
        }
        if self.recent.len() == CAPACITY {
            self.recent.pop_front();
        }
        self.recent.push_back(Edit { bounds: proxy.volume.bounds(), tags: proxy.tags.clone() });
        self.total += 1;
    }

    /// Returns how many edits have ever been logged.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Returns whether `matters` is true of any edit that was logged since [`Self::total`] returned `earlier_total`. If
    /// some of those edits have been dropped from the log, it returns `true` to be safe.
    pub fn any_since(&self, earlier_total: u64, matters: impl Fn(&Edit) -> bool) -> bool {
        let new_count = (self.total - earlier_total) as usize;
        if new_count > self.recent.len() {
            return true;
        }
        self.recent.iter().rev().take(new_count).any(matters)
    }
}
