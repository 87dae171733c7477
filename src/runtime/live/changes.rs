//! Compares the old recipe of a table with the new one.

use rustc_hash::FxHashMap;

use super::closures::File;
use super::made::Made;
use super::makers::{Maker, Versions, current_key};
use super::recipes::{Recipe, Root, Source};
use super::slots::Slot;
use crate::script::graph::{Graph, Id, Value};

/// What an edit has done to one field of a recipe.
pub enum Change {
    Added(Source),
    /// The field had this key.
    Renamed(Value),
    /// The old value and the new, as ours holds them.
    Value(Value, Value),
    /// The field holds a table that is written in place, and this is its recipe, with the changes to that.
    Inner(Maker, Vec<(Value, Change)>),
    /// The field holds a list of plain values. These are the old ones and the new.
    Items(Vec<Value>, Vec<Value>),
    /// The table's metatable was the first value, and is now the second. The key is nil.
    Class(Value, Value),
    /// The field is computed as before, from a value that has been edited.
    NewInput,
    /// Only running the code would tell the new value.
    Unknown,
}

impl Made<'_, '_> {
    pub fn changes_of(&mut self, maker: &Maker) -> Vec<(Value, Change)> {
        let code = self.merge.code;
        let old_fields = maker.old_recipe().fields.iter();
        let old_fields: FxHashMap<Value, &Source> =
            old_fields.map(|(key, source)| (current_key(key, code), source)).collect();
        let mut changes = Vec::new();
        for (key, new) in &maker.new_recipe().fields {
            let change = match (old_fields.get(key), new) {
                (None, _) => {
                    let becomes_key = |old: &&Value| {
                        let new_slot = Slot::Field((*old).clone()).renamed(&code.renames);
                        new_slot == Some(Slot::Field(key.clone())) && maker.new_recipe().source_of(old).is_none()
                    };
                    changes.extend(
                        old_fields.keys().find(becomes_key).map(|old| (key.clone(), Change::Renamed(old.clone()))),
                    );
                    Some(Change::Added(new.clone()))
                }
                (Some(Source::Closure(_)), Source::Closure(_)) => None,
                // A recipe comes before those inside it, unless a table holds itself.
                (Some(Source::Table(old_index)), Source::Table(new_index)) => {
                    let inner = Maker { old_index: *old_index, new_index: *new_index, ..maker.clone() };
                    if *new_index > maker.new_index { self.inner_change(&inner) } else { None }
                }
                (Some(old), _) => self.change_between(old, new, &maker.versions, None),
            };
            changes.extend(change.map(|change| (key.clone(), change)));
        }
        let metatables = [maker.old_recipe(), maker.new_recipe()].map(|recipe| recipe.metatable.as_ref());
        let [old, new] = metatables.map(|source| source.unwrap_or(&Source::Constant(Value::Nil)));
        if let Some(Change::Value(old, new)) = self.change_between(old, new, &maker.versions, None) {
            changes.push((Value::Nil, Change::Class(old, new)));
        }
        changes
    }

    fn inner_change(&mut self, maker: &Maker) -> Option<Change> {
        let recipes = [maker.old_recipe(), maker.new_recipe()];
        let [old_length, new_length] =
            recipes.map(|recipe| recipe.fields.iter().filter(|(key, _)| key.as_number().is_some()).count());
        match recipes.map(Recipe::constant_items) {
            [Some(old), Some(new)] => (old != new).then_some(Change::Items(old, new)),
            _ if old_length != new_length => Some(Change::Unknown),
            _ => {
                let changes = self.changes_of(maker);
                (!changes.is_empty()).then(|| Change::Inner(maker.clone(), changes))
            }
        }
    }

    /// `receivers` has the function's `self` in base and in theirs, if that is known.
    pub fn change_between(
        &mut self,
        old: &Source,
        new: &Source,
        versions: &Versions,
        receivers: Option<[Id; 2]>,
    ) -> Option<Change> {
        let old_value = evaluate(
            self.merge.base,
            self.base_files.get(&versions.old.unit.module_key()),
            receivers.map(|ids| ids[0]),
            old,
        );
        let new_value = evaluate(
            self.merge.theirs,
            self.their_files.get(&versions.new.unit.module_key()),
            receivers.map(|ids| ids[1]),
            new,
        );
        match old_value.zip(new_value) {
            Some((old, new)) if self.merge.is_same(&old, &new) => None,
            Some((old, new)) => Some(Change::Value(self.merge.base_in_ours(&old)?, self.merge.resolve(&new))),
            None if matches!((old, new), (Source::Parameter(_), Source::Parameter(_))) => None,
            None if old != new => Some(Change::Unknown),
            None => {
                let Source::Computed { inputs, .. } = new else { return None };
                let is_edited = |input: &Source| self.change_between(input, input, versions, receivers).is_some();
                inputs.iter().any(is_edited).then_some(Change::NewInput)
            }
        }
    }
}

/// Returns the value of a constant or a path, as a scene's start has it.
pub fn evaluate(graph: &Graph, file: Option<&File>, receiver: Option<Id>, source: &Source) -> Option<Value> {
    let (root, fields) = match source {
        Source::Constant(value) => return Some(value.clone()),
        Source::Path(root, fields) => (root, fields),
        _ => return None,
    };
    let mut value = match root {
        Root::Upvalue(name) => graph.content(file?.variables.get(name)?).clone(),
        Root::Globals => file?.globals.clone(),
        Root::Receiver => Value::Object(receiver?),
    };
    for key in fields {
        value = graph.get(value.id()?, key).clone();
    }
    Some(value)
}
