--!strict
-- The kernel's side of a live edit. Rust has merged the edit into the game's own tables and functions. What is left is
-- to start and end things: modules, instances, timers, subscriptions, waiting threads, runs and pools.
local actions = require("./actions")
local api = require("./api")
local callbacks = require("./callbacks")
local chunks = require("./chunks")
local events = require("./events")
local inspect = require("./inspect")
local instances = require("./instances")
local lifecycle = require("./lifecycle")
local loops = require("./loops")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local pools = require("./pools")
local props = require("./props")
local scenes = require("./scenes")
local settling = require("./settling")
local tasks = require("./tasks")

type Entity = natives.EntityHandle
type ScriptInstance = instances.ScriptInstance

-- Code that gives a new field its value, in tables that play has made. Each input is the table, a field of it, or a
-- value.
type Formula = {
    key: string,
    text: string,
    globals: natives.Table,
    inputs: { { is_table: boolean?, key: string?, value: unknown } },
    tables: { natives.Table },
}

-- What an edit has added, changed and removed. An added resource is a copy of one from a scene that has just started,
-- so its times count from 0.
type Changes = {
    -- All that there are now.
    modules: { modules.Module },
    scene_instances: { ScriptInstance },

    added_instances: { ScriptInstance },
    added_timers: { tasks.Timer },
    added_waiters: { tasks.Waiter },
    -- Those of the added waiters that wait for a time.
    timed_waiters: { tasks.Waiter },
    added_subscriptions: { events.Subscription },
    added_runs: { actions.Run },
    -- Each pool is followed by its owner.
    added_pools: { any },
    retimed_timers: { tasks.Timer },
    -- Each is a thread, and the old and the new value of an argument of its wait, with false for nil.
    changed_waits: { { any } },
    formulas: { Formula },

    removed_instances: { ScriptInstance },
    removed_owners: { owners.Owner },
    removed_resources: { owners.Resource },
    removed_threads: { thread },
}

-- How many waits `hurry_inits` skips in one `init`.
local MOST_SKIPPED_WAITS = 100

-- Those of the last edit, until they have run.
local formulas: { Formula } = {}

local editing = {
    -- Rust reads these in place.
    modules = modules.by_chunk,
    runs = actions.runs,
    console = inspect.console,
    -- Rust sets this before it calls `finish`, `try_tests` or `call_hooks`.
    changes = false :: any,
}

-- The globals in which Luau looks up the imports of edited code. They lack all that a file has a copy of.
editing.load_globals = setmetatable({}, {
    __index = function(_: unknown, name: string): unknown
        return if table.find(chunks.COPIED_LIBRARIES, name) then nil else api.globals[name]
    end,
})

local function remove(changes: Changes)
    for _, owner in changes.removed_owners do
        owners.retire(owner)
    end
    for _, resource in changes.removed_resources do
        owners.release(resource)
    end
    for _, thread in changes.removed_threads do
        tasks.cancel_thread(thread)
    end
    for _, instance in changes.removed_instances do
        lifecycle.retire(instance)
    end
end

local function add(changes: Changes)
    for _, instance in changes.added_instances do
        lifecycle.adopt(instance)
    end
    for _, timer in changes.added_timers do
        tasks.adopt_timer(timer)
    end
    for _, waiter in changes.added_waiters do
        tasks.adopt_waiter(waiter, table.find(changes.timed_waiters, waiter) ~= nil)
    end
    for _, subscription in changes.added_subscriptions do
        events.adopt(subscription)
    end
    for _, run in changes.added_runs do
        actions.runs[run.id] = run
    end
    for _, waiter in changes.added_waiters do
        actions.adopt_waiter(waiter)
    end
    for index = 1, #changes.added_pools, 2 do
        pools.adopt(changes.added_pools[index], changes.added_pools[index + 1])
    end
end

local function change_wait(thread: thread, old: unknown, new: unknown)
    local waiter = tasks.waiter_of(thread)
    if not waiter then
        return
    end
    if type(old) ~= "string" then
        tasks.retime_waiter(waiter, old, new)
    elseif type(new) == "string" then
        events.redirect(waiter, new)
    end
end

function editing.finish()
    local changes: Changes = editing.changes
    editing.changes = false
    formulas = changes.formulas

    modules.replace_all(changes.modules)
    scenes.replace_instances(changes.scene_instances)
    remove(changes)
    add(changes)
    for _, timer in changes.retimed_timers do
        tasks.retime(timer)
    end
    for _, wait in changes.changed_waits do
        change_wait(wait[1], wait[2], wait[3])
    end
    for _, module in modules.by_chunk do
        if module.class and type(module.value) == "table" then
            module.class.__index = module.value
            props.declared_by(module)
        end
    end
    loops.rebuild()

    for _, instance in changes.removed_instances do
        local succeeded, problem = lifecycle.call_on_destroy(instance)
        settling.close_pools(instance)
        if not succeeded then
            -- Level 0 raises the error again unchanged, with no position added.
            error(problem, 0)
        end
    end
