//! Paints the selected entity's path during a loop, so that the effect of an edit can be compared with the pass before.

use egui::{Color32, Painter, Stroke};
use glam::Vec3;

use super::projection::Projection;
use super::theme::{ACCENT, HIGHLIGHT};
use crate::runtime::Trail;

/// A dot marks every so many ticks. The gaps between the dots show the speed.
const TICKS_PER_DOT: usize = 6;

pub fn paint(painter: &Painter, projection: &Projection, trail: &Trail) {
    paint_pass(painter, projection, &trail.pass_before, ACCENT);
    paint_pass(painter, projection, &trail.this_pass, HIGHLIGHT);
}

fn paint_pass(painter: &Painter, projection: &Projection, positions: &[Option<Vec3>], color: Color32) {
    let moves = positions.windows(2).filter(|pair| pair[0] != pair[1]);
    let segments: Vec<_> = moves.filter_map(|pair| projection.project_segment(pair[0]?, pair[1]?)).collect();
    let shadow = Stroke::new(4.0, Color32::from_black_alpha(70));
    for stroke in [shadow, Stroke::new(2.0, color)] {
        for segment in &segments {
            painter.line_segment(*segment, stroke);
        }
    }

    let marked = positions.iter().step_by(TICKS_PER_DOT).flatten();
    for at in marked.filter_map(|position| projection.project(*position)) {
        painter.circle_filled(at, 3.0, color);
    }
}
