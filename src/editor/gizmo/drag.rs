//! Works out the value of a position, a rotation or a scale from how far the pointer has dragged a handle.

use egui::Pos2;
use glam::Vec3;

use super::{Gizmo, HANDLE_LENGTH, Handle, Placement, Tool};
use crate::editor::projection::Projection;

/// A press that moves no further than this, in points, is a click.
const CLICK_TOLERANCE: f32 = 3.0;
/// What an angle is rounded to without snapping, in degrees.
const FINE_ANGLE_STEP: f32 = 0.1;
/// What a scale is rounded to without snapping.
const FINE_SCALE_STEP: f32 = 0.001;
/// No number is written with more decimals than this step has.
const FINEST_STEP: f32 = 1e-4;

/// A drag of one handle. It remembers the camera and the entity's placement from the moment of the press. Otherwise,
/// dragging the camera's own entity would move the view, and so feed back into the drag.
pub struct Drag {
    pub handle: Handle,
    pub tool: Tool,
    is_local: bool,
    /// The tool's axes, in the parent's space.
    axes: [Vec3; 3],
    start: Placement,
    projection: Projection,
    pressed_at: Pos2,
    /// Whether the pointer has gone too far for a click.
    has_moved: bool,
    /// How far a ring has been turned, in degrees. It may be more than a whole turn.
    turned: f32,
}

impl Drag {
    pub fn begin(gizmo: &Gizmo, handle: Handle, start: Placement, projection: Projection, pressed_at: Pos2) -> Self {
        Self {
            handle,
            tool: gizmo.tool,
            is_local: gizmo.is_local,
            axes: gizmo.axes(&start),
            start,
            projection,
            pressed_at,
            has_moved: false,
            turned: 0.0,
        }
    }

    /// Returns the field's value for a position of the pointer. That is `None` while the press could still be a click,
    /// and where the pointer is off the handle's plane.
    pub fn value_at(&mut self, at: Pos2, snap_step: Option<f32>) -> Option<Vec3> {
        if at.distance(self.pressed_at) > CLICK_TOLERANCE {
            self.has_moved = true;
        }
        if !self.has_moved {
            return None;
        }

        let value = match (self.tool, self.handle) {
            (Tool::Move, _) => self.position_at(at, snap_step)?,
            (Tool::Turn, Handle::Axis(axis)) => self.rotation_at(at, axis, snap_step)?,
            (Tool::Turn, Handle::Plane(_) | Handle::Centre) => return None,
            (Tool::Scale, Handle::Axis(axis)) => self.scale_along_axis(at, axis, snap_step)?,
            (Tool::Scale, Handle::Plane(_) | Handle::Centre) => self.even_scale(at, snap_step),
        };
        value.is_finite().then_some(value)
    }

    fn position_at(&self, at: Pos2, snap_step: Option<f32>) -> Option<Vec3> {
        let mut distances = self.distances_along_axes(at)?;
        let fine_step = self.fine_move_step();

        // A move along the entity's own axes snaps the distance moved. A move along the parent's snaps the position.
        let mut grid_step = fine_step;
        match snap_step {
            Some(step) if self.is_local => distances = distances.map(|distance| round_to(distance, step)),
            Some(step) => grid_step = step,
            None => {}
        }

        // A coordinate that has hardly moved is not rounded, so that a drag along x leaves y and z exactly as they
        // were.
        let shift: Vec3 = (0..3).map(|axis| self.axes[axis] * distances[axis]).sum();
        let mut position = self.start.position;
        for axis in 0..3 {
            if shift[axis].abs() < fine_step / 2.0 {
                continue;
            }
            position[axis] = round_to(position[axis] + shift[axis], grid_step);
        }
        Some(position)
    }

    /// Returns how far the pointer has moved the handle along each of the tool's axes, in the parent's units.
    fn distances_along_axes(&self, at: Pos2) -> Option<Vec3> {
        let parent = self.start.parent;
        let distances = match self.handle {
            Handle::Axis(axis) => Vec3::AXES[axis] * self.travel_along(at, parent * self.axes[axis])?,
            Handle::Plane(axis) => {
                let normal = (parent * self.axes[(axis + 1) % 3]).cross(parent * self.axes[(axis + 2) % 3]);
                let other_axes = Vec3::ONE - Vec3::AXES[axis];
                self.split_into_axes(self.travel_in_plane(at, normal)?) * other_axes
            }
            Handle::Centre => self.split_into_axes(self.travel_in_plane(at, self.projection.view.forward())?),
        };
        Some(distances)
    }

    /// Returns the parts of a movement in the world along each of the tool's axes.
    fn split_into_axes(&self, movement: Vec3) -> Vec3 {
        let in_parent = self.start.parent.inverse() * movement;
        Vec3::from(self.axes.map(|axis| axis.dot(in_parent)))
    }

