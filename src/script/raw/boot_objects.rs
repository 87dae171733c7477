//! Numbers the objects that a VM has made as it started. Every VM makes the same ones, and gives them the same numbers.

use std::ffi::CStr;

use mlua_sys as ffi;
use rustc_hash::FxHashMap;

use super::layout::{CELL_TAG, Slot};
use super::objects::{self, Proto};
use super::{Peek, Stack};

/// The name under which Luau's registry keeps the boot objects alive.
const PINNED: &CStr = c"boot objects";

#[derive(Default)]
pub struct BootObjects {
    pub(super) slots: Vec<Slot>,
    /// By address.
    pub(super) numbers: FxHashMap<u64, usize>,
    /// The kernel's functions, including those of which there is no closure yet.
    pub(super) protos: Vec<Proto>,
    pub(super) proto_numbers: FxHashMap<Proto, usize>,
}

impl BootObjects {
    fn add(&mut self, slot: Slot) {
        if slot.is_object() && !self.numbers.contains_key(&slot.value) {
            self.numbers.insert(slot.value, self.slots.len());
            self.slots.push(slot);
        }
    }

    /// Adds all that an object refers to.
    ///
    /// # Safety
    /// The object is alive, and the heap does not change meanwhile.
    unsafe fn add_contents(&mut self, object: Slot) {
        // SAFETY: The object is alive, and each function is given the type that its tag says.
        unsafe {
            match object.tag {
                ffi::LUA_TTABLE => {
                    let table = Peek::new(object);
                    for (key, value) in table.entries() {
                        self.add(key.slot);
                        self.add(value.slot);
                    }
                    self.add(table.metatable().slot);
                }
                ffi::LUA_TFUNCTION => {
                    let parts = objects::read_closure(object.value);
                    self.add(Slot::of_table(parts.globals));
                    for index in 0..parts.upvalue_count as usize {
                        self.add(*parts.upvalues.add(index));
                    }
                    if !parts.proto.is_null() && !self.proto_numbers.contains_key(&parts.proto) {
                        self.add_protos(objects::protos_within(parts.proto));
                    }
                }
                CELL_TAG => self.add(*objects::coracle_cell_content(object.value as usize)),
                _ => {}
            }
        }
    }

    fn add_protos(&mut self, protos: Vec<Proto>) {
        for proto in protos.into_iter().filter(|proto| !proto.is_null()) {
            self.proto_numbers.insert(proto, self.protos.len());
            self.protos.push(proto);
        }
    }
}

impl Stack {
    /// Numbers all that can be reached from the values on the stack, and keeps it alive for good. Call it once the
    /// kernel has loaded, before the collector starts.
    pub fn pin_boot_objects(&mut self) -> BootObjects {
        let mut boot = BootObjects::default();
        for slot in (1..=self.top()).filter_map(|index| self.slot(index)) {
            boot.add(slot);
        }
        let mut next = 0;
        while let Some(object) = boot.slots.get(next).copied() {
            // SAFETY: It can be reached from the stack, and nothing runs.
            unsafe { boot.add_contents(object) };
            next += 1;
        }

        // No table can hold a cell, but its closures keep it alive.
        let list = self.new_table(boot.slots.len(), 0);
        for (slot, position) in boot.slots.iter().filter(|slot| slot.tag != CELL_TAG).zip(1..) {
            // SAFETY: The collector has not run, so the object is alive.
            unsafe { self.push_slot(*slot) };
            self.pop_into_item(list, position);
        }
        // SAFETY: The list is on top.
        unsafe { ffi::lua_setfield(self.state(), ffi::LUA_REGISTRYINDEX, PINNED.as_ptr()) };
        boot
    }
}
