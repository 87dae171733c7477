//! The settings for a scene's sky, fog and lights, as scenes and scripts write them. Each frame carries them.
//!
//! In `record!`, a field is `name: Type = default => allowed range`, and the quoted text names the struct in messages.
//! `by f as "Type"` allows a short form, which `f` reads and which has that type in Luau.

use crate::base::{Color, Result, Shared, impl_state_by_copy};
use crate::data::{Field, Node, Reader, choice, record};

record! {
    /// The scene's settings that affect the picture.
    pub struct Environment("a scene") {
        /// What is behind everything: one colour, or a gradient.
        sky: Sky = Sky::default(),
        /// Haze that grows with distance.
        fog: Option<Fog> = None,
        /// How strongly the sky lights every surface.
        ambient: f32 = 1.0 => 0.0..=100.0,
        /// Multiplies all light before tone mapping.
        exposure: f32 = 1.0 => 0.0..=100.0,
        /// Whether bright light rolls off to white in place of clipping.
        tone_mapping: bool = true,
    }
}

record! {
    /// A gradient from straight up to straight down.
    pub struct Sky("the sky" by read_plain_sky as "Color") {
        /// The colour overhead.
        top: Color = Color::hex(0x4f8fd6),
        /// The colour at eye level.
        horizon: Color = Color::hex(0xcfe4f2),
        /// The colour below, unless fog hides it.
        ground: Color = Color::hex(0xa3b8c9),
    }
}

/// Reads the short form of a sky: one colour for the whole of it.
fn read_plain_sky(sky: &mut Sky, node: &Node, reader: &mut Reader) -> Result<()> {
    sky.top.read(node, reader)?;
    sky.horizon = sky.top;
    sky.ground = sky.top;
    Ok(())
}

record! {
    /// Haze between two distances from the camera.
    pub struct Fog("fog") {
        /// The sky's horizon, unless given.
        color: Option<Color> = None,
        /// Where it begins, in metres.
        near: f32 = 20.0 => 0.0..,
        /// Where it hides everything.
        far: f32 = 120.0 => 0.0..,
    }
}

choice! {
    /// The shape of a light: parallel rays from far away, or rays from one point.
    pub enum LightKind { Sun = "sun", Point = "point", }
}

record! {
    /// A light. A sun shines along its entity's forward.
    pub struct Light("a light") {
        /// A sun lights the whole scene; a point lights what is near.
        kind: LightKind = LightKind::Sun,
        /// The light's colour.
        color: Color = Color::WHITE,
        /// 1 is a good daylight, or a good lamp.
        intensity: f32 = 1.0 => 0.0..=1e6,
        /// How far a point light reaches, in metres.
        range: f32 = 10.0 => 1e-3..=1e6,
        /// Whether a sun casts shadows.
        shadows: bool = true,
    }
}

impl_state_by_copy!(Environment);

impl Shared for Light {}
