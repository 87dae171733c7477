//! Spawning, changing and destroying, with every system kept in step.

use std::rc::Rc;

use super::Stage;
use crate::actions::{Ended, Outcome, RunId, Step};
use crate::animation::ClipOptions;
use crate::base::{Diagnostic, Entity, Name, Place, Problems, Result};
use crate::data::{Entry, Node, Value};
use crate::frame::Mesh;
use crate::scene::{Blueprint, Fields};

/// An entity's script, and the props that it was given.
#[derive(Clone)]
pub struct Attached {
    pub script: Name,
    pub props: Option<Rc<Vec<Entry>>>,
    /// Where the entity, and where its `script`, was written.
    pub place: Place,
    pub script_place: Place,
}

impl Attached {
    pub fn props(&self) -> &[Entry] {
        self.props.as_deref().map_or(&[], Vec::as_slice)
    }

    fn of(blueprint: &Blueprint) -> Option<Self> {
        let (script, props) = (blueprint.fields.script.clone()?, blueprint.fields.props.clone());
        Some(Self {
            script,
            props,
            place: blueprint.written.last().cloned().unwrap_or_default(),
            script_place: blueprint.script_place.clone(),
        })
    }
}

impl Stage {
    /// `origin` is the scene entry or prefab whose edits the entity follows.
    pub fn spawn(
        &mut self,
        blueprint: &Blueprint,
        origin: Option<&Rc<Blueprint>>,
        parent: Option<Entity>,
    ) -> Result<Entity> {
        let mut animated = false;
        let entity = self.world.spawn(blueprint, parent, &mut |entity, blueprint| {
            animated |= blueprint.fields.animation.is_some();
            if let Some(attached) = Attached::of(blueprint) {
                self.scripts.insert(entity.slot(), attached);
                self.starting.push(entity);
            }
        })?;
        self.world.set_origin(entity, origin.cloned());
        if animated && let Err(problem) = self.start_own_clips(entity) {
            self.destroy(entity);
            return Err(problem);
        }
        Ok(entity)
    }

    /// Spawns `base`, or the prefab that `fields` names, with `fields` laid over it.
    pub fn spawn_with(&mut self, base: Option<&Rc<Blueprint>>, fields: &Node) -> Result<Entity> {
        if let (Some(base), Value::Nil) = (base, &fields.value) {
            return self.spawn(base, Some(base), None);
        }
        let blueprint = self.library.blueprint(base.map(Rc::as_ref), fields)?;
        let prefab = fields.get("prefab").and_then(|name| self.library.prefab(name).ok());
        let parent = self.parent_in(fields)?.flatten();
        let entity = self.spawn(&blueprint, prefab.as_ref().or(base), parent);
        self.library.recycle(blueprint);
        entity
    }

    /// What `fields` says of the parent, if anything.
    fn parent_in(&self, fields: &Node) -> Result<Option<Option<Entity>>> {
        let Some(node) = fields.get("parent") else { return Ok(None) };
        match node.value {
            Value::Entity(parent) if self.world.is_alive(parent) => Ok(Some(Some(parent))),
            Value::Entity(_) => Err(Diagnostic::new("`parent` is an entity that has been destroyed")),
            Value::Bool(false) => Ok(Some(None)),
            _ => Err(node.expected("an entity as the `parent`")),
        }
    }

    /// Scripts that must end are added to `ending`, and the exits that they must hear to `reports`.
    pub fn destroy(&mut self, entity: Entity) {
        self.world.destroy(entity, &mut self.destroyed);
        for entity in self.destroyed.drain(..) {
            self.actions.end_all_on(entity, Outcome::Destroyed);
            self.physics.remove(entity, &mut self.reports);
            self.animations.remove(entity);
            if self.scripts.remove(entity.slot()).is_some() {
                self.ending.push(entity);
            }
        }
    }

    /// All its present fields, with the props that it was given.
    pub fn describe(&self, entity: Entity) -> Fields {
        let attached = self.scripts.get(entity.slot());
        let (script, props) =
            (attached.map(|attached| attached.script.clone()), attached.and_then(|attached| attached.props.clone()));
        Fields { script, props, ..self.world.describe(entity) }
    }

    /// Its name, or else the most telling thing about it.
    pub fn label(&self, entity: Entity) -> &str {
        let (world, slot) = (&self.world, entity.slot());
        let prefab = || world.origin(entity)?.prefab.as_deref()?.rsplit('/').next();
        let mesh = || match world.looks.get(slot)?.mesh.as_ref()? {
            Mesh::Primitive(primitive) => Some(primitive.name()),
            Mesh::Model(path) => path.rsplit('/').next(),
        };
        let kinds = [
            ("camera", world.cameras.get(slot).is_some()),
            ("light", world.lights.get(slot).is_some()),
            ("particles", world.emitters.get(slot).is_some()),
            ("collider", world.collider(entity).is_some()),
        ];
        let kind = || kinds.into_iter().find(|(_, is)| *is).map_or("entity", |(kind, _)| kind);
        let tag = || world.tags(entity).names().first().map(Name::as_str);
        world.name(entity).map(Name::as_str).or_else(prefab).or_else(tag).or_else(mesh).unwrap_or_else(kind)
    }

