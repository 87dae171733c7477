//! Runs actions on entities. It reports what needs a script and what has ended, and never calls a script itself.

mod ease;
mod leg;
mod program;
mod run;
mod tween;
mod walk;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

pub use ease::Ease;
use leg::{Leg, Legs};
pub use program::{Channel, Goal, Motion, Pace, Program, Step};
use run::Run;
use smallvec::SmallVec;
use walk::Halt;
pub use walk::Request;

use crate::base::{Diagnostic, Entity, Result, Sparse, limits};
use crate::data::choice;
use crate::world::World;

choice! {
    pub enum Outcome { Finished = "finished", Cancelled = "cancelled", Replaced = "replaced", Destroyed = "destroyed", }
}

/// A run's slot in the low bits, under a count of the runs started. It fits a Lua number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId(pub u64);

const SLOT_BITS: u32 = 22;
const _: () = assert!(limits::RUNNING_STEPS <= 1 << SLOT_BITS);
const RUNS_ON_ONE_ENTITY: usize = 10_000;

impl RunId {
    /// Unique among the runs that have not ended.
    pub fn slot(self) -> usize {
        (self.0 & ((1 << SLOT_BITS) - 1)) as usize
    }
}

pub struct Ended {
    pub id: RunId,
    pub entity: Entity,
    pub outcome: Outcome,
    /// It played a clip of the entity's model.
    pub was_clip: bool,
}

/// A loop that would never let the tick end, and the `site` that its maker gave it.
pub struct Stuck {
    pub problem: Diagnostic,
    pub site: u32,
}

#[derive(Default)]
pub struct Actions {
    runs: Vec<Option<Run>>,
    /// Beside `runs`: all that most ticks need to know of each.
    legs: Legs,
    /// Those of the run that was stepped last.
    fresh_legs: Vec<Leg>,
    /// Lowest first, so that the columns shrink when a crowd has gone. May hold stale slots.
    free: BinaryHeap<Reverse<usize>>,
    by_entity: Sparse<SmallVec<[RunId; 2]>>,
    /// The runs that this tick has still to step in full, oldest last.
    due: Vec<RunId>,
    run_out: Vec<usize>,
    ended: VecDeque<Ended>,
    now: f64,
    started: u64,
    steps: usize,
}

fn find(runs: &mut [Option<Run>], id: RunId) -> Option<&mut Run> {
    runs.get_mut(id.slot())?.as_mut().filter(|run| run.id == id)
}

impl Actions {
    /// Starts a run, and replaces those that would still move the same fields.
    pub fn start(&mut self, entity: Entity, steps: &[Step]) -> Result<RunId> {
        let siblings = self.by_entity.get(entity.slot()).map_or(0, SmallVec::len);
        if self.steps + steps.len() > limits::RUNNING_STEPS || siblings >= RUNS_ON_ONE_ENTITY {
            let limit = format!("{} steps in all, and {RUNS_ON_ONE_ENTITY} runs on one entity", limits::RUNNING_STEPS);
            return Err(Diagnostic::new(format!("running actions are past the limit of {limit}"))
                .help("cancel runs that are no longer needed"));
        }
        let channels = program::channels(steps);
        if channels != 0 {
            self.end_where(entity, Outcome::Replaced, |run| run.will_move(channels));
        }
        let slot = self.free_slot();
        self.started += 1;
        self.steps += steps.len();
        let id = RunId(self.started << SLOT_BITS | slot as u64);
        self.runs[slot] = Some(Run::new(id, entity, steps, self.now));
        self.legs.set(slot, &[Leg::DUE]);
        match self.by_entity.get_mut(entity.slot()) {
            Some(runs) => runs.push(id),
            None => self.by_entity.insert(entity.slot(), SmallVec::from_slice(&[id])),
        }
        Ok(id)
    }

    fn free_slot(&mut self) -> usize {
        while let Some(Reverse(slot)) = self.free.pop() {
            if self.runs.get(slot).is_some_and(Option::is_none) {
                return slot;
            }
        }
        self.runs.push(None);
        self.runs.len() - 1
    }

