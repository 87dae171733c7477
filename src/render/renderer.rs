//! The `Renderer`, which owns all that lasts from frame to frame and runs the stages of drawing in order.

use std::ops::Range;

use bytemuck::cast_slice;
use glam::UVec2;

use super::bindings::{Bindings, Viewpoint};
use super::camera::RenderCamera;
use super::collect::Collector;
use super::features::Features;
use super::flat::{self, FlatKind};
use super::gpu::Gpu;
use super::gpu_assets::GpuAssets;
use super::materials::{MaterialContext, MaterialTable};
use super::passes::{self, Attachments, FULL_DEPTH_RANGE, MeshPass, PreparedBatch};
use super::pipelines::{DEPTH_FORMAT, Pipelines};
use super::primitives::Primitives;
use super::problems::ProblemLog;
use super::queue::{Batch, DrawCall, DrawQueue};
use super::shadows::{self, Cascade};
use super::uniform::{self, SceneUniform};
use crate::assets::Assets;
use crate::base::Diagnostic;
use crate::frame::Frame;

/// Samples to a pixel when multisampling is on.
const MSAA_SAMPLES: u32 = 4;
/// The width and height of a shadow map, in texels.
const FINE_SHADOW_MAP_SIZE: u32 = 2048;
const COARSE_SHADOW_MAP_SIZE: u32 = 1024;

/// Draws frames into textures of one format.
pub struct Renderer {
    format: wgpu::TextureFormat,
    sample_count: u32,
    /// False on a software driver, which gets smaller shadow maps and takes fewer samples from them.
    has_fine_shadows: bool,
    /// Whether a flat-shaded triangle takes its colour from its first vertex. OpenGL takes the last.
    supports_flat_shading: bool,
    /// Created on the first frame, and again when the size of the picture changes.
    attachments: Option<Attachments>,
    pipelines: Pipelines,
    gpu_assets: GpuAssets,
    bindings: Bindings,
    instance_buffer: wgpu::Buffer,
    /// The vertices of the sky and of the overlay's lines.
    flat_vertex_buffer: wgpu::Buffer,
    primitives: Primitives,
    materials: MaterialTable,
    queue: DrawQueue,
    problems: ProblemLog,
    stats: Stats,
}

/// How a renderer smooths the edges of triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Antialiasing {
    Off,
    /// Multisampling. It counts as `Off` on a device that has none.
    Msaa,
}

/// How much work the last frame was. The shadow passes are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub draw_calls: usize,
    /// Meshes and particles in view.
    pub instances: usize,
    /// Meshes, textures and pipelines that are kept on the GPU.
    pub cached_resources: usize,
}

/// The draw calls of one frame, ready to be recorded.
struct FramePlan {
    opaque_calls: Vec<DrawCall>,
    /// The calls whose order matters: transparent things and sprites.
    sorted_calls: Vec<DrawCall>,
    /// Empty if there are no shadows.
    cascades: Vec<Cascade>,
    /// Indexed by `DrawCall::batch`. An entry is `None` if its pipeline could not be compiled.
    batches: Vec<Option<PreparedBatch>>,
}

/// The draw call of the sky, or of the overlay's lines. The `flat` module builds their vertices.
struct FlatDraw {
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
    vertices: Range<u32>,
}

