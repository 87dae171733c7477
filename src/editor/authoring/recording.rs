//! Keeps edits in the session's recording: puts them in, and carries them into a game that was rewound or restarted.
//!
//! An edit to the level has a serial above 0. The runtime remembers the highest that it has had, which tells what a
//! rewound game lacks. An edit with the serial 0 is temporary: it belongs to its moment, and is never carried.

use rustc_hash::FxHashSet;

use super::operation::Operation;
use super::{Authoring, SceneEdits, scene_in_play};
use crate::base::Result;
use crate::input::Edit;
use crate::runtime::Session;

/// The edits that were recorded when an undo step was done, undone or redone. There is at least one.
pub struct LoggedStep {
    pub step: u64,
    pub edits: Vec<Edit>,
}

fn serial_of(edit: &Edit) -> u64 {
    match edit {
        Edit::Author { serial, .. } => *serial,
        _ => 0,
    }
}

/// Carries out an operation in the game, and records it as a temporary edit.
pub fn record_temporary(session: &mut Session, operation: &Operation) -> Result<()> {
    let (target, action) = operation.to_edit_action(session)?;
    session.record_edit(&Edit::Author { serial: 0, target, action })
}

impl SceneEdits {
    /// Empties the log after a save, and returns the serials of the edits that it held.
    pub(super) fn take_logged_serials(&mut self) -> FxHashSet<u64> {
        let log = std::mem::take(&mut self.log);
        log.iter().flat_map(|logged| &logged.edits).map(serial_of).collect()
    }
}

impl Authoring {
    /// Runs a line of Lua. Returns the lines that it printed, and then its results.
    pub fn run_console(&mut self, session: &mut Session, line: &str) -> Result<Vec<String>> {
        self.end_drag(session)?;
        self.prepare_to_edit(session)?;
        session.run_console(line)
    }

    /// Gives the game the unsaved edits that it lacks. Call it just before each live tick, through
    /// [`Session::tick_with`].
    pub fn carry_edits(&mut self, session: &mut Session) {
        self.record_missing_edits(session);
        self.apply_waiting_steps(session);
    }

    /// Gives the game the edits that it has lost by being rewound or restarted.
    fn record_missing_edits(&self, session: &mut Session) {
        let Some(SceneEdits { log, .. }) = self.scenes.get(&scene_in_play(session)) else { return };
        let last_serial = session.runtime().last_edit_serial();
        let first_missing = log.partition_point(|logged| serial_of(&logged.edits[0]) <= last_serial);

        let mut missing: Vec<&LoggedStep> = Vec::new();
        for logged in &log[first_missing..] {
            // A step and its undoing cancel out.
            if missing.last().is_some_and(|previous| previous.step == logged.step) {
                missing.pop();
            } else {
                missing.push(logged);
            }
        }

        for edit in missing.into_iter().flat_map(|logged| &logged.edits) {
            // An edit whose entity does not exist at this moment must not hold back the others.
            _ = session.record_edit(edit);
        }
    }

    /// Checks that the game can be edited now, and brings it up to date with the unsaved edits.
    pub(super) fn prepare_to_edit(&mut self, session: &mut Session) -> Result<()> {
        session.prepare_to_edit()?;
        self.carry_edits(session);
        Ok(())
    }

    /// Carries out an operation in the game, and records it as an edit to the level. The edit is added to `recorded`
    /// even if it fails, as it may have got halfway.
    pub(super) fn record_lasting(
        &mut self,
        session: &mut Session,
        operation: &Operation,
        recorded: &mut Vec<Edit>,
    ) -> Result<()> {
        let (target, action) = operation.to_edit_action(session)?;
        let edit = Edit::Author { serial: self.next_serial(session), target, action };
        let result = session.record_edit(&edit);
        recorded.push(edit);
        result
    }
}
