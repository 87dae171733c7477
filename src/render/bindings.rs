//! Bind group 0, which every mesh draw call reads: the scene's uniform, the params of the game's shaders, the shadow
//! maps and the joints of skinned meshes.

use bytemuck::{bytes_of, cast_slice};
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::gpu::{Gpu, TextureShape, default_view};
use super::pipelines::DEPTH_FORMAT;
use super::queue::JointRows;
use super::shadows::{CASCADE_COUNT, Cascade};
use super::uniform::SceneUniform;
use crate::assets::PackedParams;

/// Every device accepts offsets into a uniform buffer that are multiples of this many bytes.
const UNIFORM_ALIGNMENT: usize = 256;
/// Bytes from one copy of the scene's uniform to the next.
const SCENE_STRIDE: usize = size_of::<SceneUniform>().next_multiple_of(UNIFORM_ALIGNMENT);
/// The byte offset of the first set of params, which follows a copy of the scene's uniform for each viewpoint.
const PARAMS_START: usize = SCENE_STRIDE * (1 + CASCADE_COUNT);
const _: () = assert!(size_of::<PackedParams>().is_multiple_of(UNIFORM_ALIGNMENT));

/// Joints in one row of the joint texture, as `rt_joint` in `mesh.wgsl` expects.
const JOINTS_PER_ROW: usize = 512;
const TEXELS_PER_JOINT: usize = 3;

/// Where a pass sees the scene from.
#[derive(Clone, Copy)]
pub(super) enum Viewpoint {
    Camera,
    /// The sun, for the shadow cascade with this index.
    Cascade(usize),
}

impl Viewpoint {
    /// Returns the byte offset of this viewpoint's copy of the scene's uniform.
    fn uniform_offset(self) -> usize {
        match self {
            Self::Camera => 0,
            Self::Cascade(index) => (1 + index) * SCENE_STRIDE,
        }
    }
}

/// Returns the dynamic offsets that bind group 0 takes for a viewpoint and a set of shader params.
pub(super) fn dynamic_offsets(viewpoint: Viewpoint, params_index: u32) -> [u32; 2] {
    let params_offset = PARAMS_START + params_index as usize * size_of::<PackedParams>();
    [viewpoint.uniform_offset() as u32, params_offset as u32]
}

/// The resources of bind group 0.
pub(super) struct Bindings {
    /// Holds the scene's uniform once for each viewpoint, and then every set of shader params.
    uniform_buffer: wgpu::Buffer,
    /// The contents of `uniform_buffer`, kept to reuse the allocation.
    uniform_bytes: Vec<u8>,
    joint_texture: wgpu::Texture,
    /// Has one layer for each cascade.
    shadow_maps: wgpu::Texture,
    /// Bound in place of `shadow_maps` while those are drawn, as a pass cannot sample its own target.
    placeholder_shadow_maps: wgpu::Texture,
    shadow_sampler: wgpu::Sampler,
    /// Reset to `None` whenever one of the resources above is replaced.
    groups: Option<SceneGroups>,
}

