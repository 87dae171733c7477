//! Plays a game's sound commands on the sound device.
//!
//! `Audio` opens the device and feeds the `Mixer`, which does the playing. Only a window creates an `Audio`, so tests
//! and headless runs are silent.

mod mixer;
mod voice;

use std::thread::JoinHandle;

use kira::DefaultBackend;
pub use mixer::{MAX_EFFECTS, Mixer};

use crate::assets::Assets;
use crate::base::Diagnostic;
use crate::frame::{SoundCommand, View};

/// The most commands that are kept while the device is not yet open.
const MAX_QUEUED_COMMANDS: usize = 1024;

/// What to tell a user who has no sound device.
const NO_DEVICE_HELP: &str = if cfg!(target_os = "linux") {
    "connect speakers or headphones, and check that PipeWire or PulseAudio runs with its ALSA plugin installed"
} else {
    "connect speakers or headphones, and choose an output in the system's sound settings"
};

/// The sound device. It opens when the game first plays something, on another thread, as opening can take long.
#[derive(Default)]
pub struct Audio {
    device: Device,
    /// The commands that wait for the device to open.
    queue: Vec<SoundCommand>,
}

/// How far opening the device has got.
#[derive(Default)]
enum Device {
    /// The game has played nothing yet.
    #[default]
    Unopened,
    Opening(JoinHandle<Option<Box<Mixer<DefaultBackend>>>>),
    Open(Box<Mixer<DefaultBackend>>),
    /// Opening failed, or `Audio::finish` was called. Commands are dropped.
    Unavailable,
}

impl Audio {
    /// Carries out a frame's commands, as heard from `listener`. Call it every frame, even with no commands.
    pub fn play(&mut self, commands: Vec<SoundCommand>, listener: &View, assets: &Assets) {
        self.update_device(&commands);
        self.queue.extend(commands);

        match &mut self.device {
            Device::Open(mixer) => {
                mixer.listen_from(listener);
                for command in self.queue.drain(..) {
                    mixer.apply(command, assets);
                }
            }
            Device::Unavailable => self.queue.clear(),
            Device::Unopened | Device::Opening(_) => trim_queue(&mut self.queue),
        }
    }

    /// Closes the device. If it is still opening, this waits, so that even the shortest run warns when there is none.
    pub fn finish(&mut self) {
        if let Device::Opening(thread) = std::mem::replace(&mut self.device, Device::Unavailable) {
            // The thread prints its own warning, and its mixer is of no more use.
            drop(thread.join());
        }
    }

    /// Starts to open the device if `commands` need it, or takes the outcome of opening it if that has finished.
    fn update_device(&mut self, commands: &[SoundCommand]) {
        self.device = match std::mem::take(&mut self.device) {
            Device::Unopened if commands.iter().any(starts_a_sound) => Device::Opening(std::thread::spawn(open_device)),
            Device::Opening(thread) if thread.is_finished() => match thread.join() {
                Ok(Some(mixer)) => Device::Open(mixer),
                Ok(None) | Err(_) => Device::Unavailable,
            },
            unchanged => unchanged,
        };
    }
}

fn starts_a_sound(command: &SoundCommand) -> bool {
    matches!(command, SoundCommand::Play { .. } | SoundCommand::Music { .. })
}

fn is_one_shot(command: &SoundCommand) -> bool {
    matches!(command, SoundCommand::Play { sound, .. } if !sound.r#loop)
}

/// Cuts the queue down to `MAX_QUEUED_COMMANDS`, dropping the oldest first. Effects that do not loop are dropped before
/// any other command, as losing music, a loop or a change of volume would have a lasting effect.
fn trim_queue(queue: &mut Vec<SoundCommand>) {
    let excess = queue.len().saturating_sub(MAX_QUEUED_COMMANDS);
    let dropped_one_shots = queue.extract_if(.., |command| is_one_shot(command)).take(excess).count();
    queue.drain(..excess - dropped_one_shots);
}

/// Opens the default device, or prints a warning and returns `None`.
fn open_device() -> Option<Box<Mixer<DefaultBackend>>> {
    // On failure, ALSA prints a dozen lines of its own. This handler diverts the current thread's into a buffer.
    #[cfg(target_os = "linux")]
    let _alsa_errors = alsa::Output::local_error_handler();

    let Ok(mixer) = Mixer::new() else {
        let problem = Diagnostic::new("no sound device could be opened, so the game plays without sound");
        eprintln!("{}", problem.help(NO_DEVICE_HELP).warning());
        return None;
    };
    Some(Box::new(mixer))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Sound;

    #[test]
    fn the_volume_outlasts_a_flood_of_effects_while_the_device_opens() {
        let effect = SoundCommand::Play { id: 1, path: "a.wav".into(), sound: Sound::default() };
        let mut queue = vec![SoundCommand::Volume { effects: 0.0, music: 0.0 }];
        queue.extend(vec![effect; MAX_QUEUED_COMMANDS * 2]);
        trim_queue(&mut queue);
        assert_eq!(queue.len(), MAX_QUEUED_COMMANDS);
        assert!(matches!(queue[0], SoundCommand::Volume { .. }));

        queue.extend(vec![SoundCommand::SceneEnded; MAX_QUEUED_COMMANDS * 2]);
        trim_queue(&mut queue);
        assert_eq!(queue.len(), MAX_QUEUED_COMMANDS);
    }
}
