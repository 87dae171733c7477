--!strict
-- The tables of the API that games see. Rust has put its natives in them, the kernel's modules add their own
-- functions, and then `sandbox.seal` freezes them.
local natives = require("./natives")

local host = natives.host

-- The functions of a module such as `task`, or the methods of a kind of handle such as `Task`. A handle is an object
-- that the API gives to games.
export type Members = { [string]: unknown }
-- The metatable of a kind of handle. `getmetatable` gives the kind's name in its place.
-- `__handle` tells `print` and the overlay to show that name too, and not the handle's fields.
export type Class = { __index: unknown, __metatable: string, __handle: string }

local api = {}

-- The globals that every script inherits.
api.globals = natives.api_globals
-- The methods of each kind of handle, by the kind's name.
api.handles = natives.api_handles

-- Returns the table of one of the API's modules, to add to.
function api.module(name: string): Members
    if api.globals[name] == nil then
        api.globals[name] = {}
    end
    return api.globals[name] :: Members
end

-- Returns the table of the methods of a kind of handle, to add to.
function api.methods(kind: string): Members
    if api.handles[kind] == nil then
        api.handles[kind] = {}
    end
    return api.handles[kind]
end

-- Makes it an error, with a hint, to read a name that `members` lacks.
function api.refuse_unknown_members(name: string, members: Members)
    local function refuse(_: unknown, key: unknown)
        host.unknown_member(name, key)
    end
    setmetatable(members, table.freeze({ __index = refuse }))
end

-- Returns the metatable for a kind of handle.
--
-- With this metatable, reading a field that is nil raises an error, even in the kernel. So an optional field of a
-- handle must either hold false in place of nil, or be read with `rawget`.
function api.class(kind: string, methods: Members): Class
    api.refuse_unknown_members(kind, methods)
    return { __index = methods, __metatable = kind, __handle = kind }
end

return api
