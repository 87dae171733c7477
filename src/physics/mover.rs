//! One solid on its way among the static solids: what it hits, how it slides, and how it gets out of an overlap.

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::colliders::{Colliders, Layer};
use super::footing::Contacts;
use super::gap::{contact_point, gap};
use super::sweep::{Impact, slop, sweep, touches};
use super::volume::{Bounds, REACH, Volume};
use super::{Hit, Report};
use crate::base::limits;
use crate::world::World;

/// Surfaces that one move may meet. What is left of it after that is dropped.
pub const SURFACES: usize = 12;

/// It spans all that is in reach.
pub const LONGEST_MOVE: f32 = 4.0 * REACH;
/// A velocity with no more than this share of its length along a normal runs along the surface.
pub const GRAZE: f32 = 1e-4;
/// More slops than pressing against a wall can account for.
const DEEP: f32 = 8.0;

pub struct Mover<'a> {
    pub world: &'a World,
    pub colliders: &'a mut Colliders,
    pub contacts: &'a mut Contacts,
    pub collisions: &'a mut Vec<Report>,
    pub id: u32,
    pub volume: Volume,
    /// The static solids that it can meet within `covered`, in the same order in every run.
    pub near: &'a mut Vec<u32>,
    pub covered: Bounds,
    /// The length of a tick, in seconds. Never zero.
    pub dt: f32,
}

/// A surface that it is pressed against.
#[derive(Clone, Copy)]
pub struct Plane {
    pub solid: u32,
    pub normal: Vec3A,
}

pub type Planes = SmallVec<[Plane; SURFACES + 1]>;

/// The nearest vector to `wish` that goes into none of the planes.
pub fn constrain(wish: Vec3A, planes: &[Plane]) -> Vec3A {
    let noise = 1e-5 * wish.length();
    let is_free = |way: &Vec3A| planes.iter().all(|plane| way.dot(plane.normal) >= -noise);
    if planes.iter().all(|plane| wish.dot(plane.normal) >= 0.0) {
        return wish;
    }
    let faces = planes.iter().map(|plane| wish.reject_from_normalized(plane.normal));
    let creases = planes.iter().enumerate().flat_map(|(index, first)| {
        let creases = planes[..index].iter().filter_map(|second| first.normal.cross(second.normal).try_normalize());
        creases.map(|crease| wish.project_onto_normalized(crease))
    });
    let longest = faces.chain(creases).filter(is_free).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    longest.filter(|way| way.length() > noise).unwrap_or(Vec3A::ZERO)
}

/// Shortens a vector that is too long to compute with.
pub fn tame(vector: Vec3A, limit: f32) -> Vec3A {
    let vector = vector.max(Vec3A::MIN).min(Vec3A::MAX);
    let longest = vector.abs().max_element();
    if longest > limit { vector / longest * limit } else { vector }
}

