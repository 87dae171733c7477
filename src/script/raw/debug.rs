//! Looks at the functions and threads on a `Stack`. Parameters named `function` are indices on the stack.

use std::ffi::{c_char, c_int};

use mlua_sys as ffi;

use super::frames::{GAME_CHUNK_PREFIX, debug_info};
use super::{Item, Stack, State, objects};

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

    /// Labels a Lua function, and those defined inside it, with a `Unit::id`.
    pub fn label_unit(&self, function: usize, unit: usize) {
        if let (Some(_), Some(slot)) = (self.lua_function_index(function), self.slot(function)) {
            // SAFETY: The slot holds a Lua function, which the stack keeps alive.
            unsafe { objects::coracle_label_unit(objects::read_closure(slot.value).proto, unit) }
        }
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
