//! The materials that come with a model. The renderer combines them with the `material` of the entity that it draws.

use std::rc::Rc;

use glam::{Vec3, Vec4};

use crate::assets::Image;

/// A material in glTF's metallic-roughness model. Its colours are linear, not sRGB.
#[derive(Clone)]
pub struct ModelMaterial {
    pub color: Vec4,
    pub roughness: f32,
    pub metal: f32,
    pub emission: Vec3,
    pub unlit: bool,
    pub double_sided: bool,
    pub alpha: AlphaMode,
    /// The textures, in this order: base colour, emission, metallic-roughness, normals.
    pub maps: [Option<Rc<Image>>; 4],
    /// How all of `maps` are sampled.
    pub sampling: Sampling,
}

impl Default for ModelMaterial {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            roughness: 0.8,
            metal: 0.0,
            emission: Vec3::ZERO,
            unlit: false,
            double_sided: false,
            alpha: AlphaMode::Opaque,
            maps: Default::default(),
            sampling: Sampling::default(),
        }
    }
}

/// What a material does with the alpha of its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// A pixel whose alpha is below this threshold is discarded, and any other is opaque.
    Cutout(f32),
    /// A pixel is blended with what is behind it.
    Blend,
}

/// How a texture is filtered and wrapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Whether the nearest texel is used as it is, with no smoothing.
    pub nearest: bool,
    /// The wrapping along u, then along v.
    pub wrap: [Wrap; 2],
}

/// What a texture shows at coordinates outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}
