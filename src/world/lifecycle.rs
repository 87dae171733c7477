//! Spawning and destroying entities, and reusing their slots.
//!
//! These methods change only the world. `Stage::spawn` and `Stage::destroy` wrap them, and keep scripts, actions and
//! physics in step.

use glam::{Quat, Vec3};

use super::hierarchy::Links;
use super::transform::LocalTransform;
use super::{Look, Metadata, World, flag, orientation_of};
use crate::base::{Color, Diagnostic, Entity, Result, limits};
use crate::scene::{Blueprint, Fields};

impl World {
    /// Creates an entity and its descendants, and returns the entity. `on_created` is called for each of them, parents
    /// first. If a limit would be passed, nothing is created.
    pub fn spawn(
        &mut self,
        blueprint: &Blueprint,
        parent: Option<Entity>,
        on_created: &mut impl FnMut(Entity, &Blueprint),
    ) -> Result<Entity> {
        self.check_entity_limit(blueprint.descendants + 1)?;
        self.check_data_limit()?;
        if let Some(parent) = parent {
            self.check_depth(parent, blueprint.height)?;
        }
        Ok(self.spawn_tree(blueprint, parent, on_created))
    }

    /// Fails if `additional` more entities would pass the limit. Destroyed entities count until they are recycled.
    pub(super) fn check_entity_limit(&self, additional: usize) -> Result<()> {
        let slots_in_use = self.live_count + self.destroyed.len();
        if slots_in_use.saturating_add(additional) > limits::ENTITIES {
            let problem = Diagnostic::new(format!("this is past the limit of {} entities", limits::ENTITIES));
            return Err(problem.help("destroy entities that are no longer needed"));
        }
        Ok(())
    }

    fn spawn_tree(
        &mut self,
        blueprint: &Blueprint,
        parent: Option<Entity>,
        on_created: &mut impl FnMut(Entity, &Blueprint),
    ) -> Entity {
        let entity = self.create_entity(&blueprint.fields);
        if let Some(parent) = parent {
            self.attach(entity, parent);
        }
        self.set_components(entity, &blueprint.fields);
        on_created(entity, blueprint);

        for child_blueprint in &blueprint.children {
            let child = self.spawn_tree(child_blueprint, Some(entity), on_created);
            self.set_origin(child, Some(child_blueprint.clone()));
        }
        entity
    }

    /// Creates an entity with no relatives and no optional components. Nothing is left of its slot's last owner.
    fn create_entity(&mut self, fields: &Fields) -> Entity {
        let slot = match self.free_slots.pop() {
            Some(slot) => slot as usize,
            None => self.add_slot(),
        };
        let entity = self.handles[slot].next_generation();
        self.handles[slot] = entity;
        self.last_serial += 1;
        self.live_count += 1;

        let transform = LocalTransform {
            position: fields.position,
            orientation: orientation_of(fields.rotation),
            scale: fields.scale.0,
        };
        self.positions[slot] = transform.position;
        self.rotations[slot] = fields.rotation;
        self.orientations[slot] = transform.orientation;
        self.scales[slot] = transform.scale;
        self.previous.set(slot, transform);

        self.flags[slot] = if fields.visible { flag::ALIVE } else { flag::ALIVE | flag::HIDDEN };
        self.colors[slot] = fields.color;
        let new_metadata = Metadata {
            serial: self.last_serial,
            name: fields.name.clone(),
            tags: fields.tags.clone(),
            pool: None,
            origin: None,
            component_bytes: 0,
        };
        self.change_metadata(slot, |metadata| *metadata = new_metadata);

        self.add_to_indices(entity);
        // A new entity has no earlier position for drawing or physics to move it from.
        self.mark_teleported(entity);
        entity
    }

