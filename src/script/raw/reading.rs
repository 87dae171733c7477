//! Copies objects from the heap into a `Graph`. Like `Peek`, it changes nothing that a game could notice.

use std::marker::PhantomData;
use std::rc::Rc;

use mlua_sys as ffi;
use rustc_hash::FxHashMap;

use super::boot_objects::BootObjects;
use super::layout::{self, CELL_TAG, Slot, Thread};
use super::objects::{self, CallParts, Proto};
use super::{Item, Peek, State};
use crate::script::graph::{Closure, Code, Frame, Graph, Id, Object, Role, Table, Value};
use crate::script::units::Units;

/// Returns a value that is no object. An object gives nil.
///
/// # Safety
/// If the slot holds a string, that is alive.
pub(super) unsafe fn plain_value(slot: Slot) -> Value {
    // SAFETY: The string is alive while it is copied.
    match unsafe { Item::from_slot(slot) } {
        Item::Bool(value) => Value::Bool(value),
        Item::Number(number) => Value::number(number),
        Item::Vector(vector) => Value::Vector(vector.to_array().map(f32::to_bits)),
        Item::Entity(_) if slot.extra != 0 => Value::Cursor(slot.value, slot.extra),
        Item::Entity(entity) => Value::Entity(entity),
        Item::Text(text) => Value::Text(text.into()),
        Item::Nil | Item::Table | Item::Function | Item::Thread | Item::Other => Value::Nil,
    }
}

/// Builds a graph from the values that it is given. The heap does not change during `'heap`.
pub struct GraphReader<'heap, 'a> {
    pub graph: Graph,
    boot: &'a BootObjects,
    units: &'a Units,
    /// By address.
    ids: FxHashMap<u64, Id>,
    texts: FxHashMap<u64, Rc<[u8]>>,
    /// The objects that have an id, and no content yet.
    unread: Vec<(Id, Slot)>,
    heap: PhantomData<&'heap ()>,
}

impl<'heap, 'a> GraphReader<'heap, 'a> {
    /// Starts a graph that has only an empty root.
    pub fn new(boot: &'a BootObjects, units: &'a Units) -> Self {
        let mut graph = Graph::default();
        graph.add_list(Role::Index, []);
        let (ids, texts) = Default::default();
        Self { graph, boot, units, ids, texts, unread: Vec::new(), heap: PhantomData }
    }

    /// Adds a value, with all that can be reached from it.
    pub fn read(&mut self, value: Peek<'heap>) -> Value {
        let value = self.value(value.slot);
        while let Some((id, slot)) = self.unread.pop() {
            // SAFETY: The object was reached from a `Peek`, so it is alive.
            *self.graph.edit(id) = unsafe { self.object(slot) };
        }
        value
    }

    fn value(&mut self, slot: Slot) -> Value {
        if let Some(text) = self.texts.get(&slot.value).filter(|_| slot.tag == ffi::LUA_TSTRING) {
            return Value::Text(text.clone());
        }
        if !slot.is_object() {
            // SAFETY: Every slot here was reached from a `Peek`.
            let value = unsafe { plain_value(slot) };
            if let Value::Text(text) = &value {
                self.texts.insert(slot.value, text.clone());
            }
            return value;
        }
        if let Some(number) = self.boot.numbers.get(&slot.value) {
            return Value::Boot(*number);
        }

        let id = self.ids.entry(slot.value).or_insert_with(|| {
            let id = self.graph.add(Object::Cell(Value::Nil));
            self.graph.addresses[id] = slot.value;
            self.unread.push((id, slot));
            id
        });
        Value::Object(*id)
    }

    /// # Safety
    /// The slot holds an object that is alive. The same holds for the methods below.
    unsafe fn object(&mut self, slot: Slot) -> Object {
        // SAFETY: The object is alive, and each function is given the type that its tag says.
        unsafe {
            let peek = Peek::new(slot);
            match slot.tag {
                ffi::LUA_TTABLE => Object::Table(self.table(peek)),
                ffi::LUA_TFUNCTION => Object::Closure(self.closure(slot)),
                ffi::LUA_TTHREAD => Object::Thread(self.frames(slot.value as State)),
                ffi::LUA_TBUFFER => Object::Buffer(peek.buffer_bytes().into()),
                CELL_TAG => Object::Cell(self.value(*objects::coracle_cell_content(slot.value as usize))),
                _ if peek.is_action() => Object::Action(peek.steps().into()),
                _ => Object::Proxy(self.value(Slot::of_table(objects::coracle_proxy_metatable(slot.value as usize)))),
            }
        }
    }

