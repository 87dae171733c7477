//! Decides which solids are in the way of a path.
//!
//! The *walker* is whatever will follow the path. A script gives only two points and a radius, so the rest is inferred
//! from what stands at those points: which solid is the walker itself, which is its target, where the floor is, and how
//! tall the walker is. Lengths are in metres.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use crate::base::{Bounded, Entity, Name, impl_state};
use crate::frame::Ray;
use crate::physics::{Bounds, Colliders, Layer, Proxy, ProxyId, Volume, cast_ray};
use crate::scene::{Shape, Tags};
use crate::world::World;

/// What rises no more than this above the floor is stepped over. Heights are also rounded to multiples of it, so that
/// walkers at nearly the same height share a cache.
const STEP_HEIGHT: f32 = 1.0 / 16.0;
/// How far above and below a point its floor is looked for.
const PROBE_LENGTH: f32 = 1.25;
/// The least radius of a walker. With less, a path would slip through the seams of a wall.
const MIN_RADIUS: f32 = 0.01;
/// The least height above the floor of a walker that has no collider.
const MIN_ASSUMED_HEIGHT: f32 = 1.0;

/// The properties of a walker that decide which solids are obstacles, and how far to keep from them. Equal walkers
/// share a cache.
#[derive(Clone, PartialEq)]
pub struct Walker {
    pub radius: f64,
    /// If set, only solids with this tag are obstacles.
    tag: Option<Name>,
    /// The world y at or below which a solid is stepped over.
    bottom: f32,
    /// The world y at or above which a solid is overhead.
    top: f32,
}

impl_state!(Walker { radius, tag, bottom, top });

/// The solid that the start of a path stands on.
#[derive(Clone, Copy)]
struct Floor {
    solid: ProxyId,
    /// The world y of its surface at the start.
    height: f32,
}

impl Walker {
    /// Infers the walker of a path from `from` to `to`.
    ///
    /// It also returns the *exempt* solids, which would be obstacles but must not block this one path. They are the
    /// walker's own solid, its target, the descendants of both, and any ramp that the walker stands on.
    pub fn infer(
        world: &World,
        colliders: &Colliders,
        from: Vec3,
        to: Vec3,
        radius: f32,
        tag: Option<&str>,
    ) -> (Self, Vec<ProxyId>) {
        let radius = radius.at_least(MIN_RADIUS);
        let own_solid = character_at(world, colliders, from, radius);
        let target = character_at(world, colliders, to, radius).filter(|&id| can_be_target(&colliders[id]));

        let mut exempt = Vec::new();
        for character in [own_solid, target].into_iter().flatten() {
            let subtree = world.subtree(colliders[character].entity);
            exempt.extend(subtree.filter_map(|(entity, _)| colliders.id_of(entity)));
        }

        let floor = floor_at(colliders, from, to, &exempt);
        if let Some(floor) = floor
            && is_tilted(&colliders[floor.solid].volume)
        {
            exempt.push(floor.solid);
        }

        let own_bounds = own_solid.map(|id| colliders[id].bounds);
        let feet = match (floor, own_bounds) {
            (Some(floor), _) => floor.height,
            (None, Some(bounds)) => bounds.min.y,
            (None, None) => from.y - radius,
        };
        let head = match own_bounds {
            Some(bounds) => bounds.max.y,
            None => {
                // With no collider to measure, the walker is at least as tall as it is wide, and covers `from`.
                let assumed_height = (2.0 * radius).at_least(MIN_ASSUMED_HEIGHT);
                (from.y + radius).at_least(feet + assumed_height)
            }
        };

        // The top is lowered a little, so that a ceiling just as high as the walker is no obstacle.
        let bottom = round_to_step(feet) + STEP_HEIGHT;
        let top = (round_to_step(head) - STEP_HEIGHT / 2.0).at_least(bottom);
        let walker = Self { radius: radius.into(), tag: tag.map(Name::new), bottom, top };

        // A solid that the walker would not avoid anyway needs no exemption.
        exempt.retain(|&id| walker.avoids(&colliders[id].bounds, &colliders[id].tags));
        (walker, exempt)
    }

    /// Returns whether a box reaches into the range of heights that the walker takes up.
    #[inline]
    pub fn is_level_with(&self, bounds: &Bounds) -> bool {
        bounds.max.y > self.bottom && bounds.min.y < self.top
    }

    /// Returns whether the walker must go around a solid with these bounds and tags.
    #[inline]
    pub fn avoids(&self, bounds: &Bounds, tags: &Tags) -> bool {
        self.is_level_with(bounds) && self.tag.as_ref().is_none_or(|tag| tags.has(tag))
    }
}

fn round_to_step(height: f32) -> f32 {
    (height / STEP_HEIGHT).round() * STEP_HEIGHT
}

/// Returns whether a volume's y axis is more than a thousandth of a radian from the vertical.
fn is_tilted(volume: &Volume) -> bool {
    volume.rotate_to_world(Vec3A::Y).xz().length() > 1e-3
}

