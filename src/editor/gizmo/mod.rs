//! The handles that move, turn and scale the selection. Wherever it can, a handle changes one number of one field, so
//! that a save changes just that number.

mod drag;
mod handles;

use drag::Drag;
use egui::{Align2, Color32, Painter, PointerButton, Response, vec2};
use glam::{Mat3, Quat, Vec3};

use super::lens::Lens;
use super::theme;
use crate::base::Entity;
use crate::data::Field;
use crate::world::{World, orientation_of};

/// How far the handles reach, in points.
const REACH: f32 = 84.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Move,
    Turn,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Handle {
    Axis(usize),
    /// Across this axis.
    Plane(usize),
    Centre,
}

pub struct Gizmo {
    pub tool: Tool,
    pub is_local: bool,
    pub snaps: bool,
    /// The step of each tool.
    pub steps: [f32; 3],
    drag: Option<Drag>,
}

impl Default for Gizmo {
    fn default() -> Self {
        Self { tool: Tool::Move, is_local: false, snaps: false, steps: [0.5, 15.0, 0.1], drag: None }
    }
}

/// An entity's transform, and the space that it is in.
#[derive(Clone, Copy)]
pub struct Placement {
    /// Where it is drawn, in the world.
    origin: Vec3,
    parent: Mat3,
    position: Vec3,
    rotation: Vec3,
    scale: Vec3,
}

impl Placement {
    pub fn of(world: &World, entity: Entity, blend: f32) -> Self {
        Self {
            origin: world.drawn_pose(entity, blend).position(),
            parent: world.parent(entity).map_or(Mat3::IDENTITY, |parent| world.pose(parent).transform.matrix3.into()),
            position: world.position(entity),
            rotation: world.rotation(entity),
            scale: world.scale(entity),
        }
    }

    /// A tool's three axes, in the parent's space. Turning has those of yaw, pitch and roll, each after those before.
    fn axes(&self, tool: Tool, is_local: bool) -> [Vec3; 3] {
        let (own, yaw) = (orientation_of(self.rotation), Quat::from_rotation_y(self.rotation.y.to_radians()));
        match tool {
            Tool::Move if !is_local => Vec3::AXES,
            Tool::Turn => [yaw * Vec3::X, Vec3::Y, own * Vec3::Z],
            _ => Vec3::AXES.map(|axis| own * axis),
        }
    }

    /// The parent's turn and mirroring, without its scale.
    fn rigid(&self) -> Mat3 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.parent.col(axis).normalize_or(Vec3::AXES[axis]));
        Mat3::from_cols(x, y, z)
    }
}

impl Gizmo {
    pub fn is_held(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns whether a handle was held.
    pub fn release(&mut self) -> bool {
        self.drag.take().is_some()
    }

    /// Draws the handles. While one is being dragged, it returns the field and its new value.
    pub fn interact(
        &mut self,
        response: &Response,
        painter: &Painter,
        lens: &Lens,
        placement: Option<Placement>,
    ) -> Option<(&'static str, Vec3)> {
        self.drag.take_if(|drag| placement.is_none() || drag.tool != self.tool);
        let (placement, context) = (placement?, &response.ctx);
        let (pointer, modifiers) = context.input(|input| (input.pointer.clone(), input.modifiers));
        let shapes = handles::of(self.tool, &placement, placement.axes(self.tool, self.is_local), lens);
        let pressed =
            pointer.press_origin().filter(|_| pointer.primary_pressed() && response.is_pointer_button_down_on());
        if let Some(at) = pressed.filter(|_| !modifiers.alt) {
            let begin = |handle| Drag::begin(self, handle, placement, lens.clone(), at);
            self.drag = handles::under(&shapes, at).map(begin);
        }
        let hovered = || handles::under(&shapes, response.hover_pos()?);
        handles::paint(painter, &shapes, self.tool, self.drag.as_ref().map(|drag| drag.handle).or_else(hovered));

        let step = Some(self.steps[self.tool as usize]).filter(|_| self.snaps != modifiers.command);
        let at = pointer.latest_pos();
        let value = self.drag.as_mut().zip(at).and_then(|(drag, at)| drag.follow(at, step));
        self.drag.take_if(|_| !pointer.button_down(PointerButton::Primary));
        let (value, at) = value.zip(at)?;
        let text = painter.layout_no_wrap(value.write().to_string(), theme::font(12.0), Color32::WHITE);
        let rect = Align2::LEFT_TOP.anchor_size(at + vec2(18.0, 18.0), text.size());
        painter.rect_filled(rect.expand2(vec2(6.0, 3.0)), 4, theme::PANEL);
        painter.galley(rect.min, text, Color32::WHITE);
        Some((["position", "rotation", "scale"][self.tool as usize], value))
    }
}
