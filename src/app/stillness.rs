//! Tells whether a frame would look like the one before it, so that a still game is not drawn again.

use crate::assets::Assets;
use crate::frame::{Frame, Material};

/// Returns whether two frames draw the same world. The UI is left out, because it tracks its own changes.
pub fn looks_the_same(before: &Frame, now: &Frame, assets: &Assets) -> bool {
    // Every field is named, so that a new one cannot be forgotten here.
    let Frame { view, environment, lights, draws, particles, lines, time, ui: _ } = now;
    let has_same_content = *view == before.view
        && *environment == before.environment
        && *lights == before.lights
        && *lines == before.lines
        && *particles == before.particles
        && *draws == before.draws;
    if !has_same_content {
        return false;
    }
    if *time == before.time {
        return true;
    }

    let mut materials = draws.iter().filter_map(|draw| draw.material.as_deref());
    !materials.any(|material| is_animated(material, assets))
}

/// Returns whether a material may change with time alone: it plays frames, or its shader mentions `time`.
fn is_animated(material: &Material, assets: &Assets) -> bool {
    let shader = material.shader.as_ref().and_then(|path| assets.shader(path).ok());
    let shader_reads_time = shader.is_some_and(|shader| shader.source.text.contains("time"));
    material.fps > 0.0 || shader_reads_time
}
