--!strict
-- The API's `save.set`, which tells Rust which script is running, so that it can tell a mod's values from the game's.
local api = require("./api")
local natives = require("./natives")
local owners = require("./owners")

local native_set = natives.wrapped["save.set"]

local save = api.module("save")

function save.set(key: unknown, value: unknown)
    native_set(key, value, owners.state.owner.name)
end

return {}
