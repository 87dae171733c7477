//! Entity pools, for what a game spawns and destroys often, such as bullets.
//!
//! A pool stores no spare entities: it has only a blueprint, a list of its living members and some counts. Members
//! take the world's free slots like any other entity. Every column of a slot is overwritten on reuse, so a pooled
//! entity cannot differ from a fresh one.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::World;
use super::index::EntityList;
use crate::base::{Diagnostic, Entity, Result, impl_state, limits};
use crate::scene::Blueprint;

/// Identifies a pool within its world. Ids are not reused.
pub type PoolId = u32;

/// The most pools that may be open at once.
const MAX_POOLS: usize = limits::ENTITIES / 10;
/// The nominal size of the room that a pool keeps for one member, in bytes.
const MEMBER_BYTES: u64 = 64;

/// All the pools of a world.
#[derive(Clone, Default)]
pub(super) struct Pools {
    open: BTreeMap<PoolId, Pool>,
    last_id: PoolId,
}

impl_state!(Pools { open, last_id });

#[derive(Clone)]
struct Pool {
    blueprint: Rc<Blueprint>,
    members: EntityList,
    /// The pool's size as scripts see it. It starts as the `prewarm` of `World::open_pool`, and grows to the most
    /// members that the pool has had at once.
    capacity: usize,
    /// The most members that it may have at once.
    max_members: usize,
}

impl_state!(Pool { blueprint, members, capacity, max_members });

impl Pool {
    /// Returns what it counts as in `World::data_bytes`.
    fn data_bytes(&self) -> u64 {
        self.blueprint.script_bytes + MEMBER_BYTES * self.capacity as u64
    }

    fn free_count(&self) -> usize {
        self.capacity - self.members.len()
    }
}

/// The counts that a pool reports to scripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolStats {
    /// The number of living members.
    pub live: usize,
    /// How many more members fit before `created` grows.
    pub free: usize,
    /// The number prewarmed, or the most members that the pool has had at once if that is more.
    pub created: usize,
}

impl World {
    /// Makes a pool that has at most `max` members at once. Slots for `prewarm` members are allocated at once, so that
    /// spawning those later does not grow the columns.
    pub fn open_pool(&mut self, blueprint: Rc<Blueprint>, prewarm: usize, max: Option<usize>) -> Result<PoolId> {
        if self.pools.open.len() >= MAX_POOLS {
            let problem = Diagnostic::new(format!("this is past the limit of {MAX_POOLS} pools"));
            return Err(problem.help("make each pool once, in `init`"));
        }

        let max_members = max.unwrap_or(usize::MAX);
        let capacity = prewarm.min(max_members);
        let mut slots_needed = capacity.saturating_mul(blueprint.descendants + 1);
        if capacity > 0 {
            // Some of the free slots were allocated for other pools, so this pool needs its own on top of those.
            let reserved_by_others: usize = self.pools.open.values().map(Pool::free_count).sum();
            slots_needed = slots_needed.saturating_add(reserved_by_others);
        }
        self.check_entity_limit(slots_needed)?;
        self.check_data_limit()?;
        self.ensure_free_slots(slots_needed);

        let mut members = EntityList::default();
        members.reserve(capacity);
        self.pools.last_id += 1;
        let id = self.pools.last_id;
        let pool = Pool { blueprint, members, capacity, max_members };
        self.data_bytes += pool.data_bytes();
        self.pools.open.insert(id, pool);
        Ok(id)
    }

    /// Adds slots until at least `count` are free.
    fn ensure_free_slots(&mut self, count: usize) {
        let first_added = self.free_slots.len();
        while self.free_slots.len() < count {
            let slot = self.add_slot();
            self.free_slots.push(slot as u32);
        }
        // The list is used from its end, so this makes the lowest of the new slots the first to be used.
        self.free_slots[first_added..].reverse();
    }

    /// Makes an empty pool like one of another world.
    pub fn copy_pool(&mut self, other: &Self, id: PoolId) -> Result<PoolId> {
        let Some(pool) = other.pools.open.get(&id) else { return Ok(0) };
        self.open_pool(pool.blueprint.clone(), pool.capacity, Some(pool.max_members))
    }

    /// Gives a pool the blueprint and the limit of a pool of another world.
    pub fn make_pool_like(&mut self, id: PoolId, other: &Self, other_id: PoolId) {
        let (Some(pool), Some(model)) = (self.pools.open.get_mut(&id), other.pools.open.get(&other_id)) else { return };
        self.data_bytes -= pool.data_bytes();
        pool.blueprint = model.blueprint.clone();
        pool.max_members = model.max_members;
        self.data_bytes += pool.data_bytes();
    }

    /// Removes a pool. Its members live on as ordinary entities.
    pub fn close_pool(&mut self, id: PoolId) {
        if let Some(pool) = self.pools.open.remove(&id) {
            self.data_bytes -= pool.data_bytes();
        }
    }

    /// Returns the blueprint for the pool's next member, or `None` if the pool is full or closed.
    pub fn pool_blueprint(&self, id: PoolId) -> Option<&Rc<Blueprint>> {
        let pool = self.pools.open.get(&id)?;
        let has_room = pool.members.len() < pool.max_members;
        if has_room { Some(&pool.blueprint) } else { None }
    }

    /// Replaces each pool's blueprint with what `updated` returns for it, as is needed after a prefab is edited.
    pub fn update_pools(&mut self, mut updated: impl FnMut(&Rc<Blueprint>) -> Rc<Blueprint>) {
        for pool in self.pools.open.values_mut() {
            self.data_bytes -= pool.data_bytes();
            pool.blueprint = updated(&pool.blueprint);
            self.data_bytes += pool.data_bytes();
        }
    }

    /// Makes a newly spawned entity a member of a pool. Does nothing if the pool is closed.
    pub fn join_pool(&mut self, id: PoolId, entity: Entity) {
        let Some(pool) = self.pools.open.get_mut(&id) else { return };
        let metadata = &mut self.metadata[entity.slot()];
        metadata.pool = Some(id);
        pool.members.insert(metadata.serial, entity);
        if pool.members.len() > pool.capacity {
            pool.capacity += 1;
            self.data_bytes += MEMBER_BYTES;
        }
    }

    /// Removes an entity from the members of its pool, if it has one.
    #[inline]
    pub(super) fn leave_pool(&mut self, entity: Entity) {
        let metadata = &self.metadata[entity.slot()];
        if let Some(id) = metadata.pool
            && let Some(pool) = self.pools.open.get_mut(&id)
        {
            pool.members.remove(metadata.serial);
        }
    }

    /// Returns the pool that the entity joined, even if that has since been closed.
    pub fn pool_of(&self, entity: Entity) -> Option<PoolId> {
        self.metadata[entity.slot()].pool
    }

    /// Iterates over a pool's living members, oldest first.
    pub fn pool_members(&self, id: PoolId) -> impl Iterator<Item = Entity> {
        self.pools.open.get(&id).into_iter().flat_map(|pool| pool.members.iter())
    }

    /// Returns a pool's counts, which are all 0 if it is closed.
    pub fn pool_stats(&self, id: PoolId) -> PoolStats {
        match self.pools.open.get(&id) {
            Some(pool) => PoolStats { live: pool.members.len(), free: pool.free_count(), created: pool.capacity },
            None => PoolStats::default(),
        }
    }
}
