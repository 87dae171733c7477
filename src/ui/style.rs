//! A theme at the size of one window. Every length that leaves here is in egui's points.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Color32, Context, FontFamily, FontId, Galley, Painter, Pos2, Vec2, vec2};

use super::fonts::BOLD;
use crate::base::Color;
use crate::frame::ui::{TextStyle, Theme};

/// Bytes of one text that are shown. Shaping more would hold up the frame.
const TEXT_BYTES: usize = 64 << 10;

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub theme: Theme,
    /// One point of a screen 720 high.
    pub unit: f32,
    pub thickens_bold: bool,
}

/// A text, with all that decides its shape.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub size: f32,
    pub bold: bool,
    pub wrap: f32,
    pub align: Align,
}

impl Style {
    /// The height decides, until the window is so narrow that a wide layout would no longer fit. An upright window
    /// gives up width instead, to keep its text readable.
    pub fn unit_for(screen: Vec2) -> f32 {
        let by_height = screen.y / 720.0;
        let upright = by_height.min(screen.x / 640.0) * 0.75;
        by_height.min((screen.x / 1120.0).max(upright)).max(0.05)
    }

    /// The theme's text size. Spacing follows it, so that a theme with large text stays in proportion.
    pub fn em(&self) -> f32 {
        self.theme.text_size * self.unit
    }

    pub fn gap(&self) -> f32 {
        self.em() * 0.5
    }

    pub fn control_height(&self) -> f32 {
        self.em() * 2.1
    }

    /// The side of a checkbox, and the height of a slider's handle.
    pub fn knob(&self) -> f32 {
        self.em() * 1.2
    }

    pub fn rounding(&self) -> f32 {
        self.theme.rounding * self.unit
    }

    pub fn text<'a>(&self, text: &'a str, wrap: f32) -> Text<'a> {
        Text { text, size: self.em(), bold: false, wrap, align: Align::LEFT }
    }

    pub fn styled<'a>(&self, text: &'a str, wrap: f32, style: &TextStyle) -> Text<'a> {
        let size = style.size.map_or(self.em(), |size| size * self.unit);
        Text { size, bold: style.bold, ..self.text(text, wrap) }
    }

    /// The theme's text colour, or black or white where that would not stand out from `fill`.
    pub fn ink_on(&self, fill: Color32) -> Color32 {
        let ink = color(self.theme.text);
        match fill.to_opaque().intensity() {
            behind if (behind - ink.intensity()).abs() > 0.4 => ink,
            behind if behind > 0.55 => Color32::from_rgb(0x1c, 0x1a, 0x17),
            _ => Color32::WHITE,
        }
    }
}

impl Text<'_> {
    pub fn galley(&self, context: &Context) -> Arc<Galley> {
        let family = if self.bold { BOLD.clone() } else { FontFamily::Proportional };
        let text = self.text[..self.text.floor_char_boundary(TEXT_BYTES)].to_owned();
        let mut job = LayoutJob::simple(text, font(self.size, family), Color32::PLACEHOLDER, self.wrap);
        job.halign = self.align;
        context.fonts_mut(|fonts| fonts.layout_job(job))
    }
}

/// Each size is drawn into the atlas anew, so a size that is animated moves in steps.
pub fn font(size: f32, family: FontFamily) -> FontId {
    FontId::new(((size * 2.0).round() / 2.0).clamp(1.0, 900.0), family)
}

pub fn color(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// Paints text with its top left corner at `corner`. A `halo` keeps it readable over any part of the game.
pub fn write(painter: &Painter, style: &Style, text: &Text, corner: Pos2, ink: Color32, halo: bool) {
    let galley = text.galley(painter.ctx());
    let origin = corner - galley.rect.min.to_vec2();
    let pixel = 1.0 / painter.pixels_per_point();
    let reach = (text.size * 0.035 / pixel).round().max(1.0) * pixel;
    if halo {
        // Copies in a ring that hangs a little low. A wide ring needs more of them to look smooth.
        let copies = if reach > pixel { 20 } else { 6 };
        let shade = if ink.to_opaque().intensity() > 0.3 { Color32::BLACK } else { Color32::WHITE };
        let shade = shade.gamma_multiply(2.6 / copies as f32 * f32::from(ink.a()) / 255.0);
        for copy in 0..copies {
            let around = Vec2::angled(std::f32::consts::TAU * copy as f32 / copies as f32);
            painter.galley(origin + (around * 1.2 + vec2(0.0, 0.45)) * reach, galley.clone(), shade);
        }
    }
    if text.bold && style.thickens_bold {
        painter.galley(origin + vec2(reach, 0.0), galley.clone(), ink);
    }
    painter.galley(origin, galley, ink);
}