    /// Grows every column by one slot, and returns that slot. The caller must use it or add it to `free_slots`.
    pub(super) fn add_slot(&mut self) -> usize {
        let slot = self.handles.len();
        self.handles.push(Entity::first(slot, self.epoch));
        self.flags.push(0);
        self.positions.push(Vec3::ZERO);
        self.rotations.push(Vec3::ZERO);
        self.orientations.push(Quat::IDENTITY);
        self.scales.push(Vec3::ONE);
        self.colors.push(Color::default());
        self.previous.add_slot();
        self.links.push(Links::ALONE);
        self.metadata.push(Metadata::default());
        slot
    }

    /// Adds, replaces or removes each optional component to match `fields`, and then applies `fields.look_at`.
    pub(super) fn set_components(&mut self, entity: Entity, fields: &Fields) {
        let slot = entity.slot();
        let component_bytes = self.measure_components(fields);
        if component_bytes != self.metadata[slot].component_bytes {
            self.change_metadata(slot, |metadata| metadata.component_bytes = component_bytes);
        }

        self.looks.set(slot, Look::from_fields(fields));
        self.cameras.set(slot, fields.camera.clone());
        self.lights.set(slot, fields.light.clone());
        self.emitters.set(slot, fields.particles.clone());

        // Physics treats a collider differently if it has a body, and `set_collider` is what tells it of a change.
        let collider_changes = self.collider(entity) != fields.collider.as_ref();
        let gains_or_loses_body = self.bodies.get(slot).is_some() != fields.body.is_some();
        if collider_changes || gains_or_loses_body {
            self.set_collider(entity, fields.collider.clone());
        }
        self.bodies.set(slot, fields.body.clone());

        if let Some(point) = fields.look_at {
            self.look_at(entity, point);
        }
    }

    /// Destroys an entity and its descendants, and appends them to `destroyed`, parents first. Their slots stay taken
    /// until `recycle`. Does nothing if `root` is not alive.
    pub fn destroy(&mut self, root: Entity, destroyed: &mut Vec<Entity>) {
        if !self.is_alive(root) {
            return;
        }
        let first_appended = destroyed.len();
        destroyed.extend(self.subtree(root).map(|(entity, _)| entity));

        // Children go first, because finding a world position needs the ancestors to be intact.
        for &entity in destroyed[first_appended..].iter().rev() {
            self.destroy_childless(entity);
        }
    }

    #[inline]
    fn destroy_childless(&mut self, entity: Entity) {
        let slot = entity.slot();

        // Scripts can still read a destroyed entity's world position. It is about to lose its parent, so that position
        // is stored as its local one.
        let world_position = self.world_position(entity);
        self.positions[slot] = if world_position.is_finite() { world_position } else { Vec3::ZERO };

        self.detach(entity);
        self.remove_from_indices(entity);
        self.leave_pool(entity);
        self.remove_components(slot);

        self.flags[slot] = flag::DESTROYED;
        self.live_count -= 1;
        self.destroyed.push(entity);
    }

    #[inline]
    fn remove_components(&mut self, slot: usize) {
        if self.colliders.remove(slot).is_some() {
            self.arrivals.remove(slot);
            self.placing.remove(slot);
        }
        self.bodies.remove(slot);
        self.looks.remove(slot);
        self.cameras.remove(slot);
        self.lights.remove(slot);
        self.emitters.remove(slot);
        if self.metadata[slot].component_bytes != 0 {
            self.change_metadata(slot, |metadata| metadata.component_bytes = 0);
        }
    }

    /// Frees the slots of the entities that have been destroyed. Call it at the end of a tick.
    pub fn recycle(&mut self) {
        while let Some(entity) = self.destroyed.pop() {
            let slot = entity.slot();
            self.flags[slot] = 0;
            self.change_metadata(slot, |metadata| *metadata = Metadata::default());
            self.free_slots.push(slot as u32);
        }
    }
}

impl Look {
    /// Returns the look that `fields` describes, or `None` if they set no part of one.
    #[inline]
    fn from_fields(fields: &Fields) -> Option<Self> {
        if fields.mesh.is_none() && fields.material.is_none() && fields.animation.is_none() {
            return None;
        }
        Some(Self { mesh: fields.mesh.clone(), material: fields.material.clone(), animation: fields.animation.clone() })
    }
}
