//! Builds meshes out of square faces and surfaces of revolution. `primitives` makes the built-in shapes with it.

use std::f32::consts::{PI, TAU};
use std::rc::Rc;

use glam::{Vec2, Vec3};

use crate::assets::{Geometry, Vertex};

/// A point on the outline of a surface of revolution. Its x is the distance from the axis, and its y is the height.
#[derive(Clone, Copy)]
pub(super) struct OutlinePoint {
    pub position: Vec2,
    pub normal: Vec2,
}

/// A mesh under construction.
#[derive(Default)]
pub(super) struct MeshBuilder {
    pub vertices: Vec<Vertex>,
    /// Three for each triangle, anticlockwise from outside.
    pub indices: Vec<u32>,
}

pub(super) fn white_vertex(position: Vec3, normal: Vec3, uv: Vec2) -> Vertex {
    Vertex { position, normal, uv, color: [1.0; 4] }
}

impl MeshBuilder {
    /// Adds a unit square that faces along `normal`, which is an axis, at `offset` from the origin. Each of its sides
    /// is cut into `segments`.
    pub fn add_face(&mut self, normal: Vec3, offset: f32, segments: u32) {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
        let right = up.cross(normal);
        self.add_grid(segments, segments, |column, row| {
            let uv = Vec2::new(column as f32, row as f32) / segments as f32;
            let position = normal * offset + right * (uv.x - 0.5) + up * (0.5 - uv.y);
            white_vertex(position, normal, uv)
        });
    }

    /// Adds the surface that `outline`, given from the top down, sweeps as it turns about y in `sides` steps.
    ///
    /// The texture wraps around the surface, with its middle towards +z. A horizontal outline sweeps a disc, such as a
    /// cylinder's cap, and there the texture is laid flat.
    pub fn add_revolved(&mut self, outline: &[OutlinePoint], sides: u32) {
        let mut length = 0.0;
        let mut distances_along = vec![0.0];
        for pair in outline.windows(2) {
            length += pair[0].position.distance(pair[1].position);
            distances_along.push(length);
        }
        let is_cap = outline.iter().all(|point| point.position.y == outline[0].position.y);

        self.add_grid(sides, outline.len() as u32 - 1, |column, row| {
            // The last column takes the angle of the first, so that the seam closes exactly.
            let angle = (column % sides) as f32 / sides as f32 * TAU - PI;
            let (sin, cos) = angle.sin_cos();
            let revolve = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);

            let point = outline[row as usize];
            let position = revolve(point.position);
            let normal = revolve(point.normal);
            let uv = if is_cap {
                Vec2::new(position.x, position.z * normal.y) + 0.5
            } else {
                Vec2::new(column as f32 / sides as f32, distances_along[row as usize] / length)
            };
            white_vertex(position, normal, uv)
        });
    }

    /// Adds a grid of quads, whose corners come from `vertex_at(column, row)`. As seen from outside, columns run to the
    /// right and rows run down.
    fn add_grid(&mut self, columns: u32, rows: u32, vertex_at: impl Fn(u32, u32) -> Vertex) {
        let first = self.vertices.len() as u32;
        for row in 0..=rows {
            for column in 0..=columns {
                self.vertices.push(vertex_at(column, row));
            }
        }

        let stride = columns + 1;
        for row in 0..rows {
            for column in 0..columns {
                let top_left = first + row * stride + column;
                let top_right = top_left + 1;
                let bottom_left = top_left + stride;
                let bottom_right = bottom_left + 1;
                self.add_triangle(top_left, bottom_left, bottom_right);
                self.add_triangle(top_left, bottom_right, top_right);
            }
        }
    }

    /// Adds a triangle, unless `c` coincides with another of its corners, as happens at a pole. `add_grid` passes `a`
    /// and `b` from different rows, so they need no check.
    fn add_triangle(&mut self, a: u32, b: u32, c: u32) {
        let position = |index: u32| self.vertices[index as usize].position;
        if position(a) != position(c) && position(b) != position(c) {
            self.indices.extend([a, b, c]);
        }
    }

    pub fn finish(self) -> Rc<Geometry> {
        let influences = Vec::new();
        Rc::new(Geometry::new(self.vertices, influences, self.indices))
    }
}
