--!strict
-- Loads each of a game's files into the VM only once, however many scenes run it.
--
-- Luau never reuses the memory of machine code that it has freed, so loading a file for each scene would leak. A file
-- is loaded once as a function, its *template*, and each scene runs a copy of that function with globals of its own.
--
-- While Luau loads a file, it resolves names such as `scene.find` and `math.pi` in the globals that it is given, and
-- caches the results for good. Every copy shares that cache, so it must hold nothing that belongs to one scene.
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

-- Returns the set of the copied libraries that a file uses as a whole, as in `math.round2 = ...` or `local m = math`,
-- and not only to read a member. To find them, it loads the file with fake globals that count the names that Luau
-- resolves. The file does not run.
local function libraries_used_whole(chunk: string): { [string]: boolean }
    -- For each library, how many lookups did not go on to a member.
    local whole_uses: { [string]: number } = {}

    local function look_up_global(_: unknown, name: string): unknown
        if not table.find(chunks.COPIED_LIBRARIES, name) then
            return nil
        end
        whole_uses[name] = (whole_uses[name] or 0) + 1
        local function look_up_member()
            whole_uses[name] -= 1
        end
        return setmetatable({}, { __index = look_up_member })
    end

    local counting_globals: Table = {}
    host.load_interpreted(chunk, setmetatable(counting_globals, { __index = look_up_global }))

    local used_whole: { [string]: boolean } = {}
    for name, count in whole_uses do
        used_whole[name] = count > 0
    end
    return used_whole
end

-- Loads a file with only the globals that are the same in every scene. A library that the file may change is left out,
-- so Luau cannot cache its members, and looks them up in the file's own copy as the code runs.
local function load_template(chunk: string): Function
    local used_whole = libraries_used_whole(chunk)
    local lasting_globals: Table = {}
    for name, value in api.globals do
        if not used_whole[name] then
            lasting_globals[name] = value
        end
    end
    return host.load(chunk, lasting_globals)
end

-- Returns the top level of a file that has been located, as a function with these globals.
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
