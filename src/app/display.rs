//! A window's surface on the GPU.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, PresentMode, SurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::swapchain::{Refusal, Surface};
use crate::base::{Diagnostic, Result};
use crate::render::Gpu;

pub struct Display {
    pub gpu: Gpu,
    /// What is drawn into. The surface's own format may be its sRGB twin.
    pub format: TextureFormat,
    window: Arc<Window>,
    /// None if it was lost or could not be set up.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    handle: OwnedDisplayHandle,
}

impl Display {
    /// `early` was opened before there was a window, and is used if it can draw into this one.
    pub fn new(window: Arc<Window>, early: Option<Gpu>, handle: OwnedDisplayHandle, vsync: bool) -> Result<Self> {
        let early = early.filter(|gpu| gpu.adapter.get_info().backend != wgpu::Backend::Gl).and_then(|gpu| {
            let surface = gpu.instance.create_surface(window.clone()).ok()?;
            gpu.adapter.is_surface_supported(&surface).then_some((gpu, Some(surface)))
        });
        let (gpu, surface) = match early {
            Some(both) => both,
            None => {
                let instance = Gpu::instance(Some(Box::new(handle.clone())));
                let surface = instance.create_surface(window.clone()).ok();
                (Gpu::new(instance, surface.as_ref())?, surface)
            }
        };
        let unusable = || Diagnostic::new("the GPU driver cannot draw into a window").help("update the driver");
        let surface = surface.ok_or_else(unusable)?;
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unusable)?;
        let is_plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        let formats = surface.get_capabilities(&gpu.adapter).formats.into_iter();
        let usable = formats.filter(|format| is_plain(&format.remove_srgb_suffix()));
        config.format = usable.min_by_key(|format| !is_plain(format)).ok_or_else(unusable)?;
        let format = config.format.remove_srgb_suffix();
        config.view_formats = Vec::from_iter((format != config.format).then_some(format));
        config.present_mode = if vsync { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        Ok(Self { gpu, format, window, surface: Some(surface), config, handle })
    }

    /// The same window on a new device.
    pub fn reopen(&mut self) -> Result<Self> {
        self.surface = None;
        let has_vsync = self.config.present_mode == PresentMode::Fifo;
        Self::new(self.window.clone(), None, self.handle.clone(), has_vsync)
    }
}

impl Surface for Display {
    type Image = SurfaceTexture;

    fn configure(&mut self, size: [u32; 2]) {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        [self.config.width, self.config.height] = size.map(|side| side.min(limit));
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        self.surface.iter().for_each(|surface| surface.configure(&self.gpu.device, &self.config));
        // wgpu panics when asked for an image of a surface that it could not set up.
        if pollster::block_on(scope.pop()).is_some() || self.gpu.is_lost() {
            self.surface = None;
        }
    }

    fn recreate(&mut self) {
        // A window has one surface at a time.
        self.surface = None;
        self.surface = self.gpu.instance.create_surface(self.window.clone()).ok();
    }

    fn acquire(&mut self) -> Result<(SurfaceTexture, bool), Refusal> {
        match self.surface.as_ref().ok_or(Refusal::Lost)?.get_current_texture() {
            CurrentSurfaceTexture::Success(image) => Ok((image, true)),
            CurrentSurfaceTexture::Suboptimal(image) => Ok((image, false)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Err(Refusal::Busy),
            CurrentSurfaceTexture::Outdated => Err(Refusal::Outdated),
            _ => Err(Refusal::Lost),
        }
    }
}