impl Mover<'_> {
    /// Makes `near` hold all that it could touch on its way along `delta`.
    pub fn look_along(&mut self, delta: Vec3A) {
        let margin = 4.0 * slop(&self.volume, &self.volume).max(1e-3);
        let bounds = self.volume.bounds().swept(delta).grown(margin);
        if self.covered.holds(&bounds) {
            return;
        }
        self.covered = bounds.grown(4.0 * margin);
        self.colliders.prepare(Layer::Static);
        let (colliders, world) = (&*self.colliders, self.world);
        let own = &colliders[self.id];
        let is_below = |lower, upper| world.ancestors(lower).any(|ancestor| ancestor == upper);
        self.near.clear();
        let mut tests = 0;
        colliders.tree(Layer::Static).within(self.covered, |id| {
            tests += 1;
            let other = &colliders[id];
            let is_kin = || id == self.id || is_below(own.entity, other.entity) || is_below(other.entity, own.entity);
            if other.bounds.meets(&self.covered) && !is_kin() && !own.shuns(other, world) {
                self.near.push(id);
            }
        });
        self.near.sort_unstable_by_key(|&id| colliders[id].entity);
        self.colliders.tests += tests;
    }

    /// `delta` must go into none of the planes, so that what lies behind one cannot be hit.
    pub fn first_impact(&mut self, delta: Vec3A, planes: &[Plane], skipped: &[u32]) -> Option<(u32, Impact)> {
        if delta == Vec3A::ZERO {
            return None;
        }
        self.look_along(delta);
        self.colliders.tests += self.near.len();
        let impacts = self.near.iter().filter(|id| !skipped.contains(id)).filter_map(|&id| {
            let (own, solid) = (&self.volume, &self.colliders[id].volume);
            let slop = slop(own, solid);
            let hides = |&Plane { solid: owner, normal }: &Plane| {
                owner == id
                    || (own.centre - solid.centre).dot(normal) - own.extent(normal) - solid.extent(normal)
                        >= -2.0 * slop
            };
            if planes.iter().any(hides) || !self.colliders[id].can_stop(own) {
                return None;
            }
            Some((id, sweep(own, delta, solid, slop).filter(|impact| self.colliders[id].has_face(impact.normal))?))
        });
        impacts.min_by(|(_, a), (_, b)| a.sink.total_cmp(&b.sink))
    }

    /// Goes a part of the way along `delta`.
    pub fn advance(&mut self, delta: Vec3A, part: f64) {
        if part > 0.0 && delta != Vec3A::ZERO {
            self.colliders[self.id].pass(self.volume.centre);
            self.volume.centre = (self.volume.centre.as_dvec3() + delta.as_dvec3() * part).as_vec3a();
        }
    }

    /// Moves by `delta`, along whatever is in the way but `skipped`.
    pub fn glide(&mut self, delta: Vec3A, skipped: &[u32]) {
        self.glide_and_tell(delta, skipped, |_| false);
    }

    /// Glides, and gives the first thing in the way. Ground, known by its normal, counts only if nothing else was.
    pub fn glide_and_tell(&mut self, delta: Vec3A, skipped: &[u32], is_ground: impl Fn(Vec3A) -> bool) -> Option<Hit> {
        let (mut wish, mut planes, mut first) = (tame(delta, LONGEST_MOVE), Planes::new(), None::<Hit>);
        let (start, velocity) = (self.volume.centre, wish / self.dt);
        for _ in 0..SURFACES {
            let way = constrain(wish, &planes);

            let Some((solid, Impact { touch, normal, .. })) = self.first_impact(way, &planes, skipped) else {
                self.advance(way, 1.0);
                break;
            };
            self.advance(way, touch);
            self.touch(solid, normal, -velocity.dot(normal));
            first.take_if(|first| is_ground(first.normal.into()) && !is_ground(normal));
            first.get_or_insert_with(|| Hit {
                entity: self.colliders[solid].entity,
                point: contact_point(&self.volume, &self.colliders[solid].volume).into(),
                normal: Vec3::from(normal) + 0.0,
                distance: start.distance(self.volume.centre),
            });
            wish *= 1.0 - touch as f32;
            self.drop_planes_behind(&mut planes, way * touch as f32);
            planes.push(Plane { solid, normal });
        }
        first
    }

    /// Drops the planes of the solids that a move by `gone` has left behind.
    pub fn drop_planes_behind(&self, planes: &mut Planes, gone: Vec3A) {
        if gone.length() > slop(&self.volume, &self.volume) {
            planes.retain(|plane| touches(&self.volume, &self.colliders[plane.solid].volume));
        }
    }

    /// Notes a contact, and reports it if it is new.
    pub fn touch(&mut self, solid: u32, normal: Vec3A, speed: f32) {
        let solid = &self.colliders[solid];
        if self.contacts.touching.contains(&solid.entity) {
            return;
        }
        self.contacts.touching.push(solid.entity);
        if self.collisions.len() < limits::ENTITIES {
            self.collisions.push(Report::Collide {
                mover: self.colliders[self.id].entity,
                solid: solid.entity,
                point: contact_point(&self.volume, &solid.volume).into(),
                normal: Vec3::from(normal) + 0.0,
                speed: speed.clamp(0.0, f32::MAX),
            });
        }
    }

    /// The solids that it is sunk in by more than so many slops, each with the shortest way out.
    fn overlapped(&self, slops: f32) -> impl Iterator<Item = (u32, Vec3A, f32)> {
        self.near.iter().filter_map(move |&id| {
            let solid = &self.colliders[id].volume;
            let gap = gap(&self.volume, solid);
            let is_sunk = gap.distance < -slops * slop(&self.volume, solid);
            let holds = || self.colliders[id].can_stop(&self.volume) && self.colliders[id].has_face(gap.normal);
            (is_sunk && holds()).then_some((id, gap.normal, -gap.distance))
        })
    }

    /// Gets out of the solids that it overlaps, deepest first, but never through another.
    pub fn escape(&mut self) {
        let (start, mut tried) = (self.volume.centre, SmallVec::<[u32; SURFACES]>::new());
        while tried.len() < SURFACES {
            self.look_along(Vec3A::ZERO);
            let untried = self.overlapped(0.5).filter(|(id, ..)| !tried.contains(id));
            let Some((solid, normal, depth)) = untried.max_by(|a, b| a.2.total_cmp(&b.2)) else { break };
            tried.push(solid);
            self.glide(normal * depth, &[solid]);
        }
        if tried.len() > 1 && self.overlapped(DEEP).nth(1).is_some() {
            self.volume.centre = start;
            self.escape_from_between();
        }
    }

    /// Deep in a seam, each solid pushes it into the other. It then leaves along the axis that is clear soonest.
    fn escape_from_between(&mut self) {
        self.look_along(Vec3A::ZERO);
        let held: SmallVec<[u32; 32]> = self.overlapped(DEEP).map(|(id, ..)| id).take(32).collect();

        let mut ways = [Vec3A::Y, Vec3A::X, Vec3A::NEG_X, Vec3A::Z, Vec3A::NEG_Z, Vec3A::NEG_Y].map(|way| {
            let solids = held.iter().map(|&id| &self.colliders[id].volume);
            let clear = solids.map(|solid| (solid.centre - self.volume.centre).dot(way) + solid.extent(way));
            way * (clear.fold(f32::MIN, f32::max) + self.volume.extent(way))
        });
        ways.sort_by(|a, b| a.length().total_cmp(&b.length()));
        if let Some(way) = ways.into_iter().find(|&way| self.first_impact(way, &[], &held).is_none()) {
            self.advance(way, 1.0);
        }
    }
}
