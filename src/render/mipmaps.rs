//! Generates mipmaps on the CPU: the smaller copies of an image that keep a distant texture from shimmering.

use std::borrow::Cow;

use glam::{Vec3, Vec4};

use crate::assets::Image;

/// Red, green, blue and alpha.
type Pixel = [u8; 4];
const ALPHA: usize = 3;

/// What a texture's pixels mean, which decides how they are averaged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TextureContent {
    /// Plain numbers, such as normals.
    Data,
    /// sRGB colours.
    Color,
    /// sRGB colours with transparency. The colour of a transparent pixel means nothing, and must not show at an edge.
    ColorWithAlpha,
}

/// One size of an image.
pub(super) struct MipLevel<'a> {
    pub width: usize,
    pub height: usize,
    /// Row by row, from the top.
    pub pixels: Cow<'a, [Pixel]>,
}

/// Returns every level, from the image itself down to one pixel.
pub(super) fn generate(image: &Image, content: TextureContent) -> Vec<MipLevel<'_>> {
    let (pixels, _) = image.rgba.as_chunks();
    let full_size = MipLevel { width: image.width as usize, height: image.height as usize, pixels: pixels.into() };

    let mut levels = vec![full_size];
    while let Some(last) = levels.last()
        && last.pixels.len() > 1
    {
        levels.push(last.halved(content));
    }

    if content == TextureContent::ColorWithAlpha {
        for level in &mut levels {
            level.bleed_colors();
        }
    }
    levels
}

impl MipLevel<'_> {
    /// Returns the next level, in which each pixel is the average of four of this one's.
    fn halved(&self, content: TextureContent) -> MipLevel<'static> {
        let width = (self.width / 2).max(1);
        let height = (self.height / 2).max(1);
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            let upper = self.row(2 * y);
            let lower = self.row(2 * y + 1);
            for x in 0..width {
                let left = 2 * x;
                let right = (2 * x + 1).min(self.width - 1);
                pixels.push(average([upper[left], upper[right], lower[left], lower[right]], content));
            }
        }
        MipLevel { width, height, pixels: pixels.into() }
    }

    /// Returns a row of pixels, or the last row if `y` is past it.
    fn row(&self, y: usize) -> &[Pixel] {
        let start = y.min(self.height - 1) * self.width;
        &self.pixels[start..start + self.width]
    }

    /// Gives each transparent pixel the colour of a visible neighbour, so that filtering leaves no dark fringe.
    fn bleed_colors(&mut self) {
        for index in 0..self.pixels.len() {
            if self.pixels[index][ALPHA] == 0
                && let Some([red, green, blue, _]) = self.visible_neighbour(index % self.width, index / self.width)
            {
                self.pixels.to_mut()[index] = [red, green, blue, 0];
            }
        }
    }

    /// Returns a pixel that is not transparent from the three by three square round a position.
    fn visible_neighbour(&self, x: usize, y: usize) -> Option<Pixel> {
        let columns = [x, x.saturating_sub(1), (x + 1).min(self.width - 1)];
        let rows = [y, y.saturating_sub(1), (y + 1).min(self.height - 1)];
        for row in rows {
            for column in columns {
                let pixel = self.pixels[row * self.width + column];
                if pixel[ALPHA] > 0 {
                    return Some(pixel);
                }
            }
        }
        None
    }
}

/// Averages four pixels. Colours are averaged as squares, which is near enough to linear light that a fine pattern
/// keeps its brightness.
fn average(pixels: [Pixel; 4], content: TextureContent) -> Pixel {
    let is_color = content != TextureContent::Data;
    let mut weighted_sum = Vec3::ZERO;
    let mut total_weight = 0.0;
    let mut alpha = 0.0;
    for pixel in pixels {
        let pixel = Vec4::from(pixel.map(f32::from));
        let value = if is_color { pixel * pixel } else { pixel };
        // The small term keeps the total above zero when all four are transparent.
        let weight = if content == TextureContent::ColorWithAlpha { pixel.w + 1e-3 } else { 1.0 };
        weighted_sum += weight * value.truncate();
        total_weight += weight;
        alpha += pixel.w / 4.0;
    }

    let mean = weighted_sum / total_weight;
    let rgb = if is_color { mean.map(f32::sqrt) } else { mean };
    rgb.extend(alpha).to_array().map(|channel| (channel + 0.5) as u8)
}
