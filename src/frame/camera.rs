use glam::{Mat4, Quat, Vec2, Vec3};

use crate::data::record;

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

/// A camera at its place in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub position: Vec3,
    pub orientation: Quat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    /// One unit long.
    pub direction: Vec3,
}

impl Default for View {
    fn default() -> Self {
        Self { camera: Camera::default(), position: Vec3::new(0.0, 0.0, 10.0), orientation: Quat::IDENTITY }
    }
}

impl View {
    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    /// Half the width and height of the view: in metres if it is orthographic, or else one metre away.
    fn half_extent(&self, aspect: f32) -> Vec2 {
        let perspective = || (self.camera.fov.to_radians() / 2.0).tan();
        Vec2::new(aspect, 1.0) * self.camera.ortho_height.map_or_else(perspective, |height| height / 2.0)
    }

    /// The ray through a point in screen fractions.
    pub fn ray(&self, at: Vec2, aspect: f32) -> Ray {
        let offset = Vec2::new(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0) * self.half_extent(aspect);
        match self.camera.ortho_height {
            Some(_) => Ray { origin: self.position + self.orientation * offset.extend(0.0), direction: self.forward() },
            None => Ray {
                origin: self.position,
                direction: (self.orientation * offset.extend(-1.0)).normalize_or(self.forward()),
            },
        }
    }

    /// A point in screen fractions, and how far in front of the camera it is.
    pub fn to_screen(&self, point: Vec3, aspect: f32) -> (Vec2, f32) {
        let local = self.orientation.inverse() * (point - self.position);
        let spread = if self.camera.ortho_height.is_some() { 1.0 } else { local.z.abs().max(1e-6) };
        let unit = local.truncate() / (self.half_extent(aspect) * spread);
        (Vec2::new(1.0 + unit.x, 1.0 - unit.y) / 2.0, -local.z)
    }

    pub fn world_to_view(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.orientation, self.position).inverse()
    }

    /// Depth runs from 1 at the near plane to 0 at the far one, which keeps distant surfaces apart.
    pub fn view_to_clip(&self, aspect: f32) -> Mat4 {
        let scale = self.half_extent(aspect).recip();
        let (near, far) = (self.camera.near, self.camera.far.max(self.camera.near * 2.0));
        let (depth, offset) = match self.camera.ortho_height {
            Some(_) => ([0.0, 0.0, 1.0 / far, 0.0], [0.0, 0.0, 1.0, 1.0]),
            None => ([0.0, 0.0, near / (far - near), -1.0], [0.0, 0.0, near * far / (far - near), 0.0]),
        };
        Mat4::from_cols_array_2d(&[[scale.x, 0.0, 0.0, 0.0], [0.0, scale.y, 0.0, 0.0], depth, offset])
    }
}
