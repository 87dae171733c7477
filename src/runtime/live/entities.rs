//! Lays an edit to a scene or a prefab over the living entities: only the fields and entities that it touched.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Entity, Name, Problems, Result};
use crate::data::{Entry, Field, Node, Reader, Value, merge_entries};
use crate::scene::{Blueprint, Fields, Library, Scene};
use crate::script::NewProps;
use crate::stage::Stage;

type Key = *const Blueprint;

pub struct ScenePatch {
    scene: Rc<Scene>,
    /// The newer version of each blueprint that has one. The older is held, so that its address stays its own.
    newer: FxHashMap<Key, (Rc<Blueprint>, Rc<Blueprint>)>,
    scene_props: Vec<Name>,
    entity_props: BTreeSet<String>,
    pub swaps_scripts: bool,
    pub touches_scripts: bool,
}

/// A name, and the bits of a position.
type Likeness = (Option<Name>, [u32; 3]);

/// For each newer entity, the older one that it continues: by name, then by being unchanged, then in order.
fn pair(older: &[Rc<Blueprint>], newer: &[Rc<Blueprint>]) -> Vec<Option<usize>> {
    let (mut pairs, mut taken) = (vec![None; newer.len()], vec![false; older.len()]);
    let mut pass = |key: &dyn Fn(&Blueprint) -> Option<Likeness>, same: &dyn Fn(&Fields, &Fields) -> bool| {
        let mut waiting: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for (at, key) in
            older.iter().enumerate().filter(|(at, _)| !taken[*at]).filter_map(|(at, old)| Some((at, key(old)?)))
        {
            waiting.entry(key).or_default().push_back(at);
        }
        for (new, pair) in newer.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            let Some(queue) = key(new).and_then(|key| waiting.get_mut(&key)) else { continue };
            *pair = queue
                .iter()
                .take(16)
                .position(|&at| same(&older[at].fields, &new.fields))
                .and_then(|found| queue.remove(found));
            pair.inspect(|&at| taken[at] = true);
        }
    };
    let placed =
        |entity: &Blueprint| Some((entity.fields.name.clone(), entity.fields.position.to_array().map(f32::to_bits)));
    pass(&placed, &|old, new| old == new);
    pass(&placed, &|_, _| true);
    pass(&|entity| Some((Some(entity.fields.name.clone()?), [0; 3])), &|_, _| true);
    pass(&|entity| entity.fields.name.is_none().then(|| (entity.prefab.clone(), [0; 3])), &|_, _| true);
    pairs
}

fn changed_names(before: &[Entry], after: &[Entry]) -> Vec<Name> {
    let value = |entries: &[Entry], name: &str| {
        entries.iter().find(|entry| entry.name() == name).map(|entry| entry.value.clone())
    };
    let names: BTreeSet<&str> = before.iter().chain(after).map(Entry::name).collect();
    names.into_iter().filter(|name| value(before, name) != value(after, name)).map(Name::from).collect()
}

/// `present`, with what changed from `before` to `after`. With `keeps_own`, a value that is no longer `before` stays.
fn merge(before: &Value, after: &Value, present: &Value, keeps_own: bool) -> Value {
    let (Value::Map(before), Value::Map(after), Value::Map(present)) = (before, after, present) else {
        return if before == after || keeps_own && present != before { present } else { after }.clone();
    };
    let of = |entries: &[Entry], name: &str| {
        entries.iter().find(|entry| entry.name() == name).map_or(Value::Nil, |entry| entry.value.value.clone())
    };
    let names: BTreeSet<&str> = after.iter().chain(present).map(Entry::name).collect();
    let merged = names
        .into_iter()
        .map(|name| Entry::new(name, merge(&of(before, name), &of(after, name), &of(present, name), keeps_own)));
    Value::Map(merged.filter(|entry| entry.value.value != Value::Nil).collect())
}

