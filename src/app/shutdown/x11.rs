//! Keeps the process alive when the X server goes away, so that the game can save. Logging out may close the server
//! before any signal arrives, and by default Xlib then exits the process.
//!
//! Xlib lets a handler keep the process alive, but not all of its functions can then go on: one that writes a request,
//! such as the `XkbGetState` that winit calls when the focus changes, follows a null pointer. So the handler also runs
//! a callback, which can save and exit before Xlib continues.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

static IS_LOST: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The callback of the `with_loss_callback` that is running on this thread. It is valid only until that returns.
    static ON_LOSS: Cell<Option<&'static dyn Fn()>> = const { Cell::new(None) };
}

// The C types of Xlib's two handlers, and of the three Xlib functions that are looked up at run time.
type ErrorHandler = extern "C" fn(display: *mut c_void) -> c_int;
type ExitHandler = extern "C" fn(display: *mut c_void, user_data: *mut c_void);
type XSync = unsafe extern "C" fn(display: *mut c_void, discards_events: c_int) -> c_int;
type SetErrorHandler = unsafe extern "C" fn(handler: ErrorHandler) -> *mut c_void;
type SetExitHandler = unsafe extern "C" fn(display: *mut c_void, handler: ExitHandler, user_data: *mut c_void);

/// Returns whether the connection has broken. Nothing may use the window after that.
pub fn is_lost(connection: &impl HasDisplayHandle) -> bool {
    // winit and the graphics driver also use the connection without Xlib, so they may have failed before Xlib has
    // noticed. `XSync` makes a round trip to the server, which calls `on_broken_connection` if the server is gone.
    if !IS_LOST.load(Ordering::SeqCst)
        && let Some(display) = xlib_display(connection)
        && let Some(sync) = find_in_xlib(c"XSync")
    {
        // SAFETY: this is the function's type in `Xlib.h`, and the display is open while `connection` lives.
        unsafe { std::mem::transmute::<*mut c_void, XSync>(sync)(display.as_ptr(), 0) };
    }
    IS_LOST.load(Ordering::SeqCst)
}

/// Turns the loss of this connection into a request to end. It does nothing on Wayland, or with an Xlib older than 1.7.
pub fn survive_loss_of(connection: &impl HasDisplayHandle) {
    let Some(display) = xlib_display(connection) else { return };
    let Some(set_error_handler) = find_in_xlib(c"XSetIOErrorHandler") else { return };
    let Some(set_exit_handler) = find_in_xlib(c"XSetIOErrorExitHandler") else { return };
    // SAFETY: these are the two functions' types in `Xlib.h`, and the display is open while `connection` lives.
    unsafe {
        std::mem::transmute::<*mut c_void, SetErrorHandler>(set_error_handler)(on_broken_connection);
        std::mem::transmute::<*mut c_void, SetExitHandler>(set_exit_handler)(
            display.as_ptr(),
            in_place_of_exit,
            std::ptr::null_mut(),
        );
    }
}

/// Runs `body`, and calls `on_loss` from inside each of its Xlib calls that finds the connection broken.
pub fn with_loss_callback<T>(on_loss: &dyn Fn(), body: impl FnOnce() -> T) -> T {
    struct ClearOnDrop;
    impl Drop for ClearOnDrop {
        fn drop(&mut self) {
            ON_LOSS.set(None);
        }
    }

    // SAFETY: only the lifetime changes, and the guard removes the reference before this function returns or unwinds.
    let on_loss = unsafe { std::mem::transmute::<&dyn Fn(), &'static dyn Fn()>(on_loss) };
    let _guard = ClearOnDrop;
    ON_LOSS.set(Some(on_loss));
    body()
}

/// Returns Xlib's `Display`, or `None` on Wayland.
fn xlib_display(connection: &impl HasDisplayHandle) -> Option<NonNull<c_void>> {
    match connection.display_handle().ok()?.as_raw() {
        RawDisplayHandle::Xlib(xlib) => xlib.display,
        _ => None,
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

/// Xlib calls this when it finds the connection broken. It ignores the result.
extern "C" fn on_broken_connection(_display: *mut c_void) -> c_int {
    IS_LOST.store(true, Ordering::SeqCst);
    super::request();
    0
}

/// Xlib calls this after `on_broken_connection`, where it would otherwise call `exit`.
extern "C" fn in_place_of_exit(_display: *mut c_void, _user_data: *mut c_void) {
    if let Some(on_loss) = ON_LOSS.get() {
        on_loss();
    }
}
