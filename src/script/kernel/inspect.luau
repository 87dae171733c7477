--!strict
-- What the overlay does to the scripts: new props, and the console. It reads their fields without the kernel.
local callbacks = require("./callbacks")
local events = require("./events")
local instances = require("./instances")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local props = require("./props")
local scenes = require("./scenes")

type Table = natives.Table

local host = natives.host
local state = owners.state

local inspect = {}

-- Copies one of the scene's props from the stage into the `self` of the scene's scripts. Other fields are kept.
function inspect.renew_scene_prop(name: string)
    for _, instance in instances.of_scene do
        -- `apply_props` writes all the props, so it is given a scratch table in place of `self`.
        local given: Table = {}
        local no_entity = nil
        host.apply_props(given, props.declared_by(instance.module), no_entity, instance.name)
        if given[name] ~= nil then
            instance.self[name] = given[name]
        end
    end
end

-- The console's globals last for one scene. Each scene has a new `state.scene_owner`, so `owner` tells which scene
-- they were made in.
local console: { globals: Table, owner: owners.Owner? } = { globals = {} }
inspect.console = console

local function console_globals(): Table
    if console.owner ~= state.scene_owner then
        console.globals = modules.new_globals("console")
        console.owner = state.scene_owner
    end
    return console.globals
end

-- Shows the results of a `pcall` in the console.
local function reply(succeeded: boolean, ...: unknown)
    local results = table.pack(...)
    for index = 1, results.n do
        if succeeded then
            host.console_result(results[index])
        else
            host.console_error(host.error_text(results[index]))
        end
    end
end

-- Runs a line of the console, as an expression if it is one, and otherwise as statements.
function inspect.run_console(line: string)
    local globals = console_globals()
    globals.self = scenes.own_script()

    local chunk, problem = host.load_text(`return {line}`, "console", globals)
    if not chunk then
        chunk, problem = host.load_text(line, "console", globals)
    end
    callbacks.call(state.scene_owner, function()
        if chunk then
            reply(pcall(chunk))
        else
            local succeeded = false
            reply(succeeded, problem)
        end
    end)
end

local function count_owned(owner: owners.Owner): number
    return if owner.resources then #owner.resources else 0
end

-- Returns counts for tests of leaks. The resources are the timers, subscriptions and waiting threads that scripts own.
function inspect.count_resources(): { handlers: number, resources: number }
    local count = 0
    for _, instance in instances.all() do
        count += count_owned(instance)
    end
    for _, module in modules.by_chunk do
        count += count_owned(module.owner)
    end
    return { handlers = events.count_handlers(), resources = count }
end

return inspect
