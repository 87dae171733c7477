//! Mirrors the leading fields of Luau's own structs, from its `lobject.h` and `lstate.h`.
//!
//! Reading them in place saves a C call for each value. The private fields are never read, and only take up space.
//! When you add a public field, assert its offset in `luau/bindings.cpp`.

use std::ffi::c_void;

const _: () =
    assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"), "Coracle needs a 64-bit little-endian target");

/// The tag of a slot that holds a cell, and the tag of no value that a script can see.
pub const CELL_TAG: i32 = 15;

/// The first bytes of every object.
#[repr(C)]
pub struct Header {
    tag: u8,
    /// The collector's bits, which leave `MARK` free.
    pub bits: u8,
}

/// The bit that `Luau::mark` sets. It is clear in a new object.
pub const MARK: u8 = 1 << 7;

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
    /// Not zero if Luau may cache what it looks up in the table, as the globals of a chunk.
    pub safe_env: u8,
    /// There are 2 to the power of this many `nodes`.
    pub node_count_log2: u8,
    node_mask: u8,
    /// The number of slots in `array`. Some may hold nil.
    pub array_size: i32,
    last_free: i32,
    /// Null if the table has none.
    pub metatable: *const Table,
    /// The values at keys 1 to `array_size`.
    pub array: *mut Slot,
    /// All other keys, with their values.
    pub nodes: *const Node,
}

/// A key and its value in a table: Luau's `LuaNode`. The key means nothing if the value is nil.
#[repr(C)]
pub struct Node {
    pub value: Slot,
    /// Only the low four bits of its `tag` are the tag.
    key: Slot,
}

impl Node {
    #[inline]
    pub fn key(&self) -> Slot {
        Slot { tag: self.key.tag & 0xf, ..self.key }
    }
}

/// The header of a userdata: Luau's `Udata`.
#[repr(C)]
pub struct Userdata {
    header: [u8; 3],
    pub tag: u8,
    /// In bytes. They follow the header directly.
    pub length: u32,
    metatable: *const Table,
}

/// The header of a buffer: Luau's `LuauBuffer`. The buffer's bytes follow it directly.
#[repr(C)]
pub struct Buffer {
    header: [u8; 4],
    /// In bytes.
    pub length: u32,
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
