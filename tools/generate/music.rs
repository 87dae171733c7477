//! Three loops of eight bars, each with eight steps to the bar.

use crate::synth::{BELL, FLUTE, HARP, REED, SINE, Track, Voice};

/// In a melody, a step on which no note starts.
const __: i32 = 0;

struct Tune {
    /// The length of a step, in seconds.
    step: f32,
    lead: Voice,
    /// MIDI notes.
    melody: [[i32; 8]; 8],
    /// Each bar's root, and the semitones up to its third.
    chords: [(i32, i32); 8],
    /// The note of the chord that accompanies each step: root, third, fifth or octave.
    pattern: [Option<usize>; 8],
    drums: bool,
}

const CALM: Tune = Tune {
    step: 0.33,
    lead: FLUTE,
    melody: [
        [76, __, __, 79, 76, __, 74, 72],
        [72, __, __, __, 69, __, 72, 74],
        [77, __, __, 76, 72, __, 69, __],
        [74, __, __, __, __, __, 67, __],
        [76, __, __, 79, 84, __, 81, 79],
        [81, __, __, __, 76, __, 72, __],
        [77, __, 76, __, 74, __, 72, __],
        [74, __, __, 71, 67, __, __, __],
    ],
    chords: [(48, 4), (45, 3), (41, 4), (43, 4), (48, 4), (45, 3), (41, 4), (43, 4)],
    pattern: [Some(0), Some(2), Some(3), Some(2), Some(1), Some(2), Some(3), Some(2)],
    drums: false,
};

const BRISK: Tune = Tune {
    step: 0.22,
    lead: REED,
    melody: [
        [69, __, 72, 76, __, 74, 72, __],
        [69, __, 72, 77, __, 76, 72, __],
        [67, __, 72, 76, __, 79, 76, __],
        [74, __, __, 71, __, __, 67, __],
        [81, __, 79, 76, __, 74, 76, __],
        [77, __, 76, 72, __, 69, 72, __],
        [74, __, 77, 81, __, 77, 74, __],
        [76, __, __, 71, __, 68, 71, __],
    ],
    chords: [(45, 3), (41, 4), (48, 4), (43, 4), (45, 3), (41, 4), (50, 3), (40, 4)],
    pattern: [Some(0), Some(3), Some(2), Some(3), Some(0), Some(3), Some(1), Some(2)],
    drums: true,
};

const STEALTHY: Tune = Tune {
    step: 0.27,
    lead: BELL,
    melody: [
        [74, __, __, 77, __, __, 76, 74],
        [69, __, __, __, __, 68, 69, __],
        [74, __, __, 79, __, __, 77, 74],
        [73, __, __, __, 69, __, __, __],
        [81, __, 80, 81, __, 77, 74, __],
        [77, __, __, 74, __, __, 70, __],
        [79, __, 77, __, 76, __, 74, __],
        [73, __, 76, __, 69, __, __, __],
    ],
    chords: [(50, 3), (50, 3), (43, 3), (45, 4), (50, 3), (46, 4), (43, 3), (45, 4)],
    pattern: [Some(0), None, Some(1), None, Some(2), None, Some(1), Some(2)],
    drums: false,
};

pub fn all() -> Vec<(&'static str, Track)> {
    vec![("lib/music_calm", CALM.play()), ("lib/music_brisk", BRISK.play()), ("patrol/music", STEALTHY.play())]
}

impl Tune {
    fn play(&self) -> Track {
        let mut track = Track::new(11_025, self.step * 64.0);
        let melody = self.melody.as_flattened();
        for (at, &note) in melody.iter().enumerate() {
            let (start, (root, third)) = (at as f32 * self.step, self.chords[at / 8]);
            if note != __ {
                let held = 1 + melody[at + 1..].iter().take_while(|next| **next == __).count();
                let seconds = self.step * (held as f32 + 0.3);
                track = track.note(self.lead, start, seconds, note, 0.4);
                track = track.note(self.lead, start + self.step * 1.5, seconds, note, 0.07);
            }
            if let Some(degree) = self.pattern[at % 8] {
                track = track.note(HARP, start, self.step * 3.0, root + 12 + [0, third, 7, 12][degree], 0.3);
            }
            if at % 4 == 0 {
                track = track.note(HARP, start, self.step * 5.0, root, 0.5);
            }
            track = match at % 4 {
                _ if !self.drums => track,
                0 => track.glide(SINE, start, 0.14, [130.0, 45.0], 0.7),
                2 => track.noise(start, 0.12, [3000.0, 1200.0], 0.0, 0.45),
                _ => track.noise(start, 0.03, [5000.0; 2], 0.0, 0.15),
            };
        }
        track
    }
}
