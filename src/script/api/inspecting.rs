//! The natives that look inside functions, threads and tables, for live edits, the overlay and checksums.

use std::hash::{Hash, Hasher};
use std::time::Duration;

use rustc_hash::FxHasher;

use super::{Entry, private};
use crate::base::{Result, limits};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Returns whether a value is a function that a game's code defined.
    "is_game_function": "(value: unknown) -> boolean" = is_game_function;
    /// Returns the globals of a function written in Lua, and nil for any other value.
    "globals_of": "(fn: unknown) -> Table" = globals_of;
    /// Returns `value, name` for a function's upvalue, counted from 1. Returns nothing if there is no such upvalue.
    "upvalue": "(fn: unknown, position: number) -> (unknown, string?)" = upvalue;
    /// Sets an upvalue of a function written in Lua. It may run a full garbage collection, so it can be slow.
    "set_upvalue": "(fn: unknown, position: number, value: unknown) -> ()" = set_upvalue;
    /// Freezes or thaws a table, and returns whether it was frozen.
    "set_frozen": "(holder: unknown, frozen: boolean) -> boolean" = set_frozen;
    /// Returns two lists for a waiting thread: the functions on its stack, and the tables and threads on its stack.
    "thread_contents": "(thread: thread) -> ({ unknown }, { unknown })" = thread_contents;
    /// Returns the wall clock in seconds, for the overlay's profile only.
    "clock": "() -> number" = clock;
    /// Adds the time since `began` to a script's total in the overlay's profile. `began` is a result of `clock`.
    "note_time": "(script: string, began: number) -> ()" = note_time;
    /// Adds a line to the overlay's log of events.
    "log_event": "(text: string) -> ()" = log_event;
    /// Shows a result or an error in the overlay's console.
    "console_reply": "(text: string, is_error: boolean) -> ()" = console_reply;
    /// Returns a value as RON, or nothing if RON cannot hold it.
    "ron_text": "(value: unknown) -> string?" = ron_text;
    /// Adds a table's numbers, booleans and strings to the tick's checksum.
    "sum_fields": "(self: Table) -> ()" = sum_fields;
};

/// The most characters of a line in the log of events.
const LOG_LINE_LENGTH: usize = 400;

/// How many of a string's first bytes count in the checksum.
const SUMMED_TEXT_LENGTH: usize = 64;

fn is_game_function(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(stack.is_game_function(1))
}

fn globals_of(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.push_globals_of(1);
    Ok(())
}

fn upvalue(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let function_index = 1;
    let position = stack.number(2)? as u8;

    // `push_upvalue` pushes the first result, which is the value.
    match stack.push_upvalue(function_index, position) {
        Some(name) => stack.give(&*name),
        None => Ok(()),
    }
}

fn set_upvalue(_: &mut Host, stack: &mut Stack) -> Result<()> {
    // `Stack::set_upvalue` panics if the value is missing. An explicit nil counts as an argument.
    if stack.argument_count() == 3 {
        let function_index = 1;
        let position = stack.number(2)? as u8;
        let value_index = 3;
        stack.set_upvalue(function_index, position, value_index);
    }
    Ok(())
}

fn set_frozen(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let table = stack.table(1)?;
    let was_frozen = stack.set_frozen(table, stack.is_true(2));
    stack.give(was_frozen)
}

fn thread_contents(_: &mut Host, stack: &mut Stack) -> Result<()> {
    if stack.argument(1) != Item::Thread {
        return Err(stack.argument_error(1, "a thread"));
    }
    // These two lists stay on the stack as the results.
    let functions = stack.new_empty_list();
    let locals = stack.new_empty_list();
    stack.copy_thread_contents(1, functions, locals);
    Ok(())
}

fn clock(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.wall_clock.now().as_secs_f64())
}

fn note_time(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let now = host.wall_clock.now().as_secs_f64();
    let began = stack.number(2)?;
    let spent = Duration::try_from_secs_f64(now - began).unwrap_or_default();

    let script = stack.display_text(1)?;
    *host.script_times.entry(script).or_default() += spent;
    Ok(())
}

fn log_event(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let events = &mut host.stage.output.events;
    if events.len() < limits::PROBLEMS {
        let text = stack.display_text(1)?.chars().take(LOG_LINE_LENGTH).collect();
        events.push((host.stage.clock.tick, text));
    }
    Ok(())
}

fn console_reply(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.output.reply_is_error = stack.argument(2) == Item::Bool(true);
    host.stage.output.replies.push(stack.display_text(1)?.into());
    Ok(())
}

fn ron_text(host: &mut Host, stack: &mut Stack) -> Result<()> {
    match host.read_persistent_data(stack, 1) {
        Ok(value) => stack.give(&*value.to_string()),
        Err(_) => Ok(()),
    }
}

/// Each field is hashed by itself and the hashes are added, so the order of the fields does not matter.
fn sum_fields(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let table = stack.table(1)?;
    let top = stack.top();
    let mut cursor = 0;
    while let Some(next) = stack.next_pair(table, cursor) {
        // `next_pair` has pushed the key and the value.
        let mut hasher = FxHasher::default();
        match (stack.get(top + 1), stack.get(top + 2)) {
            (Item::Text(key), Item::Number(number)) => (key, number.to_bits()).hash(&mut hasher),
            (Item::Text(key), Item::Bool(value)) => (key, value).hash(&mut hasher),
            (Item::Text(key), Item::Text(text)) => (key, &text[..text.len().min(SUMMED_TEXT_LENGTH)]).hash(&mut hasher),
            // Any other key or value is left out of the checksum.
            _ => {}
        }
        host.state_sum = host.state_sum.wrapping_add(hasher.finish());
        stack.truncate(top);
        cursor = next;
    }
    Ok(())
}
