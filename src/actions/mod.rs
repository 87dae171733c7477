//! Runs actions: the moves, tweens, waits and calls that scripts combine into sequences, parallels and loops.
//!
//! - An action is a `Program`, which is a tree of `Step`s laid out as a flat list.
//! - A `Run` is an action that has been started on an entity.
//! - The `Interpreter` brings a run up to the current time, by walking its tree.
//! - A `Segment` is the fast path. While a run is only waiting or tweening, its segments move it and the interpreter
//!   is not needed.
//!
//! This module never calls a script. When a step needs one, it returns a `Request`. In each tick, call
//! `Actions::advance` once, and then `Actions::next_request` until that returns `Next::UpToDate`.

mod channel;
mod curves;
mod ease;
mod interpreter;
mod moves;
mod node;
mod program;
mod run;
mod segment;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

pub use channel::Channel;
use channel::ChannelSet;
pub use ease::Ease;
use glam::Vec3;
pub use interpreter::Request;
use interpreter::{Interrupt, Progress};
pub use program::{Goal, Motion, Pace, Program, Step};
use run::Run;
use segment::{Segment, Segments};
use smallvec::SmallVec;

use crate::base::{Diagnostic, Entity, Result, Sparse, impl_state, impl_state_by_copy, impl_state_by_eq, limits};
use crate::data::choice;
use crate::world::World;

/// A step that is due to end within this many seconds ends at once, so that rounding never costs it a tick.
const TIME_TOLERANCE: f64 = 1e-6;
const MAX_RUNS_PER_ENTITY: usize = 10_000;
/// The number of low bits of a `RunId` that hold its slot.
const SLOT_BITS: u32 = 22;

// Every run has at least one step, so there are never more runs than slots.
const _: () = assert!(limits::RUNNING_STEPS <= 1 << SLOT_BITS);

// `choice!` declares an enum with the text by which scripts know each variant.
choice! {
    /// How a run ended.
    pub enum Outcome { Finished = "finished", Cancelled = "cancelled", Replaced = "replaced", Destroyed = "destroyed", }
}

/// Identifies a run, and fits in a Lua number.
///
/// The low bits are the run's slot, which is its index in `Actions::runs`. The high bits count the runs that have been
/// started. So a newer run has a greater id, and an id is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId(pub u64);

impl_state_by_eq!(RunId);

impl RunId {
    fn new(serial: u64, slot: usize) -> Self {
        Self((serial << SLOT_BITS) | slot as u64)
    }

    /// Returns the run's slot, which is unique among the runs that have not ended.
    pub fn slot(self) -> usize {
        (self.0 & ((1 << SLOT_BITS) - 1)) as usize
    }
}

/// The report that a run has ended.
#[derive(Clone)]
pub struct Ended {
    pub id: RunId,
    pub entity: Entity,
    pub outcome: Outcome,
    /// Whether the run stood for an animation clip of the entity's model.
    pub was_clip: bool,
}

impl_state_by_copy!(Ended);

/// What the caller of `Actions::next_request` has to do next.
pub enum Next {
    /// This run needs a script. Serve the request, and the next call resumes the run.
    Request(RunId, Request),
    /// A run has ended while this one was stepped. Handle `Actions::next_ended` before calling again.
    Ended(RunId),
    /// Every run is up to date.
    UpToDate,
}

/// The error for a loop that would never let the tick end.
pub struct StuckLoop {
    pub problem: Diagnostic,
    /// The number that was given to `Step::repeat`, by which the caller finds where the loop was written.
    pub site: u32,
}

/// All the runs of one scene.
#[derive(Clone, Default)]
pub struct Actions {
    /// The runs, by their own slots. `None` is a free slot.
    runs: Vec<Option<Run>>,
    /// The current segments of each run, by the same slots.
    segments: Segments,
    /// The free slots. The lowest is reused first, so that `runs` can shrink after many have ended. An entry may be
    /// out of date: past the end of `runs`, or in use again.
    free_slots: BinaryHeap<Reverse<usize>>,
    /// The runs on each entity, by the entity's slot.
    by_entity: Sparse<SmallVec<[RunId; 2]>>,
    /// The runs that the interpreter has still to step in this tick. The oldest is last, and is stepped first.
    due: Vec<RunId>,
    /// The reports that `next_ended` has yet to return.
    ended: VecDeque<Ended>,
    /// Game time in seconds.
    now: f64,
    /// How many runs have ever been started.
    started_count: u64,
    /// The number of steps in all of `runs`.
    step_count: usize,

    // These are scratch space, kept to avoid allocating in each tick.
    new_segments: Vec<Segment>,
    expired_slots: Vec<usize>,
}

impl_state! {
    Actions {
        runs, segments, free_slots, by_entity, due, ended, now, started_count, step_count, new_segments, expired_slots,
    }
}

