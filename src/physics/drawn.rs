//! Colliders where the player sees them, between two ticks: picking with the pointer, and wireframes for the overlay.
//!
//! It reads only the world, and not the state of `Physics`, so it changes nothing in the game. `blend` is how far the
//! picture is through the last tick, from 0 to 1.

use std::f32::consts::{PI, TAU};

use glam::Vec3A;

use super::Hit;
use super::ray::{by_distance, cast_ray};
use super::volume::Volume;
use crate::base::{Color, Entity};
use crate::frame::{Line, Ray};
use crate::scene::{Collider, Shape};
use crate::world::World;

const STATIC_COLOR: Color = Color::hex(0x4ade80);
const BODY_COLOR: Color = Color::hex(0x38bdf8);
const TRIGGER_COLOR: Color = Color::hex(0xfacc15);
const LINES_PER_CIRCLE: f32 = 24.0;

/// A collider with its volume at the pose in which its entity is drawn.
struct DrawnCollider<'a> {
    entity: Entity,
    collider: &'a Collider,
    volume: Volume,
}

fn drawn_colliders(world: &World, blend: f32) -> impl Iterator<Item = DrawnCollider<'_>> {
    world.colliders().filter_map(move |(entity, collider)| {
        let volume = Volume::new(collider, &world.interpolated_pose(entity, blend))?;
        Some(DrawnCollider { entity, collider, volume })
    })
}

/// Returns the hit on every solid collider along a ray, as drawn at `blend`, nearest first. It tests every collider.
pub fn pick(world: &World, ray: Ray, blend: f32) -> Vec<Hit> {
    let mut hits: Vec<Hit> = drawn_colliders(world, blend)
        .filter(|drawn| !drawn.collider.trigger)
        .filter_map(|drawn| cast_ray(drawn.entity, &drawn.volume, ray, f32::MAX))
        .collect();
    hits.sort_unstable_by(by_distance);
    hits
}

/// Appends a wireframe of every collider, as drawn at `blend`, to `lines`. The colour tells the kind of collider.
pub fn draw_wireframes(world: &World, blend: f32, lines: &mut Vec<Line>) {
    for DrawnCollider { entity, collider, volume } in drawn_colliders(world, blend) {
        let color = if collider.trigger {
            TRIGGER_COLOR
        } else if world.bodies.get(entity.slot()).is_some() {
            BODY_COLOR
        } else {
            STATIC_COLOR
        };
        Wireframe { volume, color, lines }.draw();
    }
}

/// Draws one volume. Its methods take points in the volume's local space, and append lines in world space.
struct Wireframe<'a> {
    volume: Volume,
    color: Color,
    lines: &'a mut Vec<Line>,
}

impl Wireframe<'_> {
    fn draw(&mut self) {
        let radius = self.volume.half_size.x + self.volume.border_radius;
        let top = Vec3A::Y * self.volume.half_size.y;
        match self.volume.shape {
            Shape::Box => self.draw_box(),
            Shape::Sphere => {
                self.draw_circle(top, radius);
                self.draw_domes(top, radius);
            }
            Shape::Cylinder => self.draw_tube(top, radius),
            Shape::Capsule => {
                self.draw_tube(top, radius);
                self.draw_domes(top, radius);
            }
        }
    }

    /// Draws the four edges along each axis.
    fn draw_box(&mut self) {
        let x = Vec3A::X * self.volume.half_size;
        let y = Vec3A::Y * self.volume.half_size;
        let z = Vec3A::Z * self.volume.half_size;
        self.draw_parallel_edges(x, y, z);
        self.draw_parallel_edges(y, z, x);
        self.draw_parallel_edges(z, x, y);
    }

    /// Draws the four edges of a box that run along one of its half axes, given the other two as `u` and `v`.
    fn draw_parallel_edges(&mut self, along: Vec3A, u: Vec3A, v: Vec3A) {
        for middle in [u + v, u - v, v - u, -u - v] {
            self.draw_line(middle - along, middle + along);
        }
    }

    /// Draws circles around `top` and `-top`, and four lines between them.
    fn draw_tube(&mut self, top: Vec3A, radius: f32) {
        self.draw_circle(top, radius);
        self.draw_circle(-top, radius);

        let x = Vec3A::X * radius;
        let z = Vec3A::Z * radius;
        for side in [x, -x, z, -z] {
            self.draw_line(side - top, side + top);
        }
    }

    /// Draws a hemisphere above `top` and another below `-top`, each as two crossed arches.
    fn draw_domes(&mut self, top: Vec3A, radius: f32) {
        for sign in [1.0, -1.0] {
            let to_pole = Vec3A::Y * radius * sign;
            self.draw_arc(top * sign, Vec3A::X * radius, to_pole, PI);
            self.draw_arc(top * sign, Vec3A::Z * radius, to_pole, PI);
        }
    }

    /// Draws a circle around the y axis.
    fn draw_circle(&mut self, centre: Vec3A, radius: f32) {
        self.draw_arc(centre, Vec3A::X * radius, Vec3A::Z * radius, TAU);
    }

    /// Draws `angle` radians of a circle. `to_start` and `to_quarter` lead from its centre to the arc's first point,
    /// and to the point a quarter turn on.
    fn draw_arc(&mut self, centre: Vec3A, to_start: Vec3A, to_quarter: Vec3A, angle: f32) {
        let point_at = |index: u32| {
            let (sin, cos) = libm::sincosf(index as f32 * TAU / LINES_PER_CIRCLE);
            centre + to_start * cos + to_quarter * sin
        };
        let line_count = (angle / TAU * LINES_PER_CIRCLE).round() as u32;
        for index in 0..line_count {
            self.draw_line(point_at(index), point_at(index + 1));
        }
    }

    fn draw_line(&mut self, from: Vec3A, to: Vec3A) {
        let from = self.volume.centre + self.volume.rotate_to_world(from);
        let to = self.volume.centre + self.volume.rotate_to_world(to);
        self.lines.push(Line { from: from.into(), to: to.into(), color: self.color });
    }
}
