//! The state that a run keeps for each of its steps. The interpreter reads and writes it.

use glam::Vec3;

use super::Step;
use crate::base::{impl_state, impl_state_by_eq};

/// How far a step has got. A loop sets its steps back to `Waiting` for each pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Waiting,
    Active,
    Done,
}

impl_state_by_eq!(Phase);

/// A step of a run, with its progress. Times are in seconds on the run's own clock.
///
/// Each kind of step uses only some of the fields. The fields keep their values when a loop plays the step again. That
/// is how a tween knows its two ends when a yoyo loop plays it backward.
#[derive(Clone)]
pub(super) struct Node {
    pub step: Step,
    pub phase: Phase,
    /// While it is active, the time at which it began. For a sequence or a loop, that is when the current child or
    /// pass began. Once it is done, this is the time at which it ended.
    pub time: f64,
    /// A length of time or distance, whose meaning depends on the kind of step. They share a field to keep nodes small:
    ///
    /// - For a tween or a path, it is the duration.
    /// - For a point, it is the distance from the start of its path.
    /// - For a follow or a custom step, it is the time up to which the step has run.
    pub extent: f64,

    /// For a tween or a path, the value at its start. For a move in an additive parallel (see `is_additive`), the
    /// offset that it has applied so far.
    pub from: Vec3,
    /// For a tween, the value at its end.
    pub to: Vec3,
    /// For a call or a custom step, which of the action's script functions it runs. They are numbered in order, from 0.
    pub function: u32,
    /// For a sequence, the index of the child that is playing.
    pub current_child: u32,
    /// For a parallel, whether the moves inside it add up, rather than overwrite each other. See
    /// `moves::has_additive_moves`.
    pub is_additive: bool,
    /// For a loop, the number of passes that it has completed.
    pub completed_passes: u32,
    /// For a loop, how many of its latest passes in a row took no time.
    pub instant_passes: u8,
}

impl_state! {
    Node {
        step, phase, time, extent, from, to, function, current_child, is_additive, completed_passes, instant_passes,
    }
}

impl Node {
    #[inline]
    pub fn new(step: Step, function: u32) -> Self {
        Self {
            step,
            phase: Phase::Waiting,
            time: 0.0,
            extent: 0.0,
            from: Vec3::ZERO,
            to: Vec3::ZERO,
            function,
            current_child: 0,
            is_additive: false,
            completed_passes: 0,
            instant_passes: 0,
        }
    }

    /// Returns the number of nodes in its subtree, counting itself.
    #[inline]
    pub fn size(&self) -> usize {
        self.step.size as usize
    }
}
