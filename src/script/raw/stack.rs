use std::ffi::{CStr, c_int};

use glam::Vec3;
use mlua::ffi;

use super::layout::{Slot, Table, Text, Thread};
use crate::actions::Step;
use crate::base::Entity;

const STEPS_TAG: c_int = 100;
const _: () = assert!(align_of::<Step>() <= 8);

/// One Lua value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector(Vec3),
    Entity(Entity),
    Text(&'a [u8]),
    Table,
    Function,
    Thread,
    /// A userdata or a buffer.
    Other,
}

impl Item<'_> {
    /// # Safety
    /// `slot` holds a live value, which outlives the result.
    #[inline(always)]
    unsafe fn read(slot: Slot) -> Self {
        match slot.tag {
            ffi::LUA_TNIL => Self::Nil,
            ffi::LUA_TBOOLEAN => Self::Bool(slot.value as u32 != 0),
            ffi::LUA_TNUMBER => Self::Number(f64::from_bits(slot.value)),
            ffi::LUA_TVECTOR => Self::Vector(Vec3::from_array(
                [slot.value as u32, (slot.value >> 32) as u32, slot.extra].map(f32::from_bits),
            )),
            ffi::LUA_TLIGHTUSERDATA => Self::Entity(Entity(slot.value)),
            ffi::LUA_TSTRING => unsafe {
                let text = slot.value as *const Text;
                Self::Text(std::slice::from_raw_parts(text.add(1).cast(), (*text).length as usize))
            },
            ffi::LUA_TTABLE => Self::Table,
            ffi::LUA_TFUNCTION => Self::Function,
            ffi::LUA_TTHREAD => Self::Thread,
            _ => Self::Other,
        }
    }

    /// A value that the collector need not know of, and so can be stored with no barrier.
    #[inline(always)]
    fn plain(self) -> Option<Slot> {
        let (value, extra, tag) = match self {
            Self::Nil => (0, 0, ffi::LUA_TNIL),
            Self::Bool(value) => (value.into(), 0, ffi::LUA_TBOOLEAN),
            Self::Number(number) => (number.to_bits(), 0, ffi::LUA_TNUMBER),
            Self::Vector(vector) => (
                u64::from(vector.x.to_bits()) | u64::from(vector.y.to_bits()) << 32,
                vector.z.to_bits(),
                ffi::LUA_TVECTOR,
            ),
            Self::Entity(entity) => (entity.0, 0, ffi::LUA_TLIGHTUSERDATA),
            _ => return None,
        };
        Some(Slot { value, extra, tag })
    }
}

/// The frame of one call from Luau. Arguments are at 1 and up, and what is pushed above them is returned.
pub struct Stack {
    pub(super) state: *mut ffi::lua_State,
    pub(super) arguments: usize,
    /// The first argument is what stood before a colon.
    pub is_method: bool,
}