impl Renderer {
    /// Creates a renderer for targets of `format`, which must have 8 bits to a channel and not be sRGB: the shaders
    /// encode that themselves.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, antialiasing: Antialiasing) -> Self {
        let uses_msaa =
            antialiasing == Antialiasing::Msaa && supports_msaa(gpu, format) && supports_msaa(gpu, DEPTH_FORMAT);
        let sample_count = if uses_msaa { MSAA_SAMPLES } else { 1 };
        Self {
            format,
            sample_count,
            has_fine_shadows: !gpu.is_software(),
            supports_flat_shading: gpu.adapter.get_info().backend != wgpu::Backend::Gl,
            attachments: None,
            pipelines: Pipelines::new(gpu, format, sample_count),
            gpu_assets: GpuAssets::default(),
            bindings: Bindings::new(gpu),
            instance_buffer: gpu.create_buffer(0, wgpu::BufferUsages::VERTEX),
            flat_vertex_buffer: gpu.create_buffer(0, wgpu::BufferUsages::VERTEX),
            primitives: Primitives::default(),
            materials: MaterialTable::default(),
            queue: DrawQueue::default(),
            problems: ProblemLog::default(),
            stats: Stats::default(),
        }
    }

    /// Records the commands that draw `frame` over the whole of `target`, whose `size` is in pixels.
    ///
    /// Submit the encoder before drawing again, as each frame reuses the same buffers.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        size: UVec2,
        frame: &Frame,
        assets: &Assets,
    ) {
        if size.min_element() == 0 {
            return;
        }
        self.problems.begin_frame();

        let camera = RenderCamera::new(&frame.view, size);
        let plan = self.plan_frame(gpu, frame, assets, &camera);
        self.draw_shadow_maps(gpu, encoder, &plan);
        self.draw_picture(gpu, encoder, target, frame, &camera, &plan);

        for error in gpu.take_errors() {
            self.problems.report(&error);
        }
        self.stats = self.count_work(&plan);
    }

    /// Returns what went wrong since the last call. A problem that lasts for many frames is returned once.
    pub fn take_problems(&mut self) -> Vec<Diagnostic> {
        self.problems.take()
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Overrides the quality of shadows that was chosen for the device.
    pub fn set_fine_shadows(&mut self, fine: bool) {
        self.has_fine_shadows = fine;
    }

    fn shadow_map_size(&self) -> u32 {
        if self.has_fine_shadows { FINE_SHADOW_MAP_SIZE } else { COARSE_SHADOW_MAP_SIZE }
    }

    /// Builds the frame's draw calls, and uploads all that they read.
    fn plan_frame(&mut self, gpu: &Gpu, frame: &Frame, assets: &Assets, camera: &RenderCamera) -> FramePlan {
        self.queue.clear();
        self.materials.clear();
        self.gpu_assets.evict_dropped();
        self.pipelines.evict_dropped();

        let shadow_sun = uniform::main_sun(frame).filter(|sun| sun.light.shadows && sun.light.intensity > 0.0);
        let mut collector = Collector {
            camera,
            context: MaterialContext { assets, problems: &mut self.problems, time: frame.time },
            primitives: &self.primitives,
            materials: &mut self.materials,
            queue: &mut self.queue,
            has_shadows: shadow_sun.is_some(),
            has_fog: frame.environment.fog.is_some(),
            supports_flat_shading: self.supports_flat_shading,
        };
        collector.collect(frame);
        let opaque_calls = self.queue.opaque_calls();
        let sorted_calls = self.queue.sorted_calls();

        let mut scene = SceneUniform::new(frame, camera);
        let mut scene_features = uniform::scene_features(frame);
        let mut cascades = Vec::new();
        let map_size = self.shadow_map_size();
        if let Some(sun) = shadow_sun
            && let to_sun = uniform::direction_to_sun(sun).into()
            && let Some(fitted) = shadows::fit_cascades(&mut self.queue, camera, to_sun, map_size)
        {
            scene.set_shadows(&fitted, map_size);
            scene_features |= Features::SHADOWS;
            scene_features.insert_if(self.has_fine_shadows, Features::FINE_SHADOWS);
            cascades = Vec::from(fitted);
        }

        if self.queue.has_overflowed {
            self.problems.report(&Diagnostic::new("the scene is past the limit of what one frame can draw").warning());
        }

        self.bindings.write_uniforms(gpu, &scene, &cascades, &self.materials.params);
        self.bindings.write_joints(gpu, &mut self.queue.joints);
        gpu.write_or_grow(&mut self.instance_buffer, cast_slice(&self.queue.ordered_instances));
        let batches = self.prepare_batches(gpu, camera, scene_features);
        FramePlan { opaque_calls, sorted_calls, cascades, batches }
    }

    /// Finds or creates the pipeline, buffers and textures of each batch in the queue.
    fn prepare_batches(
        &mut self,
        gpu: &Gpu,
        camera: &RenderCamera,
        scene_features: Features,
    ) -> Vec<Option<PreparedBatch>> {
        let layers = DepthLayers::new(&self.queue.batches, camera);
        let mut prepared = Vec::with_capacity(self.queue.batches.len());
        for batch in &self.queue.batches {
            let material = self.materials.shared(batch.state.material);
            let features = batch.state.features.with_scene(scene_features);
            let Some(pipeline) = self.pipelines.mesh(gpu, material.shader.as_ref(), features, &mut self.problems)
            else {
                prepared.push(None);
                continue;
            };
            prepared.push(Some(PreparedBatch {
                pipeline,
                mesh: self.gpu_assets.mesh(gpu, &batch.geometry),
                index_count: batch.geometry.indices.len() as u32,
                textures: self.gpu_assets.texture_group(gpu, &self.pipelines.textures_layout, &material.textures),
                params_index: material.params_index,
                depth_range: layers.depth_range(batch),
            }));
        }
        prepared
    }

    fn draw_shadow_maps(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, plan: &FramePlan) {
        let map_size = self.shadow_map_size();
        for (index, cascade) in plan.cascades.iter().enumerate() {
            let map = self.bindings.shadow_map_target(gpu, map_size, index);
            let meshes = self.mesh_pass(gpu, plan, Viewpoint::Cascade(index), UVec2::splat(map_size));
            let mut pass = passes::begin_shadow_pass(encoder, &map);
            meshes.draw(&mut pass, &cascade.calls);
        }
    }

    fn draw_picture(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        frame: &Frame,
        camera: &RenderCamera,
        plan: &FramePlan,
    ) {
        let size = camera.target_size;
        let sky = flat::visible_sky(&frame.environment);

        // The sky and the lines share one vertex buffer.
        let mut vertices = Vec::new();
        flat::add_sky(&mut vertices, &sky, camera);
        let sky_end = vertices.len() as u32;
        flat::add_lines(&mut vertices, &frame.lines, camera);
        gpu.write_or_grow(&mut self.flat_vertex_buffer, cast_slice(&vertices));
        let sky_draw = self.flat_draw(gpu, FlatKind::Sky, 0..sky_end);
        let lines_draw = self.flat_draw(gpu, FlatKind::Lines, sky_end..vertices.len() as u32);

        let mut pass = self.attachments(gpu, size).begin_pass(encoder, target, sky.ground);
        let meshes = self.mesh_pass(gpu, plan, Viewpoint::Camera, size);

        // The sky follows the opaque meshes, so that it fills only the pixels that they leave.
        meshes.draw(&mut pass, &plan.opaque_calls);
        if let Some(sky_draw) = sky_draw {
            sky_draw.record(&mut pass, size);
        }
        meshes.draw(&mut pass, &plan.sorted_calls);
        if let Some(lines_draw) = lines_draw {
            lines_draw.record(&mut pass, size);
        }
    }

    /// Returns the attachments for a picture of this size, replacing those of any other size.
    fn attachments(&mut self, gpu: &Gpu, size: UVec2) -> &Attachments {
        if self.attachments.as_ref().is_some_and(|attachments| attachments.size != size) {
            self.attachments = None;
        }
        self.attachments.get_or_insert_with(|| Attachments::new(gpu, size, self.format, self.sample_count))
    }

    fn mesh_pass<'a>(&'a mut self, gpu: &Gpu, plan: &'a FramePlan, viewpoint: Viewpoint, size: UVec2) -> MeshPass<'a> {
        let scene_group = self.bindings.scene_group(gpu, &self.pipelines.scene_layout, viewpoint);
        MeshPass { batches: &plan.batches, instance_buffer: &self.instance_buffer, scene_group, viewpoint, size }
    }

    /// Returns the call that draws a range of the flat vertex buffer, or `None` if the range is empty.
    fn flat_draw(&mut self, gpu: &Gpu, kind: FlatKind, vertices: Range<u32>) -> Option<FlatDraw> {
        if vertices.is_empty() {
            return None;
        }
        Some(FlatDraw { pipeline: self.pipelines.flat(gpu, kind), buffer: self.flat_vertex_buffer.clone(), vertices })
    }

    fn count_work(&self, plan: &FramePlan) -> Stats {
        let calls = plan.opaque_calls.iter().chain(&plan.sorted_calls);
        Stats {
            draw_calls: plan.opaque_calls.len() + plan.sorted_calls.len(),
            instances: calls.map(|call| call.instances.len()).sum(),
            cached_resources: self.gpu_assets.len() + self.pipelines.len(),
        }
    }
}

