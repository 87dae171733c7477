//! The three-way merge of a table, key by key. `lists` merges the items that may have shifted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::merge::{Merge, Triple};
use super::slots::{Slot, is_game_field, list_index};
use crate::script::graph::{Id, Object, Role, Table, Value};

impl Merge<'_> {
    /// Whether a table of ours has just the entries that it has in base.
    pub fn is_untouched(&self, base: Id, ours: Id) -> bool {
        let (old, present) = (self.base.entries(base), self.ours.entries(ours));
        let values: FxHashMap<&Value, &Value> = present.iter().map(|(key, value)| (key, value)).collect();
        let is_kept = |(key, value): &(Value, Value)| {
            let entry = self.base_in_ours(key).zip(self.base_in_ours(value));
            entry.is_some_and(|(key, value)| values.get(&key) == Some(&&value))
        };
        old.len() == present.len() && old.iter().all(is_kept)
    }

    /// Whether the edit has changed a table's entries, or their order.
    pub fn is_table_edited(&self, triple: Triple) -> bool {
        let (base, theirs) = (self.base.entries(triple.base), self.theirs.entries(triple.theirs));
        let is_same = |(old, new): (&(Value, Value), &(Value, Value))| {
            self.is_same(&old.0, &new.0) && self.is_same(&old.1, &new.1)
        };
        base.len() != theirs.len() || !base.iter().zip(theirs).all(is_same)
    }

    pub fn merge_table(&mut self, triple: Triple, base: &Table, theirs: &Table) {
        let has_same_flags = (base.is_frozen, base.is_safe) == (theirs.is_frozen, theirs.is_safe);
        if !self.is_table_edited(triple) && has_same_flags && self.is_same(&base.metatable, &theirs.metatable) {
            return;
        }
        let Some(before) = self.ours.table(triple.ours).cloned() else { return };

        let mut fields = Fields::of(&before);
        let list_length = if base.role == Role::Plain { self.merge_list(triple, &mut fields) } else { 0 };
        let is_field = |key: &Value| {
            let is_item = list_index(key).is_some_and(|index| index < list_length);
            *key != Value::Nil && is_game_field(base.role, key) && !is_item
        };
        self.merge_fields(triple, &mut fields, is_field);

        let after = Table {
            entries: fields.into_entries(),
            metatable: self.merged(
                triple.theirs,
                &Slot::Metatable,
                [&base.metatable, &theirs.metatable, &before.metatable],
            ),
            is_frozen: if base.is_frozen == theirs.is_frozen { before.is_frozen } else { theirs.is_frozen },
            is_safe: before.is_safe && theirs.is_safe == base.is_safe,
            role: before.role,
        };
        if after != before {
            *self.ours.edit(triple.ours) = Object::Table(after);
        }
    }

    fn merge_fields(&mut self, triple: Triple, fields: &mut Fields, is_field: impl Fn(&Value) -> bool) {
        let (base, theirs) = (self.base.entries(triple.base), self.theirs.entries(triple.theirs));
        let mut unused: FxHashMap<&Value, &Value> = theirs.iter().map(|(key, value)| (key, value)).collect();
        let base_keys: FxHashSet<&Value> = base.iter().map(|(key, _)| key).collect();

        for (key, base_value) in base.iter().filter(|(key, _)| is_field(key)) {
            let mut their_key = self.base_in_theirs(key).unwrap_or_default();
            let mut our_key = self.base_in_ours(key).unwrap_or_default();
            if let Some(Slot::Field(renamed)) = Slot::Field(key.clone()).renamed(&self.code.renames)
                && !unused.contains_key(key)
                && unused.contains_key(&renamed)
                && !base_keys.contains(&renamed)
            {
                fields.rename(key, &renamed);
                (their_key, our_key) = (renamed.clone(), renamed);
            }
            let their_value = unused.remove(&their_key).unwrap_or(&Value::Nil);
            // The edit has removed the object that is the key, and so all that play has noted of it.
            if their_key == Value::Nil {
                fields.set(our_key, Value::Nil);
            } else if our_key != Value::Nil {
                let merged = self.merged(
                    triple.theirs,
                    &Slot::Field(their_key),
                    [base_value, their_value, fields.get(&our_key)],
                );
                fields.set(our_key, merged);
            }
        }

        for (key, value) in theirs.iter().filter(|(key, _)| is_field(key) && unused.contains_key(key)) {
            let our_key = self.resolve(key);
            let merged =
                self.merged(triple.theirs, &Slot::Field(key.clone()), [&Value::Nil, value, fields.get(&our_key)]);
            fields.set(our_key, merged);
        }
    }

    /// Gives what the edit has renamed in every file its new name in all that play has made: as a key, and as the value
    /// of a field or a variable, such as the name of the present state.
    pub fn apply_renames(&mut self) {
        let renames = &self.code.renames;
        let new_name = |name: &Value| match name {
            Value::Text(name) => Some(Value::Text(renames.everywhere(name)?.clone())),
            _ => None,
        };
        let new_value = |value: &Value| new_name(value).filter(|_| renames.was_string(value));

        for id in self.ours.ids().filter(|id| self.ours.role(*id) == Role::Plain).collect::<Vec<_>>() {
            if let Object::Cell(content) = &self.ours[id]
                && let Some(renamed) = new_value(content)
            {
                *self.ours.edit(id) = Object::Cell(renamed);
            }
            let is_renamed = |(key, value): &&(Value, Value)| {
                key.as_text().is_some() && new_name(key).or(new_value(value)).is_some()
            };
            let renamed: Vec<(Value, Value)> = self.ours.entries(id).iter().filter(is_renamed).cloned().collect();
            if !renamed.is_empty()
                && let Object::Table(table) = self.ours.edit(id)
            {
                let mut fields = Fields::of(table);
                for (key, value) in renamed {
                    fields.set(key.clone(), new_value(&value).unwrap_or(value));
                    if let Some(new_key) = new_name(&key) {
                        fields.rename(&key, &new_key);
                    }
                }
                table.entries = fields.into_entries();
            }
        }
    }
}

/// The entries of a table, in their order, while they are being changed. A removed one holds nil.
pub struct Fields {
    entries: Vec<(Value, Value)>,
    positions: FxHashMap<Value, usize>,
}

impl Fields {
    fn of(table: &Table) -> Self {
        let positions = table.entries.iter().enumerate().map(|(position, (key, _))| (key.clone(), position)).collect();
        Self { entries: table.entries.clone(), positions }
    }

    pub fn get(&self, key: &Value) -> &Value {
        self.positions.get(key).map_or(&Value::Nil, |position| &self.entries[*position].1)
    }

    pub fn set(&mut self, key: Value, value: Value) {
        let position = *self.positions.entry(key.clone()).or_insert(self.entries.len());
        match self.entries.get_mut(position) {
            Some(entry) => entry.1 = value,
            None => self.entries.push((key, value)),
        }
    }

    /// Moves a value to another key, unless that has one.
    fn rename(&mut self, old: &Value, new: &Value) {
        if *self.get(new) == Value::Nil {
            self.set(new.clone(), self.get(old).clone());
            self.set(old.clone(), Value::Nil);
        }
    }

    fn into_entries(mut self) -> Vec<(Value, Value)> {
        self.entries.retain(|(_, value)| *value != Value::Nil);
        self.entries
    }
}
