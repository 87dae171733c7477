//! Text and bars that hang at a point in the world.

use egui::{Align, Color32, Painter, Pos2, Rect, vec2};

use super::style::{Style, Text, color, write};
use crate::frame::View;
use crate::frame::ui::{BarOptions, WorldLabel};

/// The nearest so many world labels are shown, each up to so many bytes. More could not be read.
const WORLD_LABELS: usize = 1000;
const WORLD_LABEL_BYTES: usize = 1024;

/// Labels have no ids, so they are paired by their order, unless that would make one leap.
pub fn between(earlier: &[WorldLabel], latest: &[WorldLabel], blend: f32) -> Vec<WorldLabel> {
    let mut labels = latest.to_vec();
    for (label, before) in labels.iter_mut().zip(earlier).filter(|_| earlier.len() == latest.len()) {
        if label.position.distance(before.position) < 1.0 {
            label.position += (before.position - label.position) * (1.0 - blend);
        }
    }
    labels
}

pub fn paint(painter: &Painter, style: &Style, labels: &[WorldLabel], view: &View) {
    let screen = painter.clip_rect();
    let on_screen = labels.iter().filter_map(|label| {
        let (at, depth) = view.to_screen(label.position, screen.aspect_ratio());
        let shows = depth > 0.0 && depth <= view.camera.far && (at - 0.5).abs().cmplt(glam::Vec2::splat(0.7)).all();
        shows.then_some((depth, screen.lerp_inside([at.x, at.y]), label))
    });
    let mut nearest: Vec<_> = on_screen.collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, at, label) in &nearest[nearest.len().saturating_sub(WORLD_LABELS)..] {
        if let Some((fraction, options)) = &label.bar {
            paint_bar(painter, style, *at, *fraction, options);
            continue;
        }
        let text = &label.text[..label.text.floor_char_boundary(WORLD_LABEL_BYTES)];
        let text = Text { align: Align::Center, ..style.styled(text, 420.0 * style.unit, &label.style) };
        let corner = *at - text.galley(painter.ctx()).size() / 2.0;
        write(painter, style, &text, corner, color(label.style.color.unwrap_or(style.theme.text)), true);
    }
}

fn paint_bar(painter: &Painter, style: &Style, at: Pos2, fraction: f32, options: &BarOptions) {
    let whole = Rect::from_center_size(at, vec2(options.width, 6.0) * style.unit);
    let rounding = style.rounding().min(whole.height() / 2.0);
    painter.rect_filled(whole.expand(1.5 * style.unit), rounding * 1.5, Color32::from_black_alpha(190));
    let filled = whole.with_max_x(whole.left() + whole.width() * fraction);
    painter.rect_filled(filled, rounding, color(options.color.unwrap_or(style.theme.accent)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_is_filled_from_the_left() {
        let options = BarOptions { width: 100.0, ..BarOptions::default() };
        let context = egui::Context::default();
        let painter = Painter::new(context.clone(), egui::LayerId::background(), Rect::EVERYTHING);
        paint_bar(&painter, &Style { unit: 2.0, ..Style::default() }, Pos2::new(200.0, 50.0), 0.25, &options);
        let mut spans = Vec::new();
        painter.for_each_shape(|painted| spans.push(painted.shape.visual_bounding_rect().x_range()));
        assert_eq!(spans, [egui::Rangef::new(97.0, 303.0), egui::Rangef::new(100.0, 150.0)]);
    }

    #[test]
    fn a_label_glides_between_ticks_but_does_not_streak() {
        let at = |x| WorldLabel { position: glam::Vec3::X * x, text: "a".into(), ..WorldLabel::default() };
        assert_eq!(between(&[at(0.0), at(0.0)], &[at(0.5), at(9.0)], 0.25), [at(0.125), at(9.0)]);
        assert_eq!(between(&[at(0.0), at(0.5)], &[at(0.5)], 0.25), [at(0.5)]);
    }
}
