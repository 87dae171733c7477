use std::cell::OnceCell;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use kira::sound::static_sound::StaticSoundData;

use super::cache::{Asset, Loader, blame, damaged};
use super::stream::{Packets, Stream};
use crate::base::{Diagnostic, Name, Result, limits};
use crate::files::Bytes;

/// A sound with more samples than this, about five seconds, is decoded as it plays.
const SHORT: usize = 1 << 18;

pub(super) struct Sound {
    path: Name,
    bytes: Bytes,
    frames: usize,
    sample_rate: u32,
    /// The bytes, for other threads.
    shared: OnceCell<Arc<[u8]>>,
    decoded: OnceCell<Result<Rc<StaticSoundData>>>,
}

impl Asset for Sound {
    const NOUN: &str = "sound";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        let (frames, sample_rate) = guarded(|| {
            let mut packets = Packets::open(&bytes[..])?;
            Ok((count_frames(&mut packets)? as usize, packets.sample_rate))
        })?;
        loader.reserve(if frames > SHORT { bytes.len() } else { frames * size_of::<kira::Frame>() })?;
        Ok(Self {
            path: loader.path.into(),
            bytes,
            frames,
            sample_rate,
            shared: OnceCell::new(),
            decoded: OnceCell::new(),
        })
    }
}

impl Sound {
    pub fn stream(&self, loops: bool) -> Option<Stream> {
        let bytes = || self.shared.get_or_init(|| self.bytes[..].into()).clone();
        (self.frames > SHORT).then(|| Stream::new(bytes(), self.sample_rate, (!loops).then_some(self.frames)))
    }

    pub fn decoded(&self) -> Result<Rc<StaticSoundData>> {
        let decode = || StaticSoundData::from_cursor(Cursor::new(&self.bytes[..])).map(Rc::new).map_err(damaged);
        self.decoded.get_or_init(|| guarded(decode).map_err(|problem| blame::<Self>(&self.path, problem))).clone()
    }
}

/// The decoders assert on some malformed files.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("the decoder gave up on it")))
}

/// Walks the packets and decodes only the first, which finds a foreign, cut or overlong file at little cost.
fn count_frames(packets: &mut Packets) -> Result<u64> {
    let mut frames = 0u64;
    while let Some(packet) = packets.next()? {
        if frames == 0 && packets.decoder.decode(&packet).map_err(damaged)?.num_planes() > 2 {
            return Err(Diagnostic::new("it has more than two channels").help("mix it down to mono or stereo"));
        }
        frames = frames.saturating_add(packet.dur.get());
        if frames > limits::SOUND_FRAMES {
            let message = format!("it is past the limit of {} samples", limits::SOUND_FRAMES);
            return Err(Diagnostic::new(message).help("keep it under ten minutes at 48 kHz"));
        }
    }
    match frames {
        0 => Err(damaged("it holds no samples")),
        _ if frames < packets.promised / 10 * 9 => Err(damaged("it ends early")),
        _ => Ok(frames),
    }
}
