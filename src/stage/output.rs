use crate::base::{Diagnostic, Result, limits};
use crate::frame::{SoundCommand, SoundId};

/// What the game asks of the world outside. The adapters take it after each tick.
#[derive(Default)]
pub struct Output {
    pub printed: String,
    pub sounds: Vec<SoundCommand>,
    pub quit: bool,
    pub show_mods: bool,
    pub pointer_locked: bool,
    pub fullscreen: bool,
    pub last_sound: SoundId,
    /// The events emitted, with their ticks and arguments, while the overlay asks for them.
    pub events: Vec<(u64, String)>,
    /// The results of what was typed into the console.
    pub replies: Vec<String>,
    /// Of the last reply.
    pub reply_is_error: bool,
}

impl Output {
    pub fn print(&mut self, line: &str) -> Result<()> {
        if self.printed.len() + line.len() > limits::PRINTED {
            return Err(Diagnostic::new(format!(
                "one tick has printed more than the limit of {} MiB",
                limits::PRINTED >> 20
            )));
        }
        self.printed.extend([line, "\n"]);
        Ok(())
    }

    /// Sounds past the limit of one tick are dropped, as nobody could hear them. Other commands get more room, as a
    /// lost stop would be heard.
    pub fn sound(&mut self, command: SoundCommand) {
        let starts = matches!(command, SoundCommand::Play { .. });
        let room = if starts { limits::SOUNDS_PER_TICK } else { 16 * limits::SOUNDS_PER_TICK };
        if self.sounds.len() < room {
            self.sounds.push(command);
        }
    }

    pub fn next_sound_id(&mut self) -> SoundId {
        self.last_sound = self.last_sound.wrapping_add(1);
        self.last_sound
    }

    /// Takes over what the scene before has left undelivered.
    pub fn continue_from(&mut self, before: Self) {
        *self = Self { pointer_locked: false, fullscreen: self.fullscreen, ..before };
        self.sounds.push(SoundCommand::SceneEnded);
    }
}
