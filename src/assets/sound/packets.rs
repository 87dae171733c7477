//! Reads and decodes the packets of a sound file with `symphonia`. Both checking and streaming a sound use this.

use std::io::Cursor;
use std::ops::RangeInclusive;

use kira::Frame;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::default::{get_codecs, get_probe};

use crate::assets::loader::damaged;
use crate::base::{Diagnostic, Result};

/// The sample rates that a file may have, in hertz.
const SAMPLE_RATES: RangeInclusive<u32> = 1000..=768_000;

/// Goes through the packets of a file's audio track, from start to end.
pub(super) struct PacketReader<'a> {
    /// Frames per second.
    pub sample_rate: u32,
    /// The length that the file's header gives, if it has one that can be trusted.
    pub stated_frame_count: Option<u64>,
    container: Box<dyn FormatReader + 'a>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
}

impl<'a> PacketReader<'a> {
    /// Reads the header of a file. The format is told from the content.
    pub fn open(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> Result<Self> {
        let file = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let container = get_probe()
            .probe(&Default::default(), file, Default::default(), Default::default())
            .map_err(|_| unsupported_format())?;

        let track = container.default_track(TrackType::Audio).ok_or_else(unsupported_format)?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else {
            return Err(unsupported_format());
        };
        let sample_rate = match codec.sample_rate {
            Some(rate) if SAMPLE_RATES.contains(&rate) => rate,
            _ => return Err(damaged("its sample rate is not from 1 to 768 kHz")),
        };

        // For an MP3, `symphonia` may guess the length. The length is exact only if the encoder wrote a header, and
        // that header also gives the delay. So a track with a delay has a length that can be trusted.
        let stated_frame_count = if track.delay.is_some() { track.num_frames } else { None };
        let track_id = track.id;

        let decoder = get_codecs().make_audio_decoder(codec, &Default::default()).map_err(|_| unsupported_format())?;
        Ok(Self { sample_rate, stated_frame_count, container, decoder, track_id })
    }

    /// Returns the next packet of the audio track, or `None` at the end of the file.
    pub fn next_packet(&mut self) -> Result<Option<Packet>> {
        while let Some(packet) = self.container.next_packet().map_err(damaged)? {
            if packet.track_id == self.track_id {
                return Ok(Some(packet));
            }
        }
        Ok(None)
    }

    /// Decodes `packet` to find how many channels the sound has.
    pub fn count_channels(&mut self, packet: &Packet) -> Result<usize> {
        let decoded = self.decoder.decode(packet).map_err(damaged)?;
        Ok(decoded.num_planes())
    }

    /// Decodes the next packet to stereo frames, skipping any that are damaged or empty. Returns `None` if no more
    /// packets can be read.
    pub fn decode_next(&mut self) -> Option<Vec<Frame>> {
        while let Ok(Some(packet)) = self.next_packet() {
            let Ok(decoded) = self.decoder.decode(&packet) else {
                continue;
            };
            if decoded.frames() == 0 {
                continue;
            }

            let mut samples = Vec::<f32>::new();
            decoded.copy_to_vec_interleaved(&mut samples);
            let channel_count = decoded.num_planes();
            return Some(samples.chunks_exact(channel_count).map(stereo_frame).collect());
        }
        None
    }
}

/// Makes a frame from one sample for each channel. A mono sample goes to both sides.
fn stereo_frame(samples: &[f32]) -> Frame {
    let left = samples[0];
    let right = samples[samples.len() - 1];
    Frame::new(left, right)
}

fn unsupported_format() -> Diagnostic {
    Diagnostic::new("it is not a whole WAV, Ogg Vorbis or MP3 file").help("export it again in one of those formats")
}
