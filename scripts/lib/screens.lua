--!strict
-- The screens that every game has: toolbar, scoreboard, pause, rules, introduction and result.

local best = require("./best")
local cursor = require("./cursor")
local style = require("./style")
local text = require("./text")

-- What a game says about itself.
export type About = { title: string, summary: string, rules: { string } }

-- A way to begin a game.
export type Choice = { text: string, id: string, begin: () -> () }

export type Result = { won: boolean, heading: string, detail: string, best: number?, is_record: boolean }

local words = text.choose({
    rules = "Rules",
    pause = "Pause",
    paused = "Paused",
    resume = "Resume",
    restart = "Restart",
    menu = "Menu",
    best = "Best %s",
    record = "A new best!",
    score = "Score %s",
    finished = "Finished!",
    final_score = "You scored %s.",
}, {
    rules = "规则",
    pause = "暂停",
    paused = "已暂停",
    resume = "继续",
    restart = "重新开始",
    menu = "菜单",
    best = "最佳 %s",
    record = "新纪录！",
    score = "得分 %s",
    finished = "游戏结束！",
    final_score = "你得了 %s 分。",
})

local CARD: Panel = { anchor = "center", offset = { 0, -160 }, width = 480 }
local PAUSE: Panel = { anchor = "center", modal = true }
local RULES: Panel = { anchor = "center", modal = true, width = 680, align = "left" }
-- Out of the way of whatever has just happened in the middle of the screen.
local RESULT: Panel = { anchor = "bottom" }
local CHOICE_WIDTH = 140

local choice_cursor = cursor.new()
local cover: ("pause" | "rules")? = nil
local scale_before = 1
local scoreboard_panel: Panel = { anchor = "top_left" }
local toolbar_panel: Panel = { anchor = "top_right", background = false }

local screens = {}

-- For a game of clicks in the sky: a shot at a target must not land on Restart, or be swallowed by a panel.
function screens.clear_the_sky(is_dark: boolean)
    toolbar_panel = { anchor = "bottom_right", background = false }
    scoreboard_panel = { anchor = "top_left", background = not is_dark }
end

local function open(screen: "pause" | "rules")
    if not cover then
        scale_before = time.scale()
        time.set_scale(0)
    end
    cover = screen
end

function screens.resume()
    if cover then
        cover = nil
        time.set_scale(scale_before)
    end
end

local function rules_button()
    if style.button(words.rules, "rules") then
        open("rules")
    end
end

local function leaving_buttons()
    if style.button(words.restart, "restart") then
        scene.restart()
    end
    if style.button(words.menu, "menu") then
        scene.load("main")
    end
end

-- Call this on every tick. It draws the pause or rules screen if one is open, and returns whether it did.
function screens.covered(about: About, more_buttons: (() -> ())?): boolean
    if input.pressed("escape") or input.pressed("pad_start") then
        if cover then
            screens.resume()
        else
            open("pause")
        end
    end
    if not cover then
        return false
    end
    local shows_rules = cover == "rules"
    ui.panel(if shows_rules then RULES else PAUSE, function()
        ui.label(if shows_rules then about.title else words.paused, style.title)
        if shows_rules then
            for _, rule in about.rules do
                ui.label(rule)
            end
        end
        ui.space(6)
        ui.row(function()
            if style.button(words.resume, "resume", true) then
                screens.resume()
            end
            if not shows_rules then
                rules_button()
            end
            if more_buttons then
                more_buttons()
            end
            leaving_buttons()
        end)
    end)
    return true
end

function screens.toolbar(more_buttons: (() -> ())?)
    ui.panel(toolbar_panel, function()
        ui.row(function()
            if more_buttons then
                more_buttons()
            end
            rules_button()
            if style.button(words.pause, "pause") then
                open("pause")
            end
            leaving_buttons()
        end)
    end)
end

-- The score, over lines of smaller text.
function screens.scoreboard(score: number, ...: string)
    local lines = { ... }
    ui.panel(scoreboard_panel, function()
        ui.label(string.format(words.score, text.number(score)), style.score)
        for _, line in lines do
            ui.label(line, style.quiet)
        end
    end)
end

local function best_label(value: number?)
    if value then
        ui.label(string.format(words.best, text.number(value)), style.quiet)
    end
end

-- The card that a game opens on.
function screens.introduction(about: About, choices: { Choice }, footnote: string?)
    local selected = cursor.steer(choice_cursor, { choices })
    screens.toolbar()
    ui.panel(CARD, function()
        ui.label(about.title, style.title)
        ui.label(about.summary)
        best_label(best.get(scene.name()))
        if footnote then
            ui.label(footnote, style.quiet)
        end
        ui.space(6)
        ui.row(function()
            for _, choice in choices do
                if cursor.button(choice.text, choice.id, choice == selected, CHOICE_WIDTH) then
                    choice.begin()
                end
            end
        end)
    end)
end

-- It takes the toolbar's place.
function screens.result(result: Result, more_buttons: (() -> ())?)
    ui.panel(RESULT, function()
        ui.label(result.heading, if result.won then style.title else style.bad_title)
        ui.label(result.detail)
        if result.is_record then
            ui.label(words.record, style.accent)
        else
            best_label(result.best)
        end
        ui.space(0)
        ui.row(function()
            if more_buttons then
                more_buttons()
            end
            leaving_buttons()
            rules_button()
        end)
    end)
end

-- The result of a game that cannot be lost, only played for points.
function screens.final_score(score: number, is_record: boolean, more_buttons: (() -> ())?)
    screens.result({
        won = true,
        heading = words.finished,
        detail = string.format(words.final_score, text.number(score)),
        best = best.get(scene.name()),
        is_record = is_record,
    }, more_buttons)
end

return screens
