//! Goes through the tables that play has made or set up, and applies to each the changes of its makers.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_sites::CallSites;
use super::changes::{Change, Changes};
use super::made::Made;
use super::makers::{Makers, class_of, is_initializer, is_starter, methods_of};
use super::origins::{Catalogue, Choice, Verdict};
use super::slots::slots;
use super::steps::Steps;
use crate::script::graph::{Id, Role, Value};
use crate::script::units::Function;

pub struct PlayTables<'p, 'a, 'm> {
    made: &'p mut Made<'a, 'm>,
    makers: Makers<'m>,
    /// By the index of the maker, and the candidate that is taken for each of its choices.
    changes: FxHashMap<(usize, Vec<Option<usize>>), Rc<Changes>>,
    /// By the index of the maker.
    choices: Vec<Vec<Choice>>,
    call_sites: CallSites,
    /// By a class and its constructors.
    steps: FxHashMap<(Vec<Id>, Vec<usize>), Rc<Steps>>,
    /// The table of base that each one of ours is.
    in_base: FxHashMap<Id, Id>,
    /// By a class of base.
    old_methods: FxHashMap<Vec<Id>, FxHashSet<Function>>,
}

impl<'p, 'a, 'm> PlayTables<'p, 'a, 'm> {
    pub fn new(made: &'p mut Made<'a, 'm>) -> Self {
        let mut makers = Makers::new(&made.functions, made.merge.code);
        makers.parents = made.parents(&makers);
        let catalogue = Catalogue::of(made.merge);
        let choices = makers.all.iter().map(|maker| made.choices_of(maker, &catalogue)).collect();
        let linked = made.merge.triples().into_iter().filter(|triple| made.merge.base.table(triple.base).is_some());
        let in_base = linked.map(|triple| (triple.ours, triple.base)).collect();
        let (changes, steps, old_methods) = Default::default();
        let call_sites = made.call_sites(&makers);
        Self { made, makers, changes, choices, call_sites, steps, in_base, old_methods }
    }

    pub fn update(&mut self) {
        let edited: Vec<usize> = (0..self.makers.all.len()).filter(|index| self.is_edited(*index)).collect();
        let is_any_edited = !edited.is_empty();
        let mut functions = edited.iter().map(|index| &self.makers.all[*index].versions.new);
        let is_starter_edited = functions.any(|function| is_starter(function) && !is_initializer(function));
        for table in self.made.made_in_play(Role::Plain) {
            let (constructors, others) = self.makers.constructors_of(self.made.merge.ours, table);
            if is_starter_edited {
                self.update_restarted(table, &constructors);
            }
            if is_any_edited {
                self.update_made(table, constructors);
            }
            self.add_new_parents(table, others);
        }
        if is_any_edited {
            self.update_started();
            self.made.add_blank_fields(&self.makers);
        }
        self.made.merge.fill_imports();
    }

    fn is_edited(&mut self, index: usize) -> bool {
        let maker = &self.makers.all[index];
        let has_new_code = maker.versions.old.hash != maker.versions.new.hash;
        let has_steps = maker.versions.new_recipes.steps_of(maker.new_index).next().is_some();
        let may_have_new_steps = has_steps && (has_new_code || self.made.has_edited_arguments(maker));
        let is_called_anew = self.call_sites.others.contains_key(&index);
        may_have_new_steps
            || is_called_anew
            || !self.choices[index].is_empty()
            || !self.changes_with(index, Vec::new()).is_empty()
    }

    fn update_made(&mut self, table: Id, mut makers: Vec<usize>) {
        let ours = &*self.made.merge.ours;
        if makers.is_empty() {
            makers = self.makers.literals_of(ours, table);
        } else if makers.iter().any(|index| self.makers.all[*index].old_recipe().has_computed_keys) {
            for options in self.makers.options_of(ours, table) {
                self.apply(table, options);
            }
        }
        let ours = &*self.made.merge.ours;
        while let Some(extension) = makers.first().and_then(|first| self.makers.extension_of(ours, table, *first)) {
            if makers.contains(&extension) {
                break;
            }
            makers.insert(0, extension);
        }
        if let Some(first) = makers.first() {
            self.follow_call_sites(table, *first);
        }
        self.apply_with_steps(table, class_of(self.made.merge.ours, table), makers);
    }

    fn follow_call_sites(&mut self, table: Id, constructor: usize) {
        let maker = &self.makers.all[constructor];
        for call in self.call_sites.others.get(&constructor).into_iter().flatten() {
            match call.is_sure {
                true => self.made.apply(table, maker, &call.changes),
                false => self.made.name_old_values(table, maker, &call.changes),
            }
            if let Some(phrase) = &call.missed {
                self.made.name_as_old(phrase.clone(), table, maker);
            }
        }
    }

    /// Updates an object that play has made, and that a method has set up again since.
    fn update_restarted(&mut self, object: Id, constructors: &[usize]) {
        let class = class_of(self.made.merge.ours, object);
        if class.is_empty() {
            return;
        }
        let steps = self.steps_after(class.clone(), constructors.to_vec());
        let first_makers = || constructors.iter().chain(steps.helpers.iter().map(|(index, _)| index));
        let had_key =
            |key: &Value| first_makers().any(|index| self.makers.all[*index].old_recipe().source_of(key).is_some());
        let starters = self.makers.starters_of(self.made.merge.ours, object, had_key, |_| false);
        self.apply_with_steps(object, class, starters);
    }

