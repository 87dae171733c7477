use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::base::Color;

/// All that differs between the things of one draw call. Matches `rt_Instance` in `mesh.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    pub transform: [f32; 12],
    pub color: [f32; 4],
    /// The corner and size of what is used of the texture, in fractions.
    pub region: [f32; 4],
    /// Negative to flip.
    pub tiling: Vec2,
    pub emission: Vec3,
    /// Roughness, metal, the alpha below which it is cut out, and how much it covers what is behind.
    pub finish: [u8; 4],
    pub first_joint: u32,
}

impl Instance {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 10] = wgpu::vertex_attr_array![
        4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3, 8 => Float32x4,
        9 => Float32x4, 10 => Float32x2, 11 => Float32x3, 12 => Unorm8x4, 13 => Uint32,
    ];
}

/// Sixteen entries to each 8-bit step, so that a colour written in hex is exact.
const STEPS: usize = 255 * 16;

static LINEAR: LazyLock<[f32; STEPS + 1]> =
    LazyLock::new(|| std::array::from_fn(|step| Color(Vec4::splat(step as f32 / STEPS as f32)).linear().x));

/// `Color::linear` from a table, as it is needed for every draw.
#[inline]
pub(super) fn linear(color: Color) -> Vec4 {
    let (table, steps) = (&*LINEAR, color.0 * STEPS as f32 + 0.5);
    let entry = |step: f32| table[(step as u32 as usize).min(STEPS)];
    Vec4::new(entry(steps.x), entry(steps.y), entry(steps.z), color.alpha())
}
