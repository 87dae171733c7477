//! Looks up the names of the API, and reads their Luau signatures as far as the checks need them.
//!
//! An *owner* is what stands before the dot in a name: a module such as `scene`, or a handle such as `Entity`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::script::api::{self, Entry};

/// Every entry of the API, by its owner and its member.
static ENTRIES: LazyLock<FxHashMap<(&str, &str), &Entry>> =
    LazyLock::new(|| api::entries().map(|entry| (entry.parts(), entry)).collect());

/// One `name: Type` in a list of parameters, or in the type of a table.
pub struct TypedName {
    pub name: &'static str,
    pub luau_type: &'static str,
}

/// Returns the API's description of `owner.member`.
pub fn entry(owner: &str, member: &str) -> Option<&'static Entry> {
    // The keys are `&'static str`. This annotation shortens their lifetime, so that `get` accepts any `&str`.
    let entries: &FxHashMap<(&str, &str), &'static Entry> = &ENTRIES;
    entries.get(&(owner, member)).copied()
}

/// Returns whether `name` is a global function of the API, such as `vec`. The owner of those is the empty string.
pub fn is_global_function(name: &str) -> bool {
    entry("", name).is_some()
}

/// Returns whether `name` is a module or a handle of the API.
pub fn is_module_or_handle(name: &str) -> bool {
    !name.is_empty() && ENTRIES.keys().any(|(owner, _)| *owner == name)
}

/// Returns whether `name` is a module of the API. Handles start with a capital, and modules do not. A standard library
/// that the API only adds to, as it does to `debug`, does not count.
pub fn is_module(name: &str) -> bool {
    name.starts_with(char::is_lowercase) && is_module_or_handle(name) && !api::STANDARD_GLOBALS.contains(&name)
}

/// Returns the type of each of a function's parameters, without the `?` of an optional one.
pub fn parameter_types(function: &Entry) -> Vec<&'static str> {
    let (parameters, _) = split_brackets(function.signature);
    parameters.iter().map(|parameter| parameter.luau_type.trim_end_matches('?')).collect()
}

/// Returns the type that a function returns.
pub fn result_type(function: &Entry) -> Option<&'static str> {
    let (_, after_parameters) = split_brackets(function.signature);
    after_parameters.strip_prefix(" -> ")
}

/// Returns the fields of a type of table that the API hands out, such as `Hit`. Any other type has none.
pub fn fields_of(type_name: &str) -> Vec<TypedName> {
    let Some(alias) = api::TYPE_ALIASES.iter().find(|alias| alias.name == type_name) else {
        return Vec::new();
    };
    let (fields, _) = split_brackets(alias.definition);
    fields
}

/// Returns the `name: Type` pairs inside the brackets that `text` starts with, and the text after those brackets. For
/// `(x: number) -> vector`, that is one pair and ` -> vector`.
///
/// Text that starts in any other way, such as the signature of a generic function, gives nothing.
fn split_brackets(text: &'static str) -> (Vec<TypedName>, &'static str) {
    let Some(inside) = text.strip_prefix(['(', '{']) else { return (Vec::new(), "") };

    let mut pairs = Vec::new();
    let mut pair_start = 0;
    let mut depth = 1;
    for (offset, character) in inside.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }

        let is_closed = depth == 0;
        if is_closed || (depth == 1 && character == ',') {
            if let Some((name, luau_type)) = inside[pair_start..offset].trim().split_once(": ") {
                pairs.push(TypedName { name, luau_type });
            }
            pair_start = offset + 1;
        }
        if is_closed {
            break;
        }
    }
    (pairs, &inside[pair_start..])
}