    /// Lays `fields` over a living entity. Nothing changes unless its own fields are all sound. Entities that keep
    /// their script and get new props are added to `new_props`, with just those props.
    pub fn set(&mut self, entity: Entity, fields: &Node, new_props: &mut Vec<(Entity, Node)>) -> Result<(), Problems> {
        let entries = fields.entries()?;
        if let Some(entry) = entries.iter().find(|entry| ["prefab", "remove"].contains(&entry.name())) {
            let problem = Diagnostic::new(format!("`{}` has no meaning for an entity that exists", entry.name()));
            return Err(problem.help("destroy it, and spawn another").into());
        }
        let mut present = Blueprint { fields: self.describe(entity), ..Blueprint::default() };
        if fields.get("script").is_some_and(|script| script.text().ok() != present.fields.script.as_ref()) {
            present.fields.props = None;
        }
        let children = fields.get("children").map_or(Ok(&[][..]), Node::items)?;
        let without_children = fields.get("children").map(|_| {
            Node::from(Value::Map(entries.iter().filter(|entry| entry.name() != "children").cloned().collect()))
        });
        let own = without_children.as_ref().unwrap_or(fields);
        let mut changed = self.library.blueprint(Some(&present), own)?;
        if let Some(parent) = self.parent_in(fields)? {
            // A new parent rewrites the transform, so the fields are laid again over that.
            self.world.set_parent(entity, parent)?;
            present.fields = Fields { props: present.fields.props.take(), ..self.describe(entity) };
            changed = self.library.blueprint(Some(&present), own)?;
        }
        if self.become_like(entity, &changed)? {
            new_props.extend(fields.get("props").map(|props| (entity, props.clone())));
        }
        children.iter().try_for_each(|child| self.set_child(entity, child, new_props))
    }

    /// Changes or removes the child that `fields` names, or adds one.
    fn set_child(
        &mut self,
        parent: Entity,
        fields: &Node,
        new_props: &mut Vec<(Entity, Node)>,
    ) -> Result<(), Problems> {
        let name = fields.get("name").and_then(|name| name.text().ok());
        let known =
            name.and_then(|name| self.world.children(parent).find(|child| self.world.name(*child) == Some(name)));
        let removes = fields.get("remove").is_some_and(|remove| remove.value == Value::Bool(true));
        match known {
            Some(child) if removes => self.destroy(child),
            Some(child) => self.set(child, fields, new_props)?,
            None => _ = self.spawn(&self.library.blueprint(None, fields)?, None, Some(parent))?,
        }
        Ok(())
    }

    /// Gives an entity the blueprint's own fields. Returns whether it has a script and keeps it.
    pub fn become_like(&mut self, entity: Entity, blueprint: &Blueprint) -> Result<bool> {
        let clip_of =
            |stage: &Self| stage.world.looks.get(entity.slot()).map(|look| (look.mesh.clone(), look.animation.clone()));
        let (clip_before, script_before) = (clip_of(self), self.scripts.remove(entity.slot()));
        self.world.apply(entity, &blueprint.fields);
        self.scripts.set(entity.slot(), Attached::of(blueprint));
        let keeps_script = script_before.as_ref().map(|before| &before.script) == blueprint.fields.script.as_ref();
        if !keeps_script {
            self.ending.extend(script_before.as_ref().map(|_| entity));
            self.starting.extend(blueprint.fields.script.as_ref().map(|_| entity));
        }
        if clip_of(self) != clip_before {
            self.animations.remove(entity);
            self.start_own_clip(entity)?;
        }
        Ok(keeps_script && script_before.is_some())
    }

    fn start_own_clips(&mut self, root: Entity) -> Result<()> {
        let tree: Vec<Entity> = self.world.subtree(root).map(|(entity, _)| entity).collect();
        tree.into_iter().try_for_each(|entity| self.start_own_clip(entity))
    }

    fn start_own_clip(&mut self, entity: Entity) -> Result<()> {
        let Some(clip) = self.world.looks.get(entity.slot()).and_then(|look| look.animation.clone()) else {
            return Ok(());
        };
        let place = self.world.origin(entity).and_then(|origin| origin.written.last().cloned()).unwrap_or_default();
        self.play_clip(entity, &clip, &ClipOptions::default()).map(drop).map_err(|problem| problem.at(&place))
    }

    fn play_clip(&mut self, entity: Entity, clip: &Name, options: &ClipOptions) -> Result<f64> {
        let Some(Mesh::Model(path)) = self.world.looks.get(entity.slot()).and_then(|look| look.mesh.as_ref()) else {
            return Err(Diagnostic::new("this entity has no model to animate")
                .help("set its `mesh` to a glTF file that has clips"));
        };
        self.animations.play(entity, &*self.library.assets.model(path)?, clip, options, self.clock.now())
    }

    /// Plays a clip, as a run that ends with it.
    pub fn animate(&mut self, entity: Entity, clip: &Name, options: &ClipOptions) -> Result<RunId> {
        let seconds = self.play_clip(entity, clip, options)?;
        // So that `get("animation")` names the clip that plays, and `set` can go back to the first.
        if let Some(look) = self.world.looks.get_mut(entity.slot()) {
            look.animation = Some(clip.clone());
        }
        self.actions.start(entity, &[Step::clip(seconds)])
    }

    pub fn set_run_speed(&mut self, id: RunId, speed: f64) {
        if let Some(entity) = self.actions.set_speed(id, speed) {
            self.animations.set_speed(entity, speed, self.clock.now());
        }
    }

    pub fn next_ended_run(&mut self) -> Option<Ended> {
        let ended = self.actions.next_ended()?;
        match ended.outcome {
            Outcome::Cancelled if ended.was_clip => self.animations.set_speed(ended.entity, 0.0, self.clock.now()),
            Outcome::Finished if ended.was_clip => self.animations.hold_last_pose(ended.entity),
            _ => {}
        }
        Some(ended)
    }
}
