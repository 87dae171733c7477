//! The errors for a wrong use of an entity's fields, each with help on what to write instead.

use crate::base::{Diagnostic, advice, closest};
use crate::scene::Fields;
use crate::script::api::members_of;
use crate::script::raw::Item;

/// The most bytes of an unknown key that a message quotes.
const MAX_QUOTED_BYTES: usize = 100;

/// A shorter key than this, in bytes, is close to too many members to be taken for a typo.
const SHORTEST_TYPO: usize = 3;

/// What a script tried to do with a field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

/// Returns the error for a write to a member that cannot be set.
pub fn read_only_error(name: &str) -> Diagnostic {
    let problem = Diagnostic::new(format!("`{name}` is read-only"));
    match name {
        "forward" | "right" | "up" => problem.help("set `rotation`, or call `look_at`"),
        "alive" => problem.help("call `destroy`"),
        _ => problem,
    }
}

/// Returns the error for a value that a field does not accept.
#[cold]
pub(super) fn wrong_value(field: &str, wanted: &str, value: Item) -> Diagnostic {
    Diagnostic::new(format!("`{field}` should be {wanted}, but it is {}", value.describe()))
}

/// Returns the error for a key that names no `Field`.
#[cold]
pub(super) fn unknown_field(key: Item, access: Access) -> Diagnostic {
    let Item::Text(bytes) = key else {
        return Diagnostic::new(format!("an entity cannot be indexed with {}", key.describe()));
    };
    let name = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_QUOTED_BYTES)]);

    // The other members are the methods and `script`. Setting `script` gets help of its own.
    let is_member = members_of("Entity").any(|member| member == name);
    let sets_script = name == "script" && access == Access::Write;
    if is_member && !sets_script {
        return read_only_error(&name);
    }

    match access {
        Access::Read => Diagnostic::new(format!("an entity has no field `{name}` to read")).help(read_help(&name)),
        Access::Write => Diagnostic::new(format!("an entity has no field `{name}` to set")).help(write_help(&name)),
    }
}

/// Says how to read what an unknown key probably means: a field of scene files, an axis, or a field of a component.
fn read_help(name: &str) -> String {
    if Fields::NAMES.contains(&name) {
        format!("use `entity:get({name:?})`, and `entity:set({{ {name} = ... }})` to change it")
    } else if matches!(name, "x" | "y" | "z") {
        format!("use `entity.position.{name}`")
    } else if let Some(component) = Fields::component_with(name) {
        format!("use `entity:get(\"{component}.{name}\")`")
    } else {
        general_help(name)
    }
}

/// Like `read_help`, for a write.
fn write_help(name: &str) -> String {
    if name == "script" || Fields::NAMES.contains(&name) {
        format!("use `entity:set({{ {name} = ... }})`")
    } else if matches!(name, "x" | "y" | "z") {
        "assign the whole position, as in `entity.position += vec(1, 0, 0)`".into()
    } else if let Some(component) = Fields::component_with(name) {
        format!("use `entity:set({{ {component} = {{ {name} = ... }} }})`")
    } else {
        general_help(name)
    }
}

/// Returns the help for a key that is either a typo, or an attempt to store the game's own value on an entity.
fn general_help(name: &str) -> String {
    let is_typo = name.len() >= SHORTEST_TYPO && closest(name, members_of("Entity")).is_some();
    if is_typo {
        advice(name, members_of("Entity"))
    } else {
        "keep your own values on a script's `self`, or in a table keyed by the entity".into()
    }
}
