//! Resolves a `Material` for drawing: loads its textures and shader, and merges it with a model's own material.
//!
//! A material is split in two. Its textures, shader and shader params must be the same for a whole draw call, and
//! become a `SharedMaterial`. The rest travels with each `Instance`, so meshes that differ only in that share a call.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Vec2, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::features::Features;
use super::flat::smoothstep;
use super::instance::{Instance, SurfaceFactors, to_linear};
use super::problems::ProblemLog;
use crate::assets::{
    Alpha, AlphaMode, Assets, Image, ModelMaterial, PackedParams, Packing, Sampling, Shader, Wrap, region_in_fractions,
};
use crate::frame::{Filter, Material, Particle};

/// The alpha cutoff for a texture whose pixels are each opaque or transparent, if its material gives none.
const DEFAULT_CUTOFF: f32 = 0.5;

/// Identifies an asset by its address. It is unique for as long as an `Rc` or a `Weak` to the asset is held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct AssetId(usize);

impl AssetId {
    #[inline]
    pub fn of<T>(asset: &Rc<T>) -> Self {
        Self(Rc::as_ptr(asset).addr())
    }

    /// Returns the id of an asset, or for `None` an id that no asset has.
    pub fn of_optional<T>(asset: Option<&Rc<T>>) -> Self {
        asset.map_or(Self(0), Self::of)
    }
}

/// The textures of a draw call, and how they are sampled.
#[derive(Default)]
pub(super) struct TextureSet {
    pub color: Option<Rc<Image>>,
    pub emission: Option<Rc<Image>>,
    pub roughness_metal: Option<Rc<Image>>,
    pub normal: Option<Rc<Image>>,
    pub sampling: Sampling,
    /// Whether the colour texture's alpha has any effect.
    pub uses_alpha: bool,
}

/// Identifies a `TextureSet` in a cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TextureSetKey {
    images: [AssetId; 4],
    sampling: Sampling,
    uses_alpha: bool,
}

impl TextureSet {
    pub fn images(&self) -> [Option<&Rc<Image>>; 4] {
        [self.color.as_ref(), self.emission.as_ref(), self.roughness_metal.as_ref(), self.normal.as_ref()]
    }

    pub fn key(&self) -> TextureSetKey {
        let images = self.images().map(AssetId::of_optional);
        TextureSetKey { images, sampling: self.sampling, uses_alpha: self.uses_alpha }
    }

    fn is_empty(&self) -> bool {
        self.images().iter().all(Option::is_none)
    }

    /// Returns the shader features that sample these textures.
    fn features(&self) -> Features {
        let mut features = Features::NONE;
        features.insert_if(self.color.is_some(), Features::TEXTURED);
        features.insert_if(self.emission.is_some() || self.roughness_metal.is_some(), Features::MAPS);
        features.insert_if(self.normal.is_some(), Features::NORMAL_MAP);
        features
    }
}

/// The part of a material that all the instances of a draw call share.
pub(super) struct SharedMaterial {
    pub textures: TextureSet,
    pub shader: Option<Rc<Shader>>,
    /// An index into `MaterialTable::params`.
    pub params_index: u32,
}

/// Identifies a `SharedMaterial` within one frame.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct MaterialId(u32);

impl MaterialId {
    /// The material with no texture and no shader.
    pub const PLAIN: Self = Self(0);
}

/// Tells whether two `SharedMaterial`s would be the same.
#[derive(PartialEq, Eq, Hash)]
struct SharedMaterialKey {
    textures: TextureSetKey,
    shader: AssetId,
    params_index: u32,
}

/// All that drawing needs to know about a material.
#[derive(Clone, Copy, Default)]
pub(super) struct ResolvedMaterial {
    pub id: MaterialId,
    pub features: Features,
    pub order: i32,
    /// A template for its instances. Each adds its own transform, tint and joints.
    pub instance: Instance,
    pub casts_shadow: bool,
    /// Whether its shader has a vertex function, so that a mesh may leave its bounds.
    pub moves_vertices: bool,
    /// Whether it has no texture, shader or cutout, so that nothing varies between vertices but the light.
    pub is_plain: bool,
}

/// What resolving a material needs besides the material.
pub(super) struct MaterialContext<'a> {
    pub assets: &'a Assets,
    pub problems: &'a mut ProblemLog,
    /// Game time in seconds, which plays sprite sheets.
    pub time: f32,
}

impl MaterialContext<'_> {
    /// Loads an image, or reports why it cannot be loaded.
    fn image(&mut self, path: &str) -> Option<Rc<Image>> {
        self.problems.ok_or_report(self.assets.image(path))
    }

    /// Loads a shader, or reports why it cannot be loaded.
    fn shader(&mut self, path: &str) -> Option<Rc<Shader>> {
        self.problems.ok_or_report(self.assets.shader(path))
    }
}

/// The shared materials and the shader params of one frame, each stored once.
#[derive(Default)]
pub(super) struct MaterialTable {
    pub params: Vec<PackedParams>,
    params_indices: FxHashMap<PackedParams, u32>,
    shared: Vec<SharedMaterial>,
    shared_ids: FxHashMap<SharedMaterialKey, MaterialId>,
    /// The texture of a particle that has none of its own. It outlasts the frame.
    soft_dot: OnceCell<Rc<Image>>,
}

