//! Fits the sun's cascaded shadow maps to what the camera sees.
//!
//! The view is cut by depth into slices, and each slice gets a map: a cascade. A map covers a sphere round its slice
//! and moves in whole texels, so the edges of shadows stand still while the camera moves and turns.

use glam::{Mat4, Vec3A, Vec4};

use super::camera::RenderCamera;
use super::queue::{DrawCall, DrawQueue};
use crate::assets::Bounds;

pub(super) const CASCADE_COUNT: usize = 3;
/// Shadows reach at least this far from the camera, in metres, if anything is seen there.
const MIN_SHADOW_DISTANCE: f32 = 100.0;
/// In a larger scene, they reach this many times the mean depth of what is seen.
const MEAN_DEPTH_MULTIPLE: f32 = 2.5;
/// The last tenth of the shadows' range fades out. Scaling the range by this puts the fade beyond what is seen.
const FADE_MARGIN: f32 = 1.12;
/// The near end of the shadows' range moves in this many steps: with 8, it is a whole number of eighths of the far end.
const NEAR_STEPS: f32 = 8.0;
/// A cascade's sphere is scaled by this, so that it still covers its slice after it is snapped to texels.
const RADIUS_MARGIN: f32 = 1.02;
/// The most depth that a map spans, in radii of its sphere. One vast caster would otherwise use up all the precision.
const MAX_DEPTH_IN_RADII: f32 = 2000.0;

/// How far from the camera the things in view are, in metres. The cascades cover only that range.
pub(super) struct VisibleDepths {
    nearest: f32,
    farthest: f32,
    sum: f32,
    count: u32,
}

impl Default for VisibleDepths {
    fn default() -> Self {
        Self { nearest: f32::MAX, farthest: 0.0, sum: 0.0, count: 0 }
    }
}

impl VisibleDepths {
    /// Counts a thing whose centre is at `depth`, and which extends `half_depth` before and behind that.
    #[inline]
    pub fn add(&mut self, depth: f32, mut half_depth: f32, camera: &RenderCamera) {
        if camera.is_orthographic {
            // Only a small part of a vast floor can be in an orthographic view.
            half_depth = half_depth.min(camera.half_extent.y * 4.0);
        }
        self.nearest = self.nearest.min(depth - half_depth);
        self.farthest = self.farthest.max(depth + half_depth);
        self.sum += depth.max(0.0);
        self.count += 1;
    }

    /// Returns the depths at which the cascades begin and end, from near to far.
    ///
    /// They change in coarse steps, as each change makes the edges of shadows shift.
    fn cascade_splits(&self, camera: &RenderCamera) -> [f32; CASCADE_COUNT + 1] {
        let limit = MIN_SHADOW_DISTANCE.max(MEAN_DEPTH_MULTIPLE * self.sum / self.count as f32);
        let farthest = self.farthest.min(limit).max(0.1);

        // Round the far end up to a power of the cube root of two, which gives three steps to each doubling.
        let far_step = ((farthest * FADE_MARGIN).log2() * 3.0).ceil();
        let far = far_step.exp2().cbrt();
        let near_step = (self.nearest / far * NEAR_STEPS).floor().clamp(0.0, NEAR_STEPS - 1.0);
        let near = near_step / NEAR_STEPS * far;

        // In perspective the slices grow geometrically. That series cannot start at 0, as `near` may.
        let series_start = near.max(far / 20.0);
        std::array::from_fn(|index| {
            let fraction = index as f32 / CASCADE_COUNT as f32;
            if camera.is_orthographic || index == 0 {
                near + (far - near) * fraction
            } else {
                series_start * (far / series_start).powf(fraction)
            }
        })
    }
}

/// One shadow map: what it covers, and the calls that draw it.
pub(super) struct Cascade {
    pub world_to_clip: Mat4,
    /// The depth from the camera at which its slice ends, in metres.
    pub far_depth: f32,
    /// The width of a texel, in metres.
    pub texel_size: f32,
    pub calls: Vec<DrawCall>,
}

/// The axes of the shadow maps, in the world.
pub(super) struct SunAxes {
    /// This axis is horizontal, so that the shadows of vertical edges run straight along the map's texels.
    pub right: Vec3A,
    up: Vec3A,
    to_sun: Vec3A,
}

