//! Lays an edit to a scene or a prefab over the living entities: only the fields and entities that it touched.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::merge::{changed_names, merge, merge_fields, pair};
use super::start::changes_member;
use crate::base::{Entity, Name, Problems, Result, limits};
use crate::data::{Node, Reader, merge_entries};
use crate::scene::{Blueprint, Library, Scene};
use crate::script::{NewProps, Trace};
use crate::stage::Stage;

type Key = *const Blueprint;

pub struct ScenePatch {
    scene: Rc<Scene>,
    /// The newer version of each blueprint that has one. The older is held, so that its address stays its own.
    newer: FxHashMap<Key, (Rc<Blueprint>, Rc<Blueprint>)>,
    scene_props: Vec<Name>,
    entity_props: BTreeSet<String>,
    /// The tags and the names for which a search would now find other entities.
    regrouped: BTreeSet<Name>,
    new_names: BTreeSet<Name>,
    pub swaps_scripts: bool,
    pub touches_scripts: bool,
}

impl ScenePatch {
    pub fn between(stage: &Stage, library: &Library, scene: &Rc<Scene>) -> Self {
        let mut props = scene.props.clone();
        merge_entries(&mut props, &stage.start.props);
        let scene_props = changed_names(&stage.props(), &props);
        let swaps_scripts =
            !stage.scene.scripts.iter().map(|script| &script.name).eq(scene.scripts.iter().map(|script| &script.name));
        let touches_scripts = swaps_scripts || !scene_props.is_empty();
        let mut patch = Self {
            scene: scene.clone(),
            newer: FxHashMap::default(),
            scene_props,
            entity_props: BTreeSet::new(),
            regrouped: BTreeSet::new(),
            new_names: BTreeSet::new(),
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
        let mut removed: Vec<Option<&Rc<Blueprint>>> = older.iter().map(Some).collect();
        for (new, old) in newer.iter().zip(pair(older, newer)) {
            match old.and_then(|at| removed[at].take()) {
                Some(old) => self.follow(old, new),
                None => {
                    self.touches_scripts |= new.fields.script.is_some() || !new.children.is_empty();
                    self.note_labels(new, true);
                }
            }
        }
        removed.into_iter().flatten().for_each(|old| self.note_labels(old, false));
    }

    /// Of an entity that comes or goes, with all below it.
    fn note_labels(&mut self, root: &Rc<Blueprint>, is_new: bool) {
        for entity in Blueprint::with_descendants(std::slice::from_ref(root)) {
            self.regrouped.extend(entity.fields.tags.names().iter().cloned());
            self.new_names.extend(entity.fields.name.clone().filter(|_| is_new));
        }
    }

    fn follow(&mut self, old: &Rc<Blueprint>, new: &Rc<Blueprint>) {
        let earlier = self.newer.insert(Rc::as_ptr(old), (old.clone(), new.clone()));
        if earlier.is_some_and(|(_, known)| Rc::ptr_eq(&known, new)) {
            return;
        }
        let tags = old.fields.tags.names().iter().chain(new.fields.tags.names());
        self.regrouped.extend(tags.filter(|tag| old.fields.tags.has(tag) != new.fields.tags.has(tag)).cloned());
        self.new_names.extend(new.fields.name.clone().filter(|_| old.fields.name != new.fields.name));
        let props = changed_names(old.fields.props(), new.fields.props());
        self.touches_scripts |= !props.is_empty() || old.fields.script != new.fields.script;
        self.entity_props
            .extend(props.into_iter().filter(|_| old.fields.script == new.fields.script).map(String::from));
        self.follow_all(&old.children, &new.children);
    }

    pub fn changed_props(&self) -> BTreeSet<String> {
        self.scene_props.iter().map(Name::to_string).chain(self.entity_props.iter().cloned()).collect()
    }

    /// What scripts looked at as the scene started, and would now find otherwise. `init_reads` gives what the text
    /// of a script's `init` reads of its own entity, which holds for an entity that came later too.
    pub fn read_at_start<'a>(
        &self,
        stage: &Stage,
        trace: impl Fn() -> &'a Trace,
        mut init_reads: impl FnMut(&str) -> Option<BTreeSet<String>>,
    ) -> Vec<String> {
        if stage.scene.scripts.is_empty() && stage.scripts.is_empty() {
            return Vec::new();
        }
        let tags = self.regrouped.iter().filter(|tag| trace().tags.contains(tag.as_str()));
        let names = self.new_names.iter().filter(|name| trace().names.contains(name.as_str()));
        let mut read: Vec<String> = tags.map(|tag| format!("the tag {tag:?}")).collect();
        read.extend(names.map(|name| format!("the name {name:?}")));
        let [before, after] =
            [&stage.scene, &self.scene].map(|scene| Node::from(scene.settings.write_with(&scene.environment)));
        let settings = changed_names(before.entries().unwrap_or_default(), after.entries().unwrap_or_default());
        read.extend(
            settings.iter().filter(|name| trace().settings.contains(name.as_str())).map(|name| format!("`{name}`")),
        );
        let mut by_script = FxHashMap::default();
        for entity in stage.world.entities() {
            let versions = stage.world.origin(entity).and_then(|origin| self.newer.get(&Rc::as_ptr(origin)));
            let is_edited = |(old, new): &&(Rc<Blueprint>, Rc<Blueprint>)| {
                old.fields != new.fields || old.descendants != new.descendants
            };
            let Some((old, new)) = versions.filter(is_edited).filter(|_| read.len() < limits::PROBLEMS) else {
                continue;
            };
            let own = stage.scripts.get(entity.slot()).and_then(|attached| {
                by_script.entry(&attached.script).or_insert_with(|| init_reads(&attached.script)).as_ref()
            });
            let members = [trace().members.get(&entity.id()), own].into_iter().flatten().flatten();
            let changed = members.filter(|member| changes_member(old, new, member));
            read.extend(changed.map(|member| format!("`{}.{member}`", stage.label(entity))));
        }
        read.dedup();
        read.into_iter().map(|what| format!("what `init` made of {what}")).collect()
    }

