//! Looks inside the functions and threads on a `Stack`, which a live edit must do to find and replace old code.
//!
//! Parameters named `function`, `thread` and `value` are indices on the stack. Upvalues are numbered from 1.

use std::ffi::{c_char, c_int, c_void};

use mlua_sys as ffi;

use super::frames::{GAME_CHUNK_PREFIX, copy_c_string, debug_info};
use super::layout::Thread;
use super::{Item, Stack, State, bindings};

/// What Luau's coverage counters say of one function.
pub struct FunctionCoverage {
    /// It is empty for an anonymous function.
    pub name: String,
    /// The line on which the function begins.
    pub line: usize,
    /// How many functions it is defined inside. A file's top level has 0.
    pub depth: usize,
    /// How often its busiest line has run, or `None` if it has no statement.
    pub most_runs: Option<u32>,
}

impl Stack {
    /// Pushes a thread that has nothing to run yet.
    pub fn new_thread(&self) {
        self.make_room();
        // SAFETY: There is room.
        unsafe { ffi::lua_newthread(self.state()) };
    }

    /// Whether the value at an index is a function from a game's script, and not the kernel's or a C function.
    pub fn is_game_function(&self, index: usize) -> bool {
        let Some(function) = self.lua_function_index(index) else { return false };
        // `debug_info` takes a function as a negative index, where -1 is the top of the stack.
        let index_from_top = function - self.top() as c_int - 1;

        // SAFETY: The thread is alive, and `s` is one of the letters allowed.
        let Some(info) = (unsafe { debug_info(self.state(), index_from_top, c"s") }) else { return false };
        // SAFETY: A Lua function's `source` is a C string, so it has a first byte.
        let first_byte = unsafe { *info.source };
        first_byte == GAME_CHUNK_PREFIX as c_char
    }

    /// Pushes the table of a Lua function's globals, or nil for any other value.
    pub fn push_globals_of(&self, function: usize) {
        self.make_room();
        match self.lua_function_index(function) {
            // SAFETY: The index holds a function, and there is room.
            Some(function) => unsafe { ffi::lua_getfenv(self.state(), function) },
            None => self.push(Item::Nil),
        }
    }

    /// Pushes a function's upvalue, and returns its name. If there is none, it pushes nothing and returns `None`.
    ///
    /// The upvalues of a C function have empty names. One such is the thread inside the result of `coroutine.wrap`.
    pub fn push_upvalue(&self, function: usize, number: u8) -> Option<String> {
        self.make_room();
        if self.get(function) != Item::Function {
            return None;
        }
        // SAFETY: The index holds a function, and there is room. Luau checks the number, and gives null or a C string.
        unsafe {
            let name = ffi::lua_getupvalue(self.state(), function as c_int, number.into());
            copy_c_string(name)
        }
    }

    /// Stores a value in an upvalue of a Lua function. It does nothing if there is no such function or upvalue.
    ///
    /// The value may have any type, as machine code checks an upvalue's type when it reads it. The call may run a full
    /// garbage collection, so it is for live edits and not for a game's loop.
    pub fn set_upvalue(&mut self, function: usize, number: u8, value: usize) {
        let Some(function) = self.lua_function_index(function) else { return };
        let top = self.top();
        self.push_copy(value);

        // Luau's write barrier here looks only at this function. If the collector has already marked the upvalue
        // through another function that shares it, it would overlook the new value and free it while in use.
        self.finish_collection();
        // SAFETY: The index holds a Lua function, a value is on top, and Luau checks the number. No collection is under
        // way, so nothing is marked and no barrier is needed.
        unsafe { ffi::lua_setupvalue(self.state(), function, number.into()) };

        // Luau pops the value only if the upvalue exists.
        self.truncate(top);
    }

    /// Ensures that the garbage collector is between two cycles, by running a full collection if it is not.
    /// The next cycle starts only after much has been allocated, so a series of calls pays for this once.
    fn finish_collection(&self) {
        if !self.is_collector_idle() {
            // SAFETY: A collection may run at any allocation, so it may run here. It keeps all that is on the stack.
            unsafe { bindings::coracle_collect_all(self.state()) };
            assert!(self.is_collector_idle());
        }
    }

