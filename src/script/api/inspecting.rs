//! The natives that look inside functions, threads and tables, for live edits, the overlay and checksums.

use super::{Entry, private};
use crate::base::Result;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::FieldValue;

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
    /// Returns a value as RON, or nothing if RON cannot hold it.
    "ron_text": "(value: unknown) -> string?" = ron_text;
    /// Adds a table's numbers, booleans and strings to the tick's checksum.
    "sum_fields": "(self: Table) -> ()" = sum_fields;
};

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
        let hash = match (stack.get(top + 1), stack.get(top + 2)) {
            (Item::Text(key), Item::Number(number)) => FieldValue::Number(number).hash_with_key(key),
            (Item::Text(key), Item::Bool(value)) => FieldValue::Bool(value).hash_with_key(key),
            (Item::Text(key), Item::Text(text)) => FieldValue::Text(text).hash_with_key(key),
            // Any other key or value is left out of the checksum.
            _ => 0,
        };
        host.queues.state_sum = host.queues.state_sum.wrapping_add(hash);
        stack.truncate(top);
        cursor = next;
    }
    Ok(())
}
