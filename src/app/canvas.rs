//! Draws a frame and its UI into one texture.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use super::play::Play;
use crate::base::{Diagnostic, Result};
use crate::render::{Gpu, Offscreen, Renderer};
use crate::ui::Painter;

pub struct Canvas {
    format: wgpu::TextureFormat,
    /// With whether it smooths edges, which an edit of the manifest can change.
    renderer: Option<(Renderer, bool)>,
    painter: Painter,
    /// What the world is drawn into while the overlay leaves it only part of the window.
    inset: Option<Offscreen>,
}

impl Canvas {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, renderer: None, painter: Painter::new(format), inset: None }
    }

    /// The UI is that of the last pass.
    pub fn draw(&mut self, gpu: &Gpu, target: &wgpu::TextureView, play: &mut Play) {
        let msaa = play.session.manifest().msaa;
        self.renderer.take_if(|(_, smooths)| *smooths != msaa);
        let (renderer, _) = self.renderer.get_or_insert_with(|| (Renderer::new(gpu, self.format, msaa), msaa));
        let size = glam::uvec2(target.texture().width(), target.texture().height());
        let (mut picture, mut world, mut size) = (play.gui.picture(), target, size);
        if let Some(inset) = play.gui.inset() {
            let pixels = (inset.world.size() * play.gui.context().pixels_per_point()).round();
            size = glam::uvec2(pixels.x as u32, pixels.y as u32).min(size).max(glam::UVec2::ONE);
            self.inset.take_if(|inset| inset.size != size);
            world = &self.inset.get_or_insert_with(|| Offscreen::for_painting(gpu, size, self.format)).view;
            picture = picture.over(world.clone(), inset.world);
        } else {
            self.inset = None;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.draw(gpu, &mut encoder, world, size, play.frame(), &play.session.assets());
        gpu.queue.submit([encoder.finish()]);
        // egui's painter panics on a lost device, and one can be lost while it paints. The window then opens another.
        let paint = AssertUnwindSafe(|| self.painter.paint(&gpu.device, &gpu.queue, target, picture));
        if !gpu.is_lost()
            && let Err(panic) = catch_unwind(paint)
            && !gpu.is_lost()
        {
            resume_unwind(panic);
        }
        play.report(renderer.take_problems());
    }
}

/// Saves the game as it stands after its last tick.
pub fn screenshot(gpu: &Gpu, play: &mut Play, size: [u32; 2], path: &Path) -> Result<()> {
    let target = Offscreen::new(gpu, size.into())?;
    play.editor.reset_overlay();
    play.renew_gui();
    play.look(1.0);
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into()));
    let max_texture_side = Some(gpu.device.limits().max_texture_dimension_2d as usize);
    play.gui.pass(egui::RawInput { screen_rect, max_texture_side, ..Default::default() }, |_| {});
    Canvas::new(Offscreen::FORMAT).draw(gpu, &target.view, play);
    let picture = image::DynamicImage::from(target.read(gpu)?).into_rgb8();
    let format = image::ImageFormat::from_path(path).ok().filter(image::ImageFormat::writing_enabled);
    picture.save_with_format(path, format.unwrap_or(image::ImageFormat::Png)).map_err(|cause| {
        Diagnostic::new(format!("cannot save the screenshot as {}: {cause}", path.display()))
            .help("name a file in a folder that exists and can be written to")
    })
}
