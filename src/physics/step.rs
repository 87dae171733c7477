//! The part of a physics step that moves things: the bodies, and the *riders*. A rider here is an entity with no body
//! that a script has slid onto some ground, and that the ground carries along.
//!
//! Each body is moved in the cheapest way that is correct. A sleeping body is skipped. A body with no static solid near
//! its path uses `FreeFlight`, which tests for no collisions. The rest get a `Mover`, which does.

use glam::{Vec3, Vec3A};

use super::Physics;
use super::body::Activity;
use super::bounds::Bounds;
use super::free_flight::FreeFlight;
use super::mover::{Contacts, Mover};
use super::proxy::{Layer, Proxy, ProxyId};
use super::volume::is_within_world_limit;
use crate::base::{Entity, TICK};
use crate::scene::Body;
use crate::world::World;

impl Physics {
    /// Moves each of `riders` whose ground has moved, and forgets those that no longer stand on anything. Bodies follow
    /// their ground in `move_bodies` instead.
    pub(super) fn carry_riders(&mut self, world: &mut World) {
        self.slots_to_move.clear();
        self.slots_to_move.extend(self.riders.iter().map(|(slot, _)| slot as u32));
        for index in 0..self.slots_to_move.len() {
            self.carry_rider(world, self.slots_to_move[index] as usize);
        }
    }

    fn carry_rider(&mut self, world: &mut World, slot: usize) {
        let ground_contact = self.contacts.get(slot).and_then(|contacts| contacts.ground);
        let static_id = self.colliders.id_of(world.entity_at(slot)).filter(|&id| self.colliders[id].is_static());
        let (Some(ground_contact), Some(id)) = (ground_contact, static_id) else {
            self.riders.remove(slot);
            return;
        };
        if ground_contact.is_ground_unchanged(&self.colliders) || self.colliders.is_overloaded() {
            return;
        }

        // Every move begins by following the ground, so a move by zero does only that.
        let up = Vec3A::from(-self.gravity).normalize_or(Vec3A::Y);
        self.with_mover(world, id, |mover| mover.move_and_slide(Vec3A::ZERO, up));
        // Another rider may be standing on this one, and must see its new position.
        self.colliders.sync(world);
    }

    /// Moves every body that is awake through `dt` seconds.
    pub(super) fn move_bodies(&mut self, world: &mut World, dt: f32) {
        // The world moves the bodies that have no parent and no collider in one tight loop, and lists the others.
        let mut free_flight = FreeFlight::new(self.gravity.into(), dt);
        self.slots_to_move.clear();
        world.integrate_free_bodies(
            |body, position| free_flight.integrate(body, position),
            |slot, body| {
                if !self.colliders.is_asleep(slot, body) {
                    self.slots_to_move.push(slot as u32);
                }
            },
        );
        if self.slots_to_move.is_empty() {
            return;
        }

        self.colliders.update_tree(Layer::Static);
        for index in 0..self.slots_to_move.len() {
            if self.colliders.is_overloaded() {
                return;
            }
            let entity = world.entity_at(self.slots_to_move[index] as usize);
            self.move_body(world, entity, &mut free_flight);
        }
    }

    /// Moves one body that has a parent, or a collider on or below it.
    #[inline]
    fn move_body(&mut self, world: &mut World, entity: Entity, free_flight: &mut FreeFlight) {
        let Some(body) = world.bodies.get_mut(entity.slot()) else {
            return;
        };
        let Some(id) = self.colliders.active_id_of(entity) else {
            let delta = free_flight.integrate(body, Vec3A::ZERO);
            world.translate_in_world(entity, delta.into());
            return;
        };
        self.colliders.wake(id);

        // A trial flight, on a copy of the body, shows where it would go if nothing were in its way.
        let proxy = &self.colliders[id];
        let start = proxy.volume.centre;
        let mut trial = body.clone();
        let end = free_flight.integrate(&mut trial, start);
        let is_motionless = end == start && trial.velocity == Vec3::ZERO;

        // A solid that is not moving also gets a `Mover`, because that is what decides whether it may sleep.
        if proxy.is_solid() && (is_motionless || self.may_hit_solid(proxy, end)) {
            let body = body.clone();
            self.move_body_among_solids(world, id, body);
        } else if is_motionless {
            return;
        } else {
            body.velocity = trial.velocity;
            self.colliders[id].add_waypoint(start);
            self.place_entity(world, id, end);
        }

        self.colliders.mark_changed(id);
        self.colliders.set_bounds(id, self.colliders[id].swept_bounds());
    }

