//! Imports a file's materials.
//!
//! glTF gives each texture of a material its own texture coordinates and its own sampler. The renderer has only one of
//! each for a material, so those of the first texture are used for all of them.

use glam::{Affine2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, Texture};
use gltf::json::{Index, Material, material};

use super::{Importer, look_up, require_valid};
use crate::assets::{AlphaMode, ModelMaterial};
use crate::base::Result;

/// The specification's threshold for a cutout material that gives none.
const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;

/// The image index that the `gltf` crate gives to a texture that names no image, as when an extension supplies it.
const NO_IMAGE: usize = u32::MAX as usize;

/// Which texture coordinates a material uses, and how it transforms them. This is baked into the mesh's vertices.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct UvMapping {
    /// The `n` of the attribute `TEXCOORD_n`.
    pub set: u32,
    pub transform: Affine2,
}

impl UvMapping {
    /// Combines a texture's own set of coordinates with its `KHR_texture_transform`, which may name another set.
    fn new(set: u32, extension: Option<&TextureTransform>) -> Self {
        let Some(extension) = extension else {
            return Self { set, transform: Affine2::IDENTITY };
        };

        let scale = extension.scale.0.into();
        // The v axis points down, so glTF's anticlockwise angle is a negative one here.
        let angle = -extension.rotation.0;
        let offset = extension.offset.0.into();
        Self {
            set: extension.tex_coord.unwrap_or(set),
            transform: Affine2::from_scale_angle_translation(scale, angle, offset),
        }
    }
}

/// A material's use of a texture.
#[derive(Clone, Copy)]
struct TextureUse {
    texture: Index<Texture>,
    mapping: UvMapping,
    /// The strength of a normal map. It is 1 for any other texture.
    normal_scale: f32,
}

impl TextureUse {
    fn from_info(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref());
        Self { texture: info.index, mapping: UvMapping::new(info.tex_coord, transform), normal_scale: 1.0 }
    }

    fn from_normal_map(info: &material::NormalTexture) -> Self {
        let transform = normal_map_transform(info);
        let mapping = UvMapping::new(info.tex_coord, transform.as_ref());
        Self { texture: info.index, mapping, normal_scale: info.scale }
    }
}

/// Returns the `KHR_texture_transform` of a normal map, which the `gltf` crate leaves as raw JSON.
fn normal_map_transform(info: &material::NormalTexture) -> Option<TextureTransform> {
    let extensions = info.extensions.as_ref()?;
    let json = extensions.others.get("KHR_texture_transform")?;
    serde_json::from_value(json.clone()).ok()
}

impl Importer<'_, '_> {
    /// Returns the material of a primitive, and the mapping to apply to that primitive's texture coordinates.
    pub(super) fn import_material(&mut self, index: Option<Index<Material>>) -> Result<(ModelMaterial, UvMapping)> {
        let Some(index) = index else {
            // Files without materials come from simple tools, which often wind their triangles the wrong way.
            let material = ModelMaterial { double_sided: true, ..ModelMaterial::default() };
            return Ok((material, UvMapping::default()));
        };
        let source = look_up(&self.root.materials, index, "material")?;

        let texture_uses = texture_uses_of(source);
        let mut mappings = texture_uses.iter().flatten().map(|texture_use| texture_use.mapping);
        let mapping = mappings.clone().next().unwrap_or_default();
        if mappings.any(|other| other != mapping) {
            self.warn_unsupported("a second set of texture coordinates");
        }

        // Each texture overwrites `material.sampling`. The loop runs backwards so that the first texture's is kept.
        let mut material = untextured_material(source)?;
        for (map, texture_use) in material.maps.iter_mut().zip(texture_uses).rev() {
            let Some(texture_use) = texture_use else {
                continue;
            };
            let texture = look_up(&self.root.textures, texture_use.texture, "texture")?;
            if texture.source.value() == NO_IMAGE {
                self.warn_unsupported("a texture that is not a PNG or JPEG");
                continue;
            }
            *map = Some(self.import_image(texture.source, texture_use.normal_scale)?);
            material.sampling = self.sampling_of(texture)?;
        }
        Ok((material, mapping))
    }
}

/// Returns the textures that a material uses, in the order of [`ModelMaterial::maps`].
fn texture_uses_of(source: &Material) -> [Option<TextureUse>; 4] {
    let pbr = &source.pbr_metallic_roughness;
    [
        pbr.base_color_texture.as_ref().map(TextureUse::from_info),
        source.emissive_texture.as_ref().map(TextureUse::from_info),
        pbr.metallic_roughness_texture.as_ref().map(TextureUse::from_info),
        source.normal_texture.as_ref().map(TextureUse::from_normal_map),
    ]
}

/// Converts all of a material except its textures.
fn untextured_material(source: &Material) -> Result<ModelMaterial> {
    let pbr = &source.pbr_metallic_roughness;
    let extensions = source.extensions.as_ref();

    let emission_strength = match extensions.and_then(|extensions| extensions.emissive_strength.as_ref()) {
        Some(extension) => extension.emissive_strength.0,
        None => 1.0,
    };
    let alpha = match require_valid(source.alpha_mode, "alpha mode")? {
        material::AlphaMode::Opaque => AlphaMode::Opaque,
        material::AlphaMode::Mask => {
            let cutoff = source.alpha_cutoff.map_or(DEFAULT_ALPHA_CUTOFF, |cutoff| cutoff.0);
            AlphaMode::Cutout(cutoff)
        }
        material::AlphaMode::Blend => AlphaMode::Blend,
    };

    Ok(ModelMaterial {
        color: Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
        roughness: pbr.roughness_factor.0,
        metal: pbr.metallic_factor.0,
        emission: Vec3::from(source.emissive_factor.0) * emission_strength,
        unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
        double_sided: source.double_sided,
        alpha,
        ..ModelMaterial::default()
    })
}
