//! The entities of one scene: their transforms, their hierarchy and their components.
//!
//! Each entity has a slot, which is its index into the columns of `World`. What every entity has is in plain vectors,
//! and optional components are in `Sparse` sets. The files of this module each add one group of methods to `World`.
//!
//! A destroyed entity keeps its slot until `World::recycle` runs at the end of the tick. Methods that take an `Entity`
//! accept a living entity, or a destroyed one that still has its slot. They do not check this: given an older handle,
//! they use whichever entity now holds the slot. So code that gets a handle from a script calls `World::is_alive`
//! first.

mod describe;
mod hierarchy;
mod index;
mod interpolation;
mod lifecycle;
mod memory;
mod motion;
mod pools;
mod pose;
mod rotation;
mod transform;

use std::rc::Rc;

use glam::{Quat, Vec3};
use hierarchy::Links;
use index::Index;
use interpolation::PreviousTransforms;
use motion::FrozenBody;
use pools::Pools;
pub use pools::{PoolId, PoolStats};
pub use pose::{Pose, euler_of, facing, orientation_of};
pub use rotation::normalized;

use crate::base::{Color, Entity, Name, Sparse, impl_state};
use crate::frame::{Camera, Emitter, Light, Material, Mesh};
use crate::scene::{Blueprint, Body, Collider, Tags};

/// The bits of `World::flags`. A free slot has none set.
mod flag {
    pub const ALIVE: u8 = 1 << 0;
    /// The entity was destroyed in this tick. Its name, tags and world position can still be read.
    pub const DESTROYED: u8 = 1 << 1;
    pub const HIDDEN: u8 = 1 << 2;
    /// The entity or a descendant has or had a collider, so physics must be told when it changes.
    pub const WATCHED: u8 = 1 << 3;
    /// The entity is listed in `World::moved`.
    pub const MOVED: u8 = 1 << 4;
    /// The entity spawned or teleported in this tick, so it is drawn without interpolation.
    pub const TELEPORTED: u8 = 1 << 5;
}

/// All the entities of one scene.
#[derive(Clone, Default)]
pub struct World {
    /// The count of scene loads, which is part of every handle that this world gives out.
    epoch: u32,

    // These columns have one item for each slot. Transforms are in the space of the entity's parent.
    /// The entity that holds each slot, or that held it last.
    handles: Vec<Entity>,
    flags: Vec<u8>,
    positions: Vec<Vec3>,
    /// Euler angles in degrees, kept as they were set so that a script reads back what it wrote.
    rotations: Vec<Vec3>,
    /// The same rotations as quaternions.
    orientations: Vec<Quat>,
    scales: Vec<Vec3>,
    colors: Vec<Color>,
    previous: PreviousTransforms,
    links: Vec<Links>,
    metadata: Vec<Metadata>,

    // These are the optional components, by slot. Colliders are private because physics must be told of each change.
    colliders: Sparse<Rc<Collider>>,
    pub bodies: Sparse<Body>,
    pub looks: Sparse<Look>,
    pub cameras: Sparse<Rc<Camera>>,
    pub lights: Sparse<Rc<Light>>,
    pub emitters: Sparse<Rc<Emitter>>,

    by_name: Index,
    by_tag: Index,
    pools: Pools,

    /// The slots that are ready for reuse. The last is used first.
    free_slots: Vec<u32>,
    /// The entities that were destroyed in this tick, and whose slots `recycle` will free.
    destroyed: Vec<Entity>,
    live_count: usize,
    /// The nominal size of what all the entities and pools hold. See `memory.rs`.
    data_bytes: u64,
    /// The serial number of the newest entity.
    last_serial: u64,
    /// The entities whose `flag::TELEPORTED` the next `begin_tick` clears.
    teleported: Vec<Entity>,

    // These record changes for physics. See `motion.rs`.
    /// The watched entities that have changed since the last `take_moved`.
    moved: Vec<Entity>,
    /// The world positions at which colliders appeared, or to which they teleported, until physics takes them.
    arrivals: Sparse<Vec3>,
    /// The colliders that have just been added. `finish_placing` records their positions in `arrivals`.
    placing: Sparse<()>,
    /// The bodies that an action has moved since physics last ran.
    steered: Vec<Entity>,
    /// What `with_steered_bodies_frozen` has to restore. It is empty between calls, and is kept for its capacity.
    frozen_bodies: Vec<FrozenBody>,
}

impl_state! {
    World {
        epoch, handles, flags, positions, rotations, orientations, scales, colors, previous, links, metadata, colliders,
        bodies, looks, cameras, lights, emitters, by_name, by_tag, pools, free_slots, destroyed, live_count, data_bytes,
        last_serial, teleported, moved, arrivals, placing, steered, frozen_bodies,
    }
}

/// The component that says what an entity draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub mesh: Option<Mesh>,
    pub material: Option<Rc<Material>>,
    /// The clip that loops until a script plays another.
    pub animation: Option<Name>,
}

impl_state!(Look { mesh, material, animation });

