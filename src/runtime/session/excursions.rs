//! Visits the past of a game that stands still, and comes back before anything is drawn or heard.
//!
//! Such a visit is an *excursion*. It uses the game's own runtime, since a snapshot can be restored only there.

use super::Session;
use super::mode::Mode;
use crate::runtime::moments::CLOSE_SPACING;
use crate::runtime::{Record, Snapshot};

impl Session {
    /// Does a few milliseconds of the work that makes each step back quick, if the game stands still. Returns whether
    /// there was any to do. Call it in frames that have time to spare.
    pub fn prepare_steps_back(&mut self) -> bool {
        let is_standing = match self.mode {
            Mode::Running => self.playback.is_paused,
            Mode::Halted(_) => true,
            Mode::Seeking { .. } | Mode::Rebuilding { .. } | Mode::Finished { .. } => false,
        };
        if !is_standing || self.playback.is_held_for_edit || self.search.is_some() {
            return false;
        }

        let present = self.position();
        let Some((start, end_tick)) = self.moments.nearest_wide_gap(&self.runtime, present) else { return false };
        let start_offset = start.position.offset;
        self.on_excursion(|session| session.narrow_gap(start_offset, end_tick))
    }

    /// Adds a moment soon after the one at `start_offset`, and before `end_tick`. Returns whether it could.
    fn narrow_gap(&mut self, start_offset: usize, end_tick: u64) -> bool {
        let Some(start) = self.moments.last_up_to_offset(start_offset) else { return false };
        self.runtime.restore(&start.snapshot);
        let start_tick = start.position.tick;
        self.moments.restart_count();

        let mut offset = start_offset;
        while let Some((record, next_offset)) = Record::read(self.history.scene_bytes(), offset) {
            if self.replay_in_silence(&record).is_err() {
                return false;
            }
            offset = next_offset;

            let tick = self.runtime.stage().clock.tick;
            let has_gone_far_enough = self.moments.time_since() >= CLOSE_SPACING || tick + 1 >= end_tick;
            if tick > start_tick && has_gone_far_enough {
                self.moments.take_close(&self.runtime, offset);
                return true;
            }
        }
        false
    }

    /// Runs `visit`, which may restore snapshots and replay, and then sets the game back to the present.
    pub(super) fn on_excursion<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let present = self.snapshot_of_present();
        let count = self.moments.count();
        let profile = self.runtime.suspend_profiling();

        let result = visit(self);

        self.runtime.restore(&present);
        self.runtime.resume_profiling(profile);
        self.moments.resume_count(count);
        result
    }

    /// Copies the game, sharing what it can with the nearest moment.
    pub(super) fn snapshot_of_present(&self) -> Snapshot {
        let nearest = self.moments.last_up_to_offset(self.history.scene_bytes_played());
        self.runtime.snapshot(nearest.map(|moment| &moment.snapshot))
    }
}
