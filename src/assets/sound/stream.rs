//! Decodes a long sound piece by piece, on the thread that kira starts for it.
//!
//! kira is the audio library, and a *frame* is one sample for each channel. kira's own decoder is not used: it refuses
//! a file that does not state its length, and loops for ever on one that overstates it.

use std::convert::Infallible;
use std::sync::Arc;

use kira::Frame;
use kira::sound::streaming::Decoder;

use super::catch_decoder_panic;
use super::packets::PacketReader;

/// The length that a looping stream reports to kira, in frames. Playback never gets that far.
const ENDLESS_FRAME_COUNT: usize = usize::MAX / 2;

/// What a stream does at the end of its file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Playback {
    /// It stops. `frame_count` is the length that loading measured.
    Once { frame_count: usize },
    /// It starts again. The stream does this itself, so the seam is exact whatever length the file states.
    Loop,
}

/// One playing of a long sound, as a source of frames for kira.
pub struct Stream {
    /// The file's content, still encoded.
    bytes: Arc<[u8]>,
    sample_rate: u32,
    playback: Playback,
    /// The position in the file. It is `None` until the file is opened for the first frames.
    packets: Option<PacketReader<'static>>,
}

impl Stream {
    pub(super) fn new(bytes: Arc<[u8]>, sample_rate: u32, playback: Playback) -> Self {
        Self { bytes, sample_rate, playback, packets: None }
    }

    /// Returns the next frames, or `None` if there are no more.
    fn next_frames(&mut self) -> Option<Vec<Frame>> {
        let Some(packets) = &mut self.packets else {
            return self.decode_from_start();
        };
        match packets.decode_next() {
            None if self.playback == Playback::Loop => self.decode_from_start(),
            frames => frames,
        }
    }

    fn decode_from_start(&mut self) -> Option<Vec<Frame>> {
        let packets = PacketReader::open(self.bytes.clone()).ok()?;
        self.packets.insert(packets).decode_next()
    }
}

impl Decoder for Stream {
    type Error = Infallible;

    fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    fn num_frames(&self) -> usize {
        match self.playback {
            Playback::Once { frame_count } => frame_count,
            Playback::Loop => ENDLESS_FRAME_COUNT,
        }
    }

    /// Returns the next frames, or a little silence if there are none. An empty list would make kira ask again at once,
    /// in a busy loop.
    fn decode(&mut self) -> Result<Vec<Frame>, Infallible> {
        if let Ok(Some(frames)) = catch_decoder_panic(|| Ok(self.next_frames())) {
            return Ok(frames);
        }

        let tenth_of_a_second = self.sample_rate as usize / 10;
        Ok(vec![Frame::ZERO; tenth_of_a_second])
    }

    /// Rewinds to the start, whatever frame is asked for. kira then decodes its way forward to that frame.
    fn seek(&mut self, _: usize) -> Result<usize, Infallible> {
        self.packets = None;
        Ok(0)
    }
}
