--!strict
-- Runs an edited file's top level again, for its definitions alone. Whatever else it does is refused or taken back.
local api = require("./api")
local callbacks = require("./callbacks")
local events = require("./events")
local heap = require("./heap")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local scenes = require("./scenes")
local settling = require("./settling")

export type Patch = {
    version: string,
    kinds: { [string]: string },
    changed: { [string]: boolean },
    requires: { string },
    may_act: boolean,
}

local host = natives.host

local CHANGING = "set destroy move teleport look_at add_tag remove_tag run animate cancel_actions"

-- Keeps it from changing entities. Returns a function that ends that.
local function shield_entities(): () -> ()
    local metatable, methods = natives.entity_metatable, api.methods("Entity")
    local write, before = metatable.__newindex, table.clone(methods)
    local function refuse(...: any)
        owners.note_refused({ ... })
    end
    metatable.__newindex = refuse
    for name in string.gmatch(CHANGING, "%S+") do
        methods[name :: string] = refuse
    end
    return function()
        metatable.__newindex = write
        for name, method in before do
            methods[name] = method
        end
    end
end

-- What it can reach besides its own locals.
local function shared_with(module: any, patch: Patch): { any }
    local roots: { any } = { scenes.own_script() }
    for _, value in module.globals do
        table.insert(roots, value)
    end
    -- A file that the edit requires for the first time loads now, so that what it does is kept.
    for _, name in patch.requires do
        table.insert(roots, (module.globals.require(name)))
    end
    for _, chunk in module.required do
        table.insert(roots, modules.by_chunk[chunk] and modules.by_chunk[chunk].value)
    end
    return roots
end

-- The names of the fields that the edit itself assigns in tables that the file has not written out.
local function assigned_elsewhere(patch: Patch): { [string]: boolean }
    local names = {}
    for path in patch.changed do
        local root, name = string.match(path, "^([^.]*).-%.([^.]*)$")
        if root and name and patch.kinds[root] ~= "table" then
            names[name] = true
        end
    end
    return names
end

-- Returns its value, its globals, the old and new value of each field that it has assigned in others' tables, and all
-- else that may hold one of the file's functions.
local function run_again(module: any, patch: Patch): (any, any, { { any } }, { any })
    local globals, ghost = module.globals, owners.new(module.chunk)
    ghost.alive, ghost.is_ghost, ghost.refused = false, true, {}
    local running, fn = table.clone(globals), host.load(patch.version, globals)
    local shared = if patch.may_act then shared_with(module, patch) else {}
    local restore_tables = heap.snapshot(shared, assigned_elsewhere(patch), globals)
    local restore_entities = shield_entities()
    -- Or a global function that the edit has deleted would seem to be defined still.
    for path in patch.changed do
        if patch.kinds[path] == "function" then
            globals[path] = nil
        end
    end

    events.set_ghost_running(true)
    local succeeded, value = host.guarded(callbacks.call_without_yield, ghost, "a file's top level", fn, module.name)
    events.set_ghost_running(false)
    value = if succeeded then modules.value_of(module, value) else value

    restore_entities()
    settling.close_pools(ghost)
    local fresh, assigned, taken_back = table.clone(globals), restore_tables()
    table.clear(globals)
    for name, kept in running do
        globals[name] = kept
    end
    if not succeeded then
        error(value, 0)
    end
    return value, fresh, assigned, { shared, taken_back, ghost.refused }
end

return { run_again = run_again }
