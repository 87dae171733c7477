--!strict
--!native
-- What follows a change to the world: scripts start and end, and hear of runs and contacts. Pools are here too.
local host: any, api: any, kernel: any = ...

type Pool = { id: number }

local state, by_entity, tell = kernel.state, kernel.by_entity, kernel.tell
local scene, Entity = api.scene, api.Entity

local ENTER, EXIT = 1, 2
local NOTHING: any = table.freeze({})

-- A script hears an exit only after its enter, and only once.
local function leave(use: any, other: any)
    local touching = use and use.touching
    if touching and touching[other] then
        touching[other] = nil
        local on_exit = use.self.on_exit
        if type(on_exit) == "function" then
            kernel.call(use, on_exit, use.self, other)
        end
    end
end

local function enter(use: any, other: any)
    if use then
        use.touching = use.touching or {}
        use.touching[other] = true
        tell(use, "on_enter", other)
        -- The other side's own `on_enter` may have destroyed it, before this side knew of it.
        if not other.alive then
            leave(use, other)
        end
    end
end

-- Each report is six values: its kind, two entities and, for a collision, a point, a normal and a speed.
local function deliver_contacts()
    local reports = host.take_contacts()
    for index = 1, if reports then #reports else 0, 6 do
        local kind, one, other = reports[index], reports[index + 1], reports[index + 2]
        if kind == EXIT then
            leave(by_entity[one], other)
            leave(by_entity[other], one)
        elseif not (one.alive and other.alive) then
            continue
        elseif kind == ENTER then
            enter(by_entity[one], other)
            enter(by_entity[other], one)
        else
            local point, normal, speed = reports[index + 3], reports[index + 4], reports[index + 5]
            tell(by_entity[one], "on_collide", other, { point = point, normal = normal, speed = speed })
            tell(by_entity[other], "on_collide", one, { point = point, normal = -normal, speed = speed })
        end
    end
end

local settle: (any) -> ()
local open_pools: any = setmetatable({}, { __mode = "k" })

local function close_pools(owner: any)
    local pools = owner.pools
    if pools then
        owner.pools = nil
    end
    for _, pool in pools or NOTHING do
        pool:release_all()
        host.close_pool(pool.id)
        pool.id = 0
    end
end

-- `spawned` is the entity to take back if its scripts cannot start.
function settle(spawned: any)
    local starting, ending = host.take_starting(), host.take_ending()
    if ending then
        for index, entity in ending do
            ending[index] = by_entity[entity] or false
            if ending[index] then
                kernel.retire(ending[index])
            end
        end
    end
    kernel.deliver_ended()
    deliver_contacts()
    for _, use in ending or NOTHING do
        if use then
            for other in use.touching or NOTHING do
                leave(use, other)
            end
            kernel.farewell(use)
            close_pools(use)
        end
    end
    local entity = host.next_new_props()
    while entity do
        local use = by_entity[entity]
        host.apply_new_props(use and use.self, use and kernel.declared_props(use.module), use and use.name)
        entity = host.next_new_props()
    end
    if starting then
        kernel.start_scripts(starting, spawned)
    end
end

-- The natives below say whether they have left anything for `settle`.
local function spawning(spawn: any): any
    return function(first: any, second: any): any
        local entity, unsettled = spawn(first, second)
        if unsettled then
            settle(entity)
        end
        return entity
    end
end

local function settling(change: any): any
    return function(first: any, second: any)
        if change(first, second) then
            settle(nil)
        end
    end
end

scene.spawn = spawning(scene.spawn)
for _, name in { "destroy", "set", "cancel_actions" } do
    Entity[name] = settling(Entity[name])
end

-- A script's `self` lives here, and not in the world.
local read = scene.read
function scene.read(entities: any, field: any, into: any): any
    if field ~= "script" then
        return read(entities, field, into)
    end
    local values = read(entities, "alive", into)
    for index = 1, #values do
        values[index] = entities[index].script
    end
    return values
end

local new_pool, natives = api.pool.new, table.clone(api.Pool)
local get, release = spawning(natives.get), settling(natives.release)
local Pool = kernel.class("Pool", api.Pool)

local function id_of(pool: any, method: string): number
    if getmetatable(pool) ~= "Pool" then
        kernel.expect_self(pool, "Pool", method)
    end
    return pool.id
end

function api.pool.new(prefab: any, options: any): Pool
    local pool: any = setmetatable({ id = new_pool(prefab, options) }, Pool)
    local owner = if state.owner.alive or state.owner.is_ghost then state.owner else kernel.scene_owner()
    owner.pools = owner.pools or {}
    table.insert(owner.pools, pool)
    open_pools[pool] = true
    return pool
end

function api.Pool.get(pool: Pool, fields: any): any
    return get(id_of(pool, "get"), fields)
end

function api.Pool.release(pool: Pool, entity: any)
    release(id_of(pool, "release"), entity)
end

function api.Pool.release_all(pool: Pool)
    for _, entity in natives.release_all(id_of(pool, "release_all")) do
        release(pool.id, entity)
    end
end

function api.Pool.stats(pool: Pool): any
    return natives.stats(id_of(pool, "stats"))
end

function kernel.forget_pools()
    for pool in open_pools do
        pool.id, open_pools[pool] = 0, nil
    end
end

local metatable = kernel.entity_metatable
metatable.__index, metatable.__newindex = host.read_field, host.write_field
metatable.__tostring, metatable.__metatable = host.entity_to_string, "Entity"

kernel.settle, kernel.deliver_contacts, kernel.close_pools = settle, deliver_contacts, close_pools
