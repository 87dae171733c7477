//! Finds what an edit has started, ended or retimed: modules, instances, timers, subscriptions, tasks, runs and pools.
//!
//! Runs and pools are changed on the stage here. The rest is listed for `finish` in `script/kernel/editing.luau`.

use std::collections::BTreeMap;

use super::formulas::Formula;
use super::merge::{Merge, Triple};
use super::naming::place_of;
use super::slots::{belongings, is_active, main_closure};
use super::stage::SoundLinks;
use crate::actions::{Outcome, RunId, Step};
use crate::base::{Entity, Result};
use crate::script::graph::{Graph, Id, Object, Role, Value};
use crate::stage::Stage;
use crate::world::PoolId;

/// The fields of `Changes` in the kernel. Each is a list.
const LISTS: [&str; 16] = [
    "modules",
    "scene_instances",
    "added_instances",
    "added_timers",
    "added_waiters",
    "timed_waiters",
    "added_subscriptions",
    "added_runs",
    "added_pools",
    "retimed_timers",
    "changed_waits",
    "formulas",
    "removed_instances",
    "removed_owners",
    "removed_resources",
    "removed_threads",
];

pub struct Records<'a, 'm> {
    merge: &'a mut Merge<'m>,
    /// The stages of theirs and ours.
    theirs: &'a Stage,
    ours: &'a mut Stage,
    lists: BTreeMap<&'static str, Vec<Value>>,
    /// The work that the edit has changed, and that was done before it came.
    pub finished_work: Vec<String>,
}

impl<'a, 'm> Records<'a, 'm> {
    pub fn new(merge: &'a mut Merge<'m>, theirs: &'a Stage, ours: &'a mut Stage) -> Self {
        let lists = LISTS.into_iter().map(|name| (name, Vec::new())).collect();
        Self { merge, theirs, ours, lists, finished_work: Vec::new() }
    }

    /// Returns the table of `Changes`, which it adds to ours. `retimed` has timers that have new times already.
    pub fn merge(&mut self, sounds: &SoundLinks, retimed: Vec<Id>, formulas: &[Formula]) -> Result<Value> {
        self.lists.insert("formulas", formulas.iter().map(|formula| formula.record(self.merge)).collect());
        for timer in retimed {
            self.list("retimed_timers", timer);
        }
        for wait in std::mem::take(&mut self.merge.changed_waits) {
            let values = [Value::Object(wait.thread), wait.old, wait.new];
            let items = values.map(|value| if value == Value::Nil { Value::Bool(false) } else { value });
            let wait = self.merge.ours.add_list(Role::Plain, items);
            self.lists.entry("changed_waits").or_default().push(wait);
        }
        let mut owners = self.merge_modules();
        owners.extend(self.merge_instances());
        for owner in owners {
            self.merge_belongings(owner)?;
        }
        self.merge_runs()?;

        self.merge.fill_imports();
        for playback in
            self.merge.imported.clone().into_iter().filter(|id| self.merge.theirs.role(*id) == Role::Playback)
        {
            let id = sounds.get(&(id_of(self.merge.theirs, playback) as u32)).copied().unwrap_or_default();
            self.set_id(playback, id.into());
        }
        let changes = self.merge.ours.add_list(Role::Plain, []);
        for (name, items) in std::mem::take(&mut self.lists) {
            let list = self.merge.ours.add_list(Role::Plain, items);
            self.merge.ours.set_field(changes.id().unwrap_or_default(), name, list);
        }
        Ok(changes)
    }

    fn list(&mut self, name: &'static str, ours: Id) {
        self.lists.entry(name).or_default().push(Value::Object(ours));
    }

    /// Imports an object of theirs, with its content, and returns it.
    fn import(&mut self, theirs: Id) -> Id {
        let ours = self.merge.resolve(&Value::Object(theirs));
        self.merge.fill_imports();
        ours.id().unwrap_or_default()
    }

    fn set_id(&mut self, theirs: Id, id: u64) -> Id {
        let ours = self.import(theirs);
        self.merge.ours.set_field(ours, "id", Value::number(id as f64));
        ours
    }

    /// Whether the edit has added an object of theirs. Ours may have it already, if the editor has put it there.
    fn is_added(&self, theirs: Id) -> bool {
        let is_in_heap = self.merge.their_links[theirs].is_some_and(|ours| self.merge.ours.address(ours).is_some());
        self.merge.matching.older[theirs].is_none() && !is_in_heap
    }

    /// Returns the objects of ours that the edit has removed, among those of base.
    fn removed(&self, base: impl IntoIterator<Item = Id>) -> Vec<Id> {
        base.into_iter()
            .filter(|id| self.merge.matching.newer[*id].is_none())
            .filter_map(|id| self.merge.base_links[id])
            .collect()
    }

