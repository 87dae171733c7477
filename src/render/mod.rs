//! Turns a `Frame` into pixels, in one pass after the shadow maps.
//!
//! `collect` culls the frame into a `queue` of instanced draw calls without touching the GPU. `uploads` and `pipelines`
//! then make whatever those calls need for the first time, and `passes` records them.

mod bindings;
mod collect;
mod eye;
mod flat;
mod gpu;
mod instance;
mod mips;
mod offscreen;
mod passes;
mod pipelines;
mod primitives;
mod problems;
mod queue;
mod shadows;
mod style;
mod uniform;
mod uploads;

use bindings::Bindings;
use bytemuck::cast_slice;
use collect::Collector;
use eye::Eye;
use glam::UVec2;
pub use gpu::Gpu;
pub use offscreen::Offscreen;
use passes::{Pass, Ready, Targets};
use pipelines::{DEPTH_FORMAT, Pipelines, feature};
use primitives::Primitives;
use problems::Reported;
use queue::{Batch, Call, Queue};
use shadows::Cascade;
use style::{Context, Styles};
use uniform::Uniform;
use uploads::Uploads;
use wgpu::PrimitiveTopology;

use crate::assets::Assets;
use crate::base::Diagnostic;
use crate::frame::Frame;

pub struct Renderer {
    format: wgpu::TextureFormat,
    samples: u32,
    /// A software driver gets smaller maps and fewer taps, which are as soft but coarser.
    has_fine_shadows: bool,
    has_facets: bool,
    targets: Option<Targets>,
    pipelines: Pipelines,
    uploads: Uploads,
    bindings: Bindings,
    instances: wgpu::Buffer,
    points: wgpu::Buffer,
    primitives: Primitives,
    styles: Styles,
    queue: Queue,
    problems: Reported,
    stats: Stats,
}

/// What the last frame took. Shadows are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub draw_calls: usize,
    /// Meshes and particles in view.
    pub instances: usize,
    /// Meshes, textures and pipelines that are kept on the GPU.
    pub kept: usize,
}

/// The draw calls of one frame.
struct Plan {
    solid: Vec<Call>,
    sorted: Vec<Call>,
    /// Empty if there are no shadows.
    cascades: Vec<Cascade>,
    batches: Vec<Option<Ready>>,
}

