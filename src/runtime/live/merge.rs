//! The three-way merge of the game's values.
//!
//! *Base* is the scene's start under the old files, *theirs* is its start under the new ones, and *ours* is the game in
//! play. What differs between base and theirs is the edit. It is written into ours wherever play has left the base's
//! value alone. An object that only theirs has is *imported*, which makes a copy of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::CodeMap;
use super::entities::{EntityLinks, EntityMap};
use super::matching::Matching;
use super::slots::{Slot, slots, upvalue_slot};
use super::waits::ChangedWait;
use super::withdrawals::Withdrawal;
use crate::actions::Step;
use crate::script::graph::{Closure, Graph, Id, Object, Role, Table, Value};

/// An object of base, the one that it has become in theirs, and the one that it has become in ours.
#[derive(Clone, Copy)]
pub struct Triple {
    pub base: Id,
    pub theirs: Id,
    pub ours: Id,
}

pub struct Merge<'a> {
    pub base: &'a Graph,
    pub theirs: &'a Graph,
    pub ours: &'a mut Graph,
    /// Between base and theirs.
    pub matching: &'a Matching,
    pub entities: &'a EntityMap,
    pub code: &'a CodeMap,
    pub entity_links: &'a EntityLinks,
    /// The object of ours that each one of base is, and each one of theirs.
    pub base_links: Vec<Option<Id>>,
    pub their_links: Vec<Option<Id>>,

    /// The imported objects of theirs, in order. Those from `filled` on have no content in ours yet.
    pub imported: Vec<Id>,
    filled: usize,
    /// For each closure that has new code, the closure as it was.
    pub replaced: FxHashMap<Id, Id>,
    /// The slots of theirs that hold props. There the edit outranks play.
    prop_slots: FxHashSet<(Id, Slot)>,
    /// The slots of theirs whose value is not taken, because play has changed it too.
    pub conflicts: Vec<(Id, Slot)>,
    pub changed_waits: Vec<ChangedWait>,
    pub withdrawals: Vec<Withdrawal>,
}

/// What a merge is given, apart from ours.
pub struct Sides<'a> {
    pub base: &'a Graph,
    pub theirs: &'a Graph,
    pub matching: &'a Matching,
    pub entities: &'a EntityMap,
    pub code: &'a CodeMap,
    pub entity_links: &'a EntityLinks,
}

impl<'a> Merge<'a> {
    /// `their_links` need only have the objects that ours has and base has not.
    pub fn new(
        sides: Sides<'a>,
        ours: &'a mut Graph,
        base_links: Vec<Option<Id>>,
        mut their_links: Vec<Option<Id>>,
    ) -> Self {
        let Sides { base, theirs, matching, entities, code, entity_links } = sides;
        for (link, older) in their_links.iter_mut().zip(&matching.older) {
            *link = link.or(older.and_then(|older| base_links[older]));
        }
        let prop_slots = find_props(theirs);
        let (imported, replaced, conflicts, changed_waits, withdrawals) = Default::default();
        Self {
            base,
            theirs,
            ours,
            matching,
            entities,
            code,
            entity_links,
            base_links,
            their_links,
            imported,
            filled: 0,
            replaced,
            prop_slots,
            conflicts,
            changed_waits,
            withdrawals,
        }
    }

    /// Returns every object that all three have.
    pub fn triples(&self) -> Vec<Triple> {
        let triple = |base: Id| Some(Triple { base, theirs: self.matching.newer[base]?, ours: self.base_links[base]? });
        self.base.ids().filter_map(triple).collect()
    }

