//! Decides which entity of one stage is which entity of another.

use std::rc::Rc;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::Pairing;
use crate::actions::Step;
use crate::base::{Bounded, Entity, Name};
use crate::scene::{Blueprint, Fields};
use crate::stage::Stage;

/// Handles that are never alive. They stand for any entity that is dead, and for one that an edit has removed.
pub const DEAD: Entity = Entity(u64::MAX);
const REMOVED: Entity = Entity(u64::MAX - 1);

pub type EntityPairs = FxHashMap<Entity, Entity>;

/// Translates the entities of an old stage and of a new one, so that the same entity has the same handle.
#[derive(Default)]
pub struct EntityMap {
    pub pairs: EntityPairs,
    removed: FxHashSet<Entity>,
    known: FxHashSet<Entity>,
}

impl EntityMap {
    pub fn new(pairs: EntityPairs, old: &Stage, new: &Stage) -> Self {
        let removed = old.world.entities().filter(|entity| !pairs.contains_key(entity)).collect();
        let known = new.world.entities().chain(pairs.values().copied()).collect();
        Self { pairs, removed, known }
    }

    pub fn of_old(&self, entity: Entity) -> Entity {
        let unpaired = if self.removed.contains(&entity) { REMOVED } else { DEAD };
        self.pairs.get(&entity).copied().unwrap_or(unpaired)
    }

    pub fn of_new(&self, entity: Entity) -> Entity {
        if self.known.contains(&entity) { entity } else { DEAD }
    }
}

/// The entity in play that each one of base is, and each one of theirs. It may have been destroyed since.
#[derive(Default)]
pub struct EntityLinks {
    pub base: EntityPairs,
    pub theirs: EntityPairs,
    /// The number in play of each place where theirs has written an `action.loop`.
    pub loop_sites: Vec<u32>,
}

impl EntityLinks {
    pub fn of_base(&self, entity: Entity) -> Entity {
        self.base.get(&entity).copied().unwrap_or(DEAD)
    }

    pub fn of_theirs(&self, entity: Entity) -> Entity {
        self.theirs.get(&entity).copied().unwrap_or(DEAD)
    }

    pub fn steps_of_theirs(&self, steps: &[Step]) -> Vec<Step> {
        let site = |site: u32| self.loop_sites.get(site as usize).copied().unwrap_or(site);
        steps.iter().map(|step| step.relinked(&|entity| self.of_theirs(entity), &site)).collect()
    }
}

/// What tells an entity from its siblings.
pub struct Portrait {
    pub fields: Fields,
    /// The scene's entry or the prefab that it is made from.
    pub origin: Option<Rc<Blueprint>>,
    /// Whether a file has placed it, and no script.
    pub is_placed: bool,
}

impl Portrait {
    fn prefab(&self) -> Option<Name> {
        self.origin.as_ref()?.prefab.clone()
    }
}

/// How far from its place in a formation an entity may be, as a share of the formation's size.
const FORMATION_TOLERANCE: f32 = 1e-3;

/// Returns whether the new positions are the old ones in their order, moved or stretched as a whole.
fn is_same_formation(positions: &[(Vec3, Vec3)]) -> bool {
    let fits_along = |axis: usize| {
        let points = || positions.iter().map(|(old, new)| (old[axis], new[axis]));
        let by_old = |one: &(f32, f32), other: &(f32, f32)| one.0.total_cmp(&other.0);
        let (Some(first), Some(last)) = (points().min_by(by_old), points().max_by(by_old)) else { return false };
        let stretch = if first.0 == last.0 { 0.0 } else { (last.1 - first.1) / (last.0 - first.0) };
        let tolerance = FORMATION_TOLERANCE * (last.1 - first.1).abs().at_least(1.0);
        let is_in_place = |(old, new): (f32, f32)| (first.1 + (old - first.0) * stretch - new).abs() <= tolerance;
        stretch >= 0.0 && points().all(is_in_place)
    };
    (0..3).all(fits_along)
}

