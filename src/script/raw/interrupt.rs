//! Luau's *interrupt*, a callback that Luau makes at each call and each turn of a loop while it is armed.

use std::ffi::c_int;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua_sys as ffi;

use super::State;
use super::frames::frames_of;
use super::install::shared;

/// Lets any thread arm the interrupt of one VM.
#[derive(Clone)]
pub struct Interrupt {
    /// The address at which the VM keeps its callback, until the VM is dropped.
    address: Arc<Mutex<Option<usize>>>,
}

impl Interrupt {
    /// # Safety
    /// `state` belongs to a VM that `attach_shared` has set up, and `disconnect` is called before that VM is freed.
    pub(super) unsafe fn of(state: State) -> Self {
        // SAFETY: The VM is alive.
        let address = unsafe { callback_of(state) }.as_ptr().expose_provenance();
        Self { address: Arc::new(Mutex::new(Some(address))) }
    }

    /// Makes the VM call `on_interrupt` once, at its next chance.
    pub fn arm(&self) {
        if let Some(address) = *self.lock() {
            // SAFETY: The VM is alive while the lock is held. Luau allows another thread to set this pointer.
            let callback = unsafe { AtomicPtr::from_ptr(std::ptr::with_exposed_provenance_mut(address)) };
            callback.store(on_interrupt as *mut (), Ordering::Release);
        }
    }

    /// Runs `work`, during which no thread arms the interrupt, and so none writes to the heap.
    pub(super) fn holding_off<T>(&self, work: impl FnOnce() -> T) -> T {
        let _held = self.lock();
        work()
    }

    pub(super) fn disconnect(&self) {
        *self.lock() = None;
    }

    fn lock(&self) -> MutexGuard<'_, Option<usize>> {
        self.address.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// # Safety
/// `state` is a thread of a VM that stays alive for `'a`.
unsafe fn callback_of<'a>(state: State) -> &'a AtomicPtr<()> {
    // SAFETY: An optional function pointer has the layout of a pointer.
    unsafe { AtomicPtr::from_ptr((&raw mut (*ffi::lua_callbacks(state)).interrupt).cast()) }
}

/// Disarms the interrupt, and stops the running script if the watchdog says so.
///
/// Stopping arms the interrupt again. So the error is raised until the script has unwound, and no `pcall` swallows it.
///
/// # Safety
/// Only Luau calls this, in a VM that `attach_shared` has set up.
unsafe extern "C-unwind" fn on_interrupt(state: State, _collector_stage: c_int) {
    // SAFETY: The VM is running. Coracle's collector never calls the interrupt, so this is a safe place for an error.
    unsafe {
        callback_of(state).store(std::ptr::null_mut(), Ordering::Relaxed);
        let shared = shared(state);
        if !shared.watchdog.must_stop() {
            return;
        }
        shared.errors.borrow_mut().note_out_of_time(frames_of(state));
        shared.watchdog.abort();

        ffi::lua_rawcheckstack(state, 1);
        ffi::lua_pushliteral(state, c"stopped");
        ffi::lua_error(state)
    }
}