    /// Returns the props that scripts must be given anew.
    pub fn apply(self, stage: &mut Stage) -> Result<Vec<NewProps>, Problems> {
        let before = std::mem::replace(&mut stage.scene, self.scene.clone());
        apply_settings(stage, &before, &self.scene)?;
        let others: Vec<Entity> = stage.world.entities().collect();
        let mut applying = Applying {
            stage,
            done: FxHashSet::default(),
            new_props: vec![NewProps { entity: None, names: self.scene_props }],
        };
        let roots = std::mem::take(&mut applying.stage.roots).into_iter().map(Some).collect();
        let roots = applying.siblings(None, roots, &before.entities, &self.scene.entities, false)?;
        applying.stage.roots = roots.into_iter().flatten().collect();
        for entity in others {
            let world = &applying.stage.world;
            if world.is_alive(entity)
                && !applying.done.contains(&entity)
                && let Some((old, new)) = world.origin(entity).and_then(|origin| self.newer.get(&Rc::as_ptr(origin)))
            {
                applying.entity(entity, old, new, true)?;
            }
        }
        applying.stage.world.update_pools(|old| self.newer.get(&Rc::as_ptr(old)).map_or(old, |(_, new)| new).clone());
        Ok(applying.new_props)
    }
}

/// Changes the settings that the edit changed, and leaves those that play has.
fn apply_settings(stage: &mut Stage, before: &Scene, after: &Scene) -> Result<()> {
    let [before, after] = [before, after].map(|scene| scene.settings.write_with(&scene.environment));
    if before == after {
        return Ok(());
    }
    let merged = Node::from(merge(&before, &after, &stage.settings.write_with(&stage.environment), false));
    (stage.settings, stage.environment) = Default::default();
    for entry in merged.entries()? {
        stage.settings.read_with(&mut stage.environment, entry, &mut Reader::default(), &[]);
    }
    Ok(())
}

/// The newer version of a prefab, or of a pool's fields that start from one.
fn newer_prefab(origin: &Rc<Blueprint>, before: &Library, after: &Library) -> Option<Rc<Blueprint>> {
    let name = origin.prefab.as_ref()?;
    let (old, new) = (before.prefab_named(name).ok()?, after.prefab_named(name).ok()?);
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
            if self.stage.apply_blueprint(entity, &changed)? {
                self.new_props.push(NewProps {
                    entity: Some(entity),
                    names: changed_names(present.props(), changed.fields.props()),
                });
            }
            self.stage.world.mark_teleported(entity);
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