fn merge_fields(before: &Fields, after: &Fields, present: &Fields, keeps_own: bool) -> Fields {
    let (mut merged, value) = (Fields::default(), merge(&before.write(), &after.write(), &present.write(), keeps_own));
    merged.lay(&value.into(), &mut Reader::default(), &[]);
    // Tags that play has added stay, and props keep their places for messages.
    let tags = present
        .tags
        .names()
        .iter()
        .filter(|tag| !before.tags.has(tag) || after.tags.has(tag))
        .chain(after.tags.names().iter().filter(|tag| !before.tags.has(tag)));
    merged.tags = Default::default();
    _ = merged.tags.read(&tags.cloned().collect::<Vec<_>>().write().into(), &mut Reader::default());
    let placed = |prop: &Entry| after.props().iter().find(|written| *written == prop).unwrap_or(prop).clone();
    merged.props = merged.props.map(|props| Rc::new(props.iter().map(placed).collect()));
    if before.position != after.position && !keeps_own {
        merged.look_at = after.look_at;
    } else if before.look_at.is_some() && after.look_at.is_none() && !keeps_own {
        merged.rotation = after.rotation;
    }
    merged
}

impl ScenePatch {
    pub fn between(stage: &Stage, library: &Library, scene: &Rc<Scene>) -> Self {
        let mut props = scene.props.clone();
        merge_entries(&mut props, &stage.start.props);
        let scene_props = changed_names(&stage.props(), &props);
        let swaps_scripts =
            !stage.scene.scripts.iter().map(|(name, _)| name).eq(scene.scripts.iter().map(|(name, _)| name));
        let touches_scripts = swaps_scripts || !scene_props.is_empty();
        let mut patch = Self {
            scene: scene.clone(),
            newer: FxHashMap::default(),
            scene_props,
            entity_props: BTreeSet::new(),
            swaps_scripts,
            touches_scripts,
        };
        patch.follow_all(&stage.scene.entities, &scene.entities);
        let origins = stage.world.entities().filter_map(|entity| stage.world.origin(entity));
        for origin in origins.chain(stage.world.pool_blueprints()) {
            if !patch.newer.contains_key(&Rc::as_ptr(origin))
                && let Some(newer) = newer_prefab(origin, &stage.library, library)
            {
                patch.follow(origin, &newer);
            }
        }
        patch
    }

    fn follow_all(&mut self, older: &[Rc<Blueprint>], newer: &[Rc<Blueprint>]) {
        for (new, old) in newer.iter().zip(pair(older, newer)) {
            match old {
                Some(at) => self.follow(&older[at], new),
                None => self.touches_scripts |= new.fields.script.is_some() || !new.children.is_empty(),
            }
        }
    }

    fn follow(&mut self, old: &Rc<Blueprint>, new: &Rc<Blueprint>) {
        let earlier = self.newer.insert(Rc::as_ptr(old), (old.clone(), new.clone()));
        if earlier.is_some_and(|(_, known)| Rc::ptr_eq(&known, new)) {
            return;
        }
        let props = changed_names(old.fields.props(), new.fields.props());
        self.touches_scripts |= !props.is_empty() || old.fields.script != new.fields.script;
        self.entity_props
            .extend(props.into_iter().filter(|_| old.fields.script == new.fields.script).map(String::from));
        self.follow_all(&old.children, &new.children);
    }

    pub fn changed_props(&self) -> BTreeSet<String> {
        self.scene_props.iter().map(Name::to_string).chain(self.entity_props.iter().cloned()).collect()
    }

