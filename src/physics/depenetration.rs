//! Gets a mover out of the static solids that it overlaps, as it may after it is spawned, resized or put in a wall.

use glam::Vec3A;
use smallvec::SmallVec;

use super::mover::Mover;
use super::numeric::slop;
use super::planes::MAX_IMPACTS;
use super::proxy::ProxyId;
use super::separation::separation;

/// An overlap of no more than this many slops is left alone.
const ALLOWED_SLOPS: f32 = 0.5;
/// An overlap of more than this many slops cannot come of merely pressing against a wall.
const DEEP_SLOPS: f32 = 8.0;

/// The most solids that a mover stuck between several tries to get clear of at once.
const MAX_ENCLOSING: usize = 32;
/// The ways out for a mover that is stuck between solids. Of two that are equally short, the earlier is taken.
const ESCAPE_DIRECTIONS: [Vec3A; 6] = [Vec3A::Y, Vec3A::X, Vec3A::NEG_X, Vec3A::Z, Vec3A::NEG_Z, Vec3A::NEG_Y];

/// The mover's overlap with one solid. Moving by `normal * depth` is the shortest way out.
struct Penetration {
    solid: ProxyId,
    normal: Vec3A,
    depth: f32,
}

impl Mover<'_> {
    /// Moves out of the solids that it overlaps, one at a time and deepest first, but never through another solid.
    pub fn depenetrate(&mut self) {
        let start = self.volume.centre;
        let mut handled = SmallVec::<[ProxyId; MAX_IMPACTS]>::new();
        while handled.len() < MAX_IMPACTS {
            self.gather_nearby(Vec3A::ZERO);
            let unhandled = self.penetrations(ALLOWED_SLOPS).filter(|overlap| !handled.contains(&overlap.solid));
            let Some(deepest) = unhandled.max_by(|a, b| a.depth.total_cmp(&b.depth)) else {
                break;
            };
            handled.push(deepest.solid);
            self.push(deepest.normal * deepest.depth, deepest.solid);
        }

        // Deep in the seam between two solids, the shortest way out of each leads into the other.
        let is_stuck_between = handled.len() > 1 && self.penetrations(DEEP_SLOPS).nth(1).is_some();
        if is_stuck_between {
            self.volume.centre = start;
            self.escape_along_axis();
        }
    }

    /// Leaves all the solids that it is deep in at once, by the shortest move along a world axis that nothing else
    /// blocks. If every such move is blocked, it stays.
    fn escape_along_axis(&mut self) {
        self.gather_nearby(Vec3A::ZERO);
        let enclosing: SmallVec<[ProxyId; MAX_ENCLOSING]> =
            self.penetrations(DEEP_SLOPS).map(|overlap| overlap.solid).take(MAX_ENCLOSING).collect();

        let mut escapes = ESCAPE_DIRECTIONS.map(|direction| direction * self.distance_to_clear(&enclosing, direction));
        escapes.sort_by(|a, b| a.length().total_cmp(&b.length()));
        for escape in escapes {
            if self.first_impact(escape, &[], &enclosing).is_none() {
                self.advance(escape, 1.0);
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
            to_farthest_side = to_farthest_side.max(to_far_side);
        }
        to_farthest_side + self.volume.extent(direction)
    }

    /// Returns the mover's overlaps with the `nearby` solids that are more than `min_slops` deep.
    fn penetrations(&self, min_slops: f32) -> impl Iterator<Item = Penetration> {
        self.nearby.iter().filter_map(move |&id| self.penetration_of(id, min_slops))
    }

    fn penetration_of(&self, id: ProxyId, min_slops: f32) -> Option<Penetration> {
        let solid = &self.colliders[id];
        let separation = separation(&self.volume, &solid.volume);
        let is_deep_enough = separation.distance < -min_slops * slop(&self.volume, &solid.volume);
        if is_deep_enough && solid.can_stop(&self.volume) && solid.is_face_solid(separation.normal) {
            return Some(Penetration { solid: id, normal: separation.normal, depth: -separation.distance });
        }
        None
    }
}
