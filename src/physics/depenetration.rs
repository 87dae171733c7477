//! Moves a solid out of the static solids that it overlaps. That is needed after it is spawned, resized or put in a
//! wall. The solid that is being moved is the *mover*.
//!
//! Depths are measured in slops. A *slop* is the distance within which two surfaces count as just touching, usually 1
//! mm (see `numeric::slop`).

use glam::Vec3A;
use smallvec::SmallVec;

use super::mover::{Mover, WHOLE_MOVE};
use super::numeric::slop;
use super::planes::{MAX_IMPACTS, NO_PLANES};
use super::proxy::ProxyId;
use super::separation::separation;
use crate::base::Bounded;

/// An overlap of no more than this many slops is left alone.
const ALLOWED_SLOPS: f32 = 0.5;
/// An overlap of more than this many slops is *deep*. A mover that only presses against a wall never gets that far in.
const DEEP_SLOPS: f32 = 8.0;

/// The most solids that `escape_along_axis` leaves in one move.
const MAX_ENCLOSING: usize = 32;
/// The directions that `escape_along_axis` tries. If two moves are equally short, the one listed first wins.
const ESCAPE_DIRECTIONS: [Vec3A; 6] = [Vec3A::Y, Vec3A::X, Vec3A::NEG_X, Vec3A::Z, Vec3A::NEG_Z, Vec3A::NEG_Y];

/// The mover's overlap with one solid. Moving by `normal * depth` is the shortest way out.
struct Penetration {
    solid: ProxyId,
    normal: Vec3A,
    depth: f32,
}

impl Mover<'_> {
    /// Moves the mover out of the solids that it overlaps, one at a time and deepest first. Other solids block these
    /// moves as usual. If that leaves it stuck, it tries `escape_along_axis`.
    pub fn depenetrate(&mut self) {
        let start = self.volume.centre;
        let mut handled = SmallVec::<[ProxyId; MAX_IMPACTS]>::new();
        while handled.len() < MAX_IMPACTS {
            self.gather_nearby();
            let unhandled = self.penetrations(ALLOWED_SLOPS).filter(|overlap| !handled.contains(&overlap.solid));
            let Some(deepest) = unhandled.max_by(|a, b| a.depth.total_cmp(&b.depth)) else {
                break;
            };
            handled.push(deepest.solid);
            self.push(deepest.normal * deepest.depth, deepest.solid);
        }

        // Where two solids meet, the shortest way out of each may lead into the other. A mover that is still deep in
        // both is stuck, so the pushes are undone and it leaves both in one move.
        let is_stuck_between = handled.len() > 1 && self.is_deep_in_several_solids();
        if is_stuck_between {
            self.volume.centre = start;
            self.escape_along_axis();
        }
    }

    fn is_deep_in_several_solids(&self) -> bool {
        self.penetrations(DEEP_SLOPS).take(2).count() == 2
    }

    /// Moves clear of all the solids that the mover is deep in. It takes the shortest move along a world axis that no
    /// other solid blocks. If all six are blocked, the mover stays where it is.
    fn escape_along_axis(&mut self) {
        self.gather_nearby();
        let enclosing: SmallVec<[ProxyId; MAX_ENCLOSING]> =
            self.penetrations(DEEP_SLOPS).map(|overlap| overlap.solid).take(MAX_ENCLOSING).collect();

        let mut escapes = ESCAPE_DIRECTIONS.map(|direction| direction * self.distance_to_clear(&enclosing, direction));
        escapes.sort_by(|a, b| a.length().total_cmp(&b.length()));
        for escape in escapes {
            let is_blocked = self.first_impact(escape, NO_PLANES, &enclosing).is_some();
            if !is_blocked {
                self.advance(escape, WHOLE_MOVE);
                return;
            }
        }
    }

    /// Returns how far the mover must go along a unit direction to be wholly past all of `solids`.
    fn distance_to_clear(&self, solids: &[ProxyId], direction: Vec3A) -> f32 {
        let mut to_farthest_side = f32::MIN;
        for &id in solids {
            let solid = &self.colliders[id].volume;
            let to_far_side = (solid.centre - self.volume.centre).dot(direction) + solid.extent(direction);
            to_farthest_side = to_farthest_side.at_least(to_far_side);
        }
        to_farthest_side + self.volume.extent(direction)
    }

    /// Returns the mover's overlaps that are more than `min_slops` deep. Call `gather_nearby` first.
    fn penetrations(&self, min_slops: f32) -> impl Iterator<Item = Penetration> {
        self.nearby.iter().filter_map(move |&id| self.penetration_of(id, min_slops))
    }

    /// Returns the mover's overlap with one solid, if that is more than `min_slops` deep.
    fn penetration_of(&self, id: ProxyId, min_slops: f32) -> Option<Penetration> {
        let solid = &self.colliders[id];
        let separation = separation(&self.volume, &solid.volume);
        let is_deep_enough = separation.distance < -min_slops * slop(&self.volume, &solid.volume);
        // The last two tests are for one-way solids, which must not push out a mover that is passing through them.
        if is_deep_enough && solid.can_stop(&self.volume) && solid.is_face_solid(separation.normal) {
            return Some(Penetration { solid: id, normal: separation.normal, depth: -separation.distance });
        }
        None
    }
}
