//! The camera of one frame, in the forms that culling, sorting and choosing detail need.

use glam::{Mat4, UVec2, Vec2, Vec3A, Vec4};

use crate::assets::Bounds;
use crate::frame::View;

/// A `View` together with the size of the picture. Positions and directions are in the world.
pub(super) struct RenderCamera {
    /// The size of the picture, in pixels.
    pub target_size: UVec2,
    pub position: Vec3A,
    pub forward: Vec3A,
    pub right: Vec3A,
    pub up: Vec3A,
    pub world_to_clip: Mat4,
    pub is_orthographic: bool,
    /// Half the view's width and height, in metres. In perspective, it is measured one metre from the camera.
    pub half_extent: Vec2,
    /// The depth of the far plane, in metres.
    far: f32,
    /// How many pixels one metre spans. In perspective, it is measured one metre from the camera.
    pixels_per_metre: f32,
    side_planes: SidePlanes,
}

/// The left, right, bottom and top planes of the view frustum. Each field holds one number for each of the four planes,
/// so that SIMD tests them all at once. Their normals point inwards.
struct SidePlanes {
    normal_x: Vec4,
    normal_y: Vec4,
    normal_z: Vec4,
    offset: Vec4,
}

impl RenderCamera {
    pub fn new(view: &View, target_size: UVec2) -> Self {
        let aspect = target_size.x as f32 / target_size.y as f32;
        let projection = view.view_to_clip(aspect);
        let world_to_clip = projection * view.world_to_view();
        Self {
            target_size,
            position: view.position.into(),
            forward: view.forward().into(),
            right: view.orientation * Vec3A::X,
            up: view.orientation * Vec3A::Y,
            world_to_clip,
            is_orthographic: view.camera.ortho_height.is_some(),
            half_extent: Vec2::new(projection.x_axis.x, projection.y_axis.y).recip(),
            far: view.camera.far.max(view.camera.near * 2.0),
            pixels_per_metre: projection.y_axis.y * target_size.y as f32 / 2.0,
            side_planes: SidePlanes::new(&world_to_clip),
        }
    }

    /// Returns how far in front of the camera a point is, in metres.
    #[inline]
    pub fn depth(&self, point: Vec3A) -> f32 {
        (point - self.position).dot(self.forward)
    }

    /// Returns whether any part of a box may be in view.
    #[inline]
    pub fn sees(&self, bounds: Bounds) -> bool {
        let depth = self.depth(bounds.centre);
        let half_depth = bounds.extent_along(self.forward);
        self.side_planes.overlap(bounds) && depth + half_depth >= 0.0 && depth - half_depth <= self.far
    }

    /// Estimates the radius of a box on the screen, in pixels.
    #[inline]
    pub fn screen_radius(&self, bounds: Bounds) -> f32 {
        let radius = bounds.half_size.length();
        // In perspective, measure at the near side of the box's bounding sphere, which errs towards a larger radius.
        let distance = if self.is_orthographic { 1.0 } else { (self.depth(bounds.centre).abs() - radius).max(1e-6) };
        radius * self.pixels_per_metre / distance
    }

    /// Returns a vector from a point towards the camera. In perspective, it ends at the camera.
    #[inline]
    pub fn vector_to_camera(&self, point: Vec3A) -> Vec3A {
        if self.is_orthographic { -self.forward } else { self.position - point }
    }
}

impl SidePlanes {
    /// Extracts the planes from a projection: a point is inside them if its clip x and y lie between -w and w.
    fn new(world_to_clip: &Mat4) -> Self {
        let x = world_to_clip.row(0);
        let y = world_to_clip.row(1);
        let w = world_to_clip.row(3);
        let lanes = Mat4::from_cols(w + x, w - x, w + y, w - y).transpose();
        Self { normal_x: lanes.x_axis, normal_y: lanes.y_axis, normal_z: lanes.z_axis, offset: lanes.w_axis }
    }

    /// Returns whether a box reaches the inner side of all four planes.
    #[inline]
    fn overlap(&self, bounds: Bounds) -> bool {
        let Bounds { centre, half_size } = bounds;
        let distance = self.normal_x * centre.x + self.normal_y * centre.y + self.normal_z * centre.z + self.offset;
        let radius =
            self.normal_x.abs() * half_size.x + self.normal_y.abs() * half_size.y + self.normal_z.abs() * half_size.z;
        (distance + radius).cmpge(Vec4::ZERO).all()
    }
}
