//! One playing sound, and how loud and from which side the listener hears it. The `Mixer` owns the voices.

use std::convert::Infallible;
use std::time::Duration;

use glam::Vec3;
use kira::sound::PlaybackState;
use kira::sound::static_sound::StaticSoundHandle;
use kira::sound::streaming::StreamingSoundHandle;
use kira::{Decibels, Panning, Tween};

use crate::frame::{Sound, SoundId, View};

/// How long a change of volume takes: just long enough that it does not click.
pub(super) const SMOOTHING: Duration = Duration::from_millis(15);
/// A sound is at full volume within this many metres. Beyond that, it falls as one over its distance.
const FULL_VOLUME_DISTANCE: f32 = 12.0;
/// The panning of a sound that is straight to one side. It is less than 1, so that the other ear still hears it.
const MAX_PANNING: f32 = 0.8;

/// A sound that has been started.
pub(super) struct Voice {
    pub id: SoundId,
    pub sound: Sound,
    pub handle: Handle,
}

/// kira's handle to a sound. Its two kinds have the same methods, but share no trait.
pub(super) enum Handle {
    /// The sound was decoded whole, beforehand.
    Static(StaticSoundHandle),
    /// The sound is decoded as it plays.
    Streaming(StreamingSoundHandle<Infallible>),
}

impl Voice {
    pub fn has_stopped(&self) -> bool {
        let state = match &self.handle {
            Handle::Static(handle) => handle.state(),
            Handle::Streaming(handle) => handle.state(),
        };
        state == PlaybackState::Stopped
    }

    /// Moves smoothly to the levels for a new master volume or listener.
    pub fn update_levels(&mut self, master_volume: f32, listener: &View) {
        let levels = Levels::new(&self.sound, master_volume, listener);
        let tween = linear_tween(SMOOTHING);
        match &mut self.handle {
            Handle::Static(handle) => {
                handle.set_volume(levels.volume, tween);
                handle.set_panning(levels.panning, tween);
            }
            Handle::Streaming(handle) => {
                handle.set_volume(levels.volume, tween);
                handle.set_panning(levels.panning, tween);
            }
        }
    }

    pub fn stop(&mut self, fade_out: Tween) {
        match &mut self.handle {
            Handle::Static(handle) => handle.stop(fade_out),
            Handle::Streaming(handle) => handle.stop(fade_out),
        }
    }
}

/// How loud a sound is for the listener, and how far to the right.
pub(super) struct Levels {
    pub volume: Decibels,
    pub panning: Panning,
}

impl Levels {
    /// `master_volume` is the game's multiplier for all effects, or for music.
    pub fn new(sound: &Sound, master_volume: f32, listener: &View) -> Self {
        let offset = offset_from_listener(sound, listener);
        let distance = offset.length();

        let amplitude = sound.volume * master_volume * FULL_VOLUME_DISTANCE / distance.max(FULL_VOLUME_DISTANCE);
        let decibels = (20.0 * amplitude.log10()).max(Decibels::SILENCE.0);
        // Within a metre, a sound moves towards the middle, so that it does not jump as it passes the listener.
        let rightness = offset.x / distance.max(1.0);
        Self { volume: Decibels(decibels), panning: Panning(rightness * MAX_PANNING) }
    }
}

/// Returns where a sound is in the listener's own space, in metres. One with no valid position is at the listener.
fn offset_from_listener(sound: &Sound, listener: &View) -> Vec3 {
    let mut offset = match sound.position {
        Some(position) => listener.orientation.inverse() * (position - listener.position),
        None => Vec3::ZERO,
    };
    if !offset.is_finite() {
        offset = Vec3::ZERO;
    }

    // An orthographic camera shows the same picture from any distance, so the sound's depth is replaced by a fixed one.
    // Its offset across the screen is scaled so that the view's height counts as `FULL_VOLUME_DISTANCE`.
    if let Some(view_height) = listener.camera.ortho_height {
        let across = offset.truncate() * FULL_VOLUME_DISTANCE / view_height;
        offset = across.extend(FULL_VOLUME_DISTANCE / 2.0);
    }
    offset
}

pub(super) fn linear_tween(duration: Duration) -> Tween {
    Tween { duration, ..Tween::default() }
}
