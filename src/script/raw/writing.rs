//! Makes the heap what a `Graph` says, after that has been read from it and changed.
//!
//! The collector is held from before the graph is read until it is written. So every address in the graph is still that
//! of its object, nothing new is freed, and no write has to be reported to the collector.

use std::ffi::c_int;
use std::rc::Rc;

use mlua_sys as ffi;
use rustc_hash::{FxHashMap, FxHashSet};

use super::boot_objects::BootObjects;
use super::layout::{Buffer, CELL_TAG, Slot};
use super::objects::{self, CallParts, ClosureParts, Proto};
use super::{Item, Peek, Stack, State};
use crate::base::{Diagnostic, Result};
use crate::script::graph::{Closure, Code, Frame, Graph, Id, Object, Role, Table, Value};
use crate::script::units::Unit;

struct Writer<'a> {
    stack: &'a mut Stack,
    boot: &'a BootObjects,
    /// The index of the globals in which the imports of new code are looked up.
    load_globals: usize,
    /// The protos of each unit that has been loaded, by the unit's id.
    protos: FxHashMap<usize, Vec<Proto>>,
}

impl Stack {
    /// Writes what is new or changed in a graph, and pushes one of its values. `is_outdated` says whether a newer
    /// version has taken a unit's chunk name.
    ///
    /// # Panics
    /// If the collector is not held. It must have been ever since the graph was read from this heap.
    pub fn write_graph(
        &mut self,
        graph: &mut Graph,
        result: &Value,
        boot: &BootObjects,
        load_globals: usize,
        is_outdated: impl Fn(&Unit) -> bool,
    ) -> Result<()> {
        // SAFETY: This only reads the collector's state.
        assert!(unsafe { objects::coracle_is_collector_held(self.state()) });
        let mut writer = Writer { stack: self, boot, load_globals, protos: FxHashMap::default() };

        let mut is_new = vec![false; graph.ids().len()];
        for id in graph.ids() {
            if graph.address(id).is_none() && graph.role(id) != Role::Index {
                graph.addresses[id] = writer.create(&graph[id])?;
                is_new[id] = true;
            }
        }
        let changed: FxHashSet<Id> = graph.changed.drain(..).collect();
        let mut to_fill = Vec::new();
        for id in graph.ids().filter(|id| graph.role(*id) != Role::Index) {
            let mut holds_new = false;
            graph[id].each_value(|value| holds_new |= value.id().is_some_and(|inner| is_new[inner]));
            if is_new[id] || holds_new || changed.contains(&id) {
                to_fill.push(id);
            }
        }

        // SAFETY: Every object of the graph is alive at its address.
        unsafe {
            // A cell may move from one thread to another, so all are closed before any is opened.
            let is_thread = |id: &&Id| !graph.frames(**id).is_empty();
            for id in to_fill.iter().filter(is_thread) {
                objects::coracle_empty_thread(graph.addresses[*id] as State);
            }
            for id in to_fill {
                writer.fill(graph, id, &is_new);
            }
            for id in graph.ids() {
                if let Some(function) = graph.function(id).filter(|function| is_outdated(&function.unit)) {
                    let name = writer.slot(graph, &Value::text(&format!("={}", function.unit.outdated_name())));
                    objects::coracle_rename_proto(
                        objects::read_closure(graph.addresses[id]).proto,
                        name.value as usize,
                    );
                }
            }
            writer.push(graph, result);
        }
        Ok(())
    }
}

