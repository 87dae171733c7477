//! Caches the GPU's copies of meshes and images. A copy is freed once its asset is dropped, as after a reload.

use std::rc::{Rc, Weak};

use bytemuck::cast_slice;
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::gpu::{Gpu, TextureShape, default_view};
use super::materials::{AssetId, TextureSet, TextureSetKey};
use super::mipmaps::{self, TextureContent};
use crate::assets::{Alpha, Geometry, Image, Sampling, Wrap};

/// The level of anisotropic filtering on a real GPU. A software driver gets none.
const MAX_ANISOTROPY: u16 = 8;

/// The GPU's copy of a `Geometry`.
#[derive(Clone)]
pub(super) struct MeshBuffers {
    pub vertices: wgpu::Buffer,
    /// The joints and weights of each vertex, if the mesh is skinned.
    pub influences: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
}

/// A GPU resource, and the asset that it was made from.
struct Cached<Asset, Resource> {
    /// Tells when the asset is dropped. It also keeps the asset's address, which is the cache's key, from being reused.
    source: Weak<Asset>,
    resource: Resource,
}

/// The bind group of a `TextureSet`, and the images in it.
struct CachedGroup {
    sources: Vec<Weak<Image>>,
    group: wgpu::BindGroup,
}

/// The buffers, textures and bind groups made from assets. Each is created when it is first asked for.
pub(super) struct GpuAssets {
    meshes: FxHashMap<AssetId, Cached<Geometry, MeshBuffers>>,
    textures: FxHashMap<(AssetId, TextureContent), Cached<Image, wgpu::TextureView>>,
    groups: FxHashMap<TextureSetKey, CachedGroup>,
    samplers: FxHashMap<Sampling, wgpu::Sampler>,
    /// Stands in for each texture that a material lacks.
    white_pixel: Rc<Image>,
}

impl Default for GpuAssets {
    fn default() -> Self {
        Self {
            meshes: FxHashMap::default(),
            textures: FxHashMap::default(),
            groups: FxHashMap::default(),
            samplers: FxHashMap::default(),
            white_pixel: Rc::new(Image::new(1, 1, vec![255; 4])),
        }
    }
}

impl GpuAssets {
    /// Frees the copies of assets that have been dropped.
    pub fn evict_dropped(&mut self) {
        self.meshes.retain(|_, cached| cached.source.strong_count() > 0);
        self.textures.retain(|_, cached| cached.source.strong_count() > 0);
        self.groups.retain(|_, cached| cached.sources.iter().all(|image| image.strong_count() > 0));
    }

    pub fn len(&self) -> usize {
        self.meshes.len() + self.textures.len() + self.groups.len()
    }

    pub fn mesh(&mut self, gpu: &Gpu, geometry: &Rc<Geometry>) -> MeshBuffers {
        let entry = self.meshes.entry(AssetId::of(geometry));
        let cached =
            entry.or_insert_with(|| Cached { source: Rc::downgrade(geometry), resource: upload_mesh(gpu, geometry) });
        cached.resource.clone()
    }

    /// Returns bind group 1 for a material: its four textures and their sampler.
    pub fn texture_group(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, set: &TextureSet) -> wgpu::BindGroup {
        let key = set.key();
        if let Some(cached) = self.groups.get(&key) {
            return cached.group.clone();
        }

        let has_alpha = set.uses_alpha && set.color.as_ref().is_some_and(|image| image.alpha != Alpha::Opaque);
        let color_content = if has_alpha { TextureContent::ColorWithAlpha } else { TextureContent::Color };
        let color = self.texture(gpu, set.color.as_ref(), color_content);
        let emission = self.texture(gpu, set.emission.as_ref(), TextureContent::Color);
        let roughness_metal = self.texture(gpu, set.roughness_metal.as_ref(), TextureContent::Data);
        let normal = self.texture(gpu, set.normal.as_ref(), TextureContent::Data);
        let sampler = self.samplers.entry(set.sampling).or_insert_with(|| create_sampler(gpu, set.sampling));

        let group = gpu.create_bind_group(
            layout,
            [
                BindingResource::TextureView(&color),
                BindingResource::TextureView(&emission),
                BindingResource::TextureView(&roughness_metal),
                BindingResource::TextureView(&normal),
                BindingResource::Sampler(sampler),
            ],
        );
        let sources = set.images().into_iter().flatten().map(Rc::downgrade).collect();
        self.groups.insert(key, CachedGroup { sources, group: group.clone() });
        group
    }

