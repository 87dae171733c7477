//! Moves one solid among the static solids with the collide-and-slide algorithm, and keeps track of what it touches.
//!
//! The solid that is being moved is the *mover*. A *plane* is a surface that it is pressed against. A *slop* is the
//! distance within which two surfaces count as just touching, usually 1 mm (see `numeric::slop`).
//!
//! `depenetration.rs`, `ground.rs` and `body.rs` add more methods to [`Mover`], and `step.rs` creates it.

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
use crate::base::{Bounded, Entity, impl_state, limits};
use crate::world::World;

/// The longest move along any axis, in metres. It is enough to cross the whole world.
pub const MAX_MOVE: f32 = 4.0 * WORLD_LIMIT;

/// The fraction that makes [`Mover::advance`] go all the way.
pub const WHOLE_MOVE: f64 = 1.0;

/// The `skipped` list of a move that passes through no solid.
pub const SKIP_NONE: &[ProxyId] = &[];

/// What a body or a sliding entity touches. It is kept from one move to the next.
#[derive(Clone, Default)]
pub struct Contacts {
    /// The static solids whose contact has been reported and has not ended.
    pub touching: SmallVec<[Entity; 6]>,
    pub ground: Option<GroundContact>,
}

impl_state!(Contacts { touching, ground });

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
    /// The mover's own entry in `colliders`.
    pub id: ProxyId,
    /// The mover's volume, at the place that it has reached.
    pub volume: Volume,
    /// The static solids within `nearby_bounds` that can stop the mover. They are sorted by entity, so that the result
    /// of a move does not depend on the shape of the tree that found them.
    pub nearby: &'a mut Vec<ProxyId>,
    /// The region for which `nearby` is complete.
    pub nearby_bounds: Bounds,
    /// The length of a tick, in seconds. It is never zero.
    pub dt: f32,
}

impl Mover<'_> {
    /// Carries out a script's `move`: follows the ground, leaves any overlap, slides by `delta`, and finds the new
    /// ground.
    ///
    /// Returns the first wall or ceiling that blocked the move. If only walkable ground did, it returns that.
    pub fn move_and_slide(&mut self, delta: Vec3A, up: Vec3A) -> Option<Hit> {
        self.follow_ground();
        self.drop_ended_contacts();
        self.depenetrate();

        let hit = self.collide_and_slide(delta, SKIP_NONE, |normal| is_walkable(normal, up));

        self.drop_ended_contacts();
        // A scripted move leaves no velocity behind.
        let velocity = Vec3A::ZERO;
        let ground = self.find_ground(up, velocity);
        self.set_ground(ground);
        hit
    }

    /// Moves by `delta`, as when the solid `pusher` pushes or carries the mover. The move ignores `pusher`, and slides
    /// along all other solids.
    pub fn push(&mut self, delta: Vec3A, pusher: ProxyId) {
        // This only chooses which hit is returned, and a push has no use for that.
        let is_ground = |_normal| false;
        self.collide_and_slide(delta, &[pusher], is_ground);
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
                self.advance(clipped, WHOLE_MOVE);
                break;
            };
            let plane = Plane { solid, normal: impact.normal };
            self.advance(clipped, impact.touch_time);
            let closing_speed = -velocity.dot(plane.normal);
            self.add_contact(plane, closing_speed);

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

    /// Makes `nearby` list every solid that the mover could be touching where it is.
    #[inline]
    pub fn gather_nearby(&mut self) {
        self.gather_along(Vec3A::ZERO);
    }

    /// Makes `nearby` list every solid that the mover could touch on its way along `delta`.
    pub fn gather_along(&mut self, delta: Vec3A) {
        // A contact lasts until the surfaces are four slops apart (see `touches`), so solids that near count too.
        let margin = 4.0 * slop(&self.volume, &self.volume).at_least(NORMAL_SLOP);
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
        self.gather_along(delta);
        self.colliders.test_count += self.nearby.len();

        let candidates = self.nearby.iter().filter(|id| !skipped.contains(id));
        let impacts = candidates.filter_map(|&id| Some((id, self.impact_on(id, delta, planes)?)));
        // Several solids may be touched at the same time, such as two tiles of a floor. The one that is really in the
        // way is the one that the move would penetrate first.
        impacts.min_by(|(_, a), (_, b)| a.penetration_time.total_cmp(&b.penetration_time))
    }

    /// Sweeps the mover along `delta` against one solid.
    fn impact_on(&self, id: ProxyId, delta: Vec3A, planes: &[Plane]) -> Option<Impact> {
        let solid = &self.colliders[id];
        let slop = slop(&self.volume, &solid.volume);

        // The move is parallel to each plane or leaves it. So it cannot hit that plane's own solid, nor any solid that
        // lies wholly behind the plane, such as the next tile of a floor.
        let is_behind_a_plane = planes
            .iter()
            .any(|plane| plane.solid == id || self.clearance_along(plane.normal, &solid.volume) >= -2.0 * slop);
        if is_behind_a_plane || !solid.can_stop(&self.volume) {
            return None;
        }

        let impact = sweep(&self.volume, delta, &solid.volume, slop)?;
        solid.is_face_solid(impact.normal).then_some(impact)
    }

    /// Returns the gap between the mover and `other` along a unit direction. It is positive only if all of the mover is
    /// farther that way than all of `other`.
    fn clearance_along(&self, direction: Vec3A, other: &Volume) -> f32 {
        (self.volume.centre - other.centre).dot(direction) - self.volume.extent(direction) - other.extent(direction)
    }

    /// Moves by a fraction of `delta`, with no test for collisions. It records a waypoint, so that triggers see the
    /// route that the mover took.
    pub fn advance(&mut self, delta: Vec3A, fraction: f64) {
        if fraction > 0.0 && delta != Vec3A::ZERO {
            self.colliders[self.id].add_waypoint(self.volume.centre);
            self.volume.centre = (self.volume.centre.as_dvec3() + delta.as_dvec3() * fraction).as_vec3a();
        }
    }

    /// Drops the planes of the solids that the mover no longer touches. `moved` is its latest straight move.
    pub fn drop_passed_planes(&self, planes: &mut Planes, moved: Vec3A) {
        // A move this short cannot have taken the mover off a surface, so the costly test is skipped.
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

        // Scripts can make any number of moves between two steps, so the list needs a limit.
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
        self.contacts.touching.retain(|entity| match self.colliders.static_solid(*entity) {
            Some(solid) => touches(&self.volume, &solid.volume),
            None => false,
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
