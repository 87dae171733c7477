//! The distance to a tilted capsule or cylinder, by parry's GJK (Gilbert–Johnson–Keerthi) algorithm.
//!
//! `separation.rs` calls this for the pairs of shapes that have no closed form. Each volume is a *core* shape with a
//! rounded *border* around it: a capsule is a segment plus a radius. GJK can measure only shapes that are apart. So it
//! is given the cores, and the borders are subtracted from its result.

use glam::{Vec3, Vec3A};
use parry3d::math::Pose;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::shape::SupportMap;

use super::separation::Separation;
use super::volume::Volume;
use crate::base::Bounded;
use crate::scene::Shape;

/// The radius to which a cylinder's rim is rounded, as a fraction of the thinner volume's inner radius.
const BEVEL_FRACTION: f32 = 0.02;

/// Cores nearer than this, in [`ScaledCore::unit`]s, are too close for GJK's normal to be trusted.
const MIN_CORE_DISTANCE: f32 = 1e-6;

/// Returns the separation of `a` from `b`, with the centre of `a` at `offset` from that of `b`.
///
/// `estimate` is a lower bound. It is returned unchanged if the cores touch, or if GJK's distance is not clearly
/// greater.
pub fn refine(a: &Volume, b: &Volume, offset: Vec3A, estimate: Separation) -> Separation {
    let bevel = BEVEL_FRACTION * a.inner_radius().at_most(b.inner_radius());
    let whole_a = a.moved_to(offset);
    let whole_b = b.moved_to(Vec3A::ZERO);
    let part_of_a = crop_box(&bevel_cylinder(whole_a, bevel), &whole_b);
    let part_of_b = crop_box(&bevel_cylinder(whole_b, bevel), &whole_a);

    let tolerance = bevel * 0.01;
    match measure(&part_of_a, &part_of_b, estimate.normal) {
        Some(exact) => estimate.or_wider(exact, tolerance),
        None => estimate,
    }
}

/// Runs GJK, starting from a guess at the normal. Returns `None` if the cores touch or overlap.
fn measure(a: &Volume, b: &Volume, guessed_normal: Vec3A) -> Option<Separation> {
    let offset = a.centre - b.centre;
    let unit = offset.abs().max(a.half_size).max(b.half_size).max_element().at_least(1e-9);
    let core_a = ScaledCore { volume: *a, unit };
    let core_b = ScaledCore { volume: *b, unit };
    let pose_of_a = Pose::from_translation((offset / unit).into());

    // parry's normal points from its first shape to its second, so `b` goes first.
    let mut simplex = VoronoiSimplex::new();
    simplex.reset(CsoPoint::from_shapes(&pose_of_a, &core_b, &core_a, guessed_normal.into()));
    let max_distance = f32::MAX;
    let wants_exact_distance = true;
    let result = gjk::closest_points(&pose_of_a, &core_b, &core_a, max_distance, wants_exact_distance, &mut simplex);
    let GJKResult::ClosestPoints(point_on_b, point_on_a, normal) = result else {
        return None;
    };

    let core_distance = (point_on_a - point_on_b).dot(normal);
    if core_distance < MIN_CORE_DISTANCE || !normal.is_finite() {
        return None;
    }
    Some(Separation { distance: core_distance * unit - a.border_radius - b.border_radius, normal: normal.into() })
}

/// Shrinks a cylinder's core by `bevel` metres and adds a border of that width. Other shapes are unchanged.
///
/// A cylinder has no border of its own, so its core would touch whatever it rests on, and GJK would fail. The price is
/// a slightly rounded rim.
fn bevel_cylinder(volume: Volume, bevel: f32) -> Volume {
    if volume.shape != Shape::Cylinder {
        return volume;
    }
    Volume { half_size: volume.half_size - bevel, border_radius: bevel, ..volume }
}

/// Crops a box to the part that can be nearest to `other`, and leaves other shapes as they are. GJK's error grows with
/// the size of its shapes, and a floor may be huge.
fn crop_box(volume: &Volume, other: &Volume) -> Volume {
    if volume.shape != Shape::Box {
        return *volume;
    }

    // In the box's local space, the bounding box of `other` is clamped to the box.
    let other_centre = volume.rotate_to_local(other.centre - volume.centre);
    let other_extents = Vec3A::from_array(Vec3A::AXES.map(|axis| other.extent(volume.rotate_to_world(axis))));
    let min = (other_centre - other_extents).max(-volume.half_size).min(volume.half_size);
    let max = (other_centre + other_extents).max(-volume.half_size).min(volume.half_size);

    let centre = volume.centre + volume.rotate_to_world((min + max) / 2.0);
    Volume { centre, half_size: (max - min) / 2.0, ..*volume }
}

/// A volume's core as parry sees it: centred on the origin, and scaled, because GJK's tolerances suit sizes near 1.
struct ScaledCore {
    volume: Volume,
    /// The length, in metres, that parry sees as 1.
    unit: f32,
}

impl SupportMap for ScaledCore {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        (self.volume.core_support_point(direction.into()) / self.unit).into()
    }
}
