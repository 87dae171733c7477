//! The scene's start under the files that the game has now, against which the next edit is measured.
//!
//! Play adds to what counts as the start: it loads more modules, and lets an `init` that waited run to its end. A
//! `Scenario` lists those steps, so that a scratch runtime can take them too, with no time passing.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::CodeMap;
use super::entities::{EntityMap, EntityPairs, link_played, pair_entities};
use super::matching::{Matcher, Relation};
use super::sample::{Links, Sample, by_address, find_all};
use super::stage::SoundLinks;
use super::versions::Moves;
use crate::base::{Entity, Problems};
use crate::files::SCRIPT;
use crate::input::Edit;
use crate::runtime::Runtime;
use crate::scene::{Library, Manifest};
use crate::script::graph::{Graph, Id, Role, Value};

pub struct Baseline {
    pub sample: Rc<Sample>,
    pub links: Links,
    pub sound_links: SoundLinks,
    /// The steps that the sample has taken after the start.
    pub scenario: Scenario,
}

#[derive(Clone, Default)]
pub struct Scenario {
    modules: Vec<ModuleStep>,
    /// The chunk names of the scripts whose `init` runs to its end.
    hurried: Vec<String>,
    /// The editor's edits that the new files hold. Only the start under the old files makes them.
    pub edits: Vec<Edit>,
}

#[derive(Clone)]
struct ModuleStep {
    chunk: String,
    /// What `require` was given.
    name: String,
    is_script: bool,
    /// Whether the scene's start does not load it.
    is_late: bool,
}

/// A scene that has started in a runtime of its own.
pub struct Scratch {
    pub sample: Rc<Sample>,
    /// The steps that it has taken.
    pub scenario: Scenario,
    /// The chunk names of the modules that could not load, with the reasons.
    pub failures: Vec<(String, Problems)>,
    /// The entities that the scenario's edits have added, each under its key.
    added: FxHashMap<u64, Entity>,
}

impl Baseline {
    /// Takes the baseline of a scene that has just started.
    pub fn of(runtime: &Runtime) -> Self {
        let sample = Sample::of(runtime);
        runtime.vm.mark(&sample.graph, sample.graph.ids());
        let objects = sample.graph.ids().map(|id| sample.graph.address(id)).collect();
        let entities = sample.stage.world.entities().map(|entity| (entity, entity)).collect();
        let links = Links { objects, entities };
        Self { sample: Rc::new(sample), links, sound_links: SoundLinks::default(), scenario: Scenario::default() }
    }

    /// Returns the links that still hold. `played` is the graph of the game in play.
    pub fn living_links(&self, runtime: &Runtime, played: &Graph) -> Links {
        // An object that has been freed may have left its address to another, but that one is not marked.
        let marked = runtime.vm.marked(played);
        let objects = self.links.objects.iter().map(|address| address.filter(|address| marked.contains_key(address)));
        Links { objects: objects.collect(), entities: self.links.entities.clone() }
    }

    /// Returns the steps that bring a start as far as the game in play has come. `is_named` says whether the new code
    /// still has a module's name, by which it may require that module later.
    pub fn scenario_of(&self, played: &Graph, links: &Links, is_named: impl Fn(&str) -> bool) -> Scenario {
        let start = &self.sample.graph;
        let text = |id: Id, name: &str| played.field(id, name).as_text().unwrap_or_default().to_owned();
        let mut scenario = Scenario { hurried: self.scenario.hurried.clone(), ..Scenario::default() };

        let start_instances: FxHashSet<u64> =
            start.roots(Role::Instance).filter_map(|(_, id)| links.objects[id]).collect();
        let is_spawned = |id: &Id| played.address(*id).is_some_and(|address| !start_instances.contains(&address));
        let spawned = played.roots(Role::Instance).map(|(_, id)| id).filter(is_spawned);
        let spawned_scripts: FxHashSet<String> = spawned.map(|instance| text(instance, "name")).collect();
        for (key, module) in played.roots(Role::Module) {
            let (chunk, name) = (text(module, "chunk"), text(module, "name"));
            let was_late = self.scenario.modules.iter().any(|step| step.chunk == chunk && step.is_late);
            let is_late = was_late || *start.get(Graph::ROOT, key) == Value::Nil;
            let is_script = spawned_scripts.contains(&chunk);
            if is_late || is_script || is_named(&name) {
                scenario.modules.push(ModuleStep { chunk, name, is_script, is_late });
            }
        }
        scenario.modules.sort_by(|one, other| one.chunk.cmp(&other.chunk));

        let objects = find_all(&links.objects, &by_address(played));
        for (_, instance) in start.roots(Role::Instance) {
            let was_waiting = start.field(instance, "progress").id().is_some();
            if let Some(ours) = objects[instance].filter(|ours| was_waiting && text(*ours, "progress") == "started")
                && !scenario.hurried.contains(&text(ours, "name"))
            {
                scenario.hurried.push(text(ours, "name"));
            }
        }
        scenario
    }

    /// Whether the sample has taken all of a scenario's steps.
    pub fn covers(&self, scenario: &Scenario) -> bool {
        let graph = &self.sample.graph;
        let loaded: FxHashSet<_> =
            graph.roots(Role::Module).filter_map(|(_, id)| graph.field(id, "chunk").as_text()).collect();
        let has_modules = scenario.modules.iter().all(|step| loaded.contains(step.chunk.as_str()));
        has_modules && scenario.hurried.len() == self.scenario.hurried.len() && scenario.edits.is_empty()
    }

