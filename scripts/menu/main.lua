--!strict
-- The menu: every level with its best result, and the settings.

local best = require("lib/best")
local catalogue = require("./catalogue")
local settings = require("lib/settings")
local style = require("lib/style")
local text = require("lib/text")
local words = require("./words")

local Menu = { props = { first = { "river", "disks", "ufo", "patrol" }, columns = 3 } }

type Menu = typeof(Menu.props) & { games: { catalogue.Game } }

local LEVELS: Panel = { anchor = "left", width = 684 }
local TITLE: Panel = { anchor = "top_right", background = false }
local TITLE_STYLE: TextStyle = { size = 72, bold = true, color = "white" }
local OPTIONS: Panel = { anchor = "bottom_right", align = "left" }
local BEST_STYLE: TextStyle = { size = 15, color = "#8fe0b0" }
local BUTTON_WIDTH = 204

function Menu.init(self: Menu)
    local scenes = {}
    for _, level in scene.list("") do
        if level.name ~= scene.name() then
            table.insert(scenes, { name = level.name, title = words.titles[level.title] or level.title })
        end
    end
    self.games = catalogue.group(scenes, self.first, { words.buttons.language, words.buttons.mods, words.buttons.quit })
    settings.play_music("assets/lib/music_calm.wav")
end

local function level_button(level: catalogue.Level, has_row_below: boolean)
    local name: string = level.name
    ui.column(function()
        if style.button(level.title, name, false, BUTTON_WIDTH) then
            scene.load(name)
        end
        local result = best.get(name)
        if result then
            ui.label(string.format(words.best, text.number(result)), BEST_STYLE)
            -- Keeps the result nearer to its own button than to the next.
            if has_row_below then
                ui.space(0)
            end
        end
    end)
end

local function game_section(listed: catalogue.Game, columns: number)
    ui.label(words.games[listed.folder] or (string.gsub(listed.folder, "^%l", string.upper)), style.accent)
    for first = 1, #listed.levels, columns do
        ui.row(function()
            for index = first, math.min(first + columns - 1, #listed.levels) do
                level_button(listed.levels[index], first + columns <= #listed.levels)
            end
        end)
    end
end

local function volume_slider(channel: settings.Channel)
    local before = settings.volume(channel)
    local after = ui.slider(words[channel], before, { id = channel, step = 0.05 })
    if after ~= before then
        settings.set_volume(channel, after)
        audio.play("assets/lib/click.wav")
    end
end

local function options()
    volume_slider("effects")
    volume_slider("music")
    local fullscreen = ui.checkbox(words.fullscreen, game.fullscreen(), { id = "fullscreen" })
    if fullscreen ~= game.fullscreen() then
        game.set_fullscreen(fullscreen)
    end
    ui.row(function()
        if style.button(words.buttons.language, "language") then
            settings.set_language(if settings.language() == "en" then "zh" else "en")
            scene.restart()
        end
        if style.button(words.buttons.mods, "mods") then
            game.show_mods()
        end
        if style.button(words.buttons.quit, "quit") then
            game.quit()
        end
    end)
end

function Menu.ui(self: Menu)
    ui.panel(TITLE, function()
        ui.label("Coracle", TITLE_STYLE)
    end)
    ui.panel(LEVELS, function()
        for _, listed in self.games do
            game_section(listed, self.columns)
        end
    end)
    ui.panel(OPTIONS, options)
end

return Menu
