//! Follows an edited argument of a constructor, as in `Health(10)`, to the objects that the call has made during play.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{Change, Changes};
use super::made::Made;
use super::makers::{Maker, Makers, Versions, is_initializer};
use super::recipes::{Call, Callee};
use super::sources::Source;
use super::steps::{changes_from, uses_plainly};
use crate::script::graph::Value;

/// The most calls of one edited function that are paired, as that takes the square of their number.
const MOST_PAIRED_CALLS: usize = 4000;

#[derive(Default)]
pub struct CallSites {
    /// The changes to a maker's fields that only calls tell, by its index: to an object that it puts straight in a
    /// field, and to a field that it sets from a new parameter.
    pub parts: FxHashMap<usize, Changes>,
    /// The other edited calls, by the index of the constructor that they run.
    pub others: FxHashMap<usize, Vec<EditedCall>>,
}

pub struct EditedCall {
    pub changes: Changes,
    /// Whether no other call can have given an object the old values.
    pub is_sure: bool,
    /// A phrase for a message, if the constructor computes something from an edited argument.
    pub missed: Option<String>,
}

/// A constructor, and the position of the parameter that takes a call's first argument.
type Constructor = (usize, usize);

impl Made<'_, '_> {
    pub fn call_sites(&mut self, makers: &Makers) -> CallSites {
        let mut sites = CallSites::default();
        let mut callers = None;
        for versions in self.functions.clone() {
            for (old_call, call) in paired_calls(&versions) {
                let edited = self.edited_values(old_call, call, &versions);
                let constructor = (!edited.is_empty()).then(|| self.constructor_called(call, &versions, makers));
                let Some((index, offset)) = constructor.flatten() else { continue };
                let constructor = &makers.all[index];
                let by_parameter: FxHashMap<usize, Change> =
                    edited.iter().map(|(position, change)| (position + offset, change.clone())).collect();
                let is_plain = by_parameter.keys().all(|position| uses_plainly(constructor, *position));
                let mut changes = changes_from(&by_parameter, constructor);
                // An object that holds an edited list has its new items.
                changes.retain(|(_, change)| matches!(change, Change::Value(..)));

                if !constructor.old_recipe().is_returned && !is_initializer(&constructor.versions.new) {
                    continue;
                }
                if let Some((holder, key)) = field_set_by(call, &versions, makers) {
                    let change = if is_plain { Change::Inner(constructor.clone(), changes) } else { Change::Unknown };
                    sites.parts.entry(holder).or_default().push((key, change));
                } else if !is_initializer(&versions.new) {
                    let callers = callers.get_or_insert_with(|| self.all_callers(makers));
                    let others = || callers[&index].iter().filter(|(other, _)| !std::ptr::eq(call_of(other), call));
                    let is_sure = others().all(|(other, other_offset)| {
                        by_parameter
                            .iter()
                            .all(|(position, change)| !self.may_pass(other, *position, *other_offset, change))
                    });
                    let place = format!("{}:{}", versions.new.unit.source.path, call.line);
                    let missed = (!is_plain && is_sure).then(|| format!("the arguments of the call at {place}, for"));
                    sites.others.entry(index).or_default().push(EditedCall { changes, is_sure, missed });
                }
            }
        }
        self.add_new_arguments(makers, &mut sites);
        sites
    }

    /// Gives a field that is set from a new parameter the value that every call passes.
    fn add_new_arguments(&mut self, makers: &Makers, sites: &mut CallSites) {
        let mut callers = None;
        let has_new_parameter = |maker: &Maker| maker.versions.new.parameter_count > maker.versions.old.parameter_count;
        for (index, maker) in makers.all.iter().enumerate().filter(|(_, maker)| has_new_parameter(maker)) {
            let new_fields =
                maker.new_recipe().fields.iter().filter(|(key, _)| maker.old_recipe().source_of(key).is_none());
            for (key, position) in new_fields.filter_map(|(key, source)| Some((key, maker.parameter_in(source)?))) {
                let calls = callers.get_or_insert_with(|| self.all_callers(makers)).get(&index);
                let value_of = |(site, offset): &(Site, usize)| {
                    let argument = call_of(site).arguments.get(position.checked_sub(*offset)?)?;
                    self.scopes(&site.0, &[])[1].evaluate(argument)
                };
                let values: FxHashSet<Option<Value>> = calls.into_iter().flatten().map(value_of).collect();
                if let [Some(value)] = &Vec::from_iter(values)[..] {
                    let change = self.change_of_value(&Value::Nil, value);
                    sites.parts.entry(index).or_default().extend(change.map(|change| (key.clone(), change)));
                }
            }
        }
    }

