//! Works out from the ends of a path which solids are in the walker's way.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use crate::base::Name;
use crate::frame::Ray;
use crate::physics::{Bounds, Colliders, Layer, Proxy, Volume, cast};
use crate::scene::{Shape, Tags};
use crate::world::World;

/// What rises no more than this above the walker's feet is floor. Heights are rounded to it, so that maps are shared.
const STEP: f32 = 1.0 / 16.0;
/// A start this far above or below a floor still stands on it.
const LEGS: f32 = 1.25;
/// With any less, a path would slip through the seams of a wall.
const LEAST_RADIUS: f32 = 0.01;

/// All that a map depends on, beside the solids.
#[derive(Clone, PartialEq)]
pub struct Walker {
    pub radius: f64,
    tag: Option<Name>,
    feet: f32,
    head: f32,
}

impl Walker {
    /// Also gives the solids that are no obstacle to this one path: the walker, its target, and a ramp that it is on.
    pub fn new(
        world: &World,
        colliders: &Colliders,
        [from, to]: [Vec3; 2],
        radius: f32,
        tag: Option<&str>,
    ) -> (Self, Vec<u32>) {
        let radius = radius.max(LEAST_RADIUS);
        let own = figure_at(world, colliders, from, radius);
        // A solid that has never moved, and is no capsule, is taken for a piece of the level that blocks the goal.
        let is_target = |&id: &u32| colliders[id].roams || colliders[id].volume.shape == Shape::Capsule;
        let target = figure_at(world, colliders, to, radius).filter(is_target);
        let parts = own.into_iter().chain(target).flat_map(|id| world.subtree(colliders[id].entity));
        let mut spared: Vec<u32> = parts.filter_map(|(entity, _)| colliders.id_of(entity)).collect();

        let floor = floor_at(colliders, from, to, &spared);
        spared
            .extend(floor.map(|(id, _)| id).filter(|&id| colliders[id].volume.outward(Vec3A::Y).xz().length() > 1e-3));
        let figure = own.map(|id| colliders[id].bounds);
        let feet = floor.map(|(_, height)| height).or(figure.map(|own| own.min.y)).unwrap_or(from.y - radius);
        let head = figure.map_or((from.y + radius).max(feet + (2.0 * radius).max(1.0)), |own| own.max.y);
        let feet = (feet / STEP).round() * STEP + STEP;
        let head = ((head / STEP).round() * STEP - STEP / 2.0).max(feet);
        let walker = Self { radius: radius.into(), tag: tag.map(Name::new), feet, head };
        spared.retain(|&id| walker.avoids(&colliders[id].bounds, &colliders[id].tags));
        (walker, spared)
    }

    #[inline]
    pub fn is_level_with(&self, bounds: &Bounds) -> bool {
        bounds.max.y > self.feet && bounds.min.y < self.head
    }

    #[inline]
    pub fn avoids(&self, bounds: &Bounds, tags: &Tags) -> bool {
        self.is_level_with(bounds) && self.tag.as_ref().is_none_or(|tag| tags.has(tag))
    }
}

/// The upright line through a point, as far as legs reach.
fn plumb_line(point: Vec3) -> Bounds {
    Volume::sphere(point.into(), 0.0).bounds().swept(Vec3A::Y * LEGS).swept(Vec3A::NEG_Y * LEGS)
}

/// A solid of about a walker's size that stands at a point.
fn figure_at(world: &World, colliders: &Colliders, point: Vec3, radius: f32) -> Option<u32> {
    let mut best = None;
    colliders.tree(Layer::Static).within(plumb_line(point), |id| {
        let Proxy { bounds, volume, entity, roams, .. } = &colliders[id];
        let half = (bounds.max - bounds.min).xz() / 2.0;
        let is_small = half.max_element() <= (3.0 * radius).max(1.0);
        let is_level = bounds.min.y - STEP <= point.y && point.y < bounds.max.y - STEP.min(volume.thickness() / 2.0);
        let off_centre = volume.centre.xz().distance(point.xz()).min(world.world_position(*entity).distance(point));
        let leeway = half.min_element() * if *roams { 1.0 } else { 0.05 };
        let rank = (off_centre.to_bits(), *entity, id);
        if is_small && is_level && off_centre <= leeway && best.is_none_or(|best| rank < best) {
            best = Some(rank);
        }
    });
    best.map(|(.., id)| id)
}

/// The solid that the start stands on, and the height of its surface there.
fn floor_at(colliders: &Colliders, from: Vec3, to: Vec3, spared: &[u32]) -> Option<(u32, f32)> {
    let mut best: Option<(u32, f32)> = None;
    let ray = Ray { origin: from + Vec3::Y * LEGS, direction: Vec3::NEG_Y };
    colliders.tree(Layer::Static).within(plumb_line(from), |id| {
        let Proxy { bounds, volume, entity, .. } = &colliders[id];
        let Some(hit) = cast(*entity, volume, ray, 2.0 * LEGS).filter(|_| !spared.contains(&id)) else { return };
        // A start inside a wide slab that holds the goal too was given on the ground plane, whatever the slab's height.
        let size = bounds.max - bounds.min;
        let is_slab = size.xz().min_element() > 3.0 * size.y && bounds.meets(&plumb_line(to));
        let is_higher = |(other, height): (u32, f32)| (hit.point.y, *entity) > (height, colliders[other].entity);
        if (hit.point.y <= from.y + STEP || is_slab) && best.is_none_or(is_higher) {
            best = Some((id, hit.point.y));
        }
    });
    best
}
