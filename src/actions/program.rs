//! An action as a flat list of plain steps, each followed by the steps inside it.

use glam::{Vec3, Vec4};

use super::Ease;
use crate::base::{Color, Diagnostic, Entity, Result, limits};
use crate::world::World;

/// A field that actions move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Position,
    Rotation,
    Scale,
    /// Red, green and blue.
    Color,
    /// In x.
    Alpha,
}

const CLIP_BIT: u8 = 1 << 5;

impl Channel {
    pub(super) const fn bit(self) -> u8 {
        1 << self as u8
    }

    pub(super) fn read(self, world: &World, entity: Entity) -> Vec3 {
        match self {
            Self::Position => world.position(entity),
            Self::Rotation => world.rotation(entity),
            Self::Scale => world.scale(entity),
            Self::Color => world.color(entity).rgb(),
            Self::Alpha => Vec3::X * world.color(entity).alpha(),
        }
    }

    /// A value that has overflowed is dropped.
    #[inline]
    pub(super) fn write(self, world: &mut World, entity: Entity, value: Vec3) {
        let paint = |world: &mut World, color: Vec4| world.set_color(entity, Color(color.clamp(Vec4::ZERO, Vec4::ONE)));
        match self {
            _ if !value.is_finite() => {}
            Self::Position => world.steer(entity, value),
            Self::Rotation => world.set_rotation(entity, value),
            Self::Scale => world.set_scale(entity, value),
            Self::Color => paint(world, value.extend(world.color(entity).alpha())),
            Self::Alpha => paint(world, world.color(entity).0.with_w(value.x)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Pace {
    Duration(f64),
    Speed(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub pace: Pace,
    pub ease: Ease,
    pub face: bool,
}

/// Where a tween ends.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    To(Vec3),
    By(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Tween {
        channel: Channel,
        goal: Goal,
        motion: Motion,
    },
    /// Holds points.
    Along(Motion),
    Point(Vec3),
    Follow {
        target: Entity,
        speed: f64,
        stop_at: Option<f32>,
        face: bool,
    },
    Wait(f64),
    /// A wait that stands for a clip of the entity's model.
    Clip(f64),
    Call,
    Custom,
    Sequence {
        last_size: u32,
    },
    Parallel,
    Loop {
        times: Option<u32>,
        yoyo: bool,
        site: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub(super) kind: Kind,
    /// How many steps it spans, with those inside it.
    pub(super) size: u32,
    /// The size of the step before it in its sequence.
    pub(super) previous_size: u32,
    height: u8,
    takes_time: bool,
}

pub type Program = smallvec::SmallVec<[Step; 2]>;

impl Step {
    fn leaf(kind: Kind, takes_time: bool) -> Self {
        Self { kind, size: 1, previous_size: 0, height: 0, takes_time }
    }

    pub fn tween(channel: Channel, goal: Goal, motion: Motion) -> Self {
        Self::leaf(Kind::Tween { channel, goal, motion }, !matches!(motion.pace, Pace::Duration(0.0)))
    }

    pub fn follow(target: Entity, speed: f64, stop_at: Option<f32>, face: bool) -> Self {
        Self::leaf(Kind::Follow { target, speed, stop_at, face }, true)
    }

    pub fn wait(seconds: f64) -> Self {
        Self::leaf(Kind::Wait(seconds), seconds > 0.0)
    }

    pub fn clip(seconds: f64) -> Self {
        Self::leaf(Kind::Clip(seconds), true)
    }

    pub fn call() -> Self {
        Self::leaf(Kind::Call, false)
    }

    pub fn custom() -> Self {
        Self::leaf(Kind::Custom, true)
    }

    pub fn along(points: &[Vec3], motion: Motion) -> Result<Program> {
        let points =
            points.iter().map(|point| Self::leaf(Kind::Point(*point), !matches!(motion.pace, Pace::Duration(0.0))));
        Self::group(Kind::Along(motion), points.collect())
    }

    /// `inner` is whole actions, one after another.
    pub fn sequence(mut inner: Program) -> Result<Program> {
        let (mut at, mut last_size) = (0, 0);
        while let Some(step) = inner.get_mut(at) {
            step.previous_size = std::mem::replace(&mut last_size, step.size);
            at += step.size as usize;
        }
        Self::group(Kind::Sequence { last_size }, inner)
    }

    pub fn parallel(inner: Program) -> Result<Program> {
        Self::group(Kind::Parallel, inner)
    }

    /// `site` comes back in `Stuck`, should the loop turn out to take no time.
    pub fn repeat(inner: Program, times: Option<u32>, yoyo: bool, site: u32) -> Result<Program> {
        if times.is_none() && !inner.iter().any(|step| step.takes_time) {
            return Err(takes_no_time());
        }
        Self::group(Kind::Loop { times, yoyo, site }, inner)
    }

    pub fn check_count(steps: usize) -> Result<()> {
        if steps >= limits::ACTION_STEPS {
            return Err(Diagnostic::new(format!("this action is past the limit of {} steps", limits::ACTION_STEPS))
                .help("use `action.loop` to repeat"));
        }
        Ok(())
    }

    fn group(kind: Kind, mut inner: Program) -> Result<Program> {
        Self::check_count(inner.len())?;
        let height = inner.iter().map(|step| step.height + 1).max().unwrap_or(0);
        if usize::from(height) > limits::NESTING {
            let problem = Diagnostic::new(format!("actions nest past the limit of {}", limits::NESTING));
            return Err(problem.help("put the steps in one list, and make one sequence of that"));
        }
        let takes_time = inner.iter().any(|step| step.takes_time);
        inner.insert(0, Self { kind, size: inner.len() as u32 + 1, previous_size: 0, height, takes_time });
        Ok(inner)
    }

    /// The fields that this step alone moves, as bits.
    pub(super) fn channels(&self) -> u8 {
        let turning = |face: bool| if face { Channel::Rotation.bit() } else { 0 };
        match self.kind {
            Kind::Tween { channel, motion, .. } => channel.bit() | turning(motion.face),
            Kind::Along(Motion { face, .. }) | Kind::Follow { face, .. } => Channel::Position.bit() | turning(face),
            Kind::Clip(_) => CLIP_BIT,
            _ => 0,
        }
    }
}

pub(super) fn channels<'a>(steps: impl IntoIterator<Item = &'a Step>) -> u8 {
    steps.into_iter().fold(0, |bits, step| bits | step.channels())
}

pub(super) fn takes_no_time() -> Diagnostic {
    Diagnostic::new("this endless loop takes no time")
        .help("give a step a duration, add an `action.wait`, or set `times` or `yoyo`")
}
