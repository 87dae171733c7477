//! The ways in which Windows asks a process to end.
//!
//! Ctrl+C and closing the console arrive at a console handler. Logging out and shutting down do not, in a process that
//! has loaded `user32.dll`: they are sent to its top-level windows as `WM_ENDSESSION`. winit does not pass that on,
//! and a headless run has no window, so a hidden one on a thread of its own receives it.
//!
//! After all but Ctrl+C, Windows ends the process as soon as the handler returns. So the handler never returns, and
//! the process ends when the main thread has saved. Windows allows about five seconds for that.

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};

use windows_sys::Win32::Foundation::{FALSE, HWND, LPARAM, LRESULT, TRUE, WPARAM};
use windows_sys::Win32::System::Console::{
    CTRL_C_EVENT, CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT, CTRL_SHUTDOWN_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW, WM_CLOSE, WM_ENDSESSION,
    WNDCLASSW, WS_OVERLAPPED,
};
use windows_sys::core::{BOOL, w};

/// Installs the console handler and starts the hidden window. If either fails, the game plays without it.
pub fn listen() {
    // SAFETY: the handler is a plain function, so it lives as long as the process.
    unsafe { SetConsoleCtrlHandler(Some(on_console_event), TRUE) };
    _ = std::thread::Builder::new().name("shutdown".into()).spawn(run_hidden_window);
}

/// Handles an event of the console. Windows calls it on a new thread, and ends the process if it returns `FALSE`.
extern "system" fn on_console_event(event: u32) -> BOOL {
    match event {
        CTRL_C_EVENT => on_interrupt(),
        CTRL_CLOSE_EVENT | CTRL_LOGOFF_EVENT | CTRL_SHUTDOWN_EVENT => request_and_wait_for_exit(),
        // Ctrl+Break ends the process at once.
        _ => FALSE,
    }
}

/// The first Ctrl+C asks the game to end. The second ends it at once, for a user who will not wait.
fn on_interrupt() -> BOOL {
    static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    super::request();
    let is_repeat = WAS_INTERRUPTED.swap(true, Ordering::SeqCst);
    if is_repeat { FALSE } else { TRUE }
}

/// Asks the game to end, and blocks this thread until the process has exited.
fn request_and_wait_for_exit() -> ! {
    super::request();
    loop {
        std::thread::park();
    }
}

/// Creates the hidden window, and handles its messages for the rest of the process.
fn run_hidden_window() {
    if create_hidden_window().is_null() {
        return;
    }
    let mut message = MSG::default();
    // SAFETY: `message` is valid for writing, and is dispatched only after `GetMessageW` has filled it in.
    unsafe {
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
}

/// Creates a top-level window that is never shown, or returns null. A message-only window would not do, because the
/// end of the session is not sent to those.
fn create_hidden_window() -> HWND {
    let name = w!("CoracleShutdown");
    // SAFETY: the name is static and ends in a zero, and each pointer that is null is optional.
    unsafe {
        let module = GetModuleHandleW(null());
        let class = WNDCLASSW {
            lpfnWndProc: Some(on_window_message),
            hInstance: module,
            lpszClassName: name,
            ..Default::default()
        };
        RegisterClassW(&class);
        // It has no extended style, position, size, parent, menu or user data.
        CreateWindowExW(0, name, name, WS_OVERLAPPED, 0, 0, 0, 0, null_mut(), null_mut(), module, null())
    }
}

/// The hidden window's procedure. The default one agrees to `WM_QUERYENDSESSION`, so a logout is never refused.
unsafe extern "system" fn on_window_message(window: HWND, message: u32, wparam: WPARAM, lparam: LPARAM) -> LRESULT {
    match message {
        // `wparam` is zero if the logout has been cancelled.
        WM_ENDSESSION if wparam != 0 => request_and_wait_for_exit(),
        // `taskkill` without `/f` sends this. The default procedure would only destroy the window.
        WM_CLOSE => {
            super::request();
            0
        }
        // SAFETY: the arguments are those that Windows has passed.
        _ => unsafe { DefWindowProcW(window, message, wparam, lparam) },
    }
}
