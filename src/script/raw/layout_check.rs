//! Checks, as each VM starts, that `layout` matches the Luau that is linked in. It takes a few microseconds.
//!
//! The check builds known values with the C API, and looks for them at the offsets that `layout` gives. A wrong offset
//! must not make the check itself crash, so it follows two rules:
//!
//! - It reads only near addresses that the C API has given, and compares the pointers that it finds there as numbers.
//! - A table's array is the one exception, as the C API never gives its address. That pointer is followed last, and
//!   only after it has behaved as no other field of a table does.

use std::ffi::{c_int, c_void};
use std::mem::offset_of;

use mlua::{Lua, ffi};

use super::State;
use super::layout::{Slot, Table, Text, Thread};

/// Where each field that this module reads is, as a byte offset into its struct. The two sizes are in bytes too.
#[derive(Clone, Copy)]
struct Layout {
    thread_top: usize,
    thread_base: usize,
    thread_bottom: usize,
    slot_size: usize,
    slot_value: usize,
    slot_extra: usize,
    slot_tag: usize,
    text_size: usize,
    text_length: usize,
    table_readonly: usize,
    table_array_size: usize,
    table_array: usize,
}

/// The layout of the structs in `layout`. Tests give the check others, to see it fail.
const MIRRORED: Layout = Layout {
    thread_top: offset_of!(Thread, top),
    thread_base: offset_of!(Thread, base),
    thread_bottom: offset_of!(Thread, bottom),
    slot_size: size_of::<Slot>(),
    slot_value: offset_of!(Slot, value),
    slot_extra: offset_of!(Slot, extra),
    slot_tag: offset_of!(Slot, tag),
    text_size: size_of::<Text>(),
    text_length: offset_of!(Text, length),
    table_readonly: offset_of!(Table, readonly),
    table_array_size: offset_of!(Table, array_size),
    table_array: offset_of!(Table, array),
};

/// The outcome of a check. An error names what does not match, in the words of Luau's source.
type Outcome = Result<(), &'static str>;

/// Returns an error unless Luau's structs are laid out as `layout` says.
pub(super) fn check_layout(lua: &Lua) -> mlua::Result<()> {
    // SAFETY: These are the offsets of the leading fields of small structs.
    unsafe { check(lua, &MIRRORED) }
}

/// # Safety
/// Each offset is small enough to stay inside Luau's struct, even if it is that of the wrong field.
unsafe fn check(lua: &Lua, layout: &Layout) -> mlua::Result<()> {
    let mut outcome = Ok(());
    // SAFETY: `exec_raw` gives a frame with room for the new thread, which keeps that alive until it is popped.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            outcome = Probe::run(ffi::lua_newthread(state), layout);
            ffi::lua_pop(state, 1);
        })?;
    }

    outcome.map_err(|mismatch| {
        mlua::Error::external(format!(
            "this build links a Luau whose {mismatch} is not as Coracle expects; build it with the versions of \
             `mlua-sys` and `luau0-src` that its Cargo.toml pins, and with their default settings"
        ))
    })
}

/// A thread on which to build values, and the layout to look for them with.
///
/// The thread is alive and starts empty. Each check pushes at most two values at a time, which a new thread has room
/// for.
struct Probe<'a> {
    thread: State,
    layout: &'a Layout,
}

