//! Moves one solid among the static solids with the collide-and-slide algorithm, and keeps track of what it touches.
//!
//! `depenetration`, `ground` and `body` add more methods to [`Mover`], and `step` creates it.

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::colliders::Colliders;
use super::ground::{GroundContact, is_walkable};
use super::numeric::{NORMAL_SLOP, limit_components, slop, without_negative_zero};
use super::planes::{MAX_IMPACTS, Plane, Planes, clip_to_planes};
use super::proxy::{Layer, Proxy, ProxyId};
use super::separation::{contact_point, touches};
use super::sweep::{Impact, sweep};
use super::volume::{Volume, WORLD_LIMIT};
use super::{Hit, Report};
use crate::base::{Entity, limits};
use crate::world::World;

/// The longest move along any axis, in metres. It is enough to cross the whole world.
pub const MAX_MOVE: f32 = 4.0 * WORLD_LIMIT;

/// What a body or a sliding entity touches. It is kept from one move to the next.
#[derive(Default)]
pub struct Contacts {
    /// The static solids whose contact has been reported and has not ended.
    pub touching: SmallVec<[Entity; 6]>,
    pub ground: Option<GroundContact>,
}

impl Contacts {
    pub fn is_empty(&self) -> bool {
        self.ground.is_none() && self.touching.is_empty()
    }
}

/// One solid while it is being moved. Its entity stays where it was until `Physics::with_mover` writes the result back.
pub struct Mover<'a> {
    pub world: &'a World,
    pub colliders: &'a mut Colliders,
    pub contacts: &'a mut Contacts,
    /// The list to which new contacts are reported.
    pub collisions: &'a mut Vec<Report>,
    pub id: ProxyId,
    /// The mover's volume, at the place that it has reached.
    pub volume: Volume,
    /// The static solids within `nearby_bounds` that can stop it, sorted by entity so that every run agrees.
    pub nearby: &'a mut Vec<ProxyId>,
    /// The region for which `nearby` is complete.
    pub nearby_bounds: Bounds,
    /// The length of a tick, in seconds. It is never zero.
    pub dt: f32,
}

