//! The description of an action, before it is started on any entity.
//!
//! An action is a tree of steps, stored as a flat list in which each group is followed by the steps inside it. For
//! example, `sequence({ wait, parallel({ move, call }) })` is `[Sequence, Wait, Parallel, Tween, Call]`, and the sizes
//! of those steps are `[5, 1, 3, 1, 1]`. Steps are plain data, so an action can be copied into a Lua value.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Channel, ChannelSet, Ease};
use crate::base::{Diagnostic, Entity, Result, State, impl_state, limits};

/// A list of steps that makes up one action, or several actions one after another.
pub type Program = SmallVec<[Step; 2]>;

/// How fast a move or a tween goes.
#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// It takes this many seconds, whatever the distance.
    Duration(f64),
    /// It covers this many units in a second.
    Speed(f64),
}

impl State for Pace {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Duration(a), Self::Duration(b)) => a.is_same(b),
            (Self::Speed(a), Self::Speed(b)) => a.is_same(b),
            _ => false,
        }
    }
}

impl Pace {
    /// Returns the seconds that it takes to cover `distance`.
    pub(super) fn duration(self, distance: f64) -> f64 {
        match self {
            Self::Duration(seconds) => seconds,
            Self::Speed(speed) => distance / speed,
        }
    }

    fn is_instant(self) -> bool {
        matches!(self, Self::Duration(0.0))
    }
}

/// The options of a move or a tween.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub pace: Pace,
    pub ease: Ease,
    /// Whether the entity turns about y to face the way that it goes.
    pub face: bool,
}

impl_state!(Motion { pace, ease, face });

/// Where a tween ends.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// At this value.
    To(Vec3),
    /// At this offset from the value that the channel has when the tween begins.
    By(Vec3),
}

impl State for Goal {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::To(a), Self::To(b)) => a.is_same(b),
            (Self::By(a), Self::By(b)) => a.is_same(b),
            _ => false,
        }
    }
}

/// One node of an action's tree.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub(super) kind: StepKind,
    /// The number of steps in its subtree, counting itself. Adding this to its index gives its next sibling's.
    pub(super) size: u32,
    /// In a sequence, the `size` of the child before it, for playing backward. It is 0 for the first child.
    pub(super) previous_size: u32,
    /// The number of levels below it.
    height: u8,
    /// Whether it, or any step inside it, may last longer than an instant.
    takes_time: bool,
}

impl_state!(Step { kind, size, previous_size, height, takes_time });

/// What a step does.
#[derive(Clone, Copy, Debug)]
pub(super) enum StepKind {
    Tween(Tween),
    /// Moves along a path. Its children are the path's `Point`s.
    Along(Motion),
    Point(Vec3),
    Follow(Follow),
    /// Does nothing for this many seconds.
    Wait(f64),
    /// Waits this many seconds, while an animation clip of the entity's model plays.
    Clip(f64),
    /// Calls a script's function once.
    Call,
    /// Calls a script's function in every tick, until that returns true.
    Custom,
    /// Plays its children one after another.
    Sequence {
        /// The `size` of the last child, which plays first when the sequence plays backward.
        last_child_size: u32,
    },
    /// Plays its children together, and ends with the last of them.
    Parallel,
    /// Repeats its one child.
    Loop(Loop),
}

impl State for StepKind {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tween(a), Self::Tween(b)) => a.is_same(b),
            (Self::Along(a), Self::Along(b)) => a.is_same(b),
            (Self::Point(a), Self::Point(b)) => a.is_same(b),
            (Self::Follow(a), Self::Follow(b)) => a.is_same(b),
            (Self::Wait(a), Self::Wait(b)) => a.is_same(b),
            (Self::Clip(a), Self::Clip(b)) => a.is_same(b),
            (Self::Loop(a), Self::Loop(b)) => a.is_same(b),
            (Self::Sequence { last_child_size: a }, Self::Sequence { last_child_size: b }) => a == b,
            (Self::Call, Self::Call) | (Self::Custom, Self::Custom) | (Self::Parallel, Self::Parallel) => true,
            _ => false,
        }
    }
}

