//! Loads WAV, Ogg Vorbis and MP3 files.
//!
//! Loading only scans a file, to check it and measure it. The samples are decoded when the sound is played: all at once
//! for a short sound, and piece by piece through a [`Stream`] for a long one.
//!
//! A *frame* here is one sample for each channel.

mod packets;
mod stream;

use std::cell::OnceCell;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use kira::sound::static_sound::StaticSoundData;
use packets::PacketReader;
use stream::Playback;
pub use stream::Stream;

use super::loader::{Asset, Loader, attribute_to_asset, damaged};
use crate::base::{Diagnostic, Name, Result, limits};
use crate::files::Bytes;

/// A sound with more frames than this, about five seconds, is streamed.
const MAX_UNSTREAMED_FRAMES: usize = 1 << 18;

/// Whether a stream starts again when it reaches the end of its sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Never,
    Forever,
}

/// A sound file that has been checked, but perhaps not yet decoded.
pub(super) struct Sound {
    path: Name,
    /// The file's content, still encoded.
    bytes: Bytes,
    frame_count: usize,
    /// Frames per second.
    sample_rate: u32,
    /// A copy of `bytes` that streams can take to other threads. It is made for the first stream.
    thread_safe_bytes: OnceCell<Arc<[u8]>>,
    decoded: OnceCell<Result<Rc<StaticSoundData>>>,
}

impl Asset for Sound {
    const NOUN: &str = "sound";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        let (frame_count, sample_rate) = catch_decoder_panic(|| {
            let mut packets = PacketReader::open(&bytes[..])?;
            let frame_count = count_frames(&mut packets)?;
            Ok((frame_count as usize, packets.sample_rate))
        })?;

        let sound = Self {
            path: loader.path.into(),
            bytes,
            frame_count,
            sample_rate,
            thread_safe_bytes: OnceCell::new(),
            decoded: OnceCell::new(),
        };
        loader.reserve(sound.bytes_needed_to_play())?;
        Ok(sound)
    }
}

impl Sound {
    /// Returns a new stream of the sound, or `None` if it is short enough to decode whole.
    pub fn stream(&self, repeat: Repeat) -> Option<Stream> {
        if !self.is_streamed() {
            return None;
        }

        let bytes = self.thread_safe_bytes.get_or_init(|| Arc::from(&self.bytes[..]));
        let playback = match repeat {
            Repeat::Forever => Playback::Loop,
            Repeat::Never => Playback::Once { frame_count: self.frame_count },
        };
        Some(Stream::new(bytes.clone(), self.sample_rate, playback))
    }

    /// Returns all the samples. They are decoded on the first call.
    pub fn decoded(&self) -> Result<Rc<StaticSoundData>> {
        self.decoded.get_or_init(|| self.decode()).clone()
    }

    fn decode(&self) -> Result<Rc<StaticSoundData>> {
        let file = Cursor::new(&self.bytes[..]);
        match catch_decoder_panic(|| StaticSoundData::from_cursor(file).map_err(damaged)) {
            Ok(samples) => Ok(Rc::new(samples)),
            Err(problem) => Err(attribute_to_asset::<Self>(&self.path, problem)),
        }
    }

    fn is_streamed(&self) -> bool {
        self.frame_count > MAX_UNSTREAMED_FRAMES
    }

    /// Returns the memory that playing takes: a copy of the file for a streamed sound, and all the samples otherwise.
    fn bytes_needed_to_play(&self) -> usize {
        if self.is_streamed() { self.bytes.len() } else { self.frame_count * size_of::<kira::Frame>() }
    }
}

/// Runs `decode`, and turns a panic into an error. The decoders have assertions that some malformed files fail.
fn catch_decoder_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(outcome) => outcome,
        Err(_) => Err(damaged("the decoder gave up on it")),
    }
}

/// Returns the length of a sound in frames. It reads every packet but decodes only the first, which is a cheap way to
/// find a file that is unsupported, truncated or too long.
fn count_frames(packets: &mut PacketReader) -> Result<u64> {
    let mut frame_count = 0u64;
    while let Some(packet) = packets.next_packet()? {
        // Counting the channels means decoding a packet, so that is done only for the first, while `frame_count` is 0.
        if frame_count == 0 && packets.count_channels(&packet)? > 2 {
            return Err(Diagnostic::new("it has more than two channels").help("mix it down to mono or stereo"));
        }

        frame_count = frame_count.saturating_add(packet.dur.get());
        if frame_count > limits::SOUND_FRAMES {
            let message = format!("it is past the limit of {} samples", limits::SOUND_FRAMES);
            return Err(Diagnostic::new(message).help("keep it under ten minutes at 48 kHz"));
        }
    }

    if frame_count == 0 {
        return Err(damaged("it holds no samples"));
    }
    if let Some(stated) = packets.stated_frame_count {
        // A stated length need not be exact, so up to a tenth of it may be missing.
        let required = stated / 10 * 9;
        if frame_count < required {
            return Err(damaged("it ends early"));
        }
    }
    Ok(frame_count)
}
