--!strict
-- Notes what scripts look at while a scene starts. It is loaded only into a runtime that is started for that alone.
local api = require("./api")
local natives = require("./natives")

type Set = { [string]: boolean }

local host = natives.host
local read_field = host.read_field
local chunks: { [string]: any } = {}
local fields: { [any]: Set } = {}
local asked: { [string]: Set } = { tagged = {}, find = {}, get = {} }

local function first_name(path: any): string
    return type(path) == "string" and string.match(path, "^[%w_]*") or ""
end

local function note_field(entity: any, path: any)
    if typeof(entity) == "Entity" then
        fields[entity] = fields[entity] or {}
        fields[entity][first_name(path)] = true
        local parent = path == "world_position" and read_field(entity, "alive") and read_field(entity, "parent")
        if parent then
            note_field(parent, path)
            note_field(parent, "rotation")
            note_field(parent, "scale")
        end
    end
end

local function listen(owner: any, name: string, hear: (any, any) -> ())
    local original, was_frozen = owner[name], host.set_frozen(owner, false)
    owner[name] = function(first: any, second: any, ...: any): ...any
        hear(first, second)
        return original(first, second, ...)
    end
    host.set_frozen(owner, was_frozen)
end

listen(natives.entity_metatable, "__index", note_field)
listen(api.methods("Entity"), "get", note_field)
listen(api.module("scene"), "read", function(entities: any, field: any)
    for _, entity in if type(entities) == "table" then entities else {} do
        note_field(entity, field)
    end
end)
for name, given in asked do
    listen(api.module("scene"), name, function(text: any)
        given[if name == "get" then first_name(text) else tostring(text)] = true
    end)
end

local load, hooked_host = host.load, host :: any
function hooked_host.load(chunk: string, globals: any): any
    chunks[chunk] = load(chunk, globals)
    return chunks[chunk]
end

local function take_trace()
    return { top_levels = chunks, members = fields, tags = asked.tagged, names = asked.find, settings = asked.get }
end

return { take_trace = take_trace }
