//! Fits the sun's shadow maps to what the camera sees. Each covers a sphere round a slice of the view and moves in
//! whole texels, so edges stand still while the camera moves and turns.

use glam::{Mat4, Vec3A, Vec4};

use super::eye::Eye;
use super::queue::{Call, Queue};

pub(super) const CASCADES: usize = 3;
/// Shadows reach at least this far, in metres, if anything is seen there.
const REACH: f32 = 100.0;

/// How far away the things in view are.
pub(super) struct Depths {
    nearest: f32,
    farthest: f32,
    sum: f32,
    count: u32,
}

impl Default for Depths {
    fn default() -> Self {
        Self { nearest: f32::MAX, farthest: 0.0, sum: 0.0, count: 0 }
    }
}

impl Depths {
    #[inline]
    pub fn add(&mut self, depth: f32, reach: f32, eye: &Eye) {
        // Little of a vast floor can be in an orthographic view.
        let reach = if eye.is_orthographic { reach.min(eye.half_extent.y * 4.0) } else { reach };
        self.nearest = self.nearest.min(depth - reach);
        self.farthest = self.farthest.max(depth + reach);
        self.sum += depth.max(0.0);
        self.count += 1;
    }

    /// Where the cascades begin and end. It changes in coarse steps, as each change makes the edges shift.
    fn splits(&self, eye: &Eye) -> [f32; CASCADES + 1] {
        let farthest = self.farthest.min(REACH.max(2.5 * self.sum / self.count as f32)).max(0.1);
        // The last tenth fades out, so it lies beyond what is seen.
        let far = ((farthest * 1.12).log2() * 3.0).ceil().exp2().cbrt();
        let near = (self.nearest / far * 8.0).floor().clamp(0.0, 7.0) / 8.0 * far;
        let start = near.max(far / 20.0);
        std::array::from_fn(|index| match index as f32 / CASCADES as f32 {
            share if eye.is_orthographic || index == 0 => near + (far - near) * share,
            share => start * (far / start).powf(share),
        })
    }
}

pub(super) struct Cascade {
    pub to_clip: Mat4,
    /// Its far depth from the camera.
    pub end: f32,
    /// The width of a texel, in metres.
    pub texel: f32,
    pub calls: Vec<Call>,
}

/// The maps' x axis. It is level with the world, so that the edges of upright things run along the texels.
pub(super) fn sun_right(to_sun: Vec3A) -> Vec3A {
    Vec3A::Y.cross(to_sun).normalize_or(Vec3A::X)
}

/// None if nothing could cast or take a shadow. `side` is the maps' width in texels.
pub(super) fn cascades(queue: &mut Queue, eye: &Eye, to_sun: Vec3A, side: u32) -> Option<[Cascade; CASCADES]> {
    if queue.casters.is_empty() || queue.depths.count == 0 {
        return None;
    }
    let right = sun_right(to_sun);
    let up = to_sun.cross(right);
    let splits = queue.depths.splits(eye);
    Some(std::array::from_fn(|index| {
        let (near, far) = (splits[index], splits[index + 1]);
        let spread = eye.half_extent.length_squared();
        let (middle, rim) = match eye.is_orthographic {
            true => ((near + far) / 2.0, spread),
            false => (far.min((near + far) / 2.0 * (1.0 + spread)), spread * far * far),
        };
        let radius = ((far - middle).powi(2) + rim).sqrt() * 1.02;
        let (centre, texel) = (eye.position + eye.forward * middle, 2.0 * radius / side as f32);
        let [x, y] = [right, up].map(|axis| (centre.dot(axis) / texel).round() * texel);
        let bottom = centre.dot(to_sun) - radius;
        let (mut top, mut items) = (bottom + 2.0 * radius, Vec::new());
        for caster in &queue.casters {
            let bounds = caster.bounds;
            let overlaps = |axis, at: f32| (bounds.centre.dot(axis) - at).abs() <= radius + bounds.reach(axis);
            let height = bounds.centre.dot(to_sun) + bounds.reach(to_sun);
            if caster.leaves_bounds || overlaps(right, x) && overlaps(up, y) && height >= bottom {
                top = top.max(height);
                items.push(caster.item);
            }
        }
        // Past this, one vast caster would leave no precision for the rest.
        let depth = (top - bottom + radius).min(radius * 2000.0);
        let rows = [right.extend(-x) / radius, up.extend(-y) / radius, to_sun.extend(-bottom) / depth, Vec4::W];
        let to_clip = Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose();
        Cascade { to_clip, end: far, texel, calls: queue.grouped_calls(&items) }
    }))
}