impl MaterialTable {
    /// Empties the table for a new frame, and adds the two entries that always have index 0: the plain material, and
    /// the zeroed params that a material with no shader uses.
    pub fn clear(&mut self) {
        self.params.clear();
        self.params_indices.clear();
        self.shared.clear();
        self.shared_ids.clear();

        self.params.push([0; _]);
        self.shared.push(SharedMaterial { textures: TextureSet::default(), shader: None, params_index: 0 });
    }

    pub fn shared(&self, id: MaterialId) -> &SharedMaterial {
        &self.shared[id.0 as usize]
    }

    /// Resolves an entity's material. For a part of a model, `model_material` is the part's own material, and the
    /// entity's settings override it.
    pub fn resolve(
        &mut self,
        material: &Material,
        model_material: Option<&ModelMaterial>,
        context: &mut MaterialContext,
    ) -> ResolvedMaterial {
        let defaults = ModelMaterial::default();
        let base = model_material.unwrap_or(&defaults);
        let texture = material.texture.as_ref().and_then(|path| context.image(path));
        let shader = material.shader.as_ref().and_then(|path| context.shader(path));
        let alpha_mode = alpha_mode(material, texture.as_deref(), base);

        let mut textures = texture_set(material, texture, base, alpha_mode);
        // A model has its own wrapping, and a shader may sample anywhere. Otherwise the tiling decides.
        if model_material.is_none() && shader.is_none() {
            textures.sampling.wrap = [wrap_for_tiling(material.tiling.x), wrap_for_tiling(material.tiling.y)];
        }
        let region = textures.color.as_ref().and_then(|image| texture_region(material, image, context.time));

        let mut features = textures.features();
        features.insert_if(material.unlit || base.unlit, Features::UNLIT);
        features.insert_if(region.is_some(), Features::REGION);
        features.insert_if(matches!(alpha_mode, AlphaMode::Cutout(_)), Features::CUTOUT);
        features.insert_if(alpha_mode == AlphaMode::Blend || material.additive, Features::BLENDED);
        features.insert_if(material.double_sided || base.double_sided, Features::TWO_SIDED);

        // An emission on the entity replaces the model's, and its map.
        let mut emission = base.emission;
        let own_emission = to_linear(material.emission).xyz();
        if own_emission.max_element() > 0.0 {
            emission = own_emission;
            textures.emission = None;
        }

        let color = if alpha_mode == AlphaMode::Opaque { base.color.with_w(1.0) } else { base.color };
        let instance = Instance {
            color: color.into(),
            region: region.unwrap_or_default().into(),
            tiling: signed_tiling(material),
            emission: emission * material.emission_strength,
            factors: surface_factors(material, base, &defaults, alpha_mode),
            ..Instance::default()
        };

        let moves_vertices = shader.as_ref().is_some_and(|shader| shader.moves_vertices);
        let uses_no_assets = shader.is_none() && textures.is_empty();
        let id = if uses_no_assets { MaterialId::PLAIN } else { self.add_shared(textures, shader, material, context) };
        ResolvedMaterial {
            id,
            features,
            order: material.order,
            instance,
            casts_shadow: material.shadows && !features.has_any(Features::UNLIT | Features::BLENDED),
            moves_vertices,
            is_plain: uses_no_assets && !features.has(Features::CUTOUT),
        }
    }

    /// Resolves the material of a particle, which is an unlit, blended sprite.
    pub fn resolve_particle(&mut self, particle: &Particle, context: &mut MaterialContext) -> ResolvedMaterial {
        let own_texture = particle.texture.as_ref().and_then(|path| context.image(path));
        let texture = own_texture.unwrap_or_else(|| self.soft_dot.get_or_init(soft_dot).clone());
        let color_map_only = [Some(texture), None, None, None];
        let base = ModelMaterial {
            unlit: true,
            double_sided: true,
            alpha: AlphaMode::Blend,
            maps: color_map_only,
            sampling: Sampling { nearest: false, wrap: [Wrap::Clamp; 2] },
            ..ModelMaterial::default()
        };
        let material = Material { additive: particle.additive, ..Material::default() };
        self.resolve(&material, Some(&base), context)
    }

    /// Returns the id of the shared material with these parts, adding it if it is new.
    fn add_shared(
        &mut self,
        textures: TextureSet,
        shader: Option<Rc<Shader>>,
        material: &Material,
        context: &mut MaterialContext,
    ) -> MaterialId {
        let params_index = match &shader {
            Some(shader) => self.add_params(shader, material, context.problems),
            None => 0,
        };
        let key =
            SharedMaterialKey { textures: textures.key(), shader: AssetId::of_optional(shader.as_ref()), params_index };
        *self.shared_ids.entry(key).or_insert_with(|| {
            self.shared.push(SharedMaterial { textures, shader, params_index });
            MaterialId(self.shared.len() as u32 - 1)
        })
    }

