//! Sound effects.

use crate::synth::{BELL, FLUTE, HARP, REED, SINE, Track};

pub fn effect(seconds: f32) -> Track {
    Track::new(16_000, seconds)
}

pub fn all() -> Vec<(&'static str, Track)> {
    vec![
        ("lib/click", effect(0.06).glide(HARP, 0.0, 0.06, [900.0, 620.0], 1.0)),
        ("lib/chime", effect(0.45).phrase(BELL, 0.08, 0.36, &[79, 86])),
        ("lib/win", effect(1.1).phrase(HARP, 0.1, 0.6, &[67, 72, 76, 79, 84]).note(FLUTE, 0.4, 0.7, 76, 0.6)),
        ("lib/lose", effect(1.0).phrase(REED, 0.19, 0.24, &[58, 57, 56]).glide(REED, 0.57, 0.43, [196.0, 165.0], 1.0)),
        ("river/hop", effect(0.14).glide(SINE, 0.0, 0.14, [280.0, 620.0], 1.0)),
        ("river/refuse", effect(0.2).phrase(REED, 0.1, 0.09, &[50, 47])),
        (
            "river/row",
            effect(0.8).noise(0.0, 0.5, [500.0, 1800.0], 0.35, 1.0).noise(0.3, 0.5, [1500.0, 300.0], 0.2, 0.6),
        ),
        (
            "river/dock",
            effect(0.2).glide(HARP, 0.0, 0.2, [150.0, 90.0], 1.0).noise(0.0, 0.06, [1200.0, 400.0], 0.0, 0.7),
        ),
        (
            "disks/throw",
            effect(0.3).noise(0.0, 0.3, [400.0, 2600.0], 0.3, 1.0).glide(SINE, 0.0, 0.08, [180.0, 90.0], 0.5),
        ),
        (
            "disks/shot",
            effect(0.22).noise(0.0, 0.22, [5000.0, 250.0], 0.0, 1.0).glide(SINE, 0.0, 0.1, [160.0, 50.0], 0.6),
        ),
        (
            "disks/shatter",
            effect(0.36).phrase(BELL, 0.035, 0.14, &[100, 95, 103, 98, 105, 101]).noise(
                0.0,
                0.2,
                [7000.0; 2],
                0.0,
                1.6,
            ),
        ),
        ("ufo/laser", effect(0.18).glide(REED, 0.0, 0.18, [1700.0, 260.0], 1.0)),
        (
            "ufo/blast",
            effect(0.55).noise(0.0, 0.55, [2400.0, 90.0], 0.0, 1.0).glide(SINE, 0.0, 0.4, [130.0, 35.0], 0.6),
        ),
        (
            "ufo/warp",
            effect(0.5).glide(FLUTE, 0.0, 0.5, [180.0, 900.0], 1.0).glide(FLUTE, 0.0, 0.5, [187.0, 925.0], 1.0),
        ),
        ("patrol/alert", effect(0.24).phrase(REED, 0.08, 0.15, &[72, 78])),
        ("patrol/step", effect(0.07).noise(0.0, 0.07, [900.0, 200.0], 0.0, 1.0)),
    ]
}
