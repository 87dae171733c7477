use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use wgpu::wgt::WgpuHasDisplayHandle;

use crate::base::{Diagnostic, Result, limits};

/// An open graphics device. It can be made on any thread.
#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    errors: Arc<Mutex<Vec<String>>>,
    lost: Arc<AtomicBool>,
}

const REMEDY: &str = if cfg!(target_os = "linux") {
    "install your graphics card's Vulkan driver, or the software one: `sudo apt install mesa-vulkan-drivers libvulkan1`"
} else {
    "install or update your graphics card's driver"
};

impl Gpu {
    /// Loads the drivers. OpenGL is slow to start, so it is tried only if there is nothing else; to show a window it
    /// needs the `display`, such as winit's `OwnedDisplayHandle`. `WGPU_BACKEND` overrides the choice.
    pub fn instance(display: Option<Box<dyn WgpuHasDisplayHandle>>) -> wgpu::Instance {
        let open = |backends, display| {
            let (flags, defaults) =
                (wgpu::InstanceFlags::empty(), wgpu::InstanceDescriptor::new_without_display_handle());
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, display, ..defaults }.with_env())
        };
        if wgpu::Backends::from_env().is_none() {
            let primary = open(wgpu::Backends::PRIMARY, None);
            if !pollster::block_on(primary.enumerate_adapters(wgpu::Backends::PRIMARY)).is_empty() {
                return primary;
            }
        }
        open(wgpu::Backends::GL, display)
    }

    /// A device for drawing with no window.
    pub fn headless() -> Result<Self> {
        Self::new(Self::instance(None), None)
    }

    pub fn new(instance: wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        }));
        let adapter = adapter.map_err(|_| Diagnostic::new("there is no GPU driver to draw with").help(REMEDY))?;
        Self::on_adapter(instance, adapter)
    }

    pub fn on_adapter(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        let wanted = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(|cause| {
            Diagnostic::new(format!("the GPU driver for {} did not start: {cause}", adapter.get_info().name))
                .help(REMEDY)
        })?;
        let errors = Arc::new(Mutex::new(Vec::new()));
        let noted = errors.clone();
        let note = move |message: String| {
            if let Ok(mut errors) = noted.lock()
                && errors.len() < limits::PROBLEMS
            {
                errors.push(message);
            }
        };
        let lost = Arc::new(AtomicBool::new(false));
        let (note_loss, flag) = (note.clone(), lost.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| note(error.to_string())));
        device.set_device_lost_callback(move |_, cause| {
            flag.store(true, Ordering::Relaxed);
            note_loss(format!("the device was lost. {cause}"));
        });
        Ok(Self { instance, adapter, device, queue, errors, lost })
    }

    /// As after a driver's reset or update. Some of wgpu's calls panic on such a device, and so does egui's painter.
    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Whether the processor does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// What wgpu would otherwise have panicked on.
    pub(super) fn take_errors(&self) -> Vec<Diagnostic> {
        let errors = self.errors.lock().map(|mut errors| std::mem::take(&mut *errors)).unwrap_or_default();
        errors.into_iter().map(|error| Diagnostic::new(format!("the GPU reported an error: {error}"))).collect()
    }

    pub(super) fn texture(
        &self,
        shape: Shape,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        let Shape { width, height, layers, levels, samples } = shape;
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: levels,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Fills whole rows of one level of a texture, from the top.
    pub(super) fn write_rows(&self, texture: &wgpu::Texture, level: u32, rows: u32, bytes: &[u8]) {
        let width = (texture.width() >> level).max(1);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / rows), ..Default::default() },
            wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
        );
    }

    pub(super) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Writes to a buffer, first replacing it if it is too small. Returns whether it was replaced.
    pub(super) fn refill(&self, buffer: &mut wgpu::Buffer, bytes: &[u8]) -> bool {
        let grows = buffer.size() < bytes.len() as u64;
        if grows {
            let size = (bytes.len() as u64).next_power_of_two().min(self.device.limits().max_buffer_size);
            *buffer = self.buffer(size, buffer.usage());
        }
        if !bytes.is_empty() {
            self.queue.write_buffer(buffer, 0, bytes);
        }
        grows
    }

    /// Resources are bound in order, from 0.
    pub(super) fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries: Vec<_> = entries.collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// The size of a texture.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub width: u32,
    pub height: u32,
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
}

impl Shape {
    pub fn flat(width: u32, height: u32) -> Self {
        Self { width, height, layers: 1, levels: 1, samples: 1 }
    }
}

pub(super) fn whole(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}
