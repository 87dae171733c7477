//! Catches the system's requests to end the program, so that the game can save first.
//!
//! By default Ctrl+C, `kill`, closing the terminal and logging out all end a process on the spot. Here each only sets
//! a flag. The main loop reads it between two ticks, and then ends the run as if the player had quit. On macOS, logging
//! out and the Dock's Quit come through the event loop instead.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

use std::sync::atomic::{AtomicBool, Ordering};

use winit::raw_window_handle::HasDisplayHandle;

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Starts listening. Call it once, before any game code runs.
pub fn listen() {
    #[cfg(unix)]
    unix::listen();
    #[cfg(windows)]
    windows::listen();
}

/// Whether the system has asked the program to end.
pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::SeqCst)
}

/// Turns the loss of the X server into a request to end. Xlib would otherwise exit the process at once. On other
/// systems than Linux this does nothing.
pub fn survive_loss_of_display(connection: &impl HasDisplayHandle) {
    cfg_select! {
        target_os = "linux" => x11::survive_loss_of(connection),
        _ => _ = connection,
    }
}

/// Runs `body`. If an Xlib call on this thread meanwhile finds the X server gone, `on_loss` is called from inside it.
pub fn with_display_loss_callback<T>(on_loss: &dyn Fn(), body: impl FnOnce() -> T) -> T {
    cfg_select! {
        target_os = "linux" => x11::with_loss_callback(on_loss, body),
        _ => {
            _ = on_loss;
            body()
        }
    }
}

/// Whether the X server has been lost. Nothing may use the window after that.
pub fn is_display_lost(connection: &impl HasDisplayHandle) -> bool {
    cfg_select! {
        target_os = "linux" => x11::is_lost(connection),
        _ => {
            _ = connection;
            false
        }
    }
}

/// Notes a request. It is safe to call from a signal handler, and from any thread.
fn request() {
    IS_REQUESTED.store(true, Ordering::SeqCst);
}
