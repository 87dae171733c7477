//! Physics and paths, driven as the runtime drives them.

mod allocation;
mod bodies;
mod one_way;
mod paths;
mod properties;
mod queries;
mod slides;
mod triggers;

use coracle::base::{Entity, Source, TICK};
use coracle::data::{parse, read_as};
use coracle::physics::{Hit, Physics, Report};
use coracle::scene::Blueprint;
use coracle::world::World;
use glam::Vec3;

const G: f32 = 9.81;

struct Stage {
    world: World,
    physics: Physics,
    gravity: Vec3,
    reports: Vec<Report>,
}

/// From the RON fields of an entity.
fn blueprint(fields: &str) -> Blueprint {
    let node = parse(&Source::new("test.ron", format!("({fields})"))).unwrap();
    Blueprint { fields: read_as(&node).unwrap(), ..Blueprint::default() }
}

#[track_caller]
fn assert_near(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, tolerance), "{actual} is not within {tolerance} of {expected}");
}

impl Stage {
    fn new() -> Self {
        Self { world: World::new(1), physics: Physics::default(), gravity: Vec3::NEG_Y * G, reports: Vec::new() }
    }

    /// With a floor whose top is at zero.
    fn floored() -> (Self, Entity) {
        let mut stage = Self::new();
        let floor = stage.block([0.0, -0.5, 0.0], [200.0, 1.0, 200.0]);
        (stage, floor)
    }

    fn spawn(&mut self, fields: &str) -> Entity {
        self.spawn_under(None, fields)
    }

    fn spawn_under(&mut self, parent: Option<Entity>, fields: &str) -> Entity {
        self.world.spawn(&blueprint(fields), parent, &mut |_, _| {}).unwrap()
    }

    fn block(&mut self, position: [f32; 3], size: [f32; 3]) -> Entity {
        self.spawn(&format!("position: {position:?}, scale: {size:?}, collider: ()"))
    }

    fn destroy(&mut self, root: Entity) {
        let mut destroyed = Vec::new();
        self.world.destroy(root, &mut destroyed);
        destroyed.into_iter().for_each(|entity| self.physics.remove(entity, &mut self.reports));
    }

    fn teleport(&mut self, entity: Entity, position: impl Into<Vec3>) {
        self.world.set_position(entity, position.into());
        self.world.mark_teleported(entity);
    }

    fn nudge(&mut self, entity: Entity, delta: impl Into<Vec3>) {
        self.world.set_position(entity, self.world.position(entity) + delta.into());
    }

    fn slide(&mut self, entity: Entity, delta: impl Into<Vec3>) -> Option<Hit> {
        self.physics.move_and_slide(&mut self.world, entity, delta.into())
    }

    fn tick(&mut self, update: impl FnOnce(&mut Self)) {
        self.world.begin_tick();
        update(self);
        self.physics.step(&mut self.world, self.gravity, TICK, &mut self.reports);
        self.world.recycle();
    }

    fn ticks(&mut self, count: usize, mut update: impl FnMut(&mut Self)) {
        (0..count).for_each(|_| self.tick(&mut update));
    }

    fn run(&mut self, ticks: usize) {
        self.ticks(ticks, |_| {});
    }

    fn at(&self, entity: Entity) -> Vec3 {
        self.world.world_position(entity)
    }

    fn velocity(&mut self, entity: Entity) -> &mut Vec3 {
        &mut self.world.bodies.get_mut(entity.slot()).unwrap().velocity
    }

    fn ground(&mut self, entity: Entity) -> Option<Entity> {
        self.physics.ground(&mut self.world, entity)
    }

    fn take(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }
}

/// The fields of each shape, one unit wide, and how far its centre is above its base.
const SHAPES: [(&str, f32); 5] = [
    ("collider: ()", 0.5),
    ("collider: (), rotation: (0, 30, 0)", 0.5),
    (r#"collider: (shape: "sphere")"#, 0.5),
    (r#"collider: (shape: "capsule", height: 1), scale: (1, 2, 1)"#, 1.0),
    (r#"collider: (shape: "cylinder")"#, 0.5),
];