/// Returns the run that has this id, unless it has ended. It is not a method, so that it borrows only `runs`.
fn find_run(runs: &mut [Option<Run>], id: RunId) -> Option<&mut Run> {
    runs.get_mut(id.slot())?.as_mut().filter(|run| run.id == id)
}

impl Actions {
    /// Starts an action on an entity. An older run on that entity ends as `Replaced` if it would still move any field
    /// that the new action moves.
    pub fn start(&mut self, entity: Entity, steps: &[Step]) -> Result<RunId> {
        self.check_limits(entity, steps.len())?;

        let channels = ChannelSet::of_steps(steps);
        if !channels.is_empty() {
            self.end_matching(entity, Outcome::Replaced, |run| run.will_move(channels));
        }

        let slot = self.allocate_slot();
        self.started_count += 1;
        self.step_count += steps.len();
        let id = RunId::new(self.started_count, slot);
        self.runs[slot] = Some(Run::new(id, entity, steps, self.now));
        // An expired segment makes the next `advance` queue the run for the interpreter.
        self.segments.set(slot, &[Segment::EXPIRED]);

        match self.by_entity.get_mut(entity.slot()) {
            Some(ids) => ids.push(id),
            None => self.by_entity.insert(entity.slot(), SmallVec::from_slice(&[id])),
        }
        Ok(id)
    }

    /// Returns the action of a run that has not ended.
    pub fn steps_of(&self, id: RunId) -> Option<Vec<Step>> {
        self.runs.get(id.slot())?.as_ref().filter(|run| run.id == id).map(Run::steps)
    }

    /// Has a run begin again with other steps, and returns its entity. Each field that it moves from where it
    /// began is first set to what it is in `model`, an entity of another world, so that the run does not drift.
    pub fn restart(&mut self, id: RunId, steps: &[Step], world: &mut World, model: (&World, Entity)) -> Option<Entity> {
        let run = find_run(&mut self.runs, id)?;
        self.step_count = self.step_count - run.step_count() + steps.len();
        let channels = run.restart(steps, self.now);
        self.segments.set(id.slot(), &[Segment::EXPIRED]);

        for channel in [Channel::Position, Channel::Rotation, Channel::Scale, Channel::Color, Channel::Alpha] {
            if channels.contains(channel) && Step::depend_on_start(steps, channel) {
                channel.write(world, run.entity, channel.read(model.0, model.1));
            }
        }
        Some(run.entity)
    }

    /// Whether a run stands for an animation clip.
    pub fn is_clip(&self, id: RunId) -> bool {
        self.runs.get(id.slot()).and_then(Option::as_ref).is_some_and(Run::is_clip)
    }

    /// Fails if there is no room for one more run on `entity` that has `new_steps` steps.
    fn check_limits(&self, entity: Entity, new_steps: usize) -> Result<()> {
        let runs_on_entity = self.by_entity.get(entity.slot()).map_or(0, SmallVec::len);
        if self.step_count + new_steps > limits::RUNNING_STEPS || runs_on_entity >= MAX_RUNS_PER_ENTITY {
            let limit = format!("{} steps in all, and {MAX_RUNS_PER_ENTITY} runs on one entity", limits::RUNNING_STEPS);
            let problem = Diagnostic::new(format!("running actions are past the limit of {limit}"));
            return Err(problem.help("cancel runs that are no longer needed"));
        }
        Ok(())
    }

    fn allocate_slot(&mut self) -> usize {
        while let Some(Reverse(slot)) = self.free_slots.pop() {
            let is_still_free = self.runs.get(slot).is_some_and(Option::is_none);
            if is_still_free {
                return slot;
            }
        }
        self.runs.push(None);
        self.runs.len() - 1
    }

    /// Ends a run where it is, and queues the report for `next_ended`. Does nothing if it has already ended.
    pub fn end(&mut self, id: RunId, outcome: Outcome) {
        let slot = id.slot();
        let Some(entry) = self.runs.get_mut(slot) else { return };
        let Some(run) = entry.take_if(|run| run.id == id) else { return };

        self.segments.set(slot, &[Segment::IDLE]);
        self.free_slots.push(Reverse(slot));
        self.step_count -= run.step_count();
        if let Some(ids) = self.by_entity.get_mut(run.entity.slot()) {
            ids.retain(|other| *other != id);
        }
        self.ended.push_back(Ended { id, entity: run.entity, outcome, was_clip: run.is_clip() });
    }