/// Pairs in order the like entities that a script has spawned, if the edit has moved them all together. In a row that
/// has moved by its spacing, each stands where its neighbour stood.
fn pair_formations<T: Clone>(pairing: &mut Pairing<(T, Rc<Portrait>)>) {
    let kind = |(_, portrait): &(T, Rc<Portrait>)| {
        let fields = &portrait.fields;
        let kind = || (fields.name.clone(), portrait.prefab(), fields.script.clone(), fields.tags.names().to_vec());
        (!portrait.is_placed).then(kind)
    };
    let mut groups: FxHashMap<_, [Vec<Vec3>; 2]> = FxHashMap::default();
    for (side, items) in [&pairing.old, &pairing.new].into_iter().enumerate() {
        for item in items {
            if let Some(kind) = kind(item) {
                groups.entry(kind).or_default()[side].push(item.1.fields.position);
            }
        }
    }
    groups.retain(|_, [old, new]| {
        let positions: Vec<_> = old.iter().copied().zip(new.iter().copied()).collect();
        old.len() == new.len() && old != new && is_same_formation(&positions)
    });
    if !groups.is_empty() {
        pairing.by_key(|item| kind(item).filter(|kind| groups.contains_key(kind)), |_, _| true);
    }
}

/// Pairs siblings: as a formation, by being unchanged, by name and position, by name, by all but the name, and last,
/// among those with no name, by prefab.
pub fn pair_siblings<T: Clone>(pairing: &mut Pairing<(T, Rc<Portrait>)>) {
    type Item<T> = (T, Rc<Portrait>);
    let place = |fields: &Fields| (fields.name.clone(), fields.position.to_array().map(f32::to_bits));
    let written = |item: &Item<T>| item.1.origin.clone().filter(|_| item.1.is_placed);
    let is_written_alike = |old: &Item<T>, new: &Item<T>| {
        written(old).map(|old| old.fields.clone()) == written(new).map(|new| new.fields.clone())
    };
    let is_unchanged = |old: &Item<T>, new: &Item<T>| old.1.fields == new.1.fields;
    let always = |_: &Item<T>, _: &Item<T>| true;

    pair_formations(pairing);
    pairing.by_key(|item| Some(place(&item.1.fields)), |old, new| is_unchanged(old, new) && is_written_alike(old, new));
    pairing.by_key(|item| Some(place(&written(item)?.fields)), is_written_alike);
    pairing.by_key(|item| Some(place(&item.1.fields)), is_unchanged);
    pairing.by_key(|item| Some((place(&item.1.fields), item.1.is_placed, item.1.prefab())), always);
    pairing.by_key(|item| item.1.fields.name.clone(), always);

    let is_renamed = |old: &Item<T>, new: &Item<T>| {
        old.1.fields == Fields { name: old.1.fields.name.clone(), ..new.1.fields.clone() }
    };
    pairing.by_key(|item| Some(place(&item.1.fields).1), is_renamed);
    let kind = |item: &Item<T>| item.1.fields.name.is_none().then(|| (item.1.is_placed, item.1.prefab()));
    pairing
        .by_key(|item| Some((kind(item)?, item.1.fields.script.clone(), item.1.fields.tags.names().to_vec())), always);
    pairing.by_key(|item| kind(item).filter(|(is_placed, _)| *is_placed), always);
}

/// Returns the entities of a stage that its scene's files have placed.
pub fn placed_entities(stage: &Stage) -> FxHashSet<Entity> {
    let entries: FxHashSet<*const Blueprint> =
        Blueprint::with_descendants(&stage.scene.entities).map(Rc::as_ptr).collect();
    let roots = stage.roots.iter().filter(|root| stage.world.is_alive(**root));
    let below = roots.flat_map(|root| stage.world.subtree(*root).map(|(entity, _)| entity));
    below
        .filter(|entity| stage.world.origin(*entity).is_some_and(|origin| entries.contains(&Rc::as_ptr(origin))))
        .collect()
}

/// Returns the living entities, oldest first.
pub fn oldest_first(stage: &Stage) -> Vec<Entity> {
    let mut entities: Vec<Entity> = stage.world.entities().collect();
    entities.sort_by_key(|entity| stage.world.serial(*entity));
    entities
}

