//! Carries out a designer's edits, and leads from an entity to its entry in the scene and back.

use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHasher};

use super::Runtime;
use crate::base::{Diagnostic, Entity, Result};
use crate::data::{Entry, Node, Value};
use crate::input::{Address, Deed, Step, Target};
use crate::scene::edit::address::{find, step_to};
use crate::scene::edit::{Part, Slot, blueprint_of, sheet};
use crate::scene::{Blueprint, Library, Scene, Tags};
use crate::stage::Stage;
use crate::world::World;

/// What a designer has done to the scene in play.
#[derive(Default)]
pub(super) struct Authored {
    /// Of the last edit to the level that it has had.
    pub serial: u64,
    added: FxHashMap<u64, (Entity, Rc<Blueprint>)>,
    pub era: Era,
}

/// Two runs of a scene give their entities the same ids if they begin with the same files and seed.
#[derive(Clone, Debug, Default)]
pub struct Era(Weak<Library>, u64);

impl PartialEq for Era {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0) && self.1 == other.1
    }
}

impl Authored {
    pub fn has_added(&self, entity: Entity) -> bool {
        self.added.values().any(|(added, _)| *added == entity)
    }

    pub fn beginning(stage: &Stage) -> Self {
        Self { era: Era(Rc::downgrade(&stage.library), stage.start.seed), ..Self::default() }
    }
}

pub(super) fn gone() -> Diagnostic {
    Diagnostic::new("that entity does not exist at this moment")
}

fn look_of(world: &World, entity: Entity) -> u64 {
    let mut hasher = FxHasher::default();
    (world.name(entity), world.tags(entity).names(), world.origin(entity).map(|origin| &origin.prefab))
        .hash(&mut hasher);
    hasher.finish()
}

/// Oldest first.
fn lookalikes(world: &World, look: u64) -> Vec<Entity> {
    let mut entities: Vec<Entity> = world.entities().filter(|entity| look_of(world, *entity) == look).collect();
    entities.sort_by_key(|entity| world.serial(*entity));
    entities
}

/// An edit to a prefab replaces the blueprints of an unsaved instance's children, and then the name has to do.
fn is_made_from(world: &World, entity: Entity, blueprint: &Rc<Blueprint>, by_name: bool) -> bool {
    let has_name = |origin: &Blueprint| origin.fields.name.is_some() && origin.fields.name == blueprint.fields.name;
    world.origin(entity).is_some_and(|origin| Rc::ptr_eq(origin, blueprint) || by_name && has_name(origin))
}

impl Runtime {
    /// None for an entity that a script made, or took from its parent.
    pub fn address_of(&self, entity: Entity) -> Option<Address> {
        let stage = self.stage();
        let added =
            self.authored.added.iter().find(|(_, (added, _))| *added == entity).map(|(key, _)| Step::Added(*key));
        let index = stage.roots.iter().position(|root| *root == entity).filter(|at| *at < stage.scene.entities.len());
        let (mut address, step) = match (index, stage.world.parent(entity), added) {
            (Some(index), ..) => (Vec::new(), step_to(&stage.scene.entities, index)),
            (_, parent, Some(step)) => (parent.and_then(|parent| self.address_of(parent)).unwrap_or_default(), step),
            (_, parent, None) => {
                let address = self.address_of(parent?)?;
                let (list, by_name) =
                    (self.placed(&address)?.1, address.iter().any(|step| matches!(step, Step::Added(_))));
                let index =
                    list.children.iter().position(|child| is_made_from(&stage.world, entity, child, by_name))?;
                (address, step_to(&list.children, index))
            }
        };
        address.push(step);
        Some(address)
    }

    /// The entity at an address, if it is alive, and what it was made from.
    pub(super) fn placed(&self, address: &[Step]) -> Option<(Option<Entity>, Rc<Blueprint>)> {
        let (stage, (last, above)) = (self.stage(), address.split_last()?);
        let (entity, blueprint) = match last {
            Step::Added(key) => self.authored.added.get(key).map(|(entity, made)| (Some(*entity), made.clone()))?,
            Step::Written(sibling) if above.is_empty() => {
                let index = find(&stage.scene.entities, sibling)?;
                (stage.roots.get(index).copied(), stage.scene.entities[index].clone())
            }
            Step::Written(sibling) => {
                let (parent, list) = self.placed(above)?;
                let blueprint = list.children[find(&list.children, sibling)?].clone();
                let by_name = above.iter().any(|step| matches!(step, Step::Added(_)));
                let mut children = parent.into_iter().flat_map(|parent| stage.world.children(parent));
                (children.find(|child| is_made_from(&stage.world, *child, &blueprint, by_name)), blueprint)
            }
        };
        Some((entity.filter(|entity| stage.world.is_alive(*entity)), blueprint))
    }

