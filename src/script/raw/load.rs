//! Loads bytecode into the VM, and has it compiled to machine code.

use std::ffi::{CString, c_int};

use mlua_sys as ffi;

use super::{Stack, bindings};
use crate::script::compile::Bytecode;

/// The index of the table of globals on the stack of the thread that loads a chunk.
const GLOBALS_ON_LOADER: c_int = 1;

impl Stack {
    /// Pushes a chunk as a function whose globals are the table at the index `globals`, and returns true.
    /// If the chunk cannot be loaded, it pushes the error's message and returns false.
    pub fn load(&self, bytecode: &Bytecode, name: &str, globals: usize) -> bool {
        let state = self.state();
        let name = CString::new(name).unwrap_or_default();
        let bytes = bytecode.bytes();
        let globals = self.table_index(globals);

        // Luau looks names up in the globals of the thread that loads a chunk, so a new thread does the loading.
        self.make_room();
        // SAFETY: There is room for the thread, which stays alive on this stack until it is removed below. A new
        // thread has room for `LUA_MINSTACK` values, and this one never holds more than two.
        let loader = unsafe {
            let loader = ffi::lua_newthread(state);
            ffi::lua_xpush(state, loader, globals);
            loader
        };

        if !bytecode.shares_globals {
            // In globals that are marked as safe, Luau resolves `math.sin` and the like only once, at load.
            // SAFETY: `GLOBALS_ON_LOADER` holds the table that was just pushed.
            unsafe {
                ffi::lua_setsafeenv(loader, GLOBALS_ON_LOADER, 1);
                ffi::lua_pushvalue(loader, GLOBALS_ON_LOADER);
                ffi::lua_replace(loader, ffi::LUA_GLOBALSINDEX);
            }
        }

        // SAFETY: Luau trusts bytecode without checking it, but only its own compiler can make a `Bytecode`.
        let status =
            unsafe { ffi::luau_load(loader, name.as_ptr(), bytes.as_ptr().cast(), bytes.len(), GLOBALS_ON_LOADER) };
        let is_loaded = status == 0;

        if is_loaded && bytecode.is_native() {
            // Equal bytecode gets the same machine code, so loading a file in each scene makes it only once.
            // SAFETY: The Lua function is on top of the loader.
            unsafe { bindings::coracle_make_machine_code(loader, -1, bytecode.hash()) };
        }

        // SAFETY: `luau_load` has pushed the function or a message, and there is still room here for that. Under it
        // then lies the loader, which is not used again.
        unsafe {
            ffi::lua_xmove(loader, state, 1);
            ffi::lua_remove(state, -2);
        }
        is_loaded
    }
}
