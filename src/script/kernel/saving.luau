--!strict
-- Wraps the API's `save.set` to pass Rust the name of the running script. Mods and the game have separate size limits
-- in the save, so Rust must know whose value it is.
local api = require("./api")
local natives = require("./natives")
local owners = require("./owners")

local native_set = natives.wrapped["save.set"]

local save = api.module("save")

function save.set(key: unknown, value: unknown)
    native_set(key, value, owners.state.owner.name)
end

return {}
