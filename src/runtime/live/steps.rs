//! Follows the calls that a constructor makes with its table: to a parent's constructor, to `self:reset()`, and so on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{Change, Changes};
use super::made::Made;
use super::makers::{Maker, Makers, Versions, methods_of};
use super::recipes::{Call, Callee};
use super::sources::Source;
use crate::script::graph::{Graph, Id, Value};
use crate::script::units::Function;

/// What goes into the tables of one class, beside the fields of their constructors. A helper is the index of a maker.
#[derive(Default)]
pub struct Steps {
    /// Each with whether the edit has added its call.
    pub helpers: Vec<(usize, bool)>,
    /// What edited arguments do to the fields that a helper sets from them.
    pub argument_changes: Vec<(usize, Changes)>,
    /// What it does that a constructor has begun or ceased to override a field.
    pub overrides: Vec<(usize, Changes)>,
    /// The calls that are new or edited, and that do more than set fields. Each is a phrase for a message.
    pub missed_calls: Vec<String>,
}

/// A maker whose calls have yet to be followed.
struct Visit {
    index: usize,
    is_added: bool,
    /// By their positions.
    edited_parameters: FxHashMap<usize, Change>,
}

impl Made<'_, '_> {
    pub fn steps_after(&mut self, makers: &Makers, class: &[Id], constructors: &[usize]) -> Steps {
        let mut steps = Steps::default();
        let mut known: FxHashSet<usize> = constructors.iter().copied().collect();
        let mut followed = FxHashSet::default();
        let first_visit =
            |index: &usize| Visit { index: *index, is_added: false, edited_parameters: FxHashMap::default() };
        let mut visits: Vec<Visit> = constructors.iter().map(first_visit).collect();

        while let Some(visit) = visits.pop() {
            let maker = &makers.all[visit.index];
            let caller = &maker.versions.new;
            for (old_call, call) in paired_steps(maker) {
                let is_added = visit.is_added || (old_call.is_none() && has_more_steps(maker));
                let is_given_table = call.arguments.first() == Some(&Source::Table(maker.new_index));
                let helper =
                    self.function_called(call, &maker.versions, class).and_then(|function| match call.is_statement {
                        true => makers.receiver_of(&function).filter(|_| is_given_table),
                        false => makers.main_table_of(&function),
                    });
                let edited_parameters = self.edited_arguments(old_call, call, maker, &visit);

                let is_used =
                    |position: &usize| helper.is_some_and(|helper| uses_plainly(&makers.all[helper], *position));
                let place = || format!("{}:{}", caller.unit.source.path, call.line);
                if is_added && helper.is_none() && call.is_statement {
                    steps.missed_calls.push(format!("the call at {}, which has not run for", place()));
                } else if !edited_parameters.keys().all(is_used) {
                    steps.missed_calls.push(format!("the arguments of the call at {}, for", place()));
                }
                let Some(helper) = helper else { continue };
                steps.argument_changes.push((helper, changes_from(&edited_parameters, &makers.all[helper])));
                let is_new = known.insert(helper);
                if is_new {
                    steps.helpers.push((helper, is_added));
                }
                if is_new || (!edited_parameters.is_empty() && followed.insert((visit.index, helper))) {
                    visits.push(Visit { index: helper, is_added, edited_parameters });
                }
            }
        }

        let indices: Vec<usize> =
            constructors.iter().copied().chain(steps.helpers.iter().map(|(index, _)| *index)).collect();
        let lineage: Vec<&Maker> = indices.iter().map(|index| &makers.all[*index]).collect();
        for (position, index) in indices.into_iter().enumerate() {
            steps.overrides.push((index, self.override_changes(lineage[position], &lineage[position + 1..])));
        }
        steps
    }

    /// Whether the edit has changed a value that one of a maker's steps is given.
    pub fn has_edited_arguments(&mut self, maker: &Maker) -> bool {
        let mut arguments = maker.versions.new_recipes.steps_of(maker.new_index).flat_map(|call| &call.arguments);
        arguments.any(|argument| self.change_between(argument, argument, &maker.versions, &[]).is_some())
    }

    fn edited_arguments(
        &mut self,
        old_call: Option<&Call>,
        call: &Call,
        maker: &Maker,
        visit: &Visit,
    ) -> FxHashMap<usize, Change> {
        // `timers` sees to a call that is given a closure.
        let old_arguments = old_call.filter(|_| call.closure().is_none()).into_iter().flat_map(|old| &old.arguments);
        let mut edited = FxHashMap::default();
        for (position, (old, new)) in old_arguments.zip(&call.arguments).enumerate() {
            let change = match (maker.parameter_in(new), new) {
                (Some(parameter), _) => visit.edited_parameters.get(&parameter).cloned(),
                (None, Source::Table(_)) => None,
                (None, _) => self.change_between(old, new, &maker.versions, &[]),
            };
            let change = change.filter(|change| !change.is_rename(&self.merge.code.renames));
            edited.extend(change.map(|change| (position, change)));
        }
        edited
    }

    /// Returns the game's function that a call runs, for an object of a class.
    pub fn function_called(&self, call: &Call, caller: &Versions, class: &[Id]) -> Option<Function> {
        match &call.callee {
            Callee::Method(name) => method_of(self.merge.ours, class.to_vec(), name),
            Callee::Function(source) => {
                let [_, theirs] = self.scopes(caller, &[]);
                if let Some(closure) = theirs.evaluate(source)?.id() {
                    return theirs.graph.function(closure).cloned();
                }
                // A class may keep its methods in another table.
                let Source::Path(root, fields) = source else { return None };
                let (name, way) = fields.split_last()?;
                let owner = theirs.evaluate(&Source::Path(root.clone(), way.to_vec()))?.id()?;
                method_of(theirs.graph, vec![owner], name)
            }
        }
    }
}

fn method_of(graph: &Graph, class: Vec<Id>, name: &Value) -> Option<Function> {
    let (_, method) = methods_of(graph, class).find(|(key, _)| *key == name)?;
    graph.function(method).cloned()
}

/// Returns each new step of a maker, after the old one that calls the same function.
fn paired_steps(maker: &Maker) -> Vec<(Option<&Call>, &Call)> {
    let mut old_calls: Vec<&Call> = maker.versions.old_recipes.steps_of(maker.old_index).collect();
    let with_old = |call| {
        let position = old_calls.iter().position(|old| Call::has_same_callee(old, call));
        (position.map(|position| old_calls.remove(position)), call)
    };
    maker.versions.new_recipes.steps_of(maker.new_index).map(with_old).collect()
}

/// Whether the edit has added to the calls that go on with making a table.
fn has_more_steps(maker: &Maker) -> bool {
    let Versions { old_recipes, new_recipes, .. } = &*maker.versions;
    new_recipes.steps_of(maker.new_index).count() > old_recipes.steps_of(maker.old_index).count()
}

/// Whether a helper stores a parameter as it is, or hands it on.
pub fn uses_plainly(helper: &Maker, position: usize) -> bool {
    let handed_on = helper.versions.new_recipes.steps_of(helper.new_index).flat_map(|call| &call.arguments);
    let stored = helper.new_recipe().fields.iter().map(|(_, source)| source);
    stored.chain(handed_on).any(|source| helper.parameter_in(source) == Some(position))
}

pub fn changes_from(edited_parameters: &FxHashMap<usize, Change>, helper: &Maker) -> Changes {
    let change_of = |(key, source): &(Value, Source)| {
        Some((key.clone(), edited_parameters.get(&helper.parameter_in(source)?)?.clone()))
    };
    helper.new_recipe().fields.iter().filter_map(change_of).collect()
}
