//! Decides which new function each old one has become.
//!
//! A name that only one function of a file has decides first, and so does being unchanged and unmoved. Next comes where
//! the scene's start has put the closures, which `matching` reports. The rest is decided by how alike the functions
//! are.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Pairing, hash, overlap};
use super::renames::{Renames, Word};
use crate::script::graph::Value;
use crate::script::listing::Listing;
use crate::script::units::{Function, Unit};

/// How alike two functions must be if they are defined in the same function, and if they are not.
const LEAST_AMONG_SIBLINGS: f32 = 0.5;
const LEAST_WHEN_MOVED: f32 = 0.7;

/// The default is for two heaps that have the same code.
#[derive(Default)]
pub struct CodeMap {
    pub renames: Renames,
    /// The old and the new key of each module whose file has moved.
    pub moved_modules: Vec<(Value, Value)>,
    /// The old version of each file in use.
    old_units: Vec<Rc<Unit>>,
    /// The new one, and the constants in those, once they are needed.
    new_units: Vec<Rc<Unit>>,
    constants: OnceCell<FxHashSet<Value>>,
    /// The units that are no longer in use, and those that were not before.
    outdated: Vec<Rc<Unit>>,
    fresh: Vec<Rc<Unit>>,
    successors: FxHashMap<Function, Function>,
    /// The new functions that have a predecessor.
    taken: FxHashSet<Function>,
    /// One for each version from before the last edit that play still holds functions of.
    pub earlier: Vec<CodeMap>,
    /// The pairs whose inner functions have yet to be paired.
    unvisited: Vec<(Function, Function)>,
}

impl CodeMap {
    /// `versions` has the old and the new version of each file. `removed` and `added` are files that have only one.
    pub fn new(versions: &[(Rc<Unit>, Rc<Unit>)], removed: Vec<Rc<Unit>>, added: Vec<Rc<Unit>>) -> Self {
        let mut map =
            Self { renames: Renames::between(versions, &added), outdated: removed, fresh: added, ..Self::default() };
        map.old_units = versions.iter().map(|(old, _)| old).chain(&map.outdated).cloned().collect();
        map.new_units = versions.iter().map(|(_, new)| new).chain(&map.fresh).cloned().collect();
        for (old, new) in versions.iter().filter(|(old, new)| old.id != new.id) {
            map.moved_modules.extend(Some((old.module_key(), new.module_key())).filter(|(old, new)| old != new));
            map.outdated.push(old.clone());
            map.fresh.push(new.clone());
            map.unvisited.extend(old.functions().next_back().zip(new.functions().next_back()));

            let new_names = uniquely_named(new);
            let old_names = uniquely_named(old);
            for function in old.functions().filter(|function| old_names.contains_key(&function.name)) {
                let name = map.renames.of(&function.name).filter(|_| !new_names.contains_key(&function.name));
                if let Some(namesake) = new_names.get(name.unwrap_or(&function.name)) {
                    map.pair(&function, namesake);
                }
            }
            // If functions have come or gone, one that is unchanged may stand where its twin has stood.
            let unmoved = old.functions().zip(new.functions()).filter(|_| old.listings().len() == new.listings().len());
            for (old, new) in
                unmoved.filter(|(old, new)| old.hash == new.hash && old.name == new.name && !old.name.is_empty())
            {
                if map.may_pair(&old, &new) {
                    map.pair(&old, &new);
                }
            }
        }
        map
    }

    /// Whether any of the new code has a constant, such as the name of a field.
    pub fn has_constant(&self, constant: &Value) -> bool {
        let find_all = || {
            let listings = self.new_units.iter().flat_map(|unit| unit.listings());
            let instructions = listings.flat_map(|listing| &listing.instructions);
            instructions.flat_map(|instruction| &instruction.constants).cloned().collect()
        };
        self.constants.get_or_init(find_all).contains(constant)
    }

    fn is_outdated(&self, function: &Function) -> bool {
        self.outdated.iter().any(|unit| unit.id == function.unit.id)
    }

    /// Returns what a function has become, which is itself if its file is unchanged.
    pub fn successor<'a>(&'a self, old: &'a Function) -> Option<&'a Function> {
        let mut maps = [self].into_iter().chain(&self.earlier);
        match maps.find(|map| map.is_outdated(old)) {
            Some(map) => map.successors.get(old),
            None => Some(old),
        }
    }

    /// Returns each old function that is no top level, with what it has become.
    pub fn inner_functions(&self) -> impl Iterator<Item = (Function, Function)> {
        let functions = self.old_units.iter().flat_map(|unit| unit.functions().rev().skip(1));
        functions.filter_map(|old| Some((old.clone(), self.successor(&old)?.clone())))
    }

