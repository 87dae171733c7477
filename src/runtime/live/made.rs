//! Brings an edit to the tables and timers that play has made, of which the scene's start knows nothing.
//!
//! The old code's recipe stands in for base, and the new code's for theirs. A table gets each field that its maker now
//! adds. If a constructor has made it, it also gets each new value, where it still has the old one.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::closures::{File, files_of};
use super::makers::{Maker, Makers, Versions, class_of, current_key, methods_of};
use super::merge::Merge;
use super::recipes::{Recipe, Root, Source};
use super::renames::Word;
use super::slots::{Slot, is_active, list_index, list_of, main_closure, slots};
use crate::script::graph::{Closure, Code, Graph, Id, Object, Role, Table, Value};
use crate::script::units::Function;

/// What an edit has done to one field of a recipe.
pub enum Change {
    Added(Source),
    /// The field had this key.
    Renamed(Value),
    /// The old value and the new, as ours holds them.
    Value(Value, Value),
    /// The field holds a table that is written in place, and these are the changes to that.
    Inner(Vec<(Value, Change)>),
    /// The field holds a list of plain values. These are the old ones and the new.
    Items(Vec<Value>, Vec<Value>),
    /// Only running the code would tell the new value.
    Unknown,
}

pub struct Made<'a, 'm> {
    pub merge: &'a mut Merge<'m>,
    /// By the keys of the modules.
    base_files: FxHashMap<Value, File>,
    their_files: FxHashMap<Value, File>,
    /// The objects of ours that are merged in another way.
    is_merged: Vec<bool>,
    pub functions: Vec<Rc<Versions>>,
    /// How many tables lack each new value: by its key and the place of the maker.
    old_fields: BTreeMap<(String, String), usize>,
}

impl<'a, 'm> Made<'a, 'm> {
    /// `rehearsed` has the addresses of what the `init` of spawned entities has made.
    pub fn new(merge: &'a mut Merge<'m>, rehearsed: &FxHashSet<u64>) -> Self {
        let ours = &*merge.ours;
        let mut is_merged: Vec<bool> =
            ours.ids().map(|id| ours.address(id).is_none_or(|address| rehearsed.contains(&address))).collect();
        let selves = ours.roots(Role::Instance).filter_map(|(_, instance)| ours.field(instance, "self").id());
        for id in merge.base_links.iter().flatten().copied().chain(selves) {
            is_merged[id] = true;
        }
        let (base_files, their_files) = (files_of(merge.base), files_of(merge.theirs));
        let functions = Versions::of_all(merge.code);
        Self { merge, base_files, their_files, is_merged, functions, old_fields: BTreeMap::new() }
    }

    pub fn made_in_play(&self, role: Role) -> Vec<Id> {
        let has_role = |id: &Id| self.merge.ours.table(*id).is_some_and(|table| table.role == role);
        (0..self.is_merged.len()).filter(|id| !self.is_merged[*id]).filter(has_role).collect()
    }

    /// Returns what stays old.
    pub fn update_tables(&mut self) -> Vec<String> {
        let mut makers = Makers::new(&self.functions, self.merge.code);
        let changes: Vec<_> = makers.all.iter().map(|maker| self.changes_of(maker)).collect();
        let has_changes = changes.iter().any(|changes| !changes.is_empty());
        let linked = self.merge.triples().into_iter().filter(|triple| self.merge.base.table(triple.base).is_some());
        let in_base: FxHashMap<Id, Id> = linked.map(|triple| (triple.ours, triple.base)).collect();

        let mut old_methods = FxHashMap::default();
        for table in self.made_in_play(Role::Plain) {
            let (base, ours) = (self.merge.base, &*self.merge.ours);
            let (mut indices, mut new_parents) = makers.constructors_of(ours, table);
            if indices.is_empty() && has_changes {
                indices = makers.literals_of(ours, table);
            }
            let class: Option<Vec<Id>> =
                class_of(ours, table).iter().map(|class| in_base.get(class).copied()).collect();
            let old_methods: &FxHashSet<&Function> = old_methods.entry(class.clone()).or_insert_with(|| {
                methods_of(base, class.unwrap_or_default()).filter_map(|(_, id)| base.function(id)).collect()
            });
            new_parents
                .retain(|index| !old_methods.is_empty() && !old_methods.contains(&makers.all[*index].versions.old));

            for index in indices {
                self.apply(table, &makers.all[index], &changes[index]);
            }
            for maker in new_parents.into_iter().map(|index| &makers.all[index]) {
                let fields = maker.new_recipe().fields.iter();
                self.apply(
                    table,
                    maker,
                    &fields.map(|(key, source)| (key.clone(), Change::Added(source.clone()))).collect::<Vec<_>>(),
                );
            }
        }
        for triple in
            self.merge.triples().into_iter().filter(|triple| has_changes && in_base.contains_key(&triple.ours))
        {
            let had_key = |key: &Value| *self.merge.base.get(triple.base, key) != Value::Nil;
            for index in makers.starters_of(self.merge.ours, triple.ours, had_key) {
                self.apply(triple.ours, &makers.all[index], &changes[index]);
            }
        }
        self.merge.fill_imports();

        let describe = |((key, place), count): (&(String, String), &usize)| match count {
            1 => format!("`{key}` in the table that play has made at {place}"),
            _ => format!("`{key}` in the {count} tables that play has made at {place}"),
        };
        self.old_fields.iter().map(describe).collect()
    }

    fn changes_of(&mut self, maker: &Maker) -> Vec<(Value, Change)> {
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
        changes
    }

