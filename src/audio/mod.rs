//! Sound commands to the sound device. Only a window makes an `Audio`, so tests and headless runs are silent.

mod mixer;

use std::thread::JoinHandle;

use kira::DefaultBackend;
pub use mixer::{Mixer, VOICES};

use crate::assets::Assets;
use crate::base::Diagnostic;
use crate::frame::{SoundCommand, View};

/// Commands that wait for a device that is slow to open.
const WAITING: usize = 1024;

/// The device opens when the game first plays something, and on another thread, as that can take long.
#[derive(Default)]
pub struct Audio {
    device: Device,
    waiting: Vec<SoundCommand>,
}

#[derive(Default)]
enum Device {
    #[default]
    Unused,
    Opening(JoinHandle<Option<Box<Mixer<DefaultBackend>>>>),
    Open(Box<Mixer<DefaultBackend>>),
    Missing,
}

impl Audio {
    /// Call it every frame.
    pub fn play(&mut self, commands: Vec<SoundCommand>, listener: &View, assets: &Assets) {
        let sounds = |command: &_| matches!(command, SoundCommand::Play { .. } | SoundCommand::Music { .. });
        self.device = match std::mem::take(&mut self.device) {
            Device::Unused if commands.iter().any(sounds) => Device::Opening(std::thread::spawn(open)),
            Device::Opening(thread) if thread.is_finished() => {
                thread.join().ok().flatten().map_or(Device::Missing, Device::Open)
            }
            device => device,
        };
        self.waiting.extend(commands);
        match &mut self.device {
            Device::Open(mixer) => {
                mixer.listen_from(listener);
                self.waiting.drain(..).for_each(|command| mixer.apply(command, assets));
            }
            Device::Missing => self.waiting.clear(),
            Device::Unused | Device::Opening(_) => shed(&mut self.waiting),
        }
    }

    /// Lets an attempt to open the device end, so that even the shortest run says when there is none.
    pub fn finish(&mut self) {
        if let Device::Opening(thread) = std::mem::replace(&mut self.device, Device::Missing) {
            _ = thread.join();
        }
    }
}

/// Cuts the commands down to `WAITING`. Old effects go first, as music, loops and volumes would be missed for good.
fn shed(waiting: &mut Vec<SoundCommand>) {
    let excess = waiting.len().saturating_sub(WAITING);
    let is_brief = |command: &mut _| matches!(command, SoundCommand::Play { sound, .. } if !sound.r#loop);
    let dropped = waiting.extract_if(.., is_brief).take(excess).count();
    waiting.drain(..excess - dropped);
}

fn open() -> Option<Box<Mixer<DefaultBackend>>> {
    // ALSA would print a dozen lines of its own. This keeps those of the present thread in a buffer.
    #[cfg(target_os = "linux")]
    let _chatter = alsa::Output::local_error_handler();
    let remedy = if cfg!(target_os = "linux") {
        "connect speakers or headphones, and check that PipeWire or PulseAudio runs with its ALSA plugin installed"
    } else {
        "connect speakers or headphones, and choose an output in the system's sound settings"
    };
    let problem = Diagnostic::new("no sound device could be opened, so the game plays without sound").help(remedy);
    Mixer::new().inspect_err(|_| eprintln!("{}", problem.warning())).ok().map(Box::new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Sound;

    #[test]
    fn the_volume_outlasts_a_flood_of_effects_while_the_device_opens() {
        let effect = |_| SoundCommand::Play { id: 1, path: "a.wav".into(), sound: Sound::default() };
        let mut waiting = vec![SoundCommand::Volume { effects: 0.0, music: 0.0 }];
        waiting.extend((0..WAITING * 2).map(effect));
        shed(&mut waiting);
        assert_eq!(waiting.len(), WAITING);
        assert!(matches!(waiting[0], SoundCommand::Volume { .. }));

        waiting.extend((0..WAITING * 2).map(|_| SoundCommand::SceneEnded));
        shed(&mut waiting);
        assert_eq!(waiting.len(), WAITING);
    }
}
