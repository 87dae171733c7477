//! Begins wgpu's render passes, and records a frame's mesh draw calls into them.

use std::ops::Range;

use glam::UVec2;
use wgpu::{LoadOp, Operations, RenderPass, StoreOp, TextureUsages, TextureView};

use super::bindings::{Viewpoint, dynamic_offsets};
use super::gpu::{Gpu, TextureShape, default_view};
use super::gpu_assets::MeshBuffers;
use super::pipelines::DEPTH_FORMAT;
use super::queue::DrawCall;
use crate::base::Color;

pub(super) const FULL_DEPTH_RANGE: Range<f32> = 0.0..1.0;
/// Depth is reversed, so a buffer is cleared to 0.
const FARTHEST_DEPTH: f32 = 0.0;

// The slots of the mesh pipelines' vertex buffers and bind groups.
const INSTANCE_SLOT: u32 = 0;
const VERTEX_SLOT: u32 = 1;
const INFLUENCE_SLOT: u32 = 2;
const SCENE_GROUP: u32 = 0;
const TEXTURES_GROUP: u32 = 1;

/// The textures that the picture's pass needs besides its target.
pub(super) struct Attachments {
    /// In pixels.
    pub size: UVec2,
    depth: TextureView,
    /// With multisampling, the pass draws into this and resolves it into the target.
    multisampled_color: Option<TextureView>,
}

impl Attachments {
    pub fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat, sample_count: u32) -> Self {
        let shape = TextureShape { sample_count, ..TextureShape::new(size.x, size.y) };
        let create = |format| default_view(&gpu.create_texture(shape, format, TextureUsages::RENDER_ATTACHMENT));
        let depth = create(DEPTH_FORMAT);
        let multisampled_color = if sample_count > 1 { Some(create(format)) } else { None };
        Self { size, depth, multisampled_color }
    }

    /// Begins the pass that draws the picture into `target`, which it clears to `clear_color`.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        target: &TextureView,
        clear_color: Color,
    ) -> RenderPass<'a> {
        let rgb = clear_color.rgb().as_dvec3();
        let load = LoadOp::Clear(wgpu::Color { r: rgb.x, g: rgb.y, b: rgb.z, a: 1.0 });
        let color = match &self.multisampled_color {
            Some(multisampled) => wgpu::RenderPassColorAttachment {
                view: multisampled,
                depth_slice: None,
                resolve_target: Some(target),
                ops: Operations { load, store: StoreOp::Discard },
            },
            None => wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: Operations { load, store: StoreOp::Store },
            },
        };
        begin_pass(encoder, &[Some(color)], &self.depth, StoreOp::Discard)
    }
}

/// Begins a pass that clears one shadow map and draws into it.
pub(super) fn begin_shadow_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, map: &TextureView) -> RenderPass<'a> {
    let no_color_attachments = &[];
    begin_pass(encoder, no_color_attachments, map, StoreOp::Store)
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &TextureView,
    depth_store: StoreOp,
) -> RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(Operations { load: LoadOp::Clear(FARTHEST_DEPTH), store: depth_store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Makes the calls that follow cover a whole target of `size` pixels, and write depths within `depth_range`.
pub(super) fn set_viewport(pass: &mut RenderPass, size: UVec2, depth_range: &Range<f32>) {
    pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, depth_range.start, depth_range.end);
}

/// The GPU resources that draw one `Batch`.
pub(super) struct PreparedBatch {
    pub pipeline: wgpu::RenderPipeline,
    pub mesh: MeshBuffers,
    pub index_count: u32,
    pub textures: wgpu::BindGroup,
    /// Which of the frame's sets of shader params it reads.
    pub params_index: u32,
    /// The part of the depth buffer's range that it draws into. This is how one `order` covers another.
    pub depth_range: Range<f32>,
}

/// What all the mesh draw calls of one pass share.
pub(super) struct MeshPass<'a> {
    /// Indexed by `DrawCall::batch`. A call whose batch is `None` is skipped.
    pub batches: &'a [Option<PreparedBatch>],
    pub instance_buffer: &'a wgpu::Buffer,
    pub scene_group: wgpu::BindGroup,
    pub viewpoint: Viewpoint,
    /// The size of the target, in pixels.
    pub size: UVec2,
}

impl MeshPass<'_> {
    /// Records `calls` in order.
    pub fn draw(&self, pass: &mut RenderPass, calls: &[DrawCall]) {
        let mut previous = None;
        for call in calls {
            let Some(batch) = &self.batches[call.batch as usize] else { continue };
            self.bind(pass, batch, previous);
            pass.draw_indexed(0..batch.index_count, 0, call.instances.clone());
            previous = Some(batch);
        }
    }

    /// Sets the state that `batch` needs, skipping whatever the `previous` batch has already set.
    fn bind(&self, pass: &mut RenderPass, batch: &PreparedBatch, previous: Option<&PreparedBatch>) {
        if previous.is_none() {
            pass.set_vertex_buffer(INSTANCE_SLOT, self.instance_buffer.slice(..));
        }
        if previous.is_none_or(|previous| previous.pipeline != batch.pipeline) {
            pass.set_pipeline(&batch.pipeline);
        }
        if previous.is_none_or(|previous| previous.params_index != batch.params_index) {
            pass.set_bind_group(SCENE_GROUP, &self.scene_group, &dynamic_offsets(self.viewpoint, batch.params_index));
        }
        if previous.is_none_or(|previous| previous.textures != batch.textures) {
            pass.set_bind_group(TEXTURES_GROUP, &batch.textures, &[]);
        }
        if previous.is_none_or(|previous| previous.mesh.indices != batch.mesh.indices) {
            bind_mesh(pass, &batch.mesh);
        }
        if previous.is_none_or(|previous| previous.depth_range != batch.depth_range) {
            set_viewport(pass, self.size, &batch.depth_range);
        }
    }
}

fn bind_mesh(pass: &mut RenderPass, mesh: &MeshBuffers) {
    pass.set_vertex_buffer(VERTEX_SLOT, mesh.vertices.slice(..));
    if let Some(influences) = &mesh.influences {
        pass.set_vertex_buffer(INFLUENCE_SLOT, influences.slice(..));
    }
    pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
}
