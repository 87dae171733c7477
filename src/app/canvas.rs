//! Draws the world and then the UI into one texture, for the window or for a screenshot.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use glam::UVec2;
use image::{DynamicImage, ImageFormat};

use super::clock::BLEND_AT_LAST_TICK;
use super::play::Play;
use crate::base::{Diagnostic, Result};
use crate::render::{Antialiasing, Gpu, Offscreen, Renderer};
use crate::ui::{GpuPainter, Picture};

/// The GPU resources for drawing a game into textures of one format.
pub struct Canvas {
    format: wgpu::TextureFormat,
    /// It draws the world, and is created on first use.
    renderer: Option<Renderer>,
    /// The setting that `renderer` was created with. An edit of the manifest can change it.
    antialiasing: Antialiasing,
    /// It paints the UI.
    painter: GpuPainter,
    /// The texture for the *inset*: the part of the window that shows the world while the overlay's panels take up the
    /// rest. The UI paints this texture as an image.
    inset_texture: Option<Offscreen>,
}

impl Canvas {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self {
            format,
            renderer: None,
            antialiasing: Antialiasing::Off,
            painter: GpuPainter::new(format),
            inset_texture: None,
        }
    }

    /// Draws the latest frame into `target`, and over it the UI as the last `Gui::run_pass` laid it out.
    pub fn draw(&mut self, gpu: &Gpu, target: &wgpu::TextureView, play: &mut Play) {
        let target_size = UVec2::new(target.texture().width(), target.texture().height());
        let mut picture = play.gui.take_picture();

        if let Some(inset) = play.gui.inset() {
            let pixels = (inset.world.size() * play.gui.context().pixels_per_point()).round();
            let size = UVec2::new(pixels.x as u32, pixels.y as u32).min(target_size).max(UVec2::ONE);
            let inset_view = self.inset_view(gpu, size);
            self.draw_world(gpu, &inset_view, size, play);
            picture = picture.with_world(inset_view, inset.world);
        } else {
            self.inset_texture = None;
            self.draw_world(gpu, target, target_size, play);
        }
        self.paint_ui(gpu, target, picture);

        if let Some(renderer) = &mut self.renderer {
            play.report_render_problems(renderer.take_problems());
        }
    }

    /// Returns a view of the inset's texture, which is replaced if it does not have this size in pixels.
    fn inset_view(&mut self, gpu: &Gpu, size: UVec2) -> wgpu::TextureView {
        if self.inset_texture.as_ref().is_some_and(|texture| texture.size != size) {
            self.inset_texture = None;
        }
        let texture = self.inset_texture.get_or_insert_with(|| Offscreen::for_painting(gpu, size, self.format));
        texture.view.clone()
    }

    fn draw_world(&mut self, gpu: &Gpu, target: &wgpu::TextureView, size: UVec2, play: &Play) {
        let antialiasing = if play.session.manifest().msaa { Antialiasing::Msaa } else { Antialiasing::Off };
        if self.antialiasing != antialiasing {
            self.antialiasing = antialiasing;
            self.renderer = None;
        }
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(gpu, self.format, antialiasing));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.draw(gpu, &mut encoder, target, size, play.frame(), &play.session.assets());
        gpu.queue.submit([encoder.finish()]);
    }

    /// Paints the UI. It does nothing if the GPU device is lost, which `GameWindow` recovers from in the next frame.
    fn paint_ui(&mut self, gpu: &Gpu, target: &wgpu::TextureView, picture: Picture) {
        if gpu.is_lost() {
            return;
        }
        // egui's painter panics if the device is lost while it paints. Any other panic is passed on.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.painter.paint(&gpu.device, &gpu.queue, target, picture)));
        if let Err(panic) = outcome
            && !gpu.is_lost()
        {
            resume_unwind(panic);
        }
    }
}

/// Saves an image of the game as it stands after its last tick, with its UI. `size` is in pixels.
pub fn screenshot(gpu: &Gpu, play: &mut Play, size: [u32; 2], path: &Path) -> Result<()> {
    let target = Offscreen::new(gpu, size.into())?;

    // The new canvas has none of the UI's textures, so the UI is started afresh and laid out at this size.
    play.editor.reset_overlay();
    play.reset_gui();
    play.capture_frame(BLEND_AT_LAST_TICK);
    let screen_size = egui::vec2(size[0] as f32, size[1] as f32);
    let input = egui::RawInput {
        screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, screen_size)),
        max_texture_side: Some(gpu.device.limits().max_texture_dimension_2d as usize),
        ..Default::default()
    };
    let no_overlay = |_: &mut egui::Ui| {};
    play.gui.run_pass(input, no_overlay);

    Canvas::new(Offscreen::FORMAT).draw(gpu, &target.view, play);
    save_image(target.read(gpu)?.into(), path)
}

/// Saves an image without its alpha, in the format that the path's extension names or else as a PNG.
fn save_image(image: DynamicImage, path: &Path) -> Result<()> {
    let format = match ImageFormat::from_path(path) {
        Ok(format) if format.writing_enabled() => format,
        _ => ImageFormat::Png,
    };
    image.into_rgb8().save_with_format(path, format).map_err(|cause| {
        Diagnostic::new(format!("cannot save the screenshot as {}: {cause}", path.display()))
            .help("name a file in a folder that exists and can be written to")
    })
}
