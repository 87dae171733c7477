--!strict
-- The functions of the API's `audio` module that return a handle, which wraps the id that Rust gives a sound.
local api = require("./api")
local arguments = require("./arguments")
local natives = require("./natives")

type Playback = { id: natives.SoundId }

local wrapped = natives.wrapped

local audio = api.module("audio")
local playback_methods = api.methods("Playback")
local PLAYBACK_CLASS = api.class("Playback", playback_methods)

function audio.play(path: unknown, options: unknown): Playback
    return setmetatable({ id = wrapped["audio.play"](path, options) }, PLAYBACK_CLASS)
end

function audio.music(path: unknown, options: unknown): Playback
    return setmetatable({ id = wrapped["audio.music"](path, options) }, PLAYBACK_CLASS)
end

function playback_methods.stop(playback: Playback)
    arguments.expect_self(playback, "Playback", "stop")
    wrapped["Playback.stop"](playback.id)
end

return {}
