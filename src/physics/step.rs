//! The moving part of a step: each rider and body takes the cheapest way that is right for it.

use glam::{Vec3, Vec3A};

use super::Physics;
use super::colliders::{Layer, Proxy};
use super::flight::FreeFlight;
use super::footing::Contacts;
use super::mover::Mover;
use super::volume::{Bounds, is_in_reach};
use crate::base::{Entity, TICK};
use crate::world::World;

impl Physics {
    pub(super) fn carry_riders(&mut self, world: &mut World) {
        self.slots.clear();
        self.slots.extend(self.riders.iter().map(|(slot, _)| slot as u32));
        for index in 0..self.slots.len() {
            let slot = self.slots[index] as usize;
            let footing = self.contacts.get(slot).and_then(|contacts| contacts.footing);
            let id = self.colliders.id_of(world.at(slot)).filter(|&id| self.colliders[id].layer == Some(Layer::Static));
            let Some((footing, id)) = footing.zip(id) else {
                self.riders.remove(slot);
                continue;
            };
            if !footing.is_still(&self.colliders) && !self.colliders.is_overloaded() {
                let up = Vec3A::from(-self.gravity).normalize_or(Vec3A::Y);
                self.with_mover(world, id, |mover| mover.slide(Vec3A::ZERO, up));
                self.colliders.sync(world);
            }
        }
    }

    pub(super) fn move_bodies(&mut self, world: &mut World, dt: f32) {
        let mut flight = FreeFlight::new(self.gravity.into(), dt);
        self.slots.clear();
        world.fly_bodies(
            |body, position| flight.fly(body, position),
            |slot, body| {
                if !self.colliders.is_resting(slot, body) {
                    self.slots.push(slot as u32);
                }
            },
        );
        if !self.slots.is_empty() {
            self.colliders.prepare(Layer::Static);
        }
        for index in 0..self.slots.len() {
            if self.colliders.is_overloaded() {
                return;
            }
            self.move_body(world, world.at(self.slots[index] as usize), &mut flight);
        }
    }

    #[inline]
    fn move_body(&mut self, world: &mut World, entity: Entity, flight: &mut FreeFlight) {
        let Some(body) = world.bodies.get_mut(entity.slot()) else { return };
        let Some(id) = self.colliders.id_of(entity).filter(|&id| self.colliders[id].layer.is_some()) else {
            let delta = flight.fly(body, Vec3A::ZERO);
            return world.shift(entity, delta.into());
        };
        self.colliders.wake(id);
        let proxy = &self.colliders[id];
        let (mut flown, start) = (body.clone(), proxy.volume.centre);
        let centre = flight.fly(&mut flown, start);
        let is_idle = centre == start && flown.velocity == Vec3::ZERO;
        if proxy.is_solid() && (is_idle || self.is_near_solids(proxy, centre)) {
            let (mut body, gravity) = (body.clone(), self.gravity.into());
            if self.with_mover(world, id, |mover| mover.step_body(&mut body, gravity)) {
                self.colliders.put_to_rest(id, &body);
            }
            world.bodies.insert(entity.slot(), body);
        } else if is_idle {
            return;
        } else {
            body.velocity = flown.velocity;
            self.colliders[id].pass(start);
            self.place(world, id, centre);
        }
        self.colliders.mark_changed(id);
        self.colliders.set_bounds(id, self.colliders[id].swept_bounds());
    }

    #[inline]
    fn is_near_solids(&self, proxy: &Proxy, end: Vec3A) -> bool {
        let (statics, mut is_near) =
            (self.colliders.tree(Layer::Static), self.contacts.get(proxy.entity.slot()).is_some());
        if !is_near && !statics.is_empty() {
            let path = proxy.volume.bounds().swept(end - proxy.volume.centre);
            statics.search(
                |bounds| bounds.meets(&path),
                |_| {
                    is_near = true;
                    false
                },
            );
        }
        is_near
    }

    /// Lets `act` move a solid, and puts its entity where that leaves it.
    pub(super) fn with_mover<T>(&mut self, world: &mut World, id: u32, act: impl FnOnce(&mut Mover) -> T) -> T {
        let (entity, volume) = (self.colliders[id].entity, self.colliders[id].volume);
        let mut fresh = Contacts::default();
        let known = self.contacts.get_mut(entity.slot());
        let is_known = known.is_some();
        let contacts = known.unwrap_or(&mut fresh);
        let mut mover = Mover {
            world,
            colliders: &mut self.colliders,
            contacts,
            collisions: &mut self.collisions,
            id,
            volume,
            near: &mut self.near,
            covered: Bounds::EMPTY,
            dt: self.dt.unwrap_or(TICK as f32),
        };
        let outcome = act(&mut mover);
        let centre = mover.volume.centre;
        if contacts.footing.is_none() && contacts.touching.is_empty() {
            self.contacts.remove(entity.slot());
        } else if !is_known {
            self.contacts.insert(entity.slot(), fresh);
        }
        if centre != volume.centre {
            self.place(world, id, centre);
            self.colliders.set_bounds(id, volume.at(centre).bounds());
            self.colliders.mark_changed(id);
        }
        if let Some(footing) = self.contacts.get_mut(entity.slot()).and_then(|contacts| contacts.footing.as_mut()) {
            footing.local = world.parent(entity).map(|_| world.position(entity));
        }
        outcome
    }

    /// A body with no relatives, which is the usual kind, is spared the round trip through `sync`.
    #[inline]
    fn place(&mut self, world: &mut World, id: u32, centre: Vec3A) {
        let proxy = &mut self.colliders[id];
        let (entity, position) = (proxy.entity, Vec3::from(centre) - proxy.lever);
        if proxy.layer != Some(Layer::Static) && is_in_reach(centre) && world.place_alone(entity, position) {
            proxy.volume.centre = centre;
        } else if world.parent(entity).is_some() {
            world.shift(entity, (centre - proxy.volume.centre).into());
        } else if position.is_finite() {
            world.set_position(entity, position);
        }
    }
}