impl Writer<'_> {
    /// Makes an object that is still empty, and returns its address.
    fn create(&mut self, object: &Object) -> Result<u64> {
        let state = self.stack.state();
        let top = self.stack.top();
        self.stack.make_room();
        // SAFETY: There is room for what these push. The collector is held, so nothing needs to keep the object alive.
        unsafe {
            match object {
                Object::Closure(closure) => return self.create_closure(closure),
                Object::Cell(_) => return Ok(objects::coracle_new_cell(state) as u64),
                Object::Proxy(_) => return Ok(objects::coracle_new_proxy(state) as u64),
                Object::Table(table) => {
                    let item_count =
                        table.entries.iter().zip(1..).take_while(|((key, _), position): &(_, u32)| {
                            key.as_number() == Some(f64::from(*position))
                        });
                    let item_count = item_count.count();
                    self.stack.new_table(item_count, table.entries.len() - item_count);
                }
                Object::Thread(_) => self.stack.new_thread(),
                Object::Buffer(bytes) => _ = ffi::lua_newbuffer(state, bytes.len()),
                Object::Action(steps) => self.stack.push_steps(steps),
            }
        }
        let address = self.stack.peek(top + 1).slot.value;
        self.stack.truncate(top);
        Ok(address)
    }

    fn create_closure(&mut self, closure: &Closure) -> Result<u64> {
        let mut parts = ClosureParts {
            upvalues: std::ptr::null_mut(),
            globals: std::ptr::null(),
            proto: std::ptr::null_mut(),
            function: 0,
            continuation: 0,
            upvalue_count: closure.upvalues.len() as c_int,
        };
        match &closure.code {
            Code::Game(function) => parts.proto = self.load(&function.unit)?[function.number],
            Code::Kernel(number) => parts.proto = self.boot.protos[*number],
            Code::Native(function, continuation) => (parts.function, parts.continuation) = (*function, *continuation),
            Code::Unknown => return Err(Diagnostic::new("`loadstring` was given more code than a live edit can keep")),
        }
        // SAFETY: The proto is alive, or the C function is one that Luau has called in this process.
        Ok(unsafe { objects::coracle_new_closure(self.stack.state(), &parts) } as u64)
    }

    /// Returns the protos of a unit, and loads it if this is the first use.
    fn load(&mut self, unit: &Rc<Unit>) -> Result<&[Proto]> {
        if !self.protos.contains_key(&unit.id) {
            let top = self.stack.top();
            if !self.stack.load(&unit.bytecode, &format!("={}", unit.chunk), self.load_globals) {
                return Err(Diagnostic::new(self.stack.peek(top + 1).text().unwrap_or_default()));
            }
            self.stack.label_unit(top + 1, unit.id);
            // SAFETY: The function is on the stack.
            let protos =
                unsafe { objects::protos_within(objects::read_closure(self.stack.peek(top + 1).slot.value).proto) };
            self.stack.truncate(top);
            self.protos.insert(unit.id, protos);
        }
        Ok(&self.protos[&unit.id])
    }

    /// Returns a value as the heap holds it. An object must have been created.
    fn slot(&mut self, graph: &Graph, value: &Value) -> Slot {
        let item = match value {
            Value::Nil => Item::Nil,
            Value::Bool(value) => Item::Bool(*value),
            Value::Number(bits) => Item::Number(f64::from_bits(*bits)),
            Value::Vector(bits) => Item::Vector(bits.map(f32::from_bits).into()),
            Value::Text(text) => Item::Text(text),
            Value::Entity(entity) => Item::Entity(*entity),
            Value::Cursor(value, extra) => return Slot { value: *value, extra: *extra, tag: ffi::LUA_TLIGHTUSERDATA },
            Value::Boot(number) => return self.boot.slots[*number],
            Value::Object(id) => {
                assert!(graph.address(*id).is_some());
                return Slot { value: graph.addresses[*id], extra: 0, tag: tag_of(&graph[*id]) };
            }
        };
        let top = self.stack.top();
        self.stack.push(item);
        let slot = self.stack.peek(top + 1).slot;
        self.stack.truncate(top);
        slot
    }

    /// # Safety
    /// Every object of the graph is alive at its address. The same holds for the methods below.
    unsafe fn push(&mut self, graph: &Graph, value: &Value) {
        let slot = self.slot(graph, value);
        assert!(slot.tag != CELL_TAG);
        // SAFETY: The value is alive.
        unsafe { self.stack.push_slot(slot) };
    }

    /// Gives an object its content.
    unsafe fn fill(&mut self, graph: &Graph, id: Id, is_new: &[bool]) {
        let address = graph.addresses[id] as usize;
        // SAFETY: The object at the address has the type, and the size, of the one in the graph.
        unsafe {
            match &graph[id] {
                Object::Table(table) => self.fill_table(graph, id, table, is_new),
                Object::Closure(closure) => self.fill_closure(graph, address, closure),
                Object::Cell(content) => {
                    assert!(!graph.is_cell(content));
                    *objects::coracle_cell_content(address) = self.slot(graph, content);
                }
                Object::Thread(frames) if frames.is_empty() => {}
                Object::Thread(frames) => self.fill_thread(graph, address as State, frames),
                Object::Buffer(bytes) => {
                    let header = address as *mut Buffer;
                    std::slice::from_raw_parts_mut(header.add(1).cast(), (*header).length as usize)
                        .copy_from_slice(bytes);
                }
                Object::Proxy(metatable) => {
                    objects::coracle_set_proxy_metatable(address, self.table_address(graph, metatable));
                }
                Object::Action(_) => {}
            }
        }
    }

    /// Returns the address of a table, or 0 for nil.
    fn table_address(&mut self, graph: &Graph, table: &Value) -> usize {
        let slot = self.slot(graph, table);
        assert!(matches!(slot.tag, ffi::LUA_TTABLE | ffi::LUA_TNIL));
        slot.value as usize
    }

    unsafe fn fill_closure(&mut self, graph: &Graph, address: usize, closure: &Closure) {
        if let Code::Game(function) = &closure.code {
            // Luau assigns to a shared variable without checking that it is a cell.
            let is_sound =
                |(upvalue, value): (&crate::script::listing::Upvalue, _)| !upvalue.is_shared || graph.is_cell(value);
            assert!(function.upvalues.iter().zip(&closure.upvalues).all(is_sound));
        }
        let globals = self.table_address(graph, &closure.globals);
        // SAFETY: The closure is alive, and each write is to one of its upvalues.
        unsafe {
            let parts = objects::read_closure(address as u64);
            assert!(globals != 0 && parts.upvalue_count as usize == closure.upvalues.len());
            objects::coracle_set_globals(address, globals);
            for (index, value) in closure.upvalues.iter().enumerate() {
                *parts.upvalues.add(index) = self.slot(graph, value);
            }
        }
    }

    unsafe fn fill_table(&mut self, graph: &Graph, id: Id, table: &Table, is_new: &[bool]) {
        let state = self.stack.state();
        let top = self.stack.top();
        let index = top + 1;
        let entries = table.entries.iter().filter(|(key, _)| *key != Value::Nil);
        let entries: Vec<(Slot, Slot)> =
            entries.map(|(key, value)| (self.slot(graph, key), self.slot(graph, value))).collect();
        let kept_keys: FxHashSet<_> = entries.iter().map(|(key, _)| key.identity()).collect();

        // SAFETY: All the values are alive, and there is room for each push.
        unsafe {
            self.push(graph, &Value::Object(id));
            self.stack.set_frozen(index, false);
            // Keys that are objects keep the order in which they were added. A new closure must take the old one's
            // turn.
            if table
                .entries
                .iter()
                .any(|(key, _)| key.id().is_some_and(|key| is_new[key] && graph.closure(key).is_some()))
            {
                ffi::lua_cleartable(state, index as c_int);
            }
            let old_keys = Peek::new(self.stack.peek(index).slot).entries().map(|(key, _)| key.slot);
            let removed: Vec<Slot> = old_keys.filter(|key| !kept_keys.contains(&key.identity())).collect();

            for (key, value) in removed.into_iter().map(|key| (key, Slot::NIL)).chain(entries) {
                assert!(key.tag != CELL_TAG && value.tag != CELL_TAG);
                self.stack.push_slot(key);
                self.stack.push_slot(value);
                self.stack.pop_into_key(index);
            }
            self.table_address(graph, &table.metatable);
            self.push(graph, &table.metatable);
            ffi::lua_setmetatable(state, index as c_int);
            ffi::lua_setsafeenv(state, index as c_int, table.is_safe.into());
        }
        self.stack.set_frozen(index, table.is_frozen);
        self.stack.truncate(top);
    }

    unsafe fn fill_thread(&mut self, graph: &Graph, thread: State, frames: &[Frame]) {
        let mut slots = Vec::new();
        let mut calls = Vec::new();
        for frame in frames {
            // A frame's pc and registers mean something only in the code that they are for.
            assert!(frame.code.as_ref() == frame.function.id().and_then(|id| graph.function(id)));
            let function = slots.len() as c_int;
            let base = function + 1 + frame.arguments.len() as c_int;
            let values = [&frame.function].into_iter().chain(&frame.arguments).chain(&frame.registers);
            slots.extend(values.map(|value| self.slot(graph, value)));
            let top = slots.len() as c_int;
            calls.push(CallParts {
                function,
                base,
                top,
                position: frame.position as c_int,
                results: frame.results,
                flags: frame.flags,
            });
        }

        let mut cells = Vec::new();
        for (index, slot) in slots.iter_mut().enumerate().filter(|(_, slot)| slot.tag == CELL_TAG) {
            cells.push((std::mem::replace(slot, Slot::NIL).value as usize, index as c_int));
        }
        // SAFETY: The thread has been emptied, and the calls lie within the slots.
        unsafe {
            objects::coracle_fill_thread(thread, slots.as_ptr(), calls.as_ptr(), calls.len() as c_int);
            for (cell, index) in cells {
                objects::coracle_open_cell(thread, cell, index);
            }
        }
    }
}

fn tag_of(object: &Object) -> c_int {
    match object {
        Object::Table(_) => ffi::LUA_TTABLE,
        Object::Closure(_) => ffi::LUA_TFUNCTION,
        Object::Cell(_) => CELL_TAG,
        Object::Thread(_) => ffi::LUA_TTHREAD,
        Object::Buffer(_) => ffi::LUA_TBUFFER,
        Object::Action(_) | Object::Proxy(_) => ffi::LUA_TUSERDATA,
    }
}
