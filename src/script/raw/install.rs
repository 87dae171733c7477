//! Prepares a new VM: links it to its `Shared`, and makes a Lua function of each C function in this module.

use std::ffi::{CStr, CString, c_int};
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::{Slot, Table};
use super::{Item, Peek, Stack, State, calls, natives};
use crate::script::api;
use crate::script::host::Shared;

/// The tag of the light userdata that hold entities. It is the one that a light userdata has by default.
const ENTITY_TAG: c_int = 0;

/// The name under which Luau's registry keeps the table of roots alive.
const ROOTS: &CStr = c"roots";

/// The table through which Rust finds all else in the heap. It is null until `Stack::set_roots`.
#[derive(Clone, Copy, Default)]
pub struct Roots(*const Table);

impl Stack {
    /// Pushes each function that is written in Rust, and passes its dotted name to `register`.
    ///
    /// The table at `methods` is where an entity finds its methods. The one at `selves` maps each entity to its
    /// script's `self`.
    pub fn make_natives(&mut self, methods: usize, selves: usize, mut register: impl FnMut(&mut Self, &str)) {
        let top = self.top();
        let mut make = |stack: &mut Self, name: &str, function: ffi::lua_CFunction| {
            let upvalue_count = (stack.top() - top) as c_int;
            stack.make_room();
            // SAFETY: There is room. Each function below is given the upvalues that its `# Safety` section asks for.
            unsafe { ffi::lua_pushcclosure(stack.state(), function, upvalue_count) };
            register(stack, name);
            stack.truncate(top);
        };

        for entry in api::entries().chain(api::private_entries()) {
            if entry.native.is_some() {
                self.make_room();
                // SAFETY: There is room.
                unsafe { ffi::lua_pushlightuserdata(self.state(), std::ptr::from_ref(entry).cast_mut().cast()) };
                make(self, entry.name, natives::call_entry);
            }
        }

        self.make_room();
        // SAFETY: There is room.
        unsafe { ffi::lua_pushcfunction(self.state(), calls::error_handler) };
        make(self, "host.guarded", calls::guarded);
        make(self, "host.start", calls::start);
        make(self, "host.start_emit", calls::start_emit);
        make(self, "host.resume", calls::resume);
        make(self, "host.write_field", natives::write_field);
        self.push_copy(methods);
        self.push_copy(selves);
        make(self, "host.read_field", natives::read_field);
    }

    /// Makes the table at an index the metatable of all entities, and has `typeof` and Luau's messages say "Entity".
    pub fn set_entity_metatable(&mut self, metatable: usize) {
        let top = self.top();
        self.table_index(metatable);
        self.push(Item::Entity(crate::base::Entity(0)));
        self.push_copy(metatable);
        // SAFETY: A light userdata lies under a table, and its metatable is that of its whole type. The tag is in
        // range.
        unsafe {
            ffi::lua_setmetatable(self.state(), -2);
            ffi::lua_setlightuserdataname(self.state(), ENTITY_TAG, c"Entity".as_ptr());
        }
        self.truncate(top);
    }

    /// Pushes the table of Luau's own globals, and returns its index.
    pub fn push_standard_globals(&self) -> usize {
        self.make_room();
        // SAFETY: There is room.
        unsafe { ffi::lua_pushvalue(self.state(), ffi::LUA_GLOBALSINDEX) };
        self.top()
    }

    /// Keeps the table at an index for good, as the one that `push_roots` and `Luau::look` give. Call it only once,
    /// before any image of the heap is made.
    pub fn set_roots(&mut self, table: usize) {
        let index = self.table_index(table);
        // SAFETY: The VM is set up.
        let shared = unsafe { shared(self.state()) };
        assert!(shared.roots.get().0.is_null());

        self.push_copy(table);
        // SAFETY: A value is on top, and the index holds a table, which the registry now keeps alive.
        unsafe {
            ffi::lua_setfield(self.state(), ffi::LUA_REGISTRYINDEX, ROOTS.as_ptr());
            shared.roots.set(Roots(ffi::lua_topointer(self.state(), index).cast()));
        }
    }

    /// Pushes the table of roots, and returns its index.
    pub fn push_roots(&self) -> usize {
        // SAFETY: The VM is set up, and the table is never freed.
        unsafe { self.push_slot(roots(self.state()).slot) };
        self.top()
    }

    /// Pushes `table[name]`, and returns its index.
    pub fn push_field(&mut self, table: usize, name: &str) -> usize {
        self.push(name.into());
        self.look_up(table)
    }

    /// Does `table[name] = value`, where `value` is an index too.
    pub fn set_field_from(&mut self, table: usize, name: &str, value: usize) {
        let name = CString::new(name).expect("the API's names have no zero byte");
        let table = self.table_index(table);
        self.push_copy(value);
        // SAFETY: The index holds a table, and this pops the value that was just pushed.
        unsafe { ffi::lua_rawsetfield(self.state(), table, name.as_ptr()) }
    }
}

/// Stores a pointer to `shared` in the VM's main thread, where the C functions find it quickly.
///
/// # Safety
/// `state` is the main thread of a VM, and `shared` lives as long as that VM is used.
pub(super) unsafe fn attach_shared(state: State, shared: &Rc<Shared>) {
    // SAFETY: The thread is alive.
    unsafe { ffi::lua_setthreaddata(state, Rc::as_ptr(shared).cast_mut().cast()) }
}

/// Returns the `Shared` of the VM that a thread belongs to.
///
/// # Safety
/// `state` is a live thread of a VM that `attach_shared` has set up, and the VM stays open for `'a`.
#[inline(always)]
pub(super) unsafe fn shared<'a>(state: State) -> &'a Shared {
    // SAFETY: `attach_shared` has stored this pointer, and `Luau` keeps its target alive.
    unsafe { &*ffi::lua_getthreaddata(ffi::lua_mainthread(state)).cast() }
}

/// Returns the table of roots, or nil if there is none yet.
///
/// # Safety
/// `state` is a live thread of a VM that `attach_shared` has set up, and its heap does not change during `'heap`.
pub(super) unsafe fn roots<'heap>(state: State) -> Peek<'heap> {
    // SAFETY: The VM is set up, and its registry keeps the table alive.
    unsafe {
        let Roots(table) = shared(state).roots.get();
        Peek::new(Slot::of_table(table))
    }
}