    pub fn old_functions(&self) -> impl Iterator<Item = &Listing> {
        self.old_units.iter().flat_map(|unit| unit.listings())
    }

    /// Returns the functions that the edit has added.
    pub fn added_functions(&self) -> impl Iterator<Item = Function> {
        self.fresh.iter().flat_map(|unit| unit.functions().rev().skip(1)).filter(|new| !self.taken.contains(new))
    }

    pub fn may_pair(&self, old: &Function, new: &Function) -> bool {
        match self.successor(old) {
            Some(successor) => successor == new,
            None => self.fresh.iter().any(|unit| unit.id == new.unit.id) && !self.taken.contains(new),
        }
    }

    /// Notes that one function has become another. It does nothing if the old one's successor is known.
    pub fn pair(&mut self, old: &Function, new: &Function) {
        if self.successor(old).is_none() {
            self.successors.insert(old.clone(), new.clone());
            self.taken.insert(new.clone());
            self.unvisited.push((old.clone(), new.clone()));
        }
    }

    /// Pairs the functions that are still single.
    pub fn finish(&mut self) {
        self.pair_inner_functions();

        // What is left has moved to another function or another file, or is gone.
        let inner_functions = |units: &[Rc<Unit>]| -> Vec<Function> {
            units.iter().flat_map(|unit| unit.functions().rev().skip(1)).collect()
        };
        let mut pairing = self.singles(inner_functions(&self.outdated), inner_functions(&self.fresh));
        pairing.by_key(|function| Some((function.hash, function.name.clone())), |_, _| true);
        pairing.by_key(|function| Some(function.name.clone()).filter(|name| !name.is_empty()), |_, _| true);
        pairing.by_key(|function| Some(function.hash), |_, _| true);
        pair_by_likeness(&mut pairing, LEAST_WHEN_MOVED);
        for (old, new) in pairing.pairs {
            self.pair(&old, &new);
        }
        self.pair_inner_functions();
    }

    fn pair_inner_functions(&mut self) {
        while let Some((old, new)) = self.unvisited.pop() {
            let mut pairing = self.singles(old.children().collect(), new.children().collect());
            pair_by_likeness(&mut pairing, LEAST_AMONG_SIBLINGS);
            // An anonymous function that stands where another stood is that one, rewritten.
            pairing.by_order(|old, new| self.renames.is_same(&old.name, &new.name));
            for (old, new) in pairing.pairs {
                self.pair(&old, &new);
            }
        }
    }

    fn singles(&self, old: Vec<Function>, new: Vec<Function>) -> Pairing<Function> {
        let old = old.into_iter().filter(|old| !self.successors.contains_key(old));
        Pairing::new(old, new.into_iter().filter(|new| !self.taken.contains(new)))
    }
}

fn pair_by_likeness(pairing: &mut Pairing<Function>, least: f32) {
    let is_in_same_place = |old: &Function, new: &Function| old.number == new.number;
    pairing.by_key(|function| Some((function.hash, function.number)), is_in_same_place);

    let all = pairing.old.iter().chain(&pairing.new);
    let features: FxHashMap<Function, Vec<u64>> =
        all.map(|function| (function.clone(), features_of(function))).collect();
    pairing.by_score(least, |old, new| overlap(&features[old], &features[new]));
    pairing.by_key(|function| Some(function.hash), |_, _| true);
}

/// Returns the functions whose name no other function of the unit has.
fn uniquely_named(unit: &Rc<Unit>) -> FxHashMap<Word, Function> {
    let mut named: FxHashMap<Word, Option<Function>> = FxHashMap::default();
    for function in unit.functions().filter(|function| !function.name.is_empty()) {
        named.entry(function.name.clone()).and_modify(|known| *known = None).or_insert(Some(function));
    }
    named.into_iter().filter_map(|(name, function)| Some((name, function?))).collect()
}

/// Returns what a function does and the names that it uses, in no order.
pub fn features_of(function: &Function) -> Vec<u64> {
    let mut features = vec![hash(&function.name), hash(function.parameter_count)];
    features.extend(function.locals.iter().map(|local| hash(&local.name)));
    features.extend(function.upvalues.iter().map(|upvalue| hash(&upvalue.name)));
    for instruction in &function.instructions {
        features.push(hash((instruction.opcode, &instruction.constants)));
        features.extend(instruction.constants.iter().map(hash));
    }
    features
}
