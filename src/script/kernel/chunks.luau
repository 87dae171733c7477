--!strict
-- Loads each of a game's files into the VM only once, however many scenes run it.
--
-- Luau never reuses the memory of machine code that it has freed, so loading a file for each scene would leak. A file
-- is loaded once as a function, its *template*, and each scene runs a copy of that function with globals of its own.
--
-- The catch is Luau's *imports*. While it loads a file, Luau evaluates each dotted name that the code reads, such as
-- `math.pi`, in the globals that it is given, and caches the value for good. All copies of a template share that
-- cache, so a template may be loaded only with values that stay the same from scene to scene.
local api = require("./api")
local natives = require("./natives")

type Function = natives.Function
type Table = natives.Table

type Template = {
    top_level: Function,
    -- The result of `host.compile` when the template was loaded. It changes when the file is edited.
    revision: number,
}

local host = natives.host

-- By chunk name.
local templates: { [string]: Template } = {}

local chunks = {}
chunks.templates = templates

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

-- Loads a file with only the globals that are the same in every scene. A library that the file may change is left out,
-- so Luau cannot cache its members, and looks them up in the file's own copy as the code runs.
local function load_template(chunk: string): Function
    local may_change = libraries_that_may_change(chunk)
    local lasting_globals: Table = {}
    for name, value in api.globals do
        if not may_change[name] then
            lasting_globals[name] = value
        end
    end
    return host.load(chunk, lasting_globals)
end

-- Returns the top level of a file, as a function with these globals. `chunk` is the file's name for Luau, as
-- `host.locate_script` or `host.locate_required` returns it.
function chunks.load(chunk: string, globals: Table): Function
    local revision = host.compile(chunk)
    local template = templates[chunk]
    if not template or template.revision ~= revision then
        template = { top_level = load_template(chunk), revision = revision }
        templates[chunk] = template
    end
    return host.copy_function(template.top_level, globals)
end

return chunks
