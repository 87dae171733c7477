//! The data that the instance buffer holds for each mesh or particle.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::base::Color;

/// The data of one mesh or particle within an instanced draw call. Matches `rt_Instance` in `mesh.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    /// The x, y and z axes, and then the translation.
    pub transform: [f32; 12],
    /// In linear light.
    pub color: [f32; 4],
    /// The corner and size of the part of the texture that shows, in fractions of it.
    pub region: [f32; 4],
    /// How many times the texture repeats. A negative count flips it.
    pub tiling: Vec2,
    pub emission: Vec3,
    pub factors: SurfaceFactors,
    /// Where a skinned mesh's joints start in the joint texture.
    pub first_joint: u32,
}

/// Four properties of a surface. The shader reads each byte as a number from 0 to 1.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SurfaceFactors {
    pub roughness: u8,
    pub metal: u8,
    /// The alpha below which a cutout discards a pixel.
    pub alpha_cutoff: u8,
    /// How much the surface hides what is behind it. It is 0 for an additive one.
    pub coverage: u8,
}

impl Instance {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 10] = wgpu::vertex_attr_array![
        4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3, // transform
        8 => Float32x4, // color
        9 => Float32x4, // region
        10 => Float32x2, // tiling
        11 => Float32x3, // emission
        12 => Unorm8x4, // factors
        13 => Uint32, // first_joint
    ];
}

/// The sRGB table has sixteen entries to each 8-bit step, so a colour written in hex falls exactly on one.
const TABLE_STEPS: usize = 255 * 16;

static SRGB_TO_LINEAR: LazyLock<[f32; TABLE_STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let grey = Color(Vec4::splat(step as f32 / TABLE_STEPS as f32));
        grey.linear().x
    })
});

/// Converts a colour to linear light. It is `Color::linear` by table lookup, as every instance needs it.
#[inline]
pub(super) fn to_linear(color: Color) -> Vec4 {
    let table = &*SRGB_TO_LINEAR;
    let look_up = |step: f32| table[(step as u32 as usize).min(TABLE_STEPS)];
    // Adding a half makes the cast round to the nearest entry.
    let steps = color.0 * TABLE_STEPS as f32 + 0.5;
    Vec4::new(look_up(steps.x), look_up(steps.y), look_up(steps.z), color.alpha())
}