/// The two versions of bind group 0. They differ only in the shadow maps that they bind.
struct SceneGroups {
    for_picture: wgpu::BindGroup,
    for_shadow_passes: wgpu::BindGroup,
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            // The buffer and the textures start at their smallest, and are replaced when a frame needs more.
            uniform_buffer: gpu.create_buffer(0, wgpu::BufferUsages::UNIFORM),
            uniform_bytes: Vec::new(),
            joint_texture: create_joint_texture(gpu, 1),
            shadow_maps: create_shadow_maps(gpu, 1),
            placeholder_shadow_maps: create_shadow_maps(gpu, 1),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            groups: None,
        }
    }

    /// Uploads the scene's uniform for the camera and for each cascade, and the frame's shader params.
    pub fn write_uniforms(&mut self, gpu: &Gpu, scene: &SceneUniform, cascades: &[Cascade], params: &[PackedParams]) {
        self.uniform_bytes.clear();
        self.uniform_bytes.resize(PARAMS_START, 0);

        self.store_scene(Viewpoint::Camera, scene);
        let mut from_sun = *scene;
        for (index, cascade) in cascades.iter().enumerate() {
            from_sun.world_to_clip = cascade.world_to_clip;
            self.store_scene(Viewpoint::Cascade(index), &from_sun);
        }
        self.uniform_bytes.extend_from_slice(cast_slice(params.as_flattened()));

        let was_replaced = gpu.write_or_grow(&mut self.uniform_buffer, &self.uniform_bytes);
        if was_replaced {
            self.groups = None;
        }
    }

    fn store_scene(&mut self, viewpoint: Viewpoint, scene: &SceneUniform) {
        let start = viewpoint.uniform_offset();
        let end = start + size_of::<SceneUniform>();
        self.uniform_bytes[start..end].copy_from_slice(bytes_of(scene));
    }

    /// Uploads the frame's joints, after padding `joints` to a whole number of the texture's rows.
    pub fn write_joints(&mut self, gpu: &Gpu, joints: &mut Vec<JointRows>) {
        let rows = joints.len().div_ceil(JOINTS_PER_ROW) as u32;
        if rows == 0 {
            return;
        }
        if rows > self.joint_texture.height() {
            self.joint_texture = create_joint_texture(gpu, rows.next_power_of_two());
            self.groups = None;
        }
        joints.resize(rows as usize * JOINTS_PER_ROW, Default::default());
        let mip_level = 0;
        gpu.write_rows(&self.joint_texture, mip_level, rows, cast_slice(joints));
    }

    /// Returns the shadow map of one cascade, to draw into. `size` is its width and height in texels.
    ///
    /// The maps grow to their full size here, so a scene with no shadows does not pay for them.
    pub fn shadow_map_target(&mut self, gpu: &Gpu, size: u32, cascade: usize) -> wgpu::TextureView {
        if self.shadow_maps.width() != size {
            self.shadow_maps = create_shadow_maps(gpu, size);
            self.groups = None;
        }
        self.shadow_maps.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: cascade as u32,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    /// Returns bind group 0 for a pass. Call it after `write_uniforms`, `write_joints` and `shadow_map_target`, as they
    /// may replace the resources that it binds.
    pub fn scene_group(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, viewpoint: Viewpoint) -> wgpu::BindGroup {
        let groups = self.groups.take().unwrap_or_else(|| SceneGroups {
            for_picture: self.create_group(gpu, layout, &self.shadow_maps),
            for_shadow_passes: self.create_group(gpu, layout, &self.placeholder_shadow_maps),
        });
        let groups = self.groups.insert(groups);
        match viewpoint {
            Viewpoint::Camera => groups.for_picture.clone(),
            Viewpoint::Cascade(_) => groups.for_shadow_passes.clone(),
        }
    }

    fn create_group(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, shadow_maps: &wgpu::Texture) -> wgpu::BindGroup {
        gpu.create_bind_group(
            layout,
            [
                self.uniform_binding::<SceneUniform>(),
                self.uniform_binding::<PackedParams>(),
                BindingResource::TextureView(&default_view(shadow_maps)),
                BindingResource::Sampler(&self.shadow_sampler),
                BindingResource::TextureView(&default_view(&self.joint_texture)),
            ],
        )
    }

    /// Binds one `T` of the uniform buffer. A dynamic offset chooses which.
    fn uniform_binding<T>(&self) -> BindingResource<'_> {
        let size = wgpu::BufferSize::new(size_of::<T>() as u64);
        BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.uniform_buffer, offset: 0, size })
    }
}

fn create_shadow_maps(gpu: &Gpu, size: u32) -> wgpu::Texture {
    let shape = TextureShape { layers: CASCADE_COUNT as u32, ..TextureShape::new(size, size) };
    gpu.create_texture(shape, DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING)
}

fn create_joint_texture(gpu: &Gpu, rows: u32) -> wgpu::Texture {
    let shape = TextureShape::new((JOINTS_PER_ROW * TEXELS_PER_JOINT) as u32, rows);
    gpu.create_texture(shape, TextureFormat::Rgba32Float, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST)
}
