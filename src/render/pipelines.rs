//! Compiles each combination of features the first time that it is drawn.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use wgpu::{BindingType, CompareFunction, PrimitiveTopology, RenderPipeline, VertexStepMode};

use super::flat::Point;
use super::gpu::Gpu;
use super::instance::Instance;
use super::problems::Reported;
use super::style::address;
use crate::assets::{Influence, Shader, Vertex, mesh_shader};
use crate::base::{Diagnostic, Place, Result};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) mod feature {
    // These match `contract.wgsl`.
    pub const UNLIT: u32 = 1;
    pub const TEXTURED: u32 = 1 << 1;
    pub const REGION: u32 = 1 << 2;
    pub const MAPS: u32 = 1 << 3;
    pub const NORMAL_MAP: u32 = 1 << 4;
    pub const CUTOUT: u32 = 1 << 5;
    pub const BLENDED: u32 = 1 << 6;
    pub const TWO_SIDED: u32 = 1 << 7;
    pub const SHADOWS: u32 = 1 << 8;
    pub const FINE_SHADOWS: u32 = 1 << 9;
    pub const LIGHTS: u32 = 1 << 10;
    pub const FOG: u32 = 1 << 11;
    // These choose the entry points and the fixed state.
    pub const SKINNED: u32 = 1 << 12;
    pub const MIRRORED: u32 = 1 << 13;
    pub const UNCULLED: u32 = 1 << 14;
    pub const VERTEX_LIT: u32 = 1 << 15;
    pub const DEPTH_ONLY: u32 = 1 << 16;
    pub const FACETED: u32 = 1 << 17;

    /// All that a plain shadow depends on.
    pub const OF_SHAPE: u32 = SKINNED | MIRRORED | TWO_SIDED;

    #[inline]
    pub fn when(has: bool, feature: u32) -> u32 {
        if has { feature } else { 0 }
    }

    /// Those of the scene's features that a draw with its `own` takes on.
    pub fn taken_from_scene(own: u32, scene: u32) -> u32 {
        if own & DEPTH_ONLY != 0 {
            0
        } else if own & UNLIT != 0 {
            scene & FOG
        } else {
            scene
        }
    }
}

pub(super) struct Pipelines {
    pub scene_layout: wgpu::BindGroupLayout,
    pub maps_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
    samples: u32,
    meshes: FxHashMap<(usize, u32), Compiled>,
    flats: FxHashMap<PrimitiveTopology, RenderPipeline>,
}

/// A pipeline, and the game's shader that it was made from.
type Compiled = (Option<Weak<Shader>>, Result<RenderPipeline>);

/// What differs between pipelines.
struct Recipe<'a> {
    source: &'a str,
    layout: Option<&'a wgpu::PipelineLayout>,
    vertex: &'a str,
    fragment: Option<&'a str>,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    primitive: wgpu::PrimitiveState,
    depth_test: CompareFunction,
    writes_depth: bool,
    blends: bool,
    has_color: bool,
}

