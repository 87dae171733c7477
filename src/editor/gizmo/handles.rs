//! The gizmo's handles as shapes on the screen.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2};
use glam::Vec3;

use super::{Handle, Placement, REACH, Tool};
use crate::editor::lens::Lens;
use crate::editor::theme::AXES;

/// How near the pointer must come, in points.
const GRASP: f32 = 8.0;
const RING_POINTS: u32 = 64;
const HOT: Color32 = Color32::from_rgb(0xff, 0xe0, 0x5c);

pub type Outline = (Handle, Vec<Pos2>);

/// A handle that is seen end-on or edge-on is left out, as a drag of it would mean nothing.
pub fn of(tool: Tool, placement: &Placement, axes: [Vec3; 3], lens: &Lens) -> Vec<Outline> {
    let Some(centre) = lens.project(placement.origin) else { return Vec::new() };
    let (size, sight) = (lens.metres_per_point(placement.origin) * REACH, lens.sight(placement.origin));
    let project = |offset: Vec3| lens.project(placement.origin + offset * size);
    let outline = |handle, offsets: Vec<Vec3>| Some((handle, offsets.into_iter().map(project).collect::<Option<_>>()?));
    if tool == Tool::Turn {
        let ring = |axis: usize| {
            let (one, other) = axes[axis].any_orthonormal_pair();
            let angles = (0..=RING_POINTS).map(|point| point as f32 * TAU / RING_POINTS as f32);
            let point = |angle: f32| placement.rigid() * (one * angle.cos() + other * angle.sin());
            outline(Handle::Axis(axis), angles.map(point).collect())
        };
        return (0..3).filter_map(ring).collect();
    }
    let ways = axes.map(|axis| (placement.parent * axis).normalize_or_zero());
    let mut outlines = vec![(Handle::Centre, vec![centre])];
    for axis in 0..3 {
        let (way, one, other) = (ways[axis], ways[(axis + 1) % 3], ways[(axis + 2) % 3]);
        if tool == Tool::Move && one.cross(other).dot(sight).abs() > 0.25 {
            let corners = [(0.24, 0.24), (0.46, 0.24), (0.46, 0.46), (0.24, 0.46)];
            outlines.extend(outline(Handle::Plane(axis), corners.map(|(a, b)| one * a + other * b).into()));
        }
        if way.cross(sight).length() > 0.2 {
            outlines.extend(outline(Handle::Axis(axis), vec![way * 0.16, way]));
        }
    }
    outlines
}

fn distance((handle, points): &Outline, at: Pos2) -> f32 {
    let to_segment = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        at.distance(ends[0] + along * ((at - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0))
    };
    match handle {
        Handle::Centre => at.distance(points[0]) - 2.0,
        Handle::Plane(_) => at.distance(Rect::from_points(points).center()) - 4.0,
        Handle::Axis(_) => points.windows(2).map(to_segment).fold(f32::MAX, f32::min),
    }
}

pub fn under(outlines: &[Outline], at: Pos2) -> Option<Handle> {
    let near = outlines.iter().map(|outline| (outline.0, distance(outline, at))).filter(|(_, far)| *far <= GRASP);
    near.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(handle, _)| handle)
}

pub fn paint(painter: &Painter, outlines: &[Outline], tool: Tool, hot: Option<Handle>) {
    let shade = Color32::from_black_alpha(110);
    for (handle, points) in outlines {
        let color = match handle {
            _ if hot == Some(*handle) => HOT,
            Handle::Axis(axis) | Handle::Plane(axis) => AXES[*axis],
            Handle::Centre => Color32::WHITE,
        };
        let edge = Stroke::new(1.0, shade);
        if let Handle::Axis(_) = handle {
            painter.line(points.clone(), Stroke::new(5.0, shade));
            painter.line(points.clone(), Stroke::new(3.0, color));
        }
        match (handle, tool, &points[..]) {
            (Handle::Plane(_), ..) => {
                painter.add(Shape::convex_polygon(points.clone(), color.gamma_multiply(0.45), Stroke::new(1.0, color)));
            }
            (Handle::Axis(_), Tool::Move, [from, tip]) => {
                let way = (*tip - *from).normalized();
                let (base, side) = (*tip - way * 8.0, way.rot90() * 6.0);
                painter.add(Shape::convex_polygon(vec![*tip + way * 7.0, base - side, base + side], color, edge));
            }
            (_, Tool::Scale, [.., tip]) => {
                painter.rect(
                    Rect::from_center_size(*tip, Vec2::splat(11.0)),
                    2,
                    color,
                    edge,
                    egui::StrokeKind::Outside,
                );
            }
            (Handle::Centre, ..) => _ = painter.circle(points[0], 5.0, color, edge),
            _ => {}
        }
    }
}
