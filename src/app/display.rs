//! Connects a window to a GPU. This is the real `Surface` that a `Swapchain` takes its images from.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, PresentMode, SurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::swapchain::{AcquireError, Acquired, Surface};
use crate::base::{Diagnostic, Result};
use crate::render::Gpu;

/// A window's surface, and the GPU that draws into it.
pub struct Display {
    pub gpu: Gpu,
    /// The format of the views to draw into, which is never sRGB. The surface's own may be its sRGB counterpart.
    pub format: TextureFormat,
    window: Arc<Window>,
    /// This is `None` if the surface was lost or could not be configured.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    /// The connection to the window system, which is needed to open another GPU.
    handle: OwnedDisplayHandle,
}

impl Display {
    /// Sets up drawing into `window`. `early_gpu` is a GPU that was opened before there was a window, to save time. If
    /// it cannot draw into this window, another is opened.
    pub fn new(
        window: Arc<Window>,
        early_gpu: Option<Gpu>,
        handle: OwnedDisplayHandle,
        present_mode: PresentMode,
    ) -> Result<Self> {
        let (gpu, surface) = match early_gpu.and_then(|gpu| attach_gpu(gpu, &window)) {
            Some(attached) => attached,
            None => open_gpu(&window, &handle)?,
        };

        // The real size is set by `configure`.
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unusable_driver)?;
        let supported_formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = choose_format(&supported_formats).ok_or_else(unusable_driver)?;
        let format = config.format.remove_srgb_suffix();
        config.view_formats = if format == config.format { Vec::new() } else { vec![format] };
        config.present_mode = present_mode;

        Ok(Self { gpu, format, window, surface: Some(surface), config, handle })
    }

    /// Returns a display for the same window on a new GPU device. `self` drops its surface first, because a window can
    /// have only one.
    pub fn reopen(&mut self) -> Result<Self> {
        self.surface = None;
        Self::new(self.window.clone(), None, self.handle.clone(), self.config.present_mode)
    }
}

/// Returns `gpu` with a surface for the window, if it can draw into it.
fn attach_gpu(gpu: Gpu, window: &Arc<Window>) -> Option<(Gpu, wgpu::Surface<'static>)> {
    // OpenGL can draw into a window only if it was opened with the window system's handle.
    if gpu.adapter.get_info().backend == wgpu::Backend::Gl {
        return None;
    }
    let surface = gpu.instance.create_surface(window.clone()).ok()?;
    gpu.adapter.is_surface_supported(&surface).then_some((gpu, surface))
}

/// Opens a GPU that can draw into the window, and returns it with the window's surface.
fn open_gpu(window: &Arc<Window>, handle: &OwnedDisplayHandle) -> Result<(Gpu, wgpu::Surface<'static>)> {
    let instance = Gpu::instance(Some(Box::new(handle.clone())));
    let surface = instance.create_surface(window.clone()).ok();
    // If there is no GPU at all, that error says more than the lack of a surface does, so it comes first.
    let gpu = Gpu::new(instance, surface.as_ref())?;
    let surface = surface.ok_or_else(unusable_driver)?;
    Ok((gpu, surface))
}

/// Picks the first format with 8 bits a channel. One that is not sRGB is preferred, as it needs no second view format.
fn choose_format(supported: &[TextureFormat]) -> Option<TextureFormat> {
    const USABLE: [TextureFormat; 2] = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];
    let plain = supported.iter().find(|format| USABLE.contains(format));
    let srgb = supported.iter().find(|format| USABLE.contains(&format.remove_srgb_suffix()));
    plain.or(srgb).copied()
}

fn unusable_driver() -> Diagnostic {
    Diagnostic::new("the GPU driver cannot draw into a window").help("update the driver")
}

impl Surface for Display {
    type Image = SurfaceTexture;

    fn configure(&mut self, [width, height]: [u32; 2]) {
        let max_side = self.gpu.device.limits().max_texture_dimension_2d;
        self.config.width = width.min(max_side);
        self.config.height = height.min(max_side);

        let error_scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        if let Some(surface) = &self.surface {
            surface.configure(&self.gpu.device, &self.config);
        }
        let error = pollster::block_on(error_scope.pop());

        // wgpu panics when asked for an image of a surface that it could not configure.
        if error.is_some() || self.gpu.is_lost() {
            self.surface = None;
        }
    }

    fn recreate(&mut self) {
        // A window has one surface at a time, so the old one is dropped first.
        self.surface = None;
        self.surface = self.gpu.instance.create_surface(self.window.clone()).ok();
    }

    fn acquire(&mut self) -> Result<Acquired<SurfaceTexture>, AcquireError> {
        let Some(surface) = &self.surface else { return Err(AcquireError::Lost) };
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) => Ok(Acquired::Optimal(image)),
            CurrentSurfaceTexture::Suboptimal(image) => Ok(Acquired::Suboptimal(image)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Err(AcquireError::Busy),
            CurrentSurfaceTexture::Outdated => Err(AcquireError::Outdated),
            _ => Err(AcquireError::Lost),
        }
    }
}
