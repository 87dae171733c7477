//! `pool`, which reuses entities.
//!
//! The kernel makes the `Pool` objects that scripts hold. It calls these natives with the pool's id as argument 1.
//! A result of the type `MustSettle` is true if callbacks such as `init` are due, which the kernel must then call.

use std::rc::Rc;

use super::data::LimitOption;
use super::{Entry, describe, private};
use crate::base::{Diagnostic, Result};
use crate::data::{Node, record};
use crate::scene::Blueprint;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::world::{PoolId, PoolStats};

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
pub const ENTRIES: &[Entry] = describe! {
    /// A pool of entities made from a prefab or from fields. When its script ends, so do its entities.
    "pool.new": "(prefab_or_fields: string | Fields, options: PoolOptions?) -> Pool"
        = new => "(prefab_or_fields: unknown, options: unknown) -> PoolId",
        r#"local bullets = pool.new("crate", { prewarm = 20, max = 100 })"#;

    /// An entity that cannot be told from a fresh one, with a new `self`. Nil if the pool is at its `max`.
    "Pool.get": "(fields: Fields?) -> Entity?"
        = get => "(pool: PoolId, fields: unknown) -> (Entity?, MustSettle?)",
        "local crate = crates:get({ position = vec(0, 8, 0) })";

    /// Takes an entity back, as `destroy` does. Its handle is dead from then on.
    "Pool.release": "(entity: Entity) -> ()"
        = release => "(pool: PoolId, entity: Entity) -> MustSettle",
        "crates:release(assert(crates:get()))";

    /// Takes back all of its entities.
    "Pool.release_all": "() -> ()" = members => "(pool: PoolId) -> { Entity }", "crates:release_all()";

    /// How many entities are in play, how many are ready for reuse, and how many it has had to create.
    "Pool.stats": "() -> PoolStats" = stats => "(pool: PoolId) -> PoolStats", "local out = crates:stats().live";
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Frees a pool whose entities have all been released.
    "close_pool": "(pool: PoolId) -> ()" = close_pool;
};

// `record!` declares a table of options as a struct. The string after its name is what error messages call it.
// A field is `name: Type = default`.
record! {
    /// A pool's sizes.
    pub struct PoolOptions("a pool's options") {
        /// How many to make room for at once.
        prewarm: u32 = 0,
        /// The most entities that may be in play at one time.
        max: Option<u32> = None,
    }
}

/// The id that the kernel gives a `Pool` once it has closed it.
const CLOSED_POOL: PoolId = 0;

/// Reads argument 1 as the id of a pool.
fn pool_id(stack: &Stack) -> Result<PoolId> {
    Ok(stack.number(1)? as PoolId)
}

fn new(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let blueprint = match stack.argument(1) {
        Item::Text(_) => host.read_prefab(stack, 1)?,
        Item::Table => host.with_data(stack, 1, blueprint_from_fields)?,
        _ => return Err(stack.argument_error(1, "a prefab's name or a table of fields")),
    };
    // `{ max = math.huge }` is allowed, and means no limit.
    let options: PoolOptions = host.read_options(stack, 2, LimitOption::Named("max"))?;

    let max = options.max.map(|max| max as usize);
    let pool = host.stage.world.open_pool(blueprint, options.prewarm as usize, max)?;
    stack.give(pool)
}

fn blueprint_from_fields(host: &mut Host, fields: &Node) -> Result<Rc<Blueprint>> {
    if fields.get("parent").is_some() {
        return Err(Diagnostic::new("a pool has no `parent`").help("give it to each `get`"));
    }
    let no_base = None;
    let blueprint = host.stage.library.blueprint(no_base, fields)?;
    Ok(Rc::new(blueprint))
}

/// Takes `(pool_id, fields)`. Returns `entity, must_settle`, or only nil if the pool is at its `max`.
fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let pool = pool_id(stack)?;
    if pool == CLOSED_POOL {
        let problem = Diagnostic::new("this pool has ended, with the script or scene that made it");
        return Err(problem.help("make it in a script that lasts"));
    }
    // There is no blueprint if the pool is at its `max`, and the script then gets nil.
    let Some(blueprint) = host.stage.world.pool_blueprint(pool).cloned() else { return stack.give(Item::Nil) };

    let entity = host.spawn_and_push(stack, Some(&blueprint), 2)?;
    host.stage.world.join_pool(pool, entity);
    Ok(())
}

/// Takes `(pool_id, entity)`, and returns `must_settle`.
fn release(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &host.stage.world;
    let entity = stack.handle(2)?;
    // A dead entity is not refused, so that releasing one twice does nothing, as with `destroy`.
    if world.is_alive(entity) && world.pool_of(entity) != Some(pool_id(stack)?) {
        let problem = Diagnostic::new("this entity is not from this pool");
        return Err(problem.help("`entity:destroy()` works for any entity, pooled or not"));
    }

    host.stage.destroy(entity);
    stack.give(host.must_settle())
}

/// Returns the pool's entities that are in play. For `Pool.release_all`, the kernel then releases them one by one.
fn members(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &host.stage.world;
    let pool = pool_id(stack)?;
    stack.give_list(world.pool_stats(pool).live, world.pool_members(pool))
}

fn stats(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let pool = pool_id(stack)?;
    let PoolStats { live, free, created } = host.stage.world.pool_stats(pool);
    stack.push_record(&[(c"live", live.into()), (c"free", free.into()), (c"created", created.into())]);
    Ok(())
}

fn close_pool(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let pool = pool_id(stack)?;
    host.stage.world.close_pool(pool);
    Ok(())
}
