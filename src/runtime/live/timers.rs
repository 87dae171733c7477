//! Gives the timers that play has started the new times of the calls that have started them. A library's
//! timer is a table that holds the callback beside the call's other arguments.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::changes::Change;
use super::made::Made;
use super::makers::Versions;
use super::recipes::Call;
use super::slots::{is_active, main_closure};
use super::sources::{Binding, Source};
use crate::script::graph::{Graph, Id, Role, Value};
use crate::script::units::Function;

impl Made<'_, '_> {
    /// Gives new times to the timers whose call now has another. Returns those timers.
    pub fn update_timers(&mut self) -> Vec<Id> {
        let (base, theirs) = (self.merge.base, self.merge.theirs);
        let instances = self.merge.triples().into_iter().filter(|triple| base.role(triple.base) == Role::Instance);
        let selves = |graph: &Graph, instance: Id| graph.field(instance, "self").id();
        let receivers: FxHashMap<Id, Binding> = instances
            .filter_map(|triple| {
                Some((triple.ours, Binding::of_receiver([selves(base, triple.base)?, selves(theirs, triple.theirs)?])))
            })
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
                    other => self.scopes(versions, &[])[1]
                        .evaluate(other)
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
            let receiver = ours.field(timer, "owner").id().and_then(|owner| receivers.get(&owner)).cloned();
            for (versions, index) in callback.and_then(|callback| calls.get(callback)).into_iter().flatten() {
                let [old, new] =
                    [&versions.old_recipes, &versions.new_recipes].map(|recipes| &recipes.timers[*index].seconds);
                if let Some(Change::Value(old, new)) = self.change_between(old, new, versions, receiver.as_slice())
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

    /// Follows the edited arguments of the other calls that are given a closure. Returns the calls that stay old.
    pub fn update_callback_records(&mut self) -> Vec<String> {
        let mut closures: FxHashMap<Function, Vec<Id>> = FxHashMap::default();
        for (id, function) in self.closures_of_play() {
            closures.entry(function.clone()).or_default().push(id);
        }
        let mut holders = None;
        let mut old_calls = Vec::new();
        for versions in self.functions.clone() {
            for call in versions.new_recipes.calls.values().filter(|call| !call.is_timer) {
                let Some(callback) = call.closure().map(|number| versions.new.unit.function(number)) else { continue };
                let Some(held) = closures.get(&callback) else { continue };
                let has_callback = |old: &&Call| {
                    let old_callback = old.closure().map(|number| versions.old.unit.function(number));
                    old_callback.is_some_and(|old| self.merge.code.successor(&old) == Some(&callback))
                };
                let Some(old_call) = versions.old_recipes.calls.values().find(has_callback) else { continue };

                let mut is_up_to_date = true;
                for (old, new) in old_call.arguments.iter().zip(&call.arguments) {
                    let Some(Change::Value(old, new)) = self.change_between(old, new, &versions, &[]) else { continue };
                    let holders = holders.get_or_insert_with(|| self.tables_of_play_by_field());
                    for closure in held {
                        let records = holders.get(closure).map_or(&[][..], Vec::as_slice);
                        is_up_to_date &=
                            records.iter().any(|record| self.replace_field(*record, &old, &new, &versions));
                    }
                }
                if !is_up_to_date {
                    let path = &versions.new.unit.source.path;
                    old_calls.push(format!("the call at {path}:{}, which play has made already", call.line));
                }
            }
        }
        old_calls
    }

    /// Returns the tables that play has made, by the objects that they hold.
    fn tables_of_play_by_field(&self) -> FxHashMap<Id, Vec<Id>> {
        let mut holders: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        for table in self.made_in_play(Role::Plain) {
            for held in self.merge.ours.members(&Value::Object(table)) {
                holders.entry(held).or_default().push(table);
            }
        }
        holders
    }

    /// Gives a new value to the field that has the old one. Returns false if there is no telling which that is.
    fn replace_field(&mut self, table: Id, old: &Value, new: &Value, caller: &Versions) -> bool {
        let fields =
            self.merge.ours.entries(table).iter().filter(|(key, value)| key.as_text().is_some() && value == old);
        let mut keys: Vec<Value> = fields.map(|(key, _)| key.clone()).collect();
        if keys.len() > 1 {
            keys.retain(|key| !self.formulas.is_changed_in_play(key, &caller.new));
        }
        let [key] = &keys[..] else { return false };
        self.merge.ours.set(table, key.clone(), new.clone());
        true
    }
}

/// The least that `task.every` accepts, in seconds.
const SHORTEST_INTERVAL: f64 = 1e-4;
