//! Declares the C functions in `luau/bindings.cpp` and `luau/code_cache.cpp`. None of them raises a Luau error.

use std::ffi::{c_char, c_int, c_void};

use super::State;
use super::layout::{Slot, Table};

/// Holds machine code, by the hash of the bytecode that it was made from. It frees none of it until it is freed itself.
pub type CodeCache = *mut c_void;

unsafe extern "C" {
    /// Gives a new VM a code cache, and returns it. Returns null if Luau cannot make machine code for this processor.
    pub fn coracle_add_code_cache(state: State) -> CodeCache;
    pub fn coracle_free_code_cache(cache: CodeCache);
    /// Gives the Lua function at an index, and those defined inside it, their machine code. It does nothing if the VM
    /// has no code cache.
    pub fn coracle_make_machine_code(state: State, function: c_int, bytecode_hash: &[u8; 16]);

    /// Lets the garbage collector run from now on, and tells it the most bytes that the heap may hold.
    pub fn coracle_start_collector(state: State, limit: usize);
    /// Has the collector do the work that is due for what was allocated since it last worked.
    pub fn coracle_pay_collector(state: State);
    /// Runs a whole collection.
    pub fn coracle_collect_all(state: State);
    /// Returns the bytes that Luau's objects take.
    pub fn coracle_object_bytes(state: State) -> usize;
    /// Checks every object in the heap, and aborts at a fault. Only a build with debug assertions has the checks.
    pub fn coracle_validate(state: State);

    /// Returns the slot of a table's field, which holds nil if there is none.
    pub fn coracle_field(table: *const Table, name: *const u8, length: usize) -> *const Slot;
    /// Returns the slot of a table's value at any key, which holds nil if there is none.
    pub fn coracle_value_at(table: *const Table, key: &Slot) -> *const Slot;
    /// Finds a local variable of the call at a level, which must be of a Lua function. Numbers start at 1. Returns the
    /// variable's name, or null if there is no such variable.
    pub fn coracle_local(state: State, level: c_int, number: c_int, value: &mut *const Slot) -> *const c_char;
    /// Does what `coracle_local` does, for an upvalue.
    pub fn coracle_upvalue(state: State, level: c_int, number: c_int, value: &mut *const Slot) -> *const c_char;
    /// Returns the thread that the call at a level would resume, or null if it is no C function with a thread.
    pub fn coracle_thread_of_call(state: State, level: c_int) -> State;
    /// Writes a number as `tostring` does, and returns the length of the text.
    pub fn coracle_number_text(number: f64, text: &mut [u8; 48]) -> usize;
}
