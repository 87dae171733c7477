//! Ground detection and moving platforms. The *ground* is the static solid that a moving solid stands on. When the
//! ground moves, it carries that solid along.
//!
//! What stands on the ground is its *rider*. A rider is either a body, or an entity that a script slides with `move`.

use glam::{Vec3, Vec3A};

use super::bounds::Bounds;
use super::colliders::Colliders;
use super::mover::Mover;
use super::numeric::slop;
use super::planes::{PARALLEL_FRACTION, Plane};
use super::proxy::{Proxy, ProxyId};
use super::separation::{Separation, separation, touches};
use super::volume::{Volume, WORLD_LIMIT};
use crate::base::{Entity, impl_state};
use crate::world::World;

/// The cosine of the steepest slope that counts as ground, which is a little over 60 degrees.
const MIN_GROUND_COSINE: f32 = 0.49;

/// A slope's cosine is multiplied by this and cut to a whole number before it is compared. Tiles that are level with
/// each other then tie, in spite of rounding errors.
const COSINE_STEPS: f32 = 1e6;

/// Returns whether a surface with this unit normal is level enough to stand on.
pub fn is_walkable(normal: Vec3A, up: Vec3A) -> bool {
    normal.dot(up) > MIN_GROUND_COSINE
}

/// The state of a rider and its ground at the end of the rider's last move. The next move compares this with the
/// current state, to see how far the ground has moved.
#[derive(Clone, Copy)]
pub struct GroundContact {
    ground: Entity,
    ground_volume: Volume,
    ground_teleport_count: u32,
    rider_teleport_count: u32,
    rider_centre: Vec3A,
    /// The rider's position in its parent's space, if it has a parent.
    pub rider_local_position: Option<Vec3>,
}

impl_state! {
    GroundContact {
        ground, ground_volume, ground_teleport_count, rider_teleport_count, rider_centre, rider_local_position,
    }
}

impl GroundContact {
    /// Returns the ground's proxy if the contact still holds: the ground is still a static solid, neither has
    /// teleported, the rider has not been moved off it, and they do not ignore each other.
    pub fn valid_ground<'a>(&self, rider: &Proxy, colliders: &'a Colliders, world: &World) -> Option<&'a Proxy> {
        let ground = colliders.static_solid(self.ground)?;
        if rider.teleport_count != self.rider_teleport_count || ground.teleport_count != self.ground_teleport_count {
            return None;
        }

        // The ground may have moved since, and the rider has not followed it yet. So touching the ground at its old
        // position counts too.
        let is_still_on_it = rider.volume.centre == self.rider_centre
            || touches(&rider.volume, &self.ground_volume)
            || touches(&rider.volume, &ground.volume);
        if !is_still_on_it || rider.ignores(ground, world) {
            return None;
        }
        Some(ground)
    }

    /// Returns whether the ground is still a static solid with the same volume, so that there is nothing to follow.
    pub fn is_ground_unchanged(&self, colliders: &Colliders) -> bool {
        colliders.static_solid(self.ground).is_some_and(|ground| ground.volume == self.ground_volume)
    }
}

/// How good a surface is as ground. The greatest wins, and the fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GroundRank {
    /// The cosine of the slope, in [`COSINE_STEPS`].
    levelness: i32,
    is_under_centre: bool,
    is_current_ground: bool,
}

impl Mover<'_> {
    /// Moves with the ground, if that has moved or rotated since the last move. Returns the ground, if there is one.
    pub fn follow_ground(&mut self) -> Option<ProxyId> {
        let contact = self.contacts.ground?;
        let rider = &self.colliders[self.id];
        let ground = contact.valid_ground(rider, self.colliders, self.world)?;
        let ground_id = self.colliders.id_of(ground.entity)?;

        let before = contact.ground_volume;
        let after = ground.volume;
        if before == after {
            return Some(ground_id);
        }

        // If the rider's local position is unchanged, only its parent can have moved it. The same parent may have moved
        // the ground too, and the rider must not get that move twice. So it is carried from its old position.
        let is_moved_only_by_parent = contact.rider_local_position == Some(self.world.position(rider.entity));
        let stood_at = if is_moved_only_by_parent { contact.rider_centre } else { self.volume.centre };

        let mut delta = after.centre - before.centre + (stood_at - self.volume.centre);
        if after.rotation != before.rotation {
            let offset_before = stood_at - before.centre;
            let offset_after = after.rotation * (before.rotation.conjugate() * offset_before);
            delta += offset_after - offset_before;
        }
        self.push(delta, ground_id);
        Some(ground_id)
    }

    /// Returns the best surface to stand on, by [`GroundRank`], among the walkable ones that the mover touches.
    /// Surfaces that `velocity` points away from do not count.
    pub fn find_ground(&mut self, up: Vec3A, velocity: Vec3A) -> Option<Plane> {
        self.gather_nearby();
        let max_outward_speed = PARALLEL_FRACTION * velocity.length();

        let surfaces = self.nearby.iter().filter_map(|&solid| self.walkable_surface_of(solid, up));
        surfaces
            .filter(|plane| velocity.dot(plane.normal) <= max_outward_speed)
            .max_by_key(|&plane| self.rank_as_ground(plane, up))
    }

    /// Returns the surface of a solid, if the mover touches it and can stand on it.
    fn walkable_surface_of(&self, id: ProxyId, up: Vec3A) -> Option<Plane> {
        let solid = &self.colliders[id];
        let Separation { distance, normal } = separation(&self.volume, &solid.volume);
        let is_touching = distance <= slop(&self.volume, &solid.volume);
        if is_touching && is_walkable(normal, up) && solid.can_stop(&self.volume) {
            return Some(Plane { solid: id, normal });
        }
        None
    }

    fn rank_as_ground(&self, plane: Plane, up: Vec3A) -> GroundRank {
        let solid = &self.colliders[plane.solid];
        let below_centre = Bounds::of_point(self.volume.centre).swept(-up * WORLD_LIMIT);
        GroundRank {
            levelness: (plane.normal.dot(up) * COSINE_STEPS) as i32,
            is_under_centre: solid.bounds.intersects(&below_centre),
            is_current_ground: self.contacts.ground.is_some_and(|contact| contact.ground == solid.entity),
        }
    }

    /// Records what the mover stands on, or that it stands on nothing. Call it at the end of a move.
    pub fn set_ground(&mut self, surface: Option<Plane>) {
        let Some(surface) = surface else {
            self.contacts.ground = None;
            return;
        };
        let ground = &self.colliders[surface.solid];
        self.contacts.ground = Some(GroundContact {
            ground: ground.entity,
            ground_volume: ground.volume,
            ground_teleport_count: ground.teleport_count,
            rider_teleport_count: self.colliders[self.id].teleport_count,
            rider_centre: self.volume.centre,
            // `Physics::with_mover` fills this in once the entity itself has moved.
            rider_local_position: None,
        });
    }
}
