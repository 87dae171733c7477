//! Draws the triangles that a `Gui` produces onto a texture, with egui's wgpu renderer. It is the only part of the UI
//! that needs a GPU.

use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{Color32, Mesh, Pos2, Rect, TextureId, TexturesDelta};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

/// The UI of one frame, as triangles.
pub struct Picture {
    pub(super) primitives: Vec<ClippedPrimitive>,
    /// The textures to upload before it is drawn, and those to free afterwards.
    pub(super) texture_changes: TexturesDelta,
    pub(super) pixels_per_point: f32,
    /// A picture of the world to draw under the UI, and where it goes.
    pub(super) world: Option<(wgpu::TextureView, Rect)>,
}

impl Picture {
    /// Puts a picture of the world under the UI, in `rect`, which is in egui's points.
    pub fn with_world(self, world: wgpu::TextureView, rect: Rect) -> Self {
        Self { world: Some((world, rect)), ..self }
    }
}

/// Draws `Picture`s. It must be given every picture of one `Gui`, in order, as they carry changes to its textures.
pub struct GpuPainter {
    format: wgpu::TextureFormat,
    /// Created when there is first something to paint, so that a game with no UI does not wait for its pipeline.
    renderer: Option<Renderer>,
    /// The changes to textures that have not been applied, as empty pictures are skipped.
    pending_textures: TexturesDelta,
}

impl GpuPainter {
    /// Creates a painter for targets of `format`, which must not be sRGB.
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, renderer: None, pending_textures: TexturesDelta::default() }
    }

    /// Paints a picture over what `target` holds, and submits the work.
    pub fn paint(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::TextureView, picture: Picture) {
        let Picture { mut primitives, texture_changes, pixels_per_point, world } = picture;
        self.pending_textures.append(texture_changes);
        if primitives.is_empty() {
            return;
        }

        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(device, self.format, options));
        for (id, changes) in self.pending_textures.set.drain() {
            for change in &changes {
                renderer.update_texture(device, queue, id, change);
            }
        }

        if let Some((view, rect)) = world {
            // The world's texture is registered for this picture only.
            let id = renderer.register_native_texture(device, &view, wgpu::FilterMode::Nearest);
            self.pending_textures.free.insert(id);
            primitives.insert(0, textured_rect(id, rect));
        }

        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut commands = renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
        let mut pass = begin_pass(&mut encoder, target);
        renderer.render(&mut pass, &primitives, &screen);
        drop(pass);
        commands.push(encoder.finish());
        queue.submit(commands);

        for id in self.pending_textures.free.drain() {
            renderer.free_texture(&id);
        }
    }
}

impl Drop for GpuPainter {
    fn drop(&mut self) {
        // egui treats dropping texture changes that were never applied as a bug.
        self.pending_textures.clear();
    }
}

/// Returns a rectangle that shows the whole of a texture.
fn textured_rect(texture: TextureId, rect: Rect) -> ClippedPrimitive {
    let whole_texture = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
    let mut mesh = Mesh::with_texture(texture);
    mesh.add_rect_with_uv(rect, whole_texture, Color32::WHITE);
    ClippedPrimitive { clip_rect: rect, primitive: Primitive::Mesh(mesh) }
}

/// Begins a pass that keeps what `target` holds. Drop it before using `encoder` again.
fn begin_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    let descriptor =
        wgpu::RenderPassDescriptor { label: Some("ui"), color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
