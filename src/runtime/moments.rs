//! The snapshots that are kept of a scene's run: when one is taken, and which one goes when they take too much memory.
//!
//! A *moment* is a snapshot with its place in the recording. To reach a tick, the session restores the last moment
//! before it and replays from there. So moments are spaced by *replay time*, which is the time that the ticks between
//! them take to run. Which moments exist depends on the computer's speed, but no game can tell.

use std::time::Duration;

use super::{Runtime, Snapshot};
use crate::base::limits;

/// The replay time between two moments in play. It is about the longest that a seek takes.
const USUAL_SPACING: Duration = Duration::from_millis(60);
/// The replay time between two moments just behind a paused game. It is about the longest that a step back takes.
pub const CLOSE_SPACING: Duration = Duration::from_millis(5);
/// How far behind a paused game, in replay time, the moments are that close together.
const CLOSE_REACH: Duration = Duration::from_millis(90);

/// A replay takes a close moment when it has come this many times as far from the last moment as it has left to go.
const NEARLY_THERE: u64 = 7;

/// Roughly what a snapshot takes for each byte of the game's state.
const SNAPSHOT_NANOSECONDS_PER_BYTE: f64 = 0.25;
/// Moments in play are at least this many times as far apart as one takes to make.
const PLAY_PER_SNAPSHOT: u32 = 25;

/// A tick counts as taking at least this long, so that even an idle game gets a moment now and then.
const SHORTEST_TICK: Duration = Duration::from_micros(20);

/// When moments are dropped, their spacing grows with their distance from the game, plus this many ticks. So the last
/// ten minutes are about evenly covered, and earlier ones ever more thinly.
const EVEN_TICKS: u64 = 36_000;

/// A place in a scene's run.
#[derive(Clone, Copy, PartialEq)]
pub struct Position {
    pub tick: u64,
    /// How many bytes of the scene's records have been played. An edit moves this and not the tick.
    pub offset: usize,
}

pub struct Moment {
    pub position: Position,
    pub snapshot: Snapshot,
    /// The mean time of the ticks that led up to it.
    tick_time: Duration,
    reason: Reason,
}

/// Why a moment was taken.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// It is the first, so it is never dropped to save memory.
    Pinned,
    /// To bound the time of a seek.
    Usual,
    /// To make the steps back from a nearby tick quick.
    Close,
}

/// The moments of the scene in play. All of them lie on the run that the present recording describes.
#[derive(Default)]
pub struct Moments {
    /// In the order of their positions. It stays empty unless `begin_at` is called.
    list: Vec<Moment>,
    count: TickCount,
    /// At least the memory that the copies of the stage take. Adding that up exactly is slow, so it is seldom done.
    most_stage_bytes: usize,
}

/// The ticks that have run since the game was last at a moment, and their time.
#[derive(Clone, Copy, Default)]
pub struct TickCount {
    ticks: u32,
    time: Duration,
}

impl Moments {
    /// Drops all moments, and makes the present the first.
    pub fn begin_at(&mut self, runtime: &Runtime, offset: usize) {
        self.list.clear();
        self.insert(runtime, offset, Reason::Pinned);
    }

    /// Takes a moment just after an edit to the files, unless the game is very large.
    pub fn take_after_edit(&mut self, runtime: &Runtime, offset: usize) {
        if !self.list.is_empty() && is_quick_to_copy(runtime) {
            self.take(runtime, offset, Reason::Usual);
        }
    }

    /// Drops the moments beyond an offset. Call it when the records from there on change.
    pub fn drop_after(&mut self, offset: usize) {
        self.list.truncate(self.count_up_to(offset));
    }

    /// Returns the last moment at or before a tick.
    pub fn last_up_to_tick(&self, tick: u64) -> Option<&Moment> {
        let count = self.list.partition_point(|moment| moment.position.tick <= tick);
        self.list[..count].last()
    }

