--!strict
--!native
-- Lists the instances that are in play, and calls their callbacks. An *instance* is one running copy of a script.
-- It belongs to an entity or to the scene, and has its own `self`. `lifecycle.luau` starts and ends instances.
local callbacks = require("./callbacks")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")

type Entity = natives.EntityHandle

-- An instance is also an owner: the timers, subscriptions and pools that its callbacks start end with it.
export type ScriptInstance = owners.Owner & {
    -- The table that its callbacks are given. It inherits from the script's own table.
    self: natives.Table,
    module: modules.Module,
    -- Nil for a script of the scene.
    entity: Entity?,
    -- An instance that was made later has a higher serial.
    serial: number,
    -- How far it is through its life. While `init` is running or waiting, and also after `init` has failed, this is
    -- the thread of `init`.
    progress: "created" | thread | "started" | "destroyed",
    -- A bit for each of the lists in `loops` that it is in.
    loop_bits: number,
    -- The set of entities for which it has had `on_enter`, and not yet `on_exit`.
    touching: { [Entity]: boolean }?,
}

local call = callbacks.call

local by_entity: { [Entity]: ScriptInstance } = {}
-- The scene's own script, and then those that mods attach to the scene.
local of_scene: { ScriptInstance } = {}

local instances = {}
instances.by_entity = by_entity
instances.of_scene = of_scene

-- Returns a list of an entity's instance, which is empty if it has no script. Nil gives the scene's instances.
function instances.of(entity: Entity?): { ScriptInstance }
    return if entity then { by_entity[entity] } else of_scene
end

local function is_older(one: ScriptInstance, other: ScriptInstance): boolean
    return one.serial < other.serial
end

function instances.sort_oldest_first(list: { ScriptInstance })
    table.sort(list, is_older)
end

-- Returns every instance, oldest first.
function instances.all(): { ScriptInstance }
    local all = table.clone(of_scene)
    for _, instance in by_entity do
        table.insert(all, instance)
    end
    instances.sort_oldest_first(all)
    return all
end

-- Returns an instance's callback of this name, if it has one.
local function find_callback(instance: ScriptInstance, name: string): natives.Function?
    local value = instance.self[name]
    return if type(value) == "function" then value :: natives.Function else nil
end
instances.find_callback = find_callback

-- Calls a callback that may wait, if the instance exists, is alive and has that callback.
function instances.notify(instance: ScriptInstance?, name: string, ...: unknown)
    if instance and instance.alive then
        local callback = find_callback(instance, name)
        if callback then
            call(instance, callback, instance.self, ...)
        end
    end
end

return instances