    pub(super) fn target_of_spawned(&self, entity: Entity) -> Target {
        let world = &self.stage().world;
        let look = look_of(world, entity);
        Target::Spawned { look, rank: lookalikes(world, look).iter().take_while(|other| **other != entity).count() }
    }

    /// None is the scene.
    fn entity_at(&self, target: &Target) -> Result<Option<Entity>> {
        match target {
            Target::Placed(address) if address.is_empty() => return Ok(None),
            Target::Placed(address) => self.placed(address).and_then(|(entity, _)| entity),
            Target::Spawned { look, rank } => lookalikes(&self.stage().world, *look).get(*rank).copied(),
        }
        .map(Some)
        .ok_or_else(gone)
    }

    /// What the files give a field, in the parts that `like` has. None for an entity that is in no file.
    pub(super) fn written(&self, target: &Target, path: &[String], like: &Value) -> Option<String> {
        let Target::Placed(address) = target else { return None };
        let scene = self.stage().scene.clone();
        let written = match address.last() {
            None => sheet::of_scene(&scene.settings, &scene.environment, &scene.props),
            Some(Step::Written(_)) => sheet::of_entity(&self.placed(address)?.1.fields),
            Some(Step::Added(_)) => return None,
        };
        Some(sheet::masked(sheet::at(&written, path), like).to_string())
    }

    /// The present fields of an entity, or with None of the scene. Props are as they were given.
    pub(super) fn sheet(&self, entity: Option<Entity>) -> Value {
        let stage = self.stage();
        match entity {
            Some(entity) => sheet::of_entity(&stage.describe(entity)),
            None => sheet::of_scene(&stage.settings, &stage.environment, &stage.props()),
        }
    }

    /// An edit to the level has a `serial` above 0, and happens once however often it is recorded.
    pub(super) fn author(&mut self, serial: u64, target: &Target, deed: &Deed) -> Result<()> {
        if (1..=self.authored.serial).contains(&serial) {
            return Ok(());
        }
        self.authored.serial = self.authored.serial.max(serial);
        let mut new_props = Vec::new();
        match (deed, target) {
            (Deed::Set { path, value, over }, _) => {
                let (entity, value) = (self.entity_at(target)?, sheet::typed(value)?);
                if over.is_none() || *over == self.written(target, path, &value) {
                    self.set_field(entity, path, &value, &mut new_props)?;
                }
            }
            (Deed::Add(text), Target::Placed(address)) => self.add(address, text)?,
            (Deed::Add(text) | Deed::Spawn(text), _) => _ = self.spawn_text(self.entity_at(target)?, text)?,
            (Deed::Remove, _) => {
                self.entity_at(target)?.into_iter().for_each(|entity| self.stage_mut().destroy(entity))
            }
        }
        self.vm.settle(new_props)
    }

    fn spawn_text(&self, parent: Option<Entity>, text: &str) -> Result<(Entity, Rc<Blueprint>)> {
        let library = self.stage().library.clone();
        let blueprint = blueprint_of(&library, text)?;
        let prefab = blueprint.prefab.as_ref().and_then(|name| library.prefab_named(name).ok());
        Ok((self.stage_mut().spawn(&blueprint, prefab.as_ref(), parent)?, blueprint))
    }

    fn add(&mut self, address: &[Step], text: &str) -> Result<()> {
        let (last, above) = address.split_last().ok_or_else(gone)?;
        let parent = self.entity_at(&Target::Placed(above.into()))?;
        match (last, self.placed(address)) {
            (_, Some((Some(_), _))) => {}
            (Step::Added(key), _) => {
                let added = self.spawn_text(parent, text)?;
                self.authored.added.insert(*key, added);
            }
            (Step::Written(sibling), placed) => {
                let (blueprint, mut stage) = (placed.ok_or_else(gone)?.1, self.stage_mut());
                let entity = stage.spawn(&blueprint, Some(&blueprint), parent)?;
                let index = find(&stage.scene.entities, sibling).filter(|_| above.is_empty());
                index.and_then(|index| stage.roots.get_mut(index)).into_iter().for_each(|root| *root = entity);
            }
        }
        Ok(())
    }

