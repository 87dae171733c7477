//! The overlay's colours and frames. They take nothing from the game's theme.

use std::sync::{Arc, LazyLock};

use egui::{Align, Area, Color32, Context, FontFamily, FontId, Id, Layout, Rect, RichText, Stroke, Style, TextStyle};
use egui::{Ui, UiBuilder, Visuals, vec2};

pub const BAR: f32 = 36.0;
pub const ROW: f32 = 20.0;

pub const PANEL: Color32 = Color32::from_rgb(0x1b, 0x1e, 0x26);
pub const WELL: Color32 = Color32::from_rgb(0x11, 0x13, 0x19);
pub const RAISED: Color32 = Color32::from_rgb(0x2a, 0x2f, 0x3b);
const EDGE: Color32 = Color32::from_rgb(0x34, 0x3a, 0x48);
pub const TEXT: Color32 = Color32::from_rgb(0xdd, 0xe1, 0xea);
pub const DIM: Color32 = Color32::from_rgb(0x8d, 0x95, 0xa7);
pub const CHOSEN: Color32 = Color32::from_rgb(0x2f, 0x5f, 0xb3);
pub const ACCENT: Color32 = Color32::from_rgb(0x6c, 0xa8, 0xff);
pub const HIGHLIGHT: Color32 = Color32::from_rgb(0xff, 0xa9, 0x40);
pub const GOOD: Color32 = Color32::from_rgb(0x5f, 0xd0, 0x8a);
pub const BAD: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
/// x, y and z.
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(0xf0, 0x4f, 0x5e), Color32::from_rgb(0x7c, 0xd0, 0x3c), Color32::from_rgb(0x3f, 0x8c, 0xff)];

pub static STYLE: LazyLock<Arc<Style>> = LazyLock::new(|| {
    let mut style = Style { visuals: Visuals::dark(), animation_time: 0.0, ..Style::default() };
    for text in [TextStyle::Body, TextStyle::Button] {
        style.text_styles.insert(text, font(12.5));
    }
    style.text_styles.insert(TextStyle::Small, font(11.0));
    style.text_styles.insert(TextStyle::Heading, font(15.0));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
    (style.interaction.selectable_labels, style.always_scroll_the_only_direction) = (false, true);
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(4.0, 4.0), vec2(7.0, 2.0));
    (spacing.interact_size, spacing.indent, spacing.tooltip_width) = (vec2(ROW, ROW), 10.0, 320.0);
    let visuals = &mut style.visuals;
    (visuals.window_fill, visuals.panel_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
    (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, EDGE), Some(DIM));
    (visuals.selection.bg_fill, visuals.selection.stroke) = (CHOSEN, Stroke::new(1.0, Color32::WHITE));
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
    for (state, fill) in [
        (&mut widgets.noninteractive, PANEL),
        (&mut widgets.inactive, RAISED),
        (&mut widgets.hovered, EDGE),
        (&mut widgets.active, CHOSEN),
        (&mut widgets.open, EDGE),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
        (state.corner_radius, state.expansion) = (4.into(), 0.0);
    }
    Arc::new(style)
});

pub fn font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(crate::ui::PLAIN_FONT.into()))
}

pub fn dim(text: impl Into<String>) -> RichText {
    RichText::new(text).color(DIM)
}

/// A layer of exactly this size. The game gets no click that lands on it.
pub fn layer<R>(context: &Context, name: &str, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    let area = Area::new(Id::unique(("overlay", name))).fixed_pos(rect.min).default_size(rect.size());
    let shown = area.constrain(false).fade_in(false).show(context, |ui| {
        ui.set_min_size(rect.size());
        let mut inner = ui.new_child(UiBuilder::new().max_rect(rect));
        inner.set_clip_rect(rect);
        content(&mut inner)
    });
    shown.inner
}

fn framed<R>(context: &Context, name: &str, rect: Rect, layout: Layout, content: impl FnOnce(&mut Ui) -> R) -> R {
    layer(context, name, rect, |ui| {
        ui.painter().rect(rect, 0, PANEL, Stroke::new(1.0, WELL), egui::StrokeKind::Middle);
        let inside = Rect::from_center_size(rect.center(), (rect.size() - vec2(16.0, 14.0)).max(egui::Vec2::ZERO));
        content(&mut ui.new_child(UiBuilder::new().max_rect(inside).layout(layout)))
    })
}

pub fn panel<R>(context: &Context, name: &str, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    framed(context, name, rect, Layout::top_down(Align::Min), content)
}

/// One row, which is filled from its right end.
pub fn bar<R>(context: &Context, name: &str, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    framed(context, name, rect, Layout::right_to_left(Align::Center), content)
}

/// A box for words that lie over the game.
pub fn card(tint: Color32) -> egui::Frame {
    egui::Frame::new().fill(PANEL).stroke(Stroke::new(1.0, tint)).corner_radius(6).inner_margin(vec2(10.0, 7.0))
}

/// Monospaced lines, of which only those in view are laid out. It follows the newest.
pub fn log(ui: &mut Ui, count: usize, line: impl Fn(usize) -> egui::WidgetText) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let height = ui.text_style_height(&TextStyle::Monospace);
    egui::ScrollArea::both().auto_shrink(false).stick_to_bottom(true).show_rows(ui, height, count, |ui, rows| {
        rows.for_each(|row| _ = ui.add(egui::Label::new(line(row)).extend().selectable(true)));
    });
}
