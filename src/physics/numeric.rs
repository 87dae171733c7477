//! The tolerances and guards that keep single-precision geometry well behaved, from tiny sizes to huge ones.

use std::ops::Add;

use glam::Vec3A;

use super::volume::Volume;
use crate::base::Bounded;

/// The relative error of a computed coordinate: lengths below this fraction of a coordinate are lost to rounding.
pub const ROUNDING_ERROR: f32 = 4.0 * f32::EPSILON;

/// The slop of volumes of ordinary size near the origin, in metres.
pub const NORMAL_SLOP: f32 = 1e-3;

/// Returns the *slop* of two volumes: how far they may overlap, or lie apart, and still count as just touching.
///
/// It is [`NORMAL_SLOP`], or less for thin volumes, plus the rounding error at their distance from the origin.
#[inline]
pub fn slop(a: &Volume, b: &Volume) -> f32 {
    let for_size = ((a.inner_radius() + b.inner_radius()) / 8.0).at_most(NORMAL_SLOP);

    // Rotating into the space of `b` adds an error that grows with the coordinates of `b` too.
    let coordinate_of_b = if b.is_rotated { b.centre.abs().max_element() } else { 0.0 };
    let largest_coordinate = a.centre.abs().max_element().at_least(coordinate_of_b);
    for_size + ROUNDING_ERROR * largest_coordinate
}

/// Scales a vector down, if need be, so that no component is larger than `limit`. The result is always finite.
pub fn limit_components(vector: Vec3A, limit: f32) -> Vec3A {
    let finite = vector.max(Vec3A::MIN).min(Vec3A::MAX);
    let largest = finite.abs().max_element();
    if largest > limit { finite / largest * limit } else { finite }
}

/// Turns `-0.0` into `0.0` in a number or a vector, and changes nothing else. The two print and hash differently.
#[inline]
pub fn without_negative_zero<T: Add<f32, Output = T>>(value: T) -> T {
    value + 0.0
}
