//! Measures and paints image widgets, and caches the game's images as egui textures.

use std::rc::Rc;

use egui::{ColorImage, Context, Painter, Rect, TextureHandle, TextureId, TextureOptions, Vec2, pos2, vec2};
use rustc_hash::FxHashMap;

use super::style::to_color32;
use crate::assets::{Assets, Image, region_in_fractions};
use crate::base::Name;
use crate::frame::Filter;
use crate::frame::ui::ImageOptions;

/// A texture is kept for this many passes after its last use, so that a list can scroll back to it.
const KEEP_FOR_PASSES: u64 = 600;
/// The size, in pixels, that stands in for that of an image which cannot be loaded.
const MISSING_IMAGE_SIZE: Vec2 = Vec2::splat(32.0);
/// The longest side of a region, in pixels.
const MAX_REGION_SIDE: f32 = 1e5;

/// The textures of the images that the UI has lately shown.
#[derive(Default)]
pub struct ImageCache {
    textures: FxHashMap<(Name, Filter), CachedTexture>,
}

/// An image that egui holds as a texture.
struct CachedTexture {
    /// The image that was uploaded. After a reload, the same path may give another.
    source: Rc<Image>,
    handle: TextureHandle,
    last_used_pass: u64,
}

impl ImageCache {
    /// Paints an image widget. It paints nothing if the image is too large for the GPU, or if its file is broken, which
    /// the game has already reported.
    pub fn paint(&mut self, painter: &Painter, assets: &Assets, rect: Rect, path: &Name, options: &ImageOptions) {
        if let Some(texture) = self.texture(painter.ctx(), assets, path, options.filter) {
            let uv = measure(assets, path, options).uv;
            painter.image(texture, rect, uv, to_color32(options.color));
        }
    }

    /// Returns the texture of an image, uploading it if it is new or has been reloaded.
    fn texture(&mut self, context: &Context, assets: &Assets, path: &Name, filter: Filter) -> Option<TextureId> {
        let source = assets.image(path).ok()?;
        let key = (path.clone(), filter);
        let pass = context.cumulative_pass_nr();
        if let Some(cached) = self.textures.get_mut(&key)
            && Rc::ptr_eq(&cached.source, &source)
        {
            cached.last_used_pass = pass;
            return Some(cached.handle.id());
        }

        let handle = upload(context, path, &source, filter)?;
        let id = handle.id();
        self.textures.insert(key, CachedTexture { source, handle, last_used_pass: pass });
        Some(id)
    }

    /// Frees the textures that have not been painted for a while. Call it once in each pass.
    pub fn evict_unused(&mut self, context: &Context) {
        let pass = context.cumulative_pass_nr();
        self.textures.retain(|_, cached| pass - cached.last_used_pass < KEEP_FOR_PASSES);
    }
}

/// Hands an image to egui. Returns `None` if it is too large for the GPU.
fn upload(context: &Context, name: &str, image: &Image, filter: Filter) -> Option<TextureHandle> {
    let width = image.width as usize;
    let height = image.height as usize;
    if width.max(height) > context.input(|input| input.max_texture_side) {
        return None;
    }

    let options = match filter {
        Filter::Nearest => TextureOptions::NEAREST,
        Filter::Linear => TextureOptions::LINEAR,
    };
    let pixels = ColorImage::from_rgba_unmultiplied([width, height], &image.rgba);
    Some(context.load_texture(name, pixels, options))
}

/// Which part of its image a widget shows, and how large.
pub struct ImageExtent {
    /// In fractions of the image.
    pub uv: Rect,
    /// In points of a screen 720 high.
    pub size: Vec2,
}

/// Measures an image widget. If the options give neither a width nor a height, each pixel takes one point. If they give
/// only one, the image keeps its proportions.
pub fn measure(assets: &Assets, path: &str, options: &ImageOptions) -> ImageExtent {
    let image_size = match assets.image(path) {
        Ok(image) => vec2(image.width as f32, image.height as f32),
        Err(_) => MISSING_IMAGE_SIZE,
    };
    let region = region_in_fractions(options.region, glam::vec2(image_size.x, image_size.y));
    let uv = Rect::from_min_size(pos2(region.x, region.y), vec2(region.z, region.w));

    let natural_size = (uv.size().abs() * image_size).clamp(Vec2::splat(1.0), Vec2::splat(MAX_REGION_SIDE));
    let size = match (options.width, options.height) {
        (Some(width), Some(height)) => vec2(width, height),
        (Some(width), None) => natural_size * (width / natural_size.x),
        (None, Some(height)) => natural_size * (height / natural_size.y),
        (None, None) => natural_size,
    };
    ImageExtent { uv, size }
}
