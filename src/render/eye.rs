use glam::{Mat4, UVec2, Vec2, Vec3A, Vec4};

use crate::assets::Bounds;
use crate::frame::View;

/// The camera of one frame, in the forms that culling and sorting need.
pub(super) struct Eye {
    /// Of the picture, in pixels.
    pub size: UVec2,
    pub position: Vec3A,
    pub forward: Vec3A,
    pub right: Vec3A,
    pub up: Vec3A,
    pub to_clip: Mat4,
    pub is_orthographic: bool,
    /// Half the view's width and height: in metres if it is orthographic, or else one metre away.
    pub half_extent: Vec2,
    far: f32,
    /// Pixels to a metre, likewise.
    pixels: f32,
    /// The four side planes: their x, y and z, and their distances.
    sides: Mat4,
}

impl Eye {
    pub fn new(view: &View, size: UVec2) -> Self {
        let projection = view.view_to_clip(size.x as f32 / size.y as f32);
        let to_clip = projection * view.world_to_view();
        let (x, y, w) = (to_clip.row(0), to_clip.row(1), to_clip.row(3));
        Self {
            size,
            position: view.position.into(),
            forward: view.forward().into(),
            right: view.orientation * Vec3A::X,
            up: view.orientation * Vec3A::Y,
            to_clip,
            is_orthographic: view.camera.ortho_height.is_some(),
            half_extent: Vec2::new(projection.x_axis.x, projection.y_axis.y).recip(),
            far: view.camera.far.max(view.camera.near * 2.0),
            pixels: projection.y_axis.y * size.y as f32 / 2.0,
            sides: Mat4::from_cols(w + x, w - x, w + y, w - y).transpose(),
        }
    }

    #[inline]
    pub fn depth(&self, point: Vec3A) -> f32 {
        (point - self.position).dot(self.forward)
    }

    #[inline]
    pub fn sees(&self, bounds: Bounds) -> bool {
        let (Bounds { centre, half }, sides) = (bounds, &self.sides);
        let inside = sides.x_axis * centre.x + sides.y_axis * centre.y + sides.z_axis * centre.z + sides.w_axis;
        let spread = sides.x_axis.abs() * half.x + sides.y_axis.abs() * half.y + sides.z_axis.abs() * half.z;
        let (depth, reach) = (self.depth(centre), bounds.reach(self.forward));
        (inside + spread).cmpge(Vec4::ZERO).all() && depth + reach >= 0.0 && depth - reach <= self.far
    }

    /// About how many pixels a box reaches from its centre.
    #[inline]
    pub fn radius_on_screen(&self, bounds: Bounds) -> f32 {
        let radius = bounds.half.length();
        let distance = if self.is_orthographic { 1.0 } else { (self.depth(bounds.centre).abs() - radius).max(1e-6) };
        radius * self.pixels / distance
    }

    /// From a point to the camera, of any length.
    #[inline]
    pub fn towards(&self, point: Vec3A) -> Vec3A {
        if self.is_orthographic { -self.forward } else { self.position - point }
    }
}
