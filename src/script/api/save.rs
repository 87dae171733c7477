//! The `save` module: the values that a game keeps between runs.

use super::{Entry, describe};
use crate::base::{Name, Result};
use crate::files::Files;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Room;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
pub const ENTRIES: &[Entry] = describe! {
    /// A copy of a saved value, or the default.
    "save.get": "(key: string, default: any) -> any" = get, r#"local best = save.get("best", 0)"#;

    /// Saves plain data at the end of this tick. Nil removes the key.
    "save.set": "(key: string, value: any) -> ()"
        = set => "(key: unknown, value: unknown, script: string) -> ()",
        r#"save.set("best", 120)"#;

    /// The saved keys, sorted.
    "save.keys": "() -> { string }" = keys, "for _, key in save.keys() do save.set(key, nil) end";
};

fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    match host.stage.save.get(stack.text(1)?) {
        Some(value) => stack.push_data(value),
        // Argument 2 is the default. It may be left out, and `push_copy` panics on a missing value.
        None if stack.is_nil(2) => stack.push(Item::Nil),
        None => stack.push_copy(2),
    }
    Ok(())
}

/// Takes a third argument from the kernel: the chunk name of the script that owns the running code.
fn set(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let key = Name::from(stack.text(1)?);
    let value = host.read_persistent_data(stack, 2)?;
    let room = room_of_caller(&host.stage.library.files, stack);
    host.stage.save.set(&key, value, room)
}

/// Returns the share of the save, or `Room`, whose size limit this call of `save.set` counts against.
///
/// The call counts as a mod's if the running script belongs to a mod, or if any function on the call stack does.
fn room_of_caller(files: &Files, stack: &Stack) -> Room {
    let has_mods = files.active_mods().next().is_some();
    if !has_mods {
        return Room::Game;
    }

    // Layer 0 is the game's own files, and each layer above it is a mod's.
    let is_in_mod = |chunk: &str| files.text_of_chunk(chunk).is_ok_and(|source| source.layer > 0);
    let running_script = stack.text(3);
    if running_script.is_ok_and(is_in_mod) || stack.frames().any(|frame| is_in_mod(&frame.chunk)) {
        Room::Mods
    } else {
        Room::GameWithMods
    }
}

fn keys(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let keys = host.stage.save.keys();
    stack.give_list(keys.len(), keys)
}
