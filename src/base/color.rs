use glam::{Vec3, Vec4};

/// Red, green, blue and alpha from 0 to 1, in sRGB, not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec4);

impl Color {
    pub const WHITE: Self = Self(Vec4::ONE);
    pub const BLACK: Self = Self(Vec4::W);

    /// From `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self(Vec4::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0))
    }

    /// From a CSS name or `#rrggbb`, with or without alpha.
    pub fn parse(text: &str) -> Option<Self> {
        // The parser copies its input, which a script that sets a colour in every tick should not pay for.
        if let Some(&[red, green, blue]) = csscolorparser::NAMED_COLORS.get(text.into()) {
            return Some(Self::hex(u32::from_be_bytes([0, red, green, blue])));
        }
        // The parser also takes hex with no `#`, which would turn a mistyped word such as "fade" into a colour.
        if text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let color = Vec4::from_array(csscolorparser::parse(text).ok()?.to_array());
        color.is_finite().then(|| Self(color.clamp(Vec4::ZERO, Vec4::ONE)))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str())
    }

    pub fn rgb(self) -> Vec3 {
        self.0.truncate()
    }

    pub fn alpha(self) -> f32 {
        self.0.w
    }

    /// The nearest byte for each channel.
    pub fn bytes(self) -> [u8; 4] {
        (self.0 * 255.0).round().to_array().map(|channel| channel as u8)
    }

    /// The nearest `#rrggbb`, or `#rrggbbaa`.
    pub fn to_hex(self) -> String {
        csscolorparser::Color::from(self.0.to_array()).to_css_hex().to_string()
    }

    /// In linear light. Alpha is unchanged.
    pub fn linear(self) -> Vec4 {
        Vec4::from_array(csscolorparser::Color::from(self.0.to_array()).to_linear_rgba())
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}