/// Adds to `pairs` the entities of two stages at the same moment. Those that it has already are left as they are.
pub fn pair_entities(old: &Stage, new: &Stage, pairs: &mut EntityPairs) {
    type Families = FxHashMap<Option<Entity>, Vec<(Entity, Rc<Portrait>)>>;
    let families = |stage: &Stage, paired: FxHashSet<Entity>| {
        let placed = placed_entities(stage);
        let mut by_parent = Families::default();
        for entity in oldest_first(stage).into_iter().filter(|entity| !paired.contains(entity)) {
            let origin = stage.world.origin(entity).cloned();
            let portrait = Portrait { fields: stage.describe(entity), origin, is_placed: placed.contains(&entity) };
            by_parent.entry(stage.world.parent(entity)).or_default().push((entity, Rc::new(portrait)));
        }
        by_parent
    };
    let mut old_families = families(old, pairs.keys().copied().collect());
    let mut new_families = families(new, pairs.values().copied().collect());

    let known = oldest_first(old).into_iter().filter_map(|entity| Some((Some(entity), Some(*pairs.get(&entity)?))));
    let mut parents: Vec<(Option<Entity>, Option<Entity>)> = known.chain([(None, None)]).collect();
    loop {
        while let Some((old_parent, new_parent)) = parents.pop() {
            let (Some(old_children), Some(new_children)) =
                (old_families.get_mut(&old_parent), new_families.get_mut(&new_parent))
            else {
                continue;
            };
            let mut pairing = Pairing::new(old_children.drain(..), new_children.drain(..));
            pair_siblings(&mut pairing);
            (*old_children, *new_children) = (pairing.old, pairing.new);
            for ((old, _), (new, _)) in pairing.pairs {
                pairs.insert(old, new);
                parents.push((Some(old), Some(new)));
            }
        }

        // An entity that has a name may have moved to another parent.
        let named = |stage: &Stage, families: &Families| {
            let mut singles: Vec<_> = families.values().flatten().cloned().collect();
            singles.sort_by_key(|(entity, _)| stage.world.serial(*entity));
            singles
        };
        let mut pairing = Pairing::new(named(old, &old_families), named(new, &new_families));
        pairing.by_key(
            |(_, portrait)| Some((portrait.fields.name.clone()?, portrait.prefab(), portrait.fields.script.clone())),
            |_, _| true,
        );
        // One at a time, as its descendants go with it.
        let Some(((old_entity, _), (new_entity, _))) = pairing.pairs.first() else { return };
        pairs.insert(*old_entity, *new_entity);
        parents.push((Some(*old_entity), Some(*new_entity)));
        old_families.entry(old.world.parent(*old_entity)).or_default().retain(|single| single.0 != *old_entity);
        new_families.entry(new.world.parent(*new_entity)).or_default().retain(|single| single.0 != *new_entity);
    }
}

/// Adds to `links` the entities of `start` that are still single, and whose parent or name tells which entity in play
/// they are. `is_free` says which entities in play may be taken.
pub fn link_played(start: &Stage, played: &Stage, links: &mut EntityPairs, is_free: impl Fn(Entity) -> bool) {
    let kind = |stage: &Stage, entity: Entity| {
        let prefab = stage.world.origin(entity).and_then(|origin| origin.prefab.clone());
        (
            stage.world.name(entity).cloned(),
            prefab,
            stage.scripts.get(entity.slot()).map(|attached| attached.script.clone()),
        )
    };
    let mut waiting: FxHashMap<_, Vec<Entity>> = FxHashMap::default();
    for entity in oldest_first(played).into_iter().rev().filter(|entity| is_free(*entity)) {
        waiting.entry((played.world.parent(entity), kind(played, entity))).or_default().push(entity);
    }
    for entity in oldest_first(start) {
        let parent = start.world.parent(entity).map(|parent| links.get(&parent).copied().unwrap_or(DEAD));
        let is_told_apart = parent.is_some() || start.world.name(entity).is_some();
        if is_told_apart && !links.contains_key(&entity) {
            links.extend(waiting.get_mut(&(parent, kind(start, entity))).and_then(Vec::pop).map(|ours| (entity, ours)));
        }
    }
}
