//! A small synthesiser: tones and filtered noise, mixed into a mono track.

use std::f32::consts::TAU;
use std::io::Cursor;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// The strengths of a tone's harmonics, and how many times it falls by a factor of e in its length.
#[derive(Clone, Copy)]
pub struct Voice(&'static [f32], f32);

pub const SINE: Voice = Voice(&[1.0], 3.0);
pub const HARP: Voice = Voice(&[1.0, 0.4, 0.18, 0.08], 4.5);
pub const BELL: Voice = Voice(&[1.0, 0.0, 0.12, 0.3], 5.0);
pub const REED: Voice = Voice(&[1.0, 0.1, 0.33, 0.05, 0.2, 0.0, 0.12], 1.8);
pub const FLUTE: Voice = Voice(&[1.0, 0.22, 0.06], 1.2);

/// The frequency of a MIDI note.
pub fn hertz(note: i32) -> f32 {
    440.0 * ((note - 69) as f32 / 12.0).exp2()
}

/// A sound that runs past the end comes round to the start, so music loops with no seam.
pub struct Track {
    rate: f32,
    samples: Vec<f32>,
    random: Pcg32,
}

impl Track {
    pub fn new(rate: u16, seconds: f32) -> Self {
        let rate = f32::from(rate);
        Self { rate, samples: vec![0.0; (rate * seconds) as usize], random: Pcg32::seed_from_u64(0) }
    }

    pub fn note(self, voice: Voice, start: f32, seconds: f32, note: i32, gain: f32) -> Self {
        self.glide(voice, start, seconds, [hertz(note); 2], gain)
    }

    /// Notes one after another, `gap` seconds apart.
    pub fn phrase(self, voice: Voice, gap: f32, seconds: f32, notes: &[i32]) -> Self {
        notes
            .iter()
            .zip(0_u8..)
            .fold(self, |track, (note, at)| track.note(voice, gap * f32::from(at), seconds, *note, 1.0))
    }

    /// A tone that slides between two frequencies.
    pub fn glide(
        self,
        Voice(harmonics, decay): Voice,
        start: f32,
        seconds: f32,
        [from, to]: [f32; 2],
        gain: f32,
    ) -> Self {
        let (rate, mut phase) = (self.rate, 0.0);
        self.mix(start, seconds, gain, |share, _| {
            let frequency = from * (to / from).powf(share);
            phase = (phase + frequency / rate).fract();
            let audible = harmonics.iter().zip(1_u8..).filter(|(_, order)| frequency * f32::from(*order) < rate * 0.45);
            let wave: f32 = audible.map(|(strength, order)| strength * (TAU * phase * f32::from(order)).sin()).sum();
            wave * (-decay * share).exp()
        })
    }

    /// Noise through a low-pass filter that slides between two frequencies. It swells for the share `rise`.
    pub fn noise(self, start: f32, seconds: f32, [from, to]: [f32; 2], rise: f32, gain: f32) -> Self {
        let (rate, mut level) = (self.rate, 0.0);
        self.mix(start, seconds, gain, |share, random| {
            let cutoff = from * (to / from).powf(share);
            level += (random.random_range(-1.0..1.0) - level) * (1.0 - (-TAU * cutoff / rate).exp());
            level * if share < rise { share / rise } else { (-4.0 * (share - rise)).exp() }
        })
    }

    /// Adds `sample(share of the length)`, with ends soft enough not to click.
    fn mix(mut self, start: f32, seconds: f32, gain: f32, mut sample: impl FnMut(f32, &mut Pcg32) -> f32) -> Self {
        let (first, count, length) = ((start * self.rate) as usize, (seconds * self.rate) as usize, self.samples.len());
        for step in 0..count {
            let share = step as f32 / count as f32;
            let edges = (share * seconds / 0.004).min((1.0 - share) * 6.0).min(1.0);
            self.samples[(first + step) % length] += sample(share, &mut self.random) * edges * gain;
        }
        self
    }

    /// As 16-bit WAV, with its peak at 70% of full scale.
    pub fn wav(&self) -> hound::Result<Vec<u8>> {
        let format = hound::SampleFormat::Int;
        let spec =
            hound::WavSpec { channels: 1, sample_rate: self.rate as u32, bits_per_sample: 16, sample_format: format };
        let peak = self.samples.iter().fold(f32::EPSILON, |peak, sample| sample.abs().max(peak));
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec)?;
        for sample in &self.samples {
            writer.write_sample((sample / peak * 0.7 * f32::from(i16::MAX)) as i16)?;
        }
        writer.finalize()?;
        Ok(bytes.into_inner())
    }
}
