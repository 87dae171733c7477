//! Decides which object of one graph is which object of another.
//!
//! It spreads from the roots. When two objects are paired, those that they hold in the same slot are *proposed* as a
//! pair, and the best proposal is taken next. What that never reaches may have moved, and is paired by likeness.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{CodeMap, features_of};
use super::entities::EntityMap;
use super::likeness::{Pairing, hash, mix, overlap};
use super::slots::{Slot, list_index, list_of, main_closure, slots, unslotted};
use crate::actions::Step;
use crate::base::{Bounded, Entity};
use crate::script::graph::{Code, Graph, Id, Object, Role, Value};

/// How many references deep a digest looks.
const DIGEST_DEPTH: usize = 3;
/// How alike two objects must be if the same object holds both, and if none does.
const LEAST_NEARBY: f32 = 0.5;
const LEAST_ANYWHERE: f32 = 0.7;

/// The partner of each object, in both directions.
pub struct Matching {
    pub newer: Vec<Option<Id>>,
    pub older: Vec<Option<Id>>,
}

/// What the two graphs are to each other.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// The same moment under other files. What stands in an object's place is that object, edited.
    Edited,
    /// The new one has been played since. What stands in an object's place may be anything.
    Played,
}

/// One of the two graphs, with what is known of its objects.
struct Side<'a> {
    graph: &'a Graph,
    /// Gives the same handle for the same entity on both sides.
    entity: Box<dyn Fn(Entity) -> Entity + 'a>,
    slots: Vec<Vec<(Slot, Value)>>,
    /// Objects that look the same have the same digest.
    digests: Vec<u64>,
    reference_counts: Vec<u32>,
    /// Whether each object is paired, or is to stay single.
    is_settled: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(graph: &'a Graph, entity: impl Fn(Entity) -> Entity + 'a) -> Self {
        let count = graph.ids().len();
        let mut side = Self {
            graph,
            entity: Box::new(entity),
            slots: graph.ids().map(|id| slots(graph, id)).collect(),
            digests: vec![0; count],
            reference_counts: vec![0; count],
            is_settled: vec![true; count],
        };
        // What only the kernel's bookkeeping holds stays single.
        let mut unvisited = vec![Graph::ROOT];
        while let Some(id) = unvisited.pop() {
            if std::mem::take(&mut side.is_settled[id]) {
                unvisited.extend(unslotted(graph, id));
                for held in side.slots[id].iter().filter_map(|(_, value)| value.id()) {
                    side.reference_counts[held] += 1;
                    unvisited.push(held);
                }
            }
        }

        // Only the slots that hold objects differ from one round to the next.
        let mut plain_digests = Vec::with_capacity(count);
        let mut references = Vec::new();
        for id in graph.ids() {
            let mut digest = side.own_digest(id);
            for (slot, value) in side.slots[id].iter().filter(|(slot, _)| *slot != Slot::Globals) {
                match value {
                    Value::Object(held) => references.push((id, side.slot_digest(slot), *held)),
                    plain => digest = digest.wrapping_add(mix(side.slot_digest(slot), side.value_digest(plain))),
                }
            }
            plain_digests.push(digest);
        }
        side.digests.clone_from(&plain_digests);
        for _ in 1..DIGEST_DEPTH {
            let mut digests = plain_digests.clone();
            for (holder, slot, held) in &references {
                digests[*holder] = digests[*holder].wrapping_add(mix(*slot, side.digests[*held]));
            }
            side.digests = digests;
        }
        side
    }

    /// Hashes what an object is apart from its slots.
    fn own_digest(&self, id: Id) -> u64 {
        match &self.graph[id] {
            Object::Table(table) => hash(table.role as u8),
            Object::Closure(_) => hash(self.graph.function(id).map(|function| (function.hash, &function.name))),
            Object::Buffer(bytes) => hash(bytes),
            Object::Action(steps) => hash(Step::describe_all(steps, &self.entity)),
            Object::Cell(_) | Object::Thread(_) | Object::Proxy(_) => 0,
        }
    }

    fn value_digest(&self, value: &Value) -> u64 {
        match value {
            Value::Object(id) => self.digests[*id],
            Value::Entity(entity) => hash((self.entity)(*entity)),
            Value::Number(bits) => mix(0, *bits),
            plain => hash(plain),
        }
    }

    fn slot_digest(&self, slot: &Slot) -> u64 {
        if let Slot::Field(key) = slot { self.value_digest(key) } else { hash(slot) }
    }

    /// Returns features of each slot: the slot alone, and with its value.
    fn features(&self, id: Id) -> Vec<u64> {
        let mut features = Vec::new();
        for (slot, value) in self.slots[id].iter().filter(|(slot, _)| *slot != Slot::Globals) {
            let key = self.slot_digest(slot);
            features.extend([key, mix(key, self.value_digest(value))]);
            // A function stays the same, whatever happens to its variables.
            let function = value.id().and_then(|id| self.graph.function(id));
            features.extend(function.map(|function| mix(key, function.hash)));
        }
        features
    }

    /// Returns the first entity that an object holds.
    fn held_entity(&self, id: Id) -> Option<Entity> {
        let own = self.graph.field(id, "entity");
        let mut values = [own].into_iter().chain(self.slots[id].iter().map(|(_, value)| value));
        values.find_map(|value| if let Value::Entity(entity) = value { Some((self.entity)(*entity)) } else { None })
    }

    fn singles(&self, ids: impl IntoIterator<Item = Id>) -> Vec<Id> {
        ids.into_iter().filter(|id| !self.is_settled[*id]).collect()
    }
}

