//! A rebuild: a second runtime replays the recorded input of the current scene, from its start up to some tick. It then
//! *takes over*, which means that it replaces the running game.
//!
//! F5 works this way, and so does rewinding in a session that keeps no moments. The running game is untouched
//! until the second runtime takes over, so a rebuild that fails loses nothing.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Runtime;
use super::history::History;
use super::moments::Moments;
use super::notice::Notice;
use super::recording::{Record, RecordedTick};
use crate::base::Problems;
use crate::stage::Start;

/// A rebuild that takes longer than this shows its progress.
const NOTICE_DELAY: Duration = Duration::from_millis(150);

/// Why a rebuild was started.
pub enum Purpose {
    /// To reach the present tick with the newest files from the scene's start on, whatever the clicks then hit.
    Present,
    /// To reach the present tick without the mod at this layer. It takes over only if the player loses nothing by it.
    DropMod(usize),
    /// To reach this tick.
    Seek(u64),
}

/// How a rebuild has ended.
pub enum Outcome {
    /// The replay has gone as far as it was meant to.
    Arrived,
    /// A script failed, or the scene could not be loaded.
    Failed(Problems),
}

/// A replay in progress. Call `advance` until it returns an `Outcome`.
pub struct Rebuild {
    pub purpose: Purpose,
    pub runtime: Runtime,
    pub start: Start,
    /// How many bytes of the scene's records have been replayed.
    pub bytes_replayed: usize,
    /// Those records again, with the checksums that they have under the new files.
    pub new_records: Vec<u8>,
    /// The moments of the replay, if the session keeps any.
    pub moments: Option<Moments>,
    /// The serials of the editor's edits that the newest files hold.
    pub saved_serials: FxHashSet<u64>,
    has_loaded: bool,
    /// The tick at which the running game stood when this began.
    present_tick: u64,
    /// When it began, by the wall clock.
    began: Duration,
}

impl Rebuild {
    /// Prepares a rebuild. `runtime` must be new, and have the files to replay with.
    pub fn new(purpose: Purpose, runtime: Runtime, start: Start, present_tick: u64) -> Self {
        Self {
            began: runtime.platform().clock.now(),
            purpose,
            runtime,
            start,
            bytes_replayed: 0,
            new_records: Vec::new(),
            moments: None,
            saved_serials: FxHashSet::default(),
            has_loaded: false,
            present_tick,
        }
    }

    /// Returns the tick that it is heading for, if it is a seek.
    pub fn seek_target(&self) -> Option<u64> {
        match self.purpose {
            Purpose::Seek(tick) => Some(tick),
            Purpose::Present | Purpose::DropMod(_) => None,
        }
    }

    /// Whether the scene has loaded, and at least one of its records has been replayed.
    pub fn has_replayed_anything(&self) -> bool {
        self.bytes_replayed > 0
    }

    /// Returns its progress, once it has taken long enough to be noticed.
    pub fn notice(&self) -> Option<Notice<'static>> {
        if self.runtime.platform().clock.since(self.began) <= NOTICE_DELAY {
            return None;
        }
        let percent = self.runtime.stage().clock.tick * 100 / self.last_tick().max(1);
        Some(Notice::Replaying { percent })
    }

    fn last_tick(&self) -> u64 {
        self.seek_target().unwrap_or(self.present_tick)
    }

    /// Replays for about `budget`. Returns `None` if there is more to do.
    pub fn advance(&mut self, history: &History, budget: Duration) -> Option<Outcome> {
        let clock = self.runtime.platform().clock.clone();
        let slice_began = clock.now();
        loop {
            if let Some(outcome) = self.step(history) {
                return Some(outcome);
            }
            if clock.since(slice_began) >= budget {
                return None;
            }
        }
    }

    /// Loads the scene, or replays one record. Returns `None` if there is more to do.
    fn step(&mut self, history: &History) -> Option<Outcome> {
        if !self.has_loaded {
            self.has_loaded = true;
            if let Err(problems) = self.runtime.load(self.start.clone()) {
                return Some(Outcome::Failed(problems));
            }
            if let Some(moments) = &mut self.moments {
                moments.begin_at(&self.runtime, self.new_records.len());
            }
            return None;
        }
        let Some((record, next_offset)) = self.next_record(history) else { return Some(Outcome::Arrived) };
        if self.has_left_the_scene() {
            return Some(Outcome::Arrived);
        }

        self.runtime.discard_output();
        self.bytes_replayed = next_offset;
        if let Some(tick) = record.tick() {
            return self.replay_tick(&tick);
        }
        // Only a seek begins under the files that the scene began with.
        if self.seek_target().is_some() || !record.is_in_newest_files(&self.saved_serials) {
            _ = self.runtime.replay(&record);
            record.write(&mut self.new_records);
        }
        None
    }

    /// Returns the next record and the offset after it, or `None` if the goal has been reached.
    fn next_record(&self, history: &History) -> Option<(Record, usize)> {
        let (record, next_offset) = Record::read(history.scene_bytes(), self.bytes_replayed)?;
        let is_past_goal = match self.seek_target() {
            // The edits that follow the target tick still belong to it.
            Some(target) => self.runtime.stage().clock.tick >= target && record.tick().is_some(),
            None => self.bytes_replayed >= history.scene_bytes_played(),
        };
        if is_past_goal || record.is_change_of_scene() {
            return None;
        }
        Some((record, next_offset))
    }

    /// Whether a replayed tick has asked for another scene.
    fn has_left_the_scene(&self) -> bool {
        let stage = self.runtime.stage();
        stage.clock.tick > 0 && stage.next_scene.is_some()
    }

    /// Runs a recorded tick, and records it again. Returns an outcome only if the rebuild must stop here.
    fn replay_tick(&mut self, recorded: &RecordedTick) -> Option<Outcome> {
        let began = self.runtime.platform().clock.now();
        let result = self.runtime.tick(recorded.events);
        let record = self.runtime.record_of_tick(recorded.events.into(), &result);
        record.write(&mut self.new_records);
        if let Err(problem) = result {
            return Some(Outcome::Failed(problem.into()));
        }
        let ticks_to_go = self.last_tick().saturating_sub(self.runtime.stage().clock.tick);
        if let Some(moments) = &mut self.moments {
            moments.count_tick(self.runtime.platform().clock.since(began));
            moments.offer_in_replay(&self.runtime, self.new_records.len(), ticks_to_go);
        }
        None
    }
}
