//! Finds which version of each file a game's code comes from, before an edit and after it.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::closures::files_of;
use super::code::CodeMap;
use super::likeness::{Pairing, hash, overlap};
use crate::files::{Files, SCRIPT};
use crate::script::Vm;
use crate::script::graph::{Graph, Role, Value};
use crate::script::units::Unit;

/// The share of their lines that a deleted script and a new one must have in common, to count as one that has moved.
const LEAST_SHARED_LINES: f32 = 0.5;

/// The most bytes of a file with no functions in which renames are looked for. A larger one is a map or the like.
const LARGEST_DATA_FILE: usize = 64 << 10;

/// The new path of each script that an edit has renamed, by its old path.
pub type Moves = FxHashMap<String, String>;

pub fn moved_scripts(old: &Files, new: &Files, changed: &BTreeSet<String>) -> Moves {
    let only_in = |files: &Files, other: &Files| -> Vec<(&String, Vec<u64>)> {
        let scripts = changed.iter().filter(|path| SCRIPT.name_of(path).is_some() && !other.exists(path));
        scripts.filter_map(|path| Some((path, files.text(path).ok()?.text.lines().map(hash).collect()))).collect()
    };
    let mut pairing = Pairing::new(only_in(old, new), only_in(new, old));
    pairing.by_score(LEAST_SHARED_LINES, |old, new| overlap(&old.1, &new.1));
    pairing.pairs.into_iter().map(|(old, new)| (old.0.clone(), new.0.clone())).collect()
}

/// The units that a game's closures and modules come from.
pub struct UnitsInPlay {
    /// Those of the files that it has.
    current: Vec<Rc<Unit>>,
    /// Those that an earlier edit has left behind.
    outdated: Vec<Rc<Unit>>,
}

/// Returns the units of a graph's closures, in the order of their first appearance.
fn units_of(graph: &Graph) -> Vec<Rc<Unit>> {
    let mut seen = FxHashSet::default();
    let units = graph.ids().filter_map(|id| Some(&graph.function(id)?.unit));
    units.filter(|unit| seen.insert(unit.id)).cloned().collect()
}

/// Returns the version that `files` has of each of a graph's modules.
fn module_units(graph: &Graph, vm: &Vm, files: &Files) -> Vec<Rc<Unit>> {
    let chunks = graph.roots(Role::Module).filter_map(|(_, module)| graph.field(module, "chunk").as_text());
    let unit_of = |chunk| vm.units().borrow_mut().of_file(chunk, &files.text_of_chunk(chunk).ok()?).ok();
    chunks.filter_map(unit_of).collect()
}

pub fn units_in(played: &Graph, vm: &Vm) -> UnitsInPlay {
    let (outdated, mut current): (_, Vec<_>) = units_of(played).into_iter().partition(|unit| vm.is_outdated(unit));
    let modules = module_units(played, vm, &vm.stage().library.files);
    current.extend(modules.into_iter().filter(|unit| unit.source.text.len() <= LARGEST_DATA_FILE));
    UnitsInPlay { current, outdated }
}

pub fn has_module(graph: &Graph, chunk: &str) -> bool {
    graph.roots(Role::Module).any(|(_, module)| graph.field(module, "chunk").as_text() == Some(chunk))
}

/// Returns the chunk name of a module that returned a table or a function, and now returns nothing. One whose value
/// no closure holds any more is left out, as it may now be required only for what it does.
pub fn module_without_result<'a>(base: &Graph, theirs: &'a Graph) -> Option<&'a str> {
    let is_held_in_place_of = |old: &Value| {
        let holders = base.ids().filter_map(|id| Some((base.function(id)?, base.closure(id)?)));
        let variables = holders.flat_map(|(function, closure)| function.upvalues.iter().zip(&closure.upvalues));
        let names: FxHashSet<_> =
            variables.filter(|(_, value)| *value == old).map(|(upvalue, _)| &upvalue.name).collect();
        let files = files_of(theirs);
        files
            .values()
            .flat_map(|file| &file.variables)
            .any(|(name, value)| names.contains(name) && *value == Value::Bool(true))
    };
    let mut empty =
        theirs.roots(Role::Module).filter(|(_, module)| *theirs.field(*module, "value") == Value::Bool(true));
    let (_, module) = empty.find(|(key, _)| {
        let old = base.get(Graph::ROOT, key).id().map(|old| base.field(old, "value"));
        old.is_some_and(|old| old.id().is_some() && is_held_in_place_of(old))
    })?;
    theirs.field(module, "chunk").as_text()
}

/// Returns a test of whether a function, in the new version of any file in play, has a name as a string.
pub fn names_in_use(played: &Graph, vm: &Vm, files: &Files) -> impl Fn(&str) -> bool + use<> {
    let mut strings = FxHashSet::default();
    for unit in module_units(played, vm, files) {
        // What a top level requires is loaded by the scene's start, if that file is.
        let functions = unit.listings().iter().rev().skip(1);
        let constants =
            functions.flat_map(|listing| &listing.instructions).flat_map(|instruction| &instruction.constants);
        strings.extend(constants.filter(|constant| constant.as_text().is_some()).cloned());
    }
    move |name| strings.contains(&Value::text(name))
}

/// Prepares to pair the old code with the new. The VM must have the new files.
pub fn code_map(in_play: &UnitsInPlay, base: &Graph, theirs: &Graph, moves: &Moves, vm: &Vm) -> CodeMap {
    let has_file = |graph: &Graph, unit: &Unit| *graph.get(Graph::ROOT, &unit.module_key()) != Value::Nil;
    let mut seen = FxHashSet::default();
    let old_units =
        units_of(base).into_iter().chain(in_play.current.iter().cloned()).filter(|unit| seen.insert(unit.id));
    let mut added = units_of(theirs);

    let (mut versions, mut removed) = (Vec::new(), Vec::new());
    for old in old_units {
        // The functions of a file that is no longer loaded may have moved to another.
        let is_dropped = if old.is_of_file() {
            has_file(base, &old) && !has_file(theirs, &old)
        } else {
            added.iter().all(|new| new.id != old.id)
        };
        let moved = moves.get(&old.chunk).and_then(|path| added.iter().find(|new| new.chunk == *path)).cloned();
        match moved.or_else(|| vm.newest_version(&old).filter(|_| !is_dropped)) {
            Some(new) => versions.push((old, new)),
            None => removed.push(old),
        }
    }
    added.retain(|unit| versions.iter().all(|(_, new)| new.id != unit.id));

    let mut code = CodeMap::new(&versions, removed, added);
    for old in &in_play.outdated {
        if let Some(new) = vm.newest_version(old) {
            let mut earlier = CodeMap::new(&[(old.clone(), new)], Vec::new(), Vec::new());
            earlier.finish();
            code.earlier.push(earlier);
        }
    }
    code
}