impl Stack {
    /// # Safety
    /// `state` is in a call to a C function, which the result does not outlive.
    #[inline(always)]
    pub(super) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        let mut stack = Self { state, arguments: 0, is_method: false };
        stack.arguments = stack.top();
        stack
    }

    #[inline(always)]
    fn thread(&self) -> *mut Thread {
        self.state.cast()
    }

    pub fn arguments(&self) -> usize {
        self.arguments
    }

    /// The index of the last value.
    #[inline(always)]
    pub fn top(&self) -> usize {
        unsafe { (*self.thread()).top.offset_from_unsigned((*self.thread()).base) }
    }

    #[inline(always)]
    fn slot(&self, index: usize) -> Option<Slot> {
        (index.wrapping_sub(1) < self.top()).then(|| unsafe { *(*self.thread()).base.add(index - 1) })
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Item<'_> {
        self.slot(index).map_or(Item::Nil, |slot| unsafe { Item::read(slot) })
    }

    /// Nil for an argument that was left out, whatever has been pushed since.
    #[inline(always)]
    pub fn argument(&self, index: usize) -> Item<'_> {
        if index <= self.arguments { self.get(index) } else { Item::Nil }
    }

    /// Panics unless the value has this type. Callers have checked it already.
    #[inline(always)]
    pub(super) fn typed(&self, index: usize, tag: c_int) -> c_int {
        assert!(self.slot(index).is_some_and(|slot| slot.tag == tag));
        index as c_int
    }

    #[inline(always)]
    pub(super) fn make_room(&self) {
        // Luau gives every C function this many slots above its arguments.
        if self.top() + 4 > self.arguments + ffi::LUA_MINSTACK as usize {
            unsafe { ffi::lua_rawcheckstack(self.state, 4) }
        }
    }

    /// Pushes nil for a table, function, thread or userdata, which an `Item` only names.
    #[inline(always)]
    pub fn push(&self, item: Item) {
        match (item.plain(), item) {
            (Some(slot), _) => unsafe { self.push_slot(slot) },
            (_, Item::Text(text)) => unsafe {
                self.make_room();
                ffi::lua_pushlstring_(self.state, text.as_ptr().cast(), text.len());
            },
            _ => unsafe { self.push_slot(Slot { value: 0, extra: 0, tag: ffi::LUA_TNIL }) },
        }
    }

    /// # Safety
    /// `slot` holds a live value. The stack of a running thread needs no barrier.
    #[inline(always)]
    pub(super) unsafe fn push_slot(&self, slot: Slot) {
        self.make_room();
        unsafe {
            (*self.thread()).top.write(slot);
            (*self.thread()).top = (*self.thread()).top.add(1);
        }
    }

    pub fn push_copy(&self, index: usize) {
        assert!(self.slot(index).is_some());
        self.make_room();
        unsafe { ffi::lua_pushvalue(self.state, index as c_int) }
    }

    /// Pushes the function's own upvalue `number`, counted from 1, or nil.
    pub fn push_own_upvalue(&self, number: u8) -> usize {
        assert!(number > 0);
        self.make_room();
        unsafe { ffi::lua_pushvalue(self.state, ffi::lua_upvalueindex(number.into())) };
        self.top()
    }

    /// Pops down to `top` values.
    #[inline]
    pub fn truncate(&mut self, top: usize) {
        assert!((self.arguments..=self.top()).contains(&top));
        unsafe { (*self.thread()).top = (*self.thread()).base.add(top) }
    }

    /// Leaves only the last value above the arguments.
    pub fn keep_last(&mut self) {
        if self.top() > self.arguments + 1 {
            unsafe { ffi::lua_replace(self.state, self.arguments as c_int + 1) };
            self.truncate(self.arguments + 1);
        }
    }

    /// Pushes a table, and returns its index.
    pub fn new_table(&self, items: usize, fields: usize) -> usize {
        self.make_room();
        let size = |count: usize| count.min(1 << 24) as c_int;
        unsafe { ffi::lua_createtable(self.state, size(items), size(fields)) };
        self.top()
    }

    pub fn length(&self, table: usize) -> usize {
        unsafe { ffi::lua_objlen(self.state, self.typed(table, ffi::LUA_TTABLE)) }
    }

    /// The slot of `table[position]`, if that lies in the table's array.
    #[inline(always)]
    fn array_slot(&self, table: usize, position: usize) -> Option<(*mut Slot, bool)> {
        let table = unsafe { &*(self.slot(table).filter(|slot| slot.tag == ffi::LUA_TTABLE)?.value as *const Table) };
        let at = position.wrapping_sub(1);
        (at < table.array_size as usize).then(|| (unsafe { table.array.add(at) }, table.readonly != 0))
    }

    /// `table[position]`, if it is nil, a boolean, a number, a vector or an entity, and quick to reach.
    #[inline(always)]
    pub fn peek_item(&self, table: usize, position: usize) -> Option<Item<'static>> {
        let slot = unsafe { *self.array_slot(table, position)?.0 };
        (slot.tag < ffi::LUA_TSTRING).then(|| unsafe { Item::read(slot) })
    }

    /// Pushes `table[position]`, and returns its index.
    pub fn push_item(&self, table: usize, position: usize) -> usize {
        self.make_room();
        unsafe { ffi::lua_rawgeti_(self.state, self.typed(table, ffi::LUA_TTABLE), position as c_int) };
        self.top()
    }

    #[inline(always)]
    pub fn set_item(&mut self, table: usize, position: usize, item: Item) {
        match (self.array_slot(table, position), item.plain()) {
            (Some((slot, false)), Some(value)) => unsafe { slot.write(value) },
            _ => {
                self.push(item);
                self.pop_into_item(table, position);
            }
        }
    }

    pub fn pop_into_item(&mut self, table: usize, position: usize) {
        assert!(self.top() > self.arguments.max(table));
        unsafe { ffi::lua_rawseti_(self.state, self.typed(table, ffi::LUA_TTABLE), position as c_int) }
    }

    pub fn set_field(&mut self, table: usize, name: &CStr, item: Item) {
        let table = self.typed(table, ffi::LUA_TTABLE);
        self.push(item);
        unsafe { ffi::lua_rawsetfield(self.state, table, name.as_ptr()) }
    }

    /// Pops a value and the key under it.
    pub fn pop_into_key(&mut self, table: usize) {
        assert!(self.top() > self.arguments.max(table) + 1);
        unsafe { ffi::lua_rawset(self.state, self.typed(table, ffi::LUA_TTABLE)) }
    }

    /// Replaces the key on top with its value in the table, and returns its index.
    pub fn look_up(&mut self, table: usize) -> usize {
        assert!(self.top() > self.arguments.max(table));
        unsafe { ffi::lua_rawget(self.state, self.typed(table, ffi::LUA_TTABLE)) };
        self.top()
    }

    /// Pushes the next key and value, and returns the cursor for the ones after. Start with 0.
    pub fn next(&self, table: usize, cursor: u32) -> Option<u32> {
        self.make_room();
        let cursor = c_int::try_from(cursor).ok()?;
        u32::try_from(unsafe { ffi::lua_rawiter(self.state, self.typed(table, ffi::LUA_TTABLE), cursor) }).ok()
    }

    /// Stores an action in Lua's own memory, where it counts against the limit and needs no destructor.
    pub fn push_steps(&self, steps: &[Step]) {
        self.make_room();
        unsafe {
            let memory = ffi::lua_newuserdatatagged(self.state, size_of_val(steps), STEPS_TAG);
            std::ptr::copy_nonoverlapping(steps.as_ptr(), memory.cast(), steps.len());
        }
    }

    pub fn steps(&self, index: usize) -> Option<&[Step]> {
        self.slot(index)?;
        unsafe {
            let memory = ffi::lua_touserdatatagged(self.state, index as c_int, STEPS_TAG);
            let count = || ffi::lua_objlen(self.state, index as c_int) / size_of::<Step>();
            (!memory.is_null()).then(|| std::slice::from_raw_parts(memory.cast(), count()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_agrees_with_the_c_api() {
        let lua = mlua::Lua::new();
        let values = "return true, 1.5, vector.create(1, 2, 3), 'text', { 7, 8 }, table.freeze({ 9 })";
        let values: mlua::MultiValue = lua.load(values).eval().unwrap();
        let check = |state| unsafe {
            let mut stack = Stack::new(state);
            assert_eq!(stack.top(), ffi::lua_gettop(state) as usize);
            let read: Vec<Item> = (1..=4).map(|index| stack.get(index)).collect();
            assert_eq!(
                read,
                [Item::Bool(true), Item::Number(1.5), Item::Vector(Vec3::new(1.0, 2.0, 3.0)), Item::Text(b"text")]
            );
            assert_eq!((stack.peek_item(5, 2), stack.peek_item(5, 3)), (Some(Item::Number(8.0)), None));
            assert_eq!([5, 6].map(|table| stack.array_slot(table, 1).unwrap().1), [false, true]);
            stack.set_item(5, 1, Item::Vector(Vec3::Z));
            stack.push_item(5, 1);
            assert_eq!(*ffi::lua_tovector(state, -1).add(2), 1.0);
            stack.push(Item::Entity(Entity(1 << 60)));
            assert_eq!(ffi::lua_tolightuserdatatagged(state, -1, 0) as u64, 1 << 60);
            let fresh = ffi::lua_newthread(state).cast::<Thread>();
            assert_eq!((*fresh).bottom.add(1), (*fresh).base);
            ffi::lua_settop(state, 0);
        };
        unsafe { lua.exec_raw::<()>(values, check).unwrap() };
    }
}
