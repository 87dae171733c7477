--!strict
-- Loads a game's files. Each runs once in a scene, with globals of its own.
local api = require("./api")
local arguments = require("./arguments")
local callbacks = require("./callbacks")
local chunks = require("./chunks")
local natives = require("./natives")
local owners = require("./owners")

type Table = natives.Table

-- A file that has run in this scene.
export type Module = {
    -- The name that Luau knows the file by: its path, with its layer if a mod has covered it.
    chunk: string,
    -- The name under which it was first required, or named as a script.
    name: string,
    -- Maps each name that it has passed to `require` to the chunk name of that file.
    required: { [string]: string },
    -- What `require` returns for it. For a script, that is the table of callbacks.
    value: unknown,
    globals: Table,
    -- The owner of the timers and subscriptions that its top level starts. See `owners.luau`.
    owner: owners.Owner,
    -- The metatable of each `self`, once the module is used as a script.
    class: { __index: unknown, __newindex: unknown }?,
    -- Its props with their defaults, as `props.declared_by` last found them.
    declared_props: Table?,
}

local host = natives.host

local by_chunk: { [string]: Module } = {}
-- By the name that scenes give a script.
local by_script_name: { [string]: Module } = {}
-- The chunks whose top levels are running, outermost first.
local loading: { string } = {}

local modules = {}
modules.by_chunk = by_chunk

local load_module: (chunk: string, name: string, prepare_globals: ((Table, string) -> ())?) -> Module

-- Adds Lua 5.1's `module` and `package`. A file's globals are its own already, so they serve as the module's table.
local function add_lua51_module_support(globals: Table, name: string)
    local loaded: Table = {}
    globals.package = { loaded = loaded, seeall = function() end }
    function globals.module(declared_name: unknown)
        globals._M = globals
        globals._NAME = declared_name
        loaded[name] = globals
    end
end

-- Returns whether `name` is a standard library, such as "string", and no file of the game has that name.
local function means_standard_library(name: string, chunk: string): boolean
    return type(_G[name]) == "table" and not pcall(host.locate_required, name, chunk) and api.globals[name] ~= nil
end

-- Returns new globals for a file. The second result is for `Module.required`, and the file's `require` fills it in.
function modules.new_globals(chunk: string): (Table, { [string]: string })
    local required: { [string]: string } = {}
    local globals: Table = {}
    for _, name in chunks.COPIED_LIBRARIES do
        globals[name] = table.clone(api.module(name))
    end
    globals._G = globals

    function globals.require(name: string): unknown
        arguments.expect(name, "string", "require", 1)
        if not required[name] then
            if means_standard_library(name, chunk) then
                return globals[name]
            end
            required[name] = host.locate_required(name, chunk)
        end
        return load_module(required[name], name, add_lua51_module_support).value
    end

    function globals.loadstring(text: string, name: unknown): (natives.Function?, string?)
        arguments.expect(text, "string", "loadstring", 1)
        return host.load_text(text, if type(name) == "string" then name else "loadstring", globals)
    end

    return setmetatable(globals, { __index = api.globals }), required
end

-- Reads a field without metamethods. Returns nil if `holder` is not a table.
local function raw_field(holder: unknown, key: string): unknown
    return if type(holder) == "table" then rawget(holder :: Table, key) else nil
end

-- Returns what `require` gives for a module whose top level has just returned `returned`.
local function value_of(module: Module, returned: unknown): unknown
    if returned ~= nil then
        return returned
    end
    -- As in Lua 5.1, a file that returns nothing gives what it has put in `package.loaded`, or else true.
    local package = raw_field(module.globals, "package")
    local loaded = raw_field(package, "loaded")
    return raw_field(loaded, module.name) or true
end

local function run_top_level(module: Module): unknown
    local top_level = chunks.load(module.chunk, module.globals)
    return callbacks.call_without_yield(module.owner, "a file's top level", top_level, module.name)
end

local function refuse_cycle(chunk: string)
    local position = table.find(loading, chunk)
    if position then
        host.fail(
            `require: these files form a cycle: {table.concat(loading, " -> ", position)} -> {chunk}`,
            "move what they share to a third file"
        )
    end
end

-- Returns the module of a file. If the file has not run in this scene yet, this runs its top level first.
function load_module(chunk: string, name: string, prepare_globals: ((Table, string) -> ())?): Module
    local known = by_chunk[chunk]
    if known then
        return known
    end
    refuse_cycle(chunk)

    local globals, required = modules.new_globals(chunk)
    if prepare_globals then
        prepare_globals(globals, name)
    end
    local module: Module = {
        chunk = chunk,
        name = name,
        required = required,
        -- This gets its real value once the top level has run.
        value = true,
        globals = globals,
        owner = owners.new(chunk),
    }

    table.insert(loading, chunk)
    local succeeded, result = host.guarded(run_top_level, module)
    table.remove(loading)
    if not succeeded then
        owners.release_all(module.owner)
        -- Level 0 raises the error again unchanged, with no position added.
        error(result, 0)
    end

    module.value = value_of(module, result)
    by_chunk[chunk] = module
    return module
end

-- Raises an error unless a module can be used as a script.
local function expect_script(module: Module)
    if type(module.value) ~= "table" then
        host.fail_in(
            module.chunk,
            "a script should return a table",
            "end the file with `return` and the script's table"
        )
    end
    local props = (module.value :: Table).props
    if props ~= nil and type(props) ~= "table" then
        host.fail_in(module.chunk, "a script's `props` should be a table of defaults", "write `props = { speed = 1 }`")
    end
end

-- Returns the module of the script that a scene or an entity names.
function modules.load_script(name: string): Module
    local module = by_script_name[name]
    if not module then
        module = load_module(host.locate_script(name), name)
        expect_script(module)
        by_script_name[name] = module
    end
    return module
end

-- Runs a file, if it has not run, to find its errors.
function modules.run_file(path: string, is_script: boolean)
    local module = load_module(host.locate_file(path), path)
    if is_script then
        expect_script(module)
    end
end

-- Runs a file as `require(name)` does, unless it has run.
function modules.require_chunk(chunk: string, name: string, is_script: boolean)
    local module = load_module(host.locate_file(chunk), name, if is_script then nil else add_lua51_module_support)
    if is_script then
        expect_script(module)
    end
end

-- Makes these the modules that have run, as a live edit has merged them.
function modules.replace_all(list: { Module })
    table.clear(by_chunk)
    table.clear(by_script_name)
    for _, module in list do
        by_chunk[module.chunk] = module
    end
end

-- Ends what the top levels have started, as the scene ends.
function modules.retire_all()
    for _, module in by_chunk do
        owners.retire(module.owner)
    end
end

-- Forgets every module, so that each runs again in the next scene.
function modules.forget_all()
    table.clear(by_chunk)
    table.clear(by_script_name)
    table.clear(loading)
end

return modules