    /// Merges every object but the threads.
    pub fn merge_objects(&mut self) {
        let triples = self.triples();
        for triple in &triples {
            self.adopt_kept_cells(*triple);
        }
        for triple in triples {
            match (&self.base[triple.base], &self.theirs[triple.theirs]) {
                (Object::Table(base), Object::Table(theirs)) if base.role != Role::Index => {
                    self.merge_table(triple, base, theirs)
                }
                (Object::Closure(_), Object::Closure(theirs)) => self.merge_closure(triple, theirs),
                (Object::Cell(base), Object::Cell(theirs)) | (Object::Proxy(base), Object::Proxy(theirs)) => {
                    self.merge_content(triple, base, theirs);
                }
                (Object::Buffer(base), Object::Buffer(theirs)) if base != theirs => {
                    self.merge_buffer(triple, base, theirs)
                }
                (Object::Action(_), Object::Action(_)) if !self.is_same_action(triple.base, triple.theirs) => {
                    let action = self.copy_of(triple.theirs);
                    self.ours.replace(triple.ours, action);
                }
                _ => {}
            }
        }
    }

    /// Returns a value of base as theirs would hold it, or `None` if theirs has no such object.
    pub fn base_in_theirs(&self, value: &Value) -> Option<Value> {
        Some(match value {
            Value::Object(id) => Value::Object(self.matching.newer[*id]?),
            Value::Entity(entity) => Value::Entity(self.entities.of_old(*entity)),
            plain => plain.clone(),
        })
    }

    /// Returns a value of base as ours would hold it, or `None` if ours has no such object.
    pub fn base_in_ours(&self, value: &Value) -> Option<Value> {
        Some(match value {
            Value::Object(id) => Value::Object(self.base_links[*id]?),
            Value::Entity(entity) => Value::Entity(self.entity_links.of_base(*entity)),
            plain => plain.clone(),
        })
    }

    /// Returns a value of theirs as ours holds it, and imports it if need be.
    pub fn resolve(&mut self, value: &Value) -> Value {
        match value {
            Value::Object(id) => Value::Object(*self.their_links[*id].get_or_insert_with(|| {
                self.imported.push(*id);
                // This has the right type, and gets the right content in `fill_imports`.
                self.ours.add(self.theirs[*id].map(|_| Value::Nil))
            })),
            Value::Entity(entity) => Value::Entity(self.entity_links.of_theirs(*entity)),
            plain => plain.clone(),
        }
    }

    /// Gives the imported objects their content, which imports more.
    pub fn fill_imports(&mut self) {
        while let Some(id) = self.imported.get(self.filled).copied() {
            self.filled += 1;
            let copy = self.copy_of(id);
            if let Some(ours) = self.their_links[id] {
                *self.ours.edit(ours) = copy;
            }
        }
    }

    /// Returns a copy for ours of an object of theirs. One of the kernel's is copied as if it had ended.
    fn copy_of(&mut self, id: Id) -> Object {
        let theirs = self.theirs;
        match &theirs[id] {
            Object::Action(steps) => Object::Action(self.entity_links.steps_of_theirs(steps)),
            Object::Table(table) if table.role != Role::Plain => {
                self.ended_copy(table).map(|value| self.resolve(value))
            }
            object => object.map(|value| self.resolve(value)),
        }
    }

    fn ended_copy(&self, table: &Table) -> Object {
        let mut copy = table.clone();
        let is_left_out =
            |key: &Value| matches!(key.as_text(), None | Some("resources" | "pools" | "touching" | "waiters"));
        copy.entries.retain(|(key, _)| !is_left_out(key));
        for (key, value) in &mut copy.entries {
            match key.as_text() {
                Some("index" | "position" | "id" | "loop_bits") => *value = Value::number(0.0),
                Some("state") if value.as_text() == Some("running") => *value = Value::text("finished"),
                _ => {}
            }
        }
        Object::Table(copy)
    }

    /// Whether the edit has left a value as it was.
    pub fn is_same(&self, base: &Value, theirs: &Value) -> bool {
        match (base, theirs) {
            (Value::Object(base), Value::Object(theirs)) => self.matching.newer[*base] == Some(*theirs),
            (Value::Entity(base), Value::Entity(theirs)) => {
                self.entities.of_old(*base) == self.entities.of_new(*theirs)
            }
            (base, theirs) => base == theirs,
        }
    }

