//! Imports the images and the samplers that a file's materials use.

use std::rc::Rc;

use glam::Vec3;
use gltf::json::texture::{MagFilter, Texture, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::{Importer, buffers, damaged, look_up};
use crate::assets::{Image, Sampling, Wrap};
use crate::base::Result;

/// Identifies a decoded image. A normal map's scale is baked into its pixels, so each scale needs its own copy.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ImageKey {
    index: usize,
    /// The scale as bits, because an `f32` cannot be hashed.
    normal_scale_bits: u32,
}

impl Importer<'_, '_> {
    /// Returns one of the file's images, which is decoded on its first use. `normal_scale` is the strength of a normal
    /// map, and 1 for any other image.
    pub(super) fn import_image(&mut self, index: Index<json::Image>, normal_scale: f32) -> Result<Rc<Image>> {
        let key = ImageKey { index: index.value(), normal_scale_bits: normal_scale.to_bits() };
        if let Some(image) = self.images.get(&key) {
            return Ok(image.clone());
        }

        let mut image = self.decode_image(index)?;
        if normal_scale != 1.0 {
            scale_normal_map(&mut image, normal_scale);
        }

        let image = Rc::new(image);
        self.images.insert(key, image.clone());
        Ok(image)
    }

    fn decode_image(&mut self, index: Index<json::Image>) -> Result<Image> {
        let source = look_up(&self.root.images, index, "image")?;
        let (bytes, range) = match (&source.uri, source.buffer_view) {
            (Some(uri), _) => {
                let bytes = buffers::load_uri(self.loader, uri)?;
                let whole = 0..bytes.len();
                (bytes, whole)
            }
            (None, Some(view)) => self.locate_view(view)?,
            (None, None) => return Err(damaged(format!("image {index} has no data"))),
        };

        Image::decode(self.loader, &bytes[range]).map_err(|mut problem| {
            // An image in a file of its own is named by its path, and an embedded one by its index.
            let name = match &source.uri {
                Some(uri) if !uri.starts_with("data:") => uri.clone(),
                _ => index.to_string(),
            };
            problem.message = format!("image {name}: {}", problem.message);
            problem
        })
    }

    pub(super) fn sampling_of(&self, texture: &Texture) -> Result<Sampling> {
        let Some(index) = texture.sampler else {
            return Ok(Sampling::default());
        };
        let sampler = look_up(&self.root.samplers, index, "sampler")?;

        Ok(Sampling {
            nearest: sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)),
            wrap: [wrap_of(sampler.wrap_s), wrap_of(sampler.wrap_t)],
        })
    }
}

fn wrap_of(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        Checked::Valid(WrappingMode::Repeat) | Checked::Invalid => Wrap::Repeat,
    }
}

/// Makes the bumps of a normal map stronger or weaker, by scaling the sideways part of each normal.
fn scale_normal_map(image: &mut Image, scale: f32) {
    // A channel from 0 to 255 stands for a component from -1 to 1.
    const HALF_RANGE: f32 = 127.5;
    // This is half a step more, so that the cast to `u8` rounds to the nearest value.
    const ROUNDED_MIDPOINT: f32 = 128.0;

    let (pixels, _) = image.rgba.as_chunks_mut();
    for [red, green, blue, _alpha] in pixels {
        let channels = Vec3::new(f32::from(*red), f32::from(*green), f32::from(*blue));
        let normal = channels / HALF_RANGE - 1.0;
        let scaled = (normal * Vec3::new(scale, scale, 1.0)).normalize_or(Vec3::Z);

        let channels = scaled * HALF_RANGE + ROUNDED_MIDPOINT;
        *red = channels.x as u8;
        *green = channels.y as u8;
        *blue = channels.z as u8;
    }
}
