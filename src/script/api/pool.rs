use std::rc::Rc;

use super::{Entry, describe, private};
use crate::base::{Diagnostic, Result};
use crate::data::record;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::world::{PoolId, PoolStats};

pub const ENTRIES: &[Entry] = describe! {
    /// A pool of entities made from a prefab or from fields. When its script ends, so do its entities.
    "pool.new": "(prefab_or_fields: string | Fields, options: PoolOptions?) -> Pool" = new => "(prefab_or_fields: unknown, options: unknown) -> PoolId", r#"local bullets = pool.new("crate", { prewarm = 20, max = 100 })"#;
    /// An entity that cannot be told from a fresh one, with a new `self`. Nil if the pool is at its `max`.
    "Pool.get": "(fields: Fields?) -> Entity?" = get => "(pool: PoolId, fields: unknown) -> (Entity?, MustSettle?)", "local crate = crates:get({ position = vec(0, 8, 0) })";
    /// Takes an entity back, as `destroy` does. Its handle is dead from then on.
    "Pool.release": "(entity: Entity) -> ()" = release => "(pool: PoolId, entity: Entity) -> MustSettle", "crates:release(assert(crates:get()))";
    /// Takes back all of its entities.
    "Pool.release_all": "() -> ()" = members => "(pool: PoolId) -> { Entity }", "crates:release_all()";
    /// How many are out, how many are ready for reuse, and how many it has had to create.
    "Pool.stats": "() -> PoolStats" = stats => "(pool: PoolId) -> PoolStats", "local out = crates:stats().live";
};

pub const PRIVATE: &[Entry] = private! {
    /// Frees a pool whose entities have all been released.
    "close_pool": "(pool: PoolId) -> ()" = close_pool;
};

record! {
    /// A pool's sizes.
    pub struct PoolOptions("a pool's options") {
        /// How many to make room for at once.
        prewarm: u32 = 0,
        /// The most that may be out at one time.
        max: Option<u32> = None,
    }
}

fn new(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let blueprint = match stack.argument(1) {
        Item::Text(_) => host.prefab(stack, 1)?,
        Item::Table => host.with_data(stack, 1, |host, fields| match fields.get("parent") {
            Some(_) => Err(Diagnostic::new("a pool has no `parent`").help("give it to each `get`")),
            None => Ok(Rc::new(host.stage.library.blueprint(None, fields)?)),
        })?,
        _ => return Err(stack.wrong(1, "a prefab's name or a table of fields")),
    };
    let PoolOptions { prewarm, max } = host.read_options(stack, 2, Some("max"))?;
    stack.give(host.stage.world.open_pool(blueprint, prewarm as usize, max.map(|max| max as usize))?)
}

fn id(stack: &Stack) -> Result<PoolId> {
    Ok(stack.number(1)? as PoolId)
}

fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let pool = id(stack)?;
    if pool == 0 {
        return Err(Diagnostic::new("this pool has ended, with the script or scene that made it")
            .help("make it in a script that lasts"));
    }
    let Some(blueprint) = host.stage.world.pool_blueprint(pool).cloned() else { return stack.give(Item::Nil) };
    let entity = host.give_spawned(stack, Some(&blueprint), 2)?;
    host.stage.world.join_pool(pool, entity);
    Ok(())
}

fn release(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.handle(2)?, &host.stage.world);
    if world.is_alive(entity) && world.pool_of(entity) != Some(id(stack)?) {
        return Err(Diagnostic::new("this entity is not from this pool")
            .help("`entity:destroy()` works for any entity, pooled or not"));
    }
    host.stage.destroy(entity);
    stack.give(host.is_unsettled())
}

fn members(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (pool, world) = (id(stack)?, &host.stage.world);
    stack.give_list(world.pool_stats(pool).live, world.pool_members(pool))
}

fn stats(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let PoolStats { live, free, created } = host.stage.world.pool_stats(id(stack)?);
    stack.push_record(&[(c"live", live.into()), (c"free", free.into()), (c"created", created.into())]);
    Ok(())
}

fn close_pool(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.world.close_pool(id(stack)?);
    Ok(())
}
