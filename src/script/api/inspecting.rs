//! The natives that look inside functions and tables, for the sandbox and for checksums.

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
