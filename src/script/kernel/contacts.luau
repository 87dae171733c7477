--!strict
--!native
-- Delivers the contacts that physics has found to the scripts' `on_enter`, `on_exit` and `on_collide`.
local callbacks = require("./callbacks")
local instances = require("./instances")
local natives = require("./natives")

type Entity = natives.EntityHandle
type ScriptInstance = instances.ScriptInstance

local host = natives.host
local by_entity = instances.by_entity
local notify = instances.notify

-- `host.take_contacts` returns one flat list, in which each contact is one of these:
-- - `ENTER, trigger, solid, false, false, false`
-- - `EXIT, trigger, solid, false, false, false`
-- - `3, mover, solid, point, normal, speed`, for a collision
local VALUES_PER_CONTACT = 6
local ENTER = 1
local EXIT = 2

local contacts = {}

-- Calls `on_exit`, but only after the matching `on_enter`, and only once. It does not use `notify`, because the script
-- of an entity that was just destroyed must get the call too.
local function exit(instance: ScriptInstance?, other: Entity)
    if not instance then
        return
    end
    local touching = instance.touching
    if touching and touching[other] then
        touching[other] = nil
        local on_exit = instance.self.on_exit
        if type(on_exit) == "function" then
            callbacks.call(instance, on_exit :: natives.Function, instance.self, other)
        end
    end
end

-- Records that an instance touches `other`, and calls its `on_enter`.
local function enter(instance: ScriptInstance?, other: Entity)
    if not instance then
        return
    end
    local touching: { [Entity]: boolean } = instance.touching or {}
    instance.touching = touching
    touching[other] = true
    notify(instance, "on_enter", other)

    -- `other` may have been destroyed by its own `on_enter`, which can run before this one. Its exit was then delivered
    -- before `touching` listed it, and was ignored.
    if not other.alive then
        exit(instance, other)
    end
end

-- Calls the callbacks for the contacts that are waiting, on both sides of each.
function contacts.deliver()
    local list = host.take_contacts()
    if not list then
        return
    end
    for index = 1, #list, VALUES_PER_CONTACT do
        local kind = list[index]
        local one = list[index + 1] :: Entity
        local other = list[index + 2] :: Entity
        if kind == EXIT then
            exit(by_entity[one], other)
            exit(by_entity[other], one)
        elseif not (one.alive and other.alive) then
            -- An earlier callback may have destroyed one of the two. Only an exit is still delivered then.
            continue
        elseif kind == ENTER then
            enter(by_entity[one], other)
            enter(by_entity[other], one)
        else
            local point = list[index + 3] :: vector
            local normal = list[index + 4] :: vector
            local speed = list[index + 5] :: number
            -- Each script gets a normal that points toward its own entity.
            notify(by_entity[one], "on_collide", other, { point = point, normal = normal, speed = speed })
            notify(by_entity[other], "on_collide", one, { point = point, normal = -normal, speed = speed })
        end
    end
end

-- Calls `on_exit` for all that an instance was touching as its entity was destroyed.
function contacts.exit_all(instance: ScriptInstance)
    local touching = instance.touching
    if touching then
        for other in touching do
            exit(instance, other)
        end
    end
end

return contacts
