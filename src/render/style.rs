//! Turns a material into what a draw call shares (a look) and what each instance carries.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Vec2, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::instance::{Instance, linear};
use super::pipelines::feature;
use super::problems::Reported;
use crate::assets::{
    Alpha, AlphaMode, Assets, Image, ModelMaterial, PackedParams, Sampling, Shader, Wrap, region_in_fractions,
};
use crate::frame::{Filter, Material, Particle};

/// The textures of a draw call, in the order of `ModelMaterial::maps`.
#[derive(Clone, Default)]
pub(super) struct Maps {
    pub images: [Option<Rc<Image>>; 4],
    pub sampling: Sampling,
    pub uses_alpha: bool,
}

pub(super) type MapsKey = ([usize; 4], Sampling, bool);

/// Tells assets apart for as long as they are held.
pub(super) fn address<T>(asset: Option<&Rc<T>>) -> usize {
    asset.map_or(0, |asset| Rc::as_ptr(asset).addr())
}

impl Maps {
    pub fn key(&self) -> MapsKey {
        (self.images.each_ref().map(|image| address(image.as_ref())), self.sampling, self.uses_alpha)
    }
}

pub(super) struct Look {
    pub maps: Maps,
    pub shader: Option<Rc<Shader>>,
    /// An index into `Styles::params`.
    pub params: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// An index into `Styles::looks`.
    pub look: u32,
    pub features: u32,
    pub order: i32,
    pub instance: Instance,
    pub casts_shadow: bool,
    pub moves_vertices: bool,
    /// No texture and no shader, so nothing varies between vertices but the light.
    pub is_plain: bool,
}

/// The looks of one frame.
#[derive(Default)]
pub(super) struct Styles {
    pub looks: Vec<Look>,
    pub params: Vec<PackedParams>,
    look_indices: FxHashMap<(MapsKey, usize, u32), u32>,
    param_indices: FxHashMap<PackedParams, u32>,
    dot: OnceCell<Rc<Image>>,
}

/// What a style depends on besides its material.
pub(super) struct Context<'a> {
    pub assets: &'a Assets,
    pub problems: &'a mut Reported,
    pub time: f32,
}

impl Styles {
    /// Look 0 is the plain one.
    pub fn clear(&mut self) {
        self.looks.clear();
        self.params.clear();
        self.look_indices.clear();
        self.param_indices.clear();
        self.looks.push(Look { maps: Maps::default(), shader: None, params: 0 });
        self.params.push([0; _]);
    }

    /// An entity's material, laid over that of one part of its model if it has one.
    pub fn of(&mut self, material: &Material, part: Option<&ModelMaterial>, context: &mut Context) -> Style {
        let plain = ModelMaterial::default();
        let base = part.unwrap_or(&plain);
        let texture = material.texture.as_ref().and_then(|path| context.problems.ok(context.assets.image(path)));
        let shader = material.shader.as_ref().and_then(|path| context.problems.ok(context.assets.shader(path)));
        let alpha = match (material.cutout, texture.as_ref().map(|image| image.alpha)) {
            (Some(cutoff), _) => AlphaMode::Cutout(cutoff),
            (None, Some(Alpha::Graded)) => AlphaMode::Blend,
            (None, Some(Alpha::Holes)) => AlphaMode::Cutout(0.5),
            _ => base.alpha,
        };
        let mut maps =
            Maps { images: base.maps.clone(), sampling: base.sampling, uses_alpha: alpha != AlphaMode::Opaque };
        maps.images[0] = texture.or(maps.images[0].take());
        maps.sampling.nearest |= material.filter == Filter::Nearest;
        if part.is_none() && shader.is_none() {
            // One edge of a picture that shows once must not pick up the other.
            maps.sampling.wrap =
                material.tiling.to_array().map(|times| if times.abs() > 1.0 { Wrap::Repeat } else { Wrap::Clamp });
        }
        let region = maps.images[0].as_ref().and_then(|image| region(material, image, context.time));
        let (unlit, blended) = (material.unlit || base.unlit, alpha == AlphaMode::Blend || material.additive);
        let features = [
            (unlit, feature::UNLIT),
            (maps.images[0].is_some(), feature::TEXTURED),
            (region.is_some(), feature::REGION),
            (maps.images[1].is_some() || maps.images[2].is_some(), feature::MAPS),
            (maps.images[3].is_some(), feature::NORMAL_MAP),
            (matches!(alpha, AlphaMode::Cutout(_)), feature::CUTOUT),
            (blended, feature::BLENDED),
            (material.double_sided || base.double_sided, feature::TWO_SIDED),
        ];

        let own_emission = linear(material.emission).xyz();
        let mut emission = base.emission;
        if own_emission.max_element() > 0.0 {
            emission = own_emission;
            maps.images[1] = None;
        }
        let flip = Vec2::from([material.flip_x, material.flip_y].map(|flip| if flip { -1.0 } else { 1.0 }));
        let is_bare = shader.is_none() && maps.images.iter().all(Option::is_none);
        Style {
            features: features.iter().map(|&(has, bit)| feature::when(has, bit)).sum(),
            order: material.order,
            instance: Instance {
                color: if alpha == AlphaMode::Opaque { base.color.with_w(1.0) } else { base.color }.into(),
                region: region.unwrap_or_default().into(),
                tiling: material.tiling * flip,
                emission: emission * material.emission_strength,
                finish: finish(material, base, &plain, alpha),
                ..Instance::default()
            },
            casts_shadow: material.shadows && !unlit && !blended,
            moves_vertices: shader.as_ref().is_some_and(|shader| shader.moves_vertices),
            is_plain: is_bare && !matches!(alpha, AlphaMode::Cutout(_)),
            look: if is_bare { 0 } else { self.look(maps, shader, material, context) },
        }
    }

