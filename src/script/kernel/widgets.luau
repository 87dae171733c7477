--!strict
-- The functions of the API's `ui` module that group widgets. They are in the kernel because each calls a game's
-- function, which a native cannot do. Opening a group returns its level of nesting, by which it is closed again.
local api = require("./api")
local arguments = require("./arguments")
local natives = require("./natives")

local expect = arguments.expect
local open_panel = natives.wrapped["ui.panel"]
local open_row = natives.wrapped["ui.row"]
local open_column = natives.wrapped["ui.column"]
local close_group = natives.host.close_ui_group

local ui = api.module("ui")

local function add_panel(options: unknown, add_contents: () -> ())
    expect(add_contents, "function", "ui.panel", 2)
    local level = open_panel(options)
    add_contents()
    close_group(level)
end

-- The options may be left out.
function ui.panel(options: unknown, add_contents: (() -> ())?)
    if add_contents == nil then
        -- The call was `ui.panel(contents)`, so the first argument is the function.
        local no_options = nil
        add_panel(no_options, options :: () -> ())
    else
        add_panel(options, add_contents)
    end
end

function ui.row(add_contents: () -> ())
    expect(add_contents, "function", "ui.row", 1)
    local level = open_row()
    add_contents()
    close_group(level)
end

function ui.column(add_contents: () -> ())
    expect(add_contents, "function", "ui.column", 1)
    local level = open_column()
    add_contents()
    close_group(level)
end

return {}
