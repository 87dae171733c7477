//! Compiles and caches render pipelines. Each combination of shader and features is compiled when it is first drawn.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use wgpu::{
    BindingType, CompareFunction, PrimitiveTopology, RenderPipeline, SamplerBindingType, TextureSampleType,
    TextureViewDimension, VertexStepMode,
};

use super::features::Features;
use super::flat::{FlatKind, FlatVertex};
use super::gpu::Gpu;
use super::instance::Instance;
use super::materials::AssetId;
use super::problems::ProblemLog;
use crate::assets::{Influence, Shader, Vertex, mesh_shader};
use crate::base::{Diagnostic, Place, Result};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The position, normal, texture coordinates and colour of a `Vertex`. Matches `rt_MeshVertex` in `mesh.wgsl`.
const VERTEX_ATTRIBUTES: [wgpu::VertexAttribute; 4] =
    wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4];
/// The joints and weights of an `Influence`. Matches the arguments of `rt_vs_skinned` in `mesh.wgsl`.
const INFLUENCE_ATTRIBUTES: [wgpu::VertexAttribute; 2] = wgpu::vertex_attr_array![14 => Uint16x4, 15 => Float32x4];

/// The pipelines that have been compiled, and the layouts that they share.
pub(super) struct Pipelines {
    /// The layout of bind group 0, which `Bindings` fills.
    pub scene_layout: wgpu::BindGroupLayout,
    /// The layout of bind group 1: a material's textures and their sampler.
    pub textures_layout: wgpu::BindGroupLayout,
    mesh_layout: wgpu::PipelineLayout,
    color_format: wgpu::TextureFormat,
    sample_count: u32,
    mesh_pipelines: FxHashMap<(AssetId, Features), MeshPipeline>,
    flat_pipelines: FxHashMap<FlatKind, RenderPipeline>,
}

/// The outcome of compiling a mesh pipeline. A failure is cached too, so that it is not tried again each frame.
struct MeshPipeline {
    /// The game's shader that it was made from, if any.
    shader: Option<Weak<Shader>>,
    compiled: Result<RenderPipeline>,
}

/// The settings that differ from one pipeline to another.
struct PipelineSpec<'a> {
    /// WGSL text.
    source: &'a str,
    /// `None` lets wgpu derive the layout from the shader.
    layout: Option<&'a wgpu::PipelineLayout>,
    entry_points: EntryPoints,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    primitive: wgpu::PrimitiveState,
    depth_test: CompareFunction,
    writes_depth: bool,
    blends: bool,
    /// False for a shadow map, which has only depth.
    has_color_target: bool,
}