pub struct Matcher<'a> {
    old: Side<'a>,
    new: Side<'a>,
    relation: Relation,
    code: &'a mut CodeMap,
    matching: Matching,
    /// The pairs whose slots have yet to be compared, and those whose have been.
    unvisited: Vec<(Id, Id)>,
    visited: Vec<(Id, Id)>,
    /// How often each pair has been proposed, and how alike its objects are.
    proposals: FxHashMap<(Id, Id), (u32, f32)>,
    /// The proposals by their scores, and then by their age.
    queue: BinaryHeap<(u32, Reverse<usize>, Id, Id)>,
    /// The entities that paired objects hold in the same slot.
    pub entity_pairs: Vec<(Entity, Entity)>,
}

impl<'a> Matcher<'a> {
    pub fn new(
        old: &'a Graph,
        new: &'a Graph,
        relation: Relation,
        entities: &'a EntityMap,
        code: &'a mut CodeMap,
    ) -> Self {
        Self {
            old: Side::new(old, |entity| entities.of_old(entity)),
            new: Side::new(new, |entity| entities.of_new(entity)),
            relation,
            code,
            matching: Matching { newer: vec![None; old.ids().len()], older: vec![None; new.ids().len()] },
            unvisited: Vec::new(),
            visited: Vec::new(),
            proposals: FxHashMap::default(),
            queue: BinaryHeap::new(),
            entity_pairs: Vec::new(),
        }
    }

    pub fn leave_old_single(&mut self, id: Id) {
        self.old.is_settled[id] = true;
    }

    pub fn leave_new_single(&mut self, id: Id) {
        self.new.is_settled[id] = true;
    }

    /// Pairs two objects, if both are single.
    pub fn pair(&mut self, old: Id, new: Id) {
        if self.old.is_settled[old] || self.new.is_settled[new] {
            return;
        }
        self.old.is_settled[old] = true;
        self.new.is_settled[new] = true;
        self.matching.newer[old] = Some(new);
        self.matching.older[new] = Some(old);
        self.unvisited.push((old, new));
        if let (Some(old), Some(new)) = (self.old.graph.function(old), self.new.graph.function(new)) {
            self.code.pair(old, new);
        }
    }

