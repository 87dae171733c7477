//! The leading fields of Luau's own structs. Reading them in place saves a C call for each value.

use std::ffi::c_void;

/// `TValue`. A vector fills `value` and `extra`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slot {
    pub value: u64,
    pub extra: u32,
    pub tag: i32,
}

/// `lua_State`.
#[repr(C)]
pub struct Thread {
    header: [u8; 8],
    pub top: *mut Slot,
    pub base: *mut Slot,
    global_call_and_limit: [*const c_void; 3],
    /// The first slot of the outermost frame.
    pub bottom: *const Slot,
}

/// `LuaTable`.
#[repr(C)]
pub struct Table {
    header: [u8; 4],
    pub readonly: u8,
    flags: [u8; 3],
    pub array_size: i32,
    last_free: i32,
    metatable: *const c_void,
    pub array: *mut Slot,
}

/// `TString`. Its bytes follow it.
#[repr(C)]
pub struct Text {
    header: [u8; 8],
    next: *const c_void,
    hash: u32,
    pub length: u32,
}

const _: () =
    assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"), "Coracle needs a 64-bit little-endian target");
