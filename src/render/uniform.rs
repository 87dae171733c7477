//! The camera, lights and air, as the shaders read them.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec3A, Vec4};

use super::eye::Eye;
use super::pipelines::feature;
use super::shadows::{CASCADES, Cascade, sun_right};
use crate::assets::Bounds;

use crate::frame::{Frame, LightKind, PlacedLight};

const LIGHTS: usize = 32;
/// With the sky's light, a sun of intensity 1 shows a surface that faces it in about its own colour.
const SUN_STRENGTH: f32 = 0.8;
const LAMP_STRENGTH: f32 = 2.0;
/// The brightness above which tone mapping rolls colours off to white.
const KNEE: f32 = 0.76;

/// Matches `rt_Scene` in `contract.wgsl`, where each vector of three has a number after it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniform {
    pub to_clip: Mat4,
    camera_and_time: Vec4,
    forward_and_orthographic: Vec4,
    sun: Vec3,
    light_count: u32,
    sun_color_and_exposure: Vec4,
    sky_top_and_fog_near: Vec4,
    sky_horizon_and_fog_rate: Vec4,
    sky_ground_and_ambient: Vec4,
    fog_color_and_knee: Vec4,
    skylight: [Vec4; 3],
    cascade_ends: Vec4,
    sun_right_and_shadow_step: Vec4,
    cascades: [[Vec4; 2]; CASCADES],
    lights: [[Vec4; 2]; LIGHTS],
}

/// The first sun that casts shadows, or else the first.
pub(super) fn main_sun(frame: &Frame) -> Option<&PlacedLight> {
    frame.lights.iter().filter(|placed| placed.light.kind == LightKind::Sun).min_by_key(|sun| !sun.light.shadows)
}

pub(super) fn way_to(sun: &PlacedLight) -> Vec3 {
    -sun.forward.normalize_or(Vec3::NEG_Y)
}

/// The features that every lit surface of this frame needs. They do not depend on the view, so that no turn of the
/// camera waits for a new pipeline.
pub(super) fn features(frame: &Frame) -> u32 {
    let has_more_lights = frame.lights.len() > usize::from(main_sun(frame).is_some());
    feature::when(has_more_lights, feature::LIGHTS) | feature::when(frame.environment.fog.is_some(), feature::FOG)
}

fn radiance(placed: &PlacedLight) -> Vec3 {
    let strength = if placed.light.kind == LightKind::Sun { SUN_STRENGTH } else { LAMP_STRENGTH };
    placed.light.color.linear().truncate() * placed.light.intensity * strength
}

/// The sky tints the shade without dyeing it, and a black sky still leaves something to see.
fn skylight(sky: Vec3) -> Vec3 {
    let grey = Vec3::splat(sky.dot(Vec3::new(0.2126, 0.7152, 0.0722)));
    grey.lerp(sky, 0.4) * 0.46 + 0.1
}

impl Uniform {
    pub fn new(frame: &Frame, eye: &Eye) -> Self {
        let (air, sun) = (&frame.environment, main_sun(frame));
        let [top, horizon, ground] = [air.sky.top, air.sky.horizon, air.sky.ground].map(|it| it.linear().truncate());
        let fog = air.fog.clone().unwrap_or_default();
        let around = [top.lerp(horizon, 0.5), (top + horizon + ground) / 3.6, ground * 0.35];
        let knee = if air.tone_mapping { KNEE } else { f32::MAX };
        let mut uniform = Self {
            to_clip: eye.to_clip,
            camera_and_time: eye.position.extend(frame.time),
            forward_and_orthographic: eye.forward.extend(f32::from(eye.is_orthographic)),
            sun: sun.map_or(Vec3::Y, way_to),
            sun_color_and_exposure: sun.map_or(Vec3::ZERO, radiance).extend(air.exposure),
            sky_top_and_fog_near: top.extend(fog.near),
            sky_horizon_and_fog_rate: horizon.extend((fog.far - fog.near).max(1e-3).recip()),
            sky_ground_and_ambient: ground.extend(air.ambient),
            fog_color_and_knee: fog.color.unwrap_or(air.sky.horizon).rgb().extend(knee),
            skylight: around.map(|sky| (skylight(sky) * air.ambient).extend(0.0)),
            ..Self::zeroed()
        };
        uniform.add_lights(frame.lights.iter().filter(|&it| sun.is_none_or(|sun| !std::ptr::eq(sun, it))), eye);
        uniform
    }

    /// Keeps further suns, and the nearest lamps that reach into the view.
    fn add_lights<'a>(&mut self, lights: impl Iterator<Item = &'a PlacedLight>, eye: &Eye) {
        let ranked = |placed: &'a PlacedLight| {
            let (centre, range) = (Vec3A::from(placed.position), placed.light.range);
            match placed.light.kind {
                _ if placed.light.intensity <= 0.0 => None,
                LightKind::Sun => Some((f32::MIN, way_to(placed).extend(0.0), placed)),
                LightKind::Point if !eye.sees(Bounds { centre, half: Vec3A::splat(range) }) => None,
                LightKind::Point => {
                    Some((centre.distance(eye.position) - range, centre.extend(range.powi(-2)), placed))
                }
            }
        };
        let mut lights: Vec<_> = lights.filter_map(ranked).collect();
        if lights.len() > LIGHTS {
            lights.select_nth_unstable_by(LIGHTS, |a, b| a.0.total_cmp(&b.0));
        }
        for (slot, (_, place, placed)) in self.lights.iter_mut().zip(lights) {
            *slot = [place, radiance(placed).extend(0.0)];
            self.light_count += 1;
        }
    }

    pub fn set_shadows(&mut self, cascades: &[Cascade; CASCADES], side: u32) {
        let ends = Vec3::from(cascades.each_ref().map(|cascade| cascade.end));
        self.cascade_ends = ends.extend(10.0 / ends.z);
        self.sun_right_and_shadow_step = sun_right(self.sun.into()).extend(1.0 / side as f32);
        self.cascades = cascades.each_ref().map(|cascade| {
            let [across, deep] = [0, 2].map(|row| cascade.to_clip.row(row).truncate().length());
            [Vec4::new(across, deep, cascade.texel, 0.0), cascade.to_clip.w_axis]
        });
    }
}