impl Probe<'_> {
    /// Runs the checks in an order in which each relies only on what those before it have shown.
    ///
    /// # Safety
    /// `thread` is new and stays alive. `layout` is as `check` asks.
    unsafe fn run(thread: State, layout: &Layout) -> Outcome {
        let probe = Probe { thread, layout };
        probe.check_thread()?;
        // SAFETY: `check_thread` has passed.
        unsafe {
            probe.check_plain_values()?;
            probe.check_collectable_tags()?;
            probe.check_text()?;
            probe.check_table()
        }
    }

    /// Checks the thread's pointers into its stack, and the size of a slot.
    fn check_thread(&self) -> Outcome {
        let layout = self.layout;
        // SAFETY: There is room for two values, and the three reads stay inside the thread.
        unsafe {
            // A vector is stored in its slot, so `lua_tovector` gives away the address of a slot's value.
            ffi::lua_pushvector(self.thread, 0.0, 0.0, 0.0);
            ffi::lua_pushvector(self.thread, 0.0, 0.0, 0.0);
            let first_value = ffi::lua_tovector(self.thread, 1).addr();
            let second_value = ffi::lua_tovector(self.thread, 2).addr();
            let first_slot = first_value - layout.slot_value;

            let top: usize = read(self.thread.cast(), layout.thread_top);
            let base: usize = read(self.thread.cast(), layout.thread_base);
            let bottom: usize = read(self.thread.cast(), layout.thread_bottom);
            ffi::lua_settop(self.thread, 0);

            require(second_value == first_value + layout.slot_size, "size of `TValue`")?;
            require(base == first_slot, "`lua_State.base` or `TValue.value`")?;
            require(top == first_slot + 2 * layout.slot_size, "`lua_State.top`")?;
            // A new thread has one slot under its frame, where a call would keep its function.
            require(bottom == first_slot - layout.slot_size, "`lua_State.stack`")
        }
    }

    /// Checks how the values that are not collectable are stored.
    ///
    /// # Safety
    /// `check_thread` has passed.
    unsafe fn check_plain_values(&self) -> Outcome {
        const HANDLE: usize = 0x0123_4567_89ab_cdef;
        const HANDLE_TAG: c_int = 42;

        // SAFETY: Each push has room, and `pop_slot` takes the value off again.
        unsafe {
            ffi::lua_pushvector(self.thread, 1.0, 2.0, 3.0);
            let vector = self.pop_slot();
            let x_and_y = u64::from(1f32.to_bits()) | (u64::from(2f32.to_bits()) << 32);
            require(has_plain_tag(vector, ffi::LUA_TVECTOR), "`TValue.tt` of a vector")?;
            require(vector.value == x_and_y, "`TValue.value` of a vector")?;
            require(vector.extra == 3f32.to_bits(), "`TValue.extra` of a vector")?;

            ffi::lua_pushnumber(self.thread, 1.5);
            let number = self.pop_slot();
            require(has_plain_tag(number, ffi::LUA_TNUMBER) && number.value == 1.5f64.to_bits(), "number")?;

            ffi::lua_pushlightuserdatatagged(self.thread, HANDLE as *mut c_void, HANDLE_TAG);
            let handle = self.pop_slot();
            let is_stored = handle.value == HANDLE as u64 && handle.extra == HANDLE_TAG as u32;
            require(has_plain_tag(handle, ffi::LUA_TLIGHTUSERDATA) && is_stored, "light userdata")?;

            for truth in [0, 1] {
                ffi::lua_pushboolean(self.thread, truth);
                let boolean = self.pop_slot();
                require(has_plain_tag(boolean, ffi::LUA_TBOOLEAN) && boolean.value as c_int == truth, "boolean")?;
            }

            ffi::lua_pushnil(self.thread);
            require(has_plain_tag(self.pop_slot(), ffi::LUA_TNIL), "nil")
        }
    }

    /// Checks the tags of the collectable values that are told apart, but never read in place.
    ///
    /// # Safety
    /// `check_thread` has passed.
    unsafe fn check_collectable_tags(&self) -> Outcome {
        extern "C-unwind" fn do_nothing(_: State) -> c_int {
            0
        }

        // SAFETY: Each push has room, and `pop_slot` takes the value off again.
        unsafe {
            ffi::lua_pushcfunction(self.thread, do_nothing);
            require(self.pop_slot().tag == ffi::LUA_TFUNCTION, "`TValue.tt` of a function")?;

            ffi::lua_pushthread(self.thread);
            require(self.pop_slot().tag == ffi::LUA_TTHREAD, "`TValue.tt` of a thread")
        }
    }

    /// Checks where a string keeps its length and its bytes.
    ///
    /// # Safety
    /// `check_thread` has passed.
    unsafe fn check_text(&self) -> Outcome {
        const SAMPLE: &str = "a string of a known length";
        let layout = self.layout;

        // SAFETY: There is room for the string, and its length is read from its header while it is on the stack.
        unsafe {
            ffi::lua_pushlstring_(self.thread, SAMPLE.as_ptr().cast(), SAMPLE.len());
            let header = ffi::lua_topointer(self.thread, 1);
            let bytes = ffi::lua_tolstring(self.thread, 1, std::ptr::null_mut());
            let length: u32 = read(header, layout.text_length);
            let slot = self.pop_slot();

            require(slot.tag == ffi::LUA_TSTRING && slot.value == header.addr() as u64, "`TValue` of a string")?;
            require(bytes.addr() == header.addr() + layout.text_size, "`TString.data`")?;
            require(length as usize == SAMPLE.len(), "`TString.len`")
        }
    }

    /// Checks where a table keeps its array, and whether it is frozen.
    ///
    /// # Safety
    /// `check_thread` has passed.
    unsafe fn check_table(&self) -> Outcome {
        /// Luau grows an array in powers of two, so this many items fill it exactly.
        const ITEMS: c_int = 4;
        let layout = self.layout;

        // SAFETY: There is room for the table and one item. The table stays on the stack until the last read, and all
        // reads but that one stay inside it.
        unsafe {
            ffi::lua_createtable(self.thread, 0, 0);
            let table = ffi::lua_topointer(self.thread, 1);
            let array_when_empty: *const c_void = read(table, layout.table_array);

            for position in 1..=ITEMS {
                ffi::lua_pushnumber(self.thread, position.into());
                ffi::lua_rawseti_(self.thread, 1, position);
            }
            let array_size: c_int = read(table, layout.table_array_size);
            require(array_size == ITEMS, "`LuaTable.sizearray`")?;

            let readonly_before: u8 = read(table, layout.table_readonly);
            ffi::lua_setreadonly(self.thread, 1, 1);
            let readonly_after: u8 = read(table, layout.table_readonly);
            require(readonly_before == 0 && readonly_after != 0, "`LuaTable.readonly`")?;

            // Of all a table's fields, only the array turns from null to an aligned address when items are added.
            let array: *const c_void = read(table, layout.table_array);
            let is_address = !array.is_null() && array.cast::<Slot>().is_aligned();
            require(array_when_empty.is_null() && is_address, "`LuaTable.array`")?;
            let last_item = self.read_slot(array.byte_add((ITEMS as usize - 1) * layout.slot_size));
            let holds_item = last_item.tag == ffi::LUA_TNUMBER && last_item.value == f64::from(ITEMS).to_bits();
            require(holds_item, "`LuaTable.array`")?;

            let slot = self.pop_slot();
            require(slot.tag == ffi::LUA_TTABLE && slot.value == table.addr() as u64, "`TValue` of a table")
        }
    }

    /// Pops the only value on the thread, and returns a copy of its slot.
    ///
    /// # Safety
    /// `check_thread` has passed, and the thread holds one value.
    unsafe fn pop_slot(&self) -> Slot {
        // SAFETY: `check_thread` has shown that `base` is at this offset, and points at the first value.
        unsafe {
            let base: *const c_void = read(self.thread.cast(), self.layout.thread_base);
            let slot = self.read_slot(base);
            ffi::lua_settop(self.thread, 0);
            slot
        }
    }

    /// # Safety
    /// `address` points at one of Luau's slots.
    unsafe fn read_slot(&self, address: *const c_void) -> Slot {
        let layout = self.layout;
        // SAFETY: The offsets stay inside a slot.
        unsafe {
            Slot {
                value: read(address, layout.slot_value),
                extra: read(address, layout.slot_extra),
                tag: read(address, layout.slot_tag),
            }
        }
    }
}