fn stream<T>(step_mode: VertexStepMode, attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

fn layout_of(gpu: &Gpu, types: [BindingType; 5]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries =
        (0..).zip(types).map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries.collect::<Vec<_>>(),
    })
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, samples: u32) -> Self {
        use wgpu::{SamplerBindingType, TextureSampleType, TextureViewDimension};
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: None,
        };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let [joints, map] =
            [false, true].map(|filterable| texture(TextureSampleType::Float { filterable }, TextureViewDimension::D2));
        let shadows = texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
        let scene_layout =
            layout_of(gpu, [uniform, uniform, shadows, BindingType::Sampler(SamplerBindingType::Comparison), joints]);
        let maps_layout = layout_of(gpu, [map, map, map, map, BindingType::Sampler(SamplerBindingType::Filtering)]);
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&scene_layout), Some(&maps_layout)],
            ..Default::default()
        });
        Self {
            scene_layout,
            maps_layout,
            layout,
            format,
            samples,
            meshes: FxHashMap::default(),
            flats: FxHashMap::default(),
        }
    }

    /// Forgets the pipelines of shaders that a reload has replaced.
    pub fn sweep(&mut self) {
        self.meshes.retain(|_, (shader, _)| shader.as_ref().is_none_or(|shader| shader.strong_count() > 0));
    }

    pub fn len(&self) -> usize {
        self.meshes.len() + self.flats.len()
    }

    /// A game's shader that the driver refuses is reported, and the plain material draws in its place.
    pub fn mesh(
        &mut self,
        gpu: &Gpu,
        shader: Option<&Rc<Shader>>,
        features: u32,
        problems: &mut Reported,
    ) -> Option<RenderPipeline> {
        let key = (address(shader), features);
        if !self.meshes.contains_key(&key) {
            let compiled = self.compile_mesh(gpu, shader.map(Rc::as_ref), features);
            self.meshes.insert(key, (shader.map(Rc::downgrade), compiled));
        }
        problems
            .ok(self.meshes[&key].1.clone())
            .or_else(|| shader.and_then(|_| self.mesh(gpu, None, features, problems)))
    }

    fn compile_mesh(&self, gpu: &Gpu, shader: Option<&Shader>, features: u32) -> Result<RenderPipeline> {
        let has = |feature| features & feature != 0;
        let corner = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4];
        let influence = wgpu::vertex_attr_array![14 => Uint16x4, 15 => Float32x4];
        let buffers = [
            stream::<Instance>(VertexStepMode::Instance, &Instance::ATTRIBUTES),
            stream::<Vertex>(VertexStepMode::Vertex, &corner),
            stream::<Influence>(VertexStepMode::Vertex, &influence),
        ];
        let has_holes = has(feature::CUTOUT) || shader.is_some_and(|shader| shader.source.text.contains("discard"));
        let placing = if has(feature::SKINNED) { "rt_skinned" } else { "rt_rigid" };
        let (vertex, fragment) = if has(feature::DEPTH_ONLY) {
            (placing, has_holes.then_some("rt_cut_shadow"))
        } else if has(feature::FACETED) {
            ("rt_small_facet", Some("rt_fill_facet"))
        } else if has(feature::VERTEX_LIT) {
            ("rt_small", Some("rt_fill"))
        } else {
            (placing, Some("rt_shade"))
        };
        let scopes =
            [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation].map(|it| gpu.device.push_error_scope(it));
        let pipeline = self.compile(
            gpu,
            &Recipe {
                source: &mesh_shader(shader, features),
                layout: Some(&self.layout),
                vertex,
                fragment,
                buffers: &buffers[..if has(feature::SKINNED) { 3 } else { 2 }],
                primitive: wgpu::PrimitiveState {
                    front_face: if has(feature::MIRRORED) { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                    cull_mode: (!has(feature::TWO_SIDED | feature::UNCULLED)).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_test: CompareFunction::GreaterEqual,
                writes_depth: !has(feature::BLENDED),
                blends: has(feature::BLENDED),
                has_color: !has(feature::DEPTH_ONLY),
            },
        );
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        let Some(error) = errors.first() else { return Ok(pipeline) };
        let place = shader.map(|shader| Place::on_line(&shader.source, 1)).unwrap_or_default();
        Err(Diagnostic::new(format!("the GPU driver refused a shader: {error}")).at(&place))
    }

    /// Triangles lie behind everything, and lines in front.
    pub fn flat(&mut self, gpu: &Gpu, topology: PrimitiveTopology) -> RenderPipeline {
        if let Some(known) = self.flats.get(&topology) {
            return known.clone();
        }
        let is_line = topology == PrimitiveTopology::LineList;
        let pipeline = self.compile(
            gpu,
            &Recipe {
                source: include_str!("../../shaders/runtime/flat.wgsl"),
                layout: None,
                vertex: "place",
                fragment: Some("fill"),
                buffers: &[stream::<Point>(
                    VertexStepMode::Vertex,
                    &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4],
                )],
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_test: if is_line { CompareFunction::Always } else { CompareFunction::GreaterEqual },
                writes_depth: false,
                blends: is_line,
                has_color: true,
            },
        );
        self.flats.entry(topology).or_insert(pipeline).clone()
    }

    fn compile(&self, gpu: &Gpu, recipe: &Recipe) -> RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(recipe.source.into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let blend = recipe.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = [Some(wgpu::ColorTargetState { format: self.format, blend, write_mask: wgpu::ColorWrites::ALL })];
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: recipe.layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(recipe.vertex),
                compilation_options: Default::default(),
                buffers: recipe.buffers,
            },
            fragment: recipe.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: if recipe.has_color { &targets } else { &[] },
            }),
            primitive: recipe.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(recipe.writes_depth),
                depth_compare: Some(recipe.depth_test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if recipe.has_color { self.samples } else { 1 },
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}
