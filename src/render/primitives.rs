//! The built-in meshes, each at a few levels of detail. A mesh is built when it is first drawn.

use std::cell::OnceCell;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::rc::Rc;

use glam::{Vec2, Vec3};

use super::mesh_builder::{MeshBuilder, OutlinePoint, white_vertex};
use crate::assets::Geometry;
use crate::frame::Primitive;

/// The radius on the screen, in pixels, from which a mesh gets each level of detail.
const MEDIUM_DETAIL_RADIUS: f32 = 10.0;
const HIGH_DETAIL_RADIUS: f32 = 60.0;

/// How finely a primitive is tessellated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Low,
    Medium,
    High,
    /// As `High`, with flat faces subdivided too. It is for a shader that moves vertices.
    Subdivided,
}

impl Detail {
    const COUNT: usize = 4;

    /// Returns the detail for something whose radius on the screen is this many pixels.
    pub fn for_screen_radius(radius: f32) -> Self {
        if radius < MEDIUM_DETAIL_RADIUS {
            Self::Low
        } else if radius < HIGH_DETAIL_RADIUS {
            Self::Medium
        } else {
            Self::High
        }
    }

    /// Returns the number of sides of the polygon that stands for a circle.
    fn circle_sides(self) -> u32 {
        match self {
            Self::Low => 12,
            Self::Medium => 24,
            Self::High | Self::Subdivided => 56,
        }
    }
}

/// The cache of built-in meshes.
#[derive(Default)]
pub(super) struct Primitives {
    /// Indexed by primitive, and then by detail.
    meshes: [[OnceCell<Rc<Geometry>>; Detail::COUNT]; Primitive::ALL.len()],
    half_cube: OnceCell<Rc<Geometry>>,
    flat_shaded_half_cube: OnceCell<Rc<Geometry>>,
}

/// Returns whether a primitive has no thickness.
pub(super) fn is_flat(primitive: Primitive) -> bool {
    matches!(primitive, Primitive::Plane | Primitive::Quad)
}

impl Primitives {
    #[inline]
    pub fn get(&self, primitive: Primitive, mut detail: Detail) -> &Rc<Geometry> {
        // A shape with no curves is the same at the three ordinary levels. With one mesh, they share a draw call.
        let has_no_curves = is_flat(primitive) || primitive == Primitive::Cube;
        if has_no_curves && detail != Detail::Subdivided {
            detail = Detail::Low;
        }
        self.meshes[primitive as usize][detail as usize].get_or_init(|| build_primitive(primitive, detail))
    }

    /// Returns the faces of a cube that look towards +x, +y and +z. No more than three faces can be seen at once, so
    /// these can stand for the whole cube once they are mirrored towards the camera.
    #[inline]
    pub fn half_cube(&self) -> &Rc<Geometry> {
        self.half_cube.get_or_init(build_half_cube)
    }

    /// Returns a half cube with seven vertices in place of twelve. Only the first vertex of each triangle has the right
    /// normal, so it must be drawn with `Features::FLAT_SHADED`.
    #[inline]
    pub fn flat_shaded_half_cube(&self) -> &Rc<Geometry> {
        self.flat_shaded_half_cube.get_or_init(build_flat_shaded_half_cube)
    }
}