/// A step that takes one channel to a goal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tween {
    pub channel: Channel,
    pub goal: Goal,
    pub motion: Motion,
}

impl_state!(Tween { channel, goal, motion });

/// A step that moves toward another entity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Follow {
    pub target: Entity,
    /// The speed in units a second.
    pub speed: f64,
    /// The distance from the target at which the step ends. Without one, it follows for ever.
    pub stop_at: Option<f32>,
    /// Whether the entity turns about y to face the target.
    pub face: bool,
}

impl_state!(Follow { target, speed, stop_at, face });

/// A step that repeats an action.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loop {
    /// The number of passes. Without one, the loop is endless.
    pub times: Option<u32>,
    /// Whether every second pass plays backward.
    pub yoyo: bool,
    /// The caller's number for where the loop was written. It comes back in `StuckLoop::site`.
    pub site: u32,
}

impl_state!(Loop { times, yoyo, site });

impl Step {
    /// Returns the step for another stage, which has other handles for entities and other numbers for loops' sites.
    pub fn relinked(mut self, entity: &impl Fn(Entity) -> Entity, site: &impl Fn(u32) -> u32) -> Self {
        match &mut self.kind {
            StepKind::Follow(follow) => follow.target = entity(follow.target),
            StepKind::Loop(repeat) => repeat.site = site(repeat.site),
            _ => {}
        }
        self
    }

    /// Whether an action leads to other places if a channel begins at another value. One that travels on for ever has
    /// no places of its own.
    pub(super) fn depend_on_start(steps: &[Self], channel: Channel) -> bool {
        let mut offset = None;
        let mut is_endless = false;
        for step in steps {
            match step.kind {
                StepKind::Loop(Loop { yoyo: true, .. }) => return true,
                StepKind::Loop(Loop { times: None, .. }) => is_endless = true,
                StepKind::Tween(Tween { channel: moved, goal: Goal::By(by), .. }) if moved == channel => {
                    *offset.get_or_insert(Vec3::ZERO) += by;
                }
                _ => {}
            }
        }
        offset.is_some_and(|offset| !is_endless || offset.abs_diff_eq(Vec3::ZERO, 1e-4))
    }

    /// Returns a text that is the same for two actions only if they do the same. `entity` translates their targets.
    pub fn describe_all(steps: &[Self], entity: &impl Fn(Entity) -> Entity) -> String {
        let kinds: Vec<_> = steps.iter().map(|step| (step.relinked(entity, &|_| 0).kind, step.size)).collect();
        format!("{kinds:?}")
    }

    /// Makes a step that has no children and may take time.
    fn leaf(kind: StepKind) -> Self {
        Self { kind, size: 1, previous_size: 0, height: 0, takes_time: true }
    }

    /// Makes a step that takes one channel to a goal.
    pub fn tween(channel: Channel, goal: Goal, motion: Motion) -> Self {
        let kind = StepKind::Tween(Tween { channel, goal, motion });
        Self { takes_time: !motion.pace.is_instant(), ..Self::leaf(kind) }
    }

    /// Makes a step that moves toward `target` at `speed` units a second, and ends within `stop_at` of it.
    pub fn follow(target: Entity, speed: f64, stop_at: Option<f32>, face: bool) -> Self {
        Self::leaf(StepKind::Follow(Follow { target, speed, stop_at, face }))
    }

    pub fn wait(seconds: f64) -> Self {
        Self { takes_time: seconds > 0.0, ..Self::leaf(StepKind::Wait(seconds)) }
    }

    /// Makes the step that stands for an animation clip, so that a script can wait for the clip or cancel it.
    pub fn clip(seconds: f64) -> Self {
        Self::leaf(StepKind::Clip(seconds))
    }

