//! `Stack`, and its basic operations: reading, pushing and popping values. The files beside this one add the rest.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::layout::{Slot, Thread};
use super::{Item, State};

/// The number of free slots that `make_room` ensures. No method pushes more than this without calling it again.
const HEADROOM: usize = 4;

/// The stack frame of one call from Luau.
///
/// Indices count from 1, as in Lua's C API. The arguments come first and cannot be popped. Whatever is left above them
/// when the function ends is what it returns.
///
/// Methods that only push take `&self`, so text that was borrowed from a lower slot stays usable.
pub struct Stack {
    state: State,
    /// The number of arguments.
    argument_count: usize,
    /// Whether the first argument is what stood before a colon. Messages then number the arguments without it.
    pub is_method: bool,
}

impl Stack {
    /// Takes all values in the innermost frame of a thread as the arguments.
    ///
    /// # Safety
    /// Luau is calling a C function on `state`, and the result does not outlive that call. While anything is borrowed
    /// from the result, nothing else pops or overwrites the frame's values.
    #[inline(always)]
    pub(super) unsafe fn new(state: State) -> Self {
        let mut stack = Self { state, argument_count: 0, is_method: false };
        stack.argument_count = stack.top();
        stack
    }

    #[inline(always)]
    pub(super) fn state(&self) -> State {
        self.state
    }

    #[inline(always)]
    fn thread(&self) -> *mut Thread {
        self.state.cast()
    }

    /// Returns the number of arguments.
    #[inline(always)]
    pub fn argument_count(&self) -> usize {
        self.argument_count
    }

    /// Returns the index of the last value, which is also the number of values.
    #[inline(always)]
    pub fn top(&self) -> usize {
        let thread = self.thread();
        // SAFETY: The thread is alive. `top` and `base` point into its one array of slots, and `top` is not the lower.
        unsafe { (*thread).top.offset_from_unsigned((*thread).base) }
    }

    /// Returns a copy of the slot at an index, or `None` if the index is outside the frame.
    #[inline(always)]
    pub(super) fn slot(&self, index: usize) -> Option<Slot> {
        // Index 0 wraps around, so one comparison checks both ends.
        let offset = index.wrapping_sub(1);
        if offset >= self.top() {
            return None;
        }
        // SAFETY: The slot lies between `base` and `top`, where every slot holds a value.
        Some(unsafe { *(*self.thread()).base.add(offset) })
    }

    /// Returns the value at an index, or nil if the index is outside the frame.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Item<'_> {
        match self.slot(index) {
            // SAFETY: A string lives as long as it is on the stack, and nothing can pop it while `self` is borrowed.
            Some(slot) => unsafe { Item::from_slot(slot) },
            None => Item::Nil,
        }
    }

    /// Returns an argument. Unlike `get`, it gives nil for one that was left out, whatever has been pushed since.
    #[inline(always)]
    pub fn argument(&self, index: usize) -> Item<'_> {
        if index <= self.argument_count { self.get(index) } else { Item::Nil }
    }

    /// Returns an index in the form that the C API takes, after checking that the value there has the type `tag`.
    ///
    /// # Panics
    /// If it has not. That is a bug in the API, which must check a script's arguments first.
    #[inline(always)]
    pub(super) fn checked_index(&self, index: usize, tag: c_int) -> c_int {
        assert!(self.slot(index).is_some_and(|slot| slot.tag == tag));
        index as c_int
    }

    /// Ensures that `HEADROOM` more values can be pushed. This may move the stack, but not the strings on it.
    #[inline(always)]
    pub(super) fn make_room(&self) {
        // Luau gives every C function `LUA_MINSTACK` slots above its arguments, so most calls never have to ask.
        if self.top() + HEADROOM > self.argument_count + ffi::LUA_MINSTACK as usize {
            // SAFETY: The thread is running. If the stack cannot grow, this raises a Luau error.
            unsafe { ffi::lua_rawcheckstack(self.state, HEADROOM as c_int) }
        }
    }

    /// Pushes a value. A table, function, thread or userdata becomes nil, as its `Item` holds only the type.
    #[inline(always)]
    pub fn push(&self, item: Item) {
        if let Some(slot) = item.to_plain_slot() {
            // SAFETY: A plain slot points at nothing.
            unsafe { self.push_slot(slot) }
        } else if let Item::Text(text) = item {
            self.make_room();
            // SAFETY: There is room, and Luau copies the bytes.
            unsafe { ffi::lua_pushlstring_(self.state, text.as_ptr().cast(), text.len()) }
        } else {
            // SAFETY: Nil points at nothing.
            unsafe { self.push_slot(Slot::NIL) }
        }
    }

    /// # Safety
    /// `slot` holds a valid value. If that is collectable, it is alive and belongs to this VM.
    #[inline(always)]
    pub(super) unsafe fn push_slot(&self, slot: Slot) {
        self.make_room();
        let thread = self.thread();
        // SAFETY: There is room at `top`. The garbage collector need not be told of the write, because it scans the
        // stack of a running thread again before it frees anything.
        unsafe {
            (*thread).top.write(slot);
            (*thread).top = (*thread).top.add(1);
        }
    }

    /// Pushes the value at an index again. Panics if the index is outside the frame.
    pub fn push_copy(&self, index: usize) {
        assert!(self.slot(index).is_some());
        self.make_room();
        // SAFETY: The index is in the frame, and there is room.
        unsafe { ffi::lua_pushvalue(self.state, index as c_int) }
    }

    /// Pushes an upvalue of the running C function, counted from 1, and returns its index. A missing one gives nil.
    pub fn push_own_upvalue(&self, number: u8) -> usize {
        assert!(number > 0);
        self.make_room();
        // SAFETY: A C function is running, Luau accepts any upvalue number above 0, and there is room.
        unsafe { ffi::lua_pushvalue(self.state, ffi::lua_upvalueindex(number.into())) };
        self.top()
    }

    /// Pops values until `top` are left. Panics if that would pop an argument, or if there are fewer already.
    #[inline]
    pub fn truncate(&mut self, top: usize) {
        assert!((self.argument_count..=self.top()).contains(&top));
        let thread = self.thread();
        // SAFETY: The new top is inside the frame. `&mut self` proves that nothing borrows from the popped slots.
        unsafe { (*thread).top = (*thread).base.add(top) }
    }

    /// Calls the function at an index with the values above it. Its results take the place of them all.
    ///
    /// An error in the function unwinds through the caller. A native must not use this, as it has borrowed the host.
    pub fn call(&mut self, function: usize) {
        assert!((self.argument_count + 1..=self.top()).contains(&function));
        let argument_count = (self.top() - function) as c_int;
        // SAFETY: The function and its arguments are on top. Luau makes room for the results.
        unsafe { ffi::lua_call(self.state, argument_count, ffi::LUA_MULTRET) }
    }

    /// Drops all that has been pushed except the last value, which becomes the function's only result.
    pub fn keep_last(&mut self) {
        let first_result = self.argument_count + 1;
        if self.top() > first_result {
            // SAFETY: There is a value to pop, and `first_result` is an index below it that nothing borrows from.
            unsafe { ffi::lua_replace(self.state, first_result as c_int) };
            self.truncate(first_result);
        }
    }
}
