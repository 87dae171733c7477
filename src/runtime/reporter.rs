//! Sends a session's printed text, problems and notes to a listener, and keeps the problems that the window shows.

use std::rc::Rc;

use crate::base::{Diagnostic, Problems, limits};

/// One piece of a session's output.
pub enum Message<'a> {
    /// What scripts have printed, with its line ends.
    Printed(&'a str),
    Problem(&'a Diagnostic),
    /// A line about what the runtime has done, such as a reload.
    Note(&'a str),
}

/// Receives each message at once.
pub type Listener = Rc<dyn Fn(Message)>;

/// A session's channel to the user.
pub struct Reporter {
    listener: Option<Listener>,
    /// The problems since the last edit.
    problems: Vec<Diagnostic>,
    /// Counts the calls of `request_redraw`.
    revision: u64,
}

impl Reporter {
    pub fn new(listener: Option<Listener>) -> Self {
        Self { listener, problems: Vec::new(), revision: 0 }
    }

    fn send(&self, message: Message) {
        if let Some(listener) = &self.listener {
            listener(message);
        }
    }

    pub(super) fn print(&self, text: &str) {
        self.send(Message::Printed(text));
    }

    pub fn note(&self, line: &str) {
        self.send(Message::Note(line));
    }

    /// Sends each problem to the listener, and shows it until the next edit. A problem is skipped if it is already
    /// shown, or if `limits::PROBLEMS` are.
    pub fn report(&mut self, problems: impl Into<Problems>) {
        for problem in problems.into().0 {
            if self.problems.len() < limits::PROBLEMS && !self.is_showing(&problem) {
                self.send(Message::Problem(&problem));
                self.problems.push(problem);
                self.request_redraw();
            }
        }
    }

    /// Sends the listener a problem that the run ends with. Unlike `report`, it never skips the problem.
    pub(super) fn report_last(&self, problem: &Diagnostic) {
        self.send(Message::Problem(problem));
    }

    /// Stops showing a problem that has gone away by itself.
    pub(super) fn withdraw(&mut self, problem: &Diagnostic) {
        self.problems.retain(|shown| shown.message != problem.message);
        self.request_redraw();
    }

    /// Stops showing the errors of running scripts, which are those with a stack trace.
    pub(super) fn withdraw_script_errors(&mut self) {
        self.problems.retain(|shown| shown.trace.is_empty());
        self.request_redraw();
    }

    fn is_showing(&self, problem: &Diagnostic) -> bool {
        let place = problem.place.to_string();
        self.problems.iter().any(|shown| shown.message == problem.message && shown.place.to_string() == place)
    }

    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    /// Stops showing the problems, and returns them.
    pub(super) fn take_problems(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.problems)
    }

    /// Shows problems from `take_problems` again, without sending them to the listener a second time.
    pub(super) fn show_again(&mut self, problems: impl IntoIterator<Item = Diagnostic>) {
        self.problems.extend(problems);
    }

    /// Notes that something other than a tick has changed the picture.
    pub(super) fn request_redraw(&mut self) {
        self.revision += 1;
    }

    /// Returns a number that changes at each `request_redraw`.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns a reporter for a restarted game. It shows no problem, and its revision differs from this one's.
    pub(super) fn for_next_run(&self) -> Self {
        Self { listener: self.listener.clone(), problems: Vec::new(), revision: self.revision + 1 }
    }
}
