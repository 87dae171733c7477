//! Colliders as the player sees them, between two ticks. Nothing here changes the game.

use std::f32::consts::{PI, TAU};

use glam::Vec3A;

use super::volume::Volume;
use super::{Hit, ray};
use crate::base::{Color, Entity};
use crate::frame::{Line, Ray};
use crate::scene::{Collider, Shape};
use crate::world::World;

const SOLID: Color = Color::hex(0x4ade80);
const BODY: Color = Color::hex(0x38bdf8);
const TRIGGER: Color = Color::hex(0xfacc15);
const LINES_IN_CIRCLE: f32 = 24.0;

fn drawn(world: &World, blend: f32) -> impl Iterator<Item = (Entity, &Collider, Volume)> {
    world.colliders().filter_map(move |(entity, collider)| {
        Some((entity, collider, Volume::new(collider, &world.drawn_pose(entity, blend))?))
    })
}

/// Every solid collider along a ray, nearest first, as drawn at `blend` of the way through the last tick.
pub fn pick(world: &World, ray: Ray, blend: f32) -> Vec<Hit> {
    let solids = drawn(world, blend).filter(|(_, collider, _)| !collider.trigger);
    let mut hits: Vec<Hit> =
        solids.filter_map(|(entity, _, volume)| ray::cast(entity, &volume, ray, f32::MAX)).collect();
    hits.sort_unstable_by(ray::by_distance);
    hits
}

/// The edges of every collider, as drawn at `blend`.
pub fn outline(world: &World, blend: f32, into: &mut Vec<Line>) {
    for (entity, collider, volume) in drawn(world, blend) {
        let solid = if world.bodies.get(entity.slot()).is_some() { BODY } else { SOLID };
        let color = if collider.trigger { TRIGGER } else { solid };
        let place = |point: Vec3A| (volume.centre + volume.outward(point)).into();
        edges(&volume, &mut |from, to| into.push(Line { from: place(from), to: place(to), color }));
    }
}

fn edges(volume: &Volume, line: &mut impl FnMut(Vec3A, Vec3A)) {
    if volume.shape == Shape::Box {
        let [x, y, z] = Vec3A::AXES.map(|axis| axis * volume.half);
        for (along, a, b) in [(x, y, z), (y, z, x), (z, x, y)] {
            [a + b, a - b, b - a, -a - b].into_iter().for_each(|middle| line(middle - along, middle + along));
        }
        return;
    }
    let (radius, top) = (volume.half.x + volume.rounding, Vec3A::Y * volume.half.y);
    let (x, z) = (Vec3A::X * radius, Vec3A::Z * radius);
    arc(top, x, z, TAU, line);
    if volume.shape != Shape::Sphere {
        arc(-top, x, z, TAU, line);
        [x, -x, z, -z].into_iter().for_each(|side| line(side - top, side + top));
    }
    if volume.shape != Shape::Cylinder {
        for (side, end) in [(x, 1.0), (z, 1.0), (x, -1.0), (z, -1.0)] {
            arc(top * end, side, Vec3A::Y * radius * end, PI, line);
        }
    }
}

fn arc(centre: Vec3A, start: Vec3A, quarter: Vec3A, angle: f32, line: &mut impl FnMut(Vec3A, Vec3A)) {
    let point = |step: u32| {
        let (sin, cos) = (step as f32 * TAU / LINES_IN_CIRCLE).sin_cos();
        centre + start * cos + quarter * sin
    };
    (0..(angle / TAU * LINES_IN_CIRCLE).round() as u32).for_each(|step| line(point(step), point(step + 1)));
}