    /// Pairs all that can be, starting from the pairs that have been given.
    pub fn run(&mut self) -> Matching {
        self.spread();
        if self.relation == Relation::Edited {
            self.pair_within_holders();
            self.code.finish();
        }
        self.pair_strays();
        Matching { newer: std::mem::take(&mut self.matching.newer), older: std::mem::take(&mut self.matching.older) }
    }

    fn spread(&mut self) {
        loop {
            while let Some((old, new)) = self.unvisited.pop() {
                self.visit(old, new);
                self.visited.push((old, new));
            }
            let Some((.., old, new)) = self.queue.pop() else { return };
            if self.may_pair(old, new) {
                self.pair(old, new);
            }
        }
    }

    /// Proposes what two paired objects hold.
    fn visit(&mut self, old: Id, new: Id) {
        let (old_graph, new_graph) = (self.old.graph, self.new.graph);
        let (old_items, new_items) = (list_of(old_graph, old), list_of(new_graph, new));
        // The items of a list may shift, and a key that is an object may not be paired yet.
        let loose = |side: &Side, id: Id, items: &[Value]| -> Vec<Id> {
            side.singles(items.iter().filter_map(Value::id).chain(unslotted(side.graph, id)))
        };
        let pairing = Pairing::new(loose(&self.old, old, &old_items), loose(&self.new, new, &new_items));
        for (old, new) in self.pair_loosely(pairing) {
            self.propose(old, new);
        }

        // What the kernel keeps for a module or an instance is never shared with another.
        let is_kernels = old == Graph::ROOT || matches!(old_graph.role(old), Role::Module | Role::Instance);
        for (slot, old_value, new_value) in self.shared_slots(old, new) {
            let is_item =
                matches!(&slot, Slot::Field(key) if list_index(key).is_some_and(|index| index < old_items.len()));
            // A variable becomes a cell when something first assigns to it.
            let (old_value, new_value) = match old_graph.is_cell(&old_value) == new_graph.is_cell(&new_value) {
                true => (&old_value, &new_value),
                false => (old_graph.content(&old_value), new_graph.content(&new_value)),
            };
            match (old_value, new_value) {
                (Value::Entity(old), Value::Entity(new)) => self.entity_pairs.push((*old, *new)),
                (Value::Object(old), Value::Object(new)) if is_kernels && self.may_pair(*old, *new) => {
                    self.pair(*old, *new)
                }
                (Value::Object(old), Value::Object(new)) if !is_item => self.propose(*old, *new),
                _ => {}
            }
        }
    }

    /// Returns the slots in which two objects both hold an object or an entity, with the old value and the new.
    fn shared_slots(&self, old: Id, new: Id) -> Vec<(Slot, Value, Value)> {
        let is_reference = |(_, value): &&(Slot, Value)| matches!(value, Value::Object(_) | Value::Entity(_));
        let new_values: FxHashMap<&Slot, &Value> =
            self.new.slots[new].iter().filter(is_reference).map(|(slot, value)| (slot, value)).collect();
        let shared = self.old.slots[old].iter().filter(is_reference).filter_map(|(slot, value)| {
            let slot = match slot {
                Slot::Field(Value::Object(key)) => Slot::Field(Value::Object(self.matching.newer[*key]?)),
                Slot::Field(Value::Entity(key)) => Slot::Field(Value::Entity((self.old.entity)(*key))),
                same => same.clone(),
            };
            let new_value = new_values.get(&slot).or_else(|| new_values.get(&slot.renamed(&self.code.renames)?))?;
            Some((slot, value.clone(), (*new_value).clone()))
        });
        shared.collect()
    }

    fn propose(&mut self, old: Id, new: Id) {
        if !self.may_pair(old, new) {
            return;
        }
        let (votes, likeness) =
            self.proposals.get(&(old, new)).copied().unwrap_or_else(|| (0, self.likeness(old, new)));
        self.proposals.insert((old, new), (votes + 1, likeness));

        // A pair is sure if all that hold one of its objects hold the other too.
        let holders = self.old.reference_counts[old].min(self.new.reference_counts[new]).max(1);
        let support = ((votes + 1) as f32 / holders as f32).at_most(1.0);
        let score = ((likeness + support / 2.0) * 1e6) as u32;
        self.queue.push((score, Reverse(self.proposals.len()), old, new));
    }

