//! Builds the vertices of the sky and of the overlay's lines. They are called *flat* because they are unlit and have no
//! material: both are projected and coloured here on the CPU, and `flat.wgsl` only fills them in.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::camera::RenderCamera;
use crate::frame::{Environment, Line, Sky};

/// The sky is a grid of this many cells over the screen, coloured at their corners.
const SKY_COLUMNS: usize = 24;
const SKY_ROWS: usize = 64;
/// The sine of the angle below the horizon at which the horizon's colour has faded into the ground's.
const HAZE_DEPTH: f32 = 0.12;

/// The two things that are drawn from `FlatVertex`es.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FlatKind {
    Sky,
    Lines,
}

/// A vertex that is already projected and coloured.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FlatVertex {
    clip_position: Vec4,
    /// In premultiplied sRGB.
    color: Vec4,
}

impl FlatVertex {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 2] = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4];
}

/// Returns the sky to draw. Under fog the ground takes the horizon's colour, so that distant things, which fade to the
/// fog's colour, leave no outline against it.
pub(super) fn visible_sky(environment: &Environment) -> Sky {
    let sky = &environment.sky;
    let ground = if environment.fog.is_some() { sky.horizon } else { sky.ground };
    Sky { ground, ..*sky }
}

/// Adds the sky's triangles. The target is cleared to the ground's colour, so cells of that colour are left out.
pub(super) fn add_sky(vertices: &mut Vec<FlatVertex>, sky: &Sky, camera: &RenderCamera) {
    const STRIDE: usize = SKY_COLUMNS + 1;

    let mut grid = Vec::with_capacity(STRIDE * (SKY_ROWS + 1));
    for row in 0..=SKY_ROWS {
        for column in 0..=SKY_COLUMNS {
            let fraction = Vec2::new(column as f32 / SKY_COLUMNS as f32, row as f32 / SKY_ROWS as f32);
            let position = fraction * 2.0 - 1.0;
            grid.push(FlatVertex {
                clip_position: Vec4::new(position.x, position.y, 0.0, 1.0),
                color: sky_color(sky, camera, position).extend(1.0),
            });
        }
    }

    for row in 0..SKY_ROWS {
        for column in 0..SKY_COLUMNS {
            let index = row * STRIDE + column;
            let bottom_left = grid[index];
            let bottom_right = grid[index + 1];
            let top_left = grid[index + STRIDE];
            let top_right = grid[index + STRIDE + 1];

            let triangles = [bottom_left, bottom_right, top_right, bottom_left, top_right, top_left];
            if triangles.iter().any(|vertex| vertex.color.truncate() != sky.ground.rgb()) {
                vertices.extend(triangles);
            }
        }
    }
}

/// Returns the sky's sRGB colour at a point of the screen, which runs from -1 to 1 with y up.
fn sky_color(sky: &Sky, camera: &RenderCamera, position: Vec2) -> Vec3 {
    let horizon = sky.horizon.rgb();

    // Parallel rays would all meet the same colour, so an orthographic view shows the sky from the horizon up.
    if camera.is_orthographic {
        return horizon + (sky.top.rgb() - horizon) * (position.y + 1.0) / 2.0;
    }

    let offset = position * camera.half_extent;
    let direction = (camera.forward + camera.right * offset.x + camera.up * offset.y).normalize();
    // The colour runs from the horizon's to that of a pole: straight up, or straight down.
    let (pole_color, pole_weight) = if direction.y >= 0.0 {
        (sky.top.rgb(), 1.0 - (1.0 - direction.y).powi(4))
    } else {
        (sky.ground.rgb(), smoothstep((-direction.y / HAZE_DEPTH).min(1.0)))
    };
    pole_color + (horizon - pole_color) * (1.0 - pole_weight)
}

/// Eases a value between 0 and 1 in and out.
pub(super) fn smoothstep(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// Adds two vertices for each line.
pub(super) fn add_lines(vertices: &mut Vec<FlatVertex>, lines: &[Line], camera: &RenderCamera) {
    vertices.reserve(lines.len() * 2);
    for line in lines {
        let color = line.color.rgb().extend(1.0) * line.color.alpha();
        for end in [line.from, line.to] {
            vertices.push(FlatVertex { clip_position: camera.world_to_clip * end.extend(1.0), color });
        }
    }
}
