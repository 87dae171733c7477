//! Knows which names the API and the game define, in order to tell a misspelt name from a value that is not set yet.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::{Source, closest};
use crate::script::api::{self, STANDARD_GLOBALS};
use crate::script::compile::Bytecode;
use crate::script::listing::Listing;
use crate::script::raw::list_functions;

/// A shorter name than this, in bytes, is close to too many others to be corrected.
const SHORTEST_CORRECTED: usize = 3;

/// Every name that the API has, or that one of the game's files assigns to or declares. Scopes are ignored.
pub struct KnownNames(BTreeSet<String>);

impl KnownNames {
    pub fn collect<'a>(files: impl Iterator<Item = &'a Arc<Source>>) -> Self {
        let api_names = api::entries().flat_map(|entry| entry.name.split('.'));
        let built_in = api_names.chain(STANDARD_GLOBALS.iter().copied()).chain(["self", "entity"]);

        let mut known = Self(built_in.map(String::from).collect());
        for bytecode in files.filter_map(|file| Bytecode::of_script(file).ok()) {
            let listings = list_functions(&bytecode);
            let names = listings.iter().flat_map(Listing::bound_names);
            known.0.extend(names.map(|name| String::from_utf8_lossy(name).into_owned()));
        }
        known
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Returns the known name that an unknown one is probably a typo of.
    pub fn correction(&self, name: &str) -> Option<String> {
        if name.len() < SHORTEST_CORRECTED || self.contains(name) {
            return None;
        }
        closest(name, &self.0).map(|meant| meant.to_string())
    }
}

/// Whether an expression is one of the runtime's globals, or a member of one, such as `math.floor`.
pub fn is_built_in(expression: &str) -> bool {
    let has_call_or_index = expression.contains(['(', '[']);
    let root = first_name(expression);
    // The API's names with a capital are types of handle, and not globals.
    if has_call_or_index || !root.starts_with(char::is_lowercase) {
        return false;
    }
    STANDARD_GLOBALS.contains(&root) || api::entries().any(|entry| first_name(entry.name) == root)
}

/// Returns `a` for `a.b.c`.
fn first_name(path: &str) -> &str {
    path.split('.').next().unwrap_or_default()
}

/// Returns `c` for `a.b.c`, and "" for an expression that ends in a call or an index.
pub fn last_name(expression: &str) -> &str {
    expression.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or_default()
}
