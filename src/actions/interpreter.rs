//! Brings one run up to the current time, by walking its tree of steps. The steps that move an entity are in
//! `moves.rs`.
//!
//! Each step reports the exact time at which it ended, and the next step starts from that time, so none is lost between
//! ticks. Advancing twice to the same time changes nothing. So when a step needs a script, the interpreter simply
//! returns, and starts again from the root once the script has run.
//!
//! The tree is a flat list of nodes, in which each group is followed by the steps inside it (see `program.rs`). Each
//! step that is left running adds a `Segment`, which carries it on in later ticks without the interpreter.

use std::ops::Range;

use super::moves::has_additive_moves;
use super::node::{Node, Phase};
use super::program::{Loop, StepKind, instant_loop_error};
use super::segment::Segment;
use super::{StuckLoop, TIME_TOLERANCE};
use crate::base::{Bounded, Diagnostic, Entity};
use crate::world::World;

/// The most passes that all the loops of one run may make in one tick.
const MAX_LOOP_PASSES: u32 = 100_000;
/// The most instant passes that an endless loop may make in a row.
const MAX_INSTANT_PASSES: u8 = 16;
/// A pass of a loop counts as instant if it takes no more than this many seconds.
const INSTANT_PASS_SECONDS: f64 = 1e-9;

/// A request for the caller to run one of the action's script functions. `function` is that function's number among
/// the action's calls and custom steps, from 0.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// Call the function once.
    Call { function: usize },
    /// Call the function with the seconds since the step began, and the seconds since it last ran. If it returns
    /// true, pass `step` to `Actions::complete_custom_step`.
    Custom { function: usize, step: usize, elapsed: f64, dt: f64 },
}

/// The reason why the interpreter stopped before the run was up to date.
pub(super) enum Interrupt {
    NeedsScript(Request),
    /// The entity that a follow step was moving toward no longer exists.
    TargetDestroyed,
    Stuck(StuckLoop),
}

/// The state of a step once it has been brought up to date.
#[derive(Clone, Copy)]
pub(super) enum Progress {
    Running,
    /// It ended at this time on the run's clock.
    EndedAt(f64),
}

/// The direction in which a step plays. Steps play backward only in a yoyo loop, which reverses every second pass.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

/// One visit of the interpreter to a step.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    /// The step's index in `Interpreter::nodes`.
    pub index: usize,
    /// Whether the step begins with this visit, and so must set up its state.
    pub is_first: bool,
    pub direction: Direction,
}

/// The context for advancing one run once. Times are in seconds on the run's own clock.
pub(super) struct Interpreter<'a> {
    pub nodes: &'a mut [Node],
    pub world: &'a mut World,
    pub entity: Entity,
    /// The time to advance to.
    pub clock: f64,
    /// Whether the run is jumping to its end, so that every step ends at once.
    pub is_finishing: bool,
    /// Whether the current step is inside a parallel whose moves add up.
    pub in_additive_parallel: bool,
    /// The output: one segment for each step that is left running, other than groups.
    pub segments: &'a mut Vec<Segment>,
    /// The passes that the run's loops have made in this tick.
    pub loop_passes: u32,
}

