//! Carries out sound commands with kira. It works on any of kira's backends, so tests can capture what it plays.

use std::time::Duration;

use kira::backend::Backend;
use kira::effect::compressor::CompressorBuilder;
use kira::sound::streaming::StreamingSoundData;
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Easing, Tween};

use super::voice::{Handle, Levels, SMOOTHING, Voice, linear_tween};
use crate::assets::{Assets, Repeat};
use crate::base::{Name, Result};
use crate::frame::{Sound, SoundCommand, SoundId, View};

/// The most effects that play at once. One more stops the oldest.
pub const MAX_EFFECTS: usize = 64;
/// The most sounds that kira holds. It is above `MAX_EFFECTS`, as a stopped sound keeps its place as it fades out.
const TRACK_CAPACITY: usize = MAX_EFFECTS * 8;
/// How long one piece of music takes to give way to the next.
const MUSIC_CROSS_FADE: Duration = Duration::from_secs(1);
/// How long music takes to stop when none follows it.
const MUSIC_FADE_OUT: Duration = Duration::from_millis(250);

/// Plays up to `MAX_EFFECTS` effects and one piece of music.
pub struct Mixer<B: Backend> {
    manager: AudioManager<B>,
    /// Oldest first.
    effects: Vec<Voice>,
    music: Option<Music>,
    /// The game's multiplier for all effects.
    effects_volume: f32,
    /// The game's multiplier for music.
    music_volume: f32,
    listener: View,
}

/// The piece of music that is playing.
struct Music {
    path: Name,
    voice: Voice,
}

impl<B: Backend<Settings: Default>> Mixer<B> {
    /// Opens the backend with its default settings.
    pub fn new() -> Result<Self, B::Error> {
        // Many sounds at once would clip without a limiter.
        let limiter = CompressorBuilder::new().threshold(-2.0).ratio(12.0).attack_duration(Duration::from_millis(2));
        let main_track_builder = MainTrackBuilder::new().sound_capacity(TRACK_CAPACITY).with_effect(limiter);
        let manager = AudioManager::new(AudioManagerSettings { main_track_builder, ..Default::default() })?;
        Ok(Self {
            manager,
            effects: Vec::new(),
            music: None,
            effects_volume: 1.0,
            music_volume: 1.0,
            listener: View::default(),
        })
    }

    pub fn backend(&mut self) -> &mut B {
        self.manager.backend_mut()
    }

