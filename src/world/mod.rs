//! Entities and their hierarchy, stored in columns by slot.
//!
//! Methods that take an `Entity` expect one that is alive, or was destroyed so recently that its slot is not yet
//! recycled. Callers at the edge check with `is_alive`.

mod describe;
mod hierarchy;
mod index;
mod lifecycle;
mod motion;
mod pools;
mod transform;

use std::rc::Rc;

use glam::{Quat, Vec3};
use hierarchy::Links;
use index::Index;
pub use pools::{PoolId, PoolStats};
pub use transform::{Pose, euler_of, facing, orientation_of};

use crate::base::{Color, Entity, Name, Sparse};
use crate::frame::{Camera, Emitter, Light, Material, Mesh};
use crate::scene::{Blueprint, Body, Collider, Tags};

mod flag {
    pub const ALIVE: u8 = 1;
    /// Destroyed, but its name, tags and world position still answer.
    pub const LINGERING: u8 = 2;
    pub const HIDDEN: u8 = 4;
    /// It or a descendant has or had a collider, so physics must hear when it moves.
    pub const WATCHED: u8 = 8;
    /// It is in `moved`.
    pub const MOVED: u8 = 16;
    /// It appeared or teleported in this tick, so it is drawn where it is, with no streak.
    pub const JUMPED: u8 = 32;
}

#[derive(Default)]
pub struct World {
    epoch: u32,
    /// The present or latest owner of each slot.
    handles: Vec<Entity>,
    flags: Vec<u8>,
    positions: Vec<Vec3>,
    /// Euler angles as they were written, beside the same rotation in `orientations`.
    rotations: Vec<Vec3>,
    orientations: Vec<Quat>,
    scales: Vec<Vec3>,
    colors: Vec<Color>,
    previous: transform::Previous,
    links: Vec<Links>,
    details: Vec<Details>,

    colliders: Sparse<Rc<Collider>>,
    pub bodies: Sparse<Body>,
    pub looks: Sparse<Look>,
    pub cameras: Sparse<Rc<Camera>>,
    pub lights: Sparse<Rc<Light>>,
    pub emitters: Sparse<Rc<Emitter>>,

    by_name: Index,
    by_tag: Index,
    pools: pools::Pools,
    free: Vec<u32>,
    lingering: Vec<Entity>,
    moved: Vec<Entity>,
    jumped: Vec<Entity>,
    /// Where colliders appeared or teleported to, until physics takes note.
    arrivals: Sparse<Vec3>,
    /// New colliders, whose arrival is not yet fixed.
    placing: Sparse<()>,
    /// Bodies that an action has moved since physics last ran.
    steered: Vec<Entity>,
    live: usize,
    spawned: u64,
}

/// What an entity draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub mesh: Option<Mesh>,
    pub material: Option<Rc<Material>>,
    /// The clip that loops until a script plays another.
    pub animation: Option<Name>,
}

/// What is seldom read.
#[derive(Default)]
struct Details {
    /// Its place in the order of creation.
    serial: u64,
    name: Option<Name>,
    tags: Tags,
    pool: Option<PoolId>,
    origin: Option<Rc<Blueprint>>,
}

