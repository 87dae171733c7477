//! Light physics: falling bodies, sliding moves, triggers and spatial queries.
//!
//! It reports what happened, and never calls a script. Nothing tumbles, and bodies pass through each other: only
//! *static solids*, which are colliders with neither a body nor `trigger`, stop anything. Lengths are in metres, times
//! in seconds and vectors in world space, unless a comment says otherwise. `docs/physics.md` gives the rules for users.
//!
//! | Job | Files |
//! |---|---|
//! | geometry of one volume or a pair | `bounds`, `volume`, `numeric`, `separation`, `gjk`, `sweep`, `ray` |
//! | a record of each collider | `proxy`, `colliders`, `sync`, `tree`, `edit_log` |
//! | moving one solid among the static ones | `mover`, `planes`, `depenetration`, `ground`, `body`, `motion` |
//! | moving everything in a step | `step`, `free_flight` |
//! | triggers | `triggers`, `overlap_graph` |
//! | questions | `query`, `drawn` |

mod body;
mod bounds;
mod colliders;
mod depenetration;
mod drawn;
mod edit_log;
mod free_flight;
mod gjk;
mod ground;
mod motion;
mod mover;
mod numeric;
mod overlap_graph;
mod planes;
mod proxy;
mod query;
mod ray;
mod separation;
mod step;
mod sweep;
mod sync;
mod tree;
mod triggers;
mod volume;

pub(crate) use bounds::Bounds;
pub(crate) use colliders::Colliders;
pub use drawn::{draw_wireframes, pick};
use glam::{Vec3, Vec3A};
use mover::Contacts;
pub(crate) use proxy::{Layer, Proxy, ProxyId};
pub use query::Filter;
pub(crate) use ray::cast_ray;
use triggers::Triggers;
pub(crate) use volume::{Volume, WORLD_LIMIT};

use crate::base::{Bounded, Diagnostic, Entity, Result, Sparse, impl_state, impl_state_by_copy};
use crate::world::World;

/// A step no longer than this, in seconds, moves no body. It only updates the triggers.
const MIN_DT: f32 = 1e-20;
/// A longer step than this, in seconds, is cut short, so that its square stays finite.
const MAX_DT: f32 = 1e9;

/// The physics of one scene. Call [`Self::step`] once a tick, and [`Self::remove`] for each destroyed entity.
#[derive(Clone, Default)]
pub struct Physics {
    colliders: Colliders,
    triggers: Triggers,
    /// The contacts of each body or sliding entity that has any, by its slot in the world. A *sliding entity* is one
    /// that a script moves with [`Self::move_and_slide`].
    contacts: Sparse<Contacts>,
    /// The slots of the sliding entities that have no body. Each step carries them along if their ground has moved.
    riders: Sparse<()>,
    /// The contacts that have begun since the last step, for the next one to report.
    collisions: Vec<Report>,
    /// The gravity of the last step, in metres a second squared.
    gravity: Vec3,
    /// The length of the last step in which time passed.
    dt: Option<f32>,
    /// Whether the last step passed a limit.
    is_overloaded: bool,
    /// Scratch space: the slots of the entities that a step has yet to move.
    slots_to_move: Vec<u32>,
    /// Scratch space that is lent to each `Mover`.
    nearby: Vec<ProxyId>,
}

impl_state! {
    Physics {
        colliders, triggers, contacts, riders, collisions, gravity, dt, is_overloaded, slots_to_move, nearby,
    }
}

/// Something that happened in a step, for the runtime to tell scripts about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    /// A solid began to overlap a trigger.
    Enter { trigger: Entity, solid: Entity },
    /// A solid ceased to overlap a trigger. Exactly one follows each `Enter`.
    Exit { trigger: Entity, solid: Entity },
    /// A body or a sliding entity began to touch a static solid.
    Collide {
        mover: Entity,
        solid: Entity,
        point: Vec3,
        /// The unit normal, pointing from `solid` to `mover`.
        normal: Vec3,
        /// How fast they closed along the normal, in metres a second.
        speed: f32,
    },
}

impl_state_by_copy!(Report);

