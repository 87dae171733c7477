//! What physics needs of the world beyond plain transforms: where jumps landed, and quick ways to move bodies.

use glam::{Vec3, Vec3A};

use super::{World, flag};
use crate::base::Entity;
use crate::scene::Body;

impl World {
    /// Notes where the colliders on and below an entity are, so that physics sweeps them from there.
    pub(super) fn note_arrival(&mut self, root: Entity) {
        if self.flags[root.slot()] & flag::WATCHED == 0 {
            return;
        }
        let mut arrivals = std::mem::take(&mut self.arrivals);
        for (entity, _) in self.subtree(root).filter(|(entity, _)| self.collider(*entity).is_some()) {
            arrivals.insert(entity.slot(), self.world_position(entity));
        }
        self.arrivals = arrivals;
        self.touch(root.slot());
    }

    /// Makes new colliders start from where they are now. Until then, moving one only places it, so that spawning and
    /// then setting `position` sweeps nothing. `begin_tick` does this; call it also before actions run.
    pub fn finish_placing(&mut self) {
        while let Some(slot) = self.placing.last_slot() {
            self.finish_placing_of(self.handles[slot]);
        }
    }

    pub fn finish_placing_of(&mut self, entity: Entity) {
        if self.placing.remove(entity.slot()).is_some() {
            self.arrivals.insert(entity.slot(), self.world_position(entity));
            self.touch(entity.slot());
        }
    }

    /// Whether its collider is so new that `finish_placing` has not seen it.
    pub fn is_placing(&self, entity: Entity) -> bool {
        self.placing.get(entity.slot()).is_some()
    }

    /// Where in the world its collider last appeared or teleported to, if it has since the last call.
    #[inline]
    pub fn take_arrival(&mut self, entity: Entity) -> Option<Vec3> {
        self.arrivals.remove(entity.slot())
    }

    /// Whether `take_moved` may have anything to give.
    #[inline]
    pub fn has_moved(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Sets a position for an action.
    #[inline]
    pub fn steer(&mut self, entity: Entity, position: Vec3) {
        self.set_position(entity, position);
        if !self.bodies.is_empty() && self.bodies.get(entity.slot()).is_some() {
            self.steered.push(entity);
        }
    }

    /// Runs `step` with the bodies that actions have moved at a standstill, or they would fall ever faster unseen.
    pub fn holding_steered(&mut self, step: impl FnOnce(&mut Self)) {
        let mut held = Vec::new();
        for entity in std::mem::take(&mut self.steered) {
            if let (true, Some(body)) = (self.is_alive(entity), self.bodies.get_mut(entity.slot())) {
                held.push((entity.slot(), std::mem::take(&mut body.velocity), std::mem::take(&mut body.gravity_scale)));
            }
        }
        step(self);
        // A body that moved twice is listed twice, and the first entry has its own values.
        for (slot, velocity, gravity_scale) in held.into_iter().rev() {
            self.bodies
                .get_mut(slot)
                .into_iter()
                .for_each(|body| (body.velocity, body.gravity_scale) = (velocity, gravity_scale));
        }
    }

    /// Moves an entity by a vector of the world, unless that leaves it nowhere.
    pub fn shift(&mut self, entity: Entity, delta: Vec3) {
        let in_parent = |parent| self.pose(parent).transform.matrix3.inverse() * delta;
        let position = self.position(entity) + self.parent(entity).map_or(delta, in_parent);
        if position.is_finite() && position != self.position(entity) {
            self.set_position(entity, position);
        }
    }

    /// Sets the position of an entity with no relatives, and leaves it out of `take_moved`. False if it has any.
    #[inline]
    pub fn place_alone(&mut self, entity: Entity, position: Vec3) -> bool {
        let is_alone = self.links[entity.slot()].is_alone();
        if is_alone {
            self.positions[entity.slot()] = position;
            self.previous.positions_differ = true;
        }
        is_alone
    }

    /// Has `fly` give the next position of each body that has no parent, and no collider on or below it. The other
    /// bodies go to `other`.
    #[inline]
    pub fn fly_bodies(&mut self, mut fly: impl FnMut(&mut Body, Vec3A) -> Vec3A, mut other: impl FnMut(usize, &Body)) {
        let count = self.flags.len();
        let (flags, links, positions) = (&self.flags[..], &self.links[..count], &mut self.positions[..count]);
        let mut moved = glam::BVec3A::FALSE;
        for (slot, body) in self.bodies.iter_mut() {
            if flags[slot] & flag::WATCHED != 0 || links[slot].has_parent() {
                other(slot, body);
                continue;
            }
            let before = positions[slot].into();
            let after = fly(body, before);
            moved |= after.cmpne(before);
            positions[slot] = after.into();
        }
        self.previous.positions_differ |= moved.any();
    }
}