/// Whether a slot has this tag, and `Slot::is_collectable` is false for it.
fn has_plain_tag(slot: Slot, tag: c_int) -> bool {
    slot.tag == tag && !slot.is_collectable()
}

fn require(holds: bool, subject: &'static str) -> Outcome {
    if holds { Ok(()) } else { Err(subject) }
}

/// Reads a field at a byte offset into a struct.
///
/// # Safety
/// The bytes read lie inside the struct, and `T` is a number or a raw pointer.
unsafe fn read<T>(object: *const c_void, offset: usize) -> T {
    // SAFETY: The bytes are readable, and any bits make a valid `T`.
    unsafe { object.byte_add(offset).cast::<T>().read_unaligned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirrored_layout_passes() {
        check_layout(&Lua::new()).unwrap();
    }

    #[test]
    fn each_wrong_offset_is_named() {
        let wrong_layouts = [
            (Layout { thread_top: MIRRORED.thread_base, ..MIRRORED }, "`lua_State.top`"),
            (Layout { thread_base: MIRRORED.thread_top, ..MIRRORED }, "`lua_State.base`"),
            (Layout { thread_base: 0, ..MIRRORED }, "`lua_State.base`"),
            (Layout { thread_bottom: MIRRORED.thread_bottom - 8, ..MIRRORED }, "`lua_State.stack`"),
            (Layout { slot_size: 24, ..MIRRORED }, "size of `TValue`"),
            (Layout { slot_value: 8, ..MIRRORED }, "`TValue.value`"),
            (Layout { slot_extra: MIRRORED.slot_tag, ..MIRRORED }, "`TValue.extra`"),
            (Layout { slot_tag: MIRRORED.slot_extra, ..MIRRORED }, "`TValue.tt`"),
            (Layout { text_size: MIRRORED.text_size + 8, ..MIRRORED }, "`TString.data`"),
            (Layout { text_length: MIRRORED.text_length - 4, ..MIRRORED }, "`TString.len`"),
            (Layout { table_readonly: MIRRORED.table_readonly + 1, ..MIRRORED }, "`LuaTable.readonly`"),
            (Layout { table_array_size: MIRRORED.table_array_size + 4, ..MIRRORED }, "`LuaTable.sizearray`"),
        ];
        for (layout, mismatch) in wrong_layouts {
            let message = error_with(&layout);
            assert!(message.contains(mismatch), "{message}");
        }
    }

    #[test]
    fn no_other_field_of_a_table_is_followed_as_its_array() {
        // These are the header, the sizes, the metatable, the hash part and the collector's link.
        for table_array in [0, 8, 16, 32, 40] {
            let message = error_with(&Layout { table_array, ..MIRRORED });
            assert!(message.contains("`LuaTable.array`"), "{message}");
        }
    }

    fn error_with(layout: &Layout) -> String {
        // SAFETY: The wrong offsets in these tests are all inside their structs.
        unsafe { check(&Lua::new(), layout) }.unwrap_err().to_string()
    }
}
