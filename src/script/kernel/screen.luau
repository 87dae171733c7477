--!strict
-- The parts of `ui` that take a function, and the handles of sounds.
local host: any, api: any, kernel: any = ...

local ui, audio = api.ui, api.audio
local open_panel, close = ui.panel, host.close_ui_group

function ui.panel(options: any, contents: any)
    if contents == nil then
        options, contents = nil, options
    end
    kernel.expect(contents, "function", "ui.panel", 2)
    local level = open_panel(options)
    contents()
    close(level)
end

for _, name in { "row", "column" } do
    local open, where = ui[name], `ui.{name}`
    ui[name] = function(contents: any)
        kernel.expect(contents, "function", where, 1)
        local level = open()
        contents()
        close(level)
    end
end

local stop = api.Playback.stop
local Playback = kernel.class("Playback", api.Playback)

function api.Playback.stop(playback: any)
    kernel.expect_self(playback, "Playback", "stop")
    stop(playback.id)
end

for _, name in { "play", "music" } do
    local play = audio[name]
    audio[name] = function(path: string, options: any): any
        return setmetatable({ id = play(path, options) }, Playback)
    end
end
