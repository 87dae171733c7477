//! Generates `kernel/natives.luau`, which gives the kernel the types of the functions that Rust provides.

use super::reference::NOTICE;
use super::{Entry, entries, private_entries};

/// The names that the natives' signatures use, besides those of `types/coracle.d.luau`.
const VOCABULARY: &str = "\
-- An entity. Modules that become machine code must use this name: Luau takes a bare name that it does not know for a
-- full userdata, and leaves machine code whenever an argument is of another type.
export type EntityHandle = Entity
export type Table = { [unknown]: unknown }
export type Function = (...unknown) -> ...unknown
-- The part of an action that Rust runs. It is a userdata.
export type Steps = Action
export type RunId = number
export type PoolId = number
export type SoundId = number
-- How deeply a panel, row or column is nested. It tells `close_ui_group` which group to close.
export type GroupLevel = number
-- Whether a change has made callbacks due, such as `init` or `on_destroy`. If so, the kernel must call `settle`.
export type MustSettle = boolean
";

/// The table that `vm::natives_table` makes.
const NATIVES: &str = "
export type Natives = {
    read host: Host,
    read wrapped: Wrapped,
    -- The API's globals, and the methods of each kind of handle. At first they hold only natives.
    read api_globals: { [string]: unknown },
    read api_handles: { [string]: { [string]: unknown } },
    -- The metatable of every entity. At first it is empty.
    read entity_metatable: { [string]: unknown },
    -- Where `entity.script` finds the `self` of an entity's script.
    read selves: { [Entity]: Table },
    -- What each module of the kernel has returned, by its path.
    read kernel_modules: { [string]: unknown },
}

-- This file is only for the type checker. In the VM, requiring it gives the table that Rust has made.
local natives: Natives = ...
return natives
";

/// Returns the text of `src/script/kernel/natives.luau`.
pub fn kernel_types() -> String {
    let mut text = format!("--!strict\n-- The functions that Rust gives the kernel.\n-- {NOTICE}\n\n{VOCABULARY}");
    text += &host_type();
    text += &wrapped_type();
    text + NATIVES
}

/// Returns the type of the table of private natives.
fn host_type() -> String {
    let mut text = String::from("\n-- The natives that only the kernel sees.\nexport type Host = {\n");
    for entry in private_entries() {
        let (_, name) = entry.parts();
        for line in entry.summary.lines() {
            // A line of a doc comment starts with the space that follows its `///`.
            let line = line.strip_prefix(' ').unwrap_or(line);
            text += &format!("    -- {line}\n");
        }
        text += &format!("    read {name}: {},\n", entry.signature);
    }
    text + "}\n"
}

/// Returns the type of the table of public natives that the kernel wraps or calls.
fn wrapped_type() -> String {
    let mut text = String::from("\n-- The natives behind the API's functions that the kernel wraps or calls.\n");
    text += "export type Wrapped = {\n";
    for Entry { name, native_signature, .. } in entries() {
        if let Some(signature) = native_signature {
            text += &format!("    read [\"{name}\"]: {signature},\n");
        }
    }
    text + "}\n"
}
