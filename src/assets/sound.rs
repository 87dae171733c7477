use std::cell::OnceCell;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use kira::sound::static_sound::StaticSoundData;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::cache::{Asset, Loader, blame};
use super::image::damaged;
use crate::base::{Diagnostic, Name, Result, limits};
use crate::files::Bytes;

pub(super) struct Sound {
    path: Name,
    bytes: Bytes,
    decoded: OnceCell<Result<Rc<StaticSoundData>>>,
}

impl Asset for Sound {
    const NOUN: &str = "sound";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        let frames = guarded(|| count_frames(&bytes))?;
        loader.reserve(frames as usize * size_of::<kira::Frame>())?;
        Ok(Self { path: loader.path.into(), bytes, decoded: OnceCell::new() })
    }
}

impl Sound {
    pub fn decoded(&self) -> Result<Rc<StaticSoundData>> {
        let decode = || StaticSoundData::from_cursor(Cursor::new(&self.bytes[..])).map(Rc::new).map_err(damaged);
        self.decoded.get_or_init(|| guarded(decode).map_err(|problem| blame::<Self>(&self.path, problem))).clone()
    }
}

/// The decoders assert on some malformed files.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("the decoder gave up on it")))
}

/// Walks the packets and decodes only the first, which finds a foreign, cut or overlong file at little cost.
fn count_frames(bytes: &[u8]) -> Result<u64> {
    let foreign = || {
        Diagnostic::new("it is not a whole WAV, Ogg Vorbis or MP3 file").help("export it again in one of those formats")
    };
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    let mut reader = probed.map_err(|_| foreign())?;
    let track = reader.default_track(TrackType::Audio).ok_or_else(foreign)?;
    let Some(CodecParameters::Audio(format)) = &track.codec_params else { return Err(foreign()) };
    if !format.sample_rate.is_some_and(|rate| (1000..=768_000).contains(&rate)) {
        return Err(damaged("its sample rate is not from 1 to 768 kHz"));
    }
    // An MP3 has no end mark. Only one with an encoder's header, which also gives the delay, knows its length.
    let promised = track.delay.and(track.num_frames).unwrap_or(0);
    let decoder = symphonia::default::get_codecs().make_audio_decoder(format, &Default::default());
    let (mut decoder, track, mut frames) = (decoder.map_err(|_| foreign())?, track.id, 0u64);
    while let Some(packet) = reader.next_packet().map_err(damaged)? {
        if packet.track_id != track {
            continue;
        }
        if frames == 0 && decoder.decode(&packet).map_err(damaged)?.num_planes() > 2 {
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
        _ if frames < promised / 10 * 9 => Err(damaged("it ends early")),
        _ => Ok(frames),
    }
}