    pub fn is_same_action(&self, base: Id, theirs: Id) -> bool {
        let (Object::Action(base), Object::Action(theirs)) = (&self.base[base], &self.theirs[theirs]) else {
            return false;
        };
        Step::describe_all(base, &|entity| self.entities.of_old(entity))
            == Step::describe_all(theirs, &|entity| self.entities.of_new(entity))
    }

    /// Returns the value that a slot of ours is to have. `holder` is the object of theirs that has the slot.
    pub fn merged(&mut self, holder: Id, slot: &Slot, [base, theirs, ours]: [&Value; 3]) -> Value {
        if self.is_same(base, theirs) {
            return ours.clone();
        }
        if *theirs == Value::Nil && self.is_earned(slot, [base, ours]) {
            self.conflicts.push((holder, slot.clone()));
            return ours.clone();
        }
        let edited = self.resolve(theirs);
        let is_prop = self.prop_slots.contains(&(holder, slot.clone()));
        let role = self.theirs.role(holder);
        if edited == *ours || self.base_in_ours(base).as_ref() == Some(ours) || is_prop || role == Role::Task {
            return edited;
        }
        // If play has set what the edit adds, or changed what no code uses any more, nothing of the old files is left.
        if *base != Value::Nil && (*theirs != Value::Nil || self.is_in_use(slot)) && role == Role::Plain {
            self.conflicts.push((holder, slot.clone()));
        }
        ours.clone()
    }

    /// Whether a slot is a field that the new code names.
    fn is_in_use(&self, slot: &Slot) -> bool {
        matches!(slot, Slot::Field(name @ Value::Text(_)) if self.code.has_constant(name))
    }

    /// Whether the edit has deleted a table that play has changed, though the new code still names its field.
    fn is_earned(&self, slot: &Slot, [base, ours]: [&Value; 2]) -> bool {
        let Some((base, ours)) = base.id().zip(ours.id()) else { return false };
        let is_deleted = self.matching.newer[base].is_none() && self.base_links[base] == Some(ours);
        let is_games = self.base.table(base).is_some_and(|table| table.role == Role::Plain);
        is_deleted && is_games && self.is_in_use(slot) && !self.is_untouched(base, ours)
    }

    /// Does what `merged` does for a variable, which the edit may have made a cell, or no longer one.
    pub fn merged_variable(&mut self, holder: Id, slot: &Slot, [base, theirs, ours]: [&Value; 3]) -> Value {
        let (base_graph, their_graph) = (self.base, self.theirs);
        let contents = [base_graph.content(base), their_graph.content(theirs), &self.ours.content(ours).clone()];
        match (their_graph.is_cell(theirs), self.ours.is_cell(ours)) {
            (true, true) if self.is_same(base, theirs) => ours.clone(),
            (true, true) => self.resolve(theirs),
            (true, false) => {
                let cell = self.resolve(theirs);
                if self.base_in_ours(contents[0]).as_ref() != Some(ours) {
                    self.fill_imports();
                    let content = self.merged(holder, slot, contents);
                    self.set_content(&cell, content);
                }
                cell
            }
            // The cell keeps what play has put in it, in case the next edit assigns to the variable again.
            (false, true) if self.is_same(contents[0], theirs) => ours.clone(),
            (false, _) => self.merged(holder, slot, contents),
        }
    }

    pub fn set_content(&mut self, cell: &Value, content: Value) {
        if let Some(Object::Cell(old) | Object::Proxy(old)) = cell.id().map(|id| self.ours.edit(id)) {
            *old = content;
        }
    }