    /// Carries out one command. If its sound cannot be loaded, the problem is printed and nothing plays.
    pub fn apply(&mut self, command: SoundCommand, assets: &Assets) {
        match command {
            SoundCommand::Play { id, path, sound } => self.play_effect(id, &path, sound, assets),
            SoundCommand::Music { id, path, volume } => self.play_music(id, path, volume, assets),
            SoundCommand::Stop(id) => self.stop(id),
            SoundCommand::StopMusic => self.stop_music(MUSIC_FADE_OUT),
            SoundCommand::Volume { effects, music } => self.set_volumes(effects, music),
            SoundCommand::SceneEnded => self.stop_effects(|voice| voice.sound.r#loop),
        }
    }

    /// Moves the listener to a camera, and adjusts the effects that have a position.
    pub fn listen_from(&mut self, view: &View) {
        if *view == self.listener {
            return;
        }
        self.listener = view.clone();
        for voice in &mut self.effects {
            if voice.sound.position.is_some() {
                voice.update_levels(self.effects_volume, view);
            }
        }
    }

    fn set_volumes(&mut self, effects_volume: f32, music_volume: f32) {
        self.effects_volume = effects_volume;
        self.music_volume = music_volume;
        for voice in &mut self.effects {
            voice.update_levels(effects_volume, &self.listener);
        }
        if let Some(music) = &mut self.music {
            music.voice.update_levels(music_volume, &self.listener);
        }
    }

    fn play_effect(&mut self, id: SoundId, path: &str, sound: Sound, assets: &Assets) {
        self.make_room_for_effect();
        let fade_in = None;
        if let Some(handle) = self.start(path, &sound, self.effects_volume, fade_in, assets) {
            self.effects.push(Voice { id, sound, handle });
        }
    }

    /// Forgets the effects that have ended and, if every voice is still in use, stops the oldest effect that does not
    /// loop. A loop is stopped only if all are loops, as its loss would be heard for longest.
    fn make_room_for_effect(&mut self) {
        self.effects.retain(|voice| !voice.has_stopped());
        if self.effects.len() >= MAX_EFFECTS {
            let oldest = self.effects.iter().position(|voice| !voice.sound.r#loop).unwrap_or(0);
            self.effects.remove(oldest).stop(linear_tween(SMOOTHING));
        }
    }

    /// Cross-fades to a piece of music. If that piece is already playing, it goes on with the new id and volume.
    fn play_music(&mut self, id: SoundId, path: Name, volume: f32, assets: &Assets) {
        if let Some(music) = &mut self.music
            && music.path == path
        {
            music.voice.id = id;
            music.voice.sound.volume = volume;
            music.voice.update_levels(self.music_volume, &self.listener);
            return;
        }

        // kira fades in decibels, so with linear fades both pieces would be nearly silent halfway. Instead, the new
        // piece rises early, and `stop_music` makes the old one fall late.
        let cross_fade = Tween { easing: Easing::OutPowi(4), ..linear_tween(MUSIC_CROSS_FADE) };
        let fade_in = self.music.is_some().then_some(cross_fade);
        self.stop_music(MUSIC_CROSS_FADE);

        let sound = Sound { volume, r#loop: true, ..Sound::default() };
        if let Some(handle) = self.start(&path, &sound, self.music_volume, fade_in, assets) {
            self.music = Some(Music { path, voice: Voice { id, sound, handle } });
        }
    }

    /// Stops the effect or the music with this id.
    fn stop(&mut self, id: SoundId) {
        self.stop_effects(|voice| voice.id == id);
        if self.music.as_ref().is_some_and(|music| music.voice.id == id) {
            self.stop_music(MUSIC_FADE_OUT);
        }
    }

    fn stop_music(&mut self, fade_out: Duration) {
        if let Some(mut music) = self.music.take() {
            music.voice.stop(Tween { easing: Easing::InPowi(4), ..linear_tween(fade_out) });
        }
    }

    fn stop_effects(&mut self, should_stop: impl Fn(&Voice) -> bool) {
        for mut voice in self.effects.extract_if(.., |voice| should_stop(voice)) {
            voice.stop(linear_tween(SMOOTHING));
        }
    }

    /// Starts to play a file. Returns `None` if it cannot be loaded, or if kira has no room for it.
    fn start(
        &mut self,
        path: &str,
        sound: &Sound,
        master_volume: f32,
        fade_in: Option<Tween>,
        assets: &Assets,
    ) -> Option<Handle> {
        // Check for room here, as kira would start a stream's thread before it finds that there is none.
        let track = self.manager.main_track();
        if track.num_sounds() >= track.sound_capacity() {
            return None;
        }

        let Levels { volume, panning } = Levels::new(sound, master_volume, &self.listener);
        let rate = f64::from(sound.pitch);

        // A long file is streamed, and its stream does its own looping.
        let repeat = if sound.r#loop { Repeat::Forever } else { Repeat::Never };
        let stream_if_long = ok_or_print(assets.stream(path, repeat))?;
        if let Some(stream) = stream_if_long {
            let data = StreamingSoundData::from_decoder(stream);
            let data = data.volume(volume).panning(panning).playback_rate(rate).fade_in_tween(fade_in);
            return track.play(data).ok().map(Handle::Streaming);
        }

        let data = ok_or_print(assets.sound(path))?;
        let mut data = data.volume(volume).panning(panning).playback_rate(rate).fade_in_tween(fade_in);
        if sound.r#loop {
            data = data.loop_region(..);
        }
        track.play(data).ok().map(Handle::Static)
    }
}

/// Returns the value of `result`, or prints its error and returns `None`.
fn ok_or_print<T>(result: Result<T>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(problem) => {
            eprintln!("{problem}");
            None
        }
    }
}
