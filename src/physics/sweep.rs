//! Where a volume that moves in a straight line first meets another.

use glam::Vec3A;

use super::gap::{gap, gap_at};
use super::volume::Volume;

/// Lengths below this part of a coordinate are lost to rounding.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// The part of the move after which they touch.
    pub touch: f64,
    /// The part of the move, which may be more than all of it, after which they would overlap in earnest.
    pub sink: f64,
    pub normal: Vec3A,
}

/// How far two volumes may overlap, or lie apart, and still count as just touching.
#[inline]
pub fn slop(a: &Volume, b: &Volume) -> f32 {
    let lever = if b.turned { b.centre.abs().max_element() } else { 0.0 };
    ((a.thickness() + b.thickness()) / 8.0).min(1e-3) + ROUNDING * a.centre.abs().max_element().max(lever)
}

/// Whether two volumes are near enough for a contact between them to last.
#[inline]
pub fn touches(a: &Volume, b: &Volume) -> bool {
    gap(a, b).distance <= 4.0 * slop(a, b)
}

/// Only a line that would sink `depth` into `b` hits it, and the normal is the one found down there. So a volume that
/// skims a floor never meets the side of the next tile.
///
/// The gap is convex along the line, so Newton's method closes in from outside and cannot step over anything.
pub fn sweep(a: &Volume, delta: Vec3A, b: &Volume, depth: f32) -> Option<Impact> {
    let (start, line) = (a.centre.as_dvec3() - b.centre.as_dvec3(), delta.as_dvec3());
    let parallel = 1e-6 * line.length();
    let (mut sink, mut closest) = (0.0, None);
    for _ in 0..32 {
        let gap = gap_at(a, b, (start + line * sink).as_vec3a());
        let (distance, closing) = (f64::from(gap.distance), -gap.normal.as_dvec3().dot(line));
        let touch = sink + distance / closing;
        if closing <= parallel || touch > 1.0 {
            return None;
        }
        let step = (distance + f64::from(depth)) / closing;
        closest = Some(Impact { touch: touch.max(0.0), sink: sink + step, normal: gap.normal });
        if gap.distance <= -0.95 * depth {
            break;
        }
        // A little short, since the gap is rounded and what lies ahead may be thin.
        sink += step * 0.999_999;
    }
    closest
}
