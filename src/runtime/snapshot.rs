//! A copy of a whole `Runtime` between two ticks, to which it can be set back.

use std::rc::Rc;

use super::Runtime;
use super::game::SceneProgress;
use crate::script::VmSnapshot;

/// Roughly what a snapshot has to look at for each of the world's slots, in bytes.
const BYTES_PER_SLOT: usize = 512;

pub struct Snapshot {
    vm: VmSnapshot,
    progress: SceneProgress,
}

impl Snapshot {
    /// Returns this snapshot's share of the memory that snapshots hold, apart from `Vm::heap_snapshot_bytes`.
    pub(super) fn share_of_stage_bytes(&self) -> usize {
        let baseline = self.progress.baseline.as_ref();
        self.vm.share_of_stage_bytes()
            + baseline.map_or(0, |baseline| baseline.sample.bytes / Rc::strong_count(baseline))
    }
}

impl Runtime {
    /// Copies the game. `previous` may be any snapshot of this runtime: the more alike it is, the more memory the two
    /// share.
    pub fn snapshot(&self, previous: Option<&Snapshot>) -> Snapshot {
        Snapshot { vm: self.vm.snapshot(previous.map(|previous| &previous.vm)), progress: self.progress.clone() }
    }

    /// Makes the game exactly what it was. The snapshot must be of this runtime, and of the scene in play.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.vm.restore(&snapshot.vm);
        self.progress.clone_from(&snapshot.progress);
    }

    /// Estimates the size of the game's state, in bytes. The time that a snapshot takes is in proportion to it.
    pub(super) fn state_bytes(&self) -> usize {
        self.vm.memory() + self.stage().world.slot_count() * BYTES_PER_SLOT
    }
}
