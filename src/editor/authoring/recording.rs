//! Adds the level editor's edits to the session's recording, and applies them again to a game that was rewound or
//! restarted. The recording holds each tick's input, and an edit is recorded at its tick like a key press.
//!
//! A *lasting* edit is one that the next save of the scene's file will write. Each has a *serial*, which counts up from
//! 1, and is also kept in the scene's *log*, which a rewind does not touch. The runtime remembers the highest serial
//! that it has applied, so after a rewind the logged edits with higher ones are those that the game has lost. To
//! *carry* edits is to apply those again.
//!
//! A *temporary* edit has [`Runtime::TEMPORARY_SERIAL`]. It is replayed at its own tick, and is never carried.

use rustc_hash::FxHashSet;

use super::operation::Operation;
use super::{Authoring, SceneEdits, scene_in_play};
use crate::base::Result;
use crate::input::Edit;
use crate::runtime::{Runtime, Session};

/// The edits that were recorded when an undo step was done, undone or redone. There is at least one.
pub struct LoggedStep {
    pub step_id: u64,
    pub edits: Vec<Edit>,
}

fn serial_of(edit: &Edit) -> u64 {
    edit.serial().unwrap_or(Runtime::TEMPORARY_SERIAL)
}

/// Carries out an operation in the game, and records it as a temporary edit.
pub fn record_temporary(session: &mut Session, operation: &Operation) -> Result<()> {
    let (target, action) = operation.to_edit_action(session)?;
    session.editing().record_edit(&Edit::Author { serial: Runtime::TEMPORARY_SERIAL, target, action })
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
        session.editing().run_console(line)
    }

    /// Applies the unsaved edits that the game lacks: those lost in a rewind or a restart, and those restored from an
    /// earlier run. Call it just before each live tick, through [`Session::tick_with`].
    pub fn carry_edits(&mut self, session: &mut Session) {
        self.record_missing_edits(session);
        self.apply_waiting_steps(session);
    }

    /// Applies and records again the edits that the game has lost by being rewound or restarted.
    fn record_missing_edits(&self, session: &mut Session) {
        let Some(SceneEdits { log, .. }) = self.scenes.get(&scene_in_play(session)) else { return };
        let last_serial = session.runtime().last_edit_serial();
        // The log is in the order of its serials.
        let first_missing = log.partition_point(|logged| serial_of(&logged.edits[0]) <= last_serial);

        let mut missing: Vec<&LoggedStep> = Vec::new();
        for logged in &log[first_missing..] {
            // A step and its undoing cancel out.
            if missing.last().is_some_and(|previous| previous.step_id == logged.step_id) {
                missing.pop();
            } else {
                missing.push(logged);
            }
        }

        for edit in missing.into_iter().flat_map(|logged| &logged.edits) {
            // An edit whose entity does not exist at this moment must not hold back the others.
            _ = session.editing().record_edit(edit);
        }
    }

    /// Checks that the game can be edited now, and brings it up to date with the unsaved edits.
    pub(super) fn prepare_to_edit(&mut self, session: &mut Session) -> Result<()> {
        session.editing().prepare_to_edit()?;
        self.carry_edits(session);
        Ok(())
    }

    /// Carries out an operation in the game, and records it as a lasting edit. The edit is added to `recorded` even
    /// if it fails, as part of it may have taken effect.
    pub(super) fn record_lasting(
        &mut self,
        session: &mut Session,
        operation: &Operation,
        recorded: &mut Vec<Edit>,
    ) -> Result<()> {
        let (target, action) = operation.to_edit_action(session)?;
        let edit = Edit::Author { serial: self.next_serial(session), target, action };
        let result = session.editing().record_edit(&edit);
        recorded.push(edit);
        result
    }
}
