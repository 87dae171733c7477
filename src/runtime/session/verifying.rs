//! What follows when a replayed tick comes out differently from its record.

use super::Session;
use super::mode::Halt;
use crate::base::Result;
use crate::runtime::Record;
use crate::runtime::recording::RecordedTick;

impl Session {
    /// Compares the tick that has just run with its record, which begins at `offset`. Returns whether the game goes on.
    ///
    /// If it differs from a replay file, the game halts. With a replay of another version, it gets a note and goes on.
    /// After an edit it is meant to differ, and is recorded again.
    pub(super) fn check_against_record(&mut self, recorded: &RecordedTick, offset: usize, result: &Result<()>) -> bool {
        let actual = result.is_ok().then(|| Record::checksum(self.runtime.checksum()));
        if actual == recorded.checksum {
            return true;
        }
        if !self.history.is_verifying() {
            self.history.replace_last(offset, &self.runtime.record_of_tick(recorded.events.into(), result));
            self.moments.drop_after(offset);
            return true;
        }

        // A tick that was recorded with an error may run well now, once the error has been fixed.
        if recorded.checksum.is_none() {
            return true;
        }
        if !self.history.is_of_this_version() {
            if let Some(note) = self.history.note_difference(&self.runtime.stage()) {
                self.reporter.note(&note);
            }
        } else if result.is_ok() {
            self.deliver_output();
            let problem = self.history.departure(&self.runtime.stage());
            self.halt(Halt::Departure, problem.into());
            return false;
        }
        true
    }
}