    /// Returns what a position is rounded to without snapping: the power of ten that spans about one point on the
    /// screen. Finer digits would be noise in the scene's file.
    fn fine_move_step(&self) -> f32 {
        let axis_lengths = self.axes.iter().map(|axis| (self.start.parent * *axis).length());
        let metres_per_unit = axis_lengths.fold(1e-6, f32::max);
        let units_per_point = self.projection.metres_per_point(self.start.origin) / metres_per_unit;
        10f32.powf(units_per_point.log10().floor()).clamp(FINEST_STEP, 0.1)
    }

    fn rotation_at(&mut self, at: Pos2, axis: usize, snap_step: Option<f32>) -> Option<Vec3> {
        let angle = self.angle_at(at, self.axes[axis])?;
        let mut rotation = self.start.rotation;
        rotation[axis] = round_to(rotation[axis] + angle, snap_step.unwrap_or(FINE_ANGLE_STEP));
        Some(rotation)
    }

    /// Returns how many degrees the pointer has turned the ring around an axis.
    fn angle_at(&mut self, at: Pos2, axis: Vec3) -> Option<f32> {
        let origin = self.start.origin;
        let to_world = self.start.unscaled_parent();
        let normal = (to_world * axis).normalize();
        let sight = self.projection.line_of_sight(origin);
        // This is -1 under a mirrored parent, where angles run the other way.
        let handedness = to_world.determinant().signum();

        // A ring that is seen edge-on looks like a line. Dragging along that line rolls the ring's near side, like a
        // wheel.
        let is_edge_on = normal.dot(sight).abs() < 0.25;
        if is_edge_on {
            let arc = self.travel_along(at, sight.cross(normal).normalize())?;
            return Some(handedness * (arc / self.start.handle_metres(&self.projection)).to_degrees());
        }

        let from = self.projection.on_plane(self.pressed_at, origin, normal)? - origin;
        let to = self.projection.on_plane(at, origin, normal)? - origin;
        let angle = handedness * from.cross(to).dot(normal).atan2(from.dot(to)).to_degrees();
        // `angle` wraps at 180 degrees. Add the whole turns that bring it nearest to the last result.
        let whole_turns = ((self.turned - angle) / 360.0).round();
        self.turned = angle + whole_turns * 360.0;
        Some(self.turned)
    }

    /// Returns the scale for a drag of one axis. Pulling the handle out to twice its length doubles the size along it.
    fn scale_along_axis(&self, at: Pos2, axis: usize, snap_step: Option<f32>) -> Option<Vec3> {
        let direction = (self.start.parent * self.axes[axis]).normalize();
        let handle = direction * self.projection.metres_per_point(self.start.origin) * HANDLE_LENGTH;
        let factor = (1.0 + self.travel_along(at, handle)?).max(0.0);

        let mut scale = self.start.scale;
        scale[axis] = resize(scale[axis], factor, snap_step);
        Some(scale)
    }

    /// Returns the scale for a drag of the centre. A handle's length to the right or up doubles all three sizes. The
    /// largest size snaps, and the others stay in proportion to it.
    fn even_scale(&self, at: Pos2, snap_step: Option<f32>) -> Vec3 {
        let moved = at - self.pressed_at;
        let wanted_factor = ((moved.x - moved.y) / HANDLE_LENGTH).exp2();
        let largest = self.start.scale.abs().max_element();
        let factor = resize(largest, wanted_factor, snap_step) / largest;
        self.start.scale.map(|size| round_to(size * factor, FINEST_STEP))
    }

    /// Returns how far the pointer has gone in the world, in the plane through the entity that has this normal.
    fn travel_in_plane(&self, at: Pos2, normal: Vec3) -> Option<Vec3> {
        let from = self.projection.on_plane(self.pressed_at, self.start.origin, normal)?;
        let to = self.projection.on_plane(at, self.start.origin, normal)?;
        Some(to - from)
    }

    /// Returns how far the pointer has gone along a vector in the world, in multiples of that vector.
    fn travel_along(&self, at: Pos2, vector: Vec3) -> Option<f32> {
        // Measure in the plane that contains the vector and faces the camera most.
        let normal = self.projection.line_of_sight(self.start.origin).reject_from(vector);
        Some(self.travel_in_plane(at, normal)?.dot(vector) / vector.length_squared())
    }
}

/// Multiplies a size and rounds it. It keeps its sign, and never reaches zero.
fn resize(size: f32, factor: f32, snap_step: Option<f32>) -> f32 {
    let step = snap_step.unwrap_or(FINE_SCALE_STEP);
    round_to((size * factor).abs(), step).max(step).copysign(size)
}

