local best = require("lib/best")
local cursor = require("lib/cursor")
local style = require("lib/style")
local text = require("lib/text")

local words = text.choose(
    { best = "Best", mods = "Mods", quit = "Quit" },
    { best = "最佳", mods = "模组", quit = "退出" }
)

local Menu = {}

function Menu:init()
    self.cursor = cursor.new()
    -- One level in each.
    self.rows = {}
    for _, level in scene.list() do
        if level.name ~= scene.name() then
            table.insert(self.rows, { level })
        end
    end
end

local function level_button(level: Listing, is_selected: boolean)
    if cursor.button(level.title, level.name, is_selected, 280) then
        scene.load(level.name)
    end
    local result = best.get(level.name)
    if result then
        ui.label(`{words.best} {text.number(result)}`, style.quiet)
    end
end

function Menu:ui()
    local selected = cursor.steer(self.cursor, self.rows)
    ui.panel({ anchor = "center" }, function()
        ui.label(scene.get("title"), style.title)
        for _, row in self.rows do
            level_button(row[1], row[1] == selected)
        end
        ui.separator()
        ui.row(function()
            if style.button(words.mods, "mods") then
                game.show_mods()
            end
            if style.button(words.quit, "quit") then
                game.quit()
            end
        end)
    end)
end

return Menu
