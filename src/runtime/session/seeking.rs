//! Takes the game to another tick of its scene: it restores a moment, and replays the recording from there.

use std::time::Duration;

use super::Session;
use super::mode::Mode;
use crate::base::Result;
use crate::runtime::moments::Position;
use crate::runtime::rebuild::Purpose;
use crate::runtime::{CopyReason, Record};

/// The time that a seek gets at once. Most fit in it, and then no frame shows the game on its way.
const FIRST_SLICE: Duration = Duration::from_millis(120);

impl Session {
    /// Starts to take the game to a recorded tick, and gets there at once if that is quick. `advance_rebuild` does the
    /// rest.
    pub(super) fn begin_seek(&mut self, target: u64) {
        self.cancel_search();
        self.undo_previews();
        if self.mode.seek_target().is_none() {
            self.mode.end_rebuild();
        }

        let present = self.position();
        if self.is_halted() && present.tick == target && self.mode.rebuild().is_none() {
            return;
        }
        let Some(moment) = self.moments.last_up_to_tick(target) else {
            // This session keeps no moments.
            self.begin_rebuild(Purpose::Seek(target));
            return;
        };

        let is_on_the_way = moment.position.offset <= present.offset && present.tick <= target && !self.is_halted();
        if !is_on_the_way {
            self.runtime.restore(&moment.snapshot);
            self.history.move_to(moment.position.offset);
            self.moments.restart_count();
        }
        // The ticks that lie ahead are kept, and stepping forward plays them, until the player takes over.
        self.history.play_back();
        self.reporter.withdraw_script_errors();
        self.mode = Mode::Seeking { target };
        self.advance_seek(target, FIRST_SLICE);
    }

    /// Replays towards `target` for about `budget`. Returns whether there is more to do.
    pub(super) fn advance_seek(&mut self, target: u64, budget: Duration) -> bool {
        let began = self.platform.clock.now();
        let profile = self.runtime.suspend_profiling();
        while matches!(self.mode, Mode::Seeking { .. }) && self.platform.clock.since(began) <= budget {
            self.replay_next_record(target);
        }
        self.runtime.resume_profiling(profile);

        self.keep_save_before_rewind();
        self.devices.mark_missed();
        self.reporter.request_redraw();
        let is_under_way = matches!(self.mode, Mode::Seeking { .. });
        if !is_under_way {
            self.sounds.extend_from_slice(self.runtime.lasting_sounds());
            self.deliver_output();
        }
        is_under_way
    }

    /// Replays one record in silence. It ends the seek if that has arrived, or if the record fails.
    fn replay_next_record(&mut self, target: u64) {
        let tick = self.position().tick;
        // The edits that follow the target tick still belong to it.
        let is_wanted = |record: &Record| {
            matches!(record, Record::Edit(_) | Record::Files(_)) || (record.tick().is_some() && tick < target)
        };
        // Under edited files, the scene may end before its recording does.
        let has_left_the_scene = tick > 0 && self.runtime.stage().next_scene.is_some() && self.history.was_edited();
        let next = if has_left_the_scene { None } else { self.history.peek() };
        let Some(record) = next.filter(is_wanted) else {
            self.runtime.discard_output();
            self.mode = Mode::Running;
            return;
        };

        let start_offset = self.history.scene_bytes_played();
        self.history.next_recorded();
        let result = self.replay_in_silence(&record);
        let Some(recorded) = record.tick() else { return };
        if !self.check_against_record(&recorded, start_offset, &result) {
            return;
        }
        match result {
            Ok(()) => self.moments.offer_in_replay(&self.runtime, self.history.scene_bytes_played(), target - tick - 1),
            Err(problem) => self.halt_in_tick(problem),
        }
    }

    /// Sets the game back to an earlier tick at once, and tells nobody. Returns whether it could.
    pub(super) fn replay_in_silence_to(&mut self, target: u64) -> bool {
        let Some(moment) = self.moments.last_up_to_tick(target) else { return false };
        self.runtime.restore(&moment.snapshot);
        let mut offset = moment.position.offset;
        self.moments.restart_count();
        while let Some((record, next_offset)) = Record::read(self.history.scene_bytes(), offset) {
            if record.is_change_of_scene() || (record.tick().is_some() && self.position().tick >= target) {
                break;
            }
            if self.replay_in_silence(&record).is_err() {
                return false;
            }
            offset = next_offset;
        }
        self.history.move_to(offset);
        self.history.play_back();
        true
    }

    /// Runs one record, and drops its output, as the player has seen and heard that already.
    pub(super) fn replay_in_silence(&mut self, record: &Record) -> Result<()> {
        let began = self.platform.clock.now();
        let result = self.runtime.replay(record);
        if record.tick().is_some() {
            self.moments.count_tick(self.platform.clock.since(began));
        }
        self.runtime.discard_output();
        result
    }

    /// Plays the ticks that `Options::seek` skips, for about `budget`. Returns whether there are more.
    pub(super) fn skip_ticks(&mut self, budget: Duration) -> bool {
        let began = self.platform.clock.now();
        while self.ticks_to_skip > 0 && self.platform.clock.since(began) <= budget {
            if self.is_halted() || self.history.is_at_end() {
                self.ticks_to_skip = 0;
                break;
            }
            self.ticks_to_skip -= 1;
            self.run_next_tick(Vec::new());
            self.runtime.discard_output();
        }

        self.sounds.clear();
        if self.ticks_to_skip == 0 {
            self.sounds.extend_from_slice(self.runtime.lasting_sounds());
        }
        self.reporter.request_redraw();
        self.ticks_to_skip > 0
    }

    /// Keeps a copy of the save on disk, once in each rewind, if playing on from here would replace it.
    fn keep_save_before_rewind(&mut self) {
        if !self.has_kept_save {
            self.has_kept_save = self.save.keep_copy_before(&self.runtime.stage().save, CopyReason::Rewind);
        }
    }

    /// Returns where the game stands in its scene.
    pub(super) fn position(&self) -> Position {
        Position { tick: self.runtime.stage().clock.tick, offset: self.history.scene_bytes_played() }
    }

    pub(super) fn keeps_moments(&self) -> bool {
        self.options.has_overlay || (self.follows_edits && !self.options.is_unwatched)
    }

    /// Drops all moments, and makes the present the first. Call it when a scene has begun.
    pub(super) fn restart_moments(&mut self) {
        self.cancel_search();
        self.moments = Default::default();
        if self.keeps_moments() && !self.is_halted() {
            self.moments.begin_at(&self.runtime, self.history.scene_bytes_played());
        }
    }

    /// Returns how many snapshots are kept for rewinding.
    pub fn snapshot_count(&self) -> usize {
        self.moments.len()
    }

    /// Returns the memory that those snapshots take.
    pub fn snapshot_bytes(&self) -> usize {
        self.moments.bytes(&self.runtime)
    }
}
