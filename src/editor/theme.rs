//! The overlay's colours, fonts and frames. They take nothing from the game's theme. Lengths are in egui's points.

use std::sync::{Arc, LazyLock};

use egui::style::{Spacing, WidgetVisuals};
use egui::{
    Align, Area, Button, Color32, Context, FontFamily, FontId, Id, Label, Layout, Order, Rect, Response, RichText,
    ScrollArea, Sense, Stroke, StrokeKind, Style, TextStyle, TextWrapMode, Ui, UiBuilder, Vec2, Visuals, WidgetText,
    vec2,
};

/// The height of the toolbar and of the timeline.
pub const BAR_HEIGHT: f32 = 36.0;
/// The height of a control, and of a row in a list.
pub const ROW_HEIGHT: f32 = 20.0;
/// The space between a panel's edge and its content.
const PANEL_MARGIN: Vec2 = vec2(8.0, 7.0);

/// The background of panels.
pub const PANEL: Color32 = Color32::from_rgb(0x1b, 0x1e, 0x26);
/// The background of text fields and tracks, and the text on a bright fill.
pub const SUNKEN: Color32 = Color32::from_rgb(0x11, 0x13, 0x19);
/// The background of buttons, and of a row under the pointer.
pub const RAISED: Color32 = Color32::from_rgb(0x2a, 0x2f, 0x3b);
/// The background of what is selected.
pub const SELECTED: Color32 = Color32::from_rgb(0x2f, 0x5f, 0xb3);
const BORDER: Color32 = Color32::from_rgb(0x34, 0x3a, 0x48);
pub const TEXT: Color32 = Color32::from_rgb(0xdd, 0xe1, 0xea);
/// Names, hints and other secondary text.
pub const DIM: Color32 = Color32::from_rgb(0x8d, 0x95, 0xa7);
/// Blue, for headings, notices and the Edit mode.
pub const ACCENT: Color32 = Color32::from_rgb(0x6c, 0xa8, 0xff);
/// Orange, for the selection's outline, warnings and unsaved edits.
pub const HIGHLIGHT: Color32 = Color32::from_rgb(0xff, 0xa9, 0x40);
pub const GOOD: Color32 = Color32::from_rgb(0x5f, 0xd0, 0x8a);
pub const BAD: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
/// The colours of x, y and z.
pub const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(0xf0, 0x4f, 0x5e), Color32::from_rgb(0x7c, 0xd0, 0x3c), Color32::from_rgb(0x3f, 0x8c, 0xff)];

/// The style that egui has while it draws the overlay.
pub static STYLE: LazyLock<Arc<Style>> = LazyLock::new(|| Arc::new(style()));

fn style() -> Style {
    let mut style = Style { visuals: visuals(), animation_time: 0.0, ..Style::default() };
    style.text_styles.insert(TextStyle::Body, font(12.5));
    style.text_styles.insert(TextStyle::Button, font(12.5));
    style.text_styles.insert(TextStyle::Small, font(11.0));
    style.text_styles.insert(TextStyle::Heading, font(15.0));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
    style.interaction.selectable_labels = false;
    style.always_scroll_the_only_direction = true;
    style.spacing = Spacing {
        item_spacing: vec2(4.0, 4.0),
        button_padding: vec2(7.0, 2.0),
        interact_size: vec2(ROW_HEIGHT, ROW_HEIGHT),
        indent: 10.0,
        tooltip_width: 320.0,
        ..style.spacing
    };
    style
}

fn visuals() -> Visuals {
    let mut visuals = Visuals::dark();
    visuals.window_fill = PANEL;
    visuals.panel_fill = PANEL;
    visuals.extreme_bg_color = SUNKEN;
    visuals.window_stroke = Stroke::new(1.0, BORDER);
    visuals.weak_text_color = Some(DIM);
    visuals.selection.bg_fill = SELECTED;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, BORDER);
    style_widget(&mut widgets.noninteractive, PANEL);
    style_widget(&mut widgets.inactive, RAISED);
    style_widget(&mut widgets.hovered, BORDER);
    style_widget(&mut widgets.active, SELECTED);
    style_widget(&mut widgets.open, BORDER);
    visuals
}

