//! A game's effects other than its picture: printed text, sounds, and requests to the window.

use crate::base::{Diagnostic, Result, impl_state, limits};
use crate::frame::{SoundCommand, SoundId};

/// The most sound commands of all kinds that one tick may queue. It is well above the limit on `Play` commands, because
/// a dropped `Stop` would leave a sound playing.
const MAX_SOUND_COMMANDS: usize = 16 * limits::SOUNDS_PER_TICK;

/// What the game has asked of the program around it. Scripts write here, and the adapters read it after each tick.
#[derive(Clone, Default)]
pub struct Output {
    /// The lines that scripts have printed, each ending in a newline.
    pub printed: String,
    pub sounds: Vec<SoundCommand>,
    /// Whether a script has asked to quit.
    pub quit: bool,
    /// Whether a script has asked to open the mods screen.
    pub show_mods: bool,
    /// Whether the game wants the pointer locked to the window.
    pub pointer_locked: bool,
    /// Whether the game wants to fill the screen.
    pub fullscreen: bool,
    /// The id that `next_sound_id` last returned.
    pub last_sound: SoundId,
    /// The results of the lines that were typed into the console.
    pub replies: Vec<String>,
    /// Whether the last of `replies` is an error message.
    pub reply_is_error: bool,
}

impl_state! {
    Output {
        printed, sounds, quit, show_mods, pointer_locked, fullscreen, last_sound, replies, reply_is_error,
    }
}

impl Output {
    /// Appends a line to `printed`. Fails if that would pass the limit.
    pub fn print(&mut self, line: &str) -> Result<()> {
        if self.printed.len() + line.len() > limits::PRINTED {
            let limit_mib = limits::PRINTED >> 20;
            return Err(Diagnostic::new(format!("one tick has printed more than the limit of {limit_mib} MiB")));
        }
        self.printed.push_str(line);
        self.printed.push('\n');
        Ok(())
    }

    /// Queues a sound command. Past the limit it is silently dropped, since nobody could hear so many sounds at once.
    pub fn sound(&mut self, command: SoundCommand) {
        let limit = match command {
            SoundCommand::Play { .. } => limits::SOUNDS_PER_TICK,
            _ => MAX_SOUND_COMMANDS,
        };
        if self.sounds.len() < limit {
            self.sounds.push(command);
        }
    }

    /// Returns an id for a new sound.
    pub fn next_sound_id(&mut self) -> SoundId {
        self.last_sound = self.last_sound.wrapping_add(1);
        self.last_sound
    }

    /// Takes over the output of the previous scene, so that nothing undelivered is lost. It unlocks the pointer, and
    /// stops that scene's looping sounds.
    pub fn continue_from(&mut self, previous: Self) {
        *self = Self { pointer_locked: false, fullscreen: self.fullscreen, ..previous };
        self.sounds.push(SoundCommand::SceneEnded);
    }
}
