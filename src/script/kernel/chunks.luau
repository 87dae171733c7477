--!strict
-- Loads a game's file so that it sees its own changes to `math`, `string` and `table`.
--
-- The catch is Luau's *imports*. While it loads a file, Luau evaluates each dotted name that the code reads, such as
-- `string.split`, and caches the value for good. A file that defines its own `string.split` would still call Luau's.
local api = require("./api")
local natives = require("./natives")

type Function = natives.Function
type Table = natives.Table

local host = natives.host

local chunks = {}

-- Each file gets its own copy of these standard libraries in each scene, because older Lua code adds functions to them.
chunks.COPIED_LIBRARIES = { "string", "table", "math" }

-- Returns the set of the copied libraries that a file might change.
--
-- Code that only reads `math.pi` has the import `math.pi`. Code that could change the library needs the table itself,
-- as in `math.round2 = ...` or `local m = math`, and so has the bare import `math`. To tell the two apart, this loads
-- the file, without running it, under fake globals that count what Luau evaluates. Each import reads the library once,
-- and only a dotted one goes on to read a member. So more reads of a library than of its members mean a bare import.
local function libraries_that_may_change(chunk: string): { [string]: boolean }
    local library_reads: { [string]: number } = {}
    local member_reads: { [string]: number } = {}

    local function read_global(_: unknown, name: string): unknown
        if not table.find(chunks.COPIED_LIBRARIES, name) then
            return nil
        end
        library_reads[name] = (library_reads[name] or 0) + 1
        local function read_member()
            member_reads[name] = (member_reads[name] or 0) + 1
        end
        return setmetatable({}, { __index = read_member })
    end

    local fake_globals: Table = {}
    host.load_interpreted(chunk, setmetatable(fake_globals, { __index = read_global }))

    local may_change: { [string]: boolean } = {}
    for name, reads in library_reads do
        may_change[name] = reads > (member_reads[name] or 0)
    end
    return may_change
end

-- Returns the top level of a file, as a function with these globals, which `modules.new_globals` has just made.
-- `chunk` is the file's name for Luau, as `host.locate_script` or `host.locate_required` returns it.
function chunks.load(chunk: string, globals: Table): Function
    -- A library that the file may change reads as nil during the load, because nil is the one value that Luau does not
    -- cache. It then looks the library's members up as the code runs.
    local hidden: Table = {}
    for name, may_change in libraries_that_may_change(chunk) do
        if may_change then
            hidden[name] = globals[name]
            globals[name] = nil
        end
    end
    local function inherit_unless_hidden(_: unknown, name: string): unknown
        return if hidden[name] then nil else api.globals[name]
    end

    local usual_metatable = getmetatable(globals)
    setmetatable(globals, { __index = inherit_unless_hidden })
    local top_level = host.load(chunk, globals)
    setmetatable(globals, usual_metatable)
    for name, library in hidden do
        globals[name] = library
    end
    return top_level
end

return chunks
