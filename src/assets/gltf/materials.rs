use std::rc::Rc;

use glam::{Affine2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, Texture, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{Index, Material, material};

use super::{Import, damaged, data, item, known};
use crate::assets::{AlphaMode, Image, ModelMaterial, Sampling, Wrap};
use crate::base::Result;

/// Which texture coordinates a material uses, and how it moves them. All its textures follow the first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mapping {
    pub set: u32,
    pub transform: Affine2,
}

fn mapping_of(set: u32, moved: Option<&TextureTransform>) -> Mapping {
    let Some(moved) = moved else { return Mapping { set, transform: Affine2::IDENTITY } };
    let transform =
        Affine2::from_scale_angle_translation(moved.scale.0.into(), -moved.rotation.0, moved.offset.0.into());
    Mapping { set: moved.tex_coord.unwrap_or(set), transform }
}

/// A texture, its mapping, and how much its bumps are scaled.
type Map = (Index<Texture>, Mapping, f32);

fn plain_map(info: &Info) -> Map {
    let moved = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref());
    (info.index, mapping_of(info.tex_coord, moved), 1.0)
}

fn normal_map(normals: &material::NormalTexture) -> Map {
    let moved = normals.extensions.as_ref().and_then(|extensions| extensions.others.get("KHR_texture_transform"));
    let moved = moved.and_then(|moved| serde_json::from_value(moved.clone()).ok());
    (normals.index, mapping_of(normals.tex_coord, moved.as_ref()), normals.scale)
}

fn scale_bumps(image: &mut Image, scale: f32) {
    for [x, y, z, _] in image.rgba.as_chunks_mut().0 {
        let normal = (Vec3::from([*x, *y, *z].map(f32::from)) / 127.5 - 1.0) * Vec3::new(scale, scale, 1.0);
        [*x, *y, *z] = normal.normalize_or(Vec3::Z).to_array().map(|part| (part * 127.5 + 128.0) as u8);
    }
}

impl Import<'_, '_> {
    pub(super) fn material(&mut self, index: Option<Index<Material>>) -> Result<(ModelMaterial, Mapping)> {
        let Some(index) = index else {
            // Such files come from simple tools, which often wind their triangles the wrong way.
            return Ok((ModelMaterial { double_sided: true, ..ModelMaterial::default() }, Mapping::default()));
        };
        let source = item(&self.root.materials, index, "material")?;
        let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
        let infos = [&pbr.base_color_texture, &source.emissive_texture, &pbr.metallic_roughness_texture];
        let [color, emission, finish] = infos.map(|info| info.as_ref().map(plain_map));
        let maps = [color, emission, finish, source.normal_texture.as_ref().map(normal_map)];
        let mapping = maps.iter().flatten().next().map(|map| map.1).unwrap_or_default();
        if maps.iter().flatten().any(|map| map.1 != mapping) {
            self.lacks("a second set of texture coordinates");
        }
        let strength = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
        let mut material = ModelMaterial {
            color: Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
            roughness: pbr.roughness_factor.0,
            metal: pbr.metallic_factor.0,
            emission: Vec3::from(source.emissive_factor.0) * strength.map_or(1.0, |it| it.emissive_strength.0),
            unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
            double_sided: source.double_sided,
            alpha: match known(source.alpha_mode, "alpha mode")? {
                material::AlphaMode::Opaque => AlphaMode::Opaque,
                material::AlphaMode::Mask => AlphaMode::Cutout(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                material::AlphaMode::Blend => AlphaMode::Blend,
            },
            ..ModelMaterial::default()
        };
        for (image, map) in material.maps.iter_mut().zip(maps).rev() {
            let Some((texture, _, bump_scale)) = map else { continue };
            let texture = item(&self.root.textures, texture, "texture")?;
            // That is how the `gltf` crate marks a texture that names no image.
            if texture.source.value() == u32::MAX as usize {
                self.lacks("a texture that is not a PNG or JPEG");
                continue;
            }
            *image = Some(self.image(texture.source, bump_scale)?);
            material.sampling = self.sampling(texture)?;
        }
        Ok((material, mapping))
    }

    fn sampling(&self, texture: &Texture) -> Result<Sampling> {
        let Some(index) = texture.sampler else { return Ok(Sampling::default()) };
        let sampler = item(&self.root.samplers, index, "sampler")?;
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Ok(Sampling { nearest: sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)), wrap })
    }

    fn image(&mut self, index: Index<gltf::json::Image>, bump_scale: f32) -> Result<Rc<Image>> {
        let key = (index.value(), bump_scale.to_bits());
        if let Some(image) = self.images.get(&key) {
            return Ok(image.clone());
        }
        let source = item(&self.root.images, index, "image")?;
        let (bytes, range) = match (&source.uri, source.buffer_view) {
            (Some(uri), _) => data::fetch(self.loader, uri).map(|bytes| (bytes.clone(), 0..bytes.len()))?,
            (None, Some(view)) => self.view(view)?,
            (None, None) => return Err(damaged(format!("image {index} has no data"))),
        };
        let mut image = Image::decode(self.loader, &bytes[range]).map_err(|mut problem| {
            let file = source.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
            problem.message = format!("image {}: {}", file.map_or(index.to_string(), String::clone), problem.message);
            problem
        })?;
        if bump_scale != 1.0 {
            scale_bumps(&mut image, bump_scale);
        }
        Ok(self.images.entry(key).or_insert(Rc::new(image)).clone())
    }
}
