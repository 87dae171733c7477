//! Render targets that belong to no window: for screenshots, for tests, and for the overlay's viewport.

use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages};

use super::gpu::{Gpu, TextureShape, default_view};
use crate::base::{Diagnostic, Result};

const BYTES_PER_PIXEL: u32 = 4;

/// A texture to draw into.
pub struct Offscreen {
    pub view: wgpu::TextureView,
    /// In pixels.
    pub size: UVec2,
}

impl Offscreen {
    /// The format of the targets that `new` creates.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// Creates a target that `read` can turn into an image. It fails if the size is zero or past the device's limit.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.min_element() == 0 || size.max_element() > limit {
            let problem = Diagnostic::new(format!("cannot draw a picture of {} by {} pixels", size.x, size.y));
            return Err(problem.help(format!("each side runs from 1 to this GPU's limit of {limit}")));
        }
        Ok(Self::create(gpu, size, Self::FORMAT, TextureUsages::COPY_SRC))
    }

    /// Creates a target that can be sampled, to paint it onto another. It cannot be `read`.
    pub fn for_painting(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Self {
        Self::create(gpu, size, format, TextureUsages::TEXTURE_BINDING)
    }

    fn create(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat, usage: TextureUsages) -> Self {
        let shape = TextureShape::new(size.x, size.y);
        let texture = gpu.create_texture(shape, format, TextureUsages::RENDER_ATTACHMENT | usage);
        Self { view: default_view(&texture), size }
    }

    /// Waits for the work that has been submitted, and returns the picture.
    pub fn read(&self, gpu: &Gpu) -> Result<image::RgbaImage> {
        // wgpu copies only rows that are padded to its alignment.
        let row_bytes = self.size.x * BYTES_PER_PIXEL;
        let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.copy_to_buffer(gpu, padded_row_bytes);
        map_and_wait(gpu, &buffer)?;

        let bytes = buffer.get_mapped_range(..).map_err(read_error)?;
        let mut pixels = Vec::with_capacity(row_bytes as usize * self.size.y as usize);
        for padded_row in bytes.chunks_exact(padded_row_bytes as usize) {
            pixels.extend_from_slice(&padded_row[..row_bytes as usize]);
        }
        image::RgbaImage::from_raw(self.size.x, self.size.y, pixels).ok_or_else(|| read_error("it is cut short"))
    }

    /// Submits a copy of the picture into a new buffer that the CPU can map.
    fn copy_to_buffer(&self, gpu: &Gpu, bytes_per_row: u32) -> wgpu::Buffer {
        let buffer = gpu.create_buffer(u64::from(bytes_per_row) * u64::from(self.size.y), BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes_per_row), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };

        let texture = self.view.texture();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        gpu.queue.submit([encoder.finish()]);
        buffer
    }
}

/// Blocks until `buffer` is mapped for reading.
fn map_and_wait(gpu: &Gpu, buffer: &wgpu::Buffer) -> Result<()> {
    if gpu.is_lost() {
        return Err(read_error("the device was lost"));
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
        // The receiver is gone only if this function has already failed.
        let _ = sender.send(outcome);
    });
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(read_error)?;
    let outcome = receiver.recv().map_err(read_error)?;
    outcome.map_err(read_error)
}

fn read_error(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read the picture back from the GPU: {cause}"))
}
