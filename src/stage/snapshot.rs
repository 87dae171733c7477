//! Copies of the whole stage, to which it can be set back.

use super::Stage;
use crate::base::Snapshot;

/// All of a stage at one moment, its library and its output included. Play cannot change it.
///
/// `share_of_bytes` leaves out the library, which a snapshot keeps alive after the files have been edited.
pub type StageSnapshot = Snapshot<Stage>;

impl Stage {
    /// Copies the stage. `previous` may be any snapshot: the more alike it is, the more memory the two share.
    pub fn snapshot(&self, previous: Option<&StageSnapshot>) -> StageSnapshot {
        Snapshot::of(self, previous)
    }

    /// Makes the stage exactly what it was when the snapshot was taken.
    pub fn restore(&mut self, snapshot: &StageSnapshot) {
        snapshot.restore_into(self);
    }
}
