local best = require("lib/best")
local style = require("lib/style")
local text = require("lib/text")

local words = text.choose(
    { best = "Best", mods = "Mods", quit = "Quit" },
    { best = "最佳", mods = "模组", quit = "退出" }
)

local Menu = {}

local function level_button(level: Listing)
    if style.button(level.title, level.name, false, 280) then
        scene.load(level.name)
    end
    local result = best.get(level.name)
    if result then
        ui.label(`{words.best} {text.number(result)}`, style.quiet)
    end
end

function Menu:ui()
    ui.panel({ anchor = "center" }, function()
        ui.label(scene.get("title"), style.title)
        for _, level in scene.list() do
            if level.name ~= scene.name() then
                level_button(level)
            end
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
