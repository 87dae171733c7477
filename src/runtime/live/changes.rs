//! Compares the old recipe of a table with the new one.

use rustc_hash::FxHashMap;

use super::made::Made;
use super::makers::{Maker, Versions, current_key};
use super::recipes::Recipe;
use super::renames::Renames;
use super::slots::{Slot, list_of};
use super::sources::{Binding, Scope, Source};
use crate::script::graph::Value;

/// Each with the key of its field.
pub type Changes = Vec<(Value, Change)>;

/// What an edit has done to one field of a recipe.
#[derive(Clone)]
pub enum Change {
    Added(Source),
    /// The field is added to a table that other code has made, and that may have it already.
    Overridden(Source),
    /// The field had this key.
    Renamed(Value),
    /// The old value and the new, as ours holds them.
    Value(Value, Value),
    /// The field holds a table that is written in place, and this is its recipe, with the changes to that.
    Inner(Maker, Changes),
    /// The field holds a list of plain values. These are the old ones and the new.
    Items(Vec<Value>, Vec<Value>),
    /// The table's metatable was the first value, and is now the second. The key is nil.
    Class(Value, Value),
    /// The field is computed as before, from a value that has been edited.
    NewInput,
    /// Only running the code would tell the new value.
    Unknown,
}

impl Change {
    /// Whether it only gives a name the new spelling that it gets everywhere.
    pub fn is_rename(&self, renames: &Renames) -> bool {
        matches!(self, Self::Value(Value::Text(old), Value::Text(new)) if renames.everywhere(old) == Some(new))
    }
}

