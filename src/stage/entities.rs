//! Spawns and destroys entities, and keeps scripts, actions, physics and animation in step with the world.

use std::rc::Rc;

use glam::Vec3;

use super::Stage;
use crate::actions::Outcome;
use crate::base::{Diagnostic, Entity, Name, Place, Random, Result, impl_state};
use crate::data::{Entry, Node, Value};
use crate::frame::Mesh;
use crate::scene::Blueprint;

/// The script that is attached to an entity, and the props that it was given.
#[derive(Clone)]
pub struct AttachedScript {
    /// The script's name.
    pub script: Name,
    pub props: Option<Rc<Vec<Entry>>>,
    /// The place in the files where the entity is declared.
    pub place: Place,
    /// The place of the entity's `script` field.
    pub script_place: Place,
    /// The entity's position, and the state of the random numbers, as it was spawned. A live edit needs them to run the
    /// script's `init` again.
    pub birth: Option<(Vec3, Random)>,
}

impl_state!(AttachedScript { script, props, place, script_place, birth });

impl AttachedScript {
    /// Returns the props, or an empty list if none were given.
    pub fn props(&self) -> &[Entry] {
        match &self.props {
            Some(props) => props,
            None => &[],
        }
    }

    /// Returns the script of a blueprint's own entity, if it has one.
    pub(super) fn from_blueprint(blueprint: &Blueprint) -> Option<Self> {
        let script = blueprint.fields.script.clone()?;
        Some(Self {
            script,
            props: blueprint.fields.props.clone(),
            place: place_of(blueprint),
            script_place: blueprint.script_place.clone(),
            birth: None,
        })
    }
}

/// Returns the place in the files where an entity is declared. For an instance of a prefab, that is the instance and
/// not the prefab.
pub(super) fn place_of(blueprint: &Blueprint) -> Place {
    blueprint.places.last().cloned().unwrap_or_default()
}

/// What a script's table of fields says about an entity's parent.
pub(super) enum ParentField {
    /// The table has no `parent`.
    Absent,
    /// The table gives a living entity, or `false` for no parent.
    Given(Option<Entity>),
}

impl Stage {
    /// Spawns an entity and its descendants, starts their default animation clips, and queues their scripts in
    /// `starting`. If it fails, none of them is left alive.
    ///
    /// `origin` is the scene entry or prefab that the entity comes from. Live edits to the origin are applied to the
    /// entity.
    pub fn spawn(
        &mut self,
        blueprint: &Blueprint,
        origin: Option<&Rc<Blueprint>>,
        parent: Option<Entity>,
    ) -> Result<Entity> {
        let mut any_animated = false;
        let root = self.world.spawn(blueprint, parent, &mut |entity, blueprint| {
            any_animated |= blueprint.fields.animation.is_some();
            if let Some(attached) = AttachedScript::from_blueprint(blueprint) {
                let birth = Some((blueprint.fields.position, self.random.clone()));
                self.scripts.insert(entity.slot(), AttachedScript { birth, ..attached });
                self.starting.push(entity);
            }
        })?;
        self.world.set_origin(root, origin.cloned());

        if any_animated && let Err(problem) = self.start_default_clips(root) {
            self.destroy(root);
            return Err(problem);
        }
        Ok(root)
    }

    /// Sets an entity's position and the random numbers back to what they were at its spawn. Returns its script.
    pub fn return_to_birth(&mut self, entity: Entity) -> Option<Name> {
        let attached = self.scripts.get(entity.slot()).filter(|_| self.world.is_alive(entity))?;
        if let Some((position, random)) = &attached.birth {
            self.world.set_position(entity, *position);
            self.random = random.clone();
        }
        Some(attached.script.clone())
    }

    /// Spawns an entity from a script's table of `fields`. The table overrides the prefab that it names, or else
    /// `base`.
    pub fn spawn_with(&mut self, base: Option<&Rc<Blueprint>>, fields: &Node) -> Result<Entity> {
        // With nothing to override, as when a pool spawns, no new blueprint is needed.
        if let Some(base) = base
            && matches!(fields.value, Value::Nil)
        {
            let parent = None;
            return self.spawn(base, Some(base), parent);
        }

        let blueprint = self.library.blueprint(base.map(Rc::as_ref), fields)?;
        let prefab = fields.get("prefab").and_then(|name| self.library.prefab(name).ok());
        let origin = prefab.as_ref().or(base);
        let parent = match self.read_parent(fields)? {
            ParentField::Absent => None,
            ParentField::Given(parent) => parent,
        };

        let spawned = self.spawn(&blueprint, origin, parent);
        self.library.recycle(blueprint);
        spawned
    }

    /// Reads `parent` from a script's table of fields. Fails unless it is absent, `false` or a living entity.
    pub(super) fn read_parent(&self, fields: &Node) -> Result<ParentField> {
        let Some(node) = fields.get("parent") else { return Ok(ParentField::Absent) };
        match node.value {
            Value::Entity(parent) if self.world.is_alive(parent) => Ok(ParentField::Given(Some(parent))),
            Value::Entity(_) => Err(Diagnostic::new("`parent` is an entity that has been destroyed")),
            Value::Bool(false) => Ok(ParentField::Given(None)),
            _ => Err(node.expected("an entity as the `parent`")),
        }
    }

    /// Destroys an entity and its descendants, and ends their actions. Their scripts are queued in `ending`, and their
    /// exits from triggers in `reports`.
    pub fn destroy(&mut self, root: Entity) {
        self.world.destroy(root, &mut self.just_destroyed);
        for entity in self.just_destroyed.drain(..) {
            self.actions.end_all_on(entity, Outcome::Destroyed);
            self.physics.remove(entity, &mut self.reports);
            self.animations.remove(entity);
            if self.scripts.remove(entity.slot()).is_some() {
                self.ending.push(entity);
            }
        }
    }

    /// Returns a short label for an entity, to show to a person. It is the first that the entity has of these: a name,
    /// a prefab, a tag, a mesh, or some other component.
    pub fn label(&self, entity: Entity) -> &str {
        if let Some(name) = self.world.name(entity) {
            return name;
        }
        if let Some(origin) = self.world.origin(entity)
            && let Some(prefab) = &origin.prefab
        {
            return file_name(prefab);
        }
        if let Some(tag) = self.world.tags(entity).names().first() {
            return tag;
        }
        match self.mesh_of(entity) {
            Some(Mesh::Primitive(primitive)) => primitive.name(),
            Some(Mesh::Model(path)) => file_name(path),
            None => self.component_label(entity),
        }
    }

    fn component_label(&self, entity: Entity) -> &'static str {
        let slot = entity.slot();
        if self.world.cameras.get(slot).is_some() {
            "camera"
        } else if self.world.lights.get(slot).is_some() {
            "light"
        } else if self.world.emitters.get(slot).is_some() {
            "particles"
        } else if self.world.collider(entity).is_some() {
            "collider"
        } else {
            "entity"
        }
    }

    pub(super) fn mesh_of(&self, entity: Entity) -> Option<&Mesh> {
        self.world.looks.get(entity.slot())?.mesh.as_ref()
    }
}

/// Returns the part of a path after its last `/`.
fn file_name(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some((_, name)) => name,
        None => path,
    }
}
