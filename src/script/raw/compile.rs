//! Calls Luau's compiler, which turns source text into bytecode.

use std::ffi::c_char;

use mlua_sys as ffi;

/// What a text is compiled for.
#[derive(Clone, Copy, PartialEq)]
pub enum Compiling {
    Kernel,
    Script,
}

/// Returns the bytecode of a text, or the compiler's error, which reads `:line: message`.
pub fn compile(text: &str, compiling: Compiling) -> Result<Vec<u8>, String> {
    // The sandbox replaces these two, and a fast call would go around the replacement.
    let disabled_builtins: [*const c_char; 3] = [c"pcall".as_ptr(), c"xpcall".as_ptr(), std::ptr::null()];

    let mut options = ffi::lua_CompileOptions::default();
    if compiling == Compiling::Kernel {
        options.optimizationLevel = 2;
    } else {
        // A live edit needs every function to stay a closure of its own, and level 2 would inline some.
        options.optimizationLevel = 1;
        // It also needs the names of upvalues, and the overlay needs those of locals.
        options.debugLevel = 2;
        options.vectorCtor = c"vec".as_ptr();
        options.vectorType = c"vector".as_ptr();
        options.disabledBuiltins = disabled_builtins.as_ptr();
    }

    // SAFETY: Every pointer in the options outlives the call, and the list ends with null.
    let bytes = unsafe { ffi::luau_compile(text.as_bytes(), options) };
    // Bytecode starts with its version, which is never 0.
    match bytes.split_first() {
        Some((0, message)) => Err(String::from_utf8_lossy(message).into_owned()),
        _ => Ok(bytes),
    }
}
