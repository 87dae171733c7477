//! Paints world labels: text and bars that hang at a point in the world, and keep their size at any distance.
//!
//! Lengths in constants are in points of a screen 720 high, unless they say otherwise.

use egui::{Align, Color32, Painter, Pos2, Rect, vec2};

use super::style::{Style, to_color32};
use super::text::{Halo, Text, truncate};
use crate::frame::View;
use crate::frame::ui::{BarOptions, WorldLabel};

/// The most labels that are painted. The nearest are kept.
const MAX_LABELS: usize = 1000;
/// A longer label is cut off.
const MAX_LABEL_BYTES: usize = 1024;
/// A label that moves this many metres in one tick is taken to be another label, and is not interpolated.
const MAX_MOVE_PER_TICK: f32 = 1.0;
/// How far from the screen's centre a label may be, as a fraction of the screen. Past the edge, part may still show.
const MAX_OFFSET_FROM_CENTRE: f32 = 0.7;

const WRAP_WIDTH: f32 = 420.0;
const BAR_HEIGHT: f32 = 6.0;
const BAR_BORDER: f32 = 1.5;

/// A label that is in view.
struct ProjectedLabel<'a> {
    label: &'a WorldLabel,
    /// Its centre on the screen, in egui's points.
    centre: Pos2,
    /// Its distance in front of the camera, in metres.
    depth: f32,
}

/// Returns the `latest` labels, moved to `blend` of the way from where they were in the tick before.
///
/// Labels have no ids, so they are paired by their order. If their number has changed, none is moved.
pub fn interpolate(earlier: &[WorldLabel], latest: &[WorldLabel], blend: f32) -> Vec<WorldLabel> {
    let mut labels = latest.to_vec();
    if earlier.len() != latest.len() {
        return labels;
    }
    for (label, before) in labels.iter_mut().zip(earlier) {
        if label.position.distance(before.position) < MAX_MOVE_PER_TICK {
            label.position += (before.position - label.position) * (1.0 - blend);
        }
    }
    labels
}

/// Paints labels from far to near. The painter's clip rectangle must be the one that the world is drawn into.
pub fn paint(painter: &Painter, style: &Style, labels: &[WorldLabel], view: &View) {
    let screen = painter.clip_rect();
    let mut far_to_near: Vec<_> = labels.iter().filter_map(|label| project(label, view, screen)).collect();
    far_to_near.sort_by(|a, b| b.depth.total_cmp(&a.depth));

    let excess = far_to_near.len().saturating_sub(MAX_LABELS);
    for projected in &far_to_near[excess..] {
        match &projected.label.bar {
            Some((fraction, options)) => paint_bar(painter, style, projected.centre, *fraction, options),
            None => paint_text(painter, style, projected.centre, projected.label),
        }
    }
}

/// Finds where a label is on the screen. Returns `None` if it is out of view.
fn project<'a>(label: &'a WorldLabel, view: &View, screen: Rect) -> Option<ProjectedLabel<'a>> {
    let (fractions, depth) = view.to_screen(label.position, screen.aspect_ratio());
    let offset = (fractions - 0.5).abs();
    let is_on_screen = offset.x < MAX_OFFSET_FROM_CENTRE && offset.y < MAX_OFFSET_FROM_CENTRE;
    let is_in_range = depth > 0.0 && depth <= view.camera.far;
    if !is_on_screen || !is_in_range {
        return None;
    }
    Some(ProjectedLabel { label, centre: screen.lerp_inside([fractions.x, fractions.y]), depth })
}

fn paint_text(painter: &Painter, style: &Style, centre: Pos2, label: &WorldLabel) {
    let content = truncate(&label.text, MAX_LABEL_BYTES);
    let text = Text::label(content, &label.style, style, WRAP_WIDTH * style.scale, Align::Center);
    let top_left = centre - text.galley(painter.ctx()).size() / 2.0;
    let color = to_color32(label.style.color.unwrap_or(style.theme.text));
    text.paint(painter, style, top_left, color, Halo::On);
}

fn paint_bar(painter: &Painter, style: &Style, centre: Pos2, fraction: f32, options: &BarOptions) {
    let bar = Rect::from_center_size(centre, vec2(options.width, BAR_HEIGHT) * style.scale);
    let corner_radius = style.corner_radius().min(bar.height() / 2.0);

    let background = bar.expand(BAR_BORDER * style.scale);
    painter.rect_filled(background, corner_radius * 1.5, Color32::from_black_alpha(190));

    let filled = bar.with_max_x(bar.left() + bar.width() * fraction);
    painter.rect_filled(filled, corner_radius, to_color32(options.color.unwrap_or(style.theme.accent)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_is_filled_from_the_left() {
        let options = BarOptions { width: 100.0, ..BarOptions::default() };
        let context = egui::Context::default();
        let painter = Painter::new(context.clone(), egui::LayerId::background(), Rect::EVERYTHING);
        paint_bar(&painter, &Style { scale: 2.0, ..Style::default() }, Pos2::new(200.0, 50.0), 0.25, &options);

        let mut spans = Vec::new();
        painter.for_each_shape(|painted| spans.push(painted.shape.visual_bounding_rect().x_range()));
        assert_eq!(spans, [egui::Rangef::new(97.0, 303.0), egui::Rangef::new(100.0, 150.0)]);
    }

    #[test]
    fn a_label_glides_between_ticks_but_does_not_streak() {
        let at = |x| WorldLabel { position: glam::Vec3::X * x, text: "a".into(), ..WorldLabel::default() };
        assert_eq!(interpolate(&[at(0.0), at(0.0)], &[at(0.5), at(9.0)], 0.25), [at(0.125), at(9.0)]);
        assert_eq!(interpolate(&[at(0.0), at(0.5)], &[at(0.5)], 0.25), [at(0.5)]);
    }
}