    /// Ends each run on `entity` for which `should_end` returns true.
    fn end_matching(&mut self, entity: Entity, outcome: Outcome, should_end: impl Fn(&Run) -> bool) {
        // The list is taken out for the loop, so that `end` does not search it once for each run.
        let Some(mut ids) = self.by_entity.remove(entity.slot()) else { return };
        ids.retain(|&mut id| {
            let ends = find_run(&mut self.runs, id).is_some_and(|run| should_end(run));
            if ends {
                self.end(id, outcome);
            }
            !ends
        });
        if !ids.is_empty() {
            self.by_entity.insert(entity.slot(), ids);
        }
    }

    /// Ends every run on an entity.
    #[inline]
    pub fn end_all_on(&mut self, entity: Entity, outcome: Outcome) {
        self.end_matching(entity, outcome, |_| true);
    }

    /// Sets the factor by which a run's time passes. If the run stands for an animation clip, this returns its entity,
    /// and the caller must set the speed of the clip too.
    pub fn set_speed(&mut self, id: RunId, speed: f64) -> Option<Entity> {
        let run = find_run(&mut self.runs, id)?;
        run.set_speed(speed, self.now);
        self.segments.set(id.slot(), &[Segment::EXPIRED]);
        if run.is_clip() { Some(run.entity) } else { None }
    }

    /// Lets `dt` seconds pass, and moves the runs that are in the middle of a segment. The other runs are queued for
    /// `next_request`.
    pub fn advance(&mut self, world: &mut World, dt: f64) {
        self.now += dt;
        self.drop_trailing_free_slots();
        self.segments.advance(self.now, world, &mut self.expired_slots);

        self.due.clear();
        for slot in self.expired_slots.drain(..) {
            if let Some(run) = &self.runs[slot] {
                run.prefetch();
                self.due.push(run.id);
            }
        }
        self.due.sort_unstable_by_key(|&id| Reverse(id));
        // A run is listed once for each of its segments that expired.
        self.due.dedup();
    }

    fn drop_trailing_free_slots(&mut self) {
        while self.runs.last().is_some_and(Option::is_none) {
            self.runs.pop();
        }
        self.segments.truncate(self.runs.len());
    }

    /// Steps the runs that `advance` queued, oldest first, until the caller has something to do.
    pub fn next_request(&mut self, world: &mut World) -> Result<Next, StuckLoop> {
        while let Some(&id) = self.due.last() {
            if let Some(request) = self.step_run(id, world)? {
                return Ok(Next::Request(id, request));
            }
            self.due.pop();
            if self.has_ended() {
                return Ok(Next::Ended(id));
            }
        }
        Ok(Next::UpToDate)
    }

    /// Steps one run to its end. If this returns a request, serve it and call again.
    pub fn finish(&mut self, id: RunId, world: &mut World) -> Result<Option<Request>, StuckLoop> {
        if let Some(run) = find_run(&mut self.runs, id) {
            run.start_finishing();
        }
        self.step_run(id, world)
    }

    /// Interprets one run, and then either stores its new segments or ends it.
    fn step_run(&mut self, id: RunId, world: &mut World) -> Result<Option<Request>, StuckLoop> {
        let Some(run) = find_run(&mut self.runs, id) else { return Ok(None) };
        match run.step(world, self.now, &mut self.new_segments) {
            Ok(Progress::Running) => self.segments.set(id.slot(), &self.new_segments),
            Ok(Progress::EndedAt(_)) => self.end(id, Outcome::Finished),
            Err(Interrupt::NeedsScript(request)) => {
                self.segments.set(id.slot(), &[Segment::EXPIRED]);
                return Ok(Some(request));
            }
            Err(Interrupt::TargetDestroyed) => self.end(id, Outcome::Cancelled),
            Err(Interrupt::Stuck(stuck)) => {
                self.end(id, Outcome::Cancelled);
                return Err(stuck);
            }
        }
        Ok(None)
    }

    /// Ends a custom step whose function has returned true. `step` is the one in its `Request::Custom`.
    pub fn complete_custom_step(&mut self, id: RunId, step: usize) {
        if let Some(run) = find_run(&mut self.runs, id) {
            run.complete_custom_step(step);
        }
    }

    /// Returns whether `next_ended` has a report.
    pub fn has_ended(&self) -> bool {
        !self.ended.is_empty()
    }

    /// Removes and returns the oldest report of a run that has ended.
    pub fn next_ended(&mut self) -> Option<Ended> {
        self.ended.pop_front()
    }

    /// Returns the number of runs that have not ended.
    pub fn count(&self) -> usize {
        self.runs.iter().flatten().count()
    }

    /// Returns the points that each run has yet to move its entity through, for the overlay to draw. They are in the
    /// space of the entity's parent.
    pub fn paths(&self) -> impl Iterator<Item = (Entity, Vec<Vec3>)> {
        let runs = self.runs.iter().flatten();
        runs.map(|run| (run.entity, run.remaining_path())).filter(|(_, path)| !path.is_empty())
    }
}