    /// Returns the arguments that have a new value, or are a list with other items, each after its position.
    fn edited_values(&mut self, old_call: &Call, call: &Call, versions: &Versions) -> Vec<(usize, Change)> {
        let mut edited = Vec::new();
        for (position, (old, new)) in old_call.arguments.iter().zip(&call.arguments).enumerate() {
            match self.change_between(old, new, versions, &[]) {
                Some(change @ Change::Value(..)) if !change.is_rename(&self.merge.code.renames) => {
                    edited.push((position, change))
                }
                None if self.is_edited_list(new, self.scopes(versions, &[])) => {
                    edited.push((position, Change::NewInput))
                }
                _ => {}
            }
        }
        edited
    }

    /// Whether a call may give a parameter the value that it had before a change.
    fn may_pass(&self, site: &Site, position: usize, offset: usize, change: &Change) -> bool {
        let Some(argument) = position.checked_sub(offset).and_then(|index| call_of(site).arguments.get(index)) else {
            return false;
        };
        let [base, _] = self.scopes(&site.0, &[]);
        match (base.evaluate(argument), change) {
            (Some(value), Change::Value(old, _)) => self.merge.base_in_ours(&value).as_ref() == Some(old),
            _ => true,
        }
    }

    /// Returns the calls of each constructor, by its index, each with its offset.
    fn all_callers(&self, makers: &Makers) -> FxHashMap<usize, Vec<(Site, usize)>> {
        let mut callers: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        for versions in &self.functions {
            for (pc, call) in &versions.new_recipes.calls {
                if let Some((index, offset)) = self.constructor_called(call, versions, makers) {
                    callers.entry(index).or_default().push(((versions.clone(), *pc), offset));
                }
            }
        }
        callers
    }

    /// Finds the constructor in `new(...)`, `Class(...)`, `Class:new(...)` and `Parent.init(self, ...)`.
    pub fn constructor_called(&self, call: &Call, caller: &Versions, makers: &Makers) -> Option<Constructor> {
        if let Some(function) = self.function_called(call, caller, &[]) {
            return Some((makers.main_table_of(&function)?, 0));
        }
        let (class, offset) = match &call.callee {
            Callee::Method(name) if matches!(name.as_text(), Some("new" | "create")) => (call.arguments.first()?, 0),
            Callee::Method(_) => return None,
            Callee::Function(source) => (source, 1),
        };
        let [_, theirs] = self.scopes(caller, &[]);
        Some((makers.first_constructor(theirs.graph, theirs.evaluate(class)?.id()?)?, offset))
    }
}

/// A function, and the key of one of its new calls.
type Site = (Rc<Versions>, usize);

fn call_of((versions, pc): &Site) -> &Call {
    &versions.new_recipes.calls[pc]
}

/// Pairs in order the old and new calls whose results are used, where a function is called as often as it was.
fn paired_calls(versions: &Versions) -> Vec<(&Call, &Call)> {
    let [old, new] = [&versions.old_recipes, &versions.new_recipes].map(|recipes| recipes.calls_for_values());
    if versions.old.hash == versions.new.hash {
        return old.into_iter().zip(new).collect();
    }
    let mut pairs = Vec::new();
    let mut unpaired: Vec<&Call> = new.into_iter().take(MOST_PAIRED_CALLS).collect();
    while let Some(first) = unpaired.first().copied() {
        let (alike, rest): (Vec<_>, _) =
            unpaired.into_iter().partition(|call| std::ptr::eq(*call, first) || call.has_same_callee(first));
        let old_alike: Vec<&Call> = old.iter().copied().filter(|call| call.has_same_callee(first)).collect();
        if old_alike.len() == alike.len() {
            pairs.extend(old_alike.into_iter().zip(alike));
        }
        unpaired = rest;
    }
    pairs
}

/// Returns the index of the maker of an object that has a call's result in a field, and that field's key.
fn field_set_by(call: &Call, versions: &Versions, makers: &Makers) -> Option<(usize, Value)> {
    let is_applied = |maker: &Maker| maker.old_recipe().is_returned || is_initializer(&versions.new);
    makers.of_function(&versions.new).iter().filter(|index| is_applied(&makers.all[**index])).find_map(|index| {
        let gives_it = |(_, source): &&(Value, Source)| call.gives(source);
        Some((*index, makers.all[*index].new_recipe().fields.iter().find(gives_it)?.0.clone()))
    })
}
