use glam::Vec3;

use crate::base::Name;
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

pub type SoundId = u32;

/// Paths have been checked by `Assets::check`.
#[derive(Clone, Debug, PartialEq)]
pub enum SoundCommand {
    Play {
        id: SoundId,
        path: Name,
        sound: Sound,
    },
    /// Loops, and fades over from the music before. Music that is already playing goes on, under the new id.
    Music {
        id: SoundId,
        path: Name,
        volume: f32,
    },
    Stop(SoundId),
    StopMusic,
    /// Multipliers for all effects and for music.
    Volume {
        effects: f32,
        music: f32,
    },
    /// Looping effects stop. Music goes on into the next scene.
    SceneEnded,
}
