--!strict
--!native
-- Finds and copies the defaults of a script's props, which it declares as in `Script.props = { speed = 1 }`.
local modules = require("./modules")
local natives = require("./natives")

type Table = natives.Table

local host = natives.host

local MAX_DEPTH = host.nesting_limit()
-- The depth of a value that is not inside any table.
local TOP_LEVEL = 0
local NO_PROPS = table.freeze({}) :: Table

local props = {}

local function copy_at_depth(value: unknown, depth: number): unknown
    if type(value) ~= "table" then
        return value
    end
    if depth > MAX_DEPTH then
        host.fail(`a prop's default contains itself, or nests past the limit of {MAX_DEPTH}`)
    end

    local result: Table = {}
    for key, inner in value :: Table do
        result[key] = copy_at_depth(inner, depth + 1)
    end
    return result
end

-- Returns a deep copy of a value, without its metatables.
function props.copy<T>(value: T): T
    return copy_at_depth(value, TOP_LEVEL) :: T
end

-- Returns a table with a deep copy of each default, so that no two instances share one.
function props.copy_defaults(declared: Table): Table
    local values: Table = {}
    for name, default in declared do
        values[name] = copy_at_depth(default, TOP_LEVEL)
    end
    return values
end

-- Returns the table that this one inherits from, as a Lua class does.
local function base_of(class: unknown): Table?
    local metatable: unknown = getmetatable(class :: Table)
    if type(metatable) ~= "table" then
        return nil
    end
    local base = rawget(metatable :: Table, "__index")
    return if type(base) == "table" and base ~= class then base :: Table else nil
end

-- Returns a list of a table and its base classes, with the root class first. It is empty if `derived` is not a table.
local function inheritance_chain(derived: unknown): { Table }
    local chain: { Table } = {}
    local class = derived
    while type(class) == "table" and #chain < MAX_DEPTH do
        table.insert(chain, 1, class :: Table)
        class = base_of(class)
    end
    return chain
end

-- Returns a script's props with their defaults, including inherited ones. Both the script's table and its `props` table
-- may have base classes. A derived class's default overrides that of its base.
local function find_declared(module: modules.Module): Table
    local script = module.value :: Table
    local own = script.props :: Table?
    -- With no inheritance there is nothing to merge.
    if not (base_of(script) or base_of(own)) then
        return own or NO_PROPS
    end

    local all: Table = {}
    for _, class in inheritance_chain(script) do
        for _, layer in inheritance_chain(rawget(class, "props")) do
            for name, default in next, layer do
                all[name] = default
            end
        end
    end
    if next(all) then
        return all
    end
    return own or NO_PROPS
end

-- Returns what `find_declared` does, and notes it in the module, where the overlay can read it.
function props.declared_by(module: modules.Module): Table
    local declared = find_declared(module)
    module.declared_props = declared
    return declared
end

return props
