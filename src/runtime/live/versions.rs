//! Finds which version of each file a game's code comes from, before an edit and after it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::code::CodeMap;
use crate::files::Files;
use crate::script::Vm;
use crate::script::graph::{Graph, Role, Value};
use crate::script::units::Unit;

/// The units that a game's closures come from.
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

pub fn units_in(played: &Graph, vm: &Vm) -> UnitsInPlay {
    let (outdated, current) = units_of(played).into_iter().partition(|unit| vm.is_outdated(unit));
    UnitsInPlay { current, outdated }
}

pub fn has_module(graph: &Graph, chunk: &str) -> bool {
    graph.roots(Role::Module).any(|(_, module)| graph.field(module, "chunk").as_text() == Some(chunk))
}

/// Returns a test of whether a function, in the new version of any file in play, has a name as a string.
pub fn names_in_use(played: &Graph, vm: &Vm, files: &Files) -> impl Fn(&str) -> bool + use<> {
    let chunks = played.roots(Role::Module).filter_map(|(_, module)| played.field(module, "chunk").as_text());
    let mut strings = FxHashSet::default();
    for chunk in chunks {
        let Ok(unit) = files.text_of_chunk(chunk).and_then(|source| vm.units().borrow_mut().of_file(chunk, &source))
        else {
            continue;
        };
        // What a top level requires is loaded by the scene's start, if that file is.
        let functions = unit.listings().iter().rev().skip(1);
        let constants =
            functions.flat_map(|listing| &listing.instructions).flat_map(|instruction| &instruction.constants);
        strings.extend(constants.filter(|constant| constant.as_text().is_some()).cloned());
    }
    move |name| strings.contains(&Value::text(name))
}

/// Prepares to pair the old code with the new. The VM must have the new files.
pub fn code_map(in_play: &UnitsInPlay, base: &Graph, theirs: &Graph, vm: &Vm) -> CodeMap {
    let has_file = |graph: &Graph, unit: &Unit| {
        *graph.get(Graph::ROOT, &Graph::module_key(&unit.source.path, unit.source.layer)) != Value::Nil
    };
    let mut seen = FxHashSet::default();
    let old_units =
        units_of(base).into_iter().chain(in_play.current.iter().cloned()).filter(|unit| seen.insert(unit.id));
    let mut added = units_of(theirs);

    let (mut versions, mut removed) = (Vec::new(), Vec::new());
    for old in old_units {
        // The functions of a file that is no longer loaded may have moved to another.
        let is_dropped = if old.is_file() {
            has_file(base, &old) && !has_file(theirs, &old)
        } else {
            added.iter().all(|new| new.id != old.id)
        };
        match vm.newest_version(&old).filter(|_| !is_dropped) {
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
