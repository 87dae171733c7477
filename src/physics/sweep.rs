//! Continuous collision detection (a shape cast): finds when a volume that moves in a straight line first hits another.

use glam::Vec3A;

use super::separation::separation_at;
use super::volume::Volume;
use crate::base::Bounded;

const MAX_ITERATIONS: usize = 32;

/// A move with no more than this fraction of its length going into a surface runs parallel to it.
const PARALLEL_FRACTION: f64 = 1e-6;

/// The search ends once the volumes overlap by this fraction of the depth that it looks for.
const CONVERGED_FRACTION: f32 = 0.95;

/// Each step is scaled by this, so that it falls a little short. The distance has rounding error, and a full step could
/// pass through a thin obstacle.
const STEP_SCALE: f64 = 0.999_999;

/// When a sweep hits. Its times are fractions of the move, from 0 at the start to 1 at the end.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// The time of impact, when the surfaces touch. It is between 0 and 1.
    pub touch_time: f64,
    /// The time when the volumes would overlap by the sweep's `depth`. It may be past 1.
    pub penetration_time: f64,
    /// The unit normal in world space, pointing toward the moving volume.
    pub normal: Vec3A,
}

/// Returns the impact of `moving` on `obstacle` as it moves by `delta` in world space, if there is one.
///
/// A touch counts as a hit only if the same motion, carried on, would go `depth` metres into the obstacle. The normal
/// is measured at that depth. So a volume that skims a tiled floor never catches on the side of the next tile.
///
/// The method is conservative advancement, which is Newton's method on the signed distance. That distance is convex
/// along a line, so the steps close in from outside and cannot pass through the obstacle.
pub fn sweep(moving: &Volume, delta: Vec3A, obstacle: &Volume, depth: f32) -> Option<Impact> {
    let start_offset = moving.centre.as_dvec3() - obstacle.centre.as_dvec3();
    let delta = delta.as_dvec3();
    let min_closing_rate = PARALLEL_FRACTION * delta.length();

    let mut time = 0.0;
    let mut impact = None;
    for _ in 0..MAX_ITERATIONS {
        let separation = separation_at(moving, obstacle, (start_offset + delta * time).as_vec3a());
        let distance = f64::from(separation.distance);
        // This is how far the whole move goes toward the obstacle's surface, in metres.
        let closing_rate = -separation.normal.as_dvec3().dot(delta);

        let touch_time = time + distance / closing_rate;
        if closing_rate <= min_closing_rate || touch_time > 1.0 {
            return None;
        }

        let step = (distance + f64::from(depth)) / closing_rate;
        impact = Some(Impact {
            touch_time: touch_time.at_least(0.0),
            penetration_time: time + step,
            normal: separation.normal,
        });
        if separation.distance <= -CONVERGED_FRACTION * depth {
            break;
        }
        time += step * STEP_SCALE;
    }
    impact
}