    /// Returns the texture of an image, or a white one if there is no image.
    fn texture(&mut self, gpu: &Gpu, image: Option<&Rc<Image>>, content: TextureContent) -> wgpu::TextureView {
        let image = image.unwrap_or(&self.white_pixel);
        let entry = self.textures.entry((AssetId::of(image), content));
        let cached = entry
            .or_insert_with(|| Cached { source: Rc::downgrade(image), resource: upload_texture(gpu, image, content) });
        cached.resource.clone()
    }
}

fn upload_mesh(gpu: &Gpu, geometry: &Geometry) -> MeshBuffers {
    let vertices = upload_buffer(gpu, cast_slice(&geometry.vertices), BufferUsages::VERTEX);
    let influences = if geometry.influences.is_empty() {
        None
    } else {
        Some(upload_buffer(gpu, cast_slice(&geometry.influences), BufferUsages::VERTEX))
    };
    let indices = upload_buffer(gpu, cast_slice(&geometry.indices), BufferUsages::INDEX);
    MeshBuffers { vertices, influences, indices }
}

/// Creates a buffer that holds `contents`. wgpu's `create_buffer_init` would panic if the GPU were full, or lost.
fn upload_buffer(gpu: &Gpu, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    let buffer = gpu.create_buffer(contents.len() as u64, usage);
    gpu.queue.write_buffer(&buffer, 0, contents);
    buffer
}

/// Uploads an image with its mipmaps. One that is too large for the device starts at the first level that fits.
fn upload_texture(gpu: &Gpu, image: &Image, content: TextureContent) -> wgpu::TextureView {
    let max_side = gpu.device.limits().max_texture_dimension_2d as usize;
    let mut levels = mipmaps::generate(image, content);
    levels.retain(|level| level.width.max(level.height) <= max_side);

    let mut shape = TextureShape::new(levels[0].width as u32, levels[0].height as u32);
    shape.mip_levels = levels.len() as u32;
    let format = match content {
        TextureContent::Data => TextureFormat::Rgba8Unorm,
        TextureContent::Color | TextureContent::ColorWithAlpha => TextureFormat::Rgba8UnormSrgb,
    };
    let texture = gpu.create_texture(shape, format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);

    for (mip_level, level) in (0..).zip(&levels) {
        gpu.write_rows(&texture, mip_level, level.height as u32, level.pixels.as_flattened());
    }
    default_view(&texture)
}

fn create_sampler(gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
    let [wrap_u, wrap_v] = sampling.wrap;
    let mut descriptor = wgpu::SamplerDescriptor {
        address_mode_u: address_mode(wrap_u),
        address_mode_v: address_mode(wrap_v),
        ..Default::default()
    };
    if sampling.nearest {
        // Use no mipmaps: they blend pixels, and pixel art should show only its own colours.
        descriptor.lod_max_clamp = 0.0;
    } else {
        descriptor.mag_filter = wgpu::FilterMode::Linear;
        descriptor.min_filter = wgpu::FilterMode::Linear;
        descriptor.mipmap_filter = wgpu::MipmapFilterMode::Linear;
        descriptor.anisotropy_clamp = if gpu.is_software() { 1 } else { MAX_ANISOTROPY };
    }
    gpu.device.create_sampler(&descriptor)
}

fn address_mode(wrap: Wrap) -> wgpu::AddressMode {
    match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    }
}
