//! One run's walk through its steps. Stepping twice to the same time changes nothing, so a walk that stops for a
//! script is simply made again.

use glam::Vec3;

use super::Stuck;
use super::leg::{Leg, NEAR_ENOUGH};
use super::program::{self, Kind, Step};
use super::tween::has_only_relative_moves;
use crate::base::{Diagnostic, Entity};
use crate::world::World;

/// Passes of loops in one walk.
const PASSES: u32 = 100_000;
/// Passes in a row that take no time, before an endless loop is given up.
const IDLE_PASSES: u32 = 16;

/// A step that a script carries out. `function` counts the action's calls and custom steps, from 0.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    Call { function: usize },
    Custom { function: usize, step: usize, elapsed: f64, dt: f64 },
}

pub(super) enum Halt {
    Script(Request),
    TargetGone,
    Stuck(Stuck),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Waiting,
    Active,
    Done,
}

/// A step and how far it has got. Times are on the run's own clock.
pub(super) struct Node {
    pub step: Step,
    pub phase: Phase,
    /// When it, or a sequence's or loop's present part, began. Once it is done, when it ended.
    pub time: f64,
    /// A tween's duration; a point's distance along its path; when a follow or custom step last ran.
    pub span: f64,
    pub from: Vec3,
    pub to: Vec3,
    /// A sequence's present part; a loop's pass; a script step's function; whether a parallel's moves add up.
    pub cursor: u32,
    idle_passes: u32,
}

impl Node {
    #[inline]
    pub fn waiting(step: Step, cursor: u32) -> Self {
        let (from, to) = (Vec3::ZERO, Vec3::ZERO);
        Self { step, phase: Phase::Waiting, time: 0.0, span: 0.0, from, to, cursor, idle_passes: 0 }
    }
}

pub(super) struct Walk<'a> {
    pub nodes: &'a mut [Node],
    pub world: &'a mut World,
    pub entity: Entity,
    pub clock: f64,
    /// Every step ends at once.
    pub finishing: bool,
    /// Inside a parallel that moves the position by several `move_by`s, which add up.
    pub adds_up: bool,
    /// Those of the steps that are under way, on the run's clock.
    pub legs: &'a mut Vec<Leg>,
    pub passes: u32,
}

/// When a step ended, or None while it goes on.
pub(super) type Progress = Result<Option<f64>, Halt>;

