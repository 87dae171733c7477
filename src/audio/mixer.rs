//! Plays sound commands on any of kira's backends.

use std::convert::Infallible;
use std::time::Duration;

use glam::Vec3;
use kira::backend::Backend;
use kira::effect::compressor::CompressorBuilder;
use kira::sound::PlaybackState;
use kira::sound::static_sound::StaticSoundHandle;
use kira::sound::streaming::{StreamingSoundData, StreamingSoundHandle};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Easing, Panning, Tween};

use crate::assets::Assets;
use crate::base::{Diagnostic, Name};
use crate::frame::{Sound, SoundCommand, SoundId, View};

/// Effects that play at once. One more ends the oldest.
pub const VOICES: usize = 64;
const CROSS_FADE: Duration = Duration::from_secs(1);
/// Just long enough that a change does not click.
const SMOOTHING: Duration = Duration::from_millis(15);
/// A sound is at full volume within this many metres, and then falls as one over its distance.
const NEAR: f32 = 12.0;

pub struct Mixer<B: Backend> {
    manager: AudioManager<B>,
    /// Oldest first.
    effects: Vec<Voice>,
    music: Option<(Name, Voice)>,
    effects_volume: f32,
    music_volume: f32,
    listener: View,
}

struct Voice {
    id: SoundId,
    sound: Sound,
    handle: Handle,
}

enum Handle {
    Whole(StaticSoundHandle),
    Streamed(StreamingSoundHandle<Infallible>),
}

/// kira's two kinds of sound have the same methods, and no trait for them.
macro_rules! either {
    ($handle:expr, $($call:tt)*) => {
        match $handle {
            Handle::Whole(handle) => handle.$($call)*,
            Handle::Streamed(handle) => handle.$($call)*,
        }
    };
}

impl<B: Backend<Settings: Default>> Mixer<B> {
    pub fn new() -> Result<Self, B::Error> {
        // Many sounds at once would otherwise clip.
        let limiter = CompressorBuilder::new().threshold(-2.0).ratio(12.0).attack_duration(Duration::from_millis(2));
        // A voice keeps its place while it fades out.
        let main_track_builder = MainTrackBuilder::new().sound_capacity(VOICES * 8).with_effect(limiter);
        let manager = AudioManager::new(AudioManagerSettings { main_track_builder, ..Default::default() })?;
        let (effects, listener) = (Vec::new(), View::default());
        Ok(Self { manager, effects, music: None, effects_volume: 1.0, music_volume: 1.0, listener })
    }

    pub fn backend(&mut self) -> &mut B {
        self.manager.backend_mut()
    }

