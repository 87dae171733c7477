//! Shapes text into an egui `Galley` (its glyphs, laid out in lines), and paints it. Layout and painting both go
//! through `Text`, so they agree on its size.

use std::f32::consts::TAU;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Color32, Context, FontFamily, FontId, Galley, Painter, Pos2, Vec2, vec2};

use super::fonts::BOLD;
use super::style::Style;
use crate::frame::ui::{TextStyle, Widget};

/// The most bytes of one text that are shown. Shaping more would hold up the frame.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// The largest font size, in egui's points.
const MAX_FONT_SIZE: f32 = 900.0;
/// The thickness of a halo, and of the stroke that fake bold adds, as a fraction of the text's size.
const STROKE_IN_EMS: f32 = 0.035;

/// A string, with all that decides its shape. Lengths are in egui's points.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub content: &'a str,
    pub size: f32,
    pub bold: bool,
    pub wrap_width: f32,
    pub align: Align,
}

/// Whether text gets a soft outline, which keeps it readable over any part of the game.
#[derive(Clone, Copy, PartialEq)]
pub enum Halo {
    On,
    Off,
}

impl<'a> Text<'a> {
    /// Returns text in the theme's size.
    pub fn plain(content: &'a str, style: &Style, wrap_width: f32) -> Self {
        Self { content, size: style.em(), bold: false, wrap_width, align: Align::LEFT }
    }

    /// Returns the text of a label, which has a `TextStyle` of its own.
    pub fn label(content: &'a str, text_style: &TextStyle, style: &Style, wrap_width: f32, align: Align) -> Self {
        let size = match text_style.size {
            Some(size) => size * style.scale,
            None => style.em(),
        };
        Self { content, size, bold: text_style.bold, wrap_width, align }
    }

    /// Returns the text that a widget shows, if any. An empty label counts, as it still takes up a line.
    pub fn of_widget(widget: &'a Widget, style: &Style, wrap_width: f32, panel_align: Align) -> Option<Self> {
        if let Widget::Label { text, style: text_style } = widget {
            return Some(Self::label(text, text_style, style, wrap_width, panel_align));
        }

        let content = widget.text().filter(|content| !content.is_empty())?;
        let plain = Self::plain(content, style, wrap_width);
        Some(match widget {
            Widget::Button { options, .. } => Self { align: Align::Center, bold: options.primary, ..plain },
            Widget::Progress { .. } => Self { align: Align::Center, bold: true, size: plain.size * 0.8, ..plain },
            _ => plain,
        })
    }

    /// Shapes the text. egui caches the result, so asking again is cheap.
    pub fn galley(&self, context: &Context) -> Arc<Galley> {
        let family = if self.bold { BOLD.clone() } else { FontFamily::Proportional };
        let content = truncate(self.content, MAX_TEXT_BYTES).to_owned();
        let mut job = LayoutJob::simple(content, font_id(self.size, family), Color32::PLACEHOLDER, self.wrap_width);
        job.halign = self.align;
        context.fonts_mut(|fonts| fonts.layout_job(job))
    }

    pub fn paint(&self, painter: &Painter, style: &Style, top_left: Pos2, color: Color32, halo: Halo) {
        let galley = self.galley(painter.ctx());
        // A galley that is centred or right-aligned extends to the left of its origin.
        let origin = top_left - galley.rect.min.to_vec2();

        // The stroke is a whole number of pixels, and at least one.
        let pixel = 1.0 / painter.pixels_per_point();
        let stroke_width = (self.size * STROKE_IN_EMS / pixel).round().max(1.0) * pixel;

        if halo == Halo::On {
            // A wide halo needs more copies to look smooth.
            let copies = if stroke_width > pixel { 20 } else { 6 };
            paint_halo(painter, &galley, origin, color, stroke_width, copies);
        }
        if self.bold && style.needs_fake_bold {
            painter.galley(origin + vec2(stroke_width, 0.0), galley.clone(), color);
        }
        painter.galley(origin, galley, color);
    }
}

/// Paints a halo as faint copies of a text, offset in a ring around a point just below it. They are black, or white
/// behind dark text.
fn paint_halo(painter: &Painter, galley: &Arc<Galley>, origin: Pos2, text_color: Color32, width: f32, copies: u32) {
    /// The opacities of all the copies add up to this.
    const TOTAL_OPACITY: f32 = 2.6;
    /// The ring's radius, and how far it hangs below the text, as multiples of `width`.
    const RADIUS: f32 = 1.2;
    const DROP: f32 = 0.45;

    let base_color = if text_color.to_opaque().intensity() > 0.3 { Color32::BLACK } else { Color32::WHITE };
    let color = base_color.gamma_multiply(TOTAL_OPACITY / copies as f32 * f32::from(text_color.a()) / 255.0);
    for copy in 0..copies {
        let direction = Vec2::angled(TAU * copy as f32 / copies as f32);
        let offset = (direction * RADIUS + vec2(0.0, DROP)) * width;
        painter.galley(origin + offset, galley.clone(), color);
    }
}

/// Returns a font whose size is rounded to half a point. egui adds glyphs to its atlas for each new size, so an
/// animated size would fill the atlas if it were not rounded.
pub fn font_id(size: f32, family: FontFamily) -> FontId {
    let rounded = (size * 2.0).round() / 2.0;
    FontId::new(rounded.clamp(1.0, MAX_FONT_SIZE), family)
}

/// Returns as many whole characters from the start of `text` as fit in `max_bytes`.
pub fn truncate(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
