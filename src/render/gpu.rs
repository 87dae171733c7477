//! Opens a graphics device, catches its errors, and wraps the wgpu calls that the renderer makes often.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use wgpu::wgt::WgpuHasDisplayHandle;

use crate::base::{Diagnostic, Result, limits};

/// What to tell a user whose GPU driver is missing or does not start.
const DRIVER_HELP: &str = if cfg!(target_os = "linux") {
    "install your graphics card's Vulkan driver, or the software one: `sudo apt install mesa-vulkan-drivers libvulkan1`"
} else {
    "install or update your graphics card's driver"
};

/// An open graphics device. It can be created on any thread, and its clones share the device.
#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    status: Arc<DeviceStatus>,
}

/// What wgpu's callbacks have reported. They may run on any thread.
#[derive(Default)]
struct DeviceStatus {
    errors: Mutex<Vec<String>>,
    is_lost: AtomicBool,
}

impl DeviceStatus {
    /// Installs callbacks on `device` that record its errors. Without them, wgpu would panic on the first.
    fn watch(device: &wgpu::Device) -> Arc<Self> {
        let status = Arc::new(Self::default());

        let on_error = status.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error.add_error(error.to_string())));

        let on_loss = status.clone();
        device.set_device_lost_callback(move |_, cause| {
            on_loss.is_lost.store(true, Ordering::Relaxed);
            on_loss.add_error(format!("the device was lost. {cause}"));
        });
        status
    }

    fn add_error(&self, message: String) {
        if let Ok(mut errors) = self.errors.lock()
            && errors.len() < limits::PROBLEMS
        {
            errors.push(message);
        }
    }
}

impl Gpu {
    /// Loads the drivers. The environment variable `WGPU_BACKEND` overrides the choice of backend.
    ///
    /// OpenGL is slow to start, so it is tried only if there is nothing else. To show a window, it needs `display`,
    /// such as winit's `OwnedDisplayHandle`.
    pub fn instance(display: Option<Box<dyn WgpuHasDisplayHandle>>) -> wgpu::Instance {
        if wgpu::Backends::from_env().is_none() {
            let primary = create_instance(wgpu::Backends::PRIMARY, None);
            let adapters = pollster::block_on(primary.enumerate_adapters(wgpu::Backends::PRIMARY));
            if !adapters.is_empty() {
                return primary;
            }
        }
        create_instance(wgpu::Backends::GL, display)
    }

    /// Opens a device for drawing with no window.
    pub fn headless() -> Result<Self> {
        Self::new(Self::instance(None), None)
    }

    /// Opens the fastest device, among those that can present to `surface` if one is given.
    pub fn new(instance: wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let Ok(adapter) = pollster::block_on(instance.request_adapter(&options)) else {
            return Err(Diagnostic::new("there is no GPU driver to draw with").help(DRIVER_HELP));
        };
        Self::on_adapter(instance, adapter)
    }

    /// Opens a device on an adapter that the caller has chosen.
    pub fn on_adapter(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| {
            let name = adapter.get_info().name;
            Diagnostic::new(format!("the GPU driver for {name} did not start: {cause}")).help(DRIVER_HELP)
        })?;
        let status = DeviceStatus::watch(&device);
        Ok(Self { instance, adapter, device, queue, status })
    }

    /// Returns whether the device is gone, as after a driver's reset or update. Some of wgpu's calls panic on a lost
    /// device, and so does egui's painter.
    pub fn is_lost(&self) -> bool {
        self.status.is_lost.load(Ordering::Relaxed)
    }

    /// Returns whether the driver draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the errors that wgpu has reported since the last call.
    pub(super) fn take_errors(&self) -> Vec<Diagnostic> {
        let Ok(mut errors) = self.status.errors.lock() else { return Vec::new() };
        errors.drain(..).map(|error| Diagnostic::new(format!("the GPU reported an error: {error}"))).collect()
    }

    pub(super) fn create_texture(
        &self,
        shape: TextureShape,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: shape.width, height: shape.height, depth_or_array_layers: shape.layers },
            mip_level_count: shape.mip_levels,
            sample_count: shape.sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Fills the top `rows` rows of one mip level of a texture. `bytes` holds whole rows, with no padding.
    pub(super) fn write_rows(&self, texture: &wgpu::Texture, mip_level: u32, rows: u32, bytes: &[u8]) {
        let width = (texture.width() >> mip_level).max(1);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / rows), ..Default::default() },
            wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
        );
    }

    /// Creates a buffer of `size` bytes with this `usage`, and with `COPY_DST` so that it can be written to.
    pub(super) fn create_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Writes `bytes` to the start of a buffer, first replacing it if it is too small. Returns whether it was replaced.
    pub(super) fn write_or_grow(&self, buffer: &mut wgpu::Buffer, bytes: &[u8]) -> bool {
        let needed = bytes.len() as u64;
        let must_grow = buffer.size() < needed;
        if must_grow {
            let size = needed.next_power_of_two().min(self.device.limits().max_buffer_size);
            *buffer = self.create_buffer(size, buffer.usage());
        }
        if !bytes.is_empty() {
            self.queue.write_buffer(buffer, 0, bytes);
        }
        must_grow
    }

    /// Creates a bind group whose bindings are `resources`, numbered in order from 0.
    pub(super) fn create_bind_group<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

fn create_instance(backends: wgpu::Backends, display: Option<Box<dyn WgpuHasDisplayHandle>>) -> wgpu::Instance {
    let descriptor = wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        display,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    wgpu::Instance::new(descriptor.with_env())
}

/// The dimensions of a 2D texture.
#[derive(Clone, Copy)]
pub(super) struct TextureShape {
    pub width: u32,
    pub height: u32,
    pub layers: u32,
    pub mip_levels: u32,
    pub sample_count: u32,
}

impl TextureShape {
    /// Returns the shape of a texture with one layer, one mip level and one sample to a pixel.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, layers: 1, mip_levels: 1, sample_count: 1 }
    }
}

/// Creates a view of every layer and mip level of a texture.
pub(super) fn default_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}
