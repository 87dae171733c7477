//! Prepares a new VM: links it to its `Shared`, and makes a Lua function of each C function in this module.

use std::ffi::c_int;
use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, LightUserData, Lua, Table, ffi};

use super::layout_check::check_layout;
use super::{State, calls, natives};
use crate::script::api;
use crate::script::host::Shared;

/// The tag of the light userdata that hold entities. It is the one that a light userdata has by default.
const ENTITY_TAG: c_int = 0;

/// Sets a new VM up, and passes each function that is written in Rust to `register`, with its dotted name.
///
/// `methods` is the table in which an entity finds its methods. `selves` maps each entity to its script's `self`.
///
/// It fails if Luau's structs are not laid out as this module expects.
pub fn install(
    lua: &Lua,
    shared: &Rc<Shared>,
    methods: &Table,
    selves: &Table,
    mut register: impl FnMut(&str, Function) -> mlua::Result<()>,
) -> mlua::Result<()> {
    check_layout(lua)?;
    attach_shared(lua, shared)?;
    name_entity_type(lua)?;

    for entry in api::entries().chain(api::private_entries()) {
        if entry.native.is_some() {
            let pointer = LightUserData(std::ptr::from_ref(entry).cast_mut().cast());
            // SAFETY: The VM is set up, and the upvalue points at a static `Entry`.
            let function = unsafe { c_closure(lua, natives::call_entry, pointer) }?;
            register(entry.name, function)?;
        }
    }

    // SAFETY: The VM is set up, and `guarded` gets its handler. The others need no upvalue to be safe.
    unsafe {
        let error_handler = c_closure(lua, calls::error_handler, ())?;
        register("host.guarded", c_closure(lua, calls::guarded, error_handler)?)?;
        register("host.start", c_closure(lua, calls::start, ())?)?;
        register("host.resume", c_closure(lua, calls::resume, ())?)?;
        register("host.read_field", c_closure(lua, natives::read_field, (methods, selves))?)?;
        register("host.write_field", c_closure(lua, natives::write_field, ())?)
    }
}

/// Stores a pointer to `shared` in the VM's main thread, where the C functions find it quickly.
fn attach_shared(lua: &Lua, shared: &Rc<Shared>) -> mlua::Result<()> {
    /// Keeps the pointer's target alive until the VM is closed. mlua finds app data by its type, so no other code can
    /// remove or replace this.
    struct KeepAlive(#[expect(dead_code, reason = "it is held, and never read")] Rc<Shared>);

    if lua.app_data_ref::<KeepAlive>().is_some() {
        return Err(mlua::Error::external("this VM has been set up already"));
    }
    lua.set_app_data(KeepAlive(shared.clone()));

    let pointer = Rc::as_ptr(shared).cast_mut().cast();
    // SAFETY: This leaves the stack alone, and mlua keeps nothing of its own in a thread's data.
    unsafe { lua.exec_raw((), |state| ffi::lua_setthreaddata(ffi::lua_mainthread(state), pointer)) }
}

/// Returns the `Shared` of the VM that a thread belongs to.
///
/// # Safety
/// `state` is a live thread of a VM that `install` has set up, and the VM stays open for `'a`.
#[inline(always)]
pub(super) unsafe fn shared<'a>(state: State) -> &'a Shared {
    // SAFETY: `attach_shared` has stored this pointer, and made the VM keep its target alive.
    unsafe { &*ffi::lua_getthreaddata(ffi::lua_mainthread(state)).cast() }
}

/// Makes `typeof` and Luau's messages call a handle an "Entity".
fn name_entity_type(lua: &Lua) -> mlua::Result<()> {
    // SAFETY: This leaves the stack alone, the tag is in range, and Luau copies the name.
    unsafe { lua.exec_raw((), |state| ffi::lua_setlightuserdataname(state, ENTITY_TAG, c"Entity".as_ptr())) }
}

/// Makes a Lua function of a C function and its upvalues.
///
/// # Safety
/// The VM and the upvalues are what the `# Safety` section of `function` asks for.
unsafe fn c_closure(lua: &Lua, function: ffi::lua_CFunction, upvalues: impl IntoLuaMulti) -> mlua::Result<Function> {
    // SAFETY: `exec_raw` makes a frame that holds just the upvalues, and `lua_pushcclosure` turns them into the result.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, function, ffi::lua_gettop(state))) }
}