    /// Returns the owners of theirs' modules.
    fn merge_modules(&mut self) -> Vec<Id> {
        let (base, theirs) = (self.merge.base, self.merge.theirs);
        let removed = self.removed(base.roots(Role::Module).map(|(_, id)| id));
        let kept: Vec<Id> =
            self.merge.ours.roots(Role::Module).map(|(_, id)| id).filter(|id| !removed.contains(id)).collect();
        for module in kept {
            self.list("modules", module);
        }
        for owner in
            removed.into_iter().filter_map(|module| self.merge.ours.field(module, "owner").id()).collect::<Vec<_>>()
        {
            self.list("removed_owners", owner);
        }
        for (_, module) in theirs.roots(Role::Module) {
            if self.is_added(module) {
                let ours = self.import(module);
                self.list("modules", ours);
            }
        }
        theirs.roots(Role::Module).filter_map(|(_, module)| theirs.field(module, "owner").id()).collect()
    }

    /// Returns the instances of theirs.
    fn merge_instances(&mut self) -> Vec<Id> {
        let (base, theirs) = (self.merge.base, self.merge.theirs);
        for instance in self.removed(base.roots(Role::Instance).map(|(_, id)| id)) {
            if self.is_alive(instance) {
                self.list("removed_instances", instance);
            }
        }

        let mut instances = Vec::new();
        for (key, instance) in theirs.roots(Role::Instance) {
            let is_of_scene = !matches!(key, Value::Entity(_));
            if !is_of_scene && self.living_entity(key).is_none() {
                continue;
            }
            if self.is_added(instance) {
                let ours = self.import(instance);
                self.list("added_instances", ours);
            }
            if let Some(ours) = self.merge.their_links[instance].filter(|_| is_of_scene) {
                self.list("scene_instances", ours);
            }
            instances.push(instance);
        }
        instances
    }

    fn is_alive(&self, owner: Id) -> bool {
        *self.merge.ours.field(owner, "alive") == Value::Bool(true)
    }

    /// Returns the entity in play for one of theirs, if that is alive.
    fn living_entity(&self, theirs: &Value) -> Option<Entity> {
        let Value::Entity(entity) = theirs else { return None };
        Some(self.merge.entity_links.of_theirs(*entity)).filter(|ours| self.ours.world.is_alive(*ours))
    }