    /// Returns the links of a scratch that has the baseline's files, and has taken more steps.
    pub fn links_of(&self, scratch: &Scratch, known: &Links, runtime: &Runtime, played: &Graph) -> Links {
        let (new, old) = (&*scratch.sample, &*self.sample);
        let stage = runtime.stage();

        // The same files make the same entities, in the same order.
        let is_same = |entity: &Entity| {
            old.stage.world.is_alive(*entity)
                && old.stage.world.serial(*entity) == new.stage.world.serial(*entity)
                && old.stage.label(*entity) == new.stage.label(*entity)
        };
        let mut pairs: EntityPairs = new
            .stage
            .roots
            .iter()
            .zip(&old.stage.roots)
            .filter(|(new, old)| new == old)
            .map(|(new, old)| (*new, *old))
            .collect();
        pairs.retain(|entity, _| new.stage.world.is_alive(*entity));
        pairs.extend(new.stage.world.entities().filter(is_same).map(|entity| (entity, entity)));
        let added_in_play = runtime.added_entities();
        let mut entities: EntityPairs =
            scratch.added.iter().filter_map(|(key, entity)| Some((*entity, *added_in_play.get(key)?))).collect();
        pairs.retain(|entity, _| !entities.contains_key(entity));
        pair_entities(&new.stage, &old.stage, &mut pairs);
        for (new, old) in pairs.iter().filter(|(new, _)| !entities.contains_key(new)).collect::<Vec<_>>() {
            entities.extend(known.entities.get(old).map(|ours| (*new, *ours)));
        }
        // The editor may have deleted an entity and put it back, as another one.
        entities.extend(new.stage.roots.iter().copied().zip(stage.roots.iter().copied()));
        let taken: FxHashSet<Entity> = entities.values().copied().collect();
        link_played(&new.stage, &stage, &mut entities, |entity| !taken.contains(&entity));

        let mut code = CodeMap::default();
        let same_start = EntityMap::new(pairs, &new.stage, &old.stage);
        let mut matcher = Matcher::new(&new.graph, &old.graph, Relation::Edited, &same_start, &mut code);
        matcher.pair(Graph::ROOT, Graph::ROOT);
        let in_baseline = matcher.run().newer;
        drop(matcher);
        let objects: Vec<Option<u64>> = in_baseline.iter().map(|id| known.objects[(*id)?]).collect();

        // What the new steps have made is found in play by where it is held.
        let in_play = EntityMap::new(entities, &new.stage, &stage);
        let mut matcher = Matcher::new(&new.graph, played, Relation::Played, &in_play, &mut code);
        matcher.pair(Graph::ROOT, Graph::ROOT);
        for (id, ours) in find_all(&objects, &by_address(played)).into_iter().enumerate() {
            match ours {
                Some(ours) => matcher.pair(id, ours),
                None if in_baseline[id].is_some() && !is_kernels(new.graph.role(id)) => matcher.leave_old_single(id),
                None => {}
            }
        }
        let matching = matcher.run();
        let held_entities = std::mem::take(&mut matcher.entity_pairs);
        drop(matcher);

        let mut links = Links { objects, entities: in_play.pairs };
        links.add_objects(&matching, played);
        for (entity, ours) in held_entities.into_iter().filter(|(_, ours)| !taken.contains(ours)) {
            links.entities.entry(entity).or_insert(ours);
        }
        links
    }
}

fn is_kernels(role: Role) -> bool {
    matches!(role, Role::Index | Role::Instance)
}

impl Scenario {
    /// Returns the same steps, for files in which these scripts have new paths.
    pub fn after(&self, moves: &Moves) -> Self {
        let mut moved = self.clone();
        for step in &mut moved.modules {
            if let Some(path) = moves.get(&step.chunk) {
                step.name = SCRIPT.name_of(path).unwrap_or(path).into();
                step.chunk.clone_from(path);
            }
        }
        for chunk in &mut moved.hurried {
            *chunk = moves.get(chunk).unwrap_or(chunk).clone();
        }
        moved
    }

    /// Starts the scene of a running game in a new runtime, under these files, and takes the steps.
    pub fn run(&self, game: &Runtime, library: Rc<Library>, manifest: Rc<Manifest>) -> Result<Scratch, Problems> {
        let mut runtime = game.scratch(library.clone(), manifest)?;
        let mut scenario = Scenario { edits: Vec::new(), ..self.clone() };
        let mut failures = Vec::new();

        for chunk in &self.hurried {
            // It may rely on what happens while it waits. Then the two starts are compared as far as they get.
            _ = runtime.vm.hurry_inits(chunk);
        }
        for step in scenario.modules.iter_mut().filter(|step| library.files.text_of_chunk(&step.chunk).is_ok()) {
            step.is_late = !runtime.vm.has_module(&step.chunk);
            if let Err(problem) = runtime.vm.load_module(&step.chunk, &step.name, step.is_script) {
                failures.push((step.chunk.clone(), problem.into()));
            }
        }
        for edit in &self.edits {
            // One that failed in play fails here too.
            _ = runtime.edit(edit);
        }
        let added = runtime.added_entities();
        Ok(Scratch { sample: Rc::new(Sample::of(&runtime)), scenario, failures, added })
    }
}
