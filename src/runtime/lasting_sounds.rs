//! The sound commands whose effect goes on: volumes, music and loops. A game that is rewound sends them again, so that
//! it sounds as it did then.

use crate::base::limits;
use crate::frame::SoundCommand;

/// The commands since the scene began that no later one has cancelled, oldest first.
#[derive(Clone, Default)]
pub struct LastingSounds(Vec<SoundCommand>);

impl LastingSounds {
    /// Keeps a command if its effect goes on, and removes the earlier commands that it cancels.
    pub fn note(&mut self, command: &SoundCommand) {
        self.0.retain(|earlier| !cancels(command, earlier));
        let lasts = match command {
            SoundCommand::Stop(_) => false,
            SoundCommand::Play { sound, .. } => sound.r#loop,
            _ => true,
        };
        if lasts && self.0.len() < limits::SOUNDS_PER_TICK {
            self.0.push(command.clone());
        }
    }

    pub fn commands(&self) -> &[SoundCommand] {
        &self.0
    }
}

/// Whether the `earlier` command need not be sent again after the `later` one.
fn cancels(later: &SoundCommand, earlier: &SoundCommand) -> bool {
    use SoundCommand::{Music, Play, SceneEnded, Stop, StopMusic, Volume};
    match (later, earlier) {
        (SceneEnded, _) => true,
        (Stop(stopped), Play { id, .. } | Music { id, .. }) => stopped == id,
        (Music { .. } | StopMusic, Music { .. } | StopMusic) => true,
        (Volume { .. }, Volume { .. }) => true,
        _ => false,
    }
}