    /// Does nothing to a run that has ended.
    pub fn end(&mut self, id: RunId, outcome: Outcome) {
        let Some(run) = self.runs.get_mut(id.slot()).and_then(|slot| slot.take_if(|run| run.id == id)) else { return };
        self.legs.set(id.slot(), &[Leg::IDLE]);
        self.free.push(Reverse(id.slot()));
        self.steps -= run.len();
        if let Some(runs) = self.by_entity.get_mut(run.entity.slot()) {
            runs.retain(|other| *other != id);
        }
        self.ended.push_back(Ended { id, entity: run.entity, outcome, was_clip: run.is_clip() });
    }

    fn end_where(&mut self, entity: Entity, outcome: Outcome, doomed: impl Fn(&Run) -> bool) {
        let Some(mut runs) = self.by_entity.remove(entity.slot()) else { return };
        runs.retain(|&mut id| {
            let ends = find(&mut self.runs, id).is_some_and(|run| doomed(run));
            if ends {
                self.end(id, outcome);
            }
            !ends
        });
        self.by_entity.set(entity.slot(), Some(runs).filter(|runs| !runs.is_empty()));
    }

    #[inline]
    pub fn end_all_on(&mut self, entity: Entity, outcome: Outcome) {
        self.end_where(entity, outcome, |_| true);
    }

    /// Returns the run's entity if the run plays a clip, whose speed is the caller's to set.
    pub fn set_speed(&mut self, id: RunId, speed: f64) -> Option<Entity> {
        let now = self.now;
        let run = find(&mut self.runs, id)?;
        run.set_speed(speed, now);
        let clip_of = run.is_clip().then_some(run.entity);
        self.legs.set(id.slot(), &[Leg::DUE]);
        clip_of
    }

    /// Lets time pass for the runs that are in the middle of a plain leg. Follow it with `next_request`.
    pub fn advance(&mut self, world: &mut World, dt: f64) {
        self.now += dt;
        self.due.clear();
        while self.runs.pop_if(|run| run.is_none()).is_some() {}
        self.legs.truncate(self.runs.len());
        self.legs.sweep(self.now, world, &mut self.run_out);
        for run in self.run_out.drain(..).filter_map(|slot| self.runs[slot].as_ref()) {
            run.warm();
            self.due.push(run.id);
        }
        self.due.sort_unstable_by(|one, other| other.cmp(one));
        self.due.dedup();
    }

    /// Steps the rest of this tick's runs, up to the first that needs a script or ends. That one is stepped again by
    /// the next call, with the time that it has left. None means that there is nothing more to step.
    pub fn next_request(&mut self, world: &mut World) -> Result<Option<(RunId, Option<Request>)>, Stuck> {
        while let Some(&id) = self.due.last() {
            if let Some(request) = self.step(id, world, false)? {
                return Ok(Some((id, Some(request))));
            }
            self.due.pop();
            if self.has_ended() {
                return Ok(Some((id, None)));
            }
        }
        Ok(None)
    }

    /// Steps one run to the present or, if `to_end`, to its end. Call again after serving a request.
    pub fn step(&mut self, id: RunId, world: &mut World, to_end: bool) -> Result<Option<Request>, Stuck> {
        let Some(run) = find(&mut self.runs, id) else { return Ok(None) };
        match run.step(world, self.now, to_end, &mut self.fresh_legs) {
            Ok(false) => self.legs.set(id.slot(), &self.fresh_legs),
            Ok(true) => self.end(id, Outcome::Finished),
            Err(Halt::Script(request)) => {
                self.legs.set(id.slot(), &[Leg::DUE]);
                return Ok(Some(request));
            }
            Err(Halt::TargetGone) => self.end(id, Outcome::Cancelled),
            Err(Halt::Stuck(stuck)) => {
                self.end(id, Outcome::Cancelled);
                return Err(stuck);
            }
        }
        Ok(None)
    }

    /// Notes that the custom step behind a request is done.
    pub fn complete(&mut self, id: RunId, step: usize) {
        if let Some(run) = find(&mut self.runs, id) {
            run.complete(step);
        }
    }

    pub fn has_ended(&self) -> bool {
        !self.ended.is_empty()
    }

    pub fn next_ended(&mut self) -> Option<Ended> {
        self.ended.pop_front()
    }

    pub fn count(&self) -> usize {
        self.runs.iter().flatten().count()
    }

    /// The points that each running move has yet to pass through, in its entity's parent's space.
    pub fn paths(&self) -> impl Iterator<Item = (Entity, Vec<glam::Vec3>)> {
        self.runs.iter().flatten().map(|run| (run.entity, run.path())).filter(|(_, path)| !path.is_empty())
    }
}