/// Rounds to a multiple of `step`, with at most four decimals, as a person would write it. Adding zero turns -0 into 0.
fn round_to(number: f32, step: f32) -> f32 {
    let multiple = (f64::from(number) / f64::from(step)).round() * f64::from(step);
    ((multiple * 1e4).round() / 1e4) as f32 + 0.0
}

#[cfg(test)]
mod tests {
    use egui::{Rect, pos2, vec2};
    use glam::{Mat3, Quat};

    use super::*;
    use crate::frame::{Camera, View};
    use crate::world::orientation_of;

    /// An entity in front of a camera.
    struct Case {
        projection: Projection,
        start: Placement,
    }

    /// Returns an entity under both kinds of camera, and under a parent that is turned, stretched and mirrored.
    fn cases() -> Vec<Case> {
        let turned = Mat3::from_quat(orientation_of(Vec3::new(10.0, 40.0, -20.0)));
        let parents = [Mat3::IDENTITY, turned * 2.0, turned * Mat3::from_diagonal(Vec3::new(-3.0, 0.5, 2.0))];
        let orientation = orientation_of(Vec3::new(-30.0, 25.0, 0.0));
        let position = Vec3::new(0.123, 0.456, 0.789);
        let rotation = Vec3::new(5.0, 20.0, 0.0);

        let mut cases = Vec::new();
        for ortho_height in [None, Some(12.0)] {
            let camera = Camera { ortho_height, ..Camera::default() };
            let view = View { camera, position: orientation * Vec3::Z * 12.0, orientation };
            let projection = Projection { view, screen: Rect::from_min_size(pos2(0.0, 0.0), vec2(1280.0, 720.0)) };
            for parent in parents {
                let start = Placement { origin: Vec3::X, parent, position, rotation, scale: Vec3::ONE };
                cases.push(Case { projection: projection.clone(), start });
            }
        }
        cases
    }

    impl Case {
        fn axis(&self, tool: Tool, axis: usize) -> Vec3 {
            Gizmo { tool, ..Gizmo::default() }.axes(&self.start)[axis]
        }

        /// Drags the handle of an axis from one offset in the world to another.
        fn drag(&self, tool: Tool, axis: usize, from: Vec3, to: Vec3, snap_step: Option<f32>) -> Vec3 {
            let from = self.projection.project(self.start.origin + from).unwrap();
            let to = self.projection.project(self.start.origin + to).unwrap();
            let gizmo = Gizmo { tool, ..Gizmo::default() };
            let mut drag = Drag::begin(&gizmo, Handle::Axis(axis), self.start, self.projection.clone(), from);
            drag.value_at(to, snap_step).unwrap()
        }
    }

    #[test]
    fn an_arrow_changes_one_number_and_keeps_the_entity_under_the_pointer() {
        for case in cases() {
            for (axis, snapped) in [1.0, 1.5, 2.0].into_iter().enumerate() {
                let unit = case.start.parent.col(axis);
                let start = case.start.position;
                let moved = case.drag(Tool::Move, axis, unit * 0.2, unit * 1.2, None);
                assert!((moved[axis] - start[axis] - 1.0).abs() < 0.01, "{moved}");
                assert_eq!((moved - start).cmpne(Vec3::ZERO).bitmask(), 1 << axis);
                assert_eq!(case.drag(Tool::Move, axis, unit * 0.2, unit * 1.2, Some(0.5))[axis], snapped);
            }
        }
    }

    #[test]
    fn a_ring_turns_the_entity_with_the_pointer() {
        for case in cases() {
            for axis in 0..3 {
                let about = case.axis(Tool::Turn, axis);
                let to_world = case.start.unscaled_parent();
                let to_camera = to_world.inverse() * -case.projection.line_of_sight(case.start.origin);
                let near_side = to_camera.reject_from(about).normalize();
                let on_ring =
                    |degrees: f32| to_world * (Quat::from_axis_angle(about, degrees.to_radians()) * near_side) * 1.4;

                let turned = case.drag(Tool::Turn, axis, on_ring(-14.0), on_ring(14.0), None) - case.start.rotation;
                assert!(turned.abs_diff_eq(Vec3::AXES[axis] * 28.0, 3.5), "{turned}");
            }
        }
    }

    #[test]
    fn pulling_a_box_out_to_twice_its_reach_doubles_one_size() {
        for case in cases() {
            let direction = (case.start.parent * case.axis(Tool::Scale, 1)).normalize();
            let tip = direction * case.start.handle_metres(&case.projection);
            assert_eq!(case.drag(Tool::Scale, 1, tip, tip * 2.0, Some(0.1)), Vec3::new(1.0, 2.0, 1.0));
        }
    }
}
