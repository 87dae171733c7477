//! The camera component, and the projections between the world and the screen.
//!
//! Points on the screen are in screen fractions: (0, 0) is the top left, and (1, 1) the bottom right. Every `aspect` is
//! the screen's width divided by its height.
//!
//! In `record!`, a field is `name: Type = default => allowed range`, and the quoted text names the struct in messages.

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use crate::base::{Bounded, Shared};
use crate::data::record;

/// The least depth that `View::to_screen` divides by, in metres, so that a point at a depth of 0 stays finite.
const MIN_DEPTH: f32 = 1e-6;

record! {
    /// A camera looks along its entity's forward.
    pub struct Camera("a camera") {
        /// The vertical field of view, in degrees.
        fov: f32 = 60.0 => 1.0..=179.0,
        /// The full height of the view in metres. Setting it makes the camera orthographic, and `false` undoes that.
        ortho_height: Option<f32> = None => 1e-3..=1e9,
        /// Nothing nearer is drawn through a perspective camera.
        near: f32 = 0.1 => 1e-4..=1e6,
        /// Nothing farther is drawn.
        far: f32 = 1000.0 => 1e-3..=1e9,
    }
}

/// A camera together with its position and orientation in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub position: Vec3,
    pub orientation: Quat,
}

/// A half-line in the world, such as the one under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
}

impl Default for View {
    /// Looks along -z at the origin, from ten metres away.
    fn default() -> Self {
        Self { camera: Camera::default(), position: Vec3::new(0.0, 0.0, 10.0), orientation: Quat::IDENTITY }
    }
}

impl View {
    /// Returns the direction in which the camera looks.
    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    fn is_orthographic(&self) -> bool {
        self.camera.ortho_height.is_some()
    }

    /// Returns half the width and height of the view, in metres. In perspective, that is measured at a depth of 1 m.
    fn half_extent(&self, aspect: f32) -> Vec2 {
        let half_height = match self.camera.ortho_height {
            Some(height) => height / 2.0,
            None => libm::tanf(self.camera.fov.to_radians() / 2.0),
        };
        Vec2::new(aspect, 1.0) * half_height
    }

    /// Returns the ray from the camera through a point on the screen.
    pub fn ray(&self, screen_point: Vec2, aspect: f32) -> Ray {
        // Device coordinates run from -1 to 1, with y up.
        let device_point = Vec2::new(screen_point.x * 2.0 - 1.0, 1.0 - screen_point.y * 2.0);
        let offset = device_point * self.half_extent(aspect);

        if self.is_orthographic() {
            let origin = self.position + self.orientation * offset.extend(0.0);
            Ray { origin, direction: self.forward() }
        } else {
            let direction = self.orientation * offset.extend(-1.0);
            Ray { origin: self.position, direction: direction.normalize_or(self.forward()) }
        }
    }

    /// Projects a point in the world. Returns its point on the screen, and its depth in metres, which is negative if it
    /// is behind the camera.
    pub fn to_screen(&self, point: Vec3, aspect: f32) -> (Vec2, f32) {
        let view_point = self.orientation.inverse() * (point - self.position);
        let depth = -view_point.z;

        let perspective_divisor = if self.is_orthographic() { 1.0 } else { depth.abs().at_least(MIN_DEPTH) };
        let device_point = view_point.truncate() / (self.half_extent(aspect) * perspective_divisor);
        let screen_point = Vec2::new(1.0 + device_point.x, 1.0 - device_point.y) / 2.0;
        (screen_point, depth)
    }

    /// Returns the view matrix.
    pub fn world_to_view(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.orientation, self.position).inverse()
    }

    /// Returns the projection matrix. It uses reversed depth, from 1 at the near plane to 0 at the far one, which gives
    /// distant surfaces more precision. An orthographic camera's near plane is at the camera itself.
    pub fn view_to_clip(&self, aspect: f32) -> Mat4 {
        let scale = self.half_extent(aspect).recip();
        let x_axis = Vec4::new(scale.x, 0.0, 0.0, 0.0);
        let y_axis = Vec4::new(0.0, scale.y, 0.0, 0.0);

        let near = self.camera.near;
        let far = self.camera.far.at_least(near * 2.0);
        if self.is_orthographic() {
            let z_axis = Vec4::new(0.0, 0.0, 1.0 / far, 0.0);
            let w_axis = Vec4::new(0.0, 0.0, 1.0, 1.0);
            Mat4::from_cols(x_axis, y_axis, z_axis, w_axis)
        } else {
            let z_axis = Vec4::new(0.0, 0.0, near / (far - near), -1.0);
            let w_axis = Vec4::new(0.0, 0.0, near * far / (far - near), 0.0);
            Mat4::from_cols(x_axis, y_axis, z_axis, w_axis)
        }
    }
}

impl Shared for Camera {}
