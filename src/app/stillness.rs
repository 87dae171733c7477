//! Tells whether a frame would look like the one before it, so that a still game is not drawn again.

use crate::assets::Assets;
use crate::frame::{Frame, Material};

/// The UI is left out: it knows of its own changes.
pub fn looks_the_same(before: &Frame, now: &Frame, assets: &Assets) -> bool {
    let Frame { view, environment, lights, draws, particles, lines, time, ui: _ } = now;
    let materials = || draws.iter().filter_map(|draw| draw.material.as_deref());
    (view, environment, lights, lines) == (&before.view, &before.environment, &before.lights, &before.lines)
        && *particles == before.particles
        && *draws == before.draws
        && (*time == before.time || !materials().any(|material| follows_time(material, assets)))
}

fn follows_time(material: &Material, assets: &Assets) -> bool {
    let shader = material.shader.as_ref().and_then(|path| assets.shader(path).ok());
    material.fps > 0.0 || shader.is_some_and(|shader| shader.source.text.contains("time"))
}
