//! The game's theme, scaled to one window. Every length that this file returns is in egui's points.
//!
//! A game gives its sizes in another unit: points of a screen 720 high. `Style::scale` converts those to egui's. An
//! *em* is the theme's text size.

use egui::{Color32, Vec2};

use crate::base::Color;
use crate::frame::ui::Theme;

/// A game gives its sizes in points of a screen this high.
const REFERENCE_HEIGHT: f32 = 720.0;
/// In those points, the width that a layout can count on in a wide window.
const LANDSCAPE_WIDTH: f32 = 1120.0;
/// A portrait window is scaled as if it were this wide, and then by `PORTRAIT_SHRINK`.
const PORTRAIT_WIDTH: f32 = 640.0;
const PORTRAIT_SHRINK: f32 = 0.75;
const MIN_SCALE: f32 = 0.05;

/// The least difference in brightness, from 0 to 1, at which text stands out from its background.
const MIN_CONTRAST: f32 = 0.4;
/// A background brighter than this takes dark text.
const BRIGHT_BACKGROUND: f32 = 0.55;
const DARK_TEXT: Color32 = Color32::from_rgb(0x1c, 0x1a, 0x17);

/// The sizes and colours that widgets are laid out and painted with.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub theme: Theme,
    /// How many of egui's points make one point of a screen 720 high, which is the unit of a game's sizes.
    pub scale: f32,
    /// Whether bold text must be imitated by painting it twice, as the game has a font but no bold one.
    pub needs_fake_bold: bool,
}

impl Style {
    /// Returns the `scale` for a screen of this size.
    ///
    /// The scale normally follows the height. If a layout `LANDSCAPE_WIDTH` wide would not fit, it follows the width
    /// instead. In a portrait window that would make text too small, so the scale stops falling, and the game gets less
    /// width.
    pub fn scale_for(screen_size: Vec2) -> f32 {
        let by_height = screen_size.y / REFERENCE_HEIGHT;
        let by_width = screen_size.x / LANDSCAPE_WIDTH;
        let for_portrait = by_height.min(screen_size.x / PORTRAIT_WIDTH) * PORTRAIT_SHRINK;
        by_height.min(by_width.max(for_portrait)).max(MIN_SCALE)
    }

    /// Returns the theme's text size. Spacing follows it, so that a theme with large text stays in proportion.
    pub fn em(&self) -> f32 {
        self.theme.text_size * self.scale
    }

    /// Returns the space between two widgets.
    pub fn gap(&self) -> f32 {
        self.em() * 0.5
    }

    /// Returns the height of a button or a text field.
    pub fn control_height(&self) -> f32 {
        self.em() * 2.1
    }

    /// Returns the side of a checkbox, which is also the diameter of a slider's handle.
    pub fn knob_size(&self) -> f32 {
        self.em() * 1.2
    }

    pub fn corner_radius(&self) -> f32 {
        self.theme.rounding * self.scale
    }

    /// Returns the theme's text colour, or near-black or white if that would not stand out from `background`.
    pub fn text_color_on(&self, background: Color32) -> Color32 {
        let text_color = to_color32(self.theme.text);
        let brightness = background.to_opaque().intensity();
        if (brightness - text_color.intensity()).abs() > MIN_CONTRAST {
            text_color
        } else if brightness > BRIGHT_BACKGROUND {
            DARK_TEXT
        } else {
            Color32::WHITE
        }
    }
}

pub fn to_color32(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
