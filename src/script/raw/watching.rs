//! Times the kernel's calls of game code for the `Observer`, and reads the calls in progress for it.
//!
//! All of this only reads the heap, so a game runs the same whether or not it is watched.

use std::ffi::{c_char, c_int};

use mlua_sys as ffi;

use super::frames::{copy_c_string, debug_info, game_frame, threads_around};
use super::install::roots;
use super::layout::Slot;
use super::{Item, Peek, ScriptFrame, Stack, State, bindings};
use crate::script::host::Shared;

/// How many of a thread's innermost calls are searched for those of game code. Endless recursion has thousands.
const LEVELS_SEARCHED: c_int = 100;

/// A call of game code that is in progress.
pub struct Call<'heap> {
    pub frame: ScriptFrame,
    pub locals: Vec<(String, Peek<'heap>)>,
    pub upvalues: Vec<(String, Peek<'heap>)>,
}

impl Stack {
    /// Returns the calls of game code that have led to this one, innermost first. It follows them out of a callback
    /// into the code that triggered it.
    pub fn calls(&mut self) -> Vec<Call<'_>> {
        // SAFETY: This thread is running, and nothing can run Luau while `self` is borrowed.
        unsafe { calls_with_outer(self.state(), &[]) }
    }
}

/// Runs a callback's thread through `run`, and gives the time to the script that owns the callback.
///
/// # Safety
/// Luau is calling a C function on `state`, in a VM that is set up.
pub(super) unsafe fn time_callback(shared: &Shared, state: State, run: impl FnOnce() -> c_int) -> c_int {
    let observer = &shared.observer;
    // SAFETY: Luau does not run until the name has been copied.
    let owner = unsafe { roots(state) }.field("state").field("owner");
    let outer_script = observer.switch_script(owner.field("name").item());
    let status = run();
    observer.switch_script(outer_script.as_ref().map_or(Item::Nil, Item::from));
    status
}

/// Returns the calls on the threads that have `failed`, then those on `running`, and then those that have led to it.
///
/// # Safety
/// The threads are alive, `running` is running, and the heap does not change during `'heap`.
pub(super) unsafe fn calls_with_outer<'heap>(running: State, failed: &[State]) -> Vec<Call<'heap>> {
    let mut threads: Vec<State> = failed.iter().copied().filter(|thread| *thread != running).collect();
    threads.push(running);
    // SAFETY: The outer threads are waiting for the running one, and so are alive too.
    unsafe {
        threads.extend(threads_around(running));
        threads.into_iter().flat_map(|thread| calls_on(thread)).collect()
    }
}

/// Returns the calls of game code on one thread, innermost first.
///
/// # Safety
/// The thread is alive, and the heap does not change during `'heap`.
unsafe fn calls_on<'heap>(thread: State) -> Vec<Call<'heap>> {
    let mut calls = Vec::new();
    // SAFETY: The thread is alive. A level that has a frame of game code is a call of a Lua function.
    unsafe {
        for level in 0..ffi::lua_stackdepth(thread).min(LEVELS_SEARCHED) {
            let Some(frame) = debug_info(thread, level, c"sln").and_then(|info| game_frame(&info)) else { continue };
            calls.push(Call {
                frame,
                locals: variables(|number, value| bindings::coracle_local(thread, level, number, value)),
                upvalues: variables(|number, value| bindings::coracle_upvalue(thread, level, number, value)),
            });
        }
    }
    calls
}

/// Lists the variables that `find` gives for the numbers from 1.
///
/// # Safety
/// `find` is `coracle_local` or `coracle_upvalue` for a valid call, and the heap does not change during `'heap`.
unsafe fn variables<'heap>(find: impl Fn(c_int, &mut *const Slot) -> *const c_char) -> Vec<(String, Peek<'heap>)> {
    let mut variables = Vec::new();
    let mut value = std::ptr::null();
    // SAFETY: Whenever there is a name, `value` points at the variable's slot, which the collector keeps valid.
    unsafe {
        while let Some(name) = copy_c_string(find(variables.len() as c_int + 1, &mut value)) {
            variables.push((name, Peek::new(*value)));
        }
    }
    variables
}
