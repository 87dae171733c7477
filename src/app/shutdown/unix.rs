//! The signals that ask a process to end.

use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::low_level::{emulate_default_handler, register};

/// Installs the signal handlers.
pub fn listen() {
    // Registering fails only for a signal that cannot be caught, and these all can.
    // SAFETY: the handlers only use atomics and `emulate_default_handler`, which are async-signal-safe.
    unsafe {
        _ = register(SIGINT, on_interrupt);
        // Logging out can send these two several times over, so a repeat of either changes nothing.
        _ = register(SIGTERM, super::request);
        if !is_ignored(SIGHUP) {
            _ = register(SIGHUP, super::request);
        }
        // A write past the limit of `ulimit -f` then fails like any other, and does not kill the process.
        _ = register(SIGXFSZ, || {});
    }
}

/// The first Ctrl+C asks the game to end. The second ends it at once, for a user who will not wait.
fn on_interrupt() {
    static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    super::request();
    if WAS_INTERRUPTED.swap(true, Ordering::SeqCst) {
        _ = emulate_default_handler(SIGINT);
    }
}

/// Whether the program was started with a signal ignored, as `nohup` does to keep it running.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
