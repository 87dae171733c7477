--!strict
--!native
-- Calls `update`, `late_update` and `ui`. Each of the three has a *loop*: a list of the script instances that define
-- that callback. Instances without it cost nothing.
local instances = require("./instances")
local natives = require("./natives")
local owners = require("./owners")

type ScriptInstance = instances.ScriptInstance
type Table = natives.Table

type Loop = {
    callback_name: string,
    -- The callback's name as messages show it.
    label: string,
    -- The loop's bit in an instance's `loop_bits`.
    bit: number,
    instances: { ScriptInstance },
    -- The `self` of each instance, in the same order. It saves a table lookup for each instance in each tick.
    selves: { Table },
    -- Whether the list still holds an instance that has ended. If not, `run` need not check that each is alive.
    has_ended: boolean,
}

local host = natives.host
local state = owners.state
local now_running = host.now_running
local find_callback = instances.find_callback

local function new_loop(name: string, bit: number): Loop
    return { callback_name = name, label = `\`{name}\``, bit = bit, instances = {}, selves = {}, has_ended = false }
end

-- Each loop has its own power of two, so that one number can say which loops an instance is in.
local UPDATE = new_loop("update", 1)
local LATE_UPDATE = new_loop("late_update", 2)
local UI = new_loop("ui", 4)
local ALL_LOOPS = { UPDATE, LATE_UPDATE, UI }

local IS_LOOP_CALLBACK: { [unknown]: boolean } = {}
for _, loop in ALL_LOOPS do
    IS_LOOP_CALLBACK[loop.callback_name] = true
end

local loops = {}

-- Adds an instance to each loop whose callback it has, unless it is there already.
local function add(instance: ScriptInstance)
    local self = instance.self
    -- This is a quick exit for the many scripts that have none of the three.
    if not (self.update or self.late_update or self.ui) then
        return
    end
    for _, loop in ALL_LOOPS do
        if not bit32.btest(instance.loop_bits, loop.bit) and find_callback(instance, loop.callback_name) then
            instance.loop_bits += loop.bit
            table.insert(loop.instances, instance)
            table.insert(loop.selves, self)
        end
    end
end
loops.add = add

-- Notes that an instance has ended. Each loop drops it before it next runs.
function loops.note_ended(instance: ScriptInstance)
    for _, loop in ALL_LOOPS do
        if bit32.btest(instance.loop_bits, loop.bit) then
            loop.has_ended = true
        end
    end
end

function loops.clear()
    for _, loop in ALL_LOOPS do
        loop.instances = {}
        loop.selves = {}
    end
end

-- Fills the loops again from all instances. A live edit needs this, because it may add callbacks to a script.
function loops.rebuild()
    loops.clear()
    for _, instance in instances.all() do
        instance.loop_bits = 0
        add(instance)
    end
end

-- The `__newindex` of every `self`. It adds the instance to a loop when a script assigns one of the callbacks during
-- play, as in `self.update = chase`.
function loops.set_new_field(self: Table, key: unknown, value: unknown)
    rawset(self, key, value)
    if not IS_LOOP_CALLBACK[key] then
        return
    end
    local entity = rawget(self, "entity") :: natives.EntityHandle?
    for _, instance in instances.of(entity) do
        if instance.self == self and instance.alive then
            add(instance)
        end
    end
end

local function drop_ended(loop: Loop)
    local listed = loop.instances
    local selves = loop.selves
    local count = #listed

    local kept = 0
    for index = 1, count do
        local instance = listed[index]
        if instance.alive then
            kept += 1
            listed[kept] = instance
            selves[kept] = selves[index]
        end
    end
    for index = kept + 1, count do
        listed[index] = nil
        selves[index] = nil
    end
    loop.has_ended = false
end

-- Raises the error for a field of `self` that has a callback's name but is no function, as in `self.ui = {}`.
-- If the script's own file defines that callback, the error points at it.
local function refuse_hidden_callback(instance: ScriptInstance, name: string)
    local module = instance.module
    local hidden = (module.value :: Table)[name]
    local line: number? = nil
    if type(hidden) == "function" and host.globals_of(hidden) == module.globals then
        -- "l" asks for the line on which the function is defined.
        line = debug.info(hidden :: natives.Function, "l")
    end
    local message = `\`self.{name}\` is {host.describe(instance.self[name])}, but \`{name}\` is a callback`
    host.fail_in(instance.name, message, "give the field another name", line)
end

-- Calls a loop's callback on each instance. One that is added meanwhile has its first call in the next tick.
local function run(loop: Loop, dt: number?)
    if loop.has_ended then
        drop_ended(loop)
    end
    local listed = loop.instances
    local selves = loop.selves
    local name = loop.callback_name
    -- The profile is told only when the script changes, as its instances tend to follow one another.
    local running_module: unknown = nil

    -- This and `state.owner` are not restored afterwards, because `callbacks.enter` resets both for the next phase.
    state.cannot_yield = loop.label
    for index = 1, #listed do
        local instance = listed[index]
        local self = selves[index]
        local callback = self[name] :: natives.Function?
        if callback and (not loop.has_ended or instance.alive) then
            if type(callback) ~= "function" then
                refuse_hidden_callback(instance, name)
            end
            if instance.module ~= running_module then
                running_module = instance.module
                now_running(instance.name)
            end
            state.owner = instance
            callback(self, dt)
        end
    end
    now_running(nil)
end

function loops.update(dt: number)
    run(UPDATE, dt)
end

function loops.late_update(dt: number)
    run(LATE_UPDATE, dt)
end

-- Runs `ui`, which is the last callback of a tick, and then adds the scene scripts' fields to the tick's checksum.
function loops.ui()
    -- The `ui` callback takes no `dt`.
    local no_dt = nil
    run(UI, no_dt)
    for _, instance in instances.of_scene do
        host.sum_fields(instance.self)
    end
end

return loops
