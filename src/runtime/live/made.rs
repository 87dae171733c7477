//! Brings an edit to the tables that play has made, of which the scene's start knows nothing.
//!
//! The old code's recipe stands in for base, and the new code's for theirs. A table gets each field that its maker now
//! adds. If a constructor has made it, it also gets each new value, where it still has the old one.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Change;
use super::closures::{File, files_of};
use super::formulas::{Formula, Formulas};
use super::makers::{Maker, Versions};
use super::merge::Merge;
use super::renames::Word;
use super::slots::{Slot, list_index, list_of, slots};
use super::sources::Source;
use crate::script::graph::{Closure, Code, Id, Object, Role, Table, Value};
use crate::script::units::Function;

pub struct Made<'a, 'm> {
    pub merge: &'a mut Merge<'m>,
    /// By the keys of the modules.
    pub base_files: FxHashMap<Value, File>,
    pub their_files: FxHashMap<Value, File>,
    /// The objects of ours that are merged in another way.
    is_merged: Vec<bool>,
    pub functions: Vec<Rc<Versions>>,
    pub formulas: Formulas,
    /// The tables that lack each new value or call: by a phrase for that, and the place of the maker.
    old_parts: BTreeMap<(String, String), FxHashSet<Id>>,
}

impl<'a, 'm> Made<'a, 'm> {
    /// `rehearsed` has the addresses of what the `init` of spawned entities has made.
    pub fn new(merge: &'a mut Merge<'m>, rehearsed: &FxHashSet<u64>) -> Self {
        let ours = &*merge.ours;
        let address_of = |id: Id| ours.address(merge.replaced.get(&id).copied().unwrap_or(id));
        let mut is_merged: Vec<bool> =
            ours.ids().map(|id| address_of(id).is_none_or(|address| rehearsed.contains(&address))).collect();
        let selves = ours.roots(Role::Instance).filter_map(|(_, instance)| ours.field(instance, "self").id());
        for id in merge.base_links.iter().flatten().copied().chain(selves) {
            is_merged[id] = true;
        }
        let (base_files, their_files) = (files_of(merge.base), files_of(merge.theirs));
        let functions = Versions::of_all(merge.code);
        let formulas = Formulas::new(&functions);
        Self { merge, base_files, their_files, is_merged, functions, formulas, old_parts: BTreeMap::new() }
    }

    pub fn made_in_play(&self, role: Role) -> Vec<Id> {
        let has_role = |id: &Id| self.merge.ours.table(*id).is_some_and(|table| table.role == role);
        (0..self.is_merged.len()).filter(|id| !self.is_merged[*id]).filter(has_role).collect()
    }

    pub fn closures_of_play(&self) -> impl Iterator<Item = (Id, &Function)> {
        let unmerged = (0..self.is_merged.len()).filter(|id| !self.is_merged[*id]);
        unmerged.filter_map(|id| Some((id, self.merge.ours.function(id)?)))
    }

    /// `what` is a phrase that the tables are to follow.
    pub fn name_as_old(&mut self, what: String, table: Id, maker: &Maker) {
        self.old_parts.entry((what, maker.place())).or_default().insert(table);
    }

    /// Names the fields in which a table has the old value of a change, and leaves them as they are.
    pub fn name_old_values(&mut self, table: Id, maker: &Maker, changes: &[(Value, Change)]) {
        for (key, change) in changes {
            if matches!(change, Change::Value(old, _) if self.merge.ours.get(table, key) == old) {
                self.name_as_old(field_in(key), table, maker);
            }
        }
    }

    pub fn old_parts(&self) -> impl Iterator<Item = String> {
        self.old_parts.iter().map(|((what, place), tables)| describe(what, tables.len(), place))
    }

    /// Gives a table all the fields of a maker that had no part in making it.
    pub fn add_all(&mut self, table: Id, maker: &Maker) {
        self.add_fields(table, maker, maker.new_recipe().fields.iter());
    }

