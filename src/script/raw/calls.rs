//! The C functions through which the kernel calls game code: `guarded`, `start`, `start_emit` and `resume`.
//!
//! Unlike `pcall` and `coroutine.resume`, they record the stack trace of an error before its frames are gone. They do
//! not borrow the host, so the game code is free to call the API.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::frames::{frames_of, threads_of_error};
use super::install::shared;
use super::layout::Thread;
use super::watching::{calls_with_outer, time_callback};
use super::{Item, Stack, State};
use crate::script::api;

/// `guarded(fn, ...)` is `pcall`, except that nothing inside it can yield.
///
/// # Safety
/// Only Luau calls this. Upvalue 1 is `error_handler`.
pub(super) unsafe extern "C-unwind" fn guarded(state: State) -> c_int {
    const HANDLER: c_int = 1;

    // SAFETY: This is a call from Luau, so there is room for the handler. The comments show that each index is valid.
    unsafe {
        // The frame is: fn, arguments.
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let argument_count = ffi::lua_gettop(state) - 1;

        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, HANDLER);
        // The frame is: handler, fn, arguments.
        let status = ffi::lua_pcall(state, argument_count, ffi::LUA_MULTRET, HANDLER);

        // The frame is: handler, results or error. The results may have used up all the room.
        ffi::lua_rawcheckstack(state, 1);
        ffi::lua_pushboolean(state, (status == ffi::LUA_OK).into());
        ffi::lua_replace(state, HANDLER);
        // The frame is: whether it succeeded, results or error. All of it is returned.
        ffi::lua_gettop(state)
    }
}

/// The error handler of `guarded`. Luau calls it with the error while the frames that raised it are still there.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up.
pub(super) unsafe extern "C-unwind" fn error_handler(state: State) -> c_int {
    // SAFETY: This is a call from Luau, and the thread that failed is the running one.
    unsafe { note_error(state, state) };
    // The one result is the error, unchanged.
    1
}

/// `start(thread, fn, ...)` runs a function on a thread that is new or has finished. Its results are `run_thread`'s.
///
/// Reusing a thread in this way is far cheaper than creating a coroutine, or resuming one that loops over jobs.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up.
pub(super) unsafe extern "C-unwind" fn start(state: State) -> c_int {
    // SAFETY: This is a call from Luau.
    unsafe { run_thread(state, Mode::Start) }
}

/// `start_emit` is `start` for the handlers of an event, and also adds the event to the overlay's log. Its last four
/// arguments are the event's own, in the form that `call_handler` in `events.luau` takes, and then the event's name.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up.
pub(super) unsafe extern "C-unwind" fn start_emit(state: State) -> c_int {
    // SAFETY: This is a call from Luau, and the stack ends with it.
    unsafe {
        let shared = shared(state);
        if shared.observer.is_profiling() {
            api::log_emit(shared, &mut Stack::new(state));
        }
        run_thread(state, Mode::Start)
    }
}

/// `resume(thread, ...)` continues a suspended thread. Its results are `run_thread`'s.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up.
pub(super) unsafe extern "C-unwind" fn resume(state: State) -> c_int {
    // SAFETY: This is a call from Luau.
    unsafe { run_thread(state, Mode::Resume) }
}

/// Which of the two functions `run_thread` serves.
#[derive(Clone, Copy)]
enum Mode {
    Start,
    Resume,
}

/// Runs the thread in argument 1, and hands it the other arguments. Returns the number of results, which are:
///
/// - `true` if the thread finished,
/// - nothing if it yielded, or was in no state to run,
/// - `false` and the error if it failed.
///
/// # Safety
/// Luau is calling a C function on `state`, in a VM that is set up.
#[inline(always)]
unsafe fn run_thread(state: State, mode: Mode) -> c_int {
    // SAFETY: The stack ends with this function, and nothing stays borrowed from it.
    let stack = unsafe { Stack::new(state) };
    // SAFETY: Luau gives null if argument 1 is missing or is no thread.
    let thread = unsafe { ffi::lua_tothread(state, 1) };
    if thread.is_null() {
        return 0;
    }

    // SAFETY: The thread is alive, as it stays at index 1 throughout.
    let status = unsafe { ffi::lua_costatus(state, thread) };
    let can_run = match mode {
        Mode::Start => status == ffi::LUA_COFIN && stack.get(2) == Item::Function,
        Mode::Resume => status == ffi::LUA_COSUS,
    };
    if !can_run {
        return 0;
    }

    let moved_count = stack.argument_count() as c_int - 1;
    let argument_count = match mode {
        // The first value moved is the function.
        Mode::Start => moved_count - 1,
        Mode::Resume => moved_count,
    };
    // SAFETY: `moved_count` values lie above the thread, and it makes room for them. It is either suspended, or is
    // empty and gets a function first, and Luau can resume both.
    let outcome = unsafe {
        ffi::lua_rawcheckstack(thread, moved_count);
        ffi::lua_xmove(state, thread, moved_count);
        let resume = || ffi::lua_resume_(thread, state, argument_count);
        let shared = shared(state);
        if shared.observer.is_profiling() { time_callback(shared, state, resume) } else { resume() }
    };

    match outcome {
        ffi::LUA_OK => {
            // SAFETY: The thread is alive and has stopped.
            unsafe { discard_results(thread) };
            stack.push(Item::Bool(true));
            1
        }
        ffi::LUA_YIELD => {
            // SAFETY: The thread is alive and has stopped.
            unsafe { discard_results(thread) };
            0
        }
        _ => {
            // SAFETY: Only the thread is left in this frame, so there is room for two values. A thread that has failed
            // has its error on top, and keeps its frames.
            unsafe {
                ffi::lua_pushboolean(state, 0);
                ffi::lua_xmove(thread, state, 1);
                note_error(state, thread);
            }
            2
        }
    }
}

/// Pops what a thread has returned or yielded. It is `lua_settop(thread, 0)` without the call.
///
/// # Safety
/// `thread` is alive, and has just finished or yielded.
#[inline(always)]
unsafe fn discard_results(thread: State) {
    let thread = thread.cast::<Thread>();
    // SAFETY: The results of such a thread are just the slots from `base` to `top`.
    unsafe { (*thread).top = (*thread).base }
}

/// Adds the frames of the thread `failed` to the stack trace of the error that is on top of `state`.
///
/// # Safety
/// Luau is calling a C function on `state`, in a VM that is set up. `failed` is alive.
unsafe fn note_error(state: State, failed: State) {
    // SAFETY: The stack ends with this function, which pops nothing.
    let stack = unsafe { Stack::new(state) };
    // SAFETY: The VM is set up, and outlives this function.
    let shared = unsafe { shared(state) };
    // SAFETY: `failed` is alive until this function ends.
    let threads = unsafe { threads_of_error(failed) };
    // SAFETY: It keeps the other threads alive.
    let frames = threads.iter().flat_map(|thread| unsafe { frames_of(*thread) });

    let text = api::describe_error(&stack, stack.top());
    // SAFETY: The threads are alive, and Luau does not run until the calls have been copied.
    shared.observer.note_error(shared, &text, || unsafe { calls_with_outer(state, &threads) });
    let is_fatal = shared.errors.borrow_mut().add_frames(&text, frames);
    if is_fatal {
        shared.watchdog.abort();
    }
}