/// Returns whether a solid at the goal is a character to walk up to. A solid that has never moved and is not a capsule
/// counts as a piece of the level instead, and blocks the goal.
fn can_be_target(solid: &Proxy) -> bool {
    solid.is_mobile || solid.volume.shape == Shape::Capsule
}

/// Returns the vertical line that reaches [`PROBE_LENGTH`] above and below a point.
fn vertical_probe(point: Vec3) -> Bounds {
    Bounds::of_point(point.into()).swept(Vec3A::Y * PROBE_LENGTH).swept(Vec3A::NEG_Y * PROBE_LENGTH)
}

/// A solid that may be the character at a point. The fields are compared in this order, and the least match wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CharacterMatch {
    /// The bits of its distance from the point. Floats that are not negative sort as their bits do.
    offset_bits: u32,
    entity: Entity,
    solid: ProxyId,
}

/// Returns the *character* at a point: a solid of about the walker's size that stands there. If there are several, it
/// returns the one whose centre is nearest. It searches `Layer::Static`, the solids with no body, which scripts may
/// still move.
fn character_at(world: &World, colliders: &Colliders, point: Vec3, radius: f32) -> Option<ProxyId> {
    let mut best: Option<CharacterMatch> = None;
    colliders.tree(Layer::Static).visit_intersecting(vertical_probe(point), |solid| {
        let Some(offset) = offset_as_character(world, &colliders[solid], point, radius) else {
            return;
        };
        let found = CharacterMatch { offset_bits: offset.to_bits(), entity: colliders[solid].entity, solid };
        if best.is_none_or(|best| found < best) {
            best = Some(found);
        }
    });
    best.map(|best| best.solid)
}

/// Returns the distance from a solid's centre to a point, or `None` if the solid cannot be a character that stands
/// there.
fn offset_as_character(world: &World, solid: &Proxy, point: Vec3, radius: f32) -> Option<f32> {
    /// A character's half width is at most this many times the walker's radius, or one metre if that is more.
    const MAX_RADII: f32 = 3.0;
    /// A solid that has never moved may be off centre by only this fraction of its half width.
    const FIXED_OFFSET_FRACTION: f32 = 0.05;

    let Proxy { bounds, volume, .. } = solid;
    let half_widths = bounds.size().xz() / 2.0;
    let is_small = half_widths.max_element() <= (MAX_RADII * radius).at_least(1.0);

    // The point may be at the solid's base, but not on its top, where the solid would be a floor. The margin at
    // the top shrinks for a thin solid, so that the solid's own centre still counts.
    let lowest = bounds.min.y - STEP_HEIGHT;
    let highest = bounds.max.y - (volume.inner_radius() / 2.0).at_most(STEP_HEIGHT);
    let is_level = (lowest..highest).contains(&point.y);

    // A script may give either the collider's centre or the entity's position. The height was checked above, so the
    // centre is compared on the ground plane alone.
    let to_centre = volume.centre.xz().distance(point.xz());
    let to_position = world.world_position(solid.entity).distance(point);
    let offset = to_centre.at_most(to_position);
    let allowed_fraction = if solid.is_mobile { 1.0 } else { FIXED_OFFSET_FRACTION };
    let is_centred = offset <= half_widths.min_element() * allowed_fraction;

    (is_small && is_level && is_centred).then_some(offset)
}

/// Returns the highest solid that `from` stands on, other than those in `exempt`.
fn floor_at(colliders: &Colliders, from: Vec3, to: Vec3, exempt: &[ProxyId]) -> Option<Floor> {
    let mut best: Option<Floor> = None;
    colliders.tree(Layer::Static).visit_intersecting(vertical_probe(from), |solid| {
        if exempt.contains(&solid) {
            return;
        }
        let Some(height) = height_as_floor(&colliders[solid], from, to) else {
            return;
        };
        // Ties go by entity, so that the result does not depend on the order in which the solids are found.
        let rank = (height, colliders[solid].entity);
        if best.is_none_or(|best| rank > (best.height, colliders[best.solid].entity)) {
            best = Some(Floor { solid, height });
        }
    });
    best
}

/// Returns the world y of a solid's top at `from`, or `None` if the solid cannot be the floor of a path to `to`.
fn height_as_floor(solid: &Proxy, from: Vec3, to: Vec3) -> Option<f32> {
    /// A slab is more than this many times as wide as it is thick.
    const MIN_SLAB_RATIO: f32 = 3.0;

    let downward = Ray { origin: from + Vec3::Y * PROBE_LENGTH, direction: Vec3::NEG_Y };
    let height = cast_ray(solid.entity, &solid.volume, downward, 2.0 * PROBE_LENGTH)?.point.y;
    let is_underfoot = height <= from.y + STEP_HEIGHT;

    // A script may give a rough height, which puts `from` inside the floor. So a wide, flat solid also counts as the
    // floor if it lies at both ends of the path.
    let size = solid.bounds.size();
    let is_slab = size.xz().min_element() > MIN_SLAB_RATIO * size.y;
    let is_shared_slab = is_slab && solid.bounds.intersects(&vertical_probe(to));

    (is_underfoot || is_shared_slab).then_some(height)
}