impl Walk<'_> {
    /// Brings the step at `at` up to the clock. `start` is when it begins, if it has not yet.
    pub fn advance(&mut self, at: usize, start: f64, backward: bool) -> Progress {
        let node = &mut self.nodes[at];
        let begins = match node.phase {
            Phase::Done => return Ok(Some(node.time)),
            phase => phase == Phase::Waiting,
        };
        if begins {
            (node.phase, node.time) = (Phase::Active, start);
        }
        let end = match node.step.kind {
            Kind::Tween { channel, goal, motion } => self.tween(at, begins, backward, channel, goal, motion),
            Kind::Along(motion) => self.along(at, begins, backward, motion),
            Kind::Follow { target, speed, stop_at, face } => self.follow(at, begins, target, speed, stop_at, face)?,
            Kind::Wait(seconds) | Kind::Clip(seconds) => {
                let end = node.time + seconds;
                self.reached(end).or_else(|| self.goes_on(Leg::until(end)))
            }
            Kind::Call if begins => return Err(Halt::Script(Request::Call { function: node.cursor as usize })),
            Kind::Call | Kind::Point(_) => Some(node.time),
            Kind::Custom => self.custom(at, begins)?,
            Kind::Sequence { last_size } => self.sequence(at, begins, backward, last_size)?,
            Kind::Parallel => self.parallel(at, begins, backward)?,
            Kind::Loop { times, yoyo, site } => self.repeat(at, begins, backward, times, yoyo, site)?,
        };
        if let Some(end) = end {
            (self.nodes[at].phase, self.nodes[at].time) = (Phase::Done, end);
        }
        Ok(end)
    }

    /// When a step that is to end at `end` ended, if it has.
    pub fn reached(&self, end: f64) -> Option<f64> {
        (self.finishing || end <= self.clock + NEAR_ENOUGH).then(|| end.min(self.clock))
    }

    pub fn goes_on(&mut self, leg: Leg) -> Option<f64> {
        self.legs.push(leg);
        None
    }

    /// The time that has passed for a follow or custom step since it last ran.
    pub fn take_time(&mut self, at: usize, begins: bool) -> Option<f64> {
        let node = &mut self.nodes[at];
        if begins {
            node.span = node.time;
        }
        let dt = self.clock - node.span;
        (dt > NEAR_ENOUGH).then(|| {
            node.span = self.clock;
            dt
        })
    }

    fn custom(&mut self, at: usize, begins: bool) -> Progress {
        if self.finishing {
            return Ok(Some(self.clock));
        }
        let Some(dt) = self.take_time(at, begins) else { return Ok(self.goes_on(Leg::DUE)) };
        let node = &self.nodes[at];
        // Thirty ticks must read as 0.5 s, or `elapsed >= 0.5` would cost the step a tick.
        let elapsed = self.clock - node.time;
        let round = (elapsed * 1e3).round() / 1e3;
        Err(Halt::Script(Request::Custom {
            function: node.cursor as usize,
            step: at,
            elapsed: if (elapsed - round).abs() < NEAR_ENOUGH { round } else { elapsed },
            dt,
        }))
    }

    fn sequence(&mut self, at: usize, begins: bool, backward: bool, last_size: u32) -> Progress {
        let inside = at + 1..at + self.nodes[at].step.size as usize;
        let mut next = begins.then(|| if backward { inside.end - last_size as usize } else { inside.start });
        loop {
            if let Some(part) = next {
                if !inside.contains(&part) {
                    return Ok(Some(self.nodes[at].time));
                }
                (self.nodes[at].cursor, self.nodes[part].phase) = (part as u32, Phase::Waiting);
            }
            let part = self.nodes[at].cursor as usize;
            let Some(end) = self.advance(part, self.nodes[at].time, backward)? else { return Ok(None) };
            self.nodes[at].time = end;
            let step = self.nodes[part].step;
            next = Some(if backward { part - step.previous_size.max(1) as usize } else { part + step.size as usize });
        }
    }

    fn parallel(&mut self, at: usize, begins: bool, backward: bool) -> Progress {
        let (start, end) = (self.nodes[at].time, at + self.nodes[at].step.size as usize);
        if begins {
            self.nodes[at + 1..end].iter_mut().for_each(|node| node.phase = Phase::Waiting);
            self.nodes[at].cursor = u32::from(has_only_relative_moves(&self.nodes[at + 1..end]));
        }
        let outside = self.adds_up;
        self.adds_up |= self.nodes[at].cursor == 1;
        let (mut part, mut latest) = (at + 1, Some(start));
        while part < end {
            latest = self.advance(part, start, backward)?.zip(latest).map(|(own, others)| own.max(others));
            part += self.nodes[part].step.size as usize;
        }
        self.adds_up = outside;
        Ok(latest)
    }

    fn repeat(
        &mut self,
        at: usize,
        begins: bool,
        backward: bool,
        times: Option<u32>,
        yoyo: bool,
        site: u32,
    ) -> Progress {
        if begins {
            (self.nodes[at].cursor, self.nodes[at].idle_passes, self.nodes[at + 1].phase) = (0, 0, Phase::Waiting);
        }
        loop {
            let Node { cursor: pass, time: start, .. } = self.nodes[at];
            if times.is_some_and(|times| pass >= times) {
                return Ok(Some(start));
            }
            // On the way back, the passes come in the opposite order too.
            let counted = if backward { times.map_or(0, |times| times - 1 - pass) } else { pass };
            let Some(end) = self.advance(at + 1, start, backward != (yoyo && counted % 2 == 1))? else {
                return Ok(None);
            };
            if self.finishing && times.is_none() {
                return Ok(Some(end));
            }
            let node = &mut self.nodes[at];
            (node.cursor, node.time) = (pass.wrapping_add(1), end);
            node.idle_passes = if end - start <= 1e-9 { node.idle_passes + 1 } else { 0 };
            self.passes += 1;
            if times.is_none() && node.idle_passes > IDLE_PASSES {
                return Err(Halt::Stuck(Stuck { problem: program::takes_no_time(), site }));
            }
            if self.passes > PASSES {
                let problem = Diagnostic::new(format!("this loop is past the limit of {PASSES} passes in one tick"));
                return Err(Halt::Stuck(Stuck { problem: problem.help("make each pass take longer"), site }));
            }
            self.nodes[at + 1].phase = Phase::Waiting;
        }
    }
}
