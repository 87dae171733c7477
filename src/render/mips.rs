//! Makes the smaller copies of an image that keep a distant texture from shimmering.

use std::borrow::Cow;

use glam::{Vec3, Vec4};

use crate::assets::Image;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// Numbers, such as normals.
    Data,
    Color,
    /// The colour of a clear pixel means nothing, and must not show at an edge.
    ColorWithAlpha,
}

pub(super) struct Level<'a> {
    pub width: usize,
    pub height: usize,
    pub pixels: Cow<'a, [[u8; 4]]>,
}

/// From the image itself down to one pixel.
pub(super) fn levels(image: &Image, content: Content) -> Vec<Level<'_>> {
    let pixels = Cow::Borrowed(image.rgba.as_chunks().0);
    let mut levels = vec![Level { width: image.width as usize, height: image.height as usize, pixels }];
    while let Some(last) = levels.last().filter(|last| last.pixels.len() > 1) {
        levels.push(halve(last, content));
    }
    if content == Content::ColorWithAlpha {
        levels.iter_mut().for_each(bleed);
    }
    levels
}

fn halve(level: &Level, content: Content) -> Level<'static> {
    let (width, height) = ((level.width / 2).max(1), (level.height / 2).max(1));
    let mut pixels = Vec::with_capacity(width * height);
    for y in 0..height {
        let rows = [2 * y, 2 * y + 1].map(|y| &level.pixels[y.min(level.height - 1) * level.width..][..level.width]);
        pixels.extend((0..width).map(|x| {
            let (left, right) = (2 * x, (2 * x + 1).min(level.width - 1));
            average([rows[0][left], rows[0][right], rows[1][left], rows[1][right]], content)
        }));
    }
    Level { width, height, pixels: pixels.into() }
}

/// Colours are squared, which is near enough to linear light that a fine pattern keeps its brightness.
fn average(pixels: [[u8; 4]; 4], content: Content) -> [u8; 4] {
    let (mut sum, mut weights, mut alpha) = (Vec3::ZERO, 0.0, 0.0);
    for pixel in pixels.map(|pixel| Vec4::from(pixel.map(f32::from))) {
        let weight = if content == Content::ColorWithAlpha { pixel.w + 1e-3 } else { 1.0 };
        sum += weight * if content == Content::Data { pixel } else { pixel * pixel }.truncate();
        (weights, alpha) = (weights + weight, alpha + pixel.w / 4.0);
    }
    let color = if content == Content::Data { sum / weights } else { (sum / weights).map(f32::sqrt) };
    color.extend(alpha).to_array().map(|value| (value + 0.5) as u8)
}

/// Gives each clear pixel the colour of a neighbour that shows, so that filtering leaves no dark fringe.
fn bleed(level: &mut Level) {
    let (width, height) = (level.width, level.height);
    for index in 0..level.pixels.len() {
        if level.pixels[index][3] > 0 {
            continue;
        }
        let around = |at: usize, size: usize| [at, at.saturating_sub(1), (at + 1).min(size - 1)];
        let (columns, rows) = (around(index % width, width), around(index / width, height));
        let shown = rows.iter().flat_map(|y| columns.map(|x| level.pixels[y * width + x])).find(|pixel| pixel[3] > 0);
        if let Some([red, green, blue, _]) = shown {
            level.pixels.to_mut()[index] = [red, green, blue, 0];
        }
    }
}