    pub fn apply(&mut self, command: SoundCommand, assets: &Assets) {
        match command {
            SoundCommand::Play { id, path, sound } => {
                self.make_room();
                let voice = self.start(id, &path, sound, self.effects_volume, None, assets);
                self.effects.extend(voice);
            }
            SoundCommand::Music { id, path, volume } => self.play_music(id, path, volume, assets),
            SoundCommand::Stop(id) => {
                self.stop_effects(|voice| voice.id == id);
                if self.music.as_ref().is_some_and(|(_, voice)| voice.id == id) {
                    self.stop_music(CROSS_FADE / 4);
                }
            }
            SoundCommand::StopMusic => self.stop_music(CROSS_FADE / 4),
            SoundCommand::Volume { effects, music } => {
                (self.effects_volume, self.music_volume) = (effects, music);
                self.effects.iter_mut().for_each(|voice| voice.adjust(effects, &self.listener));
                self.music.iter_mut().for_each(|(_, voice)| voice.adjust(music, &self.listener));
            }
            SoundCommand::SceneEnded => self.stop_effects(|voice| voice.sound.r#loop),
        }
    }

    /// Moves the ears to the camera.
    pub fn listen_from(&mut self, view: &View) {
        if *view != self.listener {
            self.listener = view.clone();
            let placed = self.effects.iter_mut().filter(|voice| voice.sound.position.is_some());
            placed.for_each(|voice| voice.adjust(self.effects_volume, view));
        }
    }

    fn play_music(&mut self, id: SoundId, path: Name, volume: f32, assets: &Assets) {
        if let Some((_, voice)) = self.music.as_mut().filter(|(playing, _)| *playing == path) {
            (voice.id, voice.sound.volume) = (id, volume);
            return voice.adjust(self.music_volume, &self.listener);
        }
        // Tweens run in decibels. These curves keep both pieces audible while they cross.
        let fade = self.music.as_ref().map(|_| Tween { easing: Easing::OutPowi(4), ..over(CROSS_FADE) });
        self.stop_music(CROSS_FADE);
        let sound = Sound { volume, r#loop: true, ..Sound::default() };
        self.music = self.start(id, &path, sound, self.music_volume, fade, assets).map(|voice| (path, voice));
    }

    fn stop_music(&mut self, fade: Duration) {
        if let Some((_, mut voice)) = self.music.take() {
            voice.stop(Tween { easing: Easing::InPowi(4), ..over(fade) });
        }
    }

    fn stop_effects(&mut self, which: impl Fn(&Voice) -> bool) {
        self.effects.extract_if(.., |voice| which(voice)).for_each(|mut voice| voice.stop(over(SMOOTHING)));
    }

    /// Loops go last, as they would be missed for longest.
    fn make_room(&mut self) {
        self.effects.retain(|voice| either!(&voice.handle, state()) != PlaybackState::Stopped);
        if self.effects.len() >= VOICES {
            let oldest = self.effects.iter().position(|voice| !voice.sound.r#loop).unwrap_or(0);
            self.effects.remove(oldest).stop(over(SMOOTHING));
        }
    }

    fn start(
        &mut self,
        id: SoundId,
        path: &str,
        sound: Sound,
        gain: f32,
        fade: Option<Tween>,
        assets: &Assets,
    ) -> Option<Voice> {
        let report = |problem: &Diagnostic| eprintln!("{problem}");
        let ((volume, panning), rate) = (heard(&sound, gain, &self.listener), f64::from(sound.pitch));
        let track = self.manager.main_track();
        // kira would start a stream's thread before it finds that there is no room.
        if track.num_sounds() >= track.sound_capacity() {
            return None;
        }
        let handle = if let Some(stream) = assets.stream(path, sound.r#loop).inspect_err(report).ok()? {
            let data = StreamingSoundData::from_decoder(stream).volume(volume).panning(panning);
            Handle::Streamed(track.play(data.playback_rate(rate).fade_in_tween(fade)).ok()?)
        } else {
            let data = assets.sound(path).inspect_err(report).ok()?;
            let data = data.volume(volume).panning(panning).playback_rate(rate).fade_in_tween(fade);
            Handle::Whole(track.play(if sound.r#loop { data.loop_region(..) } else { data }).ok()?)
        };
        Some(Voice { id, sound, handle })
    }
}

impl Voice {
    fn adjust(&mut self, gain: f32, listener: &View) {
        let (volume, panning) = heard(&self.sound, gain, listener);
        either!(&mut self.handle, set_volume(volume, over(SMOOTHING)));
        either!(&mut self.handle, set_panning(panning, over(SMOOTHING)));
    }

    fn stop(&mut self, fade: Tween) {
        either!(&mut self.handle, stop(fade));
    }
}

fn over(duration: Duration) -> Tween {
    Tween { duration, ..Tween::default() }
}

/// How loud a sound is from the camera, and how far to its right.
fn heard(sound: &Sound, gain: f32, listener: &View) -> (Decibels, Panning) {
    let relative = |at| listener.orientation.inverse() * (at - listener.position);
    let mut offset = sound.position.map(relative).filter(|offset: &Vec3| offset.is_finite()).unwrap_or_default();
    // How far back an orthographic camera stands means nothing, so all that it shows is near.
    if let Some(height) = listener.camera.ortho_height {
        offset = (offset.truncate() * NEAR / height).extend(NEAR / 2.0);
    }
    let amplitude = sound.volume * gain * NEAR / offset.length().max(NEAR);
    let side = offset.x / offset.length().max(1.0);
    (Decibels((20.0 * amplitude.log10()).max(Decibels::SILENCE.0)), Panning(side * 0.8))
}