/// The names of a pipeline's WGSL functions.
struct EntryPoints {
    vertex: &'static str,
    fragment: Option<&'static str>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, color_format: wgpu::TextureFormat, sample_count: u32) -> Self {
        let scene_layout = create_scene_layout(gpu);
        let textures_layout = create_textures_layout(gpu);
        let mesh_layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&scene_layout), Some(&textures_layout)],
            ..Default::default()
        });
        Self {
            scene_layout,
            textures_layout,
            mesh_layout,
            color_format,
            sample_count,
            mesh_pipelines: FxHashMap::default(),
            flat_pipelines: FxHashMap::default(),
        }
    }

    /// Forgets the pipelines of shaders that a reload has replaced.
    pub fn evict_dropped(&mut self) {
        self.mesh_pipelines.retain(|_, pipeline| match &pipeline.shader {
            Some(shader) => shader.strong_count() > 0,
            None => true,
        });
    }

    pub fn len(&self) -> usize {
        self.mesh_pipelines.len() + self.flat_pipelines.len()
    }

    /// Returns the pipeline for meshes with these features and, if they have one, this shader from the game.
    ///
    /// If the driver refuses the game's shader, that is reported and the built-in shader stands in for it. The result
    /// is `None` only if the driver refuses the built-in one.
    pub fn mesh(
        &mut self,
        gpu: &Gpu,
        shader: Option<&Rc<Shader>>,
        features: Features,
        problems: &mut ProblemLog,
    ) -> Option<RenderPipeline> {
        let key = (AssetId::of_optional(shader), features);
        if !self.mesh_pipelines.contains_key(&key) {
            let compiled = self.compile_mesh(gpu, shader.map(Rc::as_ref), features);
            self.mesh_pipelines.insert(key, MeshPipeline { shader: shader.map(Rc::downgrade), compiled });
        }

        match &self.mesh_pipelines[&key].compiled {
            Ok(pipeline) => Some(pipeline.clone()),
            Err(problem) => {
                problems.report(problem);
                if shader.is_some() { self.mesh(gpu, None, features, problems) } else { None }
            }
        }
    }

    /// Returns the pipeline for the sky, or for the overlay's lines.
    pub fn flat(&mut self, gpu: &Gpu, kind: FlatKind) -> RenderPipeline {
        if let Some(cached) = self.flat_pipelines.get(&kind) {
            return cached.clone();
        }
        let pipeline = self.compile_flat(gpu, kind);
        self.flat_pipelines.insert(kind, pipeline.clone());
        pipeline
    }

    fn compile_mesh(&self, gpu: &Gpu, shader: Option<&Shader>, features: Features) -> Result<RenderPipeline> {
        let mut buffers = vec![
            buffer_layout::<Instance>(VertexStepMode::Instance, &Instance::ATTRIBUTES),
            buffer_layout::<Vertex>(VertexStepMode::Vertex, &VERTEX_ATTRIBUTES),
        ];
        if features.has(Features::SKINNED) {
            buffers.push(buffer_layout::<Influence>(VertexStepMode::Vertex, &INFLUENCE_ATTRIBUTES));
        }

        let front_face = if features.has(Features::MIRRORED) { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
        let draws_back_faces = features.has_any(Features::TWO_SIDED | Features::UNCULLED);
        let cull_mode = if draws_back_faces { None } else { Some(wgpu::Face::Back) };
        let spec = PipelineSpec {
            source: &mesh_shader(shader, features.bits()),
            layout: Some(&self.mesh_layout),
            entry_points: mesh_entry_points(shader, features),
            buffers: &buffers,
            primitive: wgpu::PrimitiveState { front_face, cull_mode, ..Default::default() },
            depth_test: CompareFunction::GreaterEqual,
            writes_depth: !features.has(Features::BLENDED),
            blends: features.has(Features::BLENDED),
            has_color_target: !features.has(Features::DEPTH_ONLY),
        };

        // wgpu returns a pipeline even if it fails to compile. Error scopes catch the failure.
        let internal_scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation_scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let pipeline = self.compile(gpu, &spec);
        let validation_error = pollster::block_on(validation_scope.pop());
        let internal_error = pollster::block_on(internal_scope.pop());

        let Some(error) = validation_error.or(internal_error) else { return Ok(pipeline) };
        // The driver's error has no place in the game's file, so point at its first line.
        let place = shader.map(|shader| Place::on_line(&shader.source, 1)).unwrap_or_default();
        Err(Diagnostic::new(format!("the GPU driver refused a shader: {error}")).at(&place))
    }

    fn compile_flat(&self, gpu: &Gpu, kind: FlatKind) -> RenderPipeline {
        // The sky lies behind everything, and the lines in front.
        let (topology, depth_test) = match kind {
            FlatKind::Sky => (PrimitiveTopology::TriangleList, CompareFunction::GreaterEqual),
            FlatKind::Lines => (PrimitiveTopology::LineList, CompareFunction::Always),
        };
        let spec = PipelineSpec {
            source: include_str!("../../shaders/runtime/flat.wgsl"),
            layout: None,
            entry_points: EntryPoints { vertex: "vs_main", fragment: Some("fs_main") },
            buffers: &[buffer_layout::<FlatVertex>(VertexStepMode::Vertex, &FlatVertex::ATTRIBUTES)],
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_test,
            writes_depth: false,
            blends: kind == FlatKind::Lines,
            has_color_target: true,
        };
        self.compile(gpu, &spec)
    }

    fn compile(&self, gpu: &Gpu, spec: &PipelineSpec) -> RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(spec.source.into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

        let color_targets = [Some(wgpu::ColorTargetState {
            format: self.color_format,
            blend: spec.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        })];
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: spec.layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(spec.entry_points.vertex),
                compilation_options: Default::default(),
                buffers: spec.buffers,
            },
            fragment: spec.entry_points.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: if spec.has_color_target { &color_targets } else { &[] },
            }),
            primitive: spec.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(spec.writes_depth),
                depth_compare: Some(spec.depth_test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if spec.has_color_target { self.sample_count } else { 1 },
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Chooses the functions of `mesh.wgsl` that a pipeline with these features runs.
fn mesh_entry_points(shader: Option<&Shader>, features: Features) -> EntryPoints {
    let vertex = if features.has(Features::SKINNED) { "rt_vs_skinned" } else { "rt_vs_rigid" };
    if features.has(Features::DEPTH_ONLY) {
        // A shadow needs a fragment stage only to cut holes in it.
        let shader_discards = shader.is_some_and(|shader| shader.source.text.contains("discard"));
        let has_holes = features.has(Features::CUTOUT) || shader_discards;
        EntryPoints { vertex, fragment: has_holes.then_some("rt_fs_shadow_cutout") }
    } else if features.has(Features::FLAT_SHADED) {
        EntryPoints { vertex: "rt_vs_flat_shaded", fragment: Some("rt_fs_flat_shaded") }
    } else if features.has(Features::VERTEX_LIT) {
        EntryPoints { vertex: "rt_vs_vertex_lit", fragment: Some("rt_fs_vertex_lit") }
    } else {
        EntryPoints { vertex, fragment: Some("rt_fs_pixel_lit") }
    }
}

/// Describes a vertex buffer that holds an array of `T`.
fn buffer_layout<T>(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

fn create_scene_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let uniform =
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
    let scene = uniform;
    let shader_params = uniform;
    let shadow_maps = texture_binding(TextureSampleType::Depth, TextureViewDimension::D2Array);
    let shadow_sampler = BindingType::Sampler(SamplerBindingType::Comparison);
    let joints = texture_binding(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2);
    create_layout(gpu, &[scene, shader_params, shadow_maps, shadow_sampler, joints])
}

fn create_textures_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let texture = texture_binding(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
    let sampler = BindingType::Sampler(SamplerBindingType::Filtering);
    // The textures are the colour, the emission, the roughness and metal, and the normals.
    create_layout(gpu, &[texture, texture, texture, texture, sampler])
}

fn texture_binding(sample_type: TextureSampleType, view_dimension: TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// Creates a layout whose bindings are numbered in order from 0, and are visible to both stages.
fn create_layout(gpu: &Gpu, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for (binding, &ty) in (0..).zip(types) {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        entries.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
    }
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