    /// Returns the last moment at or before an offset.
    pub fn last_up_to_offset(&self, offset: usize) -> Option<&Moment> {
        self.list[..self.count_up_to(offset)].last()
    }

    fn count_up_to(&self, offset: usize) -> usize {
        self.list.partition_point(|moment| moment.position.offset <= offset)
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Returns the memory that the moments take.
    pub fn bytes(&self, runtime: &Runtime) -> usize {
        runtime.vm().heap_snapshot_bytes() + self.stage_bytes()
    }

    fn stage_bytes(&self) -> usize {
        self.list.iter().map(|moment| moment.snapshot.share_of_stage_bytes()).sum()
    }
}

/// Taking moments.
impl Moments {
    /// Notes that a tick has run, and how long it took.
    pub fn count_tick(&mut self, time: Duration) {
        self.count.ticks = self.count.ticks.saturating_add(1);
        self.count.time += time.max(SHORTEST_TICK);
    }

    /// Notes that the game has been set back to a moment.
    pub fn restart_count(&mut self) {
        self.count = TickCount::default();
    }

    pub fn count(&self) -> TickCount {
        self.count
    }

    /// Goes on with a count that `count` has returned.
    pub fn resume_count(&mut self, count: TickCount) {
        self.count = count;
    }

    /// Returns the replay time from the last moment to the game's position.
    pub fn time_since(&self) -> Duration {
        self.count.time
    }

    /// Takes a moment if one is due, in a game that the player is watching. A very large game gets none, as it would
    /// drop a frame.
    pub fn offer_in_play(&mut self, runtime: &Runtime, offset: usize) {
        if is_quick_to_copy(runtime) {
            self.offer_in_replay(runtime, offset, u64::MAX);
        }
    }

    /// Takes a moment if one is due, in a replay that has this many ticks to go. Moments come closer together towards
    /// the end, as the user is likely to step back from there.
    pub fn offer_in_replay(&mut self, runtime: &Runtime, offset: usize, ticks_to_go: u64) {
        let Some(last) = self.last_up_to_offset(offset) else { return };
        // Looping and stepping forward pass moments that exist already.
        if last.position.offset == offset {
            self.restart_count();
            return;
        }

        let snapshot_time = snapshot_time(runtime);
        let is_usually_due = self.count.time >= USUAL_SPACING.max(snapshot_time * PLAY_PER_SNAPSHOT);
        let is_nearly_there = u64::from(self.count.ticks) / NEARLY_THERE >= ticks_to_go;
        let is_worth_it = self.count.time >= CLOSE_SPACING.max(snapshot_time);
        if is_usually_due {
            self.take(runtime, offset, Reason::Usual);
        } else if is_nearly_there && is_worth_it {
            self.take_close(runtime, offset);
        }
    }

    /// Takes a moment that serves the steps back from a nearby tick.
    pub fn take_close(&mut self, runtime: &Runtime, offset: usize) {
        self.take(runtime, offset, Reason::Close);
    }

    /// Takes a moment, unless there is one at this offset, and drops others if they take too much memory.
    fn take(&mut self, runtime: &Runtime, offset: usize, reason: Reason) {
        if self.last_up_to_offset(offset).is_some_and(|last| last.position.offset == offset) {
            self.restart_count();
            return;
        }
        let position = self.insert(runtime, offset, reason);

        // One copy of a very large game might not fit under the usual limit, and rewinding needs a few.
        let limit = limits::SNAPSHOTS.max(2 * runtime.state_bytes());
        let is_over_limit = |stage_bytes: usize| runtime.vm().heap_snapshot_bytes() + stage_bytes > limit;
        if is_over_limit(self.most_stage_bytes) {
            self.most_stage_bytes = self.stage_bytes();
        }
        while is_over_limit(self.most_stage_bytes) {
            let Some(index) = self.least_useful(position) else { break };
            self.list.remove(index);
            if is_over_limit(self.most_stage_bytes) {
                self.most_stage_bytes = self.stage_bytes();
            }
        }
    }