    fn inner_change(&mut self, maker: &Maker) -> Option<Change> {
        let recipes = [maker.old_recipe(), maker.new_recipe()];
        let [old_length, new_length] =
            recipes.map(|recipe| recipe.fields.iter().filter(|(key, _)| key.as_number().is_some()).count());
        match recipes.map(Recipe::constant_items) {
            [Some(old), Some(new)] => (old != new).then_some(Change::Items(old, new)),
            _ if old_length != new_length => Some(Change::Unknown),
            _ => Some(self.changes_of(maker)).filter(|changes| !changes.is_empty()).map(Change::Inner),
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
            None => (old != new).then_some(Change::Unknown),
        }
    }

    fn apply(&mut self, table: Id, maker: &Maker, changes: &[(Value, Change)]) {
        for (key, change) in changes {
            let present = self.merge.ours.get(table, key).clone();
            let is_up_to_date = match change {
                Change::Added(source) if present == Value::Nil => {
                    let value = self.build(source, maker, table, maker.new_index);
                    let is_exact = value.is_some();
                    if let Some(value) = value.or_else(|| self.guess(source, maker, table)) {
                        self.merge.ours.set(table, key.clone(), value);
                    }
                    is_exact
                }
                Change::Value(old, new) if present == *old && maker.makes_object() => {
                    self.merge.ours.set(table, key.clone(), new.clone());
                    true
                }
                Change::Value(old, _) => present != *old,
                Change::Inner(changes) => {
                    if let Some(inner) = present.id().filter(|id| self.is_merged.get(*id) == Some(&false)) {
                        self.apply(inner, maker, changes);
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
                Change::Added(_) | Change::Renamed(_) => true,
                Change::Unknown => false,
            };
            if !is_up_to_date {
                let name =
                    key.as_text().map_or_else(|| format!("[{}]", key.as_number().unwrap_or_default()), String::from);
                let place = format!("{}:{}", maker.versions.new.unit.source.path, maker.new_recipe().line);
                *self.old_fields.entry((name, place)).or_default() += 1;
            }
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
                let value =
                    evaluate(self.merge.theirs, self.their_files.get(&function.unit.module_key()), None, source)?;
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

    /// Returns a likely value for a new field, so that the game can play on: its default, or that of a field which is
    /// set from the same parameter.
    fn guess(&self, source: &Source, maker: &Maker, table: Id) -> Option<Value> {
        if let Source::Computed { fallback, .. } = source {
            return fallback.clone();
        }
        let twins = maker.new_recipe().fields.iter().filter(|(_, other)| other == source);
        twins.map(|(key, _)| self.merge.ours.get(table, key)).find(|value| **value != Value::Nil).cloned()
    }

    /// Gives new times to the timers whose call now has another. Returns those timers.
    pub fn update_timers(&mut self) -> Vec<Id> {
        let (base, theirs) = (self.merge.base, self.merge.theirs);
        let instances = self.merge.triples().into_iter().filter(|triple| base.role(triple.base) == Role::Instance);
        let selves = |graph: &Graph, instance: Id| graph.field(instance, "self").id();
        let receivers: FxHashMap<Id, [Id; 2]> = instances
            .filter_map(|triple| Some((triple.ours, [selves(base, triple.base)?, selves(theirs, triple.theirs)?])))
            .collect();

        let mut calls: FxHashMap<Function, Vec<(Rc<Versions>, usize)>> = FxHashMap::default();
        for versions in self
            .functions
            .iter()
            .filter(|versions| versions.old_recipes.timers.len() == versions.new_recipes.timers.len())
        {
            for (index, call) in versions.new_recipes.timers.iter().enumerate() {
                let callback = match &call.callback {
                    Source::Closure(number) => Some(versions.new.unit.function(*number)),
                    other => evaluate(theirs, self.their_files.get(&versions.new.unit.module_key()), None, other)
                        .and_then(|value| theirs.function(value.id()?).cloned()),
                };
                if let Some(callback) = callback {
                    calls.entry(callback).or_default().push((versions.clone(), index));
                }
            }
        }

        let mut retimed = Vec::new();
        for timer in self.made_in_play(Role::Timer) {
            let ours = &*self.merge.ours;
            let callback =
                main_closure(ours, timer).and_then(|id| ours.function(id)).filter(|_| is_active(ours, timer));
            let receivers = ours.field(timer, "owner").id().and_then(|owner| receivers.get(&owner)).copied();
            for (versions, index) in callback.and_then(|callback| calls.get(callback)).into_iter().flatten() {
                let [old, new] =
                    [&versions.old_recipes, &versions.new_recipes].map(|recipes| &recipes.timers[*index].seconds);
                if let Some(Change::Value(old, new)) = self.change_between(old, new, versions, receivers)
                    && self.retime(timer, &old, new)
                {
                    retimed.push(timer);
                    break;
                }
            }
        }
        retimed
    }

    /// Returns whether the timer had the old time, and can take the new one.
    fn retime(&mut self, timer: Id, old: &Value, new: Value) -> bool {
        let ours = &mut *self.merge.ours;
        let is_repeated = *ours.field(timer, "interval") != Value::Bool(false);
        let least = if is_repeated { SHORTEST_INTERVAL } else { 0.0 };
        if ours.field(timer, "delay") != old || !new.as_number().is_some_and(|seconds| seconds >= least) {
            return false;
        }
        if is_repeated {
            ours.set_field(timer, "interval", new.clone());
        }
        ours.set_field(timer, "delay", new);
        true
    }
}

/// The least that `task.every` accepts, in seconds.
const SHORTEST_INTERVAL: f64 = 1e-4;

/// Returns the value of a constant or a path, as a scene's start has it.
fn evaluate(graph: &Graph, file: Option<&File>, receiver: Option<Id>, source: &Source) -> Option<Value> {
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