impl Report {
    /// Returns the trigger or the mover, and then the solid.
    pub fn entities(&self) -> [Entity; 2] {
        match *self {
            Self::Enter { trigger, solid } | Self::Exit { trigger, solid } => [trigger, solid],
            Self::Collide { mover, solid, .. } => [mover, solid],
        }
    }
}

/// Where a ray or a sliding entity hit a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The entity that was hit.
    pub entity: Entity,
    pub point: Vec3,
    /// The unit normal of the surface that was hit.
    pub normal: Vec3,
    /// How far the ray or the sliding entity was from its start.
    pub distance: f32,
}

impl Physics {
    /// Moves the bodies by `dt` seconds and updates the triggers. Enters and exits are reported before collisions.
    pub fn step(&mut self, world: &mut World, gravity: Vec3, dt: f64, reports: &mut Vec<Report>) {
        world.finish_placing();
        self.colliders.sync(world);
        self.colliders.test_count = 0;
        if self.gravity != gravity {
            self.colliders.wake_all();
        }
        self.gravity = gravity;

        let dt = (dt as f32).at_most(MAX_DT);
        let has_time_passed = dt > MIN_DT;
        if has_time_passed {
            self.dt = Some(dt);
            self.carry_riders(world);
            self.colliders.widen_bounds_to_paths();
            self.move_bodies(world, dt);
        }

        // Triggers are tested against the whole path of each collider. The children of bodies have just moved with
        // their parents, so their paths need another sync. A paused step has not widened any bounds yet.
        if world.has_moved() || !has_time_passed {
            self.colliders.sync(world);
            self.colliders.widen_bounds_to_paths();
        }
        self.triggers.update(world, &mut self.colliders, reports);

        self.is_overloaded = self.colliders.is_overloaded();
        self.colliders.end_step();
        for collision in self.collisions.drain(..) {
            if collision.entities().iter().all(|&entity| world.is_alive(entity)) {
                reports.push(collision);
            }
        }
    }

    /// Fails if the last step passed a limit, and so left bodies unmoved or enters unreported.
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
            self.colliders.deactivate(id);
            self.colliders.release(id);
        }
    }

    /// Moves an entity by `delta`, sliding along static solids. Returns the first wall or ceiling that blocked it, or
    /// the ground if only that did. Contacts that begin are reported by the next step.
    ///
    /// This is `entity:move` in scripts. An entity with no solid collider moves freely.
    pub fn move_and_slide(&mut self, world: &mut World, entity: Entity, delta: Vec3) -> Option<Hit> {
        world.finish_placing_of(entity);
        self.colliders.sync(world);

        let Some(id) = self.colliders.active_id_of(entity) else {
            world.translate_in_world(entity, delta);
            return None;
        };
        // Nothing stops a trigger, but its path is recorded, so that it notices the solids that it passes over.
        if self.colliders[id].is_trigger() {
            let trigger = &mut self.colliders[id];
            trigger.add_waypoint(trigger.volume.centre);
            world.translate_in_world(entity, delta);
            return None;
        }

        // A body with a negative gravity scale stands on ceilings.
        let gravity_sign = match world.bodies.get(entity.slot()) {
            Some(body) => body.gravity_scale.signum(),
            None => 1.0,
        };
        let up = Vec3A::from(self.gravity * -gravity_sign).normalize_or(Vec3A::Y);

        self.colliders.wake(id);
        let hit = self.with_mover(world, id, |mover| mover.move_and_slide(delta.into(), up));
        if self.colliders[id].is_static() {
            self.riders.insert(entity.slot(), ());
        }
        hit
    }

    /// Returns the static solid that a body or a sliding entity stands on.
    pub fn ground(&mut self, world: &mut World, entity: Entity) -> Option<Entity> {
        self.colliders.sync(world);
        let rider = &self.colliders[self.colliders.id_of(entity)?];
        if !rider.is_solid() {
            return None;
        }

        let contact = self.contacts.get(entity.slot())?.ground?;
        let ground = contact.valid_ground(rider, &self.colliders, world)?;
        Some(ground.entity)
    }

    /// Returns the colliders, synced with the world and with the tree of static solids ready to search.
    pub(crate) fn prepare_static_solids(&mut self, world: &mut World) -> &mut Colliders {
        self.colliders.sync(world);
        self.colliders.update_tree(Layer::Static);
        &mut self.colliders
    }
}