    fn is_collector_idle(&self) -> bool {
        // SAFETY: This only reads the collector's state.
        unsafe { ffi::lua_gc(self.state(), ffi::LUA_GCISPAUSED, 0) == 1 }
    }

    /// Appends what is on a suspended thread's stack to two lists: functions to the table at `functions`, and tables
    /// and threads to the table at `others`. It ignores a thread that is not suspended.
    ///
    /// It reads the slots in place, because `lua_getlocal` shows nothing of a frame that runs as machine code.
    pub fn copy_thread_contents(&mut self, thread: usize, functions: usize, others: usize) {
        let thread = self.thread_at(thread);
        // SAFETY: Both threads are alive, and belong to one VM.
        if unsafe { ffi::lua_costatus(self.state(), thread) } != ffi::LUA_COSUS {
            return;
        }

        let thread = thread.cast::<Thread>();
        // SAFETY: The thread is alive. `top` and `bottom` point into its one array of slots, and `top` is not the
        // lower.
        let count = unsafe { (*thread).top.offset_from_unsigned((*thread).bottom) };
        for offset in 0..count {
            // SAFETY: The thread does not run meanwhile, so it keeps `count` slots. The garbage collector may move
            // them, which is why `bottom` is read anew each time.
            let slot = unsafe { *(*thread).bottom.add(offset) };
            let list = match slot.tag {
                ffi::LUA_TFUNCTION => functions,
                ffi::LUA_TTABLE | ffi::LUA_TTHREAD => others,
                _ => continue,
            };
            // SAFETY: The garbage collector keeps alive every value below a thread's top.
            unsafe { self.push_slot(slot) };
            self.pop_into_item(list, self.length(list) + 1);
        }
    }

    /// Returns the coverage of a Lua function, and of each function that is defined anywhere inside it.
    pub fn coverage(&self, function: usize) -> Vec<FunctionCoverage> {
        let mut functions: Vec<FunctionCoverage> = Vec::new();
        if let Some(function) = self.lua_function_index(function) {
            // SAFETY: The index holds a Lua function, and `add_coverage` is given the list that it expects.
            unsafe { ffi::lua_getcoverage(self.state(), function, (&raw mut functions).cast(), add_coverage) };
        }
        functions
    }

    /// Returns the thread at an index, which is alive as long as it stays there. Panics if no thread is there.
    pub(super) fn thread_at(&self, index: usize) -> State {
        let index = self.checked_index(index, ffi::LUA_TTHREAD);
        // SAFETY: The index is in the frame.
        unsafe { ffi::lua_tothread(self.state(), index) }
    }

    /// Returns an index in the form that the C API takes, if it holds a function that is written in Lua.
    fn lua_function_index(&self, index: usize) -> Option<c_int> {
        if self.get(index) != Item::Function {
            return None;
        }
        let index = index as c_int;
        // SAFETY: The index is in the frame, as `get` has found a function there.
        let is_lua = unsafe { ffi::lua_isLfunction(self.state(), index) } != 0;
        if is_lua { Some(index) } else { None }
    }
}

/// Adds one function to a list of coverage. `counts` has a count for each line, which is -1 if it has no statement.
///
/// # Safety
/// Only Luau calls this, with a pointer to a `Vec<FunctionCoverage>`.
unsafe extern "C-unwind" fn add_coverage(
    list: *mut c_void,
    name: *const c_char,
    line: c_int,
    depth: c_int,
    counts: *const c_int,
    line_count: usize,
) {
    // SAFETY: Luau passes the list on, with a name that is null or a C string, and this many counts.
    unsafe {
        let counts = std::slice::from_raw_parts(counts, line_count);
        (*list.cast::<Vec<FunctionCoverage>>()).push(FunctionCoverage {
            name: copy_c_string(name).unwrap_or_default(),
            line: line as usize,
            depth: depth as usize,
            most_runs: counts.iter().filter_map(|count| u32::try_from(*count).ok()).max(),
        });
    }
}
