//! Lists the calls of game code that a thread is inside, for the places and stack traces of errors.

use std::ffi::{CStr, c_char, c_int};

use mlua_sys as ffi;

use super::{Stack, State, bindings};

/// The first character in the name of a chunk of game code. The kernel's chunks start with `@`.
pub(super) const GAME_CHUNK_PREFIX: char = '=';

/// A call of game code that is in progress.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptFrame {
    /// The name that its file was loaded under.
    pub chunk: String,
    /// The line that it has reached, counted from 1.
    pub line: usize,
    /// The function's name, if it has one.
    pub function: Option<String>,
}

impl Stack {
    /// Returns the frames of game code that have led to this call, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = ScriptFrame> {
        // SAFETY: The iterator borrows `self`, whose thread is alive.
        unsafe { frames_of(self.state()) }
    }

    /// Returns the frames of game code on the thread at an index, innermost first. Panics if no thread is there.
    pub fn frames_of_thread(&self, thread: usize) -> impl Iterator<Item = ScriptFrame> {
        // SAFETY: The iterator borrows `self`, so the thread stays on the stack, which keeps it alive.
        unsafe { frames_of(self.thread_at(thread)) }
    }
}

/// Returns the frames of game code on a thread, innermost first.
///
/// # Safety
/// `state` is a thread that stays alive as long as the iterator is used.
pub(super) unsafe fn frames_of(state: State) -> impl Iterator<Item = ScriptFrame> {
    // SAFETY: The caller keeps the thread alive.
    let calls = (0..).map_while(move |level| unsafe { debug_info(state, level, c"sln") });
    // SAFETY: Each `info` is read as soon as Luau has filled it in.
    calls.filter_map(|info| unsafe { game_frame(&info) })
}

/// Returns the threads that are waiting for `running`, innermost first. Each has resumed the one before it.
///
/// # Safety
/// `running` is the thread that is running.
pub(super) unsafe fn threads_around(running: State) -> Vec<State> {
    let mut threads = Vec::new();
    // SAFETY: The main thread is alive, and each thread keeps the next alive.
    unsafe {
        let mut thread = ffi::lua_mainthread(running);
        while !thread.is_null() && thread != running && !threads.contains(&thread) {
            threads.insert(0, thread);
            thread = bindings::coracle_thread_of_call(thread, 0);
        }
    }
    threads
}

/// Returns the threads that an error has come through, from the one that raised it to `failed`. There are several if
/// `coroutine.wrap` has passed it on.
///
/// # Safety
/// `failed` is alive. It has stopped at an error, or is running the handler of one.
pub(super) unsafe fn threads_of_error(failed: State) -> Vec<State> {
    let mut threads = vec![failed];
    // SAFETY: Each thread keeps the next alive.
    unsafe {
        let is_running_handler = ffi::lua_status(failed) == ffi::LUA_OK;
        let mut inner = bindings::coracle_thread_of_call(failed, is_running_handler.into());
        while !inner.is_null() && ffi::lua_costatus(failed, inner) == ffi::LUA_COERR && !threads.contains(&inner) {
            threads.insert(0, inner);
            inner = bindings::coracle_thread_of_call(inner, 0);
        }
    }
    threads
}

/// Asks Luau about the call at a level, where 0 is the innermost. Returns `None` if there is no such call.
///
/// A negative level names a function on the stack instead, counted from the top. `fields` has a letter for each thing
/// to fill in: `s` for the chunk, `l` for the line, and `n` for the function's name.
///
/// # Safety
/// `state` is a live thread, and `fields` has no other letters.
pub(super) unsafe fn debug_info(state: State, level: c_int, fields: &CStr) -> Option<ffi::lua_Debug> {
    // SAFETY: `lua_Debug` holds only numbers and raw pointers, so all zeroes is a valid value.
    let mut info: ffi::lua_Debug = unsafe { std::mem::zeroed() };
    // SAFETY: Luau checks the level, and pushes nothing for these letters.
    let exists = unsafe { ffi::lua_getinfo(state, level, fields.as_ptr(), &mut info) } != 0;
    if exists { Some(info) } else { None }
}

/// Returns the frame that `info` describes, unless it is the kernel's or a C function's.
///
/// # Safety
/// `info` comes from `debug_info`, and the function that it describes is still alive.
pub(super) unsafe fn game_frame(info: &ffi::lua_Debug) -> Option<ScriptFrame> {
    // A C function has the line -1.
    let line = usize::try_from(info.currentline).ok()?;
    // SAFETY: `source` is null or a string that the function keeps alive.
    let source = unsafe { copy_c_string(info.source) }?;
    let chunk = source.strip_prefix(GAME_CHUNK_PREFIX)?.into();
    // SAFETY: So is `name`.
    let function = unsafe { copy_c_string(info.name) };
    Some(ScriptFrame { chunk, line, function })
}

/// Copies a C string, or returns `None` for null.
///
/// # Safety
/// `text` is null or points at a C string.
pub(super) unsafe fn copy_c_string(text: *const c_char) -> Option<String> {
    if text.is_null() {
        return None;
    }
    // SAFETY: It is not null, so it is a C string.
    let text = unsafe { CStr::from_ptr(text) };
    Some(text.to_string_lossy().into_owned())
}