fn build_primitive(primitive: Primitive, detail: Detail) -> Rc<Geometry> {
    /// How far a cube's face, and the centre of a capsule's cap, are from the origin.
    const HALF: f32 = 0.5;
    /// The offset of a shape that is centred on the origin.
    const CENTRED: f32 = 0.0;
    // These are points of the outlines that are revolved: x is the distance from the axis, and y the height.
    const TOP_CENTRE: Vec2 = Vec2::new(0.0, 0.5);
    const TOP_RIM: Vec2 = Vec2::new(0.5, 0.5);
    const BOTTOM_RIM: Vec2 = Vec2::new(0.5, -0.5);
    let bottom_centre = -TOP_CENTRE;

    let sides = detail.circle_sides();
    let wall_segments = if detail == Detail::Subdivided { 16 } else { 1 };
    let plane_segments = if detail == Detail::Subdivided { 64 } else { 1 };

    let mut mesh = MeshBuilder::default();
    match primitive {
        Primitive::Cube => {
            for axis in Vec3::AXES {
                mesh.add_face(axis, HALF, wall_segments);
                mesh.add_face(-axis, HALF, wall_segments);
            }
        }
        Primitive::Plane => mesh.add_face(Vec3::Y, CENTRED, plane_segments),
        Primitive::Quad => mesh.add_face(Vec3::Z, CENTRED, plane_segments),
        Primitive::Sphere => mesh.add_revolved(&arc(0.0, PI, CENTRED, sides), sides),
        Primitive::Capsule => {
            let mut outline = arc(0.0, FRAC_PI_2, HALF, sides);
            outline.extend(arc(FRAC_PI_2, PI, -HALF, sides));
            mesh.add_revolved(&outline, sides);
        }
        Primitive::Cylinder => {
            mesh.add_revolved(&line(TOP_CENTRE, TOP_RIM, 1), sides);
            mesh.add_revolved(&line(TOP_RIM, BOTTOM_RIM, wall_segments), sides);
            mesh.add_revolved(&line(BOTTOM_RIM, bottom_centre, 1), sides);
        }
        Primitive::Cone => {
            mesh.add_revolved(&line(TOP_CENTRE, BOTTOM_RIM, sides / 8), sides);
            mesh.add_revolved(&line(BOTTOM_RIM, bottom_centre, 1), sides);
        }
    }
    mesh.finish()
}

/// Returns part of a circle one unit across, as an outline. The angles are in radians from the top, and the whole
/// circle would have `sides` segments.
fn arc(from_angle: f32, to_angle: f32, centre_y: f32, sides: u32) -> Vec<OutlinePoint> {
    let sweep = to_angle - from_angle;
    let segments = (sides as f32 * sweep / TAU).round() as u32;
    let mut outline = Vec::new();
    for step in 0..=segments {
        let angle = from_angle + sweep * step as f32 / segments as f32;
        let (sin, cos) = angle.sin_cos();
        let position = Vec2::new(sin.max(0.0) / 2.0, cos / 2.0 + centre_y);
        outline.push(OutlinePoint { position, normal: Vec2::new(sin, cos) });
    }
    outline
}

/// Returns a straight outline that is cut into `segments`.
fn line(from: Vec2, to: Vec2, segments: u32) -> Vec<OutlinePoint> {
    let normal = (to - from).perp().normalize();
    (0..=segments).map(|step| OutlinePoint { position: from.lerp(to, step as f32 / segments as f32), normal }).collect()
}

fn build_half_cube() -> Rc<Geometry> {
    let offset = 0.5;
    let segments = 1;
    let mut mesh = MeshBuilder::default();
    for normal in Vec3::AXES {
        mesh.add_face(normal, offset, segments);
    }
    mesh.finish()
}

fn build_flat_shaded_half_cube() -> Rc<Geometry> {
    const FIRST_SHARED: u32 = 3;
    /// The corner at which the three faces meet.
    const APEX: u32 = 6;
    const UNUSED_NORMAL: Vec3 = Vec3::Y;
    let mut mesh = MeshBuilder::default();

    // Vertices 0 to 2 are the corner that each face has to itself. They carry the faces' normals.
    for axis in Vec3::AXES {
        mesh.vertices.push(white_vertex(axis - 0.5, axis, Vec2::ZERO));
    }
    // Vertices 3 to 5 are each shared by two faces, and the apex by all three.
    for axis in Vec3::AXES {
        mesh.vertices.push(white_vertex(0.5 - axis, UNUSED_NORMAL, Vec2::ZERO));
    }
    mesh.vertices.push(white_vertex(Vec3::splat(0.5), UNUSED_NORMAL, Vec2::ZERO));

    for face in 0..3 {
        mesh.indices.extend([face, FIRST_SHARED + (face + 2) % 3, APEX]);
        mesh.indices.extend([face, APEX, FIRST_SHARED + (face + 1) % 3]);
    }
    mesh.finish()
}
