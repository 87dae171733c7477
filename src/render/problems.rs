//! Collects the problems met while drawing, so that one which recurs in every frame is reported only once.

use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, Result, limits};

/// The problems met while drawing. One is reported again only after a whole frame has gone by without it.
#[derive(Default)]
pub(super) struct ProblemLog {
    /// New problems that wait for `take`.
    pending: Vec<Diagnostic>,
    messages_this_frame: FxHashSet<String>,
    messages_last_frame: FxHashSet<String>,
}

impl ProblemLog {
    pub fn begin_frame(&mut self) {
        self.messages_last_frame = std::mem::take(&mut self.messages_this_frame);
    }

    /// Records a problem, unless one with the same message was met in this frame or the last.
    pub fn report(&mut self, problem: &Diagnostic) {
        let is_full = self.messages_this_frame.len() >= limits::PROBLEMS;
        if is_full || self.messages_this_frame.contains(&problem.message) {
            return;
        }
        self.messages_this_frame.insert(problem.message.clone());

        let is_new = !self.messages_last_frame.contains(&problem.message);
        if is_new && self.pending.len() < limits::PROBLEMS {
            self.pending.push(problem.clone());
        }
    }

    /// Returns the value of `result`, or reports its error and returns `None`.
    pub fn ok_or_report<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(problem) => {
                self.report(&problem);
                None
            }
        }
    }

    /// Returns the problems that are new since the last call.
    pub fn take(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.pending)
    }
}
