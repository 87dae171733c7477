//! Gives the timers that play has started the new times of the calls that have started them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::changes::{Change, evaluate};
use super::made::Made;
use super::makers::Versions;
use super::recipes::Source;
use super::slots::{is_active, main_closure};
use crate::script::graph::{Graph, Id, Role, Value};
use crate::script::units::Function;

impl Made<'_, '_> {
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
