//! Reads and writes the tables on a `Stack`. No method here runs a metamethod.
//!
//! A parameter named `table` is a table's index on the stack, and a method panics if any other value is there. A
//! `position` is a key of a list, counted from 1. Writing to a frozen table raises a Luau error.

use std::ffi::{CStr, c_int};

use mlua_sys as ffi;

use super::layout::{Slot, Table};
use super::{Item, Stack};

/// The most items, or fields, that a new table makes room for at once.
const MAX_PREALLOCATED: usize = 1 << 24;

/// One slot of a table's array. It is valid only until the next call into Luau, which may move the array.
pub(super) struct ArraySlot {
    pointer: *mut Slot,
    pub is_frozen: bool,
}

impl Stack {
    /// Pushes an empty table with room for this many list items and other fields, and returns its index.
    pub fn new_table(&self, items: usize, fields: usize) -> usize {
        let items = items.min(MAX_PREALLOCATED) as c_int;
        let fields = fields.min(MAX_PREALLOCATED) as c_int;
        self.make_room();
        // SAFETY: There is room, and neither size is negative.
        unsafe { ffi::lua_createtable(self.state(), items, fields) };
        self.top()
    }

    /// Returns `#table`.
    pub fn length(&self, table: usize) -> usize {
        let table = self.table_index(table);
        // SAFETY: The index holds a table.
        unsafe { ffi::lua_objlen(self.state(), table) }
    }

    /// Returns `table[position]` without a call into Luau, if that can be done.
    ///
    /// It can if the value is in the table's array, and is nil, a boolean, a number, a vector or an entity. Otherwise,
    /// and also if `table` is no table, this returns `None`, and the caller must use `push_item`.
    #[inline(always)]
    pub fn peek_item(&self, table: usize, position: usize) -> Option<Item<'static>> {
        let pointer = self.array_slot(table, position)?.pointer;
        // SAFETY: Luau has not been called since `array_slot`.
        let slot = unsafe { *pointer };
        if slot.is_collectable() {
            return None;
        }
        // SAFETY: The value is no string, so the result borrows nothing.
        Some(unsafe { Item::from_slot(slot) })
    }

    /// Pushes `table[position]`, and returns its index.
    pub fn push_item(&self, table: usize, position: usize) -> usize {
        self.make_room();
        let table = self.table_index(table);
        // SAFETY: The index holds a table, and there is room.
        unsafe { ffi::lua_rawgeti_(self.state(), table, position as c_int) };
        self.top()
    }

    /// Does `table[position] = item`.
    #[inline(always)]
    pub fn set_item(&mut self, table: usize, position: usize, item: Item) {
        if let Some(ArraySlot { pointer, is_frozen: false }) = self.array_slot(table, position)
            && let Some(value) = item.to_plain_slot()
        {
            // SAFETY: Luau has not been called since `array_slot`, and the garbage collector ignores a plain value.
            unsafe { pointer.write(value) };
            return;
        }
        self.push(item);
        self.pop_into_item(table, position);
    }

    /// Pops a value, and stores it as `table[position]`.
    pub fn pop_into_item(&mut self, table: usize, position: usize) {
        self.assert_can_pop(1, table);
        let table = self.table_index(table);
        // SAFETY: The index holds a table, and there is a value to pop.
        unsafe { ffi::lua_rawseti_(self.state(), table, position as c_int) }
    }

    /// Does `table[name] = item`.
    pub fn set_field(&mut self, table: usize, name: &CStr, item: Item) {
        let table = self.table_index(table);
        self.push(item);
        // SAFETY: The index holds a table, and this pops the value that was just pushed.
        unsafe { ffi::lua_rawsetfield(self.state(), table, name.as_ptr()) }
    }

    /// Pops a value and the key under it, and does `table[key] = value`.
    pub fn pop_into_key(&mut self, table: usize) {
        self.assert_can_pop(2, table);
        let table = self.table_index(table);
        // SAFETY: The index holds a table, and there are two values to pop.
        unsafe { ffi::lua_rawset(self.state(), table) }
    }

    /// Replaces the key on top of the stack with `table[key]`, and returns its index.
    pub fn look_up(&mut self, table: usize) -> usize {
        self.assert_can_pop(1, table);
        let table = self.table_index(table);
        // SAFETY: The index holds a table, and there is a key to replace.
        unsafe { ffi::lua_rawget(self.state(), table) };
        self.top()
    }

    /// Pushes the table's next key and its value, and returns the cursor for the following call. The first cursor is 0.
    /// At the end it pushes nothing, and returns `None`.
    pub fn next_pair(&self, table: usize, cursor: u32) -> Option<u32> {
        self.make_room();
        let cursor = c_int::try_from(cursor).ok()?;
        let table = self.table_index(table);
        // SAFETY: The index holds a table, and there is room for two values. Luau checks a cursor that is not negative.
        let next_cursor = unsafe { ffi::lua_rawiter(self.state(), table, cursor) };
        // Luau gives -1 at the end.
        u32::try_from(next_cursor).ok()
    }

    /// Freezes or thaws a table, and returns whether it was frozen before.
    pub fn set_frozen(&self, table: usize, frozen: bool) -> bool {
        let table = self.table_index(table);
        // SAFETY: The index holds a table.
        let was_frozen = unsafe { ffi::lua_getreadonly(self.state(), table) } != 0;
        if was_frozen != frozen {
            // SAFETY: The index holds a table. It is not the registry, which no Lua code can reach.
            unsafe { ffi::lua_setreadonly(self.state(), table, frozen.into()) }
        }
        was_frozen
    }

    /// Finds `table[position]` in the table's array. Returns `None` if it is not there, or if `table` is no table.
    #[inline(always)]
    pub(super) fn array_slot(&self, table: usize, position: usize) -> Option<ArraySlot> {
        let slot = self.slot(table)?;
        if slot.tag != ffi::LUA_TTABLE {
            return None;
        }
        // SAFETY: A table's slot points at the table, which lives as long as it is on the stack.
        let table = unsafe { &*(slot.value as *const Table) };

        // Position 0 wraps around, so one comparison checks both ends.
        let offset = position.wrapping_sub(1);
        if offset >= table.array_size as usize {
            return None;
        }
        // SAFETY: The array has `array_size` slots.
        let pointer = unsafe { table.array.add(offset) };
        Some(ArraySlot { pointer, is_frozen: table.readonly != 0 })
    }

    /// Returns an index in the form that the C API takes. Panics unless it holds a table.
    #[inline(always)]
    pub(super) fn table_index(&self, table: usize) -> c_int {
        self.checked_index(table, ffi::LUA_TTABLE)
    }

    /// Panics unless `count` values lie above both the arguments and the table.
    #[inline(always)]
    fn assert_can_pop(&self, count: usize, table: usize) {
        assert!(self.top() >= self.argument_count().max(table) + count);
    }
}
