//! The sky and the overlay's lines. Both are projected and coloured here, which leaves the GPU only to fill them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::eye::Eye;
use crate::frame::{Environment, Line, Sky};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Point {
    clip: Vec4,
    /// Premultiplied sRGB.
    color: Vec4,
}

const COLUMNS: usize = 24;
const ROWS: usize = 64;
/// The sine of the angle below the horizon where the haze ends.
const HAZE: f32 = 0.12;

/// The sky as it is seen. Fog hides the ground, so that what fades into it leaves no outline.
pub(super) fn backdrop(air: &Environment) -> Sky {
    Sky { ground: if air.fog.is_some() { air.sky.horizon } else { air.sky.ground }, ..air.sky }
}

fn sky_color(sky: &Sky, eye: &Eye, at: Vec2) -> Vec3 {
    // Parallel rays would all meet the same colour, so an orthographic view shows the sky from the horizon up.
    if eye.is_orthographic {
        return sky.horizon.rgb() + (sky.top.rgb() - sky.horizon.rgb()) * (at.y + 1.0) / 2.0;
    }
    let offset = at * eye.half_extent;
    let up = (eye.forward + eye.right * offset.x + eye.up * offset.y).normalize().y;
    let (to, share) = if up >= 0.0 {
        (sky.top, 1.0 - (1.0 - up).powi(4))
    } else {
        let below = (-up / HAZE).min(1.0);
        (sky.ground, below * below * (3.0 - 2.0 * below))
    };
    to.rgb() + (sky.horizon.rgb() - to.rgb()) * (1.0 - share)
}

/// Adds triangles for the parts of the view that differ from the sky's `ground`, to which the target is cleared.
pub(super) fn add_sky(points: &mut Vec<Point>, sky: &Sky, eye: &Eye) {
    let point = |index: usize| {
        let cell =
            Vec2::new((index % (COLUMNS + 1)) as f32 / COLUMNS as f32, (index / (COLUMNS + 1)) as f32 / ROWS as f32);
        let at = cell * 2.0 - 1.0;
        Point { clip: at.extend(0.0).extend(1.0), color: sky_color(sky, eye, at).extend(1.0) }
    };
    let grid: Vec<Point> = (0..(COLUMNS + 1) * (ROWS + 1)).map(point).collect();
    for corner in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| row * (COLUMNS + 1) + column)) {
        let above = corner + COLUMNS + 1;
        let cell = [corner, corner + 1, above + 1, corner, above + 1, above].map(|index| grid[index]);
        if cell.iter().any(|point| point.color.truncate() != sky.ground.rgb()) {
            points.extend(cell);
        }
    }
}

pub(super) fn add_lines(points: &mut Vec<Point>, lines: &[Line], eye: &Eye) {
    points.extend(lines.iter().flat_map(|line| {
        let color = line.color.rgb().extend(1.0) * line.color.alpha();
        [line.from, line.to].map(|end| Point { clip: eye.to_clip * end.extend(1.0), color })
    }));
}