    fn insert(&mut self, runtime: &Runtime, offset: usize, reason: Reason) -> Position {
        let index = self.count_up_to(offset);
        let previous = self.list[..index].last();
        let snapshot = runtime.snapshot(previous.map(|previous| &previous.snapshot));
        self.most_stage_bytes += snapshot.share_of_stage_bytes();

        let position = Position { tick: runtime.stage().clock.tick, offset };
        let tick_time = self.count.time.checked_div(self.count.ticks).unwrap_or(SHORTEST_TICK);
        self.list.insert(index, Moment { position, snapshot, tick_time, reason });
        self.restart_count();
        position
    }

    /// Returns the index of the moment whose loss would matter least to a user who is at `present`.
    fn least_useful(&self, present: Position) -> Option<usize> {
        let mut least: Option<(usize, Worth)> = None;
        for (index, neighbours) in self.list.windows(3).enumerate() {
            let [before, moment, after] = neighbours else { continue };
            if moment.reason == Reason::Pinned || moment.position == present {
                continue;
            }

            let distance = moment.position.tick.abs_diff(present.tick);
            let gap = before.time_until(moment) + moment.time_until(after);
            let worth = Worth {
                is_near: moment.tick_time.mul_f64(distance as f64) <= 2 * CLOSE_REACH,
                is_usual: moment.reason == Reason::Usual,
                gap_for_its_distance: gap.as_secs_f64() / (distance + EVEN_TICKS) as f64,
            };
            if least.is_none_or(|(_, lowest)| worth < lowest) {
                least = Some((index + 1, worth));
            }
        }
        least.map(|(index, _)| index)
    }

    /// Returns the nearest gap behind `present` that would make a step back slow: the moment at its start, and the tick
    /// at its end.
    pub fn nearest_wide_gap(&self, runtime: &Runtime, present: Position) -> Option<(&Moment, u64)> {
        if !is_quick_to_copy(runtime) {
            return None;
        }
        let widest = 2 * CLOSE_SPACING.max(snapshot_time(runtime));

        let earlier = &self.list[..self.count_up_to(present.offset)];
        let last = earlier.last()?;
        let tick_time = self.count.time.checked_div(self.count.ticks).unwrap_or_default();
        let ticks_to_present = present.tick - last.position.tick;
        let mut distance = tick_time.mul_f64(ticks_to_present as f64);
        if distance > widest && ticks_to_present > 1 {
            return Some((last, present.tick));
        }

        for pair in earlier.windows(2).rev() {
            let [start, end] = pair else { continue };
            let gap = start.time_until(end);
            let has_room = end.position.tick - start.position.tick > 1;
            if gap > widest && has_room && end.reason != Reason::Pinned {
                return Some((start, end.position.tick));
            }
            distance += gap;
            if distance >= CLOSE_REACH {
                break;
            }
        }
        None
    }
}

/// How much a moment is worth keeping. Earlier fields count before later ones.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Worth {
    /// Whether it serves the next steps back.
    is_near: bool,
    is_usual: bool,
    /// The replay time between its neighbours, divided by its distance from the game.
    gap_for_its_distance: f64,
}

impl Moment {
    /// Returns the replay time from this moment to a later one.
    fn time_until(&self, later: &Self) -> Duration {
        later.tick_time.mul_f64((later.position.tick - self.position.tick) as f64)
    }
}

/// Estimates how long a snapshot takes. Measuring it would let one unlucky snapshot put off the next for long.
fn snapshot_time(runtime: &Runtime) -> Duration {
    Duration::from_nanos((runtime.state_bytes() as f64 * SNAPSHOT_NANOSECONDS_PER_BYTE) as u64)
}

fn is_quick_to_copy(runtime: &Runtime) -> bool {
    runtime.state_bytes() <= limits::STATE_FOR_SNAPSHOTS
}