    /// Steps a copy of a body with collisions, and stores it back in the world.
    fn move_body_among_solids(&mut self, world: &mut World, id: ProxyId, mut body: Body) {
        let gravity = Vec3A::from(self.gravity);
        let activity = self.with_mover(world, id, |mover| mover.step_body(&mut body, gravity));
        if activity == Activity::AtRest {
            self.colliders.put_to_sleep(id, &body);
        }
        world.bodies.insert(self.colliders[id].entity.slot(), body);
    }

    /// Returns whether a body has a contact, or a static solid near the straight line that takes its centre to `end`.
    #[inline]
    fn may_hit_solid(&self, proxy: &Proxy, end: Vec3A) -> bool {
        if self.contacts.get(proxy.entity.slot()).is_some() {
            return true;
        }
        let static_solids = self.colliders.tree(Layer::Static);
        if static_solids.is_empty() {
            return false;
        }
        static_solids.intersects(proxy.volume.bounds().swept(end - proxy.volume.centre))
    }

    /// Creates a mover for a solid and calls `action` with it. Then it stores the mover's contacts, and puts the entity
    /// where the mover ended.
    pub(super) fn with_mover<T>(&mut self, world: &mut World, id: ProxyId, action: impl FnOnce(&mut Mover) -> T) -> T {
        let entity = self.colliders[id].entity;
        let volume = self.colliders[id].volume;
        let slot = entity.slot();

        // Contacts are stored only for entities that touch something. Any other entity starts with an empty set, which
        // is stored after the move if it is no longer empty.
        let mut new_contacts = Contacts::default();
        let stored_contacts = self.contacts.get_mut(slot);
        let were_contacts_stored = stored_contacts.is_some();
        let contacts = stored_contacts.unwrap_or(&mut new_contacts);

        let mut mover = Mover {
            world,
            colliders: &mut self.colliders,
            contacts,
            collisions: &mut self.collisions,
            id,
            volume,
            nearby: &mut self.nearby,
            nearby_bounds: Bounds::EMPTY,
            dt: self.dt.unwrap_or(TICK as f32),
        };
        let result = action(&mut mover);
        let end = mover.volume.centre;

        if contacts.is_empty() {
            self.contacts.remove(slot);
        } else if !were_contacts_stored {
            self.contacts.insert(slot, new_contacts);
        }

        if end != volume.centre {
            self.place_entity(world, id, end);
            self.colliders.set_bounds(id, volume.moved_to(end).bounds());
            self.colliders.mark_changed(id);
        }

        // The local position is known only now that the entity has moved. `Mover::follow_ground` compares it later.
        if let Some(contacts) = self.contacts.get_mut(slot)
            && let Some(ground_contact) = &mut contacts.ground
        {
            let has_parent = world.parent(entity).is_some();
            ground_contact.rider_local_position = has_parent.then(|| world.position(entity));
        }
        result
    }

    /// Moves a proxy's entity so that its collider is centred on `centre`, in world space.
    #[inline]
    fn place_entity(&mut self, world: &mut World, id: ProxyId, centre: Vec3A) {
        let proxy = &mut self.colliders[id];
        let entity = proxy.entity;
        let position = Vec3::from(centre) - proxy.centre_offset;

        // Most bodies have no parent and no children. Their proxies are updated right here, so that the next sync has
        // no work to do for them.
        if !proxy.is_static() && is_within_world_limit(centre) && world.set_position_if_unlinked(entity, position) {
            proxy.volume.centre = centre;
            return;
        }

        if world.parent(entity).is_some() {
            world.translate_in_world(entity, (centre - proxy.volume.centre).into());
        } else if position.is_finite() {
            world.set_position(entity, position);
        }
    }
}
