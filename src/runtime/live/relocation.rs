//! Follows state that has changed its place: a table that play has built itself, and a value that edits have moved.

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::Pairing;
use super::merge::Merge;
use super::renames::Word;
use super::slots::{Slot, list_of, slots};
use crate::script::graph::{Graph, Id, Object, Role, Value};

/// A field, or a variable that closures share, in the one start that has it.
#[derive(Clone)]
struct Place {
    name: Word,
    /// The table or the cell.
    holder: Id,
    /// The nearest table around it that both starts have, by its id in theirs.
    scope: Option<Id>,
    value: Value,
}

impl Merge<'_> {
    /// Links each table that play has replaced by an empty one or by one with some of the same objects, as draining
    /// or filtering a list does.
    pub fn follow_rebuilt_tables(&mut self) {
        let linked: FxHashSet<Id> = self.base_links.iter().flatten().copied().collect();
        for triple in self.triples() {
            let mut has_lost_any = false;
            self.base[triple.base]
                .each_value(|value| has_lost_any |= value.id().is_some_and(|id| self.base_links[id].is_none()));
            if !has_lost_any {
                continue;
            }
            let is_gone = |(_, value): &(Slot, Value)| {
                value.id().is_some_and(|id| {
                    self.base_links[id].is_none() && self.base.table(id).is_some_and(|table| table.role == Role::Plain)
                })
            };
            let gone: Vec<_> = slots(self.base, triple.base).into_iter().filter(is_gone).collect();
            let is_named = |slot: &Slot| matches!(slot, Slot::Field(Value::Text(_)) | Slot::Content);
            for (slot, old) in gone.into_iter().filter(|(slot, _)| is_named(slot)) {
                let present = self.value_at(&slots(self.ours, triple.ours), &slot).and_then(Value::id);
                let present = present.filter(|id| self.ours.table(*id).is_some() && !linked.contains(id));
                let Some((base, ours)) = old.id().zip(present) else { continue };
                let Some(theirs) = self.matching.newer[base] else { continue };
                if self.is_drained(base, ours) || self.share_an_item(base, ours) {
                    self.base_links[base] = Some(ours);
                    self.their_links[theirs] = Some(ours);
                } else if list_of(self.base, base).len() != list_of(self.theirs, theirs).len() {
                    self.conflicts.push((triple.theirs, slot));
                }
            }
        }
    }

    /// Links each table that the edit has added to the one that play has in the same field, and gives that one the
    /// named fields that it lacks.
    pub fn adopt_played_tables(&mut self) {
        let theirs = self.theirs;
        let mut linked: FxHashSet<Id> = self.their_links.iter().flatten().copied().collect();
        let mut holders: Vec<_> =
            self.triples().iter().map(|triple| (Some(triple.base), triple.theirs, triple.ours)).collect();
        while let Some((base, their_holder, our_holder)) = holders.pop() {
            for (key, value) in theirs.entries(their_holder).iter().filter(|(key, _)| key.as_text().is_some()) {
                let added =
                    value.id().filter(|id| self.matching.older[*id].is_none() && self.their_links[*id].is_none());
                if added.is_none() && base.is_some() {
                    continue;
                }
                let present = self.ours.get(our_holder, key).clone();
                if base.is_none() && present == Value::Nil {
                    let value = self.resolve(value);
                    self.ours.set(our_holder, key.clone(), value);
                }
                let is_new_field = base.is_none_or(|base| *self.base.get(base, key) == Value::Nil);
                if let Some((added, ours)) = added.zip(present.id()).filter(|_| is_new_field)
                    && self.is_same_class(added, ours)
                    && linked.insert(ours)
                {
                    self.their_links[added] = Some(ours);
                    holders.push((None, added, ours));
                }
            }
        }
    }

    /// Whether an object of theirs and one of ours are tables of the game's, with the same metatable or none.
    fn is_same_class(&self, theirs: Id, ours: Id) -> bool {
        let Some((theirs, ours)) = self.theirs.table(theirs).zip(self.ours.table(ours)) else { return false };
        let class = theirs.metatable.id().map(|id| self.their_links[id]);
        (theirs.role, ours.role) == (Role::Plain, Role::Plain) && class == ours.metatable.id().map(Some)
    }

    /// Carries play's value along where a field is renamed in two edits: the first in `init`, and this one in the rest.
    pub fn finish_renames(&mut self) {
        for triple in self.triples().into_iter().filter(|_| self.code.renames.has_substitutes()) {
            let new_key = |(key, _): &(Value, Value)| {
                let Slot::Field(new) = Slot::Field(key.clone()).renamed(&self.code.renames)? else { return None };
                let has_left = |graph: &Graph, id| *graph.get(id, key) == Value::Nil;
                let is_left_over = has_left(self.base, triple.base) && has_left(self.theirs, triple.theirs);
                let first = self.base_in_ours(self.base.get(triple.base, &new)).filter(|first| *first != Value::Nil)?;
                let is_untouched = *self.ours.get(triple.ours, &new) == first;
                (is_left_over && is_untouched && !self.code.has_constant(key)).then(|| (key.clone(), new))
            };
            let moves: Vec<_> = self.ours.entries(triple.ours).iter().filter_map(new_key).collect();
            for (old, new) in moves {
                self.ours.set(triple.ours, new, self.ours.get(triple.ours, &old).clone());
                self.ours.set(triple.ours, old, Value::Nil);
            }
        }
    }

    /// Whether a list of base has given way to an empty table, or to a list of others while its own objects live on.
    fn is_drained(&self, base: Id, ours: Id) -> bool {
        let is_list = |graph: &Graph, id: Id| list_of(graph, id).len() == graph.entries(id).len();
        let lives_on = |(_, item): &(Value, Value)| item.id().is_some_and(|id| self.base_links[id].is_some());
        let has_moved_on = is_list(self.ours, ours) && self.base.entries(base).iter().any(lives_on);
        is_list(self.base, base) && (self.ours.entries(ours).is_empty() || has_moved_on)
    }

    fn share_an_item(&self, base: Id, ours: Id) -> bool {
        let items =
            list_of(self.base, base).into_iter().filter(|item| matches!(item, Value::Object(_) | Value::Entity(_)));
        let items: FxHashSet<Value> = items.filter_map(|item| self.base_in_ours(&item)).collect();
        list_of(self.ours, ours).iter().any(|item| items.contains(item))
    }

    /// Carries play's value along where the edit has moved a field or a variable: it is gone from one place, and is new
    /// in another, with the same first value, and the same name or as many uses. Call it once all else is merged and
    /// imported.
    pub fn follow_moved_values(&mut self) {
        let mut gone = own_places(self.base, self.theirs, &self.matching.newer);
        for place in &mut gone {
            place.scope = place.scope.and_then(|scope| self.matching.newer[scope]);
        }
        if gone.is_empty() {
            return;
        }
        let mut pairing = Pairing::new(gone, own_places(self.theirs, self.base, &self.matching.older));
        let begin_alike = |old: &Place, new: &Place| self.is_same(&old.value, &new.value);
        pairing.by_key(|place| Some((place.name.clone(), place.scope?)), begin_alike);
        let mut counts: FxHashMap<Word, usize> = FxHashMap::default();
        for place in pairing.old.iter().chain(&pairing.new) {
            *counts.entry(place.name.clone()).or_default() += 1;
        }
        pairing.by_key(|place| Some(place.name.clone()).filter(|name| counts[name] == 2), begin_alike);
        let renames = &self.code.renames;
        let new_name = |old: &Place| renames.of_moved(&old.name).cloned();
        pairing.by_keys(new_name, |new| Some(new.name.clone()), begin_alike);

        let mut moved = FxHashSet::default();
        for (old, new) in pairing.pairs {
            let Some((from, to)) = self.base_links[old.holder].zip(self.their_links[new.holder]) else { continue };
            let key = Value::Text(old.name);
            let played = match &self.ours[from] {
                Object::Cell(content) => content.clone(),
                _ => self.ours.get(from, &key).clone(),
            };
            moved.extend(self.matching.newer[old.holder].map(|holder| (holder, Slot::Field(key.clone()))));
            // A field that play had left alone has been removed by now.
            if played != Value::Nil {
                match self.ours.edit(to) {
                    Object::Cell(content) => *content = played,
                    _ => self.ours.set(to, Value::Text(new.name), played),
                }
            }
        }
        self.conflicts.retain(|conflict| !moved.contains(conflict));
    }
}

