//! Light physics: bodies, sliding moves, triggers and queries. It reports what happened, and never calls a script.

mod body;
mod colliders;
mod drawn;
mod flight;
mod footing;
mod gap;
mod mover;
mod query;
mod ray;
mod step;
mod sweep;
mod sync;
mod tree;
mod triggers;
mod volume;

pub(crate) use colliders::{Colliders, Layer, Proxy};
pub use drawn::{outline, pick};
use footing::Contacts;
use glam::{Vec3, Vec3A};
pub use query::Filter;
pub(crate) use ray::cast;
use triggers::Triggers;
pub(crate) use volume::{Bounds, REACH, Volume};

use crate::base::{Diagnostic, Entity, Result, Sparse};
use crate::world::World;

#[derive(Default)]
pub struct Physics {
    colliders: Colliders,
    triggers: Triggers,
    /// By slot, for the bodies and the entities that slide, while they touch something.
    contacts: Sparse<Contacts>,
    /// The slots of those with no body that stand on something.
    riders: Sparse<()>,
    /// Contacts that have begun since the last step.
    collisions: Vec<Report>,
    /// This and `dt` are those of the last step.
    gravity: Vec3,
    dt: Option<f32>,
    is_overloaded: bool,
    /// This and `near` are scratch space.
    slots: Vec<u32>,
    near: Vec<u32>,
}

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

impl Report {
    /// The trigger or the mover, and then the solid.
    pub fn entities(&self) -> [Entity; 2] {
        match *self {
            Self::Enter { trigger, solid } | Self::Exit { trigger, solid } => [trigger, solid],
            Self::Collide { mover, solid, .. } => [mover, solid],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub entity: Entity,
    pub point: Vec3,
    pub normal: Vec3,
    pub distance: f32,
}

impl Physics {
    /// Moves the bodies by `dt` seconds and updates the triggers. Enters and exits are reported before collisions.
    pub fn step(&mut self, world: &mut World, gravity: Vec3, dt: f64, reports: &mut Vec<Report>) {
        world.finish_placing();
        self.colliders.sync(world);
        self.colliders.tests = 0;
        if std::mem::replace(&mut self.gravity, gravity) != gravity {
            (0..self.colliders.proxies.len()).for_each(|id| self.colliders.wake(id as u32));
        }
        let dt = (dt as f32).min(1e9);
        let has_time_passed = dt > 1e-20;
        if has_time_passed {
            self.dt = Some(dt);
            self.carry_riders(world);
            self.colliders.widen();
            self.move_bodies(world, dt);
        }
        // What hangs from a body has only now moved.
        if world.has_moved() || !has_time_passed {
            self.colliders.sync(world);
            self.colliders.widen();
        }
        self.triggers.update(world, &mut self.colliders, reports);
        self.is_overloaded = self.colliders.is_overloaded();
        self.colliders.end_step();
        let are_alive = |report: &Report| report.entities().iter().all(|&entity| world.is_alive(entity));
        reports.extend(self.collisions.drain(..).filter(are_alive));
    }

    /// Fails if the last step met a limit, and so left bodies unmoved or enters unreported.
    pub fn check_limits(&self) -> Result<()> {
        if !self.is_overloaded {
            return Ok(());
        }
        let problem =
            Diagnostic::new("the colliders that touch each other are past the limit of what physics can test");
        Err(problem.help("spread them out, or use fewer"))
    }

    /// Forgets a destroyed entity, and reports an exit for each overlap that it had.
    #[inline]
    pub fn remove(&mut self, entity: Entity, reports: &mut Vec<Report>) {
        self.contacts.remove(entity.slot());
        if let Some(id) = self.colliders.id_of(entity) {
            self.triggers.remove(&self.colliders, id, reports);
            self.colliders.vacate(id);
            self.colliders.release(id);
        }
    }

    /// Moves an entity by `delta` in the world, sliding along solids, and returns the first that blocked it.
    /// Contacts that begin are reported by the next `step`.
    pub fn slide(&mut self, world: &mut World, entity: Entity, delta: Vec3) -> Option<Hit> {
        world.finish_placing_of(entity);
        self.colliders.sync(world);
        let Some(id) = self.colliders.id_of(entity).filter(|&id| self.colliders[id].layer.is_some()) else {
            world.shift(entity, delta);
            return None;
        };
        if !self.colliders[id].is_solid() {
            let centre = self.colliders[id].volume.centre;
            self.colliders[id].pass(centre);
            world.shift(entity, delta);
            return None;
        }
        let scale = world.bodies.get(entity.slot()).map_or(1.0, |body| body.gravity_scale.signum());
        let up = Vec3A::from(self.gravity * -scale).normalize_or(Vec3A::Y);
        self.colliders.wake(id);
        let blocked = self.with_mover(world, id, |mover| mover.slide(delta.into(), up));
        if self.colliders[id].layer == Some(Layer::Static) {
            self.riders.insert(entity.slot(), ());
        }
        blocked
    }

    /// What a body, or an entity that slides, stands on.
    pub fn ground(&mut self, world: &mut World, entity: Entity) -> Option<Entity> {
        self.colliders.sync(world);
        let rider = Some(&self.colliders[self.colliders.id_of(entity)?]).filter(|rider| rider.is_solid())?;
        let ground = self.contacts.get(entity.slot())?.footing?.ground_of(rider, &self.colliders)?;
        (!rider.shuns(ground, world)).then_some(ground.entity)
    }

    /// The colliders as they are now, with the static solids ready to search.
    pub(crate) fn statics(&mut self, world: &mut World) -> &mut Colliders {
        self.colliders.sync(world);
        self.colliders.prepare(Layer::Static);
        &mut self.colliders
    }
}
