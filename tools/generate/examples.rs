//! The sprite sheet and the sounds of the games under `examples/`.

use std::error::Error;
use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};

use crate::sounds::effect;
use crate::synth::{BELL, HARP, REED, SINE};

/// One letter for each pixel. Spaces and empty lines only set the frames apart.
const SPRITES: &str = include_str!("sprites.txt");

fn paint(letter: u8) -> Rgba<u8> {
    let rgb: u32 = match letter {
        b'b' => 0x9c5a3c,
        b'd' => 0x6b3a2e,
        b'e' => 0xaab4c8,
        b'g' => 0x3fa84a,
        b'k' => 0x232842,
        b'l' => 0x8fe05a,
        b'n' => 0x5c6683,
        b'o' => 0xe0952f,
        b'p' => 0xa35bd6,
        b'r' => 0xe8434f,
        b's' => 0xffcda8,
        b'u' => 0x3b6fd4,
        b'w' => 0xfff8ee,
        b'y' => 0xffd93d,
        _ => return Rgba([0; 4]),
    };
    Rgba((rgb << 8 | 0xff).to_be_bytes())
}

fn sheet() -> image::ImageResult<Vec<u8>> {
    let rows: Vec<String> = SPRITES.lines().filter(|row| !row.is_empty()).map(|row| row.replace(' ', "")).collect();
    let pixel = |x, y| paint(rows[y as usize].as_bytes()[x as usize]);
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, pixel).write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// Each file, by its path under `examples/`.
pub fn all() -> Result<Vec<crate::File>, Box<dyn Error>> {
    let sounds = [
        ("platformer", "jump", effect(0.15).glide(REED, 0.0, 0.15, [260.0, 640.0], 1.0)),
        ("platformer", "coin", effect(0.3).phrase(REED, 0.07, 0.2, &[83, 88])),
        ("platformer", "hurt", effect(0.35).glide(REED, 0.0, 0.35, [420.0, 90.0], 1.0)),
        ("tower-defence", "build", effect(0.4).phrase(HARP, 0.07, 0.25, &[60, 64, 67])),
        ("tower-defence", "pop", effect(0.1).glide(SINE, 0.0, 0.1, [700.0, 180.0], 1.0)),
        ("gallery", "shot", effect(0.18).noise(0.0, 0.18, [4200.0, 200.0], 0.0, 1.0)),
        ("gallery", "ding", effect(0.5).note(BELL, 0.0, 0.5, 84, 1.0)),
    ];
    let mut files = vec![("platformer/assets/sprites.png".to_owned(), sheet()?)];
    for (game, name, track) in sounds {
        files.push((format!("{game}/assets/{name}.wav"), track.wav()?));
    }
    Ok(files)
}
