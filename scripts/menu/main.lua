--!strict
-- The menu: every level with its best result, and the settings.

local best = require("lib/best")
local catalogue = require("./catalogue")
local cursor = require("lib/cursor")
local settings = require("lib/settings")
local style = require("lib/style")
local text = require("lib/text")
local words = require("./words")

local Menu = { props = { first = { "river", "disks", "ufo", "patrol" }, columns = 3 } }

type Rows = { { catalogue.Level } }
type Menu = typeof(Menu.props) & {
    sections: { { heading: string, rows: Rows } },
    -- Those of all sections, for the cursor.
    rows: Rows,
    cursor: cursor.Cursor,
}

local LEVELS: Panel = { anchor = "left", width = 708 }
local TITLE: Panel = { anchor = "top_right", background = false }
local TITLE_STYLE: TextStyle = { size = 72, bold = true, color = "white" }
local OPTIONS: Panel = { anchor = "bottom_right", align = "left" }
local BEST_STYLE: TextStyle = { size = 15, color = "#8fe0b0" }
local BUTTON_WIDTH = 212

function Menu.init(self: Menu)
    local scenes = {}
    for _, level in scene.list("") do
        if level.name ~= scene.name() then
            table.insert(scenes, { name = level.name, title = words.titles[level.title] or level.title })
        end
    end
    local other_buttons = { words.buttons.language, words.buttons.mods, words.buttons.quit }
    self.sections, self.rows, self.cursor = {}, {}, cursor.new()
    for _, listed in catalogue.group(scenes, self.first, other_buttons) do
        local heading: string = words.games[listed.folder] or (string.gsub(listed.folder, "^%l", string.upper))
        local rows: Rows = catalogue.rows(listed.levels, self.columns)
        table.insert(self.sections, { heading = heading, rows = rows })
        table.move(rows, 1, #rows, #self.rows + 1, self.rows)
    end
    settings.play_music("assets/lib/music_calm.wav")
end

local function level_button(level: catalogue.Level, is_selected: boolean, has_row_below: boolean)
    local name: string = level.name
    ui.column(function()
        if cursor.button(level.title, name, is_selected, BUTTON_WIDTH) then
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

local function levels(self: Menu)
    local selected = cursor.steer(self.cursor, self.rows)
    for _, section in self.sections do
        ui.label(section.heading, style.accent)
        for index, row in section.rows do
            ui.row(function()
                for _, level in row do
                    level_button(level, level == selected, index < #section.rows)
                end
            end)
        end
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
        levels(self)
    end)
    ui.panel(OPTIONS, options)
end

return Menu