/// Returns the places of plain values that `graph` has and `other` has not. `partners` leads from the one to the other.
fn own_places<'a>(graph: &'a Graph, other: &'a Graph, partners: &[Option<Id>]) -> Vec<Place> {
    let mut places = Vec::new();
    let mut scopes: FxHashMap<Id, Id> = FxHashMap::default();
    let mut seen_cells = FxHashSet::default();
    let keys = |graph: &'a Graph, id: Id| graph.table(id).map(|table| table.entries.iter().map(|(key, _)| key));
    for id in graph.ids() {
        let has_same_keys =
            |partner: Id| keys(graph, id).zip(keys(other, partner)).is_some_and(|(own, others)| own.eq(others));
        if partners[id].is_some_and(has_same_keys) {
            continue;
        }
        let other_slots = partners[id].map(|partner| slots(other, partner)).unwrap_or_default();
        let other_slots: FxHashSet<&Slot> = other_slots.iter().map(|(slot, _)| slot).collect();
        let scope = partners[id].map_or_else(|| scopes.get(&id).copied(), |_| Some(id));
        for (slot, value) in slots(graph, id).into_iter().filter(|(slot, _)| !other_slots.contains(slot)) {
            match (slot, value.id()) {
                (Slot::Variable(name), Some(cell))
                    if graph.is_cell(&value) && partners[cell].is_none() && seen_cells.insert(cell) =>
                {
                    places.push(Place { name, holder: cell, scope: None, value: graph.content(&value).clone() });
                }
                (Slot::Field(_), Some(inner)) => scopes.extend(scope.map(|scope| (inner, scope))),
                (Slot::Field(Value::Text(name)), None)
                    if graph.table(id).is_some_and(|table| table.role == Role::Plain) =>
                {
                    places.push(Place { name, holder: id, scope, value });
                }
                _ => {}
            }
        }
    }
    places
}
