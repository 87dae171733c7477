//! What a game hands to its adapters: things to draw, widgets to show and sounds to play. No world is in here.

mod camera;
mod emitter;
mod environment;
mod look;
mod sound;
pub mod ui;

use std::rc::Rc;

pub use camera::{Camera, Ray, View};
pub use emitter::Emitter;
pub use environment::{Environment, Fog, Light, LightKind, Sky};
use glam::{Affine3A, Vec3};
pub use look::{Filter, Material, Mesh, Primitive};
pub use sound::{Sound, SoundCommand, SoundId};

use crate::base::{Color, Name};

/// One picture of the game, at some point between two ticks.
#[derive(Default)]
pub struct Frame {
    pub view: View,
    pub environment: Environment,
    /// Never empty: a scene with no light gets a sun.
    pub lights: Vec<PlacedLight>,
    /// Every visible mesh, in no useful order and not yet culled.
    pub draws: Vec<Draw>,
    pub particles: Vec<Particle>,
    /// Lines for the overlay, drawn over the scene and unlit.
    pub lines: Vec<Line>,
    pub ui: Rc<ui::Ui>,
    /// Game time in seconds, for shaders.
    pub time: f32,
}

#[derive(PartialEq)]
pub struct Draw {
    pub transform: Affine3A,
    pub color: Color,
    pub mesh: Mesh,
    /// None is the default material, or a model's own.
    pub material: Option<Rc<Material>>,
    pub animation: Option<Box<Animation>>,
}

/// Where a model's clips stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    pub playing: ClipTime,
    /// The clip that is fading out, and its weight from 1 down to 0.
    pub fading: Option<(ClipTime, f32)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClipTime {
    pub clip: Name,
    /// In seconds, within the clip.
    pub time: f32,
}

#[derive(PartialEq)]
pub struct PlacedLight {
    pub light: Light,
    pub position: Vec3,
    pub forward: Vec3,
}

/// A small shape that faces the camera.
#[derive(PartialEq)]
pub struct Particle {
    pub position: Vec3,
    /// Its width in metres.
    pub size: f32,
    pub color: Color,
    /// None is a soft dot.
    pub texture: Option<crate::data::asset::ImagePath>,
    pub additive: bool,
    pub order: i32,
}

#[derive(PartialEq)]
pub struct Line {
    pub from: Vec3,
    pub to: Vec3,
    pub color: Color,
}
