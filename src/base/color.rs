//! The colour type, and its conversions to and from the text that scenes and scripts use.

use glam::{Vec3, Vec4};

/// A colour as red, green, blue and alpha, each from 0 to 1. It is in sRGB, and alpha is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec4);

impl Color {
    pub const WHITE: Self = Self(Vec4::ONE);
    pub const BLACK: Self = Self(Vec4::W);

    /// Makes an opaque colour from `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self(Vec4::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0))
    }

    /// Parses a CSS colour, such as a name, `#rrggbb` or `#rrggbbaa`.
    pub fn parse(text: &str) -> Option<Self> {
        // Names are looked up directly because the parser allocates, and a script may set a colour in every tick.
        if let Some(&[red, green, blue]) = csscolorparser::NAMED_COLORS.get(text.into()) {
            return Some(Self::hex(u32::from_be_bytes([0, red, green, blue])));
        }

        // The parser also takes hex with no `#`, which would turn a mistyped word such as "fade" into a colour.
        if text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }

        let parsed = csscolorparser::parse(text).ok()?;
        let rgba = Vec4::from_array(parsed.to_array());
        if !rgba.is_finite() {
            return None;
        }
        let color = Self(rgba.clamp(Vec4::ZERO, Vec4::ONE));
        if names_other_space(text) {
            // The parser converts these with the system's own maths, whose last bits differ. Rounding drops those bits.
            return Some(Self(Vec4::from_array(color.bytes().map(f32::from)) / 255.0));
        }
        Some(color)
    }

    /// Returns every CSS colour name.
    pub fn names() -> impl Iterator<Item = &'static str> {
        csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str())
    }

    pub fn rgb(self) -> Vec3 {
        self.0.truncate()
    }

    pub fn alpha(self) -> f32 {
        self.0.w
    }

    /// Returns red, green, blue and alpha, each rounded to a byte.
    pub fn bytes(self) -> [u8; 4] {
        let rounded = (self.0 * 255.0).round();
        rounded.to_array().map(|channel| channel as u8)
    }

    /// Formats the colour as `#rrggbb`, or as `#rrggbbaa` if it is not opaque.
    pub fn to_hex(self) -> String {
        self.to_css().to_css_hex().to_string()
    }

    /// Converts the colour from sRGB to linear light. Alpha is unchanged. It is for drawing only, because its last bits
    /// differ between systems.
    pub fn linear(self) -> Vec4 {
        Vec4::from_array(self.to_css().to_linear_rgba())
    }

    fn to_css(self) -> csscolorparser::Color {
        csscolorparser::Color::from(self.0.to_array())
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

/// Returns whether a CSS colour uses a space other than sRGB, as `oklch(…)` and `color(display-p3 …)` do.
fn names_other_space(text: &str) -> bool {
    let contains =
        |word: &str| text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    ["lab", "lch", "color"].into_iter().any(contains)
}
