--!strict
--!native
-- Starts and ends instances. An *instance* is one running copy of a script. It belongs to an entity or to the scene,
-- and has its own `self`. Each goes through `create`, `start`, `retire` and `call_on_destroy`, in that order.
local callbacks = require("./callbacks")
local instances = require("./instances")
local loops = require("./loops")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local props = require("./props")

type Entity = natives.EntityHandle
type ScriptInstance = instances.ScriptInstance

-- The flat list that `host.take_starting` returns. It has three values for each entity whose script must start: the
-- entity, the script's name, and whether the entity overrides any props.
export type StartingList = { Entity | string | boolean }

local host = natives.host
local guarded = host.guarded
local selves = natives.selves
local by_entity = instances.by_entity
local find_callback = instances.find_callback
local call = callbacks.call
local call_without_yield = callbacks.call_without_yield
local try_without_yield = callbacks.try_without_yield
local add_to_loops = loops.add

local VALUES_PER_ENTITY = 3

local created_count = 0

local lifecycle = {}
lifecycle.VALUES_PER_ENTITY = VALUES_PER_ENTITY

-- Returns `entity, script_name, has_props`, which are the three values that begin at `index` in a starting list.
local function read_starting(list: StartingList, index: number): (Entity, string, boolean)
    return list[index] :: Entity, list[index + 1] :: string, list[index + 2] :: boolean
end
lifecycle.read_starting = read_starting

-- Loads a script's module, and gives it the metatable that the `self` of each of its instances needs.
local function load_script(name: string): modules.Module
    local module = modules.load_script(name)
    if not module.class then
        module.class = { __index = module.value, __newindex = loops.set_new_field }
    end
    return module
end
lifecycle.load_script = load_script

-- Calls `validate` on a copy of the props, and raises an error if that returns a message.
local function validate(instance: ScriptInstance)
    local callback = find_callback(instance, "validate")
    if not callback then
        return
    end
    local copy = setmetatable(props.copy(instance.self), instance.module.class)
    -- The copy is passed twice, so that both `function Script:validate()` and `Script:validate(props)` get the props.
    local message = call_without_yield(instance, "`validate`", callback, copy, copy)
    if type(message) == "string" then
        host.reject_props(instance.entity, message)
    end
end

-- Makes an instance, checks its props, and registers it under its entity, which is nil for a script of the scene.
-- `has_props` is false for an entity that overrides no props, which saves a call to Rust.
local function create(entity: Entity?, script_name: string, has_props: boolean): ScriptInstance
    local module = load_script(script_name)
    local declared = props.declared_by(module)
    local self = props.copy_defaults(declared)
    if has_props then
        host.apply_props(self, declared, entity, script_name)
    end

    created_count += 1
    local instance: ScriptInstance = {
        alive = true,
        name = module.chunk,
        self = setmetatable(self, module.class),
        module = module,
        entity = entity,
        serial = created_count,
        progress = "created",
        loop_bits = 0,
    }
    validate(instance)

    if entity then
        rawset(self, "entity", entity)
        by_entity[entity] = instance
        selves[entity] = self
    end
    return instance
end
lifecycle.create = create

-- Registers an instance that a live edit has added. Its `init` has run already.
function lifecycle.adopt(instance: ScriptInstance)
    created_count += 1
    instance.serial = created_count
    instance.module.class = instance.module.class or getmetatable(instance.self :: any)
    if instance.entity then
        -- Play may have given the entity another script.
        if by_entity[instance.entity] then
            owners.retire(by_entity[instance.entity])
        end
        by_entity[instance.entity] = instance
        selves[instance.entity] = instance.self
    end
end

-- The body of the thread that runs `init`.
local function run_init(instance: ScriptInstance, init: natives.Function)
    local thread = coroutine.running()
    instance.progress = thread
    init(instance.self)
    -- If `init` has destroyed its own entity, `progress` is "destroyed" by now, and must stay so.
    if instance.progress == thread then
        instance.progress = "started"
    end
end

-- Puts an instance in play, and runs its `init` up to the first wait.
local function start(instance: ScriptInstance)
    -- An earlier `init` may have destroyed its entity.
    if not instance.alive then
        return
    end

    -- The instance joins the `update` and other loops before `init`, so that it runs before the entities that `init`
    -- spawns. It is added again afterwards, in case `init` has given it one of those callbacks.
    add_to_loops(instance)
    local init = find_callback(instance, "init")
    if init then
        call(instance, run_init, instance, init)
        add_to_loops(instance)
    else
        instance.progress = "started"
    end
end
lifecycle.start = start

-- Creates and starts the scripts of entities that were added during play. If one cannot be created, `spawned` is
-- destroyed with its children, so that no entity is left without its script.
function lifecycle.start_spawned(list: StartingList, spawned: Entity?)
    local created = table.create(#list // VALUES_PER_ENTITY) :: { ScriptInstance }
    for index = 1, #list, VALUES_PER_ENTITY do
        local entity, script_name, has_props = read_starting(list, index)
        if not entity.alive then
            continue
        end
        -- `guarded` is a `pcall`, so `result` is the instance or the error.
        local succeeded, result = guarded(create, entity, script_name, has_props)
        if not succeeded then
            if spawned then
                spawned:destroy()
            end
            -- Level 0 raises the error again unchanged, with no position added.
            error(result, 0)
        end
        table.insert(created, result)
    end

    for _, instance in created do
        start(instance)
    end
end

-- Takes an instance out of play. Nothing that it has started runs after this.
function lifecycle.retire(instance: ScriptInstance)
    owners.retire(instance)
    loops.note_ended(instance)

    local entity = instance.entity
    if entity and by_entity[entity] == instance then
        by_entity[entity] = nil
        selves[entity] = nil
    end
end

-- Returns whether an instance should get its `on_destroy`. It should not if its `init` never ran or has failed, because
-- `on_destroy` might then save a half-built state. An `init` that is still waiting is fine: it may be an endless loop.
local function is_owed_on_destroy(instance: ScriptInstance): boolean
    local progress = instance.progress
    if type(progress) == "thread" then
        return coroutine.status(progress) ~= "dead"
    end
    return progress == "started"
end

-- Calls the `on_destroy` of an instance that has been retired, at most once. Returns false and the error if it fails.
function lifecycle.call_on_destroy(instance: ScriptInstance): (boolean, unknown)
    local is_owed = is_owed_on_destroy(instance)
    instance.progress = "destroyed"

    local callback = is_owed and find_callback(instance, "on_destroy")
    if not callback then
        return true, nil
    end
    return try_without_yield(instance, "`on_destroy`", callback, instance.self)
end

return lifecycle
