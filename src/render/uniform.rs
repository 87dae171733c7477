//! The scene's uniform: the camera, lights, sky, fog and shadow cascades, laid out as the shaders read them.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec3A, Vec4};

use super::camera::RenderCamera;
use super::features::Features;
use super::shadows::{CASCADE_COUNT, Cascade, SunAxes};
use crate::assets::Bounds;
use crate::frame::{Frame, LightKind, PlacedLight};

/// The most lights in one frame, besides the main sun.
const MAX_LIGHTS: usize = 32;
/// Scales a sun's intensity, so that at 1, with the sky's light, a surface that faces it shows about its own colour.
const SUN_STRENGTH: f32 = 0.8;
/// Scales a point light's intensity.
const POINT_LIGHT_STRENGTH: f32 = 2.0;
/// The brightness above which tone mapping rolls colours off to white.
const TONE_MAPPING_KNEE: f32 = 0.76;
/// How much red, green and blue each add to brightness (Rec. 709).
const LUMINANCE_WEIGHTS: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// Matches `rt_Scene` in `contract.wgsl`. WGSL pads a `vec3f` to 16 bytes, so each `Vec3` is followed by a number that
/// fills the gap. Colours are in linear light unless it says otherwise.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SceneUniform {
    pub world_to_clip: Mat4,
    camera_position: Vec3,
    /// Game time, in seconds.
    time: f32,
    camera_forward: Vec3,
    /// 1 for an orthographic camera, and otherwise 0.
    orthographic: f32,
    to_sun: Vec3,
    light_count: u32,
    sun_color: Vec3,
    exposure: f32,
    sky_top: Vec3,
    /// Where fog begins, in metres.
    fog_near: f32,
    sky_horizon: Vec3,
    /// How much fog each metre past `fog_near` adds.
    fog_rate: f32,
    sky_ground: Vec3,
    ambient: f32,
    /// In sRGB.
    fog_color: Vec3,
    tone_mapping_knee: f32,
    /// The ambient light from above, from the sides and from below.
    skylight: [Vec4; 3],
    /// The depth at which each cascade ends, in metres.
    cascade_ends: [f32; CASCADE_COUNT],
    /// How much shadows fade with each metre, towards the end of the last cascade.
    shadow_fade_rate: f32,
    sun_right: Vec3,
    /// A texel of a shadow map, as a fraction of its width.
    shadow_texel: f32,
    cascades: [CascadeUniform; CASCADE_COUNT],
    lights: [LightUniform; MAX_LIGHTS],
}

/// Takes a point from the sun's axes to a cascade's clip space. Matches one of `rt_cascades` in `contract.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CascadeUniform {
    scale_across: f32,
    scale_in_depth: f32,
    /// The width of a texel, in metres.
    texel_size: f32,
    padding: f32,
    offset: Vec4,
}

/// Matches `rt_Light` in `contract.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightUniform {
    /// For a point light, xyz is its position and w is 1 / range². For a sun, xyz is the direction to it and w is 0.
    position_or_direction: Vec4,
    color: Vec4,
}

/// A light that competes for a slot in the uniform. The lowest ranks win.
struct RankedLight<'a> {
    rank: f32,
    /// As `LightUniform::position_or_direction`.
    position_or_direction: Vec4,
    source: &'a PlacedLight,
}

/// Returns the one sun that can cast shadows: the first that asks to, or else the first of all.
pub(super) fn main_sun(frame: &Frame) -> Option<&PlacedLight> {
    let suns = || frame.lights.iter().filter(|placed| placed.light.kind == LightKind::Sun);
    suns().find(|sun| sun.light.shadows).or_else(|| suns().next())
}

pub(super) fn direction_to_sun(sun: &PlacedLight) -> Vec3 {
    -sun.forward.normalize_or(Vec3::NEG_Y)
}

/// Returns the features that the frame's lights and fog call for. They do not depend on what is in view, so turning the
/// camera never stalls on compiling a pipeline for them.
pub(super) fn scene_features(frame: &Frame) -> Features {
    let main_suns = if main_sun(frame).is_some() { 1 } else { 0 };
    let mut features = Features::NONE;
    features.insert_if(frame.lights.len() > main_suns, Features::LIGHTS);
    features.insert_if(frame.environment.fog.is_some(), Features::FOG);
    features
}

