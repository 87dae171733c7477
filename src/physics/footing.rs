//! What a body or an entity that slides touches and stands on, and how its ground carries it.

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::colliders::{Colliders, Proxy};
use super::gap::gap;
use super::mover::{GRAZE, Mover, Plane};
use super::sweep::{slop, touches};
use super::volume::Volume;
use crate::base::Entity;

/// The cosine of the steepest slope that counts as ground: a little over 60 degrees.
const STEEPEST: f32 = 0.49;

#[derive(Default)]
pub struct Contacts {
    pub touching: SmallVec<[Entity; 6]>,
    pub footing: Option<Footing>,
}

/// How things stood when it last found its ground.
#[derive(Clone, Copy)]
pub struct Footing {
    pub ground: Entity,
    volume: Volume,
    /// The teleports of the rider and of the ground. Either ends the footing.
    jumps: [u32; 2],
    /// The rider's centre.
    centre: Vec3A,
    /// The rider's position in its parent's space, if it has a parent.
    pub local: Option<Vec3>,
}

impl Footing {
    /// The ground, if it is still a static solid and the rider has not been taken off it.
    pub fn ground_of<'a>(&self, rider: &Proxy, colliders: &'a Colliders) -> Option<&'a Proxy> {
        let ground = colliders.static_solid(self.ground).filter(|ground| [rider.jumps, ground.jumps] == self.jumps)?;
        let has_stayed = rider.volume.centre == self.centre;
        (has_stayed || touches(&rider.volume, &self.volume) || touches(&rider.volume, &ground.volume)).then_some(ground)
    }

    /// Whether there is nothing to be done for the rider.
    pub fn is_still(&self, colliders: &Colliders) -> bool {
        colliders.static_solid(self.ground).is_some_and(|ground| ground.volume == self.volume)
    }
}

impl Mover<'_> {
    /// Goes with its ground, if that has moved, and gives the ground.
    pub fn ride(&mut self) -> Option<u32> {
        let (footing, rider) = (self.contacts.footing?, &self.colliders[self.id]);
        let ground = footing.ground_of(rider, self.colliders).filter(|ground| !rider.shuns(ground, self.world))?;
        let (id, before, now) = (self.colliders.id_of(ground.entity)?, footing.volume, ground.volume);
        if before == now {
            return Some(id);
        }
        // A parent that moved them both must not move the rider twice.
        let by_parent = footing.local == Some(self.world.position(rider.entity));
        let stood = if by_parent { footing.centre } else { self.volume.centre };
        let mut delta = now.centre - before.centre + (stood - self.volume.centre);
        if now.rotation != before.rotation {
            let arm = stood - before.centre;
            delta += now.rotation * (before.rotation.conjugate() * arm) - arm;
        }
        self.glide(delta, &[id]);
        Some(id)
    }

    /// Forgets the contacts that have ended.
    pub fn let_go(&mut self) {
        let mut touching = std::mem::take(&mut self.contacts.touching);
        touching.retain(|solid| {
            self.colliders.static_solid(*solid).is_some_and(|solid| touches(&self.volume, &solid.volume))
        });
        self.contacts.touching = touching;
    }

    /// The most level of the surfaces just beneath it that `velocity` is not leaving.
    pub fn surface_below(&mut self, up: Vec3A, velocity: Vec3A) -> Option<Plane> {
        self.look_along(Vec3A::ZERO);
        let leaving = GRAZE * velocity.length();
        let present = self.contacts.footing.map(|footing| footing.ground);
        let surfaces = self.near.iter().filter_map(|&solid| {
            let proxy = &self.colliders[solid];
            let gap = gap(&self.volume, &proxy.volume);
            let level = gap.normal.dot(up);
            let is_below =
                gap.distance <= slop(&self.volume, &proxy.volume) && level > STEEPEST && proxy.can_stop(&self.volume);
            // Of two tiles that are as level, it stands on the one beneath its middle, or else stays on the same.
            let holds_middle = proxy.bounds.meets(&Volume::sphere(self.volume.centre, 0.0).bounds().swept(-up * 1e9));
            let rank = ((level * 1e6) as i32, holds_middle, present == Some(proxy.entity));
            (is_below && velocity.dot(gap.normal) <= leaving).then_some((rank, Plane { solid, normal: gap.normal }))
        });
        surfaces.max_by_key(|(rank, _)| *rank).map(|(_, plane)| plane)
    }

    pub fn stand_on(&mut self, ground: Option<Plane>) {
        self.contacts.footing = ground.map(|plane| {
            let ground = &self.colliders[plane.solid];
            let jumps = [self.colliders[self.id].jumps, ground.jumps];
            Footing { ground: ground.entity, volume: ground.volume, jumps, centre: self.volume.centre, local: None }
        });
    }

    /// The whole of a `move`.
    pub fn slide(&mut self, delta: Vec3A, up: Vec3A) -> Option<super::Hit> {
        self.ride();
        self.let_go();
        self.escape();
        let blocked = self.glide_and_tell(delta, &[], |normal| normal.dot(up) > STEEPEST);
        self.let_go();
        let ground = self.surface_below(up, Vec3A::ZERO);
        self.stand_on(ground);
        blocked
    }
}
