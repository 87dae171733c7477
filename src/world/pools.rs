//! A pool keeps its blueprint and its accounts. Its entities take their storage from the world's free slots, every
//! column of which is overwritten on reuse, so a reused entity cannot differ from a fresh one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::World;
use super::index::Members;
use crate::base::{Diagnostic, Entity, Result, limits};
use crate::scene::Blueprint;

pub type PoolId = u32;

/// Pools that are open at once.
const POOLS: usize = limits::ENTITIES / 10;

#[derive(Default)]
pub(super) struct Pools {
    open: FxHashMap<PoolId, Pool>,
    last_id: PoolId,
}

struct Pool {
    blueprint: Rc<Blueprint>,
    members: Members,
    created: usize,
    max: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolStats {
    pub live: usize,
    pub free: usize,
    pub created: usize,
}

impl World {
    pub fn open_pool(&mut self, blueprint: Rc<Blueprint>, prewarm: usize, max: Option<usize>) -> Result<PoolId> {
        if self.pools.open.len() >= POOLS {
            let problem = Diagnostic::new(format!("this is past the limit of {POOLS} pools"));
            return Err(problem.help("make each pool once, in `init`"));
        }
        let max = max.unwrap_or(usize::MAX);
        let created = prewarm.min(max);
        let slots = created.saturating_mul(blueprint.descendants + 1);
        let reserved: usize =
            if created == 0 { 0 } else { self.pools.open.values().map(|pool| pool.created - pool.members.len()).sum() };
        self.check_room(slots.saturating_add(reserved))?;
        let added: Vec<u32> = (self.free.len()..slots + reserved).map(|_| self.add_slot() as u32).collect();
        self.free.extend(added.iter().rev());
        let mut members = Members::default();
        members.reserve(created);
        self.pools.last_id += 1;
        self.pools.open.insert(self.pools.last_id, Pool { blueprint, members, created, max });
        Ok(self.pools.last_id)
    }

    /// Its entities live on, as ordinary ones.
    pub fn close_pool(&mut self, pool: PoolId) {
        self.pools.open.remove(&pool);
    }

    /// What the pool's next entity is made from. None if the pool is at its `max`.
    pub fn pool_blueprint(&self, pool: PoolId) -> Option<&Rc<Blueprint>> {
        self.pools.open.get(&pool).filter(|pool| pool.members.len() < pool.max).map(|pool| &pool.blueprint)
    }

    pub fn pool_blueprints(&self) -> impl Iterator<Item = &Rc<Blueprint>> {
        self.pools.open.values().map(|pool| &pool.blueprint)
    }

    /// Gives each pool the blueprint that `newer` finds for its present one.
    pub fn update_pools(&mut self, mut newer: impl FnMut(&Rc<Blueprint>) -> Rc<Blueprint>) {
        self.pools.open.values_mut().for_each(|pool| pool.blueprint = newer(&pool.blueprint));
    }

    pub fn join_pool(&mut self, id: PoolId, entity: Entity) {
        let (Some(pool), details) = (self.pools.open.get_mut(&id), &mut self.details[entity.slot()]) else { return };
        details.pool = Some(id);
        pool.members.insert(details.serial, entity);
        pool.created = pool.created.max(pool.members.len());
    }

    #[inline]
    pub(super) fn leave_pool(&mut self, entity: Entity) {
        let details = &self.details[entity.slot()];
        if let Some(pool) = details.pool.and_then(|id| self.pools.open.get_mut(&id)) {
            pool.members.remove(details.serial);
        }
    }

    pub fn pool_of(&self, entity: Entity) -> Option<PoolId> {
        self.details[entity.slot()].pool
    }

    /// In the order of creation.
    pub fn pool_members(&self, pool: PoolId) -> impl Iterator<Item = Entity> {
        self.pools.open.get(&pool).into_iter().flat_map(|pool| pool.members.iter())
    }

    pub fn pool_stats(&self, pool: PoolId) -> PoolStats {
        let stats = |pool: &Pool| PoolStats {
            live: pool.members.len(),
            free: pool.created - pool.members.len(),
            created: pool.created,
        };
        self.pools.open.get(&pool).map(stats).unwrap_or_default()
    }
}
