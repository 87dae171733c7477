//! The overlay's free camera, which does not affect the game's. It starts as a copy of the view on screen.
//!
//! Its *pivot* is a point straight ahead, which it orbits around and zooms towards.

use egui::{Key, PointerButton, Response};
use glam::Vec3;

use super::projection::Projection;
use crate::frame::View;
use crate::world::{euler_of, orientation_of};

/// How far a drag of one of egui's points turns the camera.
const DEGREES_PER_POINT: f32 = 0.25;
/// How far up or down the camera may look, in degrees.
const MAX_PITCH: f32 = 89.0;
/// The wheel multiplies the distance by e to the power of this, for each point that it scrolls.
const ZOOM_PER_POINT: f32 = 0.003;
/// Flying counts a frame as at most this many seconds, so that a stall does not make the camera jump.
const LONGEST_FRAME: f32 = 0.1;
/// The distance to the pivot when the view shows nothing, in metres.
const DEFAULT_PIVOT_DISTANCE: f32 = 10.0;
/// Something smaller is framed as if it had this radius, in metres.
const MIN_FRAMED_RADIUS: f32 = 0.75;

/// The keys that fly, with their directions in the camera's own space.
const FLIGHT_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

/// A camera that looks, flies, pans, orbits and zooms.
#[derive(Default)]
pub struct FreeCamera {
    /// `None` while the game's camera is in use.
    pub view: Option<View>,
    /// The distance to the pivot in metres, or 0 until it is first measured. Panning, flying and zooming scale with it.
    pivot_distance: f32,
}

/// What the user asks of the camera in one pass.
struct Steering {
    orbits: bool,
    looks: bool,
    pans: bool,
    /// How far the pointer was dragged, in points.
    drag: egui::Vec2,
    /// How far the wheel scrolled, in points.
    scroll: f32,
    /// The sum of the directions of the flight keys that are held.
    flight: Vec3,
    flies_fast: bool,
    seconds: f32,
}

impl Steering {
    /// Reads the input from the viewport's `response`.
    fn read(response: &Response) -> Self {
        let context = &response.ctx;
        let modifiers = context.input(|input| input.modifiers);

        let mut flight = Vec3::ZERO;
        if response.is_pointer_button_down_on() && context.input(|input| input.pointer.secondary_down()) {
            for (key, direction) in FLIGHT_KEYS {
                if context.input(|input| input.key_down(key)) {
                    flight += direction;
                }
            }
        }

        Self {
            orbits: modifiers.alt && response.dragged_by(PointerButton::Primary),
            looks: response.dragged_by(PointerButton::Secondary),
            pans: response.dragged_by(PointerButton::Middle),
            drag: response.drag_delta(),
            scroll: if response.hovered() { context.input(|input| input.smooth_scroll_delta.y) } else { 0.0 },
            flight,
            flies_fast: modifiers.shift,
            seconds: context.input(|input| input.stable_dt.min(LONGEST_FRAME)),
        }
    }

    fn is_idle(&self) -> bool {
        !self.orbits && !self.looks && !self.pans && self.scroll == 0.0 && self.flight == Vec3::ZERO
    }
}

impl FreeCamera {
    /// Moves the camera so that a sphere is in the middle of the view, and keeps the direction of `shown`.
    pub fn frame(&mut self, shown: &View, centre: Vec3, radius: f32) {
        let mut view = shown.clone();
        let radius = radius.max(MIN_FRAMED_RADIUS);

        // The sphere takes up a little under half of the view's height.
        if let Some(height) = &mut view.camera.ortho_height {
            *height = radius * 5.0;
            let depth = (centre - shown.position).dot(shown.forward());
            self.pivot_distance = depth.max(radius * 2.0);
        } else {
            self.pivot_distance = radius * 2.2 / (view.camera.fov.to_radians() / 2.0).tan();
        }

        view.position = centre - view.forward() * self.pivot_distance;
        self.view = view.position.is_finite().then_some(view);
    }

    /// Moves the camera by the input to the viewport. `shown` is the view on screen. `distance_ahead` measures the
    /// distance to the surface in the middle of that view, and is called only when a new pivot is needed.
    pub fn steer(
        &mut self,
        response: &Response,
        shown: &View,
        projection: &Projection,
        distance_ahead: impl FnOnce() -> Option<f32>,
    ) {
        let steering = Steering::read(response);
        if steering.is_idle() {
            return;
        }
        let has_pivot = self.view.is_some() && self.pivot_distance != 0.0;
        if !has_pivot {
            self.pivot_distance = distance_ahead().unwrap_or(DEFAULT_PIVOT_DISTANCE).clamp(0.5, 500.0);
        }

        let mut view = self.view.take().unwrap_or_else(|| shown.clone());
        self.drag(&mut view, &steering, projection);
        self.fly(&mut view, &steering);
        self.zoom(&mut view, steering.scroll);
        self.view = Some(view);
    }

    /// Pans, looks around or orbits.
    fn drag(&self, view: &mut View, steering: &Steering, projection: &Projection) {
        let drag = steering.drag;
        let pivot = view.position + view.forward() * self.pivot_distance;

        // Turning an orthographic camera on the spot would swing the level out of view, so it pans instead.
        let is_orthographic = view.camera.ortho_height.is_some();
        if steering.pans || (steering.looks && is_orthographic) {
            view.position += view.orientation * Vec3::new(-drag.x, drag.y, 0.0) * projection.metres_per_point(pivot);
        } else if steering.looks || steering.orbits {
            let euler = euler_of(view.orientation) - Vec3::new(drag.y, drag.x, 0.0) * DEGREES_PER_POINT;
            view.orientation = orientation_of(Vec3::new(euler.x.clamp(-MAX_PITCH, MAX_PITCH), euler.y, 0.0));
            if steering.orbits {
                view.position = pivot - view.forward() * self.pivot_distance;
            }
        }
    }

    fn fly(&self, view: &mut View, steering: &Steering) {
        let factor = if steering.flies_fast { 3.0 } else { 0.8 };
        let metres_per_second = self.pivot_distance.max(4.0) * factor;
        view.position += view.orientation * steering.flight * metres_per_second * steering.seconds;
    }

    /// Scales an orthographic view, or moves a perspective one towards the pivot.
    fn zoom(&mut self, view: &mut View, scroll: f32) {
        let factor = (-scroll * ZOOM_PER_POINT).exp();
        if let Some(height) = &mut view.camera.ortho_height {
            *height = (*height * factor).clamp(0.01, 1e5);
            return;
        }
        view.position += view.forward() * self.pivot_distance * (1.0 - factor);
        self.pivot_distance = (self.pivot_distance * factor).clamp(0.5, 1e4);
        // Zooming out must not leave the pivot beyond the far plane.
        view.camera.far = view.camera.far.max(self.pivot_distance * 4.0);
    }
}
