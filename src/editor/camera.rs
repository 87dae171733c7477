//! A camera of the overlay's own. Any use of it starts from the view on screen.

use egui::{Key, PointerButton, Response};
use glam::Vec3;

use super::lens::Lens;
use crate::frame::View;
use crate::world::{euler_of, orientation_of};

const DEGREES_PER_POINT: f32 = 0.25;
const FLIGHT: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

#[derive(Default)]
pub struct FreeCamera {
    /// None while the game's camera is in use.
    pub view: Option<View>,
    /// How far ahead the point is that it orbits. Every speed follows this.
    reach: f32,
}

impl FreeCamera {
    pub fn frame(&mut self, shown: &View, centre: Vec3, radius: f32) {
        let (mut view, radius) = (shown.clone(), radius.max(0.75));
        self.reach = radius * 2.2 / (view.camera.fov.to_radians() / 2.0).tan();
        if let Some(height) = &mut view.camera.ortho_height {
            (*height, self.reach) = (radius * 5.0, (centre - shown.position).dot(shown.forward()).max(radius * 2.0));
        }
        view.position = centre - view.forward() * self.reach;
        self.view = Some(view).filter(|view| view.position.is_finite());
    }

    /// `distance` finds how far it is to what the view shows, and is asked when the camera comes into use.
    pub fn steer(&mut self, response: &Response, shown: &View, lens: &Lens, distance: impl FnOnce() -> Option<f32>) {
        let (modifiers, wheel, seconds, flight) = response.ctx.input(|input| {
            let held = FLIGHT.iter().filter(|(key, _)| input.key_down(*key) && input.pointer.secondary_down());
            (
                input.modifiers,
                input.smooth_scroll_delta.y,
                input.stable_dt.min(0.1),
                held.map(|(_, way)| *way).sum::<Vec3>(),
            )
        });
        let wheel = if response.hovered() { wheel } else { 0.0 };
        let flight = if response.is_pointer_button_down_on() { flight } else { Vec3::ZERO };
        let orbits = modifiers.alt && response.dragged_by(PointerButton::Primary);
        let [looks, pans] = [PointerButton::Secondary, PointerButton::Middle].map(|button| response.dragged_by(button));
        if !(orbits || looks || pans) && wheel == 0.0 && flight == Vec3::ZERO {
            return;
        }
        if self.view.is_none() || self.reach == 0.0 {
            self.reach = distance().unwrap_or(10.0).clamp(0.5, 500.0);
        }
        let (view, drag) = (self.view.get_or_insert_with(|| shown.clone()), response.drag_delta());
        let pivot = view.position + view.forward() * self.reach;
        // Turning a flat view on the spot would only lose the level.
        if pans || looks && view.camera.ortho_height.is_some() {
            view.position += view.orientation * Vec3::new(-drag.x, drag.y, 0.0) * lens.metres_per_point(pivot);
        } else if looks || orbits {
            let euler = euler_of(view.orientation) - Vec3::new(drag.y, drag.x, 0.0) * DEGREES_PER_POINT;
            view.orientation = orientation_of(Vec3::new(euler.x.clamp(-89.0, 89.0), euler.y, 0.0));
            view.position = if orbits { pivot - view.forward() * self.reach } else { view.position };
        }
        let speed = self.reach.max(4.0) * if modifiers.shift { 3.0 } else { 0.8 };
        view.position += view.orientation * flight * speed * seconds;
        let zoom = (-wheel * 0.003).exp();
        match &mut view.camera.ortho_height {
            Some(height) => *height = (*height * zoom).clamp(0.01, 1e5),
            None => {
                view.position += view.forward() * self.reach * (1.0 - zoom);
                self.reach = (self.reach * zoom).clamp(0.5, 1e4);
                view.camera.far = view.camera.far.max(self.reach * 4.0);
            }
        }
    }
}
