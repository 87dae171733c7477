//! The C functions that Luau calls, and the three through which the kernel calls game code.

use std::ffi::c_int;
use std::rc::Rc;

use mlua::{Function, Lua, Table, ffi};

use super::debug::frames_of;
use super::{Item, Stack};
use crate::base::{Diagnostic, Result};
use crate::script::api::{self, Entry};
use crate::script::host::{Host, Shared};

/// A function of the API. It never calls back into Lua, so it may borrow the whole host.
pub type Native = fn(&mut Host, &mut Stack) -> Result<()>;

type State = *mut ffi::lua_State;

#[inline(always)]
unsafe fn shared<'a>(state: State) -> &'a Shared {
    unsafe { &*ffi::lua_getthreaddata(ffi::lua_mainthread(state)).cast() }
}

#[inline(always)]
unsafe fn serve(state: State, label: &str, native: impl FnOnce(&mut Host, &mut Stack) -> Result<()>) -> c_int {
    let mut stack = unsafe { Stack::new(state) };
    // The host is borrowed only while a chunk loads, when Luau tries the names in it and ignores any error.
    let result = match unsafe { shared(state) }.host.try_borrow_mut() {
        Ok(mut host) => native(&mut host, &mut stack),
        Err(_) => Err(Diagnostic::new("the runtime is busy")),
    };
    match result {
        Ok(()) => (stack.top() - stack.arguments) as c_int,
        Err(problem) => unsafe { raise(&stack, label, problem) },
    }
}

#[cold]
unsafe fn raise(stack: &Stack, label: &str, problem: Diagnostic) -> ! {
    let text = unsafe { shared(stack.state) }.errors.borrow_mut().raise(label, problem, stack.frames().next());
    stack.push(Item::Text(text.as_bytes()));
    unsafe { ffi::lua_error(stack.state) }
}

/// Upvalue 1 points at an `Entry` that has a native.
unsafe extern "C-unwind" fn call_entry(state: State) -> c_int {
    unsafe {
        let entry: &Entry = &*ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(1)).cast();
        serve(state, entry.name, |host, stack| {
            stack.is_method = entry.is_method();
            host.watchdog.set_in_script(false);
            let result = entry.native.map_or(Ok(()), |native| native(host, stack));
            host.watchdog.set_in_script(true);
            result
        })
    }
}

unsafe extern "C-unwind" fn read_field(state: State) -> c_int {
    unsafe { serve(state, "", api::fields::index) }
}

unsafe extern "C-unwind" fn write_field(state: State) -> c_int {
    unsafe { serve(state, "", api::fields::new_index) }
}

/// Notes where the error on top of `state` came from, before the frames of `failed` are lost.
unsafe fn note_error(state: State, failed: State) {
    let (stack, shared) = unsafe { (Stack::new(state), shared(state)) };
    let text = api::describe_error(&stack, stack.top());
    if shared.errors.borrow_mut().note(&text, unsafe { frames_of(failed) }) {
        shared.watchdog.abort();
    }
}

unsafe extern "C-unwind" fn trace(state: State) -> c_int {
    unsafe { note_error(state, state) };
    1
}

/// `guarded(fn, ...)` is `pcall`, but nothing inside can yield, and an error's frames are kept.
unsafe extern "C-unwind" fn guarded(state: State) -> c_int {
    unsafe {
        let arguments = ffi::lua_gettop(state) - 1;
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, 1);
        let status = ffi::lua_pcall(state, arguments, ffi::LUA_MULTRET, 1);
        ffi::lua_rawcheckstack(state, 1);
        ffi::lua_pushboolean(state, (status == ffi::LUA_OK).into());
        ffi::lua_replace(state, 1);
        ffi::lua_gettop(state)
    }
}

/// Runs the thread at 1 with the values above it, if its status is `expected`. Returns true if it finished, nothing if
/// it yielded or could not run, and false with the error if it failed.
#[inline(always)]
unsafe fn drive(state: State, expected: c_int) -> c_int {
    unsafe {
        let stack = Stack::new(state);
        let (thread, values) = (ffi::lua_tothread(state, 1), stack.arguments as c_int - 1);
        if thread.is_null()
            || ffi::lua_costatus(state, thread) != expected
            || expected == ffi::LUA_COFIN && stack.get(2) != Item::Function
        {
            return 0;
        }
        ffi::lua_rawcheckstack(thread, values);
        ffi::lua_xmove(state, thread, values);
        let status = ffi::lua_resume_(thread, state, values - c_int::from(expected == ffi::LUA_COFIN));
        if status == ffi::LUA_OK || status == ffi::LUA_YIELD {
            Stack { state: thread, arguments: 0, is_method: false }.truncate(0);
            stack.push(Item::Bool(true));
            return c_int::from(status == ffi::LUA_OK);
        }
        ffi::lua_pushboolean(state, 0);
        ffi::lua_xmove(thread, state, 1);
        note_error(state, thread);
        2
    }
}

/// `start(thread, fn, ...)` reuses a finished thread, which costs far less than a new coroutine or a yield.
unsafe extern "C-unwind" fn start(state: State) -> c_int {
    unsafe { drive(state, ffi::LUA_COFIN) }
}

/// `resume(thread, ...)` continues a suspended one.
unsafe extern "C-unwind" fn resume(state: State) -> c_int {
    unsafe { drive(state, ffi::LUA_COSUS) }
}

/// Gives the VM its natives. `place` hears of each with its name.
/// `methods` and `selves` are where an entity finds its methods and its `script`.
pub fn install(
    lua: &Lua,
    shared: &Rc<Shared>,
    [methods, selves]: [&Table; 2],
    mut place: impl FnMut(&str, Function) -> mlua::Result<()>,
) -> mlua::Result<()> {
    // The VM holds the host until it is closed, so the pointer in its main thread cannot dangle.
    lua.set_app_data(shared.clone());
    let closure = |function: ffi::lua_CFunction, upvalues: mlua::MultiValue| unsafe {
        lua.exec_raw::<Function>(upvalues, |state| ffi::lua_pushcclosure(state, function, ffi::lua_gettop(state)))
    };
    unsafe {
        lua.exec_raw::<()>((), |state| {
            ffi::lua_setthreaddata(ffi::lua_mainthread(state), Rc::as_ptr(shared).cast_mut().cast());
            ffi::lua_setlightuserdataname(state, 0, c"Entity".as_ptr());
        })?;
    }
    for entry in api::entries().chain(api::private_entries()).filter(|entry| entry.native.is_some()) {
        let pointer = mlua::LightUserData(std::ptr::from_ref(entry).cast_mut().cast());
        place(entry.name, closure(call_entry, lua.pack_multi(pointer)?)?)?;
    }
    place("host.guarded", closure(guarded, lua.pack_multi(closure(trace, Default::default())?)?)?)?;
    place("host.start", closure(start, Default::default())?)?;
    place("host.resume", closure(resume, Default::default())?)?;

    place("host.read_field", closure(read_field, lua.pack_multi((methods, selves))?)?)?;
    place("host.write_field", closure(write_field, Default::default())?)
}