    fn may_pair(&self, old: Id, new: Id) -> bool {
        !self.old.is_settled[old] && !self.new.is_settled[new] && self.is_same_kind(old, new)
    }

    fn is_same_kind(&self, old: Id, new: Id) -> bool {
        let (old_graph, new_graph) = (self.old.graph, self.new.graph);
        let runs_same_code = || match (main_closure(old_graph, old), main_closure(new_graph, new)) {
            (Some(old), Some(new)) => self.is_same_kind(old, new),
            (old, new) => old.is_none() && new.is_none(),
        };
        match (&old_graph[old], &new_graph[new]) {
            (Object::Table(one), Object::Table(other)) => {
                one.role == other.role && self.is_same_record(old, new) && runs_same_code()
            }
            (Object::Closure(one), Object::Closure(other)) => match (&one.code, &other.code) {
                (Code::Game(one), Code::Game(other)) => self.code.may_pair(one, other),
                (one, other) => one == other,
            },
            (Object::Thread(_), Object::Thread(_)) => runs_same_code(),
            (one, other) => std::mem::discriminant(one) == std::mem::discriminant(other),
        }
    }

    /// Whether two tables of one role agree in what an edit cannot change in them.
    fn is_same_record(&self, old: Id, new: Id) -> bool {
        let fields = |name| (self.old.graph.field(old, name), self.new.graph.field(new, name));
        let is_same = |name| match fields(name) {
            (Value::Object(old), Value::Object(new)) => self.matching.newer[*old] == Some(*new),
            (old, new) => self.old.value_digest(old) == self.new.value_digest(new),
        };
        let has_same_action =
            || self.old.value_digest(self.old.graph.note(old)) == self.new.value_digest(self.new.graph.note(new));
        match self.old.graph.role(old) {
            Role::Waiter => false,
            Role::Timer => is_same("owner"),
            Role::Subscription => is_same("owner") && is_same("name"),
            Role::Run => is_same("entity") && (self.relation == Relation::Edited || has_same_action()),
            Role::Instance => is_same("entity") && (is_same("name") || is_same("module")),
            Role::Plain => !matches!(fields("entity"), (Value::Entity(_), Value::Entity(_))) || is_same("entity"),
            _ => true,
        }
    }

    /// Returns how alike two objects are, from 0 to 1.
    fn likeness(&self, old: Id, new: Id) -> f32 {
        if self.old.digests[old] == self.new.digests[new] {
            return 1.0;
        }
        let features = |side: &Side, id: Id| {
            let mut features = side.features(id);
            let function = main_closure(side.graph, id).and_then(|closure| side.graph.function(closure));
            features.extend(function.into_iter().flat_map(features_of));
            features
        };
        let (old, new) = (features(&self.old, old), features(&self.new, new));
        let mut likeness = overlap(&old, &new);
        // Play adds fields to an object, and those say little against it.
        if self.relation == Relation::Played && old.len() < new.len() && !old.is_empty() {
            let share_kept = likeness * (old.len() + new.len()) as f32 / (2 * old.len()) as f32;
            likeness = 0.2 * likeness + 0.8 * share_kept;
        }
        likeness * 0.99
    }

    fn score(&self, old: Id, new: Id) -> f32 {
        if !self.may_pair(old, new) {
            return 0.0;
        }
        // The records of all modules look alike, so what they return must tell them apart.
        let values = self.old.graph.field(old, "value").id().zip(self.new.graph.field(new, "value").id());
        let (old, new) = values.filter(|_| self.old.graph.role(old) == Role::Module).unwrap_or((old, new));
        self.likeness(old, new)
    }