fn supports_msaa(gpu: &Gpu, format: wgpu::TextureFormat) -> bool {
    gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(MSAA_SAMPLES)
}

impl FlatDraw {
    fn record(self, pass: &mut wgpu::RenderPass, target_size: UVec2) {
        passes::set_viewport(pass, target_size, &FULL_DEPTH_RANGE);
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(self.vertices, 0..1);
    }
}

/// Divides the depth buffer's range among the `order`s of a frame's materials.
///
/// Under an orthographic camera each order gets its own slice of the range. A higher order then covers a lower one,
/// whichever is nearer to the camera.
struct DepthLayers {
    is_orthographic: bool,
    /// The orders in use, ascending and without repeats.
    orders: Vec<i32>,
}

impl DepthLayers {
    fn new(batches: &[Batch], camera: &RenderCamera) -> Self {
        let mut layers = Self { is_orthographic: camera.is_orthographic, orders: Vec::new() };
        for batch in batches {
            if layers.applies_to(batch) {
                layers.orders.push(batch.state.order);
            }
        }
        layers.orders.sort_unstable();
        layers.orders.dedup();
        layers
    }

    fn applies_to(&self, batch: &Batch) -> bool {
        self.is_orthographic && !batch.state.features.has(Features::DEPTH_ONLY)
    }

    fn depth_range(&self, batch: &Batch) -> Range<f32> {
        if !self.applies_to(batch) {
            return FULL_DEPTH_RANGE;
        }
        let layer = self.orders.partition_point(|order| *order < batch.state.order) as f32;
        let count = self.orders.len() as f32;
        layer / count..(layer + 1.0) / count
    }
}
