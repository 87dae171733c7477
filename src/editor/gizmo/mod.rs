//! The handles that move, turn and scale the selection. Wherever it can, a handle changes one number of one field, so
//! that a save changes just that number.

mod drag;
mod handles;

use drag::Drag;
use egui::{Align2, Color32, Painter, PointerButton, Pos2, Response, vec2};
use glam::{Mat3, Quat, Vec3};

use super::projection::Projection;
use super::theme;
use crate::base::Entity;
use crate::data::Field;
use crate::world::{World, orientation_of};

/// How far the handles reach from the entity on the screen, in points.
const HANDLE_LENGTH: f32 = 84.0;

/// What dragging a handle does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Move,
    Turn,
    Scale,
}

/// One part of the gizmo that can be grabbed. An axis is 0, 1 or 2, for x, y or z.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Handle {
    /// The arrow along an axis, or the ring around it.
    Axis(usize),
    /// The square that moves the entity in the plane across an axis.
    Plane(usize),
    /// The dot that moves the entity across the screen, or scales it evenly.
    Centre,
}

/// The gizmo's settings, and the drag that is under way.
pub struct Gizmo {
    pub tool: Tool,
    /// Whether it moves along the entity's own axes, and not its parent's.
    pub is_local: bool,
    pub snaps: bool,
    /// The step that a move snaps to, in metres.
    move_step: f32,
    /// The step that a turn snaps to, in degrees.
    turn_step: f32,
    scale_step: f32,
    drag: Option<Drag>,
}

/// An entity's transform, and the space that it is in.
#[derive(Clone, Copy)]
pub struct Placement {
    /// Where the entity is drawn, in the world.
    origin: Vec3,
    /// Turns a direction in the parent's space into one in the world.
    parent: Mat3,
    position: Vec3,
    /// Pitch, yaw and roll, in degrees.
    rotation: Vec3,
    scale: Vec3,
}

impl Tool {
    /// Returns the name of the field that the tool changes.
    pub fn field(self) -> &'static str {
        match self {
            Self::Move => "position",
            Self::Turn => "rotation",
            Self::Scale => "scale",
        }
    }
}

impl Placement {
    pub fn of(world: &World, entity: Entity, blend: f32) -> Self {
        let parent = match world.parent(entity) {
            Some(parent) => world.pose(parent).transform.matrix3.into(),
            None => Mat3::IDENTITY,
        };
        Self {
            origin: world.interpolated_pose(entity, blend).position(),
            parent,
            position: world.position(entity),
            rotation: world.rotation(entity),
            scale: world.scale(entity),
        }
    }

    /// Returns the parent's rotation and mirroring, without its scale.
    fn unscaled_parent(&self) -> Mat3 {
        Mat3::from_cols(
            self.parent.x_axis.normalize_or(Vec3::X),
            self.parent.y_axis.normalize_or(Vec3::Y),
            self.parent.z_axis.normalize_or(Vec3::Z),
        )
    }

    /// Returns the length of a handle in the world, in metres.
    fn handle_metres(&self, projection: &Projection) -> f32 {
        projection.metres_per_point(self.origin) * HANDLE_LENGTH
    }
}

impl Default for Gizmo {
    fn default() -> Self {
        Self {
            tool: Tool::Move,
            is_local: false,
            snaps: false,
            move_step: 0.5,
            turn_step: 15.0,
            scale_step: 0.1,
            drag: None,
        }
    }
}

impl Gizmo {
    /// Returns whether the pointer holds a handle.
    pub fn is_held(&self) -> bool {
        self.drag.is_some()
    }

    /// Lets go of the handle. Ending or cancelling the edit is the caller's job.
    pub fn release(&mut self) {
        self.drag = None;
    }

    /// Returns the step that the current tool snaps to.
    pub fn snap_step_mut(&mut self) -> &mut f32 {
        match self.tool {
            Tool::Move => &mut self.move_step,
            Tool::Turn => &mut self.turn_step,
            Tool::Scale => &mut self.scale_step,
        }
    }

    /// Paints the handles, and lets the pointer grab, drag and release one. During a drag, it returns the new value of
    /// the tool's field. `placement` is that of the selected entity, or `None` if there is none.
    pub fn interact(
        &mut self,
        response: &Response,
        painter: &Painter,
        projection: &Projection,
        placement: Option<Placement>,
    ) -> Option<Vec3> {
        let has_tool_changed = self.drag.as_ref().is_some_and(|drag| drag.tool != self.tool);
        if placement.is_none() || has_tool_changed {
            self.release();
        }
        let placement = placement?;
        let pointer = response.ctx.input(|input| input.pointer.clone());
        let modifiers = response.ctx.input(|input| input.modifiers);
        let outlines = handles::outlines(self.tool, &placement, self.axes(&placement), projection);

        // With Alt, a drag orbits the camera instead.
        let is_grabbing = pointer.primary_pressed() && response.is_pointer_button_down_on() && !modifiers.alt;
        if is_grabbing && let Some(at) = pointer.press_origin() {
            let handle = handles::nearest(&outlines, at);
            self.drag = handle.map(|handle| Drag::begin(self, handle, placement, projection.clone(), at));
        }

        let highlighted = match &self.drag {
            Some(drag) => Some(drag.handle),
            None => response.hover_pos().and_then(|at| handles::nearest(&outlines, at)),
        };
        handles::paint(painter, &outlines, self.tool, highlighted);

        // Ctrl does the opposite of the toolbar's setting.
        let snap_step = if self.snaps != modifiers.command { Some(*self.snap_step_mut()) } else { None };
        let mut value = None;
        if let Some(drag) = &mut self.drag
            && let Some(at) = pointer.latest_pos()
        {
            value = drag.value_at(at, snap_step);
            if let Some(value) = value {
                paint_value(painter, at, value);
            }
        }
        if !pointer.button_down(PointerButton::Primary) {
            self.release();
        }
        value
    }

    /// Returns the current tool's three axes, in the parent's space.
    fn axes(&self, placement: &Placement) -> [Vec3; 3] {
        let orientation = orientation_of(placement.rotation);
        match self.tool {
            Tool::Move if !self.is_local => Vec3::AXES,
            Tool::Move | Tool::Scale => Vec3::AXES.map(|axis| orientation * axis),
            // Yaw comes first, then pitch, then roll, and each turns about an axis that those before it have moved.
            Tool::Turn => {
                let yaw = Quat::from_rotation_y(placement.rotation.y.to_radians());
                [yaw * Vec3::X, Vec3::Y, orientation * Vec3::Z]
            }
        }
    }
}

/// Paints the dragged value beside the pointer.
fn paint_value(painter: &Painter, pointer: Pos2, value: Vec3) {
    let galley = painter.layout_no_wrap(value.write().to_string(), theme::font(12.0), Color32::WHITE);
    let rect = Align2::LEFT_TOP.anchor_size(pointer + vec2(18.0, 18.0), galley.size());
    painter.rect_filled(rect.expand2(vec2(6.0, 3.0)), 4, theme::PANEL);
    painter.galley(rect.min, galley, Color32::WHITE);
}