end

local function compute_field(formula: Formula, compute: natives.Function, holder: natives.Table)
    local values: { unknown } = {}
    for position, input in formula.inputs do
        values[position] = if input.is_table then holder elseif input.key then rawget(holder, input.key) else input.value
    end
    rawset(holder, formula.key, (compute(table.unpack(values, 1, #formula.inputs))))
end

local function count_failures(formula: Formula): number
    local compute = natives.host.load_text(formula.text, formula.key, formula.globals)
    if not compute then
        return #formula.tables
    end
    local failures = 0
    for _, holder in formula.tables do
        if
            not callbacks.try_without_yield(
                owners.state.scene_owner,
                "an edit",
                compute_field,
                formula,
                compute,
                holder
            )
        then
            failures += 1
        end
    end
    return failures
end

-- Returns for how many tables each formula has failed.
function editing.compute_fields(): { number }
    local counts = {}
    for position, formula in formulas do
        counts[position] = count_failures(formula)
    end
    formulas = {}
    return counts
end

local function hurry(instance: ScriptInstance)
    for _ = 1, MOST_SKIPPED_WAITS do
        local progress = instance.progress
        if type(progress) ~= "thread" or not tasks.wake_thread(progress) then
            return
        end
    end
end

function editing.hurry_inits(chunk: string)
    for _, instance in instances.all() do
        if instance.name == chunk then
            hurry(instance)
        end
    end
end

-- This is only for a copy of the game that is thrown away, so the old instance gets no `on_destroy`.
function editing.start_again(entity: Entity, script_name: string)
    local old = instances.by_entity[entity]
    if not old then
        return
    end
    local had_finished = old.progress == "started"
    lifecycle.retire(old)

    local has_props = true
    local new = lifecycle.create(entity, script_name, has_props)
    lifecycle.start(new)
    if had_finished then
        hurry(new)
    end
end

local function try_test(test: (unknown, unknown) -> unknown, holder: unknown, items: { unknown }): { boolean }
    local answers = {}
    for position, item in ipairs(items) do
        local answer = test(holder, item)
        if type(answer) ~= "boolean" then
            return {}
        end
        answers[position] = answer
    end
    return answers
end

-- `changes` is a list in which each function is followed by its first argument, and by a list of second ones.
function editing.try_tests(): { { boolean } }
    local questions: { any } = editing.changes
    local all: { { boolean } } = {}
    for index = 1, #questions, 3 do
        local succeeded, answers = pcall(try_test, questions[index], questions[index + 1], questions[index + 2])
        all[#all + 1] = if succeeded then answers else {}
    end
    return all
end

-- `changes` is a list in which each function is followed by its two arguments. Returns whether each call has succeeded.
function editing.call_hooks(): { boolean }
    local calls: { any } = editing.changes
    editing.changes = false
    local results = {}
    for index = 1, #calls, 3 do
        local hook, holder, item = calls[index], calls[index + 1], calls[index + 2]
        local succeeded = callbacks.try_without_yield(owners.state.scene_owner, "an edit", hook, holder, item)
        table.insert(results, succeeded)
    end
    return results
end

-- Returns whether a module is one of the `edited` chunks, or requires one through any others.
local function uses_edited(module: modules.Module, edited: { string }, seen: { [modules.Module]: boolean }): boolean
    if seen[module] then
        return false
    end
    seen[module] = true
    for _, chunk in module.required do
        local required = modules.by_chunk[chunk]
        if required and uses_edited(required, edited, seen) then
            return true
        end
    end
    return table.find(edited, module.chunk) ~= nil
end

-- Calls `on_reload` in the instances that use an `edited` chunk, and in those of `holders`, where false is the scene.
function editing.announce(edited: { string }, holders: { Entity | false })
    local is_reached: { [unknown]: boolean } = {}
    for _, holder in holders do
        is_reached[holder] = true
    end
    for _, module in modules.by_chunk do
        is_reached[module] = uses_edited(module, edited, {})
    end

    for _, instance in instances.all() do
        if is_reached[instance.module] or is_reached[instance.entity or false] then
            instances.notify(instance, "on_reload")
        end
    end
end

return editing