    fn merge_belongings(&mut self, owner: Id) -> Result<()> {
        let (base, theirs) = (self.merge.base, self.merge.theirs);
        let Some(our_owner) = self.merge.their_links[owner].filter(|ours| self.is_alive(*ours)) else { return Ok(()) };
        let base_owner = self.merge.matching.older[owner];
        // The editor's new entity has started all of its own already.
        if base_owner.is_none() && !self.is_added(owner) {
            return Ok(());
        }

        for ours in self.removed(base_owner.into_iter().flat_map(|owner| belongings(base, owner))) {
            match self.merge.ours.role(ours) {
                Role::Pool => {
                    self.ours.world.close_pool(id_of(self.merge.ours, ours) as PoolId);
                    self.merge.ours.set_field(ours, "id", Value::number(0.0));
                }
                Role::Timer | Role::Subscription => self.list("removed_resources", ours),
                _ => self.list("removed_threads", ours),
            }
        }
        for item in belongings(theirs, owner) {
            match self.merge.matching.older[item] {
                Some(base) => self.update(base, item),
                None if self.is_added(item) => self.add(item, owner, our_owner)?,
                None => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, item: Id, owner: Id, our_owner: Id) -> Result<()> {
        let theirs = self.merge.theirs;
        let ours = self.import(item);
        match theirs.role(item) {
            Role::Timer => self.list("added_timers", ours),
            Role::Subscription => self.list("added_subscriptions", ours),
            Role::Pool => {
                let id = self.ours.world.copy_pool(&self.theirs.world, id_of(theirs, item) as PoolId)?;
                self.set_id(item, id.into());
                self.join_pool(item, id);
                self.list("added_pools", ours);
                self.list("added_pools", our_owner);
            }
            _ => {
                let waits_in_it = |waiter: &Id| {
                    theirs.field(*waiter, "thread").id() == Some(item) && theirs.role(*waiter) == Role::Waiter
                };
                let Some(waiter) = theirs.members(theirs.field(owner, "resources")).find(waits_in_it) else {
                    return Ok(());
                };
                let ours = self.import(waiter);
                self.list("added_waiters", ours);
                if theirs.field(waiter, "position").as_number() != Some(0.0) {
                    self.list("timed_waiters", ours);
                }
                if let Some(subscription) = theirs.field(waiter, "subscription").id() {
                    let ours = self.import(subscription);
                    self.list("added_subscriptions", ours);
                }
            }
        }
        Ok(())
    }

    /// Puts the members that the edit has added to a pool of theirs in a pool of ours.
    fn join_pool(&mut self, pool: Id, ours: PoolId) {
        for member in self.theirs.world.pool_members(id_of(self.merge.theirs, pool) as PoolId) {
            if let Some(entity) =
                self.living_entity(&Value::Entity(member)).filter(|entity| self.ours.world.pool_of(*entity).is_none())
            {
                self.ours.world.join_pool(ours, entity);
            }
        }
    }

    fn update(&mut self, base: Id, theirs: Id) {
        let (base_graph, their_graph) = (self.merge.base, self.merge.theirs);
        let link = self.merge.base_links[base];
        let is_edited = |name| base_graph.field(base, name) != their_graph.field(theirs, name);
        let has_ended = match (their_graph.role(theirs), link) {
            (Role::Pool, Some(ours)) => {
                let id = id_of(self.merge.ours, ours) as PoolId;
                self.ours.world.make_pool_like(id, &self.theirs.world, id_of(their_graph, theirs) as PoolId);
                self.join_pool(theirs, id);
                false
            }
            (Role::Timer, Some(ours)) if is_active(self.merge.ours, ours) => {
                if is_edited("delay") || is_edited("interval") {
                    self.list("retimed_timers", ours);
                }
                false
            }
            (Role::Timer, _) => *their_graph.field(theirs, "interval") == Value::Bool(false),
            (Role::Plain, _) => link.is_none_or(|ours| self.merge.ours.frames(ours).is_empty()),
            _ => false,
        };

        let function = |graph: &'m Graph, id: Id| graph.function(main_closure(graph, id)?);
        if let (true, Some(old), Some(new)) = (has_ended, function(base_graph, base), function(their_graph, theirs))
            && !self.merge.code.renames.is_same_code(old, new)
        {
            self.finished_work.push(format!("what the task at {} did before it ended", place_of(new)));
        }
    }

    fn merge_runs(&mut self) -> Result<()> {
        let (base, theirs) = (self.merge.base, self.merge.theirs);
        let runs_in = |graph: &Graph| -> Vec<Id> {
            graph.members(graph.note(Graph::ROOT)).filter(|id| graph.role(*id) == Role::Run).collect()
        };
        for ours in self.removed(runs_in(base)) {
            self.ours.actions.end(RunId(id_of(self.merge.ours, ours)), Outcome::Cancelled);
            self.merge.ours.set_field(ours, "on_end", Value::Nil);
        }

        for run in runs_in(theirs) {
            let (Value::Entity(model), Some(entity)) =
                (theirs.field(run, "entity"), self.living_entity(theirs.field(run, "entity")))
            else {
                continue;
            };
            let Some((action, Object::Action(steps))) = theirs.note(run).id().map(|action| (action, &theirs[action]))
            else {
                continue;
            };
            let steps = self.merge.entity_links.steps_of_theirs(steps);
            let model = (self.theirs, *model);

            let Some(old) = self.merge.matching.older[run] else {
                if self.is_added(run) {
                    let id = self.ours.start_run_like(entity, &steps, model)?;
                    let ours = self.set_id(run, id.0);
                    self.merge.ours.set_field(ours, "state", Value::text("running"));
                    self.list("added_runs", ours);
                    self.set_speed(run, id);
                }
                continue;
            };
            let is_edited = base.note(old).id().is_none_or(|old| !self.merge.is_same_action(old, action));
            let is_running = |ours: &Id| self.merge.ours.field(*ours, "state").as_text() == Some("running");
            match self.merge.base_links[old].filter(is_running) {
                Some(ours) => {
                    self.update_run(Triple { base: old, theirs: run, ours }, is_edited.then_some(&steps[..]), model)
                }
                None if is_edited => {
                    self.finished_work.push(format!(
                        "what an action did to the entity `{}` before it ended",
                        self.ours.label(entity)
                    ));
                }
                None => {}
            }
        }
        Ok(())
    }

    fn update_run(&mut self, run: Triple, new_steps: Option<&[Step]>, model: (&Stage, Entity)) {
        let id = RunId(id_of(self.merge.ours, run.ours));
        if let Some(steps) = new_steps {
            self.ours.restart_run_like(id, steps, model);
            self.merge.ours.set_field(run.ours, "has_returned", Value::Nil);
            // The steps refer to the functions by their positions.
            let functions = self.merge.resolve(self.merge.theirs.field(run.theirs, "functions"));
            self.merge.ours.set_field(run.ours, "functions", functions);
        }
        if self.merge.base.field(run.base, "factor") != self.merge.theirs.field(run.theirs, "factor") {
            self.set_speed(run.theirs, id);
        }
    }

    fn set_speed(&mut self, theirs: Id, ours: RunId) {
        self.ours.set_run_speed(ours, self.merge.theirs.field(theirs, "factor").as_number().unwrap_or(1.0));
    }
}

/// Returns the number by which the stage knows a run, a pool or a sound.
fn id_of(graph: &Graph, record: Id) -> u64 {
    graph.field(record, "id").as_number().unwrap_or_default() as u64
}
