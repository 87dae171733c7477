//! Declares the C functions in `luau/objects.cpp`, which read and write closures, cells and threads.
//!
//! A *proto* is Luau's compiled function, which closures share. A *cell* is Luau's `UpVal`: the place of a variable
//! that closures share. It is *open* while that variable is still on a thread's stack.
//!
//! An object is given by its address. Each function needs the object to be alive, and of the type that it is for.

use std::ffi::{c_int, c_void};

use super::State;
use super::layout::{Slot, Table};

pub type Proto = *mut c_void;

#[repr(C)]
pub struct ClosureParts {
    pub upvalues: *mut Slot,
    pub globals: *const Table,
    /// Null for a C function.
    pub proto: Proto,
    pub function: usize,
    pub continuation: usize,
    pub upvalue_count: c_int,
}

#[repr(C)]
pub struct ProtoParts {
    children: *const Proto,
    /// The `Unit::id` that it is labelled with, or 0.
    pub unit: usize,
    child_count: c_int,
    /// Its number within the unit.
    pub number: c_int,
}

/// One call on a thread's stack. The first three fields count slots from the bottom of that stack.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CallParts {
    pub function: c_int,
    pub base: c_int,
    /// The first slot that the call does not use.
    pub top: c_int,
    pub position: c_int,
    pub results: c_int,
    pub flags: u32,
}

unsafe extern "C" {
    /// Runs a whole collection, and keeps the collector from running again until the next whole one.
    pub fn coracle_hold_collector(state: State);
    pub fn coracle_is_collector_held(state: State) -> bool;

    fn coracle_read_closure(closure: usize, parts: *mut ClosureParts);
    fn coracle_read_proto(proto: Proto, parts: *mut ProtoParts);
    pub fn coracle_cell_content(cell: usize) -> *mut Slot;
    pub fn coracle_proxy_metatable(proxy: usize) -> *const Table;
    /// Counts a thread's calls. The first is that of the thread itself, and has no function.
    pub fn coracle_call_count(thread: State) -> c_int;
    pub fn coracle_read_call(thread: State, index: c_int, parts: &mut CallParts);
    /// Returns the thread's open cell after `previous`, or its first if that is 0, and gives its slot. It ends with 0.
    pub fn coracle_next_open_cell(thread: State, previous: usize, slot: &mut c_int) -> usize;

    /// Labels a proto, and those inside it, with their unit.
    pub fn coracle_label_unit(proto: Proto, unit: usize);
    /// Gives a proto, and those inside it, a string as their chunk name.
    pub fn coracle_rename_proto(proto: Proto, name: usize);
    pub fn coracle_set_globals(closure: usize, globals: usize);
    pub fn coracle_set_proxy_metatable(proxy: usize, metatable: usize);
}

// These raise a Luau error if memory runs out.
unsafe extern "C-unwind" {
    /// Makes a closure whose upvalues are nil.
    pub fn coracle_new_closure(state: State, parts: &ClosureParts) -> usize;
    pub fn coracle_new_cell(state: State) -> usize;
    pub fn coracle_new_proxy(state: State) -> usize;
    pub fn coracle_empty_thread(thread: State);
    pub fn coracle_fill_thread(thread: State, slots: *const Slot, calls: *const CallParts, call_count: c_int);
    pub fn coracle_open_cell(thread: State, cell: usize, slot: c_int);
}

/// # Safety
/// A closure is alive at the address.
pub unsafe fn read_closure(closure: u64) -> ClosureParts {
    let mut parts = std::mem::MaybeUninit::uninit();
    // SAFETY: The closure is alive, and the call fills in every field.
    unsafe {
        coracle_read_closure(closure as usize, parts.as_mut_ptr());
        parts.assume_init()
    }
}

/// # Safety
/// The proto is alive.
pub unsafe fn read_proto(proto: Proto) -> ProtoParts {
    let mut parts = std::mem::MaybeUninit::uninit();
    // SAFETY: The proto is alive, and the call fills in every field.
    unsafe {
        coracle_read_proto(proto, parts.as_mut_ptr());
        parts.assume_init()
    }
}

/// Returns a proto and all those inside it, by their numbers. Any other number has null.
///
/// # Safety
/// The proto is alive.
pub unsafe fn protos_within(outermost: Proto) -> Vec<Proto> {
    let mut by_number = Vec::new();
    let mut unread = vec![outermost];
    while let Some(proto) = unread.pop() {
        // SAFETY: A proto keeps those inside it alive.
        let parts = unsafe { read_proto(proto) };
        let number = parts.number as usize;
        if by_number.len() <= number {
            by_number.resize(number + 1, std::ptr::null_mut());
        }
        by_number[number] = proto;
        // SAFETY: It has this many children.
        unread.extend((0..parts.child_count as usize).map(|index| unsafe { *parts.children.add(index) }));
    }
    by_number
}