    fn set_field(
        &self,
        entity: Option<Entity>,
        path: &[String],
        value: &Value,
        new_props: &mut Vec<(Entity, Node)>,
    ) -> Result<()> {
        let key = path.first().map_or("", String::as_str);
        let changed = sheet::with(&self.sheet(entity), entity.is_none(), path, value)?;
        // Taking a prop away leaves the script's `self` as it is.
        let is_prop = key == "props" && *value != Value::Nil;
        let prop = path.get(1).filter(|_| is_prop).map(|name| vec![Entry::new(name, value.clone())]);
        let Some(entity) = entity else { return self.set_scene_field(changed, prop) };

        let mut stage = self.stage_mut();
        let mut present = Blueprint { fields: stage.describe(entity), ..Blueprint::default() };
        // These would merge with what it has, and here they replace it.
        match key {
            "tags" => present.fields.tags = Tags::default(),
            "material" => present.fields.material = None,
            "props" => present.fields.props = None,
            _ => {}
        }
        let fields = Node::from(Value::Map(vec![Entry::new(key, sheet::at(&changed, &[key]).clone())]));
        let blueprint = stage.library.blueprint(Some(&present), &fields)?;
        if stage.become_like(entity, &blueprint)? && is_prop {
            new_props.push((entity, prop.map_or(value.clone(), Value::Map).into()));
        }
        if ["position", "rotation", "look_at", "scale"].contains(&key) {
            stage.world.jump(entity);
        }
        Ok(())
    }

    fn set_scene_field(&self, changed: Value, prop: Option<Vec<Entry>>) -> Result<()> {
        let (settings, environment, _) = sheet::read_scene(&[changed.into()])?;
        let mut stage = self.stage_mut();
        (stage.settings, stage.environment) = (settings, environment);
        let Some(prop) = prop else { return Ok(()) };
        // The kernel reads the scene's props from here. A restart must not take the edit for one of them.
        let (name, given) = (prop[0].name().to_owned(), std::mem::replace(&mut stage.start.props, prop));
        drop(stage);
        let result = self.vm.renew_scene_prop(&name);
        self.stage_mut().start.props = given;
        result
    }

    /// Takes a scene that a draft was saved as for the one in play, with no change to any entity.
    pub(super) fn adopt(&mut self, draft: &Part, scene: Rc<Scene>) {
        let (mut stage, added) = (self.vm.stage_mut(), &mut self.authored.added);
        let Stage { world, roots, .. } = &mut *stage;
        let mut renewed = Vec::new();
        for ((slot, old, part), new) in draft.children().zip(&scene.entities) {
            let entity = match slot {
                Slot::Written(index) => roots.get(index).copied(),
                Slot::Added(key) => added.remove(&key).map(|(entity, _)| entity),
            };
            renewed.push(entity.unwrap_or(Entity(u64::MAX)));
            entity.into_iter().for_each(|entity| relink(world, added, entity, (old, part), new));
        }
        (stage.roots, stage.scene) = (renewed, scene);
    }
}

fn relink(
    world: &mut World,
    added: &mut FxHashMap<u64, (Entity, Rc<Blueprint>)>,
    entity: Entity,
    (old, part): (&Rc<Blueprint>, Option<&Part>),
    new: &Rc<Blueprint>,
) {
    if !world.is_alive(entity) {
        return;
    }
    world.set_origin(entity, Some(new.clone()));
    // An added entity's blueprint was read more than once, so its children are known by their brackets.
    let key = |blueprint: &Blueprint| {
        blueprint.written.last().and_then(|place| Some((place.source()?.path.clone(), place.span().start)))
    };
    let living: FxHashMap<_, _> =
        world.children(entity).filter_map(|child| Some((key(world.origin(child)?), child))).collect();
    let unchanged = || old.children.iter().map(|child| (Slot::Written(0), child, None)).collect();
    let children: Vec<_> = part.map_or_else(unchanged, |part| part.children().collect());
    for ((slot, old, part), new) in children.into_iter().zip(&new.children) {
        let child = match slot {
            Slot::Written(_) => living.get(&key(old)).copied(),
            Slot::Added(key) => added.remove(&key).map(|(child, _)| child),
        };
        child.into_iter().for_each(|child| relink(world, added, child, (old, part), new));
    }
}
