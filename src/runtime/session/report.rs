//! What a session tells its user: problems, notes, and what F5 would do.

use super::{Halt, Message, Offer, Session};
use crate::base::{Diagnostic, Problems};
use crate::runtime::live;

impl Session {
    pub(super) fn stop(&mut self, halt: Halt, problems: Problems) {
        let in_mod = problems
            .0
            .iter()
            .find_map(|problem| problem.place.source().map(|source| source.layer).filter(|layer| *layer > 0));
        let is_script_error = problems.0.iter().any(|problem| !problem.trace.is_empty());
        self.offer = in_mod.map(Offer::SwitchOffMod).or(self.offer.take());
        self.halt = Some(halt);
        self.report(problems);
        let folder = self.options.data_folder(&self.platform, &self.seen, &self.manifest);
        if let Some(folder) = folder.filter(|_| is_script_error) {
            self.say(Message::Note(&match self.history.keep_error(&*self.platform.disk, &folder.join("replays")) {
                Ok(path) if self.runtime.scene_start.is_patched(&self.runtime.stage()) => format!(
                    "a replay of this run is at {}, but files were edited during it, so it may take another course",
                    path.display()
                ),
                Ok(path) => format!("a replay of this run, for `--replay`, is at {}", path.display()),
                Err(cause) => format!("cannot keep a replay of this run: {cause}"),
            }));
        }
    }

    /// Shows problems until the next edit. One that is already shown is not repeated.
    pub fn report(&mut self, problems: Problems) {
        for problem in problems.0 {
            let is_new = self
                .problems
                .iter()
                .all(|shown| shown.message != problem.message || shown.place.to_string() != problem.place.to_string());
            if is_new && self.problems.len() < crate::base::limits::PROBLEMS {
                self.say(Message::Problem(&problem));
                self.problems.push(problem);
                self.revision += 1;
            }
        }
    }

    pub(super) fn say(&self, message: Message) {
        use std::io::Write;
        // A closed pipe is no reason to stop a game.
        _ = match (&self.options.listener, message) {
            (Some(listener), message) => return listener(message),
            (None, Message::Printed(text)) => std::io::stdout().write_all(text.as_bytes()),
            (None, Message::Problem(problem)) => writeln!(std::io::stderr(), "{problem}"),
            (None, Message::Note(note)) => writeln!(std::io::stderr(), "note: {note}"),
        };
    }

    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    /// Hides the problems of a game that still runs.
    pub fn dismiss_problems(&mut self) {
        if self.halt.is_none() {
            self.problems.clear();
        }
    }

    /// A line for the window about what is going on, or what F5 would do.
    pub fn notice(&self) -> Option<String> {
        match (&self.rebuild, &self.offer) {
            (Some(rebuild), _) => rebuild.notice(),
            (_, Some(Offer::Rebuild { stale, reason })) => {
                let old = live::summary(stale);
                Some(format!("Still old: {old} ({reason}). Press F5 to replay this scene under the new code."))
            }
            (_, Some(Offer::SwitchOffMod(layer))) => {
                Some(format!("Press F5 to go on without the mod `{}`.", self.seen.layers()[*layer].name))
            }
            _ => self.halt.as_ref().map(|_| "The game is paused. Save a fix, and it goes on.".into()),
        }
    }
}
