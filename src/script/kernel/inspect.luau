--!strict
-- What the overlay asks of the scripts: their fields, the console, and the profile.
local callbacks = require("./callbacks")
local display = require("./display")
local events = require("./events")
local instances = require("./instances")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local props = require("./props")
local scenes = require("./scenes")

type Table = natives.Table
-- One field of a script, as `{ name, text }`. A prop whose value RON can hold has a third item: `{ name, text, ron }`.
type Row = { string }

local host = natives.host
local state = owners.state

local MAX_ROWS = 1000
-- How many levels of tables are shown, in a field of a script and in a result of the console.
local FIELD_TABLE_DEPTH = 2
local CONSOLE_TABLE_DEPTH = 3

local inspect = {}

local function add_rows(rows: { Row }, instance: instances.ScriptInstance)
    local declared = props.declared_by(instance.module)
    for key, value in next, instance.self do
        -- The kernel sets `self.entity`, so it is not part of the script's own state.
        if type(key) == "string" and key ~= "entity" and #rows < MAX_ROWS then
            local row: Row = { key, display.show(value, FIELD_TABLE_DEPTH) }
            local ron = if declared[key] ~= nil then host.ron_text(value) else nil
            if ron then
                table.insert(row, ron)
            end
            table.insert(rows, row)
        end
    end
end

-- Returns the fields of the `self` of an entity's script, sorted by name. Nil stands for the scene's scripts.
function inspect.script_state(entity: Entity?): { Row }
    local rows: { Row } = {}
    for _, instance in instances.of(entity) do
        add_rows(rows, instance)
    end
    table.sort(rows, function(one: Row, other: Row): boolean
        return one[1] < other[1]
    end)
    return rows
end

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
local console: { globals: Table, owner: owners.Owner }? = nil

local function console_globals(): Table
    if console and console.owner == state.scene_owner then
        return console.globals
    end
    local globals = modules.new_globals("console")
    console = { globals = globals, owner = state.scene_owner }
    return globals
end

-- Shows the results of a `pcall` in the console.
local function reply(succeeded: boolean, ...: unknown)
    local results = table.pack(...)
    for index = 1, results.n do
        local result = results[index]
        local text = if succeeded then display.show(result, CONSOLE_TABLE_DEPTH) else host.error_text(result)
        local is_error = not succeeded
        host.console_reply(text, is_error)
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

-- Turns the timing of scripts and the log of events on or off.
function inspect.set_profiling(on: boolean)
    state.is_profiling = on
    events.set_logging(on)
end

local function count_owned(owner: owners.Owner): number
    return if owner.resources then #owner.resources else 0
end

-- Returns `handler_count, resource_count`, for tests of leaks. The resources are the timers, subscriptions and waiting
-- threads that scripts own.
function inspect.count_resources(): (number, number)
    local count = 0
    for _, instance in instances.all() do
        count += count_owned(instance)
    end
    for _, module in modules.by_chunk do
        count += count_owned(module.owner)
    end
    return events.count_handlers(), count
end

return inspect
