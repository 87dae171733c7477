//! The gizmo's handles as shapes on the screen: where they are, which one the pointer is on, and how they are painted.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2};
use glam::Vec3;

use super::{Handle, Placement, Tool};
use crate::editor::projection::Projection;
use crate::editor::theme::AXIS_COLORS;

/// How near to a handle the pointer must come, in points.
const GRAB_DISTANCE: f32 = 8.0;
const RING_SEGMENTS: u32 = 64;
/// Where an arrow starts, and where a plane's square starts and ends, as fractions of a handle's length.
const ARROW_START: f32 = 0.16;
const SQUARE_START: f32 = 0.24;
const SQUARE_END: f32 = 0.46;

const HIGHLIGHTED: Color32 = Color32::from_rgb(0xff, 0xe0, 0x5c);
const SHADOW: Color32 = Color32::from_black_alpha(110);

/// A handle on the screen: the ends of an arrow, the corners of a square, the points of a ring, or the centre alone.
pub struct Outline {
    handle: Handle,
    points: Vec<Pos2>,
}

/// Returns the outlines of a tool's handles. `axes` are in the space of the entity's parent.
pub fn outlines(tool: Tool, placement: &Placement, axes: [Vec3; 3], projection: &Projection) -> Vec<Outline> {
    if projection.project(placement.origin).is_none() {
        return Vec::new();
    }
    let shapes = match tool {
        Tool::Turn => rings(placement, axes),
        Tool::Move | Tool::Scale => straight_handles(tool, placement, axes, projection),
    };

    // A handle that reaches behind the camera is left out.
    let length = placement.handle_metres(projection);
    let mut outlines = Vec::new();
    for (handle, offsets) in shapes {
        let points = offsets.into_iter().map(|offset| projection.project(placement.origin + offset * length));
        if let Some(points) = points.collect() {
            outlines.push(Outline { handle, points });
        }
    }
    outlines
}

/// A handle, and its points in the world as offsets from the entity. An offset of 1 is a handle's length.
type WorldShape = (Handle, Vec<Vec3>);

fn rings(placement: &Placement, axes: [Vec3; 3]) -> Vec<WorldShape> {
    let to_world = placement.unscaled_parent();
    let mut rings = Vec::new();
    for (axis, direction) in axes.into_iter().enumerate() {
        let (across, up) = direction.any_orthonormal_pair();
        let angles = (0..=RING_SEGMENTS).map(|segment| segment as f32 * TAU / RING_SEGMENTS as f32);
        let offsets = angles.map(|angle| to_world * (across * angle.cos() + up * angle.sin()));
        rings.push((Handle::Axis(axis), offsets.collect()));
    }
    rings
}

/// Returns the handles of the Move or the Scale tool: the centre, an arrow for each axis, and for Move a square for
/// each plane. An arrow that is seen end-on, or a square that is seen edge-on, is left out, as it could not be dragged.
fn straight_handles(tool: Tool, placement: &Placement, axes: [Vec3; 3], projection: &Projection) -> Vec<WorldShape> {
    let sight = projection.line_of_sight(placement.origin);
    let directions = axes.map(|axis| (placement.parent * axis).normalize_or_zero());

    let mut shapes = vec![(Handle::Centre, vec![Vec3::ZERO])];
    for axis in 0..3 {
        let across = directions[(axis + 1) % 3];
        let up = directions[(axis + 2) % 3];
        let is_edge_on = across.cross(up).dot(sight).abs() <= 0.25;
        if tool == Tool::Move && !is_edge_on {
            let corners = vec![
                across * SQUARE_START + up * SQUARE_START,
                across * SQUARE_END + up * SQUARE_START,
                across * SQUARE_END + up * SQUARE_END,
                across * SQUARE_START + up * SQUARE_END,
            ];
            shapes.push((Handle::Plane(axis), corners));
        }

        let direction = directions[axis];
        let is_end_on = direction.cross(sight).length() <= 0.2;
        if !is_end_on {
            shapes.push((Handle::Axis(axis), vec![direction * ARROW_START, direction]));
        }
    }
    shapes
}

/// Returns the handle that is nearest to a position, if one is near enough to grab.
pub fn nearest(outlines: &[Outline], at: Pos2) -> Option<Handle> {
    let distances = outlines.iter().map(|outline| (outline.handle, outline.distance_to(at)));
    let in_reach = distances.filter(|(_, distance)| *distance <= GRAB_DISTANCE);
    let (handle, _) = in_reach.min_by(|(_, one), (_, other)| one.total_cmp(other))?;
    Some(handle)
}

impl Outline {
    /// Returns the distance in points. The centre and the squares count as a little nearer, as they have some width.
    fn distance_to(&self, at: Pos2) -> f32 {
        match self.handle {
            Handle::Centre => at.distance(self.points[0]) - 2.0,
            Handle::Plane(_) => at.distance(Rect::from_points(&self.points).center()) - 4.0,
            Handle::Axis(_) => {
                let segments = self.points.windows(2);
                segments.map(|ends| distance_to_segment(at, ends[0], ends[1])).fold(f32::MAX, f32::min)
            }
        }
    }
}

fn distance_to_segment(at: Pos2, start: Pos2, end: Pos2) -> f32 {
    let along = end - start;
    let fraction = (at - start).dot(along) / along.length_sq().max(1e-6);
    at.distance(start + along * fraction.clamp(0.0, 1.0))
}

/// Paints every handle in the colour of its axis, and the one that is held or under the pointer in yellow.
pub fn paint(painter: &Painter, outlines: &[Outline], tool: Tool, highlighted: Option<Handle>) {
    for Outline { handle, points } in outlines {
        let color = match handle {
            _ if highlighted == Some(*handle) => HIGHLIGHTED,
            Handle::Axis(axis) | Handle::Plane(axis) => AXIS_COLORS[*axis],
            Handle::Centre => Color32::WHITE,
        };

        match handle {
            Handle::Axis(_) => {
                painter.line(points.clone(), Stroke::new(5.0, SHADOW));
                painter.line(points.clone(), Stroke::new(3.0, color));
                match tool {
                    Tool::Move => paint_arrowhead(painter, points[0], points[1], color),
                    Tool::Scale => paint_box(painter, points[1], color),
                    Tool::Turn => {}
                }
            }
            Handle::Plane(_) => {
                painter.add(Shape::convex_polygon(points.clone(), color.gamma_multiply(0.45), Stroke::new(1.0, color)));
            }
            Handle::Centre if tool == Tool::Scale => paint_box(painter, points[0], color),
            Handle::Centre => {
                painter.circle(points[0], 5.0, color, Stroke::new(1.0, SHADOW));
            }
        }
    }
}

fn paint_arrowhead(painter: &Painter, start: Pos2, tip: Pos2, color: Color32) {
    let direction = (tip - start).normalized();
    let base = tip - direction * 8.0;
    let half_width = direction.rot90() * 6.0;
    let corners = vec![tip + direction * 7.0, base - half_width, base + half_width];
    painter.add(Shape::convex_polygon(corners, color, Stroke::new(1.0, SHADOW)));
}

fn paint_box(painter: &Painter, centre: Pos2, color: Color32) {
    let rect = Rect::from_center_size(centre, Vec2::splat(11.0));
    painter.rect(rect, 2, color, Stroke::new(1.0, SHADOW), StrokeKind::Outside);
}
