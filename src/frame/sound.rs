//! The commands that a game sends to the `audio` module. A tick queues them in `stage::Output`.
//!
//! In `record!`, a field is `name: Type = default => allowed range`, and the quoted text names the struct in messages.

use glam::Vec3;

use crate::base::{Name, impl_state_by_copy};
use crate::data::record;

record! {
    /// How a sound plays.
    pub struct Sound("a sound's options") {
        /// Multiplies the file's loudness.
        volume: f32 = 1.0 => 0.0..=10.0,
        /// Multiplies the speed and the pitch.
        pitch: f32 = 1.0 => 0.01..=16.0,
        /// Plays until it is stopped or the scene ends.
        r#loop: bool = false,
        /// A point in the world, heard from the camera.
        position: Option<Vec3> = None,
    }
}

/// Identifies one playing of a sound or of music, so that it can be stopped.
pub type SoundId = u32;

/// An instruction to the mixer. Its path has already passed `Assets::check`.
#[derive(Clone, Debug, PartialEq)]
pub enum SoundCommand {
    /// Starts a sound effect.
    Play { id: SoundId, path: Name, sound: Sound },
    /// Starts looping music, with a cross-fade from the music before. If the same music is already playing, it goes on
    /// under the new id.
    Music { id: SoundId, path: Name, volume: f32 },
    /// Stops the effect or the music that has this id.
    Stop(SoundId),
    /// Stops whatever music is playing.
    StopMusic,
    /// Sets the factors by which the volumes of all effects, and of music, are multiplied.
    Volume { effects: f32, music: f32 },
    /// Stops the looping effects. Music goes on into the next scene.
    SceneEnded,
}

impl_state_by_copy!(SoundCommand);

impl SoundCommand {
    /// Returns the id of the effect or the music that it starts.
    pub fn id(&self) -> Option<SoundId> {
        if let Self::Play { id, .. } | Self::Music { id, .. } = self { Some(*id) } else { None }
    }

    /// Returns a command that starts the same effect or music under another id. Any other command is returned as it is.
    pub fn with_id(&self, new_id: SoundId) -> Self {
        let mut command = self.clone();
        if let Self::Play { id, .. } | Self::Music { id, .. } = &mut command {
            *id = new_id;
        }
        command
    }
}