impl Made<'_, '_> {
    pub fn changes_of(&mut self, maker: &Maker, bindings: &[Binding]) -> Changes {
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
                    let [_, theirs] = self.scopes(&maker.versions, bindings);
                    // What only an origin gives is not there for `Made::build` to find.
                    let is_bound = bindings.iter().any(|binding| new.reads(&binding.root));
                    match theirs.evaluate(new).filter(|_| is_bound) {
                        Some(value) => Some(Change::Value(Value::Nil, self.merge.resolve(&value))),
                        None => Some(Change::Added(new.clone())),
                    }
                }
                (Some(Source::Closure(_)), Source::Closure(_)) => None,
                // A recipe comes before those inside it, unless a table holds itself.
                (Some(Source::Table(old_index)), Source::Table(new_index)) => {
                    let inner = Maker { old_index: *old_index, new_index: *new_index, ..maker.clone() };
                    if *new_index > maker.new_index { self.inner_change(&inner, bindings) } else { None }
                }
                (Some(old), _) => self
                    .change_between(old, new, &maker.versions, bindings)
                    .or_else(|| self.has_edited_options(old, new, maker).then_some(Change::NewInput)),
            };
            changes.extend(change.map(|change| (key.clone(), change)));
        }
        changes.extend(self.changes_of_inner_fields(maker, bindings));
        let metatables = [maker.old_recipe(), maker.new_recipe()].map(|recipe| recipe.metatable.as_ref());
        let [old, new] = metatables.map(|source| source.unwrap_or(&Source::Constant(Value::Nil)));
        if let Some(Change::Value(old, new)) = self.change_between(old, new, &maker.versions, bindings) {
            changes.push((Value::Nil, Change::Class(old, new)));
        }
        changes
    }

    /// Whether a value is the result of a call whose braces are edited, as in `scene.spawn({ color = "red" })`.
    fn has_edited_options(&mut self, old: &Source, new: &Source, maker: &Maker) -> bool {
        let Versions { old_recipes, new_recipes, .. } = &*maker.versions;
        let Some((old_call, new_call)) = old_recipes.call_giving(old).zip(new_recipes.call_giving(new)) else {
            return false;
        };
        old_call.arguments.iter().zip(&new_call.arguments).any(|arguments| match arguments {
            (Source::Table(old_index), Source::Table(new_index)) if *new_index > maker.new_index => {
                let options = Maker { old_index: *old_index, new_index: *new_index, ..maker.clone() };
                self.inner_change(&options, &[]).is_some()
            }
            _ => false,
        })
    }

    fn changes_of_inner_fields(&mut self, maker: &Maker, bindings: &[Binding]) -> Changes {
        let renames = &self.merge.code.renames;
        let is_same_key = |old: &Value, new: &Value| {
            old == new || Slot::Field(old.clone()).renamed(renames) == Some(Slot::Field(new.clone()))
        };
        let mut old_fields: Vec<_> = maker.old_recipe().inner_fields.iter().collect();
        let mut changes = Changes::new();
        for ([outer, key], new) in &maker.new_recipe().inner_fields {
            let position =
                old_fields.iter().position(|(old, _)| is_same_key(&old[0], outer) && is_same_key(&old[1], key));
            let change = match position.map(|position| &old_fields.remove(position).1) {
                Some(Source::Table(_) | Source::Closure(_)) => None,
                Some(old) => self.change_between(old, new, &maker.versions, bindings),
                None => Some(Change::Overridden(new.clone())),
            };
            changes.extend(
                change.map(|change| (outer.clone(), Change::Inner(maker.clone(), vec![(key.clone(), change)]))),
            );
        }
        changes
    }

    fn inner_change(&mut self, maker: &Maker, bindings: &[Binding]) -> Option<Change> {
        let recipes = [maker.old_recipe(), maker.new_recipe()];
        let [old_length, new_length] =
            recipes.map(|recipe| recipe.fields.iter().filter(|(key, _)| key.as_number().is_some()).count());
        match recipes.map(Recipe::constant_items) {
            [Some(old), Some(new)] => (old != new).then_some(Change::Items(old, new)),
            _ if old_length != new_length => Some(Change::Unknown),
            _ => {
                let changes = self.changes_of(maker, bindings);
                (!changes.is_empty()).then(|| Change::Inner(maker.clone(), changes))
            }
        }
    }

    pub fn change_between(
        &mut self,
        old: &Source,
        new: &Source,
        versions: &Versions,
        bindings: &[Binding],
    ) -> Option<Change> {
        let [base, theirs] = self.scopes(versions, bindings);
        match base.evaluate(old).zip(theirs.evaluate(new)) {
            Some((old, new)) => self.change_of_value(&old, &new),
            None if !old.is_like(new) => Some(Change::Unknown),
            None => self.reads_edited_value(new, [base, theirs]).then_some(Change::NewInput),
        }
    }

    /// Compares a value of base with one of theirs.
    pub fn change_of_value(&mut self, old: &Value, new: &Value) -> Option<Change> {
        if self.merge.is_same(old, new) {
            return None;
        }
        Some(Change::Value(self.merge.base_in_ours(old)?, self.merge.resolve(new)))
    }

    /// Whether a source reads a value that the edit has changed, or computes something from a list that it has.
    pub fn reads_edited_value(&self, source: &Source, scopes: [Scope; 2]) -> bool {
        let is_computed = matches!(source, Source::Computed { .. });
        source.paths().into_iter().any(|path| {
            let values = scopes[0].evaluate(path).zip(scopes[1].evaluate(path));
            values.is_some_and(|(old, new)| !self.merge.is_same(&old, &new))
                || (is_computed && self.is_edited_list(path, scopes))
        })
    }

    pub fn is_edited_list(&self, path: &Source, scopes: [Scope; 2]) -> bool {
        let [Some(old), Some(new)] = scopes.map(|scope| Some(list_of(scope.graph, scope.evaluate(path)?.id()?))) else {
            return false;
        };
        old.len() != new.len() || old.iter().zip(&new).any(|(old, new)| !self.merge.is_same(old, new))
    }

    /// Returns base and theirs, as a function sees them.
    pub fn scopes<'s>(&'s self, versions: &Versions, bindings: &'s [Binding]) -> [Scope<'s>; 2] {
        let old_file = self.base_files.get(&versions.old.unit.module_key());
        let new_file = self.their_files.get(&versions.new.unit.module_key());
        [
            Scope { graph: self.merge.base, file: old_file, bindings, side: 0 },
            Scope { graph: self.merge.theirs, file: new_file, bindings, side: 1 },
        ]
    }
}
