//! Listens to the mixer's output. The fixtures hold 0.4 s of a 440 Hz sine at half of full scale.

use std::f32::consts::TAU;
use std::io::Cursor;

use coracle::assets::{Assets, Repeat};
use coracle::audio::{MAX_EFFECTS, Mixer};
use coracle::files::{Files, Layer};
use coracle::frame::{Sound, SoundCommand, View};
use glam::{Quat, Vec3};
use kira::backend::{Backend, Renderer};
use kira::sound::streaming::Decoder;

const RATE: u32 = 48_000;

struct Recorder(Option<Renderer>);

impl Backend for Recorder {
    type Settings = ();
    type Error = ();

    fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// Half a second of a sine at half of full scale.
pub fn wav(hertz: f32) -> Vec<u8> {
    wav_of(hertz, RATE / 2)
}

fn wav_of(hertz: f32, samples: u32) -> Vec<u8> {
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for index in 0..samples {
        writer.write_sample(((TAU * hertz * index as f32 / RATE as f32).sin() * 16384.0) as i16).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

struct Studio {
    mixer: Mixer<Recorder>,
    assets: Assets,
}

/// Left and right samples in turn.
struct Take(Vec<f32>);

impl Studio {
    fn new() -> Self {
        let files = [
            ("440.wav", wav(440.0)),
            ("1000.wav", wav(1000.0)),
            ("long.wav", wav_of(440.0, RATE * 6)),
            ("long.mp3", include_bytes!("fixtures/440.mp3").repeat(40)),
            ("440.ogg", include_bytes!("fixtures/440.ogg").to_vec()),
            ("440.mp3", include_bytes!("fixtures/440.mp3").to_vec()),
        ];
        let layer = Layer::in_memory("game", files.map(|(name, bytes)| (format!("assets/{name}"), bytes)));
        Self { mixer: Mixer::new().unwrap(), assets: Assets::new(Files::new(layer)) }
    }

    fn send(&mut self, command: SoundCommand) -> &mut Self {
        self.mixer.apply(command, &self.assets);
        self
    }

    fn play(&mut self, id: u32, name: &str, sound: Sound) -> &mut Self {
        self.send(SoundCommand::Play { id, path: format!("assets/{name}").into(), sound })
    }

    fn music(&mut self, id: u32, name: &str) -> &mut Self {
        self.send(SoundCommand::Music { id, path: format!("assets/{name}").into(), volume: 0.5 })
    }

    /// A tenth of a second, from `delay` seconds on.
    fn record(&mut self, delay: f32) -> Take {
        let renderer = self.mixer.backend().0.as_mut().unwrap();
        let skipped = (delay * RATE as f32) as usize * 2;
        let mut samples = vec![0.0; skipped + RATE as usize / 5];
        renderer.on_start_processing();
        renderer.process(&mut samples, 2);
        Take(samples.split_off(skipped))
    }
}

impl Take {
    /// The amplitude of one frequency, on the left and on the right.
    fn sides(&self, hertz: f32) -> [f32; 2] {
        [0, 1].map(|side| {
            let samples = self.0.iter().skip(side).step_by(2).enumerate();
            let turn = |index: usize| glam::Vec2::from_angle(TAU * hertz * index as f32 / RATE as f32);
            samples.map(|(index, sample)| turn(index) * *sample).sum::<glam::Vec2>().length() * 4.0
                / self.0.len() as f32
        })
    }

    #[track_caller]
    fn holds(&self, hertz: f32, amplitude: f32) -> &Self {
        let found = self.sides(hertz);
        let is_near = |side: &f32| (side - amplitude).abs() <= amplitude * 0.1 + 0.002;
        assert!(found.iter().all(is_near), "{hertz} Hz is at {found:?}, and not at {amplitude}");
        self
    }
}

fn looping() -> Sound {
    Sound { r#loop: true, ..Sound::default() }
}

#[test]
fn each_format_is_heard_and_then_ends() {
    for name in ["440.wav", "440.ogg", "440.mp3"] {
        let mut studio = Studio::new();
        studio.record(0.0).holds(440.0, 0.0);
        studio.play(1, name, Sound::default()).record(0.15).holds(440.0, 0.5).holds(1000.0, 0.0);
        studio.record(0.4).holds(440.0, 0.0);
    }
}

#[test]
fn volume_and_pitch_shape_a_sound() {
    let sound = Sound { volume: 0.5, pitch: 2.0, ..Sound::default() };
    Studio::new().play(1, "440.wav", sound).record(0.05).holds(880.0, 0.25).holds(440.0, 0.0);
}

#[test]
fn a_loop_plays_until_it_is_stopped_or_the_scene_ends_and_music_goes_on() {
    for end in [SoundCommand::Stop(1), SoundCommand::SceneEnded] {
        let mut studio = Studio::new();
        studio.play(1, "440.wav", looping()).music(2, "1000.wav").record(2.0).holds(440.0, 0.5);
        studio.send(end).record(0.1).holds(440.0, 0.0).holds(1000.0, 0.25);
    }
}

#[test]
fn new_music_fades_over_the_old() {
    let mut studio = Studio::new();
    studio.music(1, "440.wav").record(0.0).holds(440.0, 0.25);
    let halfway = studio.music(2, "1000.wav").record(0.45);
    for hertz in [440.0, 1000.0] {
        assert!((0.1..0.22).contains(&halfway.sides(hertz)[0]), "{:?}", halfway.sides(hertz));
    }
    studio.record(0.6).holds(440.0, 0.0).holds(1000.0, 0.25);
}

#[test]
fn the_same_music_goes_on_under_its_new_id() {
    let mut studio = Studio::new();
    studio.music(1, "440.wav").record(0.0);
    studio.music(2, "440.wav").send(SoundCommand::Stop(1)).record(0.4).holds(440.0, 0.25);
    studio.send(SoundCommand::Stop(2)).record(0.4).holds(440.0, 0.0);
}

#[test]
fn the_two_volumes_reach_what_is_playing() {
    let mut studio = Studio::new();
    studio.play(1, "440.wav", looping()).music(2, "1000.wav").record(0.0);
    studio.send(SoundCommand::Volume { effects: 0.2, music: 0.0 }).record(0.1).holds(440.0, 0.1).holds(1000.0, 0.0);
}

#[test]
fn a_placed_sound_is_heard_from_the_camera() {
    let mut studio = Studio::new();
    let at = |position| View { position, ..View::default() };
    studio.mixer.listen_from(&at(Vec3::ZERO));
    let sound = Sound { position: Some(Vec3::X * 5.0), ..looping() };
    let [left, right] = studio.play(1, "440.wav", sound).record(0.1).sides(440.0);
    assert!(right > left * 2.0, "{left} {right}");
    studio.mixer.listen_from(&View { orientation: Quat::from_rotation_y(TAU / 2.0), ..at(Vec3::ZERO) });
    let [left, right] = studio.record(0.1).sides(440.0);
    assert!(left > right * 2.0, "{left} {right}");
    studio.mixer.listen_from(&at(Vec3::new(5.0, 0.0, 120.0)));
    studio.record(0.1).holds(440.0, 0.05);
}

#[test]
fn past_the_cap_the_oldest_effect_gives_way() {
    let mut studio = Studio::new();
    let quiet = Sound { volume: 0.01, ..Sound::default() };
    studio.play(0, "1000.wav", Sound::default());
    for id in 1..=200 {
        studio.play(id, "440.wav", quiet.clone());
    }
    studio.record(0.1).holds(1000.0, 0.0).holds(440.0, MAX_EFFECTS as f32 * 0.005);
}

#[test]
fn a_long_sound_streams_the_same_samples_and_loops_with_no_seam() {
    let assets = Studio::new().assets;
    assert!(assets.stream("assets/440.wav", Repeat::Forever).unwrap().is_none());
    for path in ["assets/long.wav", "assets/long.mp3"] {
        let whole = assets.sound(path).unwrap().frames.to_vec();
        for (repeat, after) in [(Repeat::Forever, whole.clone()), (Repeat::Never, vec![kira::Frame::ZERO; whole.len()])]
        {
            let mut stream = assets.stream(path, repeat).unwrap().unwrap();
            let pieces = std::iter::repeat_with(|| stream.decode().unwrap());
            assert!(pieces.flatten().take(whole.len() * 2).eq([whole.clone(), after].concat()), "{path} {repeat:?}");
        }
    }
}

#[test]
fn long_music_is_heard_until_it_is_stopped() {
    let mut studio = Studio::new();
    studio.music(1, "long.wav");
    // Its thread may not have decoded anything yet.
    let is_heard = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        (studio.record(0.0).sides(440.0)[0] - 0.25).abs() < 0.02
    });
    assert!(is_heard);
    studio.send(SoundCommand::StopMusic).record(0.3);
    std::thread::sleep(std::time::Duration::from_millis(20));
    studio.record(0.0).holds(440.0, 0.0);
}
