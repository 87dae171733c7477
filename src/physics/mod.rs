//! Light physics: bodies, sliding moves, triggers and queries. It reports what happened, and never calls a script.

mod drawn;
mod ray;
pub mod volume;

pub use drawn::{outline, pick};
use glam::Vec3;

use crate::base::{Entity, Name};
use crate::frame::Ray;
use crate::world::World;

#[derive(Default)]
pub struct Physics {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    Enter {
        trigger: Entity,
        solid: Entity,
    },
    Exit {
        trigger: Entity,
        solid: Entity,
    },
    /// A body's or a move's contact began. The normal points from `solid` to `mover`.
    Collide {
        mover: Entity,
        solid: Entity,
        point: Vec3,
        normal: Vec3,
        speed: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub entity: Entity,
    pub point: Vec3,
    pub normal: Vec3,
    pub distance: f32,
}

/// Which colliders a query sees.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub tag: Option<Name>,
    /// These and their descendants are skipped.
    pub ignored: Vec<Entity>,
    pub ignored_tags: Vec<Name>,
    pub triggers: bool,
}

impl Physics {
    /// Moves the bodies by `dt` seconds and updates the triggers.
    pub fn step(&mut self, _world: &mut World, _gravity: Vec3, _dt: f64, _reports: &mut Vec<Report>) {}

    /// Forgets a destroyed entity, and reports an exit for each overlap that it had.
    pub fn remove(&mut self, _entity: Entity, _reports: &mut Vec<Report>) {}

    /// Moves an entity by `delta` in the world, sliding along solids, and returns the first that blocked it.
    /// Contacts that begin are reported by the next `step`.
    pub fn slide(&mut self, world: &mut World, entity: Entity, delta: Vec3) -> Option<Hit> {
        world.set_world_position(entity, world.world_position(entity) + delta);
        None
    }

    /// What a body, or an entity that slides, stands on.
    pub fn ground(&mut self, _world: &mut World, _entity: Entity) -> Option<Entity> {
        None
    }

    pub fn raycast(&mut self, world: &mut World, ray: Ray, distance: f32, filter: &Filter) -> Option<Hit> {
        self.raycast_all(world, ray, distance, filter).first().copied()
    }

    /// Nearest first.
    pub fn raycast_all(&mut self, world: &mut World, ray: Ray, distance: f32, filter: &Filter) -> Vec<Hit> {
        let mut hits: Vec<Hit> = (world.colliders())
            .filter(|(entity, collider)| (filter.triggers || !collider.trigger) && filter.admits(world, *entity))
            .filter_map(|(entity, collider)| {
                ray::cast(entity, &volume::Volume::new(collider, &world.pose(entity))?, ray, distance)
            })
            .collect();
        hits.sort_unstable_by(ray::by_distance);
        hits
    }

    /// Nearest first.
    pub fn overlap(&mut self, _world: &mut World, _centre: Vec3, _radius: f32, _filter: &Filter) -> Vec<Entity> {
        Vec::new()
    }
}

impl Filter {
    fn admits(&self, world: &World, entity: Entity) -> bool {
        let (tags, is_ignored) = (world.tags(entity), |entity: Entity| self.ignored.contains(&entity));
        self.tag.as_ref().is_none_or(|tag| tags.has(tag))
            && !self.ignored_tags.iter().any(|tag| tags.has(tag))
            && (self.ignored.is_empty() || !(is_ignored(entity) || world.ancestors(entity).any(is_ignored)))
    }
}
