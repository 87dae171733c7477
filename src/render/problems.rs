use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, Result, limits};

/// Problems met while drawing. Each is reported once, until a frame goes by without it.
#[derive(Default)]
pub(super) struct Reported {
    fresh: Vec<Diagnostic>,
    this_frame: FxHashSet<String>,
    last_frame: FxHashSet<String>,
}

impl Reported {
    pub fn begin_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }

    pub fn note(&mut self, problem: &Diagnostic) {
        if self.this_frame.len() >= limits::PROBLEMS || self.this_frame.contains(&problem.message) {
            return;
        }
        self.this_frame.insert(problem.message.clone());
        if !self.last_frame.contains(&problem.message) && self.fresh.len() < limits::PROBLEMS {
            self.fresh.push(problem.clone());
        }
    }

    pub fn ok<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|problem| self.note(problem)).ok()
    }

    pub fn take(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.fresh)
    }
}