    /// Packs a material's params for its shader and returns their index, adding them if they are new.
    fn add_params(&mut self, shader: &Shader, material: &Material, problems: &mut ProblemLog) -> u32 {
        let Packing { params: packed, first_problem } = shader.pack(&material.params);
        if let Some(problem) = first_problem {
            problems.report(&problem);
        }
        *self.params_indices.entry(packed).or_insert_with(|| {
            self.params.push(packed);
            self.params.len() as u32 - 1
        })
    }
}

/// Decides how alpha is used: by the material's `cutout`, or else by what its texture holds, or else by the model.
fn alpha_mode(material: &Material, texture: Option<&Image>, base: &ModelMaterial) -> AlphaMode {
    if let Some(cutoff) = material.cutout {
        return AlphaMode::Cutout(cutoff);
    }
    match texture.map(|image| image.alpha) {
        Some(Alpha::Partial) => AlphaMode::Blend,
        Some(Alpha::Binary) => AlphaMode::Cutout(DEFAULT_CUTOFF),
        Some(Alpha::Opaque) | None => base.alpha,
    }
}

/// Returns the textures of `base`, with the material's own `texture`, if any, as the colour.
fn texture_set(
    material: &Material,
    texture: Option<Rc<Image>>,
    base: &ModelMaterial,
    alpha_mode: AlphaMode,
) -> TextureSet {
    let [base_color, emission, roughness_metal, normal] = base.maps.clone();
    let nearest = base.sampling.nearest || material.filter == Filter::Nearest;
    TextureSet {
        color: texture.or(base_color),
        emission,
        roughness_metal,
        normal,
        sampling: Sampling { nearest, ..base.sampling },
        uses_alpha: alpha_mode != AlphaMode::Opaque,
    }
}

/// Chooses the wrapping along one axis. A texture that shows only once is clamped, so that one edge does not pick up
/// the colour of the other.
fn wrap_for_tiling(repeats: f32) -> Wrap {
    if repeats.abs() > 1.0 { Wrap::Repeat } else { Wrap::Clamp }
}

/// Returns the material's tiling, negated along each axis that is flipped.
fn signed_tiling(material: &Material) -> Vec2 {
    let sign_x = if material.flip_x { -1.0 } else { 1.0 };
    let sign_y = if material.flip_y { -1.0 } else { 1.0 };
    material.tiling * Vec2::new(sign_x, sign_y)
}

/// Packs a surface's factors. Where the material has the default roughness or metal, that of `base` applies.
fn surface_factors(
    material: &Material,
    base: &ModelMaterial,
    defaults: &ModelMaterial,
    alpha_mode: AlphaMode,
) -> SurfaceFactors {
    let roughness = if material.roughness == defaults.roughness { base.roughness } else { material.roughness };
    let metal = if material.metal == defaults.metal { base.metal } else { material.metal };
    let alpha_cutoff = match alpha_mode {
        AlphaMode::Cutout(cutoff) => cutoff,
        AlphaMode::Opaque | AlphaMode::Blend => 0.0,
    };
    let to_byte = |fraction: f32| (fraction * 255.0 + 0.5) as u8;
    SurfaceFactors {
        roughness: to_byte(roughness),
        metal: to_byte(metal),
        alpha_cutoff: to_byte(alpha_cutoff),
        coverage: if material.additive { 0 } else { u8::MAX },
    }
}

/// Returns the corner and size, in fractions of the image, of the region or sprite sheet frame that shows at `time`.
/// Returns `None` if the material uses the whole image.
fn texture_region(material: &Material, image: &Image, time: f32) -> Option<Vec4> {
    if material.region.is_none() && material.sheet.is_none() {
        return None;
    }
    let image_size = Vec2::new(image.width as f32, image.height as f32);
    let region = region_in_fractions(material.region, image_size);
    let grid = material.sheet.unwrap_or(Vec2::ONE).floor().max(Vec2::ONE);

    // With no `frames`, the animation wraps only at the end of the sheet.
    let loop_length = material.frames.map_or(f32::INFINITY, f32::floor);
    let frames_played = (material.fps * time) % loop_length;
    let frame = (material.frame + frames_played).floor().rem_euclid(grid.x * grid.y);
    let cell = Vec2::new(frame % grid.x, (frame / grid.x).floor());

    let size = region.zw().max(Vec2::ZERO) / grid;
    let corner = region.xy() + cell * size;
    Some(Vec4::new(corner.x, corner.y, size.x, size.y))
}

/// Draws a white disc that fades out towards its edge.
fn soft_dot() -> Rc<Image> {
    /// The image's width and height, in pixels.
    const SIZE: u32 = 64;
    /// The part of the radius over which it fades.
    const FADE: f32 = 0.6;

    let mut rgba = Vec::new();
    for y in 0..SIZE {
        for x in 0..SIZE {
            let from_centre = (Vec2::new(x as f32, y as f32) + 0.5) / SIZE as f32 * 2.0 - 1.0;
            let alpha = smoothstep(((1.0 - from_centre.length()) / FADE).clamp(0.0, 1.0));
            rgba.extend([255, 255, 255, (alpha * 255.0) as u8]);
        }
    }
    Rc::new(Image::new(SIZE, SIZE, rgba))
}