    pub fn add_fields<'f>(&mut self, table: Id, maker: &Maker, fields: impl Iterator<Item = &'f (Value, Source)>) {
        let changes: Vec<_> = fields.map(|(key, source)| (key.clone(), Change::Added(source.clone()))).collect();
        self.apply(table, maker, &changes);
    }

    pub fn apply(&mut self, table: Id, maker: &Maker, changes: &[(Value, Change)]) {
        self.apply_to_part(table, maker, maker, changes);
    }

    /// `part` has the table's own recipe, which is that of `maker` or lies inside it.
    fn apply_to_part(&mut self, table: Id, maker: &Maker, part: &Maker, changes: &[(Value, Change)]) {
        for (key, change) in changes {
            let present = self.merge.ours.get(table, key).clone();
            let is_up_to_date = match change {
                Change::Added(source) if present == Value::Nil => self.add_field(table, key, source, part),
                Change::Overridden(Source::Constant(new)) if present == Value::Nil => {
                    self.merge.ours.set(table, key.clone(), new.clone());
                    true
                }
                Change::Overridden(new) => *new == Source::Constant(present),
                Change::Value(old, new) if present == *old && (maker.makes_object() || *old == Value::Nil) => {
                    self.merge.ours.set(table, key.clone(), new.clone());
                    true
                }
                Change::Value(old, _) => present != *old,
                Change::Inner(part, changes) => {
                    if let Some(inner) = present.id().filter(|id| self.is_merged.get(*id) == Some(&false)) {
                        self.apply_to_part(inner, maker, part, changes);
                    }
                    true
                }
                Change::Items(old, new) => match present.id() {
                    Some(list) if self.is_merged.get(list) == Some(&false) => {
                        maker.makes_object() && self.replace_items(list, old, new)
                    }
                    _ => true,
                },
                Change::Renamed(old_key) if present == Value::Nil => {
                    self.merge.ours.set(table, key.clone(), self.merge.ours.get(table, old_key).clone());
                    self.merge.ours.set(table, old_key.clone(), Value::Nil);
                    true
                }
                Change::Class(old, new) => {
                    self.change_class(table, old, new);
                    true
                }
                Change::NewInput => !maker.makes_object() || self.formulas.is_changed_in_play(key, &maker.versions.new),
                Change::Added(_) | Change::Renamed(_) => true,
                Change::Unknown => false,
            };
            if !is_up_to_date {
                self.name_as_old(field_in(key), table, part);
            }
        }
    }

    /// Returns whether the table has the field's value, or is to get it from a formula.
    fn add_field(&mut self, table: Id, key: &Value, source: &Source, maker: &Maker) -> bool {
        if let Some(value) = self.build(source, maker, table, maker.new_index) {
            self.merge.ours.set(table, key.clone(), value);
            return true;
        }
        // The default lets the game play on, if no formula gives a value.
        if let Some(fallback) = source.fallback() {
            self.merge.ours.set(table, key.clone(), fallback.clone());
        }
        let file = self.their_files.get(&maker.versions.new.unit.module_key());
        file.is_some_and(|file| self.formulas.request(table, key, maker, file))
    }

    fn change_class(&mut self, table: Id, old: &Value, new: &Value) {
        let is_class = *new == Value::Nil || new.id().is_some_and(|id| self.merge.ours.table(id).is_some());
        let has_old = self.merge.ours.table(table).is_some_and(|table| table.metatable == *old);
        if is_class
            && has_old
            && let Object::Table(table) = self.merge.ours.edit(table)
        {
            table.metatable = new.clone();
        }
    }

    /// Returns whether the list still began with the old items.
    fn replace_items(&mut self, list: Id, old: &[Value], new: &[Value]) -> bool {
        let present = list_of(self.merge.ours, list);
        let (Some(added), Object::Table(table)) = (present.strip_prefix(old), self.merge.ours.edit(list)) else {
            return false;
        };
        table.entries.retain(|(key, _)| list_index(key).is_none_or(|index| index >= present.len()));
        let items =
            new.iter().chain(added).zip(1..).map(|(item, key): (_, u32)| (Value::number(key.into()), item.clone()));
        table.entries.splice(..0, items);
        true
    }

    /// Returns a value for a new field of `table`, if the code tells it. `holder` is the index of the field's recipe.
    fn build(&mut self, source: &Source, maker: &Maker, table: Id, holder: usize) -> Option<Value> {
        let function = &maker.versions.new;
        match source {
            Source::Table(index) if *index == maker.new_index => Some(Value::Object(table)),
            Source::Table(index) if *index > holder => {
                let mut entries = Vec::new();
                for (key, source) in &maker.versions.new_recipes.tables[*index].fields {
                    entries.push((key.clone(), self.build(source, maker, table, *index)?));
                }
                entries.retain(|(_, value)| *value != Value::Nil);
                Some(Value::Object(self.merge.ours.add(Object::Table(Table { entries, ..Table::default() }))))
            }
            Source::Closure(number) => self.build_closure(function.unit.function(*number), maker, table),
            _ => {
                let [_, theirs] = self.scopes(&maker.versions, &[]);
                let value = theirs.evaluate(source)?;
                // It may be a default that the game has yet to fill in.
                Some(self.merge.resolve(&value)).filter(|value| *value != Value::Nil)
            }
        }
    }

    /// Returns a closure that shares its variables with the others in a table.
    fn build_closure(&mut self, function: Function, maker: &Maker, table: Id) -> Option<Value> {
        let file = self.their_files.get(&function.unit.module_key())?;
        let ours = &*self.merge.ours;
        let is_sibling = |id: &Id| {
            ours.function(*id).is_some_and(|other| maker.versions.new.children().any(|child| child == *other))
        };
        let shared: Vec<_> =
            ours.members(&Value::Object(table)).filter(is_sibling).flat_map(|id| slots(ours, id)).collect();
        let held = |name: &Word| shared.iter().find(|(slot, _)| *slot == Slot::Variable(name.clone()));

        let mut upvalues = Vec::new();
        for upvalue in &function.upvalues {
            let value = match held(&upvalue.name) {
                _ if upvalue.is_top_level => self.merge.resolve(file.variables.get(&upvalue.name)?),
                Some((_, value)) => value.clone(),
                None if !maker.new_recipe().names.contains(&upvalue.name) => return None,
                None if upvalue.is_shared => Value::Object(self.merge.ours.add(Object::Cell(Value::Object(table)))),
                None => Value::Object(table),
            };
            if upvalue.is_shared && !self.merge.ours.is_cell(&value) {
                return None;
            }
            upvalues.push(value);
        }
        let closure = Closure { code: Code::Game(function), globals: self.merge.resolve(&file.globals), upvalues };
        Some(Value::Object(self.merge.ours.add(Object::Closure(closure))))
    }
}

fn field_in(key: &Value) -> String {
    match key.as_text() {
        Some(name) => format!("`{name}` in"),
        None => format!("`[{}]` in", key.as_number().unwrap_or_default()),
    }
}

fn describe(what: &str, count: usize, place: &str) -> String {
    match count {
        1 => format!("{what} the table that play has made at {place}"),
        _ => format!("{what} the {count} tables that play has made at {place}"),
    }
}

/// Returns a phrase for a formula that has failed for some tables, or whose values are estimates.
pub fn name_formula(formula: &Formula, failures: usize) -> Option<String> {
    let phrase = |count| describe(&field_in(&formula.key), count, &formula.place);
    match failures {
        0 => formula.is_estimate.then(|| format!("{}, estimated from the present", phrase(formula.tables.len()))),
        _ => Some(phrase(failures)),
    }
}
