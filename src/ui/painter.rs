//! Puts egui's shapes on a texture.

use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{Color32, Mesh, Pos2, Rect, TexturesDelta};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

/// The UI of one frame, as triangles.
pub struct Picture {
    pub(super) primitives: Vec<ClippedPrimitive>,
    pub(super) textures: TexturesDelta,
    pub(super) pixels_per_point: f32,
    pub(super) world: Option<(wgpu::TextureView, Rect)>,
}

impl Picture {
    /// With a picture of the world under it, in a part of the screen.
    pub fn over(self, world: wgpu::TextureView, rect: Rect) -> Self {
        Self { world: Some((world, rect)), ..self }
    }
}

pub struct Painter {
    format: wgpu::TextureFormat,
    /// Made when there is first something to paint, as a game with no UI should not wait for its pipeline.
    renderer: Option<Renderer>,
    waiting: TexturesDelta,
}

impl Painter {
    /// `format` is that of the targets, and is not sRGB.
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, renderer: None, waiting: TexturesDelta::default() }
    }

    /// Paints over what `target` holds.
    pub fn paint(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::TextureView, picture: Picture) {
        let Picture { mut primitives, textures, pixels_per_point, world } = picture;
        self.waiting.append(textures);
        if primitives.is_empty() {
            return;
        }
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(device, self.format, options));
        for (id, deltas) in self.waiting.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        if let Some((world, rect)) = world {
            let mut mesh =
                Mesh::with_texture(renderer.register_native_texture(device, &world, wgpu::FilterMode::Nearest));
            mesh.add_rect_with_uv(rect, Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), Color32::WHITE);
            self.waiting.free.extend([mesh.texture_id]);
            primitives.insert(0, ClippedPrimitive { clip_rect: rect, primitive: Primitive::Mesh(mesh) });
        }
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("ui"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &primitives, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.waiting.free.drain().for_each(|id| renderer.free_texture(&id));
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        self.waiting.clear();
    }
}