impl World {
    /// An empty world whose handles differ from those of any other `epoch`.
    pub fn new(epoch: u32) -> Self {
        Self { epoch, ..Self::default() }
    }

    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.holds(entity, flag::ALIVE)
    }

    /// Alive, or destroyed and not yet recycled.
    pub fn is_present(&self, entity: Entity) -> bool {
        self.holds(entity, flag::ALIVE | flag::LINGERING)
    }

    #[inline]
    fn holds(&self, entity: Entity, flags: u8) -> bool {
        self.handles.get(entity.slot()) == Some(&entity) && self.flags[entity.slot()] & flags != 0
    }

    /// The owner of a slot that a `Sparse` column gave.
    #[inline]
    pub fn at(&self, slot: usize) -> Entity {
        self.handles[slot]
    }

    /// The living entity with this `Entity::id`.
    pub fn with_id(&self, id: u64) -> Option<Entity> {
        self.handles.get(Entity(id).slot()).copied().filter(|entity| entity.id() == id && self.is_alive(*entity))
    }

    /// How many are alive.
    pub fn count(&self) -> usize {
        self.live
    }

    /// One past the highest slot in use.
    pub fn slots(&self) -> usize {
        self.handles.len()
    }

    /// All that are alive, by slot.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.handles.iter().zip(&self.flags).filter(|(_, flags)| *flags & flag::ALIVE != 0).map(|(entity, _)| *entity)
    }

    /// The positions, rotations and scales of every slot, for checksums.
    pub fn columns(&self) -> [&[u8]; 3] {
        [&self.positions, &self.rotations, &self.scales].map(|column| bytemuck::cast_slice(column))
    }

    /// The `serial` of the newest entity.
    pub fn spawned(&self) -> u64 {
        self.spawned
    }

    /// Lower for an entity that was created earlier.
    pub fn serial(&self, entity: Entity) -> u64 {
        self.details[entity.slot()].serial
    }

    pub fn name(&self, entity: Entity) -> Option<&Name> {
        self.details[entity.slot()].name.as_ref()
    }

    pub fn tags(&self, entity: Entity) -> &Tags {
        &self.details[entity.slot()].tags
    }

    /// The scene entry or prefab that it was made from.
    pub fn origin(&self, entity: Entity) -> Option<&Rc<Blueprint>> {
        self.details[entity.slot()].origin.as_ref()
    }

    pub fn set_origin(&mut self, entity: Entity, origin: Option<Rc<Blueprint>>) {
        self.details[entity.slot()].origin = origin;
    }

    #[inline]
    pub fn color(&self, entity: Entity) -> Color {
        self.colors[entity.slot()]
    }

    #[inline]
    pub fn set_color(&mut self, entity: Entity, color: Color) {
        self.colors[entity.slot()] = color;
    }

    /// Its own setting: a hidden ancestor hides it too.
    #[inline]
    pub fn visible(&self, entity: Entity) -> bool {
        self.flags[entity.slot()] & flag::HIDDEN == 0
    }

    pub fn set_visible(&mut self, entity: Entity, visible: bool) {
        let flags = &mut self.flags[entity.slot()];
        *flags = if visible { *flags & !flag::HIDDEN } else { *flags | flag::HIDDEN };
    }

    #[inline]
    pub fn collider(&self, entity: Entity) -> Option<&Rc<Collider>> {
        self.colliders.get(entity.slot())
    }

    pub fn colliders(&self) -> impl Iterator<Item = (Entity, &Collider)> {
        self.colliders.iter().map(|(slot, collider)| (self.handles[slot], &**collider))
    }

    pub fn set_collider(&mut self, entity: Entity, collider: Option<Rc<Collider>>) {
        if collider.is_none() {
            self.placing.remove(entity.slot());
            self.arrivals.remove(entity.slot());
        } else if self.collider(entity).is_none() {
            self.placing.insert(entity.slot(), ());
            self.watch(entity);
        }
        self.colliders.set(entity.slot(), collider);
        self.touch(entity.slot());
    }

    /// Tells physics, if it cares, that a slot has changed.
    #[inline]
    fn touch(&mut self, slot: usize) {
        if self.flags[slot] & (flag::WATCHED | flag::MOVED) == flag::WATCHED {
            self.flags[slot] |= flag::MOVED;
            self.moved.push(self.handles[slot]);
        }
    }

    /// Appends, once each, the living entities whose transform, parent, collider, body or tags have changed since the
    /// last call, among those that have or had a collider on or below them. Their descendants moved too, but are not listed.
    pub fn take_moved(&mut self, into: &mut Vec<Entity>) {
        for entity in self.moved.drain(..) {
            let flags = &mut self.flags[entity.slot()];
            if self.handles[entity.slot()] == entity && *flags & flag::ALIVE != 0 {
                *flags &= !flag::MOVED;
                into.push(entity);
            }
        }
    }
}
