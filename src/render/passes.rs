//! Records a frame's draw calls.

use std::ops::Range;

use glam::UVec2;
use wgpu::{LoadOp, Operations, RenderPass, StoreOp, TextureUsages, TextureView};

use super::bindings::offsets;
use super::gpu::{Gpu, Shape, whole};
use super::pipelines::DEPTH_FORMAT;
use super::queue::Call;
use super::uploads::MeshBuffers;
use crate::base::Color;

/// The depth buffer, and the multisampled picture if there is one.
pub(super) struct Targets {
    pub size: UVec2,
    depth: TextureView,
    samples: Option<TextureView>,
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &TextureView,
    store: StoreOp,
) -> RenderPass<'a> {
    let depth_ops = Some(Operations { load: LoadOp::Clear(0.0), store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: colors,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub(super) fn begin_shadows<'a>(encoder: &'a mut wgpu::CommandEncoder, map: &TextureView) -> RenderPass<'a> {
    begin(encoder, &[], map, StoreOp::Store)
}

impl Targets {
    pub fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat, samples: u32) -> Self {
        let shape = Shape { samples, ..Shape::flat(size.x, size.y) };
        let target = |format| whole(&gpu.texture(shape, format, TextureUsages::RENDER_ATTACHMENT));
        Self { size, depth: target(DEPTH_FORMAT), samples: (samples > 1).then(|| target(format)) }
    }

    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        target: &TextureView,
        clear: Color,
    ) -> RenderPass<'a> {
        let [r, g, b] = clear.rgb().as_dvec3().to_array();
        let store = if self.samples.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let color = wgpu::RenderPassColorAttachment {
            view: self.samples.as_ref().unwrap_or(target),
            depth_slice: None,
            resolve_target: self.samples.as_ref().map(|_| target),
            ops: Operations { load: LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
        };
        begin(encoder, &[Some(color)], &self.depth, StoreOp::Discard)
    }
}

/// A batch with all that it needs on the GPU.
pub(super) struct Ready {
    pub pipeline: wgpu::RenderPipeline,
    pub mesh: MeshBuffers,
    pub index_count: u32,
    pub maps: wgpu::BindGroup,
    pub params: u32,
    /// Its share of the depth buffer's range. That is how one `order` covers another.
    pub layer: Range<f32>,
}

/// What the calls of one pass share.
pub(super) struct Pass<'a> {
    pub batches: &'a [Option<Ready>],
    pub instances: &'a wgpu::Buffer,
    pub scene: wgpu::BindGroup,
    /// As in `bindings::offsets`.
    pub view: usize,
    pub size: UVec2,
}

impl Pass<'_> {
    /// Sets only what differs from the call before.
    pub fn draw(&self, pass: &mut RenderPass, calls: &[Call]) {
        let mut last: Option<&Ready> = None;
        for call in calls {
            let Some(next) = &self.batches[call.batch as usize] else { continue };
            if last.is_none() {
                pass.set_vertex_buffer(0, self.instances.slice(..));
            }
            if last.is_none_or(|last| last.pipeline != next.pipeline) {
                pass.set_pipeline(&next.pipeline);
            }
            if last.is_none_or(|last| last.params != next.params) {
                pass.set_bind_group(0, &self.scene, &offsets(self.view, next.params));
            }
            if last.is_none_or(|last| last.maps != next.maps) {
                pass.set_bind_group(1, &next.maps, &[]);
            }
            if last.is_none_or(|last| last.mesh.indices != next.mesh.indices) {
                pass.set_vertex_buffer(1, next.mesh.vertices.slice(..));
                next.mesh.influences.iter().for_each(|influences| pass.set_vertex_buffer(2, influences.slice(..)));
                pass.set_index_buffer(next.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            if last.is_none_or(|last| last.layer != next.layer) {
                self.set_layer(pass, &next.layer);
            }
            pass.draw_indexed(0..next.index_count, 0, call.instances.clone());
            last = Some(next);
        }
    }

    pub fn set_layer(&self, pass: &mut RenderPass, layer: &Range<f32>) {
        pass.set_viewport(0.0, 0.0, self.size.x as f32, self.size.y as f32, layer.start, layer.end);
    }
}
