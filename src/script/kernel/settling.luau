--!strict
--!native
-- Runs the callbacks that a change to the world has made due, such as `init` after a spawn. That is called *settling*.
--
-- A native that spawns, changes or destroys an entity cannot call Lua. It queues what scripts must do, and returns
-- true. The kernel then calls `settle`, before it returns to the game.
--
-- The script of a destroyed entity ends in two steps. It is first *retired*, which stops its timers, subscriptions and
-- `update`. Then it gets its last callbacks.
local actions = require("./actions")
local contacts = require("./contacts")
local instances = require("./instances")
local lifecycle = require("./lifecycle")
local natives = require("./natives")
local owners = require("./owners")
local props = require("./props")

type Entity = natives.EntityHandle
type ScriptInstance = instances.ScriptInstance
-- For each entity that was destroyed, its instance, or false if it had none.
type RetiredList = { ScriptInstance | false }
-- An error that is held back until other scripts have had their turn. Any value can be raised, even nil.
type Failure = { problem: unknown }

local host = natives.host
local guarded = host.guarded
local by_entity = instances.by_entity
local list_pool_entities = natives.wrapped["Pool.release_all"]
local release_to_pool = natives.wrapped["Pool.release"]

local settling = {}

local settle: (spawned: Entity?) -> ()

-- The lists of retired instances that `end_scripts` is working on. If a limit, or an error in `on_end` or `on_exit`,
-- aborts that function, its list stays here. Those instances then get their `on_destroy` when the scene ends.
local unfinished: { RetiredList } = {}

-- Keeps the first of several errors. `succeeded, problem` are the results of a protected call, such as `guarded`, which
-- is Rust's `pcall`. Returns `earlier` if it is set, or else the call's failure, or nil if the call succeeded.
local function first_failure(earlier: Failure?, succeeded: boolean, problem: unknown): Failure?
    if earlier or succeeded then
        return earlier
    end
    return { problem = problem }
end

local function raise(failure: Failure?)
    if failure then
        -- Level 0 raises the error again unchanged, with no position added.
        error(failure.problem, 0)
    end
end

-- Releases all of a pool's entities that are in play. If any scripts fail, it raises the first error at the end.
local function empty_pool(pool: { id: natives.PoolId })
    local failure: Failure? = nil
    local nothing_spawned = nil
    for _, entity in list_pool_entities(pool.id) do
        if release_to_pool(pool.id, entity) then
            failure = first_failure(failure, guarded(settle, nothing_spawned))
        end
    end
    raise(failure)
end
settling.empty_pool = empty_pool

-- Empties and closes the pools that an owner has made. If any scripts fail, it raises the first error at the end.
local function close_pools(owner: owners.Owner)
    local pools = owner.pools
    if not pools then
        return
    end
    owner.pools = nil

    local failure: Failure? = nil
    for _, pool in pools do
        failure = first_failure(failure, guarded(empty_pool, pool))
        host.close_pool(pool.id)
        -- An id of 0 marks the handle as closed.
        pool.id = 0
    end
    raise(failure)
end
settling.close_pools = close_pools

-- Retires the instances of destroyed entities, and returns them. It overwrites `entities`, to save an allocation.
local function retire_destroyed(entities: { Entity }): RetiredList
    local retired = (entities :: unknown) :: RetiredList
    for index, entity in entities do
        local instance = by_entity[entity]
        retired[index] = instance or false
        if instance then
            lifecycle.retire(instance)
        end
    end
    return retired
end

-- Calls `on_exit` and `on_destroy` for each retired instance, and closes its pools. It carries on after a failure, and
-- returns the first.
local function finish_retired(retired: RetiredList): Failure?
    local failure: Failure? = nil
    for _, instance in retired do
        if not instance then
            continue
        end
        if instance.touching then
            failure = first_failure(failure, guarded(contacts.exit_all, instance))
        end
        failure = first_failure(failure, lifecycle.call_on_destroy(instance))
        if instance.pools then
            failure = first_failure(failure, guarded(close_pools, instance))
        end
    end
    return failure
end

-- Tells scripts of the runs that have ended, and of contacts.
local function deliver_runs_and_contacts()
    actions.deliver_ended()
    contacts.deliver()
end

-- Ends the scripts of entities that have been destroyed.
local function end_scripts(destroyed: { Entity })
    -- All are retired before any callback runs, so that none of them handles an event from another's `on_destroy`.
    local retired = retire_destroyed(destroyed)
    local position = #unfinished + 1
    unfinished[position] = retired

    deliver_runs_and_contacts()
    local failure = finish_retired(retired)

    table.remove(unfinished, position)
    raise(failure)
end

-- Empties `unfinished`, and returns the instances in it. Some of them may have had their `on_destroy` already.
function settling.take_unfinished(): { ScriptInstance }
    local found: { ScriptInstance } = {}
    for _, retired in unfinished do
        for _, instance in retired do
            if instance then
                table.insert(found, instance)
            end
        end
    end
    table.clear(unfinished)
    return found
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
            -- The script has ended. This call only drops the props from the queue.
            host.apply_new_props(nil, nil, nil)
        end
    end
end

-- Ends the scripts of destroyed entities, delivers contacts and the ends of runs, writes new props, and starts new
-- scripts. `spawned` is the entity that was just spawned, if any. It is destroyed again if a new script cannot start.
function settle(spawned: Entity?)
    local starting = host.take_starting()
    local destroyed = host.take_ending()
    if destroyed then
        end_scripts(destroyed)
    else
        deliver_runs_and_contacts()
    end

    apply_new_props()
    if starting then
        lifecycle.start_spawned(starting, spawned)
    end
end
settling.settle = settle

return settling
