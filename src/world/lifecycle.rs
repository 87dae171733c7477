use glam::Vec3;

use super::hierarchy::Links;
use super::{Details, Look, World, flag, orientation_of};
use crate::base::{Diagnostic, Entity, Result, limits};
use crate::scene::{Blueprint, Fields};

impl World {
    /// Creates an entity and its children. `created` hears of each, parents first.
    pub fn spawn(
        &mut self,
        blueprint: &Blueprint,
        parent: Option<Entity>,
        created: &mut impl FnMut(Entity, &Blueprint),
    ) -> Result<Entity> {
        self.check_room(blueprint.descendants + 1)?;
        if let Some(parent) = parent {
            self.check_depth(parent, blueprint.height)?;
        }
        Ok(self.spawn_tree(blueprint, parent, created))
    }

    pub(super) fn check_room(&self, count: usize) -> Result<()> {
        if (self.live + self.lingering.len()).saturating_add(count) > limits::ENTITIES {
            let problem = Diagnostic::new(format!("this is past the limit of {} entities", limits::ENTITIES));
            return Err(problem.help("destroy entities that are no longer needed"));
        }
        Ok(())
    }

    fn spawn_tree(
        &mut self,
        blueprint: &Blueprint,
        parent: Option<Entity>,
        created: &mut impl FnMut(Entity, &Blueprint),
    ) -> Entity {
        let entity = self.occupy(&blueprint.fields);
        if let Some(parent) = parent {
            self.attach(entity, parent);
        }
        self.set_components(entity, &blueprint.fields);
        created(entity, blueprint);
        for child in &blueprint.children {
            let spawned = self.spawn_tree(child, Some(entity), created);
            self.set_origin(spawned, Some(child.clone()));
        }
        entity
    }

    /// Takes a free slot, and overwrites every column of it.
    fn occupy(&mut self, fields: &Fields) -> Entity {
        let slot = self.free.pop().map_or_else(|| self.add_slot(), |slot| slot as usize);
        let entity = self.handles[slot].successor();
        let orientation = orientation_of(fields.rotation);
        self.spawned += 1;
        self.live += 1;
        self.handles[slot] = entity;
        self.flags[slot] = flag::ALIVE | if fields.visible { 0 } else { flag::HIDDEN };
        self.positions[slot] = fields.position;
        self.rotations[slot] = fields.rotation;
        self.orientations[slot] = orientation;
        self.scales[slot] = fields.scale.0;
        self.colors[slot] = fields.color;
        self.previous.set(slot, fields.position, orientation, fields.scale.0);
        self.details[slot] = Details {
            serial: self.spawned,
            name: fields.name.clone(),
            tags: fields.tags.clone(),
            pool: None,
            origin: None,
        };
        self.list(entity);
        self.jump(entity);
        entity
    }

    pub(super) fn add_slot(&mut self) -> usize {
        let slot = self.handles.len();
        self.handles.push(Entity::first(slot, self.epoch));
        self.flags.push(0);
        self.positions.push(Vec3::ZERO);
        self.rotations.push(Vec3::ZERO);
        self.orientations.push(Default::default());
        self.scales.push(Vec3::ONE);
        self.colors.push(Default::default());
        self.previous.set(slot, Vec3::ZERO, Default::default(), Vec3::ONE);
        self.links.push(Links::ALONE);
        self.details.push(Details::default());
        slot
    }

    /// Sets all that lives outside the dense columns, and `look_at`.
    pub(super) fn set_components(&mut self, entity: Entity, fields: &Fields) {
        let slot = entity.slot();
        let has_look = fields.mesh.is_some() || fields.material.is_some() || fields.animation.is_some();
        let look = || Look {
            mesh: fields.mesh.clone(),
            material: fields.material.clone(),
            animation: fields.animation.clone(),
        };
        self.looks.set(slot, has_look.then(look));
        self.cameras.set(slot, fields.camera.clone());
        self.lights.set(slot, fields.light.clone());
        self.emitters.set(slot, fields.particles.clone());
        if self.collider(entity) != fields.collider.as_ref() || self.bodies.get(slot).is_some() != fields.body.is_some()
        {
            self.set_collider(entity, fields.collider.clone());
        }
        self.bodies.set(slot, fields.body.clone());
        if let Some(point) = fields.look_at {
            self.look_at(entity, point);
        }
    }

    /// Destroys an entity and its children, and appends them to `destroyed`, parents first. Their slots stay taken
    /// until `recycle`. Does nothing to one that is not alive.
    pub fn destroy(&mut self, root: Entity, destroyed: &mut Vec<Entity>) {
        if !self.is_alive(root) {
            return;
        }
        let first = destroyed.len();
        destroyed.extend(self.subtree(root).map(|(entity, _)| entity));
        // Children go first, while the parents that place them in the world are still linked.
        for &entity in destroyed[first..].iter().rev() {
            let slot = entity.slot();
            self.positions[slot] = Some(self.world_position(entity)).filter(|at| at.is_finite()).unwrap_or_default();
            self.detach(entity);
            self.unlist(entity);
            self.leave_pool(entity);
            self.flags[slot] = flag::LINGERING;
            if self.colliders.remove(slot).is_some() {
                self.arrivals.remove(slot);
                self.placing.remove(slot);
            }
            self.bodies.remove(slot);
            self.looks.remove(slot);
            self.cameras.remove(slot);
            self.lights.remove(slot);
            self.emitters.remove(slot);
            self.live -= 1;
            self.lingering.push(entity);
        }
    }

    /// Frees the slots of the destroyed. Call at the end of a tick.
    pub fn recycle(&mut self) {
        for entity in self.lingering.drain(..).rev() {
            self.flags[entity.slot()] = 0;
            self.details[entity.slot()] = Details::default();
            self.free.push(entity.slot() as u32);
        }
    }
}