    /// Makes a step that asks once for a script's function. The function itself stays with the script.
    pub fn call() -> Self {
        Self { takes_time: false, ..Self::leaf(StepKind::Call) }
    }

    /// Makes a step that asks for a script's function in every tick, until `Actions::complete_custom_step` ends it.
    pub fn custom() -> Self {
        Self::leaf(StepKind::Custom)
    }

    /// Makes an action that moves through `points` in turn. `motion` applies to the path as a whole.
    pub fn along(points: &[Vec3], motion: Motion) -> Result<Program> {
        let takes_time = !motion.pace.is_instant();
        let children = points.iter().map(|&point| Self { takes_time, ..Self::leaf(StepKind::Point(point)) });
        Self::group(StepKind::Along(motion), children.collect())
    }

    /// Makes an action that plays the actions in `children` one after another.
    pub fn sequence(mut children: Program) -> Result<Program> {
        let mut index = 0;
        let mut last_child_size = 0;
        while let Some(child) = children.get_mut(index) {
            child.previous_size = last_child_size;
            last_child_size = child.size;
            index += child.size as usize;
        }
        Self::group(StepKind::Sequence { last_child_size }, children)
    }

    /// Makes an action that plays the actions in `children` together.
    pub fn parallel(children: Program) -> Result<Program> {
        Self::group(StepKind::Parallel, children)
    }

    /// Makes an action that plays `body` some number of `times`, or for ever. With `yoyo`, every second pass plays
    /// backward.
    ///
    /// `site` identifies where the loop was written. It is only stored, and comes back in `StuckLoop` if the loop gets
    /// stuck.
    pub fn repeat(body: Program, times: Option<u32>, yoyo: bool, site: u32) -> Result<Program> {
        let takes_time = body.iter().any(|step| step.takes_time);
        if times.is_none() && !takes_time {
            return Err(instant_loop_error());
        }
        Self::group(StepKind::Loop(Loop { times, yoyo, site }), body)
    }

    /// Fails if this many steps are too many to put inside one group.
    pub fn check_count(steps: usize) -> Result<()> {
        if steps >= limits::ACTION_STEPS {
            let problem = Diagnostic::new(format!("this action is past the limit of {} steps", limits::ACTION_STEPS));
            return Err(problem.help("use `action.loop` to repeat"));
        }
        Ok(())
    }

    /// Puts a step in front of `steps`, as the parent of the actions in that list.
    fn group(kind: StepKind, mut steps: Program) -> Result<Program> {
        Self::check_count(steps.len())?;
        let height = steps.iter().map(|step| step.height + 1).max().unwrap_or(0);
        if usize::from(height) > limits::NESTING {
            let problem = Diagnostic::new(format!("actions nest past the limit of {}", limits::NESTING));
            return Err(problem.help("put the steps in one list, and make one sequence of that"));
        }

        let size = steps.len() as u32 + 1;
        let takes_time = steps.iter().any(|step| step.takes_time);
        steps.insert(0, Self { kind, size, previous_size: 0, height, takes_time });
        Ok(steps)
    }

    /// Returns the channels that this step itself moves. Those of its children are not included.
    pub(super) fn channels(&self) -> ChannelSet {
        let (channel, face) = match self.kind {
            StepKind::Tween(tween) => (tween.channel, tween.motion.face),
            StepKind::Along(motion) => (Channel::Position, motion.face),
            StepKind::Follow(follow) => (Channel::Position, follow.face),
            StepKind::Clip(_) => return ChannelSet::CLIP,
            _ => return ChannelSet::EMPTY,
        };
        let moved = ChannelSet::only(channel);
        if face { moved.union(ChannelSet::only(Channel::Rotation)) } else { moved }
    }
}

/// Returns the error for an endless loop whose passes take no time.
pub(super) fn instant_loop_error() -> Diagnostic {
    Diagnostic::new("this endless loop takes no time")
        .help("give a step a duration, add an `action.wait`, or set `times` or `yoyo`")
}
