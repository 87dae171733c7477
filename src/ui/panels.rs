//! Paints the game's panels, and then its modal panels over a dimmed screen.

use egui::epaint::RectShape;
use egui::{Color32, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};

use super::controls::{Controls, Grip};
use super::images::{self, Images};
use super::layout::{Layout, Placed, Tools};
use super::style::{Style, color};
use super::widgets::Brush;
use crate::frame::ui::Widget;
use crate::input::WidgetChange;

pub fn panels(ui: &mut egui::Ui, layout: &Layout, controls: &mut Controls, images: &mut Images, tools: Tools) {
    let screen = Rect::from_min_size(Pos2::ZERO, layout.screen);
    let first_modal = layout.panels.iter().position(|placed| placed.panel.modal);
    let hovered = controls.hovered(layout);
    let focus = controls.focused(layout).and_then(|item| item.control());
    for (index, placed) in layout.panels.iter().enumerate() {
        if first_modal == Some(index) {
            ui.painter().rect_filled(screen, 0, Color32::from_black_alpha(135));
        }
        backdrop(ui.painter(), tools.style, placed);
        let clipped = ui.painter().with_clip_rect(placed.clip());
        for item in placed.items.iter().filter(|item| item.rect.intersects(clipped.clip_rect())) {
            let id = item.control();
            let is_hovered = id.is_some() && id == hovered;
            let is_held = match &controls.grip {
                Some(Grip::Control(held)) => is_hovered && id == Some(held),
                Some(Grip::Slider(held, _)) => id == Some(held),
                _ => false,
            };
            let mut painter = clipped.clone();
            if item.takes_clicks() && id.is_none() {
                painter.set_opacity(0.45);
            }
            let is_focused = id.is_some() && id == focus;
            let brush = Brush { painter, style: tools.style, placed, item, is_hovered, is_held, is_focused };
            let widget = controls.shown(&item.widget);
            brush.paint(&widget);
            if let Widget::Image { path, options } = &widget
                && let Some(texture) = images.texture(tools.context, tools.assets, path, options.filter)
            {
                clipped.image(texture, item.rect, images::extent(tools.assets, path, options).0, color(options.color));
            } else if let Widget::TextInput { id, value, .. } = &widget
                && let Some(text) = brush.edit(ui, id, value)
            {
                controls.change(id, WidgetChange::Text(text));
            }
        }
    }
}

/// The box behind a panel, and its scroll bar.
fn backdrop(painter: &Painter, style: &Style, placed: &Placed) {
    let ink = color(style.theme.text);
    if placed.panel.background {
        card(
            painter,
            style,
            placed.rect,
            color(placed.panel.color.unwrap_or(style.theme.panel)),
            ink.gamma_multiply(0.1),
        );
    }
    if let Some((bar, thumb)) = placed.scroll_bar() {
        for (part, strength) in [(bar, 0.08), (thumb, 0.5)] {
            let part = Rect::from_center_size(part.center(), vec2(5.0 * style.unit, part.height()));
            painter.rect_filled(part, part.width(), ink.gamma_multiply(strength));
        }
    }
}

/// A box with a thin edge and a soft shadow.
pub fn card(painter: &Painter, style: &Style, rect: Rect, fill: Color32, edge: Color32) {
    let (unit, rounding) = (style.unit, style.rounding() * 1.2);
    let opacity = f32::from(fill.a()) / 255.0;
    let shade = Color32::BLACK.gamma_multiply(0.3 * opacity);
    painter.add(RectShape::filled(rect.translate(vec2(0.0, 4.0 * unit)), rounding, shade).with_blur_width(16.0 * unit));
    painter.rect(rect, rounding, fill, Stroke::new(unit, edge.gamma_multiply(opacity)), StrokeKind::Inside);
}