    unsafe fn table(&mut self, table: Peek) -> Table {
        // SAFETY: A table's slot points at the table.
        let header = unsafe { &*(table.slot.value as *const layout::Table) };
        let metatable = self.value(table.metatable().slot);
        let is_boot = |value: Peek| value.slot.is_object() && self.boot.numbers.contains_key(&value.slot.value);

        // No game can reach the kernel's metatables, or the functions that end its resources.
        let class = table.metatable().field("__metatable");
        let role = match class.item() {
            Item::Text(b"Task") if is_boot(table.metatable()) && table.field("callback").is_nil() => Role::Task,
            Item::Text(b"Task") if is_boot(table.metatable()) => Role::Timer,
            Item::Text(b"Subscription") if is_boot(table.metatable()) => Role::Subscription,
            Item::Text(b"Run") if is_boot(table.metatable()) => Role::Run,
            Item::Text(b"Pool") if is_boot(table.metatable()) => Role::Pool,
            Item::Text(b"Playback") if is_boot(table.metatable()) => Role::Playback,
            _ if is_boot(table.field("release")) && !table.field("is_listed").is_nil() => Role::Waiter,
            _ => Role::Plain,
        };
        let entries = table.entries().map(|(key, value)| (self.value(key.slot), self.value(value.slot))).collect();
        Table { entries, metatable, is_frozen: header.readonly != 0, is_safe: header.safe_env != 0, role }
    }

    unsafe fn closure(&mut self, slot: Slot) -> Closure {
        // SAFETY: The closure is alive, and has this many upvalues.
        unsafe {
            let parts = objects::read_closure(slot.value);
            let upvalues = std::slice::from_raw_parts(parts.upvalues, parts.upvalue_count as usize);
            let is_native = parts.proto.is_null();
            Closure {
                code: if is_native { Code::Native(parts.function, parts.continuation) } else { self.code(parts.proto) },
                globals: self.value(Slot::of_table(parts.globals)),
                upvalues: upvalues.iter().map(|upvalue| self.value(*upvalue)).collect(),
            }
        }
    }

    unsafe fn code(&self, proto: Proto) -> Code {
        if proto.is_null() {
            return Code::Unknown;
        }
        // SAFETY: The proto's closure is alive.
        let parts = unsafe { objects::read_proto(proto) };
        match self.units.get(parts.unit) {
            Some(unit) => Code::Game(unit.function(parts.number as usize)),
            None => self.boot.proto_numbers.get(&proto).map_or(Code::Unknown, |number| Code::Kernel(*number)),
        }
    }

    unsafe fn frames(&mut self, thread: State) -> Vec<Frame> {
        // SAFETY: The thread is alive, and each call lies within its stack.
        unsafe {
            let call_count = objects::coracle_call_count(thread);
            let status = ffi::lua_status(thread);
            let has_body = call_count == 1 && ffi::lua_gettop(thread) > 0;
            if status != ffi::LUA_YIELD && !(status == ffi::LUA_OK && has_body) {
                return Vec::new();
            }

            let mut cells = FxHashMap::default();
            let (mut cell, mut index) = (0, 0);
            loop {
                cell = objects::coracle_next_open_cell(thread, cell, &mut index);
                if cell == 0 {
                    break;
                }
                cells.insert(index, Slot { value: cell as u64, extra: 0, tag: CELL_TAG });
            }
            let bottom = (*thread.cast::<Thread>()).bottom;
            let slot_at = |index: i32| cells.get(&index).copied().unwrap_or(*bottom.add(index as usize));

            let mut frames = Vec::new();
            for index in 0..call_count {
                let mut call = CallParts::default();
                objects::coracle_read_call(thread, index, &mut call);
                let function = slot_at(call.function);
                let code =
                    if index == 0 { Code::Unknown } else { self.code(objects::read_closure(function.value).proto) };
                frames.push(Frame {
                    function: self.value(function),
                    code: if let Code::Game(function) = code { Some(function) } else { None },
                    arguments: (call.function + 1..call.base).map(|index| self.value(slot_at(index))).collect(),
                    registers: (call.base..call.top).map(|index| self.value(slot_at(index))).collect(),
                    position: call.position as usize,
                    results: call.results,
                    flags: call.flags,
                });
            }
            frames
        }
    }
}