    pub fn of_particle(&mut self, particle: &Particle, context: &mut Context) -> Style {
        let own = particle.texture.as_ref().and_then(|path| context.problems.ok(context.assets.image(path)));
        let image = own.unwrap_or_else(|| self.dot.get_or_init(soft_dot).clone());
        let base = ModelMaterial {
            unlit: true,
            double_sided: true,
            alpha: AlphaMode::Blend,
            maps: [Some(image), None, None, None],
            sampling: Sampling { nearest: false, wrap: [Wrap::Clamp; 2] },
            ..ModelMaterial::default()
        };
        self.of(&Material { additive: particle.additive, ..Material::default() }, Some(&base), context)
    }

    fn look(&mut self, maps: Maps, shader: Option<Rc<Shader>>, material: &Material, context: &mut Context) -> u32 {
        let params = shader.as_ref().map_or(0, |shader| {
            let (packed, outcome) = shader.pack(&material.params);
            context.problems.ok(outcome);
            *self.param_indices.entry(packed).or_insert_with(|| {
                self.params.push(packed);
                self.params.len() as u32 - 1
            })
        });
        *self.look_indices.entry((maps.key(), address(shader.as_ref()), params)).or_insert_with(|| {
            self.looks.push(Look { maps, shader, params });
            self.looks.len() as u32 - 1
        })
    }
}

/// `Instance::finish`. A material that has the `plain` value leaves the model's own.
fn finish(material: &Material, base: &ModelMaterial, plain: &ModelMaterial, alpha: AlphaMode) -> [u8; 4] {
    let roughness = if material.roughness == plain.roughness { base.roughness } else { material.roughness };
    let metal = if material.metal == plain.metal { base.metal } else { material.metal };
    let cutoff = if let AlphaMode::Cutout(cutoff) = alpha { cutoff } else { 0.0 };
    [roughness, metal, cutoff, f32::from(!material.additive)].map(|share| (share * 255.0 + 0.5) as u8)
}

/// The corner and size of the frame that shows, in fractions. None for the whole texture.
fn region(material: &Material, image: &Image, time: f32) -> Option<Vec4> {
    if material.region.is_none() && material.sheet.is_none() {
        return None;
    }
    let region = region_in_fractions(material.region, Vec2::new(image.width as f32, image.height as f32));
    let sheet = material.sheet.unwrap_or(Vec2::ONE).floor().max(Vec2::ONE);
    let played = material.fps * time % material.frames.map_or(f32::INFINITY, f32::floor);
    let frame = (material.frame + played).floor().rem_euclid(sheet.x * sheet.y);
    let size = region.zw().max(Vec2::ZERO) / sheet;
    let corner = region.xy() + Vec2::new(frame % sheet.x, (frame / sheet.x).floor()) * size;
    Some(Vec4::new(corner.x, corner.y, size.x, size.y))
}

fn soft_dot() -> Rc<Image> {
    const SIDE: u32 = 64;
    let pixel = |index: u32| {
        let offset = (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let t = ((1.0 - offset.length()) / 0.6).clamp(0.0, 1.0);
        [255, 255, 255, (t * t * (3.0 - 2.0 * t) * 255.0) as u8]
    };
    Rc::new(Image::new(SIDE, SIDE, (0..SIDE * SIDE).flat_map(pixel).collect()))
}