    /// Gives an object the fields of the constructors that its class has only since the edit.
    fn add_new_parents(&mut self, table: Id, constructors: Vec<usize>) {
        let (base, ours) = (self.made.merge.base, &*self.made.merge.ours);
        let class: Option<Vec<Id>> =
            class_of(ours, table).iter().map(|class| self.in_base.get(class).copied()).collect();
        let Some(class) = class.filter(|_| !constructors.is_empty()) else { return };
        let old_methods = self.old_methods.entry(class).or_insert_with_key(|class| {
            methods_of(base, class.clone()).filter_map(|(_, id)| base.function(id).cloned()).collect()
        });
        for maker in constructors.into_iter().map(|index| &self.makers.all[index]) {
            if !old_methods.is_empty() && !old_methods.contains(&maker.versions.old) {
                self.made.add_all(table, maker);
            }
        }
    }

    /// Updates the tables of the scene's start that a method has set up since.
    fn update_started(&mut self) {
        let ours = &*self.made.merge.ours;
        let mut captures: FxHashSet<(Function, Id)> = FxHashSet::default();
        for (closure, function) in self.made.closures_of_play() {
            let held = slots(ours, closure).into_iter().filter_map(|(_, value)| ours.content(&value).id());
            captures.extend(held.map(|table| (function.clone(), table)));
        }

        let triples = self.made.merge.triples();
        for triple in triples {
            if !self.in_base.contains_key(&triple.ours) {
                continue;
            }
            let (base, ours) = (self.made.merge.base, &*self.made.merge.ours);
            let had_key = |key: &Value| *base.get(triple.base, key) != Value::Nil;
            let has_left_closure =
                |method: &Function| method.children().any(|child| captures.contains(&(child, triple.ours)));
            let starters = self.makers.starters_of(ours, triple.ours, had_key, has_left_closure);
            if !starters.is_empty() {
                self.apply_with_steps(triple.ours, [vec![triple.ours], class_of(ours, triple.ours)].concat(), starters);
            }
        }
    }

    fn apply_with_steps(&mut self, table: Id, class: Vec<Id>, makers: Vec<usize>) {
        for index in &makers {
            self.apply(table, *index);
        }
        let Some(first) = makers.iter().find(|index| self.makers.all[**index].makes_object()).copied() else { return };
        let steps = self.steps_after(class, makers);

        for (helper, is_added) in steps.helpers.iter().copied() {
            match is_added {
                true => self.made.add_all(table, &self.makers.all[helper]),
                false => self.apply(table, helper),
            }
        }
        for (helper, changes) in steps.argument_changes.iter().chain(&steps.overrides) {
            self.made.apply(table, &self.makers.all[*helper], changes);
        }
        for call in &steps.missed_calls {
            self.made.name_as_old(call.clone(), table, &self.makers.all[first]);
        }
    }

    fn steps_after(&mut self, class: Vec<Id>, makers: Vec<usize>) -> Rc<Steps> {
        let follow =
            |(class, makers): &(Vec<Id>, Vec<usize>)| Rc::new(self.made.steps_after(&self.makers, class, makers));
        self.steps.entry((class, makers)).or_insert_with_key(follow).clone()
    }

    fn apply(&mut self, table: Id, index: usize) {
        let (mut taken, mut doubts) = (Vec::new(), Changes::new());
        for choice in &self.choices[index] {
            match self.made.choose(table, choice) {
                Verdict::Found(candidate) => taken.push(Some(candidate)),
                Verdict::Unsure(fields) => {
                    taken.push(None);
                    let keys = fields.into_iter().map(|field| &choice.keys[field]);
                    let old_keys = keys.filter(|key| self.makers.all[index].old_recipe().source_of(key).is_some());
                    doubts.extend(old_keys.map(|key| (key.clone(), Change::NewInput)));
                }
            }
        }
        let changes = self.changes_with(index, taken);
        self.made.apply(table, &self.makers.all[index], &changes);
        self.made.apply(table, &self.makers.all[index], &doubts);
    }

    fn changes_with(&mut self, index: usize, taken: Vec<Option<usize>>) -> Rc<Changes> {
        let compare = |(_, taken): &(usize, Vec<Option<usize>>)| {
            let chosen = self.choices[index].iter().zip(taken);
            let bindings: Vec<_> =
                chosen.filter_map(|(choice, taken)| Some(choice.candidates[(*taken)?].binding.clone())).collect();
            let mut changes = self.made.changes_of(&self.makers.all[index], &bindings);
            for part in self.call_sites.parts.get(&index).into_iter().flatten() {
                changes.retain(|(key, _)| *key != part.0);
                changes.push(part.clone());
            }
            Rc::new(changes)
        };
        self.changes.entry((index, taken)).or_insert_with_key(compare).clone()
    }
}
