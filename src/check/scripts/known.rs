//! What can be told of a value without running the script, and the API's types as far as that needs them.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::data::Node;
use crate::script::api::{self, Entry};

#[derive(Clone, Default)]
pub enum Known {
    #[default]
    Nothing,
    /// A literal. Each part of it that is not is a nil whose place is empty.
    Data(Arc<Node>),
    /// A global that the file never sets, or a module's alias.
    Global(Name),
    /// A function of the API.
    Function(&'static Entry),
    /// One of the API's types, such as `Entity`, `Hit` or `{ Entity }`.
    Typed(&'static str),
    /// Some "vector", or some "function".
    Plain(&'static str),
    /// The `self` of the script's own functions.
    Own,
    /// Its `props`.
    Defaults,
}

static ENTRIES: LazyLock<FxHashMap<(&str, &str), &Entry>> =
    LazyLock::new(|| api::entries().map(|entry| (entry.parts(), entry)).collect());

pub fn entry(owner: &str, member: &str) -> Option<&'static Entry> {
    let entries: &FxHashMap<(&str, &str), &'static Entry> = &ENTRIES;
    entries.get(&(owner, member)).copied()
}

pub fn is_owner(name: &str) -> bool {
    !name.is_empty() && ENTRIES.keys().any(|(owner, _)| *owner == name)
}

pub fn is_module(name: &str) -> bool {
    name.starts_with(char::is_lowercase) && is_owner(name)
}

/// The `name: Type` pairs inside the brackets that `text` starts with, and what follows those.
fn pairs(text: &'static str) -> (Vec<(&'static str, &'static str)>, &'static str) {
    let (mut parts, mut depth, mut start): (Vec<Range<usize>>, _, _) = (Vec::new(), 0, 1);
    for (at, letter) in text.char_indices() {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        if depth == 0 || (depth == 1 && letter == ',') {
            parts.push(start.min(at)..at);
            start = at + 1;
        }
        if depth == 0 {
            break;
        }
    }
    (parts.into_iter().filter_map(|part| text[part].trim().split_once(": ")).collect(), &text[start..])
}

/// The type of each parameter of a function's signature.
pub fn parameters(signature: &'static str) -> Vec<&'static str> {
    pairs(signature).0.into_iter().map(|(_, luau)| luau.trim_end_matches('?')).collect()
}

/// The fields of a table that the API hands out, such as a `Hit`.
pub fn fields(name: &str) -> Vec<(&'static str, &'static str)> {
    api::RESULTS.iter().filter(|result| result.0 == name).flat_map(|result| pairs(result.1).0).collect()
}

impl Known {
    pub fn of_type(luau: &'static str) -> Self {
        let luau = luau.trim_end_matches('?');
        match luau {
            "vector" => Self::Plain(luau),
            _ if luau.trim_start_matches("{ ").starts_with(char::is_uppercase) => Self::Typed(luau),
            _ => Self::Nothing,
        }
    }

    pub fn result_of(entry: &Entry) -> Self {
        pairs(entry.signature).1.strip_prefix(" -> ").map_or(Self::Nothing, Self::of_type)
    }

    /// An item, if this is a list.
    pub fn item(&self) -> Self {
        let Self::Typed(luau) = self else { return Self::Nothing };
        luau.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }")).map_or(Self::Nothing, Self::of_type)
    }

    pub fn is_global(&self, wanted: &str) -> bool {
        matches!(self, Self::Global(name) if name == wanted)
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        if let Self::Data(node) = self { Some(node) } else { None }
    }
}