impl SunAxes {
    pub fn new(to_sun: Vec3A) -> Self {
        let right = Vec3A::Y.cross(to_sun).normalize_or(Vec3A::X);
        Self { right, up: to_sun.cross(right), to_sun }
    }
}

/// A sphere in the world, in metres.
struct Sphere {
    centre: Vec3A,
    radius: f32,
}

/// Fits the cascades to the view, and builds their draw calls from the queue's shadow casters. `map_size` is a map's
/// width in texels. Returns `None` if nothing could cast a shadow, or nothing could receive one.
pub(super) fn fit_cascades(
    queue: &mut DrawQueue,
    camera: &RenderCamera,
    to_sun: Vec3A,
    map_size: u32,
) -> Option<[Cascade; CASCADE_COUNT]> {
    if queue.shadow_casters.is_empty() || queue.visible_depths.count == 0 {
        return None;
    }
    let axes = SunAxes::new(to_sun);
    let splits = queue.visible_depths.cascade_splits(camera);
    Some(std::array::from_fn(|index| fit_cascade(queue, camera, &axes, splits[index], splits[index + 1], map_size)))
}

/// Fits one cascade to the slice of the view between the depths `near` and `far`.
fn fit_cascade(
    queue: &mut DrawQueue,
    camera: &RenderCamera,
    axes: &SunAxes,
    near: f32,
    far: f32,
    map_size: u32,
) -> Cascade {
    let Sphere { centre, radius } = sphere_around_slice(camera, near, far);
    let texel_size = 2.0 * radius / map_size as f32;
    let snap_to_texel = |coordinate: f32| (coordinate / texel_size).round() * texel_size;

    // The map is a box along the sun's axes. Its top, which faces the sun, rises to take in each caster.
    let centre_x = snap_to_texel(centre.dot(axes.right));
    let centre_y = snap_to_texel(centre.dot(axes.up));
    let bottom = centre.dot(axes.to_sun) - radius;
    let mut top = bottom + 2.0 * radius;

    let mut items = Vec::new();
    for caster in &queue.shadow_casters {
        let bounds = caster.bounds;
        let caster_top = bounds.centre.dot(axes.to_sun) + bounds.extent_along(axes.to_sun);
        let is_in_map = overlaps_along(bounds, axes.right, centre_x, radius)
            && overlaps_along(bounds, axes.up, centre_y, radius)
            && caster_top >= bottom;
        if is_in_map || caster.may_leave_bounds {
            top = top.max(caster_top);
            items.push(caster.item);
        }
    }

    let depth_span = (top - bottom + radius).min(radius * MAX_DEPTH_IN_RADII);

    // An orthographic projection of the box: x and y run from -1 to 1, and z runs from 0 at the bottom towards 1.
    let row_x = axes.right.extend(-centre_x) / radius;
    let row_y = axes.up.extend(-centre_y) / radius;
    let row_z = axes.to_sun.extend(-bottom) / depth_span;
    let world_to_clip = Mat4::from_cols(row_x, row_y, row_z, Vec4::W).transpose();
    Cascade { world_to_clip, far_depth: far, texel_size, calls: queue.calls_by_batch(&items) }
}

/// Returns a sphere that holds the slice of the view between two depths. Its size stays the same as the camera turns.
fn sphere_around_slice(camera: &RenderCamera, near: f32, far: f32) -> Sphere {
    let half_diagonal_squared = camera.half_extent.length_squared();
    let middle = (near + far) / 2.0;

    // `corner_squared` is the squared distance from the view's axis to a corner of the slice's far face.
    let (centre_depth, corner_squared) = if camera.is_orthographic {
        (middle, half_diagonal_squared)
    } else {
        // This is the depth on the axis that is equally far from all eight corners. If it lies beyond the slice, a
        // sphere centred on the far face is smaller and still holds the slice.
        let equidistant_depth = middle * (1.0 + half_diagonal_squared);
        (far.min(equidistant_depth), half_diagonal_squared * far * far)
    };
    Sphere {
        centre: camera.position + camera.forward * centre_depth,
        radius: ((far - centre_depth).powi(2) + corner_squared).sqrt() * RADIUS_MARGIN,
    }
}

/// Returns whether a box comes within `radius` of `coordinate`, measured along `axis`.
#[inline]
fn overlaps_along(bounds: Bounds, axis: Vec3A, coordinate: f32, radius: f32) -> bool {
    (bounds.centre.dot(axis) - coordinate).abs() <= radius + bounds.extent_along(axis)
}