    /// Returns the props that scripts must be given anew.
    pub fn apply(self, stage: &mut Stage) -> Result<Vec<NewProps>, Problems> {
        let before = std::mem::replace(&mut stage.scene, self.scene.clone());
        let settings = |scene: &Scene| scene.settings.write_with(&scene.environment);
        if settings(&before) != settings(&self.scene) {
            let merged = Node::from(merge(
                &settings(&before),
                &settings(&self.scene),
                &stage.settings.write_with(&stage.environment),
                false,
            ));
            (stage.settings, stage.environment) = Default::default();
            merged
                .entries()?
                .iter()
                .for_each(|entry| stage.settings.read_with(&mut stage.environment, entry, &mut Reader::default(), &[]));
        }
        let others: Vec<Entity> = stage.world.entities().collect();
        let mut applying = Applying {
            stage,
            done: FxHashSet::default(),
            new_props: vec![NewProps { entity: None, names: self.scene_props }],
        };
        let roots = std::mem::take(&mut applying.stage.roots).into_iter().map(Some).collect();
        applying.stage.roots = applying
            .siblings(None, roots, &before.entities, &self.scene.entities, false)?
            .into_iter()
            .flatten()
            .collect();
        for entity in others {
            let is_waiting = applying.stage.world.is_alive(entity) && !applying.done.contains(&entity);
            if let Some((old, new)) = applying
                .stage
                .world
                .origin(entity)
                .filter(|_| is_waiting)
                .and_then(|origin| self.newer.get(&Rc::as_ptr(origin)))
            {
                applying.entity(entity, old, new, true)?;
            }
        }
        applying.stage.world.update_pools(|old| self.newer.get(&Rc::as_ptr(old)).map_or(old, |(_, new)| new).clone());
        Ok(applying.new_props)
    }
}

/// The newer version of a prefab, or of a pool's fields that start from one.
fn newer_prefab(origin: &Rc<Blueprint>, before: &Library, after: &Library) -> Option<Rc<Blueprint>> {
    let name = Node::from(Value::Text(origin.prefab.clone()?));
    let (old, new) = (before.prefab(&name).ok()?, after.prefab(&name).ok()?);
    if Rc::ptr_eq(&old, origin) {
        return Some(new);
    }
    let has_own_children = !origin.children.iter().map(Rc::as_ptr).eq(old.children.iter().map(Rc::as_ptr));
    let tree = if has_own_children { origin } else { &new };
    Some(Rc::new(Blueprint {
        fields: merge_fields(&old.fields, &new.fields, &origin.fields, true),
        ..(**tree).clone()
    }))
}

struct Applying<'a> {
    stage: &'a mut Stage,
    done: FxHashSet<Entity>,
    new_props: Vec<NewProps>,
}

impl Applying<'_> {
    /// `living` is beside `older`, and the result beside `newer`.
    fn siblings(
        &mut self,
        parent: Option<Entity>,
        mut living: Vec<Option<Entity>>,
        older: &[Rc<Blueprint>],
        newer: &[Rc<Blueprint>],
        keeps_own: bool,
    ) -> Result<Vec<Option<Entity>>> {
        let mut result = Vec::new();
        for (new, old) in newer.iter().zip(pair(older, newer)) {
            let Some(at) = old else {
                result.push(Some(self.stage.spawn(new, Some(new), parent)?));
                continue;
            };
            let entity = living.get_mut(at).and_then(Option::take);
            if let Some(entity) = entity.filter(|entity| self.stage.world.is_alive(*entity)) {
                self.entity(entity, &older[at], new, keeps_own)?;
            }
            result.push(entity);
        }
        living.into_iter().flatten().for_each(|removed| self.stage.destroy(removed));
        Ok(result)
    }

    /// `keeps_own` is for an entity that a script spawned, whose own fields outrank its prefab's.
    fn entity(&mut self, entity: Entity, old: &Rc<Blueprint>, new: &Rc<Blueprint>, keeps_own: bool) -> Result<()> {
        self.done.insert(entity);
        self.stage.world.set_origin(entity, Some(new.clone()));
        if old.fields != new.fields {
            let present = self.stage.describe(entity);
            let changed =
                Blueprint { fields: merge_fields(&old.fields, &new.fields, &present, keeps_own), ..(**new).clone() };
            if self.stage.become_like(entity, &changed)? {
                self.new_props.push(NewProps {
                    entity: Some(entity),
                    names: changed_names(present.props(), changed.fields.props()),
                });
            }
            self.stage.world.jump(entity);
        }
        if !old.children.is_empty() || !new.children.is_empty() {
            let world = &self.stage.world;
            let mut by_origin: FxHashMap<Key, Entity> =
                world.children(entity).filter_map(|child| Some((Rc::as_ptr(world.origin(child)?), child))).collect();
            let living = old.children.iter().map(|child| by_origin.remove(&Rc::as_ptr(child))).collect();
            self.siblings(Some(entity), living, &old.children, &new.children, keeps_own)?;
        }
        Ok(())
    }
}
