--!strict
-- Script files: each runs once in a scene, with globals of its own.
local host: any, api: any, kernel: any = ...

type Module = {
    chunk: string,
    -- The name that it was first asked for by, and the chunk name of its newest patch.
    name: string,
    version: string,
    -- How many modules had finished loading when it did.
    position: number,
    -- The chunk behind each name that it has required.
    required: { [string]: string },
    value: any,
    globals: any,
    -- Holds what the file's top level starts.
    owner: any,
    -- The metatable of each `self`, once the module is used as a script.
    class: any,
}

local NESTING: number = host.nesting_limit()
local NO_PROPS = table.freeze({})

-- By chunk name, and by the name that scenes give a script.
local modules: { [string]: Module } = {}
local scripts: { [string]: Module } = {}
local loading: { string } = {}
local loaded = 0

local load_module: (string, string, boolean?) -> Module

local function new_globals(chunk: string): (any, { [string]: string })
    -- Older libraries add to these three, and that must stay their own affair.
    local globals: any = { string = table.clone(string), table = table.clone(api.table), math = table.clone(api.math) }
    globals._G = globals
    local found: { [string]: string } = {}
    function globals.require(name: string): any
        kernel.expect(name, "string", "require", 1)
        -- Some libraries ask for the standard ones by name.
        if
            type(_G[name]) == "table"
            and not found[name]
            and not pcall(host.locate_required, name, chunk)
            and api[name]
        then
            return globals[name]
        end
        found[name] = found[name] or host.locate_required(name, chunk)
        return load_module(found[name], name, true).value
    end
    function globals.loadstring(text: string, name: string?): (any, string?)
        kernel.expect(text, "string", "loadstring", 1)
        return host.load_text(text, if type(name) == "string" then name else "loadstring", globals)
    end
    return setmetatable(globals, { __index = api }), found
end

-- Lua 5.1's other ways to be a module. A file's globals are its own already, so they serve as the module's table.
local function allow_old_styles(globals: any, name: string)
    local package = { loaded = {} :: any, seeall = function() end }
    globals.package = package
    function globals.module(declared: any)
        globals._M, globals._NAME, package.loaded[name] = globals, declared, globals
    end
end

-- What `require` gives for a file whose top level has just returned this.
function kernel.module_value(module: Module, returned: any): any
    if returned ~= nil then
        return returned
    end
    local package = rawget(module.globals, "package")
    local registered = type(package) == "table" and rawget(package, "loaded")
    return type(registered) == "table" and rawget(registered :: any, module.name) or true
end

local function run_file(module: Module, name: string): any
    return kernel.call_now(module.owner, "a file's top level", host.load(module.chunk, module.globals), name)
end

function load_module(chunk: string, name: string, is_required: boolean?): Module
    local known = modules[chunk]
    if known then
        return known
    end
    local position = table.find(loading, chunk)
    if position then
        host.fail(
            `require: these files form a cycle: {table.concat(loading, " -> ", position)} -> {chunk}`,
            "move what they share to a third file"
        )
    end
    local module: any = { chunk = chunk, name = name, version = chunk, value = true, owner = kernel.new_owner(chunk) }
    module.globals, module.required = new_globals(chunk)
    if is_required then
        allow_old_styles(module.globals, name)
    end
    table.insert(loading, chunk)
    local succeeded, value = host.guarded(run_file, module, name)
    table.remove(loading)
    if not succeeded then
        kernel.drop_all(module.owner)
        error(value, 0)
    end
    module.value = kernel.module_value(module, value)
    loaded += 1
    modules[chunk], module.position = module, loaded
    return module
end

local function expect_script(module: Module)
    local script = module.value
    if type(script) ~= "table" then
        host.fail_in(
            module.chunk,
            "a script should return a table",
            "end the file with `return` and the script's table"
        )
    elseif script.props ~= nil and type(script.props) ~= "table" then
        host.fail_in(module.chunk, "a script's `props` should be a table of defaults", "write `props = { speed = 1 }`")
    end
end

-- The table that this one inherits from, as a Lua class does.
local function base_of(class: any): any
    local metatable: any = getmetatable(class)
    local base = type(metatable) == "table" and rawget(metatable, "__index")
    return if type(base) == "table" and base ~= class then base else nil
end

local function gather_props(script: any, into: any, depth: number)
    if script and depth < NESTING then
        gather_props(base_of(script), into, depth + 1)
        local props, chain = rawget(script, "props"), {}
        while type(props) == "table" and #chain < NESTING do
            table.insert(chain, 1, props)
            props = base_of(props)
        end
        for _, layer in chain do
            for name, default in next, layer do
                into[name] = default
            end
        end
    end
end

-- A script's props and their defaults, laid over those of the scripts that it inherits from.
function kernel.declared_props(module: Module): any
    local script = module.value
    local props = script.props
    if not (base_of(script) or base_of(props)) then
        return props or NO_PROPS
    end
    local all = {}
    gather_props(script, all, 0)
    return if next(all) then all else props or NO_PROPS
end

function kernel.load_script(name: string): Module
    local module = scripts[name]
    if not module then
        module = load_module(host.locate_script(name), name)
        expect_script(module)
        module.class = module.class or { __index = module.value, __newindex = kernel.add_field }
        scripts[name] = module
    end
    return module
end

function kernel.forget_modules()
    table.clear(modules)
    table.clear(scripts)
    table.clear(loading)
    loaded = 0
end

function kernel.run_module(chunk: string, is_script: boolean)
    local module = load_module(host.locate_file(chunk), chunk)
    if is_script then
        expect_script(module)
    end
end

kernel.modules, kernel.new_globals = modules, new_globals
