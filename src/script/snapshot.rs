//! Copies of a whole `Vm`, to which it can be set back: Luau's heap, the stage, and what the host holds for the kernel.

use std::rc::Rc;

use super::Vm;
use super::host::{Host, Queues};
use super::raw::Image;
use crate::stage::StageSnapshot;

/// All that a game's future depends on, at a moment between two calls into the kernel.
pub struct VmSnapshot {
    heap: Image,
    stage: StageSnapshot,
    queues: Queues,
}

impl VmSnapshot {
    /// Returns this snapshot's share of the memory that snapshots hold, apart from `Vm::heap_snapshot_bytes`.
    pub fn share_of_stage_bytes(&self) -> usize {
        self.stage.share_of_bytes()
    }
}

impl Vm {
    /// Copies the VM. `previous` may be any snapshot of it: the more alike it is, the more memory the two share.
    pub fn snapshot(&self, previous: Option<&VmSnapshot>) -> VmSnapshot {
        // Every field is named, so that a new one does not compile until it is either copied or explained here.
        let Host {
            stage,
            queues,
            // These are the same for the VM's whole life.
            wall_clock: _,
            watchdog: _,
            // These only save work, or word messages.
            units: _,
            spare: _,
            errors: _,
            observer: _,
            // These are false between calls.
            is_loading: _,
            keeps_texts: _,
            // A Lua test is never rewound.
            testing: _,
        } = &*self.shared.host.borrow();

        VmSnapshot {
            heap: self.luau.image(previous.map(|previous| &previous.heap)),
            stage: stage.snapshot(previous.map(|previous| &previous.stage)),
            queues: queues.clone(),
        }
    }

    /// Makes the VM exactly what it was. Panics if the snapshot is of another VM.
    pub fn restore(&self, snapshot: &VmSnapshot) {
        self.luau.restore(&snapshot.heap);
        let library = self.stage().library.clone();
        self.host().stage.restore(&snapshot.stage);
        self.host().queues.clone_from(&snapshot.queues);
        if !Rc::ptr_eq(&library, &self.stage().library) {
            self.follow_files();
        }
    }

    /// Returns the memory that the copies of the heap in all of this VM's snapshots take together.
    pub fn heap_snapshot_bytes(&self) -> usize {
        self.luau.image_bytes()
    }

    /// Runs `work`, which calls into the kernel only to ask something, and then sets the heap back. What the kernel
    /// allocates would otherwise move the next collection, which a weak table can show.
    pub(super) fn without_a_trace<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.luau.image(None);
        let result = work();
        self.luau.restore(&before);
        result
    }
}
