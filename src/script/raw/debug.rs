//! Loading code, and looking inside functions and threads.

use std::ffi::{CStr, CString, c_char, c_int};

use mlua::ffi;

use super::layout::Thread;
use super::{Item, Stack};

/// A call in progress, or a function's first line.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptFrame {
    pub chunk: String,
    pub line: usize,
    pub function: Option<String>,
}

/// # Safety
/// `text` is null or a C string.
unsafe fn owned(text: *const c_char) -> Option<String> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// The calls of game code on a thread, innermost first. The kernel's chunks have names that start with `@`.
///
/// # Safety
/// `state` is a live thread.
pub(super) unsafe fn frames_of(state: *mut ffi::lua_State) -> impl Iterator<Item = ScriptFrame> {
    let frame = move |level| unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        (ffi::lua_getinfo(state, level, c"sln".as_ptr(), &mut info) != 0).then(|| {
            let line = usize::try_from(info.currentline).ok()?;
            Some(ScriptFrame { chunk: owned(info.source)?.strip_prefix('=')?.into(), line, function: owned(info.name) })
        })
    };
    (0..).map_while(frame).flatten()
}

impl Stack {
    pub fn frames(&self) -> impl Iterator<Item = ScriptFrame> {
        unsafe { frames_of(self.state) }
    }

    pub fn frames_of_thread(&self, thread: usize) -> impl Iterator<Item = ScriptFrame> {
        unsafe { frames_of(ffi::lua_tothread(self.state, self.typed(thread, ffi::LUA_TTHREAD))) }
    }

    /// Pushes a chunk as a function, compiled to machine code, whose globals are the table at `globals`.
    /// `bytecode` must come from Luau's compiler, which `Bytecode` guarantees.
    pub fn load(&self, bytecode: &crate::script::compile::Bytecode, name: &str, globals: usize) -> bool {
        let (name, bytes) = (CString::new(name).unwrap_or_default(), bytecode.bytes());
        self.make_room();
        unsafe {
            let loader = ffi::lua_newthread(self.state);
            ffi::lua_xpush(self.state, loader, self.typed(globals, ffi::LUA_TTABLE));
            if !bytecode.shares_globals {
                // Luau then resolves `math.sin` and the like once, at load, in the loading thread's own globals.
                ffi::lua_setsafeenv(loader, 1, 1);
                ffi::lua_pushvalue(loader, 1);
                ffi::lua_replace(loader, ffi::LUA_GLOBALSINDEX);
            }
            let loaded = ffi::luau_load(loader, name.as_ptr(), bytes.as_ptr().cast(), bytes.len(), 1) == 0;
            if loaded && bytecode.is_worth_compiling() && ffi::luau_codegen_supported() != 0 {
                ffi::luau_codegen_compile(loader, -1);
            }
            ffi::lua_xmove(loader, self.state, 1);
            ffi::lua_remove(self.state, -2);
            loaded
        }
    }

    /// Pushes a thread that has nothing to run yet.
    pub fn new_thread(&self) {
        self.make_room();
        unsafe { ffi::lua_newthread(self.state) };
    }

    fn lua_function(&self, index: usize) -> Option<c_int> {
        (self.get(index) == Item::Function && unsafe { ffi::lua_isLfunction(self.state, index as c_int) } != 0)
            .then_some(index as c_int)
    }

    pub fn is_game_function(&self, index: usize) -> bool {
        let Some(function) = self.lua_function(index) else { return false };
        unsafe {
            // A negative level names a function on the stack.
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(self.state, function - self.top() as c_int - 1, c"s".as_ptr(), &mut info) != 0
                && *info.source == b'=' as c_char
        }
    }

    /// Returns whether the table was frozen.
    pub fn set_frozen(&self, table: usize, frozen: bool) -> bool {
        let table = self.typed(table, ffi::LUA_TTABLE);
        let was_frozen = unsafe { ffi::lua_getreadonly(self.state, table) } != 0;
        if was_frozen != frozen {
            unsafe { ffi::lua_setreadonly(self.state, table, frozen.into()) }
        }
        was_frozen
    }

    /// Pushes the table of a Lua function's globals.
    pub fn push_globals_of(&self, function: usize) {
        self.make_room();
        match self.lua_function(function) {
            Some(function) => unsafe { ffi::lua_getfenv(self.state, function) },
            None => self.push(Item::Nil),
        }
    }

    /// Pushes a function's upvalue, counted from 1, and returns its name. That of `coroutine.wrap`'s thread is empty.
    pub fn push_upvalue(&self, function: usize, number: u8) -> Option<String> {
        self.make_room();
        let function = (self.get(function) == Item::Function).then_some(function as c_int)?;
        unsafe { owned(ffi::lua_getupvalue(self.state, function, number.into())) }
    }

    /// Compiled code checks the type of an upvalue as it reads it. Luau's barrier here is on the function, and misses an
    /// upvalue that several share, so keep the value reachable until a full collection has run.
    pub fn set_upvalue(&mut self, function: usize, number: u8, value: usize) {
        let (Some(function), top) = (self.lua_function(function), self.top()) else { return };
        self.push_copy(value);
        unsafe { ffi::lua_setupvalue(self.state, function, number.into()) };
        self.truncate(top);
    }

    /// Appends each function on a suspended thread's stack to one table, and each table and thread there to another.
    /// It reads the slots, as `lua_getlocal` shows nothing of a frame that runs as machine code.
    pub fn copy_thread_contents(&mut self, thread: usize, functions: usize, others: usize) {
        let thread = unsafe { ffi::lua_tothread(self.state, self.typed(thread, ffi::LUA_TTHREAD)) };
        if unsafe { ffi::lua_costatus(self.state, thread) } != ffi::LUA_COSUS {
            return;
        }
        // The collector keeps every slot below the top alive, but it may move the stack.
        let thread = thread.cast::<Thread>();
        for index in 0..unsafe { (*thread).top.offset_from_unsigned((*thread).bottom) } {
            let slot = unsafe { *(*thread).bottom.add(index) };
            let table = match slot.tag {
                ffi::LUA_TFUNCTION => functions,
                ffi::LUA_TTABLE | ffi::LUA_TTHREAD => others,
                _ => continue,
            };
            unsafe { self.push_slot(slot) };
            self.pop_into_item(table, self.length(table) + 1);
        }
    }
}
