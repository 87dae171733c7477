//! A patch finds a top-level local through a field that holds it or a function that uses it, starting from what the
//! file returns. A local that the top level only passed on, as a metatable often is, lives on where no patch looks.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::{Function, Outline};
use crate::script::Definition as Kind;

/// For each top-level name, the names that it leads to.
type Links<'a> = BTreeMap<&'a str, Vec<&'a str>>;

fn root_of(path: &str) -> &str {
    path.split_once('.').map_or(path, |(root, _)| root)
}

/// The changed paths that the game still uses, and that a patch would miss.
pub fn out_of_reach<'a>(outline: &Outline, changed: &'a BTreeSet<String>) -> Vec<&'a str> {
    if changed.is_empty() {
        return Vec::new();
    }
    let (mut holds, mut mentions) = (Links::new(), Links::new());
    for (path, local) in &outline.aliases {
        holds.entry(root_of(path)).or_default().push(local);
    }
    for function in &outline.functions {
        holds.entry(root_of(&function.within)).or_default().extend(function.code.names.iter().map(String::as_str));
    }
    // A class whose own functions name it is found through any of its instances.
    let classes: BTreeSet<&str> = outline.functions.iter().filter_map(class_of).collect();
    for (path, definition) in &outline.definitions {
        let names = definition.code.names.iter().map(String::as_str);
        holds.entry(root_of(path)).or_default().extend(names.clone().filter(|name| classes.contains(name)));
        mentions.entry(root_of(path)).or_default().extend(names);
    }
    let passed_on: BTreeSet<&str> = outline.effects.iter().flat_map(|code| &code.names).map(String::as_str).collect();
    mentions.insert("", passed_on.iter().copied().collect());

    let (held, used) = (follow(outline, holds), follow(outline, mentions));
    let is_lost = |path: &&str| {
        let root = root_of(path);
        let is_function = outline.definitions.get(*path).is_some_and(|definition| definition.kind == Kind::Function);
        let is_shared_field = root != *path && (passed_on.contains(root) || outline.aliases.contains_key(root));
        outline.locals.contains(root) && !held.contains(root) && (is_shared_field || is_function && used.contains(root))
    };
    changed.iter().map(String::as_str).filter(is_lost).collect()
}

fn class_of(function: &Function) -> Option<&str> {
    let (owner, _) = function.within.split_once('.')?;
    function.code.names.contains(owner).then_some(owner)
}

/// All that can be reached from the names that are no locals.
fn follow<'a>(outline: &Outline, mut links: Links<'a>) -> BTreeSet<&'a str> {
    let mut open: Vec<&str> = links.keys().copied().filter(|name| !outline.locals.contains(*name)).collect();
    let mut reached = BTreeSet::new();
    while let Some(name) = open.pop() {
        reached.insert(name);
        open.extend(links.remove(name).unwrap_or_default());
    }
    reached
}