impl Mover<'_> {
    /// Carries out a script's `move`: follows the ground, leaves any overlap, slides by `delta`, and finds the new
    /// ground. Returns the first solid that blocked it, which is walkable ground only if nothing else did.
    pub fn move_and_slide(&mut self, delta: Vec3A, up: Vec3A) -> Option<Hit> {
        self.follow_ground();
        self.drop_ended_contacts();
        self.depenetrate();

        let hit = self.collide_and_slide(delta, &[], |normal| is_walkable(normal, up));

        self.drop_ended_contacts();
        let ground = self.find_ground(up, Vec3A::ZERO);
        self.set_ground(ground);
        hit
    }

    /// Moves by `delta` because of the solid `pusher`, passing through that one and sliding along all others.
    pub fn push(&mut self, delta: Vec3A, pusher: ProxyId) {
        self.collide_and_slide(delta, &[pusher], |_| false);
    }

    /// Moves by `delta`: goes as far as the first impact, clips the rest of the move to the surfaces that it is pressed
    /// against, and repeats. It passes through the solids in `skipped`.
    ///
    /// Returns the first hit whose normal fails `is_ground`, or else the first hit of all.
    fn collide_and_slide(
        &mut self,
        delta: Vec3A,
        skipped: &[ProxyId],
        is_ground: impl Fn(Vec3A) -> bool,
    ) -> Option<Hit> {
        let start = self.volume.centre;
        let mut remaining = limit_components(delta, MAX_MOVE);
        let velocity = remaining / self.dt;
        let mut planes = Planes::new();
        let mut blocker: Option<Hit> = None;

        for _ in 0..MAX_IMPACTS {
            let clipped = clip_to_planes(remaining, &planes);
            let Some((solid, impact)) = self.first_impact(clipped, &planes, skipped) else {
                self.advance(clipped, 1.0);
                break;
            };
            let plane = Plane { solid, normal: impact.normal };
            self.advance(clipped, impact.touch_time);
            self.add_contact(plane, -velocity.dot(plane.normal));

            let is_better_blocker = match blocker {
                Some(earlier) => is_ground(earlier.normal.into()) && !is_ground(plane.normal),
                None => true,
            };
            if is_better_blocker {
                blocker = Some(self.hit_on(plane, start));
            }

            let fraction_done = impact.touch_time as f32;
            remaining *= 1.0 - fraction_done;
            self.drop_passed_planes(&mut planes, clipped * fraction_done);
            planes.push(plane);
        }
        blocker
    }

    /// Describes the mover's present contact with a plane, in a move that began with its centre at `start`.
    fn hit_on(&self, plane: Plane, start: Vec3A) -> Hit {
        let solid = &self.colliders[plane.solid];
        Hit {
            entity: solid.entity,
            point: contact_point(&self.volume, &solid.volume).into(),
            normal: without_negative_zero(Vec3::from(plane.normal)),
            distance: start.distance(self.volume.centre),
        }
    }

    /// Makes `nearby` list every solid that the mover could touch on its way along `delta`.
    pub fn gather_nearby(&mut self, delta: Vec3A) {
        let margin = 4.0 * slop(&self.volume, &self.volume).max(NORMAL_SLOP);
        let needed = self.volume.bounds().swept(delta).grown(margin);
        if self.nearby_bounds.contains(&needed) {
            return;
        }

        // The search covers more than is needed, so that the small moves that follow can reuse it.
        self.nearby_bounds = needed.grown(4.0 * margin);
        self.nearby.clear();
        self.colliders.update_tree(Layer::Static);

        let colliders = &*self.colliders;
        let own = &colliders[self.id];
        let mut test_count = 0;
        colliders.tree(Layer::Static).visit_intersecting(self.nearby_bounds, |id| {
            test_count += 1;
            let other = &colliders[id];
            if id != self.id && other.bounds.intersects(&self.nearby_bounds) && can_collide(self.world, own, other) {
                self.nearby.push(id);
            }
        });
        self.nearby.sort_unstable_by_key(|&id| colliders[id].entity);
        self.colliders.test_count += test_count;
    }

    /// Sweeps the mover along `delta`, and returns the first solid that it hits, other than those in `skipped`.
    ///
    /// `delta` must already be clipped to `planes`, because solids that lie behind a plane are not tested.
    pub fn first_impact(&mut self, delta: Vec3A, planes: &[Plane], skipped: &[ProxyId]) -> Option<(ProxyId, Impact)> {
        if delta == Vec3A::ZERO {
            return None;
        }
        self.gather_nearby(delta);
        self.colliders.test_count += self.nearby.len();

        let candidates = self.nearby.iter().filter(|id| !skipped.contains(id));
        let impacts = candidates.filter_map(|&id| Some((id, self.impact_on(id, delta, planes)?)));
        // Where two tiles are touched at once, the one that is really in the way is the first to be penetrated.
        impacts.min_by(|(_, a), (_, b)| a.penetration_time.total_cmp(&b.penetration_time))
    }

    /// Sweeps the mover along `delta` against one solid.
    fn impact_on(&self, id: ProxyId, delta: Vec3A, planes: &[Plane]) -> Option<Impact> {
        let solid = &self.colliders[id];
        let slop = slop(&self.volume, &solid.volume);

        let is_behind_a_plane = planes
            .iter()
            .any(|plane| plane.solid == id || self.clearance_along(plane.normal, &solid.volume) >= -2.0 * slop);
        if is_behind_a_plane || !solid.can_stop(&self.volume) {
            return None;
        }
        sweep(&self.volume, delta, &solid.volume, slop).filter(|impact| solid.is_face_solid(impact.normal))
    }

    /// Returns how far the whole mover lies beyond the whole of `other` along a unit direction.
    fn clearance_along(&self, direction: Vec3A, other: &Volume) -> f32 {
        (self.volume.centre - other.centre).dot(direction) - self.volume.extent(direction) - other.extent(direction)
    }

    /// Moves by a fraction of `delta` with no test for collisions, and adds that to the proxy's path.
    pub fn advance(&mut self, delta: Vec3A, fraction: f64) {
        if fraction > 0.0 && delta != Vec3A::ZERO {
            self.colliders[self.id].add_waypoint(self.volume.centre);
            self.volume.centre = (self.volume.centre.as_dvec3() + delta.as_dvec3() * fraction).as_vec3a();
        }
    }

    /// Drops the planes of the solids that the mover no longer touches. `moved` is its latest straight move.
    pub fn drop_passed_planes(&self, planes: &mut Planes, moved: Vec3A) {
        if moved.length() > slop(&self.volume, &self.volume) {
            planes.retain(|plane| touches(&self.volume, &self.colliders[plane.solid].volume));
        }
    }

    /// Records and reports a contact, unless the mover touches that solid already. `closing_speed` is along the normal.
    pub fn add_contact(&mut self, plane: Plane, closing_speed: f32) {
        let solid = &self.colliders[plane.solid];
        if self.contacts.touching.contains(&solid.entity) {
            return;
        }
        self.contacts.touching.push(solid.entity);

        if self.collisions.len() < limits::ENTITIES {
            self.collisions.push(Report::Collide {
                mover: self.colliders[self.id].entity,
                solid: solid.entity,
                point: contact_point(&self.volume, &solid.volume).into(),
                normal: without_negative_zero(Vec3::from(plane.normal)),
                speed: closing_speed.clamp(0.0, f32::MAX),
            });
        }
    }

    /// Forgets the solids that it no longer touches, so that touching them again is reported.
    pub fn drop_ended_contacts(&mut self) {
        self.contacts.touching.retain(|entity| {
            self.colliders.static_solid(*entity).is_some_and(|solid| touches(&self.volume, &solid.volume))
        });
    }
}

/// Returns whether two colliders can stop each other: neither is the other's ancestor, and neither ignores the other.
fn can_collide(world: &World, a: &Proxy, b: &Proxy) -> bool {
    let are_related = is_descendant(world, a.entity, b.entity) || is_descendant(world, b.entity, a.entity);
    !are_related && !a.ignores(b, world)
}

fn is_descendant(world: &World, entity: Entity, of: Entity) -> bool {
    world.ancestors(entity).any(|ancestor| ancestor == of)
}