impl Interpreter<'_> {
    /// Brings the whole action up to the clock.
    pub fn advance_root(&mut self) -> Result<Progress, Interrupt> {
        let root_index = 0;
        let start_time = 0.0;
        self.advance(root_index, start_time, Direction::Forward)
    }

    /// Brings the step at `index` up to the clock. If it has not begun, it begins at the time `start`.
    fn advance(&mut self, index: usize, start: f64, direction: Direction) -> Result<Progress, Interrupt> {
        let node = &mut self.nodes[index];
        if node.phase == Phase::Done {
            return Ok(Progress::EndedAt(node.time));
        }
        let is_first = node.phase == Phase::Waiting;
        if is_first {
            node.phase = Phase::Active;
            node.time = start;
        }

        let visit = Visit { index, is_first, direction };
        let progress = match node.step.kind {
            StepKind::Tween(tween) => self.advance_tween(visit, tween),
            StepKind::Along(motion) => self.advance_along(visit, motion),
            StepKind::Point(_) => Progress::EndedAt(node.time),
            StepKind::Follow(follow) => self.advance_follow(visit, follow)?,
            StepKind::Wait(seconds) | StepKind::Clip(seconds) => self.advance_wait(visit, seconds),
            StepKind::Call => self.advance_call(visit)?,
            StepKind::Custom => self.advance_custom(visit)?,
            StepKind::Sequence { last_child_size } => self.advance_sequence(visit, last_child_size as usize)?,
            StepKind::Parallel => self.advance_parallel(visit)?,
            StepKind::Loop(repeat) => self.advance_loop(visit, repeat)?,
        };

        if let Progress::EndedAt(end) = progress {
            let node = &mut self.nodes[index];
            node.phase = Phase::Done;
            node.time = end;
        }
        Ok(progress)
    }

    /// Returns the time at which a step ended, if it was due to end at `scheduled_end` and that time has come.
    pub fn end_if_reached(&self, scheduled_end: f64) -> Option<f64> {
        let is_reached = self.is_finishing || scheduled_end <= self.clock + TIME_TOLERANCE;
        if is_reached { Some(scheduled_end.at_most(self.clock)) } else { None }
    }

    /// Leaves the current step running, and adds the `segment` that carries it on. With `Segment::EXPIRED`, the
    /// interpreter visits the step again in the next tick.
    pub fn keep_running(&mut self, segment: Segment) -> Progress {
        self.segments.push(segment);
        Progress::Running
    }

    /// Returns the seconds since a follow or custom step last ran, and counts them as used. Returns `None` if the step
    /// is already up to the clock.
    pub fn take_dt(&mut self, visit: Visit) -> Option<f64> {
        let node = &mut self.nodes[visit.index];
        if visit.is_first {
            // For these steps, `extent` is the time up to which the step has run.
            node.extent = node.time;
        }

        let dt = self.clock - node.extent;
        if dt > TIME_TOLERANCE {
            node.extent = self.clock;
            Some(dt)
        } else {
            None
        }
    }

    /// Returns the indices of all the steps inside the step at `index`, at any depth.
    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..index + self.nodes[index].size()
    }

    fn advance_wait(&mut self, visit: Visit, seconds: f64) -> Progress {
        let scheduled_end = self.nodes[visit.index].time + seconds;
        match self.end_if_reached(scheduled_end) {
            Some(end) => Progress::EndedAt(end),
            None => self.keep_running(Segment::wait_until(scheduled_end)),
        }
    }

    /// Asks for the function on the first visit. By the second the function has run, so the step ends.
    fn advance_call(&self, visit: Visit) -> Result<Progress, Interrupt> {
        let node = &self.nodes[visit.index];
        if visit.is_first {
            return Err(Interrupt::NeedsScript(Request::Call { function: node.function as usize }));
        }
        Ok(Progress::EndedAt(node.time))
    }

    /// Asks for the function once in each tick. `Run::complete_custom_step` ends the step.
    fn advance_custom(&mut self, visit: Visit) -> Result<Progress, Interrupt> {
        if self.is_finishing {
            return Ok(Progress::EndedAt(self.clock));
        }
        let Some(dt) = self.take_dt(visit) else {
            return Ok(self.keep_running(Segment::EXPIRED));
        };

        let node = &self.nodes[visit.index];
        let elapsed = snap_to_millisecond(self.clock - node.time);
        let request = Request::Custom { function: node.function as usize, step: visit.index, elapsed, dt };
        Err(Interrupt::NeedsScript(request))
    }

    fn advance_sequence(&mut self, visit: Visit, last_child_size: usize) -> Result<Progress, Interrupt> {
        let Visit { index, direction, .. } = visit;
        let descendants = self.descendants(index);

        let mut child = if visit.is_first {
            match direction {
                Direction::Forward => descendants.start,
                Direction::Backward => descendants.end - last_child_size,
            }
        } else {
            self.nodes[index].current_child as usize
        };
        let mut is_new_child = visit.is_first;

        while descendants.contains(&child) {
            if is_new_child {
                self.nodes[index].current_child = child as u32;
                self.nodes[child].phase = Phase::Waiting;
            }

            let start = self.nodes[index].time;
            let Progress::EndedAt(end) = self.advance(child, start, direction)? else {
                return Ok(Progress::Running);
            };
            self.nodes[index].time = end;

            let step = &self.nodes[child].step;
            child = match direction {
                Direction::Forward => child + step.size as usize,
                // The first child's `previous_size` is 0. Going back by 1 instead leaves `descendants`, which ends the
                // loop.
                Direction::Backward => child - step.previous_size.max(1) as usize,
            };
            is_new_child = true;
        }
        Ok(Progress::EndedAt(self.nodes[index].time))
    }

    fn advance_parallel(&mut self, visit: Visit) -> Result<Progress, Interrupt> {
        let index = visit.index;
        let descendants = self.descendants(index);
        if visit.is_first {
            // An enclosing loop may have played these steps before, and left them done.
            for node in &mut self.nodes[descendants.clone()] {
                node.phase = Phase::Waiting;
            }
            self.nodes[index].is_additive = has_additive_moves(&self.nodes[descendants.clone()]);
        }

        let was_in_additive_parallel = self.in_additive_parallel;
        self.in_additive_parallel |= self.nodes[index].is_additive;

        let start = self.nodes[index].time;
        let mut latest_end = start;
        let mut any_running = false;
        let mut child = descendants.start;
        while child < descendants.end {
            match self.advance(child, start, visit.direction)? {
                Progress::Running => any_running = true,
                Progress::EndedAt(end) => latest_end = latest_end.at_least(end),
            }
            child += self.nodes[child].size();
        }

        self.in_additive_parallel = was_in_additive_parallel;
        Ok(if any_running { Progress::Running } else { Progress::EndedAt(latest_end) })
    }

    fn advance_loop(&mut self, visit: Visit, repeat: Loop) -> Result<Progress, Interrupt> {
        let index = visit.index;
        let body = index + 1;
        if visit.is_first {
            self.nodes[index].completed_passes = 0;
            self.nodes[index].instant_passes = 0;
            self.nodes[body].phase = Phase::Waiting;
        }

        loop {
            let Node { completed_passes, time: start, .. } = self.nodes[index];
            if repeat.times.is_some_and(|times| completed_passes >= times) {
                return Ok(Progress::EndedAt(start));
            }

            let direction = direction_of_pass(repeat, completed_passes, visit.direction);
            let Progress::EndedAt(end) = self.advance(body, start, direction)? else {
                return Ok(Progress::Running);
            };
            // An endless loop has no end to jump to, so finishing it completes only the current pass.
            if self.is_finishing && repeat.times.is_none() {
                return Ok(Progress::EndedAt(end));
            }

            self.record_pass(index, end);
            self.check_not_stuck(index, repeat).map_err(Interrupt::Stuck)?;
            self.nodes[body].phase = Phase::Waiting;
        }
    }

    /// Records that the loop at `index` completed a pass at the time `end`.
    fn record_pass(&mut self, index: usize, end: f64) {
        let node = &mut self.nodes[index];
        let was_instant = end - node.time <= INSTANT_PASS_SECONDS;
        node.instant_passes = if was_instant { node.instant_passes.saturating_add(1) } else { 0 };
        node.completed_passes = node.completed_passes.wrapping_add(1);
        node.time = end;
        self.loop_passes += 1;
    }

    /// Fails if the loop at `index` is keeping the tick from ending.
    fn check_not_stuck(&self, index: usize, repeat: Loop) -> Result<(), StuckLoop> {
        if repeat.times.is_none() && self.nodes[index].instant_passes > MAX_INSTANT_PASSES {
            return Err(StuckLoop { problem: instant_loop_error(), site: repeat.site });
        }
        if self.loop_passes > MAX_LOOP_PASSES {
            let message = format!("this loop is past the limit of {MAX_LOOP_PASSES} passes in one tick");
            let problem = Diagnostic::new(message).help("make each pass take longer");
            return Err(StuckLoop { problem, site: repeat.site });
        }
        Ok(())
    }
}

/// Returns the direction of a loop's next pass, when the loop as a whole plays in `loop_direction`.
fn direction_of_pass(repeat: Loop, completed_passes: u32, loop_direction: Direction) -> Direction {
    // A loop that plays backward retraces its passes from the last to the first.
    let pass = match (loop_direction, repeat.times) {
        (Direction::Forward, _) => completed_passes,
        (Direction::Backward, Some(times)) => times - 1 - completed_passes,
        (Direction::Backward, None) => 0,
    };
    if repeat.yoyo && pass % 2 == 1 { loop_direction.reversed() } else { loop_direction }
}

/// Rounds a time to a whole millisecond if it is within `TIME_TOLERANCE` of one. Thirty ticks must read as exactly
/// 0.5 s, or a script that tests `elapsed >= 0.5` would wait an extra tick.
fn snap_to_millisecond(seconds: f64) -> f64 {
    let rounded = (seconds * 1e3).round() / 1e3;
    if (seconds - rounded).abs() < TIME_TOLERANCE { rounded } else { seconds }
}