    /// Has a cell that only theirs has be the one that ours has kept from an earlier version.
    fn adopt_kept_cells(&mut self, triple: Triple) {
        if self.theirs.function(triple.theirs).is_none() {
            return;
        }
        let ours = slots(self.ours, triple.ours);
        for (slot, value) in slots(self.theirs, triple.theirs) {
            let Some(cell) = value.id().filter(|id| self.theirs.is_cell(&value) && self.matching.older[*id].is_none())
            else {
                continue;
            };
            let was_no_cell =
                self.value_at(&slots(self.base, triple.base), &slot).is_some_and(|old| !self.base.is_cell(old));
            let kept = self.value_at(&ours, &slot).filter(|kept| was_no_cell && self.ours.is_cell(kept));
            self.their_links[cell] = self.their_links[cell].or(kept.and_then(Value::id));
        }
    }

    /// Finds the value that an old object has in a new slot.
    pub fn value_at<'v>(&self, old_slots: &'v [(Slot, Value)], slot: &Slot) -> Option<&'v Value> {
        let same = old_slots.iter().rfind(|(old, _)| old == slot);
        let renamed = || old_slots.iter().rfind(|(old, _)| old.renamed(&self.code.renames).as_ref() == Some(slot));
        same.or_else(renamed).map(|(_, value)| value)
    }

    fn merge_content(&mut self, triple: Triple, base: &Value, theirs: &Value) {
        let (Object::Cell(ours) | Object::Proxy(ours)) = self.ours[triple.ours].clone() else { return };
        let merged = self.merged(triple.theirs, &Slot::Content, [base, theirs, &ours]);
        if merged != ours {
            self.set_content(&Value::Object(triple.ours), merged);
        }
    }

    fn merge_buffer(&mut self, triple: Triple, base: &[u8], theirs: &[u8]) {
        let Object::Buffer(ours) = &self.ours[triple.ours] else { return };
        let mut merged = theirs.to_vec();
        for (index, (old, played)) in base.iter().zip(ours).enumerate().filter(|(_, (old, played))| old != played) {
            let Some(byte) = merged.get_mut(index) else { break };
            if byte != old && byte != played {
                self.conflicts.push((triple.theirs, Slot::Content));
            }
            *byte = *played;
        }
        self.ours.replace(triple.ours, Object::Buffer(merged));
    }

    fn merge_closure(&mut self, triple: Triple, theirs: &Closure) {
        if self.ours.closure(triple.ours).is_none() {
            return;
        }
        let (base_slots, our_slots) = (slots(self.base, triple.base), slots(self.ours, triple.ours));
        let merge_slot = |merge: &mut Self, slot: Slot, value: &Value| match (
            merge.value_at(&base_slots, &slot),
            merge.value_at(&our_slots, &slot),
        ) {
            (Some(base), Some(ours)) => merge.merged_variable(triple.theirs, &slot, [base, value, ours]),
            _ => merge.resolve(value),
        };
        let upvalues = theirs.upvalues.iter().enumerate();
        let upvalues =
            upvalues.map(|(index, value)| merge_slot(self, upvalue_slot(&theirs.code, index), value)).collect();
        let globals = merge_slot(self, Slot::Globals, &theirs.globals);
        self.set_closure(triple.ours, Closure { code: theirs.code.clone(), globals, upvalues });
    }

    /// Makes a closure of ours this one, wherever it is held.
    pub fn set_closure(&mut self, id: Id, closure: Closure) {
        let Some(old) = self.ours.closure(id) else { return };
        if old.code != closure.code {
            let old = self.ours.replace(id, Object::Closure(closure));
            self.replaced.entry(id).or_insert(old);
        } else if *old != closure {
            *self.ours.edit(id) = Object::Closure(closure);
        }
    }
}

/// Returns the slots of each `self` that hold props.
fn find_props(graph: &Graph) -> FxHashSet<(Id, Slot)> {
    let mut prop_slots = FxHashSet::default();
    for (_, instance) in graph.roots(Role::Instance) {
        let declared =
            graph.field(instance, "module").id().and_then(|module| graph.field(module, "declared_props").id());
        if let Some((own, declared)) = graph.field(instance, "self").id().zip(declared) {
            prop_slots.extend(graph.entries(declared).iter().map(|(key, _)| (own, Slot::Field(key.clone()))));
        }
    }
    prop_slots
}
