//! `Peek`, which reads Lua's values where they lie in the heap.
//!
//! It allocates nothing, runs no metamethod, and changes no byte of the heap. So whatever looks at a game through it
//! cannot change how the game goes on.

use std::marker::PhantomData;

use mlua_sys as ffi;

use super::layout::{Buffer, Node, Slot, Table, Userdata};
use super::steps::STEPS_TAG;
use super::{Item, Stack, bindings};
use crate::actions::Step;

/// A Lua value of any type. The heap does not change during `'heap`.
///
/// The methods for tables treat any other value as an empty table.
#[derive(Clone, Copy)]
pub struct Peek<'heap> {
    pub(super) slot: Slot,
    heap: PhantomData<&'heap ()>,
}

impl Stack {
    /// Returns the value at an index, or nil if the index is outside the frame.
    ///
    /// It borrows the stack mutably, because even a push may run the garbage collector.
    #[inline]
    pub fn peek(&mut self, index: usize) -> Peek<'_> {
        // SAFETY: The value is on the stack, and nothing can run Luau while `self` is borrowed.
        unsafe { Peek::new(self.slot(index).unwrap_or(Slot::NIL)) }
    }

    /// Returns the values from an index up to the top.
    pub fn peek_from(&mut self, first: usize) -> Vec<Peek<'_>> {
        let slots = (first..=self.top()).filter_map(|index| self.slot(index));
        // SAFETY: The values are on the stack, and nothing can run Luau while `self` is borrowed.
        slots.map(|slot| unsafe { Peek::new(slot) }).collect()
    }

    /// Pushes a list of the values that `find` picks from inside the value at an index.
    pub fn push_found(&mut self, index: usize, find: impl for<'heap> FnOnce(Peek<'heap>) -> Vec<Peek<'heap>>) {
        let list = self.new_table(0, 0);
        let found: Vec<Slot> = find(self.peek(index)).iter().map(|value| value.slot).collect();
        for (slot, position) in found.into_iter().zip(1..) {
            // SAFETY: The value was alive when it was found, and neither of these calls runs the collector.
            unsafe { self.push_slot(slot) };
            self.pop_into_item(list, position);
        }
    }
}

impl<'heap> Peek<'heap> {
    /// # Safety
    /// `slot` holds a value that is alive, and the heap does not change during `'heap`.
    #[inline]
    pub(super) unsafe fn new(slot: Slot) -> Self {
        Self { slot, heap: PhantomData }
    }

    /// Wraps a value that is reachable from this one, and so is alive too.
    #[inline]
    fn inner(self, slot: Slot) -> Self {
        Self { slot, heap: PhantomData }
    }

    #[inline]
    pub fn item(self) -> Item<'heap> {
        // SAFETY: A string stays alive during `'heap`.
        unsafe { Item::from_slot(self.slot) }
    }

    /// Returns the text of a string, with any bytes that are not UTF-8 replaced.
    pub fn text(self) -> Option<String> {
        match self.item() {
            Item::Text(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        }
    }

    pub fn number(self) -> Option<f64> {
        match self.item() {
            Item::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn is_nil(self) -> bool {
        self.slot.tag == ffi::LUA_TNIL
    }

    pub fn is_action(self) -> bool {
        // SAFETY: A userdata's slot points at its header.
        self.slot.tag == ffi::LUA_TUSERDATA
            && i32::from(unsafe { (*(self.slot.value as *const Userdata)).tag }) == STEPS_TAG
    }

    /// Returns the steps of an action, and no steps for any other value.
    pub fn steps(self) -> &'heap [Step] {
        if !self.is_action() {
            return &[];
        }
        let header = self.slot.value as *const Userdata;
        // SAFETY: The tag shows that `push_steps` has filled the bytes that follow the header.
        unsafe { std::slice::from_raw_parts(header.add(1).cast(), (*header).length as usize / size_of::<Step>()) }
    }

    pub fn is_buffer(self) -> bool {
        self.slot.tag == ffi::LUA_TBUFFER
    }

    /// Returns the bytes of a buffer, and no bytes for any other value.
    pub fn buffer_bytes(self) -> &'heap [u8] {
        if !self.is_buffer() {
            return &[];
        }
        let header = self.slot.value as *const Buffer;
        // SAFETY: A buffer's slot points at its header, and `length` bytes follow that.
        unsafe { std::slice::from_raw_parts(header.add(1).cast(), (*header).length as usize) }
    }

    /// Returns a number that tells an object from all others that are alive. It differs from run to run.
    pub fn address(self) -> Option<u64> {
        if self.slot.is_collectable() { Some(self.slot.value) } else { None }
    }

    #[inline]
    fn table(self) -> Option<&'heap Table> {
        if self.slot.tag != ffi::LUA_TTABLE {
            return None;
        }
        // SAFETY: A table's slot points at the table.
        Some(unsafe { &*(self.slot.value as *const Table) })
    }

    /// Returns a table's metatable, even a protected one, or nil.
    pub fn metatable(self) -> Self {
        match self.table() {
            Some(table) if !table.metatable.is_null() => self.inner(Slot::of_table(table.metatable)),
            _ => self.inner(Slot::NIL),
        }
    }

    pub fn field(self, name: &str) -> Self {
        let Some(table) = self.table() else { return self.inner(Slot::NIL) };
        // SAFETY: The table is alive, and the result always points at a slot.
        self.inner(unsafe { *bindings::coracle_field(table, name.as_ptr(), name.len()) })
    }

    /// Returns the value at a key that is a boolean, a number, a vector or an entity.
    pub fn at(self, key: Item) -> Self {
        let (Some(table), Some(key)) = (self.table(), key.to_plain_slot()) else { return self.inner(Slot::NIL) };
        // SAFETY: The table is alive, and the result always points at a slot.
        self.inner(unsafe { *bindings::coracle_value_at(table, &key) })
    }

    /// Returns a table's values at 1, 2 and so on, up to the first that is nil.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let values = (1..u32::MAX).map(move |position| self.at(Item::Number(position.into())));
        values.take_while(|value| !value.is_nil())
    }

    /// Returns a table's keys and values, in the order of `pairs`.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let (array, nodes) = self.table().map_or((&[][..], &[][..]), parts_of);
        let listed =
            array.iter().zip(1..).map(|(value, position): (_, u32)| (Slot::of_number(position.into()), *value));
        let hashed = nodes.iter().map(|node| (node.key(), node.value));

        let present = listed.chain(hashed).filter(|(_, value)| value.tag != ffi::LUA_TNIL);
        present.map(move |(key, value)| (self.inner(key), self.inner(value)))
    }
}

/// Returns a table's array and its nodes.
#[inline]
fn parts_of(table: &Table) -> (&[Slot], &[Node]) {
    // SAFETY: A table always has at least one node. Its array is null if it is empty.
    unsafe {
        let nodes = std::slice::from_raw_parts(table.nodes, 1 << table.node_count_log2);
        match table.array_size {
            0 => (&[], nodes),
            size => (std::slice::from_raw_parts(table.array, size as usize), nodes),
        }
    }
}

/// Returns a number as `tostring` writes it.
pub fn number_text(number: f64) -> String {
    let mut text = [0; 48];
    // SAFETY: The buffer has room for any number.
    let length = unsafe { bindings::coracle_number_text(number, &mut text) };
    String::from_utf8_lossy(&text[..length]).into_owned()
}