impl Renderer {
    /// `format` has 8 bits to a channel and is not sRGB: the shaders encode that themselves.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, msaa: bool) -> Self {
        let can_sample = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let samples = if msaa && can_sample(format) && can_sample(DEPTH_FORMAT) { 4 } else { 1 };
        Self {
            format,
            samples,
            has_fine_shadows: !gpu.is_software(),
            has_facets: gpu.adapter.get_info().backend != wgpu::Backend::Gl,
            targets: None,
            pipelines: Pipelines::new(gpu, format, samples),
            uploads: Uploads::default(),
            bindings: Bindings::new(gpu),
            instances: gpu.buffer(0, wgpu::BufferUsages::VERTEX),
            points: gpu.buffer(0, wgpu::BufferUsages::VERTEX),
            primitives: Primitives::default(),
            styles: Styles::default(),
            queue: Queue::default(),
            problems: Reported::default(),
            stats: Stats::default(),
        }
    }

    /// Covers the whole target. Submit the encoder before drawing again, as each frame reuses the same buffers.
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
        let eye = Eye::new(&frame.view, size);
        let plan = self.plan(gpu, frame, assets, &eye);
        for (index, cascade) in plan.cascades.iter().enumerate() {
            let side = self.shadow_side();
            let map = self.bindings.shadow_target(gpu, side, index);
            let shared = self.pass(gpu, &plan, index + 1, UVec2::splat(side));
            shared.draw(&mut passes::begin_shadows(encoder, &map), &cascade.calls);
        }
        self.draw_picture(gpu, encoder, target, frame, &eye, &plan);
        gpu.take_errors().iter().for_each(|error| self.problems.note(error));
        let calls = || plan.solid.iter().chain(&plan.sorted);
        self.stats = Stats {
            draw_calls: calls().count(),
            instances: calls().map(|call| call.instances.len()).sum(),
            kept: self.uploads.len() + self.pipelines.len(),
        };
    }

    /// What went wrong since the last call. A problem that lasts is given once.
    pub fn take_problems(&mut self) -> Vec<Diagnostic> {
        self.problems.take()
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Overrides the choice that was made for the device.
    pub fn set_fine_shadows(&mut self, fine: bool) {
        self.has_fine_shadows = fine;
    }

    fn shadow_side(&self) -> u32 {
        if self.has_fine_shadows { 2048 } else { 1024 }
    }

    fn plan(&mut self, gpu: &Gpu, frame: &Frame, assets: &Assets, eye: &Eye) -> Plan {
        self.queue.clear();
        self.styles.clear();
        self.uploads.sweep();
        self.pipelines.sweep();
        let sun = uniform::main_sun(frame).filter(|sun| sun.light.shadows && sun.light.intensity > 0.0);
        let mut collector = Collector {
            eye,
            context: Context { assets, problems: &mut self.problems, time: frame.time },
            primitives: &self.primitives,
            styles: &mut self.styles,
            queue: &mut self.queue,
            has_shadows: sun.is_some(),
            has_facets: self.has_facets,
            has_fog: frame.environment.fog.is_some(),
        };
        collector.collect(frame);
        let (solid, sorted, side) = (self.queue.solid_calls(), self.queue.sorted_calls(), self.shadow_side());
        let cascades = sun.and_then(|sun| shadows::cascades(&mut self.queue, eye, uniform::way_to(sun).into(), side));
        let (mut scene, mut features) = (Uniform::new(frame, eye), uniform::features(frame));
        if let Some(cascades) = &cascades {
            scene.set_shadows(cascades, side);
            features |= feature::SHADOWS | feature::when(self.has_fine_shadows, feature::FINE_SHADOWS);
        }
        if self.queue.is_overfull {
            self.problems.note(&Diagnostic::new("the scene is past the limit of what one frame can draw").warning());
        }
        let cascades = cascades.map(Vec::from).unwrap_or_default();
        self.bindings.write_uniforms(gpu, &scene, &cascades, &self.styles.params);
        self.bindings.write_joints(gpu, &mut self.queue.joints);
        gpu.refill(&mut self.instances, cast_slice(&self.queue.upload));
        Plan { solid, sorted, cascades, batches: self.ready_batches(gpu, eye, features) }
    }

    fn ready_batches(&mut self, gpu: &Gpu, eye: &Eye, scene_features: u32) -> Vec<Option<Ready>> {
        let is_layered = |batch: &Batch| eye.is_orthographic && batch.state.features & feature::DEPTH_ONLY == 0;
        let mut orders: Vec<i32> =
            self.queue.batches.iter().filter(|it| is_layered(it)).map(|it| it.state.order).collect();
        orders.sort_unstable();
        orders.dedup();
        let ready = |batch: &Batch| {
            let (look, own) = (&self.styles.looks[batch.state.look as usize], batch.state.features);
            let features = own | feature::taken_from_scene(own, scene_features);
            let (layer, layers) =
                (orders.partition_point(|order| *order < batch.state.order) as f32, orders.len() as f32);
            Some(Ready {
                pipeline: self.pipelines.mesh(gpu, look.shader.as_ref(), features, &mut self.problems)?,
                mesh: self.uploads.mesh(gpu, &batch.geometry),
                index_count: batch.geometry.indices.len() as u32,
                maps: self.uploads.maps(gpu, &self.pipelines.maps_layout, &look.maps),
                params: look.params,
                layer: if is_layered(batch) { layer / layers..(layer + 1.0) / layers } else { 0.0..1.0 },
            })
        };
        self.queue.batches.iter().map(ready).collect()
    }

    fn pass<'a>(&'a mut self, gpu: &Gpu, plan: &'a Plan, view: usize, size: UVec2) -> Pass<'a> {
        let scene = self.bindings.group(gpu, &self.pipelines.scene_layout, view);
        Pass { batches: &plan.batches, instances: &self.instances, scene, view, size }
    }

    fn draw_picture(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        frame: &Frame,
        eye: &Eye,
        plan: &Plan,
    ) {
        let (size, mut points) = (eye.size, Vec::new());
        let sky = flat::backdrop(&frame.environment);
        flat::add_sky(&mut points, &sky, eye);
        let sky_end = points.len() as u32;
        flat::add_lines(&mut points, &frame.lines, eye);
        gpu.refill(&mut self.points, cast_slice(&points));
        let flats = [
            (PrimitiveTopology::TriangleList, 0..sky_end),
            (PrimitiveTopology::LineList, sky_end..points.len() as u32),
        ];
        let flats =
            flats.map(|(topology, range)| (!range.is_empty()).then(|| (self.pipelines.flat(gpu, topology), range)));
        self.targets.take_if(|targets| targets.size != size);
        let targets = self.targets.get_or_insert_with(|| Targets::new(gpu, size, self.format, self.samples));
        let mut pass = targets.begin(encoder, target, sky.ground);
        let points = self.points.clone();
        let shared = self.pass(gpu, plan, 0, size);
        // The sky fills what the solids leave, and the lines come last.
        for (calls, flat) in [&plan.solid, &plan.sorted].into_iter().zip(flats) {
            shared.draw(&mut pass, calls);
            if let Some((pipeline, range)) = flat {
                shared.set_layer(&mut pass, &(0.0..1.0));
                pass.set_pipeline(&pipeline);
                pass.set_vertex_buffer(0, points.slice(..));
                pass.draw(range, 0..1);
            }
        }
    }
}