impl SceneUniform {
    /// Fills in all but the shadows, which `set_shadows` adds.
    pub fn new(frame: &Frame, camera: &RenderCamera) -> Self {
        let environment = &frame.environment;
        let sun = main_sun(frame);
        let fog = environment.fog.clone().unwrap_or_default();

        let sky_top = environment.sky.top.linear().truncate();
        let sky_horizon = environment.sky.horizon.linear().truncate();
        let sky_ground = environment.sky.ground.linear().truncate();
        let sky_above = sky_top.lerp(sky_horizon, 0.5);
        let sky_beside = (sky_top + sky_horizon + sky_ground) / 3.6;
        let sky_below = sky_ground * 0.35;

        let mut uniform = Self {
            world_to_clip: camera.world_to_clip,
            camera_position: camera.position.into(),
            time: frame.time,
            camera_forward: camera.forward.into(),
            orthographic: if camera.is_orthographic { 1.0 } else { 0.0 },
            to_sun: sun.map_or(Vec3::Y, direction_to_sun),
            sun_color: sun.map_or(Vec3::ZERO, radiance),
            exposure: environment.exposure,
            sky_top,
            sky_horizon,
            sky_ground,
            ambient: environment.ambient,
            fog_near: fog.near,
            fog_rate: (fog.far - fog.near).max(1e-3).recip(),
            fog_color: fog.color.unwrap_or(environment.sky.horizon).rgb(),
            tone_mapping_knee: if environment.tone_mapping { TONE_MAPPING_KNEE } else { f32::MAX },
            skylight: [sky_above, sky_beside, sky_below].map(|sky| skylight(sky, environment.ambient)),
            ..Self::zeroed()
        };
        uniform.set_lights(&frame.lights, sun, camera);
        uniform
    }

    /// Stores the lights other than `main_sun`. If there are too many, it keeps the suns and the nearest point lights.
    fn set_lights(&mut self, lights: &[PlacedLight], main_sun: Option<&PlacedLight>, camera: &RenderCamera) {
        let is_main_sun = |light: &PlacedLight| main_sun.is_some_and(|sun| std::ptr::eq(sun, light));
        let mut ranked: Vec<RankedLight> =
            lights.iter().filter(|light| !is_main_sun(light)).filter_map(|light| rank_light(light, camera)).collect();
        if ranked.len() > MAX_LIGHTS {
            ranked.select_nth_unstable_by(MAX_LIGHTS, |a, b| a.rank.total_cmp(&b.rank));
            ranked.truncate(MAX_LIGHTS);
        }

        self.light_count = ranked.len() as u32;
        for (slot, light) in self.lights.iter_mut().zip(ranked) {
            *slot = LightUniform {
                position_or_direction: light.position_or_direction,
                color: radiance(light.source).extend(0.0),
            };
        }
    }

    /// Stores what the shaders need to sample the cascades. `map_size` is a map's width in texels.
    pub fn set_shadows(&mut self, cascades: &[Cascade; CASCADE_COUNT], map_size: u32) {
        for (index, cascade) in cascades.iter().enumerate() {
            self.cascade_ends[index] = cascade.far_depth;
            self.cascades[index] = CascadeUniform {
                scale_across: cascade.world_to_clip.row(0).truncate().length(),
                scale_in_depth: cascade.world_to_clip.row(2).truncate().length(),
                texel_size: cascade.texel_size,
                padding: 0.0,
                offset: cascade.world_to_clip.w_axis,
            };
        }

        // Shadows fade out over the last tenth of their range.
        self.shadow_fade_rate = 10.0 / self.cascade_ends[CASCADE_COUNT - 1];
        self.sun_right = SunAxes::new(self.to_sun.into()).right.into();
        self.shadow_texel = 1.0 / map_size as f32;
    }
}

/// Ranks a light by how near its range comes to the camera. Returns `None` if it can light nothing in view.
fn rank_light<'a>(source: &'a PlacedLight, camera: &RenderCamera) -> Option<RankedLight<'a>> {
    if source.light.intensity <= 0.0 {
        return None;
    }
    match source.light.kind {
        LightKind::Sun => {
            Some(RankedLight { rank: f32::MIN, position_or_direction: direction_to_sun(source).extend(0.0), source })
        }
        LightKind::Point => {
            let centre = Vec3A::from(source.position);
            let range = source.light.range;
            if !camera.sees(Bounds { centre, half_size: Vec3A::splat(range) }) {
                return None;
            }
            let rank = centre.distance(camera.position) - range;
            Some(RankedLight { rank, position_or_direction: centre.extend(range.powi(-2)), source })
        }
    }
}

/// Returns a light's colour in linear light, scaled by its intensity.
fn radiance(placed: &PlacedLight) -> Vec3 {
    let strength = match placed.light.kind {
        LightKind::Sun => SUN_STRENGTH,
        LightKind::Point => POINT_LIGHT_STRENGTH,
    };
    placed.light.color.linear().truncate() * placed.light.intensity * strength
}

/// Returns the ambient light that a part of the sky gives.
fn skylight(sky_color: Vec3, ambient: f32) -> Vec4 {
    // The sky's colour is weakened, so that it only tints what is in shade.
    const SATURATION: f32 = 0.4;
    const STRENGTH: f32 = 0.46;
    // A black sky still leaves something to see.
    const MINIMUM: f32 = 0.1;

    let grey = Vec3::splat(sky_color.dot(LUMINANCE_WEIGHTS));
    let light = grey.lerp(sky_color, SATURATION) * STRENGTH + MINIMUM;
    (light * ambient).extend(0.0)
}
