//! Two operations on quaternions, which round as glam's SSE2 code does and its scalar code does not.
//!
//! Replays of version 0.1.0 were recorded with that SSE2 code, so these keep more of them matching.

use glam::Quat;

/// Returns the rotation with a length of 1.
#[inline]
pub fn normalized(rotation: Quat) -> Quat {
    let [x, y, z, w] = rotation.to_array();
    let length = ((x * x + z * z) + (y * y + w * w)).sqrt();
    Quat::from_xyzw(x / length, y / length, z / length, w / length)
}

/// Returns `a * b`, which is the rotation by `b` and then by `a`.
#[inline]
pub(super) fn product(a: Quat, b: Quat) -> Quat {
    Quat::from_xyzw(
        (a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
        (a.w * b.y - a.x * b.z) + (a.y * b.w + a.z * b.x),
        (a.w * b.z + a.x * b.y) + (a.z * b.w - a.y * b.x),
        (a.w * b.w - a.x * b.x) + (-a.y * b.y - a.z * b.z),
    )
}
