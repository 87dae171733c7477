//! The C functions through which Luau calls the API's natives.
//!
//! Each wraps its frame in a `Stack`, borrows the host, runs safe Rust, and turns an `Err` into a Luau error.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::install::shared;
use super::{Item, Stack, State};
use crate::base::{Diagnostic, Result};
use crate::script::api::{self, Entry};
use crate::script::host::Host;

/// A function of the API that is written in Rust. It reads its arguments from the stack, and pushes its results.
///
/// It never calls back into Lua, so it may borrow the whole host.
pub type Native = fn(&mut Host, &mut Stack) -> Result<()>;

/// The name of a native that scripts do not call by name. Its errors get no name in front.
const UNNAMED: &str = "";

/// Calls the native of an `Entry`.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up. Upvalue 1 is a light userdata that points at a static
/// `Entry`.
pub(super) unsafe extern "C-unwind" fn call_entry(state: State) -> c_int {
    // SAFETY: Upvalue 1 points at an `Entry`. No script can change a C function's upvalues.
    let entry: &Entry = unsafe { &*ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(1)).cast() };
    // SAFETY: This is a call from Luau.
    unsafe { run_native(state, entry.name, |host, stack| run_entry(entry, host, stack)) }
}

#[inline(always)]
fn run_entry(entry: &Entry, host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some(native) = entry.native else { return Ok(()) };
    stack.is_method = entry.belongs_to_handle();

    // Slow work in a native, such as loading a model, must not look like a script that ignores its interrupt.
    host.watchdog.set_in_script(false);
    let result = native(host, stack);
    host.watchdog.set_in_script(true);
    result
}

/// The `__index` of entities. It is the hottest call of all, so it does not go through an `Entry`.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up.
pub(super) unsafe extern "C-unwind" fn read_field(state: State) -> c_int {
    // SAFETY: This is a call from Luau.
    unsafe { run_native(state, UNNAMED, api::fields::index) }
}

/// The `__newindex` of entities.
///
/// # Safety
/// Only Luau calls this, in a VM that is set up.
pub(super) unsafe extern "C-unwind" fn write_field(state: State) -> c_int {
    // SAFETY: This is a call from Luau.
    unsafe { run_native(state, UNNAMED, api::fields::new_index) }
}

/// Runs a native, and returns the number of its results. If it fails, this raises a Luau error, whose message starts
/// with `name` unless that is empty.
///
/// # Safety
/// Luau is calling a C function on `state`, in a VM that is set up.
#[inline(always)]
unsafe fn run_native(state: State, name: &str, native: impl FnOnce(&mut Host, &mut Stack) -> Result<()>) -> c_int {
    // SAFETY: `stack` is dropped when this function returns, so it lives only during the call from Luau.
    let mut stack = unsafe { Stack::new(state) };
    // SAFETY: `shared` does not outlive this function either, and the VM is set up.
    let shared = unsafe { shared(state) };

    let result = match shared.host.try_borrow_mut() {
        Ok(mut host) => native(&mut host, &mut stack),
        // This happens only while a native loads a chunk. Luau resolves names such as `scene.find` at load, which can
        // call another native through an `__index`. Luau ignores any error from that.
        Err(_) => Err(Diagnostic::new("the runtime is busy")),
    };
    match result {
        Ok(()) => (stack.top() - stack.argument_count()) as c_int,
        // SAFETY: The VM is set up.
        Err(problem) => unsafe { raise(&stack, name, problem) },
    }
}

/// Raises a native's error in Luau.
///
/// # Safety
/// The stack's VM is set up.
#[cold]
unsafe fn raise(stack: &Stack, name: &str, problem: Diagnostic) -> ! {
    // SAFETY: The VM is set up, and outlives the call that `stack` belongs to.
    let shared = unsafe { shared(stack.state()) };
    let caller = stack.frames().next();
    let text = shared.errors.borrow_mut().raise(name, problem, caller);

    stack.push(Item::Text(text.as_bytes()));
    // SAFETY: The message is on top. The exception unwinds only through Rust and `C-unwind` frames until Luau catches
    // it.
    unsafe { ffi::lua_error(stack.state()) }
}
