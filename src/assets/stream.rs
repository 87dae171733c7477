//! Decodes a long sound piece by piece, on the thread that kira starts for it.
//!
//! kira's own decoder refuses a file that does not state its length, and spins for ever in one that overstates it.

use std::convert::Infallible;
use std::io::Cursor;
use std::sync::Arc;

use kira::Frame;
use kira::sound::streaming::Decoder;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::cache::damaged;
use super::sound::guarded;
use crate::base::{Diagnostic, Result};

/// The packets of a file's sound track.
pub(super) struct Packets<'a> {
    pub decoder: Box<dyn AudioDecoder>,
    pub sample_rate: u32,
    /// The samples that the file says it has, or 0.
    pub promised: u64,
    reader: Box<dyn FormatReader + 'a>,
    track: u32,
}

impl<'a> Packets<'a> {
    pub fn open(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> Result<Self> {
        let foreign = || {
            Diagnostic::new("it is not a whole WAV, Ogg Vorbis or MP3 file")
                .help("export it again in one of those formats")
        };
        let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let probed =
            symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
        let reader = probed.map_err(|_| foreign())?;
        let track = reader.default_track(TrackType::Audio).ok_or_else(foreign)?;
        let Some(CodecParameters::Audio(format)) = &track.codec_params else { return Err(foreign()) };
        let sample_rate = format.sample_rate.filter(|rate| (1000..=768_000).contains(rate));
        let sample_rate = sample_rate.ok_or_else(|| damaged("its sample rate is not from 1 to 768 kHz"))?;
        // An MP3 has no end mark. Only one with an encoder's header, which also gives the delay, knows its length.
        let promised = track.delay.and(track.num_frames).unwrap_or(0);
        let decoder = symphonia::default::get_codecs().make_audio_decoder(format, &Default::default());
        Ok(Self { decoder: decoder.map_err(|_| foreign())?, sample_rate, promised, track: track.id, reader })
    }

    pub fn next(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.reader.next_packet().map_err(damaged)? {
                Some(packet) if packet.track_id != self.track => {}
                packet => return Ok(packet),
            }
        }
    }

    /// The next samples, or None at the end. A damaged packet is passed over.
    fn decode(&mut self) -> Option<Vec<Frame>> {
        let mut samples = Vec::<f32>::new();
        loop {
            let packet = self.next().ok()??;
            if let Some(decoded) = self.decoder.decode(&packet).ok().filter(|decoded| decoded.frames() > 0) {
                decoded.copy_to_vec_interleaved(&mut samples);
                let frames = samples.chunks_exact(decoded.num_planes());
                return Some(frames.map(|sides| Frame::new(sides[0], sides[sides.len() - 1])).collect());
            }
        }
    }
}

pub struct Stream {
    bytes: Arc<[u8]>,
    sample_rate: u32,
    /// None for a sound that loops. It starts again by itself, so the seam is exact whatever the file says.
    frames: Option<usize>,
    packets: Option<Packets<'static>>,
}

impl Stream {
    pub(super) fn new(bytes: Arc<[u8]>, sample_rate: u32, frames: Option<usize>) -> Self {
        Self { bytes, sample_rate, frames, packets: None }
    }

    fn next(&mut self) -> Option<Vec<Frame>> {
        match self.packets.as_mut().map(Packets::decode) {
            Some(frames) if frames.is_some() || self.frames.is_some() => frames,
            _ => self.packets.insert(Packets::open(self.bytes.clone()).ok()?).decode(),
        }
    }
}

impl Decoder for Stream {
    type Error = Infallible;

    fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    fn num_frames(&self) -> usize {
        self.frames.unwrap_or(usize::MAX / 2)
    }

    /// Never empty, as kira would ask again at once.
    fn decode(&mut self) -> Result<Vec<Frame>, Infallible> {
        let frames = guarded(|| Ok(self.next())).ok().flatten();
        Ok(frames.unwrap_or_else(|| vec![Frame::ZERO; self.sample_rate as usize / 10]))
    }

    fn seek(&mut self, _: usize) -> Result<usize, Infallible> {
        self.packets = None;
        Ok(0)
    }
}
