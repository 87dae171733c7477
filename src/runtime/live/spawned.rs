//! Brings an edit to the scripts that have started during play, of which the scene's start knows nothing.
//!
//! Their `init` is *rehearsed* twice, in copies of the present that are then thrown away: before the edit, and after
//! it. What differs between the two is merged like the rest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::CodeMap;
use super::entities::{EntityMap, EntityPairs, link_played};
use super::matching::{Matcher, Relation};
use super::sample::{Links, Sample, by_address};
use super::versions::Moves;
use crate::base::{Diagnostic, Entity};
use crate::files::SCRIPT;
use crate::runtime::Runtime;
use crate::script::graph::{Graph, Id, Role, Value};
use crate::stage::Stage;

pub struct Rehearsal {
    pub sample: Sample,
    /// Each object and entity that was there before is linked to itself.
    pub links: Links,
    /// The entities whose `init` has failed, with the errors.
    pub failures: Vec<(Entity, Diagnostic)>,
}

/// Returns the entities whose instances are not among those at these addresses.
pub fn spawned_entities(played: &Graph, from_start: &FxHashSet<u64>) -> Vec<Entity> {
    let is_spawned = |id: Id| played.address(id).is_some_and(|address| !from_start.contains(&address));
    let keys = played.roots(Role::Instance).filter(|(_, id)| is_spawned(*id)).map(|(key, _)| key);
    keys.filter_map(|key| if let Value::Entity(entity) = key { Some(*entity) } else { None }).collect()
}

pub fn script_path(stage: &Stage, entity: Entity) -> Option<String> {
    let attached = stage.scripts.get(entity.slot())?;
    Some(stage.library.files.find_by_name(&SCRIPT, &attached.script, None).ok()?.path.clone())
}

/// Gives each entity whose script has moved that script's new name. The stage must still have the old files.
pub fn follow_moved_scripts(stage: &mut Stage, entities: &[Entity], moves: &Moves) {
    for entity in entities {
        let name = script_path(stage, *entity).and_then(|path| SCRIPT.name_of(moves.get(&path)?));
        if let (Some(name), Some(attached)) = (name, stage.scripts.get_mut(entity.slot())) {
            attached.script = name.into();
        }
    }
}

/// Runs each entity's `init` again as it was born, copies the result, and sets the game back. `played` is its graph.
/// It fails if a script has passed a limit.
pub fn rehearse(runtime: &mut Runtime, played: &Graph, entities: &[Entity]) -> Result<Rehearsal, Diagnostic> {
    let before = runtime.snapshot(None);
    let last_serial = runtime.stage().world.last_serial();
    runtime.stage_mut().output.sounds.clear();

    let mut failures = Vec::new();
    for entity in entities {
        let Some(script) = runtime.stage_mut().return_to_birth(*entity) else { continue };
        let Err(problem) = runtime.vm.start_again(*entity, &script) else { continue };
        // A script that passes a limit has the garbage collected, and addresses no longer tell which object is which.
        if !runtime.vm.is_collector_held() {
            runtime.restore(&before);
            return Err(problem);
        }
        failures.push((*entity, problem));
    }
    let sample = Sample::of(runtime);
    runtime.restore(&before);
    runtime.vm.observer().take_pause();

    let world = &sample.stage.world;
    let old_entities = world.entities().filter(|entity| world.serial(*entity) <= last_serial);
    let entities = old_entities.map(|entity| (entity, entity)).collect();
    let links = Links { objects: Links::own_objects(&sample.graph, &by_address(played)), entities };
    Ok(Rehearsal { sample, links, failures })
}

impl Rehearsal {
    /// Returns its links, with those of what each `init` has made. `from_start` has what the scene's start has made.
    pub fn all_links(&self, runtime: &Runtime, played: &Graph, spawned: &[Entity], from_start: &Links) -> Links {
        let (stage, graph) = (runtime.stage(), &self.sample.graph);
        let start_entities: FxHashSet<Entity> = from_start.entities.values().copied().collect();
        let is_free = |entity: Entity| !start_entities.contains(&entity);
        let mut entities: EntityPairs = self.links.entities.clone();
        link_played(&self.sample.stage, &stage, &mut entities, is_free);

        let entities = EntityMap::new(entities, &self.sample.stage, &stage);
        let mut code = CodeMap::default();
        let mut matcher = Matcher::new(graph, played, Relation::Played, &entities, &mut code);
        let objects = by_address(played);
        for id in graph.ids().filter(|id| self.links.objects[*id].is_some()) {
            matcher.leave_old_single(id);
        }
        for id in from_start.objects.iter().flatten().filter_map(|address| objects.get(address)) {
            matcher.leave_new_single(*id);
        }
        let [rehearsed, ours]: [FxHashMap<&Value, Id>; 2] =
            [graph, played].map(|graph| graph.roots(Role::Instance).collect());
        for key in spawned.iter().map(|entity| Value::Entity(*entity)) {
            if let (Some(rehearsed), Some(ours)) = (rehearsed.get(&key), ours.get(&key)) {
                matcher.pair(*rehearsed, *ours);
            }
        }
        if let (Some(rehearsed), Some(ours)) = (graph.note(Graph::ROOT).id(), played.note(Graph::ROOT).id()) {
            matcher.pair(rehearsed, ours);
        }
        let matching = matcher.run();
        let held_entities = std::mem::take(&mut matcher.entity_pairs);
        drop(matcher);

        let mut links = Links { objects: self.links.objects.clone(), entities: entities.pairs };
        links.add_objects(&matching, played);
        for (entity, ours) in held_entities.into_iter().filter(|(_, ours)| is_free(*ours)) {
            links.entities.entry(entity).or_insert(ours);
        }
        links
    }
}
