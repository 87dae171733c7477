//! The game's output as plain data: things to draw, widgets to show and sounds to play.
//!
//! `Stage::draw` fills a `Frame`, and the `render`, `ui` and `audio` modules consume these types. Nothing here refers
//! to an entity or to the world, so those modules need to know neither.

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
use crate::data::asset::ImagePath;

/// Everything needed to draw the game at one moment, which may lie between two ticks. Positions are in the world.
#[derive(Default)]
pub struct Frame {
    pub view: View,
    pub environment: Environment,
    /// The visible lights. There is always one at least, because a scene that has none gets a sun.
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

/// One mesh to draw.
#[derive(PartialEq)]
pub struct Draw {
    /// The transform from the mesh's space to the world.
    pub transform: Affine3A,
    pub color: Color,
    pub mesh: Mesh,
    /// Without a material, a primitive uses the default one and a model uses its own.
    pub material: Option<Rc<Material>>,
    pub animation: Option<Box<Animation>>,
}

/// The clips that pose an animated model in this frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    pub playing: ClipTime,
    /// The clip that is fading out, and its weight, which falls from 1 to 0.
    pub fading: Option<(ClipTime, f32)>,
}

/// A moment in one of a model's animation clips.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipTime {
    pub clip: Name,
    /// The seconds from the start of the clip.
    pub time: f32,
}

/// A light together with its position and direction in the world.
#[derive(PartialEq)]
pub struct PlacedLight {
    pub light: Light,
    pub position: Vec3,
    /// The direction in which a sun shines.
    pub forward: Vec3,
}

/// One particle, which is drawn as a square that faces the camera.
#[derive(PartialEq)]
pub struct Particle {
    pub position: Vec3,
    /// Its width in metres.
    pub size: f32,
    pub color: Color,
    /// Without a texture, it is drawn as a soft dot.
    pub texture: Option<ImagePath>,
    /// Whether it adds its light to what is behind it.
    pub additive: bool,
    /// Its place in the order of drawing, like `Material::order`.
    pub order: i32,
}

/// A straight line between two points in the world.
#[derive(PartialEq)]
pub struct Line {
    pub from: Vec3,
    pub to: Vec3,
    pub color: Color,
}
