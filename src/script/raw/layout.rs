//! Mirrors the leading fields of Luau's own structs, from its `lobject.h` and `lstate.h`.
//!
//! Reading them in place saves a C call for each value. The private fields are never read, and only take up space.
//! When you add a public field, add it to `layout_check` too.

use std::ffi::c_void;

const _: () =
    assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"), "Coracle needs a 64-bit little-endian target");

/// One value on a stack or in a table's array: Luau's `TValue`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slot {
    /// A number, a pointer, a boolean in the low half, or a vector's x and y.
    pub value: u64,
    /// A vector's z, or the tag of a light userdata.
    pub extra: u32,
    /// The value's type, as one of the `LUA_T` constants.
    pub tag: i32,
}

/// A thread: Luau's `lua_State`. Its three pointers change whenever Luau moves the stack.
#[repr(C)]
pub struct Thread {
    header: [u8; 8],
    /// The first free slot.
    pub top: *mut Slot,
    /// The first slot of the innermost call's frame, which the C API calls index 1.
    pub base: *mut Slot,
    /// Luau's `global`, `ci` and `stack_last`.
    unused: [*const c_void; 3],
    /// The first slot of the whole stack.
    pub bottom: *const Slot,
}

/// A table: Luau's `LuaTable`.
#[repr(C)]
pub struct Table {
    header: [u8; 4],
    /// Not zero if the table is frozen.
    pub readonly: u8,
    flags: [u8; 3],
    /// The number of slots in `array`. Some may hold nil.
    pub array_size: i32,
    last_free: i32,
    metatable: *const c_void,
    /// The values at keys 1 to `array_size`. All other keys are in a hash table.
    pub array: *mut Slot,
}

/// The header of a string: Luau's `TString`. The string's bytes follow it directly.
#[repr(C)]
pub struct Text {
    header: [u8; 8],
    next: *const c_void,
    hash: u32,
    /// In bytes.
    pub length: u32,
}
