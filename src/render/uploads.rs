//! The GPU's copies of meshes and images. Each goes when its asset does, so reloads leave nothing behind.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::gpu::{Gpu, Shape, whole};
use super::mips::{self, Content};
use super::style::{Maps, MapsKey, address};
use crate::assets::{Alpha, Geometry, Image, Sampling, Wrap};

#[derive(Clone)]
pub(super) struct MeshBuffers {
    pub vertices: wgpu::Buffer,
    pub influences: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
}

/// Keyed by address. The weak handle beside each keeps that address from being used again.
pub(super) struct Uploads {
    meshes: FxHashMap<usize, (Weak<Geometry>, MeshBuffers)>,
    textures: FxHashMap<(usize, Content), (Weak<Image>, wgpu::TextureView)>,
    groups: FxHashMap<MapsKey, (Vec<Weak<Image>>, wgpu::BindGroup)>,
    samplers: FxHashMap<Sampling, wgpu::Sampler>,
    /// Stands in for a texture that a material lacks.
    white: Rc<Image>,
}

impl Default for Uploads {
    fn default() -> Self {
        Self {
            meshes: FxHashMap::default(),
            textures: FxHashMap::default(),
            groups: FxHashMap::default(),
            samplers: FxHashMap::default(),
            white: Rc::new(Image::new(1, 1, vec![255; 4])),
        }
    }
}

impl Uploads {
    pub fn sweep(&mut self) {
        self.meshes.retain(|_, (geometry, _)| geometry.strong_count() > 0);
        self.textures.retain(|_, (image, _)| image.strong_count() > 0);
        self.groups.retain(|_, (images, _)| images.iter().all(|image| image.strong_count() > 0));
    }

    pub fn len(&self) -> usize {
        self.meshes.len() + self.textures.len() + self.groups.len()
    }

    pub fn mesh(&mut self, gpu: &Gpu, geometry: &Rc<Geometry>) -> MeshBuffers {
        // `create_buffer_init` would panic if the GPU had no room, or were lost.
        let buffer = |contents: &[u8], usage| {
            let buffer = gpu.buffer(contents.len() as u64, usage);
            gpu.queue.write_buffer(&buffer, 0, contents);
            buffer
        };
        let upload = || MeshBuffers {
            vertices: buffer(bytemuck::cast_slice(&geometry.vertices), BufferUsages::VERTEX),
            influences: (!geometry.influences.is_empty())
                .then(|| buffer(bytemuck::cast_slice(&geometry.influences), BufferUsages::VERTEX)),
            indices: buffer(bytemuck::cast_slice(&geometry.indices), BufferUsages::INDEX),
        };
        self.meshes.entry(address(Some(geometry))).or_insert_with(|| (Rc::downgrade(geometry), upload())).1.clone()
    }

    pub fn maps(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, maps: &Maps) -> wgpu::BindGroup {
        if let Some((_, group)) = self.groups.get(&maps.key()) {
            return group.clone();
        }
        let has_alpha = maps.uses_alpha && maps.images[0].as_ref().is_some_and(|image| image.alpha != Alpha::Opaque);
        let contents = [
            if has_alpha { Content::ColorWithAlpha } else { Content::Color },
            Content::Color,
            Content::Data,
            Content::Data,
        ];
        let views: [wgpu::TextureView; 4] = std::array::from_fn(|index| {
            let (image, content) = (maps.images[index].as_ref().unwrap_or(&self.white), contents[index]);
            let entry = self.textures.entry((address(Some(image)), content));
            entry.or_insert_with(|| (Rc::downgrade(image), texture(gpu, image, content))).1.clone()
        });
        let sampler = self.samplers.entry(maps.sampling).or_insert_with(|| sampler(gpu, maps.sampling));
        let [color, emission, finish, normals] = views.each_ref().map(BindingResource::TextureView);
        let group = gpu.bind(layout, [color, emission, finish, normals, BindingResource::Sampler(sampler)]);
        self.groups.insert(maps.key(), (maps.images.iter().flatten().map(Rc::downgrade).collect(), group.clone()));
        group
    }
}

fn texture(gpu: &Gpu, image: &Image, content: Content) -> wgpu::TextureView {
    let mut levels = mips::levels(image, content);
    levels.retain(|level| level.width.max(level.height) <= gpu.device.limits().max_texture_dimension_2d as usize);
    let shape = Shape { levels: levels.len() as u32, ..Shape::flat(levels[0].width as u32, levels[0].height as u32) };
    let format = if content == Content::Data { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba8UnormSrgb };
    let texture = gpu.texture(shape, format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    for (index, level) in (0..).zip(&levels) {
        gpu.write_rows(&texture, index, level.height as u32, level.pixels.as_flattened());
    }
    whole(&texture)
}

fn sampler(gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let nearest = wgpu::SamplerDescriptor { address_mode_u, address_mode_v, ..Default::default() };
    let smooth = wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if gpu.is_software() { 1 } else { 8 },
        ..nearest.clone()
    };
    // The smaller levels are blends, and pixel art should show only its own colours.
    gpu.device.create_sampler(&if sampling.nearest {
        wgpu::SamplerDescriptor { lod_max_clamp: 0.0, ..nearest }
    } else {
        smooth
    })
}
