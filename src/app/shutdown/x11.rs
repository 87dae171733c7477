//! Outlives the X server. Logging out may close it before any signal arrives, and Xlib then ends the process.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

static IS_LOST: AtomicBool = AtomicBool::new(false);

type ErrorHandler = extern "C" fn(display: *mut c_void) -> c_int;
type ExitHandler = extern "C" fn(display: *mut c_void, user_data: *mut c_void);
type SetErrorHandler = unsafe extern "C" fn(handler: ErrorHandler) -> *mut c_void;
type SetExitHandler = unsafe extern "C" fn(display: *mut c_void, handler: ExitHandler, user_data: *mut c_void);

/// Whether the connection has broken. Nothing may use the window after that.
pub fn is_lost() -> bool {
    IS_LOST.load(Ordering::SeqCst)
}

/// Turns the loss of this connection into a request to end. It does nothing on Wayland, or with an Xlib older than 1.7.
pub fn survive_loss_of(connection: &impl HasDisplayHandle) {
    let Ok(RawDisplayHandle::Xlib(xlib)) = connection.display_handle().map(|handle| handle.as_raw()) else { return };
    let Some(display) = xlib.display else { return };
    let Some(set_error_handler) = find_in_xlib(c"XSetIOErrorHandler") else { return };
    let Some(set_exit_handler) = find_in_xlib(c"XSetIOErrorExitHandler") else { return };
    // SAFETY: these are the two functions' types in `Xlib.h`, and the display is open while `connection` lives.
    unsafe {
        std::mem::transmute::<*mut c_void, SetErrorHandler>(set_error_handler)(on_broken_connection);
        std::mem::transmute::<*mut c_void, SetExitHandler>(set_exit_handler)(
            display.as_ptr(),
            stay_alive,
            std::ptr::null_mut(),
        );
    }
}

/// Looks up a function in the Xlib that winit has loaded.
fn find_in_xlib(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: both strings end in a zero, and `RTLD_NOLOAD` only finds a library that is already loaded.
    let function = unsafe {
        let library = libc::dlopen(c"libX11.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() {
            return None;
        }
        libc::dlsym(library, name.as_ptr())
    };
    (!function.is_null()).then_some(function)
}

extern "C" fn on_broken_connection(_display: *mut c_void) -> c_int {
    IS_LOST.store(true, Ordering::SeqCst);
    super::request();
    0
}

/// Xlib calls this next, in place of `exit`.
extern "C" fn stay_alive(_display: *mut c_void, _user_data: *mut c_void) {}
