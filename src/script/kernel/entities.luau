--!strict
--!native
-- The metatable of entities, and the wrappers around the natives that spawn, change or destroy them.
--
-- Such a change can make callbacks due, such as `init` or `on_destroy`. A native cannot call Lua, so it returns true in
-- that case, and its wrapper calls `settle` to run them. The argument of `settle` is the entity just spawned, if any.
local api = require("./api")
local natives = require("./natives")
local settling = require("./settling")

type Entity = natives.EntityHandle

local host = natives.host
local settle = settling.settle
local native_spawn = natives.wrapped["scene.spawn"]
local native_read = natives.wrapped["scene.read"]
local native_set = natives.wrapped["Entity.set"]
local native_destroy = natives.wrapped["Entity.destroy"]
local native_cancel_actions = natives.wrapped["Entity.cancel_actions"]

local NOTHING_SPAWNED = nil

local metatable = natives.entity_metatable
metatable.__index = host.read_field
metatable.__newindex = host.write_field
metatable.__tostring = host.entity_to_string
metatable.__metatable = "Entity"

local scene = api.module("scene")

function scene.spawn(prefab_or_fields: unknown, fields: unknown): Entity
    local entity, must_settle = native_spawn(prefab_or_fields, fields)
    if must_settle then
        settle(entity)
    end
    return entity
end

function scene.read(entities: { Entity }, field: unknown, into: unknown): { unknown }
    if field ~= "script" then
        return native_read(entities, field, into)
    end
    -- The native cannot read `script`, which is kept in Lua. Let it read `alive` instead, so that it checks the
    -- arguments and sizes the list, and then overwrite the values.
    local values = native_read(entities, "alive", into)
    for index = 1, #values do
        values[index] = entities[index].script
    end
    return values
end

local entity_methods = api.methods("Entity")

function entity_methods.set(entity: Entity, fields: unknown)
    if native_set(entity, fields) then
        settle(NOTHING_SPAWNED)
    end
end

function entity_methods.destroy(entity: Entity)
    if native_destroy(entity) then
        settle(NOTHING_SPAWNED)
    end
end

function entity_methods.cancel_actions(entity: Entity)
    if native_cancel_actions(entity) then
        settle(NOTHING_SPAWNED)
    end
end

return {}
