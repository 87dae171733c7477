//! From where the pointer has gone to the value of a field.

use egui::Pos2;
use glam::Vec3;

use super::{Gizmo, Handle, Placement, REACH, Tool};
use crate::editor::lens::Lens;

/// A press that moves no further than this, in points, is a click.
const SLACK: f32 = 3.0;

/// All is as it was at the press, so that dragging the camera itself does not run away.
pub struct Drag {
    pub handle: Handle,
    pub tool: Tool,
    is_local: bool,
    start: Placement,
    lens: Lens,
    pressed_at: Pos2,
    has_moved: bool,
    /// In degrees, which may be past a whole turn.
    turned: f32,
}

/// To a multiple of `step`, in the few digits that a person would write.
fn rounded(number: f32, step: f32) -> f32 {
    let multiple = (f64::from(number) / f64::from(step)).round() * f64::from(step);
    ((multiple * 1e4).round() / 1e4) as f32 + 0.0
}

impl Drag {
    pub fn begin(gizmo: &Gizmo, handle: Handle, start: Placement, lens: Lens, pressed_at: Pos2) -> Self {
        Self {
            handle,
            tool: gizmo.tool,
            is_local: gizmo.is_local,
            start,
            lens,
            pressed_at,
            has_moved: false,
            turned: 0.0,
        }
    }

    /// None until it has really moved, and where the pointer is off the handle's plane.
    pub fn follow(&mut self, at: Pos2, step: Option<f32>) -> Option<Vec3> {
        self.has_moved |= at.distance(self.pressed_at) > SLACK;
        let axes = self.start.axes(self.tool, self.is_local);
        let value = match (self.tool, self.handle) {
            _ if !self.has_moved => None,
            (Tool::Move, _) => self.moved(at, axes, step),
            (Tool::Turn, Handle::Axis(axis)) => self.turn(at, axes[axis]).map(|angle| {
                let mut rotation = self.start.rotation;
                rotation[axis] = rounded(rotation[axis] + angle, step.unwrap_or(0.1));
                rotation
            }),
            _ => self.scaled(at, axes, step),
        };
        value.filter(|value| value.is_finite())
    }

    /// How far the pointer has gone in a plane through the entity, in the world.
    fn travel(&self, at: Pos2, normal: Vec3) -> Option<Vec3> {
        let point = |at| self.lens.on_plane(at, self.start.origin, normal);
        Some(point(at)? - point(self.pressed_at)?)
    }

    /// How far it has gone along a way in the world, in lengths of that.
    fn travel_along(&self, at: Pos2, way: Vec3) -> Option<f32> {
        let facing = self.lens.sight(self.start.origin).reject_from(way);
        Some(self.travel(at, facing)?.dot(way) / way.length_squared())
    }

    fn moved(&self, at: Pos2, axes: [Vec3; 3], step: Option<f32>) -> Option<Vec3> {
        let Placement { parent, position, origin, .. } = self.start;
        let in_axes = |travel: Vec3| Vec3::from(axes.map(|axis| axis.dot(parent.inverse() * travel)));
        let amounts = match self.handle {
            Handle::Axis(axis) => Vec3::AXES[axis] * self.travel_along(at, parent * axes[axis])?,
            Handle::Plane(axis) => {
                let normal = (parent * axes[(axis + 1) % 3]).cross(parent * axes[(axis + 2) % 3]);
                in_axes(self.travel(at, normal)?) * (Vec3::ONE - Vec3::AXES[axis])
            }
            Handle::Centre => in_axes(self.travel(at, self.lens.view.forward())?),
        };
        // Digits that are worth less than a point on the screen would only be noise in the file.
        let widest = axes.map(|axis| (parent * axis).length()).into_iter().fold(1e-6, f32::max);
        let fine = 10f32.powf((self.lens.metres_per_point(origin) / widest).log10().floor()).clamp(1e-4, 0.1);
        let (amounts, grid) = match step {
            Some(step) if self.is_local => (amounts.map(|amount| rounded(amount, step)), fine),
            _ => (amounts, step.unwrap_or(fine)),
        };
        let shift: Vec3 = (0..3).map(|axis| axes[axis] * amounts[axis]).sum();
        let part = |axis: usize| match position[axis] {
            kept if shift[axis].abs() < fine / 2.0 => kept,
            start => rounded(start + shift[axis], grid),
        };
        Some([0, 1, 2].map(part).into())
    }

    fn turn(&mut self, at: Pos2, axis: Vec3) -> Option<f32> {
        let (rigid, origin) = (self.start.rigid(), self.start.origin);
        let (normal, sight) = ((rigid * axis).normalize(), self.lens.sight(origin));
        let mirror = rigid.determinant().signum();
        if normal.dot(sight).abs() < 0.25 {
            // A ring that is seen edge-on rolls under the pointer, by its near side.
            let rolled = self.travel_along(at, sight.cross(normal).normalize())?;
            return Some(mirror * (rolled / (self.lens.metres_per_point(origin) * REACH)).to_degrees());
        }
        let arm = |at| Some(self.lens.on_plane(at, origin, normal)? - origin);
        let (from, to) = (arm(self.pressed_at)?, arm(at)?);
        let angle = mirror * from.cross(to).dot(normal).atan2(from.dot(to)).to_degrees();
        self.turned = angle + ((self.turned - angle) / 360.0).round() * 360.0;
        Some(self.turned)
    }

