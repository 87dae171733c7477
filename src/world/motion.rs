//! The world's side of physics: a record of what has changed since physics last looked, and fast ways to move bodies.
//!
//! Physics sweeps each collider from where it last saw it to where it is now, to find what it passed through. Four
//! words describe the records that are kept for that:
//!
//! - An entity is *watched* if it, or a descendant, has or had a collider. Only changes to those are reported.
//! - A collider's *arrival* is the point where it appeared or teleported to. Its sweep starts from there.
//! - A new collider is *placing* until its arrival is recorded. Moving it in that time is not swept.
//! - A body is *steered* if an action has set its position in this tick. Its velocity and gravity are ignored.

use glam::{BVec3A, Vec3, Vec3A};

use super::{World, flag};
use crate::base::{Entity, impl_state_by_copy};
use crate::scene::Body;

/// The fields of a body that `with_steered_bodies_frozen` clears, and later restores.
#[derive(Clone)]
pub(super) struct FrozenBody {
    slot: usize,
    velocity: Vec3,
    gravity_scale: f32,
}

impl_state_by_copy!(FrozenBody);

impl World {
    /// Sets `flag::WATCHED` on the entity and its ancestors, so that `take_moved` reports their changes.
    pub(super) fn watch(&mut self, entity: Entity) {
        let mut next = Some(entity);
        while let Some(current) = next {
            // The ancestors of a watched entity are watched already.
            if self.has_flag(current, flag::WATCHED) {
                break;
            }
            self.flags[current.slot()] |= flag::WATCHED;
            next = self.parent(current);
        }
    }

    /// Queues the entity in a slot for `take_moved`, if it is watched and not yet queued.
    #[inline]
    pub(super) fn mark_moved(&mut self, slot: usize) {
        // One comparison tests that `WATCHED` is set and `MOVED` is clear.
        if self.flags[slot] & (flag::WATCHED | flag::MOVED) == flag::WATCHED {
            self.flags[slot] |= flag::MOVED;
            self.moved.push(self.handles[slot]);
        }
    }

    /// Returns whether `take_moved` may have anything to report.
    #[inline]
    pub fn has_moved(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Appends the living entities whose transform, parent, collider, body or tags have changed since the last call.
    ///
    /// It reports only watched entities, and each only once. Their descendants have moved with them, but are listed
    /// only if they have changed themselves.
    pub fn take_moved(&mut self, into: &mut Vec<Entity>) {
        for entity in self.moved.drain(..) {
            let slot = entity.slot();
            let is_alive = self.handles[slot] == entity && self.flags[slot] & flag::ALIVE != 0;
            if is_alive {
                self.flags[slot] &= !flag::MOVED;
                into.push(entity);
            }
        }
    }

    /// Records the current position of each collider on or below `root` as its arrival.
    pub(super) fn record_arrivals(&mut self, root: Entity) {
        if !self.has_flag(root, flag::WATCHED) {
            return;
        }

        // The set is moved out for the loop, because `subtree` borrows all of `self`.
        let mut arrivals = std::mem::take(&mut self.arrivals);
        for (entity, _) in self.subtree(root) {
            if self.collider(entity).is_some() {
                arrivals.insert(entity.slot(), self.world_position(entity));
            }
        }
        self.arrivals = arrivals;
        self.mark_moved(root.slot());
    }

    /// Removes and returns the collider's arrival: the point in the world where it last appeared or teleported to.
    #[inline]
    pub fn take_arrival(&mut self, entity: Entity) -> Option<Vec3> {
        self.arrivals.remove(entity.slot())
    }

    /// Records the current position of each new collider as its arrival.
    ///
    /// Until then a new collider can be moved without being swept, so that a script can spawn an entity and then set
    /// its `position`. `begin_tick` calls this. Call it also before actions run.
    pub fn finish_placing(&mut self) {
        while let Some(slot) = self.placing.last_slot() {
            self.finish_placing_of(self.handles[slot]);
        }
    }

    /// Does the work of `finish_placing` for one entity.
    pub fn finish_placing_of(&mut self, entity: Entity) {
        let slot = entity.slot();
        if self.placing.remove(slot).is_some() {
            self.arrivals.insert(slot, self.world_position(entity));
            self.mark_moved(slot);
        }
    }

    /// Returns whether the entity's collider has been added since the last `finish_placing`.
    pub fn is_placing(&self, entity: Entity) -> bool {
        self.placing.get(entity.slot()).is_some()
    }

    /// Sets the entity's position on behalf of an action. If it has a body, that is frozen for the next physics step.
    #[inline]
    pub fn steer(&mut self, entity: Entity, position: Vec3) {
        self.set_position(entity, position);
        // Testing for emptiness first saves a lookup for each moving entity in a scene that has no bodies.
        if !self.bodies.is_empty() && self.bodies.get(entity.slot()).is_some() {
            self.steered.push(entity);
        }
    }

    /// Runs `step_physics` while the bodies that actions have moved have no velocity and no gravity, and then restores
    /// both. Otherwise a body that an action holds in the air would keep gaining downward speed.
    pub fn with_steered_bodies_frozen(&mut self, step_physics: impl FnOnce(&mut Self)) {
        for &entity in &self.steered {
            let slot = entity.slot();
            if self.is_alive(entity)
                && let Some(body) = self.bodies.get_mut(slot)
            {
                self.frozen_bodies.push(FrozenBody {
                    slot,
                    velocity: body.velocity,
                    gravity_scale: body.gravity_scale,
                });
                body.velocity = Vec3::ZERO;
                body.gravity_scale = 0.0;
            }
        }
        self.steered.clear();

        step_physics(self);

        // A body that was steered twice has two entries. Only the first has its real values, so that is restored last.
        for frozen in self.frozen_bodies.drain(..).rev() {
            if let Some(body) = self.bodies.get_mut(frozen.slot) {
                body.velocity = frozen.velocity;
                body.gravity_scale = frozen.gravity_scale;
            }
        }
    }

    /// Sets the position of an entity that has no parent and no children, without reporting it to `take_moved`.
    /// Returns `false`, and does nothing, for any other entity.
    #[inline]
    pub fn set_position_if_unlinked(&mut self, entity: Entity, position: Vec3) -> bool {
        let slot = entity.slot();
        if !self.links[slot].is_alone() {
            return false;
        }
        self.positions[slot] = position;
        self.previous.positions_changed = true;
        true
    }

    /// Moves the bodies that can hit nothing, in one pass: those that have no parent, and no collider on or below them.
    ///
    /// `fly` gets each such body and its position, and returns the next position. `on_other_body` gets each of the
    /// remaining bodies and its slot.
    #[inline]
    pub fn integrate_free_bodies(
        &mut self,
        mut fly: impl FnMut(&mut Body, Vec3A) -> Vec3A,
        mut on_other_body: impl FnMut(usize, &Body),
    ) {
        // The slices are cut to the same length, so that the compiler needs only one bounds check for all three.
        let slot_count = self.flags.len();
        let flags = &self.flags[..];
        let links = &self.links[..slot_count];
        let positions = &mut self.positions[..slot_count];

        let mut changed_axes = BVec3A::FALSE;
        for (slot, body) in self.bodies.iter_mut() {
            if flags[slot] & flag::WATCHED != 0 || links[slot].has_parent() {
                on_other_body(slot, body);
                continue;
            }
            let before = Vec3A::from(positions[slot]);
            let after = fly(body, before);
            changed_axes |= after.cmpne(before);
            positions[slot] = after.into();
        }
        self.previous.positions_changed |= changed_axes.any();
    }
}
