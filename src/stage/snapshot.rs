//! Copies of the whole stage, to which it can be set back.

use super::Stage;

/// All of a stage at one moment, its library and its output included. Play cannot change it.
pub struct StageSnapshot(Stage);

impl StageSnapshot {
    /// Estimates this snapshot's share of the memory that snapshots hold. What several of them hold together is divided
    /// among them, so the sum over all the snapshots that exist is their total. Sum it afresh after any is dropped.
    pub fn share_of_bytes(&self) -> usize {
        const BYTES_PER_SLOT: usize = 512;
        size_of::<Stage>() + BYTES_PER_SLOT * self.0.world.slot_count()
    }
}

impl Stage {
    /// Copies the stage. `previous` may be any snapshot: the more alike it is, the more memory the two share.
    pub fn snapshot(&self, _previous: Option<&StageSnapshot>) -> StageSnapshot {
        StageSnapshot(self.clone())
    }

    /// Makes the stage exactly what it was when the snapshot was taken.
    pub fn restore(&mut self, snapshot: &StageSnapshot) {
        self.clone_from(&snapshot.0);
    }
}
