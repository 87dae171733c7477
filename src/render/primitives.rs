//! The built-in meshes, each at a few levels of detail.

use std::cell::OnceCell;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::rc::Rc;

use glam::{Vec2, Vec3};

use crate::assets::{Geometry, Vertex};
use crate::frame::Primitive;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Low,
    Medium,
    High,
    /// Flat faces are cut up too, for a shader that moves vertices.
    Pliable,
}

impl Detail {
    /// For something of this radius on the screen, in pixels.
    pub fn of(radius: f32) -> Self {
        match radius {
            ..10.0 => Self::Low,
            ..60.0 => Self::Medium,
            _ => Self::High,
        }
    }
}

#[derive(Default)]
pub(super) struct Primitives {
    meshes: [[OnceCell<Rc<Geometry>>; 4]; Primitive::ALL.len()],
    corner: OnceCell<Rc<Geometry>>,
    faceted_corner: OnceCell<Rc<Geometry>>,
}

pub(super) fn is_flat(primitive: Primitive) -> bool {
    matches!(primitive, Primitive::Plane | Primitive::Quad)
}

impl Primitives {
    #[inline]
    pub fn get(&self, primitive: Primitive, detail: Detail) -> &Rc<Geometry> {
        let has_one_level = (is_flat(primitive) || primitive == Primitive::Cube) && detail != Detail::Pliable;
        let detail = if has_one_level { Detail::Low } else { detail };
        self.meshes[primitive as usize][detail as usize].get_or_init(|| build(primitive, detail))
    }

    /// A cube's faces towards +x, +y and +z. No more than three can be seen at once.
    #[inline]
    pub fn cube_corner(&self) -> &Rc<Geometry> {
        self.corner.get_or_init(|| {
            let mut mesh = Builder::default();
            Vec3::AXES.into_iter().for_each(|normal| mesh.face(normal, 0.5, 1));
            mesh.finish()
        })
    }

    /// The same with seven vertices in place of twelve. Only the first vertex of each triangle has its normal.
    #[inline]
    pub fn faceted_cube_corner(&self) -> &Rc<Geometry> {
        self.faceted_corner.get_or_init(|| {
            let (own, shared) =
                (Vec3::AXES.map(|axis| (axis - 0.5, axis)), Vec3::AXES.map(|axis| (0.5 - axis, Vec3::Y)));
            let points = own.into_iter().chain(shared).chain([(Vec3::splat(0.5), Vec3::Y)]);
            let vertices =
                points.map(|(position, normal)| Vertex { position, normal, uv: Vec2::ZERO, color: [1.0; 4] });
            let indices = (0..3).flat_map(|face| [face, 3 + (face + 2) % 3, 6, face, 6, 3 + (face + 1) % 3]);
            Builder { vertices: vertices.collect(), indices: indices.collect() }.finish()
        })
    }
}

fn build(primitive: Primitive, detail: Detail) -> Rc<Geometry> {
    let mut mesh = Builder::default();
    let sides = [12, 24, 56, 56][detail as usize];
    let cuts = |pliable| if detail == Detail::Pliable { pliable } else { 1 };
    // A quarter or half of a circle from the top down, as points and their normals.
    let arc = |from: f32, to: f32, lift: f32| {
        let steps = (sides as f32 * (to - from) / TAU).round() as u32;
        (0..=steps).map(move |step| {
            let (out, up) = (from + (to - from) * step as f32 / steps as f32).sin_cos();
            (Vec2::new(out.max(0.0) / 2.0, up / 2.0 + lift), Vec2::new(out, up))
        })
    };
    let straight = |from: Vec2, to: Vec2, steps: u32| {
        (0..=steps).map(move |step| (from.lerp(to, step as f32 / steps as f32), (to - from).perp().normalize()))
    };
    let (top, rim, foot) = (Vec2::new(0.0, 0.5), Vec2::splat(0.5), Vec2::new(0.5, -0.5));
    match primitive {
        Primitive::Cube => {
            Vec3::AXES.iter().flat_map(|&axis| [axis, -axis]).for_each(|it| mesh.face(it, 0.5, cuts(16)))
        }
        Primitive::Plane => mesh.face(Vec3::Y, 0.0, cuts(64)),
        Primitive::Quad => mesh.face(Vec3::Z, 0.0, cuts(64)),
        Primitive::Sphere => mesh.lathe(arc(0.0, PI, 0.0), sides),
        Primitive::Capsule => mesh.lathe(arc(0.0, FRAC_PI_2, 0.5).chain(arc(FRAC_PI_2, PI, -0.5)), sides),
        Primitive::Cylinder => {
            mesh.lathe(straight(top, rim, 1), sides);
            mesh.lathe(straight(rim, foot, cuts(16)), sides);
            mesh.lathe(straight(foot, -top, 1), sides);
        }
        Primitive::Cone => {
            mesh.lathe(straight(top, foot, sides / 8), sides);
            mesh.lathe(straight(foot, -top, 1), sides);
        }
    }
    mesh.finish()
}

#[derive(Default)]
struct Builder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Builder {
    /// Columns run to the right and rows run down, as seen from outside.
    fn grid(&mut self, columns: u32, rows: u32, point: impl Fn(u32, u32) -> (Vec3, Vec3, Vec2)) {
        let first = self.vertices.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let (position, normal, uv) = point(column, row);
            self.vertices.push(Vertex { position, normal, uv, color: [1.0; 4] });
        }
        for corner in (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column)) {
            let below = corner + columns + 1;
            for triangle in [[corner, below, below + 1], [corner, below + 1, corner + 1]] {
                let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
                if a != c && b != c {
                    self.indices.extend(triangle);
                }
            }
        }
    }

    fn face(&mut self, normal: Vec3, offset: f32, cuts: u32) {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
        self.grid(cuts, cuts, |column, row| {
            let uv = Vec2::new(column as f32, row as f32) / cuts as f32;
            (normal * offset + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y), normal, uv)
        });
    }

    /// Turns an outline about y. The texture wraps round with its middle towards +z, and lies flat on a lid.
    fn lathe(&mut self, outline: impl Iterator<Item = (Vec2, Vec2)>, sides: u32) {
        let outline: Vec<_> = outline.collect();
        let mut lengths = vec![0.0];
        for pair in outline.windows(2) {
            lengths.push(lengths[lengths.len() - 1] + pair[0].0.distance(pair[1].0));
        }
        let is_lid = outline.iter().all(|(point, _)| point.y == outline[0].0.y);
        self.grid(sides, outline.len() as u32 - 1, |column, row| {
            let (sin, cos) = ((column % sides) as f32 / sides as f32 * TAU - PI).sin_cos();
            let turn = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);
            let (position, normal) = (turn(outline[row as usize].0), turn(outline[row as usize].1));
            let around = Vec2::new(column as f32 / sides as f32, lengths[row as usize] / lengths[lengths.len() - 1]);
            (position, normal, if is_lid { Vec2::new(position.x, position.z * normal.y) + 0.5 } else { around })
        });
    }

    fn finish(self) -> Rc<Geometry> {
        Rc::new(Geometry::new(self.vertices, Vec::new(), self.indices))
    }
}