/// The data of an entity that is seldom read, and so shares one column. Change its name, tags or origin only
/// through `World::change_metadata`.
#[derive(Clone, Default)]
struct Metadata {
    /// The entity's number in the order of creation, from 1.
    serial: u64,
    name: Option<Name>,
    tags: Tags,
    pool: Option<PoolId>,
    /// The scene entry or prefab that the entity was made from.
    origin: Option<Rc<Blueprint>>,
    /// What its components and props count as in `World::data_bytes`.
    component_bytes: u64,
}

impl_state!(Metadata { serial, name, tags, pool, origin, component_bytes });

impl World {
    /// Makes an empty world, whose handles differ from those of a world with another `epoch`.
    pub fn new(epoch: u32) -> Self {
        Self { epoch, ..Self::default() }
    }

    /// Returns whether the entity exists and has not been destroyed. Any handle is safe to pass.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.owns_slot(entity) && self.has_flag(entity, flag::ALIVE)
    }

    /// Returns whether the entity is alive, or was destroyed and is not yet recycled. Any handle is safe to pass.
    pub fn is_present(&self, entity: Entity) -> bool {
        self.owns_slot(entity) && self.has_flag(entity, flag::ALIVE | flag::DESTROYED)
    }

    #[inline]
    fn owns_slot(&self, entity: Entity) -> bool {
        self.handles.get(entity.slot()) == Some(&entity)
    }

    /// Returns whether the entity has any of the `flag` bits in `mask`.
    #[inline]
    fn has_flag(&self, entity: Entity, mask: u8) -> bool {
        self.flags[entity.slot()] & mask != 0
    }

    /// Returns the entity in a slot, such as one that came from iterating over a component.
    #[inline]
    pub fn entity_at(&self, slot: usize) -> Entity {
        self.handles[slot]
    }

    /// Returns the living entity that has this `Entity::id`.
    pub fn with_id(&self, id: u64) -> Option<Entity> {
        let slot = Entity(id).slot();
        let entity = *self.handles.get(slot)?;
        if entity.id() == id && self.is_alive(entity) { Some(entity) } else { None }
    }

    /// Returns the number of living entities.
    pub fn count(&self) -> usize {
        self.live_count
    }

    /// Returns the number of slots, the free ones included.
    pub fn slot_count(&self) -> usize {
        self.handles.len()
    }

    /// Iterates over the living entities, in the order of their slots.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let slots = self.handles.iter().zip(&self.flags);
        slots.filter(|(_, flags)| *flags & flag::ALIVE != 0).map(|(entity, _)| *entity)
    }

    /// Returns the numbers in the position, rotation and scale columns, for checksums.
    pub fn transform_numbers(&self) -> [&[f32]; 3] {
        [
            bytemuck::cast_slice(&self.positions),
            bytemuck::cast_slice(&self.rotations),
            bytemuck::cast_slice(&self.scales),
        ]
    }

    /// Returns how many entities have ever been spawned, which is also the `serial` of the newest.
    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    /// Returns the entity's number in the order of creation. An older entity has a lower one.
    pub fn serial(&self, entity: Entity) -> u64 {
        self.metadata[entity.slot()].serial
    }

    pub fn name(&self, entity: Entity) -> Option<&Name> {
        self.metadata[entity.slot()].name.as_ref()
    }

    pub fn tags(&self, entity: Entity) -> &Tags {
        &self.metadata[entity.slot()].tags
    }

    /// Returns the scene entry or prefab that the entity was made from.
    pub fn origin(&self, entity: Entity) -> Option<&Rc<Blueprint>> {
        self.metadata[entity.slot()].origin.as_ref()
    }

    pub fn set_origin(&mut self, entity: Entity, origin: Option<Rc<Blueprint>>) {
        self.change_metadata(entity.slot(), |metadata| metadata.origin = origin);
    }

    #[inline]
    pub fn color(&self, entity: Entity) -> Color {
        self.colors[entity.slot()]
    }

    #[inline]
    pub fn set_color(&mut self, entity: Entity, color: Color) {
        self.colors[entity.slot()] = color;
    }

    /// Returns the entity's own `visible` field. It is drawn only if its ancestors are all visible too.
    #[inline]
    pub fn visible(&self, entity: Entity) -> bool {
        !self.has_flag(entity, flag::HIDDEN)
    }

    pub fn set_visible(&mut self, entity: Entity, visible: bool) {
        if visible {
            self.flags[entity.slot()] &= !flag::HIDDEN;
        } else {
            self.flags[entity.slot()] |= flag::HIDDEN;
        }
    }

    #[inline]
    pub fn collider(&self, entity: Entity) -> Option<&Rc<Collider>> {
        self.colliders.get(entity.slot())
    }

    pub fn colliders(&self) -> impl Iterator<Item = (Entity, &Collider)> {
        self.colliders.iter().map(|(slot, collider)| (self.handles[slot], collider.as_ref()))
    }

    /// Adds, replaces or removes the entity's collider, and records the change for physics.
    pub fn set_collider(&mut self, entity: Entity, collider: Option<Rc<Collider>>) {
        let slot = entity.slot();
        if collider.is_none() {
            self.placing.remove(slot);
            self.arrivals.remove(slot);
        } else if self.collider(entity).is_none() {
            self.placing.insert(slot, ());
            self.watch(entity);
        }
        self.colliders.set(slot, collider);
        self.mark_moved(slot);
    }
}
