--!strict
--!native
-- The API's `pool` module, and the handles of pools. A pool is closed when its owner, the script that made it, ends.
--
-- The natives cannot call a script's `init` or `on_destroy`. They return true if such calls are due, and `settle` makes
-- them. See `settling.luau`.
local api = require("./api")
local arguments = require("./arguments")
local natives = require("./natives")
local owners = require("./owners")
local settling = require("./settling")

type Entity = natives.EntityHandle
-- `id` is 0 once the pool is closed.
type Pool = { id: natives.PoolId }

local state = owners.state
local settle = settling.settle
local native_new = natives.wrapped["pool.new"]
local native_get = natives.wrapped["Pool.get"]
local native_release = natives.wrapped["Pool.release"]
local native_stats = natives.wrapped["Pool.stats"]

-- The argument of `settle` is the entity that was just spawned, if any.
local NOTHING_SPAWNED = nil

-- The set of this scene's handles. Its keys are weak, so it does not keep them alive.
local handles: { [Pool]: boolean } = setmetatable({}, { __mode = "k" }) :: any

local pools = {}

-- Marks every handle as closed, as the scene ends. A test may still hold one.
function pools.forget_all()
    for pool in handles do
        pool.id = 0
        handles[pool] = nil
    end
end

-- Gives a new pool to its owner.
function pools.adopt(pool: Pool, owner: owners.Owner)
    handles[pool] = true
    local owned: { Pool } = owner.pools or {}
    owner.pools = owned
    table.insert(owned, pool)
end

local pool_api = api.module("pool")
local pool_methods = api.methods("Pool")
local POOL_CLASS = api.class("Pool", pool_methods)

function pool_api.new(prefab_or_fields: unknown, options: unknown): Pool
    local pool: Pool = setmetatable({ id = native_new(prefab_or_fields, options) }, POOL_CLASS)
    -- If the running script has already ended, as in `on_destroy`, the pool belongs to the scene.
    pools.adopt(pool, if state.owner.alive then state.owner else state.scene_owner)
    return pool
end

-- Does what `arguments.expect_self` does, but is inlined, and so costs a valid call less.
local function expect_pool(pool: Pool, method: string)
    if getmetatable(pool) ~= "Pool" then
        arguments.expect_self(pool, "Pool", method)
    end
end

function pool_methods.get(pool: Pool, fields: unknown): Entity?
    expect_pool(pool, "get")
    -- Both results are nil if the pool is at its `max`.
    local entity, must_settle = native_get(pool.id, fields)
    if must_settle then
        settle(entity)
    end
    return entity
end

function pool_methods.release(pool: Pool, entity: Entity)
    expect_pool(pool, "release")
    if native_release(pool.id, entity) then
        settle(NOTHING_SPAWNED)
    end
end

function pool_methods.release_all(pool: Pool)
    expect_pool(pool, "release_all")
    settling.empty_pool(pool)
end

function pool_methods.stats(pool: Pool): unknown
    expect_pool(pool, "stats")
    return native_stats(pool.id)
end

return pools