    fn scaled(&self, at: Pos2, axes: [Vec3; 3], step: Option<f32>) -> Option<Vec3> {
        let (mut scale, least) = (self.start.scale, step.unwrap_or(0.001));
        let resize = |size: f32, factor: f32| rounded((size * factor).abs(), least).max(least).copysign(size);
        if let Handle::Axis(axis) = self.handle {
            let way =
                (self.start.parent * axes[axis]).normalize() * self.lens.metres_per_point(self.start.origin) * REACH;
            scale[axis] = resize(scale[axis], (1.0 + self.travel_along(at, way)?).max(0.0));
            return Some(scale);
        }
        let (moved, largest) = (at - self.pressed_at, scale.abs().max_element());
        let factor = resize(largest, ((moved.x - moved.y) / REACH).exp2()) / largest;
        Some(scale.map(|size| rounded(size * factor, 1e-4)))
    }
}

#[cfg(test)]
mod tests {
    use egui::{Rect, pos2, vec2};
    use glam::{Mat3, Quat};

    use super::*;
    use crate::frame::{Camera, View};
    use crate::world::orientation_of;

    /// Under both kinds of camera, and under a parent that is turned, stretched and mirrored.
    fn cases() -> impl Iterator<Item = (Lens, Placement)> {
        let turned = Mat3::from_quat(orientation_of(Vec3::new(10.0, 40.0, -20.0)));
        let parents = [Mat3::IDENTITY, turned * 2.0, turned * Mat3::from_diagonal(Vec3::new(-3.0, 0.5, 2.0))];
        [None, Some(12.0)].into_iter().flat_map(move |ortho_height| {
            let orientation = orientation_of(Vec3::new(-30.0, 25.0, 0.0));
            let camera = Camera { ortho_height, ..Camera::default() };
            let view = View { camera, position: orientation * Vec3::Z * 12.0, orientation };
            let lens = Lens { view, screen: Rect::from_min_size(pos2(0.0, 0.0), vec2(1280.0, 720.0)) };
            let (position, rotation) = (Vec3::new(0.123, 0.456, 0.789), Vec3::new(5.0, 20.0, 0.0));
            parents.map(|parent| {
                (lens.clone(), Placement { origin: Vec3::X, parent, position, rotation, scale: Vec3::ONE })
            })
        })
    }

    /// Drags from one offset in the world to another.
    fn drag(tool: Tool, axis: usize, (lens, start): &(Lens, Placement), offsets: [Vec3; 2], step: Option<f32>) -> Vec3 {
        let [from, to] = offsets.map(|offset| lens.project(start.origin + offset).unwrap());
        let gizmo = Gizmo { tool, ..Gizmo::default() };
        Drag::begin(&gizmo, Handle::Axis(axis), *start, lens.clone(), from).follow(to, step).unwrap()
    }

    #[test]
    fn an_arrow_changes_one_number_and_keeps_the_entity_under_the_pointer() {
        for (case, axis) in cases().flat_map(|case| [0, 1, 2].map(|axis| (case.clone(), axis))) {
            let (offsets, start) = ([0.2, 1.2].map(|length| case.1.parent.col(axis) * length), case.1.position);
            let moved = drag(Tool::Move, axis, &case, offsets, None);
            assert!((moved[axis] - start[axis] - 1.0).abs() < 0.01, "{moved}");
            assert_eq!((moved - start).cmpne(Vec3::ZERO).bitmask(), 1 << axis);
            assert_eq!(drag(Tool::Move, axis, &case, offsets, Some(0.5))[axis], [1.0, 1.5, 2.0][axis]);
        }
    }

    #[test]
    fn a_ring_turns_the_entity_with_the_pointer() {
        for (case, axis) in cases().flat_map(|case| [0, 1, 2].map(|axis| (case.clone(), axis))) {
            let (about, rigid) = (case.1.axes(Tool::Turn, false)[axis], case.1.rigid());
            // The side that faces the camera.
            let near = (rigid.inverse() * -case.0.sight(case.1.origin)).reject_from(about).normalize();
            let offsets =
                [-14f32, 14.0].map(|angle| rigid * (Quat::from_axis_angle(about, angle.to_radians()) * near) * 1.4);
            let turned = drag(Tool::Turn, axis, &case, offsets, None) - case.1.rotation;
            assert!(turned.abs_diff_eq(Vec3::AXES[axis] * 28.0, 3.5), "{turned}");
        }
    }

    #[test]
    fn pulling_a_box_out_to_twice_its_reach_doubles_one_size() {
        for case in cases() {
            let way = (case.1.parent * case.1.axes(Tool::Scale, false)[1]).normalize();
            let tip = way * case.0.metres_per_point(case.1.origin) * REACH;
            assert_eq!(drag(Tool::Scale, 1, &case, [tip, tip * 2.0], Some(0.1)), Vec3::new(1.0, 2.0, 1.0));
        }
    }
}
