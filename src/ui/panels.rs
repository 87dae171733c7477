//! Paints the game's UI: world labels, then panels, then modal panels over a dimmed screen.

use egui::epaint::RectShape;
use egui::{Align, Color32, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};

use super::controls::{Controls, Grip};
use super::images::{self, Images};
use super::layout::{Layout, Placed, Tools};
use super::style::{Style, Text, color, write};
use super::widgets::Brush;
use crate::frame::View;
use crate::frame::ui::{Widget, WorldLabel};
use crate::input::WidgetChange;

/// The nearest so many world labels are shown, each up to so many bytes. More could not be read.
const WORLD_LABELS: usize = 1000;
const WORLD_LABEL_BYTES: usize = 1024;

pub fn world_labels(painter: &Painter, style: &Style, labels: &[WorldLabel], view: &View) {
    let screen = painter.clip_rect();
    let on_screen = labels.iter().filter_map(|label| {
        let (at, depth) = view.to_screen(label.position, screen.aspect_ratio());
        let shows = depth > 0.0 && depth <= view.camera.far && (at - 0.5).abs().cmplt(glam::Vec2::splat(0.7)).all();
        shows.then_some((depth, screen.lerp_inside([at.x, at.y]), label))
    });
    let mut nearest: Vec<_> = on_screen.collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, at, label) in &nearest[nearest.len().saturating_sub(WORLD_LABELS)..] {
        let text = &label.text[..label.text.floor_char_boundary(WORLD_LABEL_BYTES)];
        let text = Text { align: Align::Center, ..style.styled(text, 420.0 * style.unit, &label.style) };
        let corner = *at - text.galley(painter.ctx()).size() / 2.0;
        write(painter, style, &text, corner, color(label.style.color.unwrap_or(style.theme.text)), true);
    }
}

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
