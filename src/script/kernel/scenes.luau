--!strict
-- Starts and ends the scripts of a whole scene, and begins each tick.
local actions = require("./actions")
local api = require("./api")
local instances = require("./instances")
local lifecycle = require("./lifecycle")
local loops = require("./loops")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local pools = require("./pools")
local props = require("./props")
local settling = require("./settling")
local tasks = require("./tasks")

type ScriptInstance = instances.ScriptInstance

-- The progress of a scene's start. It goes on past each problem, so that one pass reports them all.
type Startup = {
    created: { ScriptInstance },
    -- The set of scripts that did not load, by name, so that each is reported once.
    failed_scripts: { [string]: boolean },
    is_valid: boolean,
}

local host = natives.host
local state = owners.state

-- The `self` of the scene's own script.
local scene_self: natives.Table? = nil

local scenes = {}

function scenes.own_script(): natives.Table?
    return scene_self
end
api.module("scene").script = scenes.own_script

-- Makes these the instances of the scene's scripts, as a live edit has merged them.
function scenes.replace_instances(list: { ScriptInstance })
    table.clear(instances.of_scene)
    table.move(list, 1, #list, 1, instances.of_scene)
    local _, has_own_script = host.scene_scripts()
    scene_self = if has_own_script and list[1] then list[1].self else nil
end

local function keep_problem(startup: Startup, problem: unknown)
    startup.is_valid = false
    host.keep_problem(problem)
end

-- Creates an instance. If that fails, it keeps the problem and returns nil.
local function try_create(startup: Startup, entity: Entity?, script_name: string, has_props: boolean): ScriptInstance?
    if startup.failed_scripts[script_name] then
        return nil
    end
    local has_loaded, problem = host.guarded(lifecycle.load_script, script_name)
    if not has_loaded then
        startup.failed_scripts[script_name] = true
        keep_problem(startup, problem)
        return nil
    end

    local succeeded, result = host.guarded(lifecycle.create, entity, script_name, has_props)
    if not succeeded then
        keep_problem(startup, result)
        return nil
    end
    table.insert(startup.created, result)
    return result
end

-- Creates the instances of the scene's own script, and of those that mods attach to the scene. Then it checks that each
-- of the scene's props is declared by at least one of them.
local function create_scene_scripts(startup: Startup)
    local names, has_own_script = host.scene_scripts()
    local declared: { natives.Table | false } = {}
    for index, name in names do
        local no_entity = nil
        local has_props = true
        local instance = try_create(startup, no_entity, name, has_props)
        if instance then
            table.insert(instances.of_scene, instance)
            if index == 1 and has_own_script then
                scene_self = instance.self
            end
        end
        -- False tells Rust that the script did not load, so its props are unknown.
        declared[index] = if startup.failed_scripts[name] then false else props.declared_by(modules.load_script(name))
    end

    if not host.check_scene_props(declared) then
        startup.is_valid = false
    end
end

-- Creates the instances of the scene and its entities. If all are valid and `runs_init` is set, it starts them.
function scenes.begin_scene(runs_init: boolean)
    local startup: Startup = { created = {}, failed_scripts = {}, is_valid = true }
    -- Take the list before any file's top level runs. If a top level spawned an entity, `settle` would take the list,
    -- and start all of the scene's entities too early.
    local starting: lifecycle.StartingList = host.take_starting() or {}

    create_scene_scripts(startup)
    for index = 1, #starting, lifecycle.VALUES_PER_ENTITY do
        local entity, script_name, has_props = lifecycle.read_starting(starting, index)
        try_create(startup, entity, script_name, has_props)
    end

    if runs_init and startup.is_valid then
        for _, instance in startup.created do
            lifecycle.start(instance)
        end
    end
end

-- Sets the kernel's clock, and delivers the tick's clicks: each to the entity that it hit, and then to the scene.
function scenes.begin_tick(_dt: number, now: number)
    state.now = now
    while true do
        local click = host.next_click()
        if not click then
            return
        end
        if click.entity then
            instances.notify(instances.by_entity[click.entity], "on_click", click)
        end
        for _, instance in instances.of_scene do
            instances.notify(instance, "on_click", click)
        end
    end
end

-- Rust ends a scene with `begin_ending`, then `end_next_instance` for each instance, and then `clear_scene`. These are
-- separate calls, so that a script which is stopped at a limit does not keep the others from ending.

-- The instances that are yet to end. The last is the next.
local ending: { ScriptInstance } = {}

-- Queues every instance to end, newest first. Returns the chunk name of each, in that order.
function scenes.begin_ending(): { string }
    ending = instances.all()
    -- Add the instances of destroyed entities that are still owed their `on_destroy`.
    local unfinished = settling.take_unfinished()
    if #unfinished > 0 then
        table.move(unfinished, 1, #unfinished, #ending + 1, ending)
        instances.sort_oldest_first(ending)
    end

    local chunks: { string } = {}
    for index = #ending, 1, -1 do
        table.insert(chunks, ending[index].name)
    end
    return chunks
end

function scenes.end_next_instance(calls_on_destroy: boolean)
    local instance = table.remove(ending) :: ScriptInstance
    -- `retire` can fail if the script was stopped halfway through starting a timer or a subscription. The error is
    -- ignored, so that `on_destroy` still runs and can save.
    host.guarded(lifecycle.retire, instance)

    if calls_on_destroy then
        local succeeded, problem = lifecycle.call_on_destroy(instance)
        if not succeeded then
            -- Level 0 raises the error again unchanged, with no position added.
            error(problem, 0)
        end
    end
end

-- Ends all that is left of the scene's scripts, with no `on_destroy`, and leaves the kernel ready for the next scene.
function scenes.clear_scene()
    table.clear(ending)
    -- This call only empties that list.
    settling.take_unfinished()
    for _, instance in instances.by_entity do
        lifecycle.retire(instance)
    end
    for _, instance in instances.of_scene do
        lifecycle.retire(instance)
    end
    owners.retire(state.scene_owner)
    modules.retire_all()

    actions.abandon_all()
    modules.forget_all()
    pools.forget_all()
    tasks.restart_clock()
    loops.clear()
    table.clear(instances.of_scene)
    scene_self = nil
    state.scene_owner = owners.new("the scene")
end

return scenes
