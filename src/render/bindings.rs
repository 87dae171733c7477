//! What every draw call of a frame can read: the scene's uniform, shaders' params, shadow maps and joints.

use bytemuck::{bytes_of, cast_slice};
use glam::Vec4;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::gpu::{Gpu, Shape, whole};
use super::pipelines::DEPTH_FORMAT;
use super::shadows::{CASCADES, Cascade};
use super::uniform::Uniform;
use crate::assets::PackedParams;

/// Offsets into a uniform buffer are multiples of 256 on every device.
const SCENE_STRIDE: usize = size_of::<Uniform>().next_multiple_of(256);
const PARAMS_START: usize = SCENE_STRIDE * (1 + CASCADES);
const _: () = assert!(size_of::<PackedParams>().is_multiple_of(256));
/// As `rt_joint` in `mesh.wgsl` expects.
const JOINTS_TO_A_ROW: usize = 512;

pub(super) struct Bindings {
    /// The scene as the camera and then each cascade sees it, and then all params.
    uniforms: wgpu::Buffer,
    joints: wgpu::Texture,
    shadow_maps: wgpu::Texture,
    /// Bound in place of the maps while they are drawn.
    no_shadow_maps: wgpu::Texture,
    sampler: wgpu::Sampler,
    /// For the picture, and for the shadows.
    groups: Option<[wgpu::BindGroup; 2]>,
    bytes: Vec<u8>,
}

fn shadow_maps(gpu: &Gpu, side: u32) -> wgpu::Texture {
    let shape = Shape { layers: CASCADES as u32, ..Shape::flat(side, side) };
    gpu.texture(shape, DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING)
}

fn joint_texture(gpu: &Gpu, rows: u32) -> wgpu::Texture {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    gpu.texture(Shape::flat(JOINTS_TO_A_ROW as u32 * 3, rows), TextureFormat::Rgba32Float, usage)
}

/// The dynamic offsets for a view (0 is the camera's, and then come the cascades) and a set of params.
pub(super) fn offsets(view: usize, params: u32) -> [u32; 2] {
    [(view * SCENE_STRIDE) as u32, (PARAMS_START + params as usize * size_of::<PackedParams>()) as u32]
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniforms: gpu.buffer(0, wgpu::BufferUsages::UNIFORM),
            joints: joint_texture(gpu, 1),
            shadow_maps: shadow_maps(gpu, 1),
            no_shadow_maps: shadow_maps(gpu, 1),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            groups: None,
            bytes: Vec::new(),
        }
    }

    pub fn write_uniforms(&mut self, gpu: &Gpu, scene: &Uniform, cascades: &[Cascade], params: &[PackedParams]) {
        self.bytes.clear();
        self.bytes.resize(PARAMS_START, 0);
        let views = [scene.to_clip].into_iter().chain(cascades.iter().map(|cascade| cascade.to_clip));
        let mut seen = *scene;
        for (slot, to_clip) in self.bytes.chunks_mut(SCENE_STRIDE).zip(views) {
            seen.to_clip = to_clip;
            slot[..size_of::<Uniform>()].copy_from_slice(bytes_of(&seen));
        }
        self.bytes.extend_from_slice(cast_slice(params.as_flattened()));
        if gpu.refill(&mut self.uniforms, &self.bytes) {
            self.groups = None;
        }
    }

    pub fn write_joints(&mut self, gpu: &Gpu, joints: &mut Vec<[Vec4; 3]>) {
        let rows = joints.len().div_ceil(JOINTS_TO_A_ROW) as u32;
        if rows > self.joints.height() {
            (self.joints, self.groups) = (joint_texture(gpu, rows.next_power_of_two()), None);
        }
        if rows > 0 {
            joints.resize(rows as usize * JOINTS_TO_A_ROW, Default::default());
            gpu.write_rows(&self.joints, 0, rows, cast_slice(joints));
        }
    }

    /// The maps take their memory only once a scene has shadows.
    pub fn shadow_target(&mut self, gpu: &Gpu, side: u32, cascade: usize) -> wgpu::TextureView {
        if self.shadow_maps.width() != side {
            (self.shadow_maps, self.groups) = (shadow_maps(gpu, side), None);
        }
        self.shadow_maps.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: cascade as u32,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    pub fn group(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, view: usize) -> wgpu::BindGroup {
        let part = |size: usize| {
            let size = wgpu::BufferSize::new(size as u64);
            BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.uniforms, offset: 0, size })
        };
        let group = |maps| {
            gpu.bind(
                layout,
                [
                    part(size_of::<Uniform>()),
                    part(size_of::<PackedParams>()),
                    BindingResource::TextureView(&whole(maps)),
                    BindingResource::Sampler(&self.sampler),
                    BindingResource::TextureView(&whole(&self.joints)),
                ],
            )
        };
        self.groups.get_or_insert_with(|| [&self.shadow_maps, &self.no_shadow_maps].map(group))[view.min(1)].clone()
    }
}
