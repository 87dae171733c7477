//! Paints a `Layout`: the game's panels, and then its modal panels over a dimmed screen.

use egui::epaint::RectShape;
use egui::{Color32, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};

use super::Resources;
use super::controls::{Controls, Held};
use super::images::ImageCache;
use super::layout::Layout;
use super::placed::{PlacedPanel, PlacedWidget};
use super::style::{Style, to_color32};
use super::widgets::{WidgetPainter, WidgetState};
use crate::base::Name;
use crate::frame::ui::Widget;
use crate::input::WidgetChange;

/// What is laid over the screen behind a modal panel.
const MODAL_DIMMING: Color32 = Color32::from_black_alpha(135);
const DISABLED_OPACITY: f32 = 0.45;
/// The painted width of a scroll bar, in points of a screen 720 high. It takes clicks over a greater width.
const SCROLL_BAR_WIDTH: f32 = 5.0;

/// Paints every panel. egui edits a text field as it paints it, so this also queues such edits in `controls`.
pub(super) fn paint(
    ui: &mut egui::Ui,
    layout: &Layout,
    controls: &mut Controls,
    images: &mut ImageCache,
    resources: Resources,
) {
    let style = resources.style;
    let first_modal = layout.panels.iter().position(|panel| panel.options.modal);
    let hovered = controls.hovered(layout);
    let focused = controls.focused(layout).map(|control| control.id);

    for (index, panel) in layout.panels.iter().enumerate() {
        if first_modal == Some(index) {
            let window = Rect::from_min_size(Pos2::ZERO, layout.window_size);
            ui.painter().rect_filled(window, 0, MODAL_DIMMING);
        }
        paint_background(ui.painter(), style, panel);

        let clipped = ui.painter().with_clip_rect(panel.clip_rect());
        for item in panel.items.iter().filter(|item| item.rect.intersects(clipped.clip_rect())) {
            let state = widget_state(item, hovered, focused, controls.held.as_ref());
            let mut painter = clipped.clone();
            let is_disabled = item.is_control() && item.control_id().is_none();
            if is_disabled {
                painter.set_opacity(DISABLED_OPACITY);
            }

            let widget = controls.with_latest_value(&item.widget);
            let widget_painter = WidgetPainter { painter, style, panel, item, state };
            widget_painter.paint(&widget);
            match &widget {
                Widget::Image { path, options } => images.paint(&clipped, resources.assets, item.rect, path, options),
                Widget::TextInput { id, value, .. } => {
                    if let Some(text) = widget_painter.edit_text(ui, id, value) {
                        controls.queue_change(id, WidgetChange::Text(text));
                    }
                }
                _ => {}
            }
        }
    }
}

/// Works out what the player is doing to a widget, from the ids of the controls that are hovered and focused.
fn widget_state(
    item: &PlacedWidget,
    hovered: Option<&Name>,
    focused: Option<&Name>,
    held: Option<&Held>,
) -> WidgetState {
    let Some(id) = item.control_id() else { return WidgetState::default() };
    let is_hovered = hovered == Some(id);
    let is_held = match held {
        // A button springs back while the pointer is off it.
        Some(Held::Clickable(held_id)) => is_hovered && held_id == id,
        Some(Held::Slider { id: held_id, .. }) => held_id == id,
        Some(Held::ScrollThumb { .. }) | None => false,
    };
    WidgetState { is_hovered, is_held, is_focused: focused == Some(id) }
}

/// Paints the box behind a panel, and its scroll bar.
fn paint_background(painter: &Painter, style: &Style, panel: &PlacedPanel) {
    let text_color = to_color32(style.theme.text);
    if panel.options.background {
        let fill = to_color32(panel.options.color.unwrap_or(style.theme.panel));
        paint_card(painter, style, panel.rect, fill, text_color.gamma_multiply(0.1));
    }
    if let Some(bar) = panel.scroll_bar() {
        paint_scroll_bar_part(painter, style, bar.track, text_color.gamma_multiply(0.08));
        paint_scroll_bar_part(painter, style, bar.thumb, text_color.gamma_multiply(0.5));
    }
}

/// Paints a thin, rounded line down the middle of `rect`.
fn paint_scroll_bar_part(painter: &Painter, style: &Style, rect: Rect, color: Color32) {
    let line = Rect::from_center_size(rect.center(), vec2(SCROLL_BAR_WIDTH * style.scale, rect.height()));
    painter.rect_filled(line, line.width(), color);
}

/// Paints a rounded box with a thin border and a soft shadow. Both of those fade with the alpha of `fill`.
pub fn paint_card(painter: &Painter, style: &Style, rect: Rect, fill: Color32, border_color: Color32) {
    let corner_radius = style.corner_radius() * 1.2;
    let opacity = f32::from(fill.a()) / 255.0;

    let shadow_rect = rect.translate(vec2(0.0, 4.0 * style.scale));
    let shadow_color = Color32::BLACK.gamma_multiply(0.3 * opacity);
    painter.add(RectShape::filled(shadow_rect, corner_radius, shadow_color).with_blur_width(16.0 * style.scale));

    let border = Stroke::new(style.scale, border_color.gamma_multiply(opacity));
    painter.rect(rect, corner_radius, fill, border, StrokeKind::Inside);
}
