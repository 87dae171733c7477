//! The game's images as egui textures.

use std::rc::Rc;

use egui::{ColorImage, Context, Rect, TextureHandle, TextureId, TextureOptions, Vec2, pos2, vec2};
use rustc_hash::FxHashMap;

use crate::assets::{Assets, Image, region_in_fractions};
use crate::base::Name;
use crate::frame::Filter;
use crate::frame::ui::ImageOptions;

/// Passes for which a texture outlives its last use, so that a list can scroll back to it.
const KEPT_PASSES: u64 = 600;

#[derive(Default)]
pub struct Images(FxHashMap<(Name, bool), Uploaded>);

struct Uploaded {
    source: Rc<Image>,
    texture: TextureHandle,
    last_pass: u64,
}

impl Images {
    /// None if the file is broken, which the game has reported.
    pub fn texture(&mut self, context: &Context, assets: &Assets, path: &Name, filter: Filter) -> Option<TextureId> {
        let source = assets.image(path).ok()?;
        let key = (path.clone(), filter == Filter::Nearest);
        if !self.0.get(&key).is_some_and(|known| Rc::ptr_eq(&known.source, &source)) {
            let size = [source.width as usize, source.height as usize];
            if size[0].max(size[1]) > context.input(|input| input.max_texture_side) {
                return None;
            }
            let options = if key.1 { TextureOptions::NEAREST } else { TextureOptions::LINEAR };
            let pixels = ColorImage::from_rgba_unmultiplied(size, &source.rgba);
            let texture = context.load_texture(path.as_str(), pixels, options);
            self.0.insert(key.clone(), Uploaded { source, texture, last_pass: 0 });
        }
        let uploaded = self.0.get_mut(&key)?;
        uploaded.last_pass = context.cumulative_pass_nr();
        Some(uploaded.texture.id())
    }

    pub fn forget_unused(&mut self, context: &Context) {
        let pass = context.cumulative_pass_nr();
        self.0.retain(|_, uploaded| pass - uploaded.last_pass < KEPT_PASSES);
    }
}

/// The part of an image that shows, in fractions of it, and its size on a screen 720 high.
pub fn extent(assets: &Assets, path: &str, options: &ImageOptions) -> (Rect, Vec2) {
    let whole = assets.image(path).map_or(Vec2::splat(32.0), |image| vec2(image.width as f32, image.height as f32));
    let region = region_in_fractions(options.region, glam::vec2(whole.x, whole.y));
    let part = Rect::from_min_size(pos2(region.x, region.y), vec2(region.z, region.w));
    let own = (part.size().abs() * whole).clamp(Vec2::splat(1.0), Vec2::splat(1e5));
    let size = match (options.width, options.height) {
        (Some(width), Some(height)) => vec2(width, height),
        (Some(width), None) => own * (width / own.x),
        (None, Some(height)) => own * (height / own.y),
        (None, None) => own,
    };
    (part, size)
}