    /// Pairs objects that one object holds in no particular slots.
    fn pair_loosely(&self, mut pairing: Pairing<Id>) -> Vec<(Id, Id)> {
        if pairing.old.is_empty() || pairing.new.is_empty() {
            return Vec::new();
        }
        let may_pair = |old: &Id, new: &Id| self.may_pair(*old, *new);
        let is_unchanged = |old: &Id, new: &Id| self.old.digests[*old] == self.new.digests[*new] && may_pair(old, new);
        pairing.by_order(is_unchanged);
        pairing.by_keys(|old| Some(self.old.digests[*old]), |new| Some(self.new.digests[*new]), may_pair);
        pairing.by_score(LEAST_NEARBY, |old, new| self.score(*old, *new));
        pairing.by_keys(|old| self.old.held_entity(*old), |new| self.new.held_entity(*new), may_pair);
        match self.relation {
            Relation::Edited => pairing.by_order(may_pair),
            Relation::Played => pairing.by_order(|old, new| may_pair(old, new) && self.has_kept_slots(*old, *new)),
        }
        pairing.pairs
    }

    /// Whether a played object still has each named field that it began with, and began with some.
    fn has_kept_slots(&self, old: Id, new: Id) -> bool {
        let is_named = |slot: &&Slot| matches!(slot, Slot::Field(Value::Text(_)));
        let kept: FxHashSet<&Slot> = self.new.slots[new].iter().map(|(slot, _)| slot).filter(is_named).collect();
        let mut first = self.old.slots[old].iter().map(|(slot, _)| slot).filter(is_named).peekable();
        first.peek().is_some() && first.all(|slot| kept.contains(slot))
    }

    /// Pairs the objects that have gone to another slot of the same holder.
    fn pair_within_holders(&mut self) {
        let mut next = 0;
        while let Some((old, new)) = self.visited.get(next).copied() {
            next += 1;
            let held = |side: &Side, id: Id| side.singles(side.slots[id].iter().filter_map(|(_, value)| value.id()));
            let mut pairing = Pairing::new(held(&self.old, old), held(&self.new, new));
            if pairing.old.is_empty() || pairing.new.is_empty() {
                continue;
            }
            // A file that a mod now covers keeps its chunk name, in another layer.
            let chunk = |graph: &'a Graph, id: &Id| graph.field(*id, "chunk").as_text().filter(|_| old == Graph::ROOT);
            pairing.by_keys(|id| chunk(self.old.graph, id), |id| chunk(self.new.graph, id), |_, _| true);
            pairing.by_score(LEAST_NEARBY, |old, new| self.score(*old, *new));
            for (old, new) in pairing.pairs {
                self.pair(old, new);
            }
            self.spread();
            // An instance can follow its script to another file only once the modules are paired.
            if old == Graph::ROOT {
                self.visit(old, new);
                self.spread();
            }
        }
    }

    /// Pairs the objects that have gone anywhere else.
    fn pair_strays(&mut self) {
        let strays = |side: &Side| {
            let is_games = |id: &Id| side.graph.role(*id) == Role::Plain && !side.slots[*id].is_empty();
            let is_table_or_closure = |id: &Id| matches!(side.graph[*id], Object::Table(_) | Object::Closure(_));
            side.singles(side.graph.ids().filter(is_games).filter(is_table_or_closure))
        };
        let mut pairing = Pairing::new(strays(&self.old), strays(&self.new));
        let is_alike = |old: &Id, new: &Id| self.score(*old, *new) >= LEAST_NEARBY;
        pairing.by_keys(|old| self.old.held_entity(*old), |new| self.new.held_entity(*new), is_alike);
        if self.relation == Relation::Edited {
            pairing.by_keys(|old| Some(self.old.digests[*old]), |new| Some(self.new.digests[*new]), is_alike);
            let successor = |old: &Id| self.code.successor(self.old.graph.function(*old)?).cloned();
            pairing.by_keys(successor, |new| self.new.graph.function(*new).cloned(), |_, _| true);
            pairing.by_score(LEAST_ANYWHERE, |old, new| self.score(*old, *new));
        }
        for (old, new) in pairing.pairs {
            self.pair(old, new);
            self.spread();
        }
    }
}