fn style_widget(widget: &mut WidgetVisuals, fill: Color32) {
    widget.bg_fill = fill;
    widget.weak_bg_fill = fill;
    widget.fg_stroke.color = TEXT;
    widget.corner_radius = 4.into();
    widget.expansion = 0.0;
}

/// Returns the runtime's own font, which a game cannot replace.
pub fn font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(crate::ui::PLAIN_FONT.into()))
}

pub fn monospace_char_width(ui: &Ui) -> f32 {
    let font = TextStyle::Monospace.resolve(ui.style());
    ui.fonts_mut(|fonts| fonts.glyph_width(&font, 'm'))
}

pub fn dim(text: impl Into<String>) -> RichText {
    RichText::new(text).color(DIM)
}

/// Returns an orange button, for an action that is pending, such as saving.
pub fn highlighted_button(text: impl Into<String>) -> Button<'static> {
    Button::new(RichText::new(text).color(SUNKEN)).fill(HIGHLIGHT)
}

/// Shows a large button for a dialog. It never takes the keyboard's focus, so no key of the game's can press it.
pub fn dialog_button(ui: &mut Ui, text: &str, is_highlighted: bool) -> Response {
    let button = if is_highlighted { highlighted_button(text) } else { Button::new(text) };
    ui.spacing_mut().button_padding = vec2(12.0, 5.0);
    ui.add(button.sense(Sense::CLICK).wrap_mode(TextWrapMode::Extend))
}

/// Shows a transparent layer that covers exactly `rect`. The game gets no click that lands on it.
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

/// Shows a panel that is filled from the top.
pub fn panel<R>(context: &Context, name: &str, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    opaque_layer(context, name, rect, Layout::top_down(Align::Min), content)
}

/// Shows a panel of one row, which is filled from its right end.
pub fn bar<R>(context: &Context, name: &str, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    opaque_layer(context, name, rect, Layout::right_to_left(Align::Center), content)
}

fn opaque_layer<R>(context: &Context, name: &str, rect: Rect, layout: Layout, content: impl FnOnce(&mut Ui) -> R) -> R {
    layer(context, name, rect, |ui| {
        ui.painter().rect(rect, 0, PANEL, Stroke::new(1.0, SUNKEN), StrokeKind::Middle);
        let inner_size = (rect.size() - PANEL_MARGIN * 2.0).max(Vec2::ZERO);
        let inside = Rect::from_center_size(rect.center(), inner_size);
        content(&mut ui.new_child(UiBuilder::new().max_rect(inside).layout(layout)))
    })
}

/// Returns the frame for a message: a rounded box with a coloured border.
pub fn card(border_color: Color32) -> egui::Frame {
    egui::Frame::new().fill(PANEL).stroke(Stroke::new(1.0, border_color)).corner_radius(6).inner_margin(vec2(10.0, 7.0))
}

/// Shows a card in `area`, above all panels. Its text wraps to fit in `viewport`.
pub fn floating_card(
    context: &Context,
    area: Area,
    viewport: Rect,
    border_color: Color32,
    content: impl FnOnce(&mut Ui),
) {
    let width = (viewport.width() - 48.0).max(160.0);
    area.order(Order::Foreground).fade_in(false).default_width(width).show(context, |ui| {
        ui.set_max_width(width);
        card(border_color).show(ui, content);
    });
}

/// Shows a scrolling list of monospaced rows, which stays at the bottom as rows are added. `row` is called only for
/// those in view.
pub fn log(ui: &mut Ui, row_count: usize, row: impl Fn(usize) -> WidgetText) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let row_height = ui.text_style_height(&TextStyle::Monospace);
    let scroll_area = ScrollArea::both().auto_shrink(false).stick_to_bottom(true);
    scroll_area.show_rows(ui, row_height, row_count, |ui, visible| {
        for index in visible {
            ui.add(Label::new(row(index)).extend().selectable(true));
        }
    });
}
