--!strict
--!native
-- Catches the scripts up with a change to the world.
--
-- A native that spawns, changes or destroys an entity cannot call Lua. It leaves a note of what scripts must do, and
-- returns true. The kernel then calls `settle`, before it returns to the game.
local actions = require("./actions")
local contacts = require("./contacts")
local instances = require("./instances")
local lifecycle = require("./lifecycle")
local natives = require("./natives")
local owners = require("./owners")
local props = require("./props")

type Entity = natives.EntityHandle
type ScriptInstance = instances.ScriptInstance

local host = natives.host
local by_entity = instances.by_entity
local list_pool_entities = natives.wrapped["Pool.release_all"]
local release_to_pool = natives.wrapped["Pool.release"]

local settling = {}

local settle: (spawned: Entity?) -> ()

-- Releases every entity that is out of a pool.
function settling.empty_pool(pool: { id: natives.PoolId })
    for _, entity in list_pool_entities(pool.id) do
        if release_to_pool(pool.id, entity) then
            settle(nil)
        end
    end
end

-- Closes the pools that an owner has made, and ends their entities.
local function close_pools(owner: owners.Owner)
    local pools = owner.pools
    if not pools then
        return
    end
    owner.pools = nil
    for _, pool in pools do
        settling.empty_pool(pool)
        host.close_pool(pool.id)
        pool.id = 0
    end
end
settling.close_pools = close_pools

-- Retires the instances of destroyed entities, and returns them. It reuses the list, as destroying must be cheap.
local function retire_destroyed(entities: { Entity }): { ScriptInstance | false }
    local retired = (entities :: unknown) :: { ScriptInstance | false }
    for index, entity in entities do
        local instance = by_entity[entity]
        retired[index] = instance or false
        if instance then
            lifecycle.retire(instance)
        end
    end
    return retired
end

-- Calls the last callbacks of instances that have been retired.
local function finish_retired(retired: { ScriptInstance | false })
    for _, instance in retired do
        if instance then
            contacts.exit_all(instance)
            lifecycle.call_on_destroy(instance)
            close_pools(instance)
        end
    end
end

-- Writes the props that `Entity.set` or the overlay has given to running scripts.
local function apply_new_props()
    while true do
        local entity = host.next_new_props()
        if not entity then
            return
        end
        local instance = by_entity[entity]
        if instance then
            host.apply_new_props(instance.self, props.declared_by(instance.module), instance.name)
        else
            host.apply_new_props(nil, nil, nil)
        end
    end
end

-- Ends and starts scripts, and tells them of runs and contacts that have ended. `spawned` is the entity that was just
-- spawned, if any, which is destroyed again if its scripts cannot start.
function settle(spawned: Entity?)
    local starting = host.take_starting()
    local destroyed = host.take_ending()

    -- All are retired before any callback runs, so that none hears of another's end.
    local retired = if destroyed then retire_destroyed(destroyed) else nil
    actions.deliver_ended()
    contacts.deliver()
    if retired then
        finish_retired(retired)
    end

    apply_new_props()
    if starting then
        lifecycle.start_spawned(starting, spawned)
    end
end
settling.settle = settle

return settling
