use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages};

use super::gpu::{Gpu, Shape, whole};
use crate::base::{Diagnostic, Result};

/// A target with no window, which reads back as an image.
pub struct Offscreen {
    pub view: wgpu::TextureView,
    pub size: UVec2,
}

impl Offscreen {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.min_element() == 0 || size.max_element() > limit {
            let problem = Diagnostic::new(format!("cannot draw a picture of {} by {} pixels", size.x, size.y));
            return Err(problem.help(format!("each side runs from 1 to this GPU's limit of {limit}")));
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        Ok(Self { view: whole(&gpu.texture(Shape::flat(size.x, size.y), Self::FORMAT, usage)), size })
    }

    /// A target that can be painted onto another.
    pub fn for_painting(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        Self { view: whole(&gpu.texture(Shape::flat(size.x, size.y), format, usage)), size }
    }

    /// Waits for what has been submitted, and returns the picture.
    pub fn read(&self, gpu: &Gpu) -> Result<image::RgbaImage> {
        fn failed(cause: impl std::fmt::Display) -> Diagnostic {
            Diagnostic::new(format!("cannot read the picture back from the GPU: {cause}"))
        }
        let (texture, row) = (self.view.texture(), self.size.x * 4);
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer(u64::from(stride) * u64::from(self.size.y), BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), into, texture.size());
        gpu.queue.submit([encoder.finish()]);
        if gpu.is_lost() {
            return Err(failed("the device was lost"));
        }
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        mapped.recv().map_err(failed)?.map_err(failed)?;
        let bytes = buffer.get_mapped_range(..).map_err(failed)?;
        let rows: Vec<&[u8]> = bytes.chunks_exact(stride as usize).map(|padded| &padded[..row as usize]).collect();
        image::RgbaImage::from_raw(self.size.x, self.size.y, rows.concat()).ok_or_else(|| failed("it is cut short"))
    }
}
