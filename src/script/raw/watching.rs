//! Tells the `Observer` what the kernel's calls of game code are doing, and reads the calls in progress for it.
//!
//! All of this only reads the heap, so a game runs the same whether or not it is watched.

use std::ffi::{c_char, c_int};

use mlua_sys as ffi;

use super::frames::{copy_c_string, debug_info, game_frame};
use super::install::{roots, shared};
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

/// The threads that are waiting for a callback to return, outermost first.
#[derive(Default)]
pub struct OuterThreads(Vec<State>);

impl OuterThreads {
    /// Call it before each call from Rust. A script that is stopped at a limit may have left threads here.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Stack {
    /// Returns the calls of game code that have led to this one, innermost first. It follows them out of a callback
    /// into the code that triggered it.
    pub fn calls(&mut self) -> Vec<Call<'_>> {
        // SAFETY: The VM is set up. An outer thread is alive, as it is still running, and nothing can run Luau while
        // `self` is borrowed.
        unsafe { calls_with_outer(shared(self.state()), self.state(), None) }
    }
}

/// Runs a callback's thread through `run`, and gives the time to the script that owns the callback.
///
/// # Safety
/// Luau is calling a C function on `state`, in a VM that is set up.
pub(super) unsafe fn watch_callback(shared: &Shared, state: State, run: impl FnOnce() -> c_int) -> c_int {
    let observer = &shared.observer;
    let mut outer_script = None;
    if observer.is_profiling() {
        // SAFETY: Luau does not run until the name has been copied.
        let owner = unsafe { roots(state) }.field("state").field("owner");
        outer_script = observer.switch_script(owner.field("name").item());
    }

    let outer_count = observer.outer_threads.borrow().0.len();
    observer.outer_threads.borrow_mut().0.push(state);
    let status = run();
    observer.outer_threads.borrow_mut().0.truncate(outer_count);

    if observer.is_profiling() {
        observer.switch_script(outer_script.as_ref().map_or(Item::Nil, Item::from));
    }
    status
}

/// Returns the calls on the thread `failed`, if that is another, then those on `running`, and then those on the outer
/// threads.
///
/// # Safety
/// The threads are alive, and the heap does not change during `'heap`.
pub(super) unsafe fn calls_with_outer<'heap>(
    shared: &Shared,
    running: State,
    failed: Option<State>,
) -> Vec<Call<'heap>> {
    let outer = shared.observer.outer_threads.borrow();
    let failed = failed.filter(|thread| *thread != running);
    let threads = failed.into_iter().chain([running]).chain(outer.0.iter().rev().copied());
    // SAFETY: The outer threads are running, and so are alive too.
    threads.flat_map(|thread| unsafe { calls_on(thread) }).collect()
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
