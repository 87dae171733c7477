--!strict

local best = require("lib/best")
local rules = require("./rules")
local shared = require("lib/screens")
local solver = require("./solver")
local style = require("lib/style")
local words = require("./words")

export type Outcome = "won" | "outnumbered" | "out_of_time"
export type Notice =
    rules.Refusal
    | "boat_empty"
    | "seat_empty"
    | "nobody_waiting"
    | "nothing_to_undo"
    | "all_across"
    | "no_solution"

-- What the screens read from the scene script, and what they ask of it.
export type Game = {
    puzzle: rules.Puzzle,
    moving: boolean,
    crossings: number,
    par: number,
    seconds: number,
    time_limit: number,
    buttons: boolean,
    outcome: Outcome?,
    is_record: boolean?,
    hint: solver.Crowd?,
    notice: Notice?,
    go: (Game) -> (),
    undo: (Game) -> (),
    show_hint: (Game) -> (),
    board: (Game, rules.Kind) -> (),
    land: (Game, "left" | "right") -> (),
}

local STATUS: Panel = { anchor = "top_left" }
local CONTROLS: Panel = { anchor = "bottom" }
local MESSAGE: Panel = { anchor = "top", offset = { 0, 62 } }
local HURRY_SECONDS = 15

local screens = {}

local function counted(forms: { string }, count: number): string
    return string.format(forms[if count == 1 then 1 else 2] :: any, count)
end

local function hint_text(river: Game, crew: { priests: number, devils: number }): string
    local priests, devils = counted(words.priests, crew.priests), counted(words.devils, crew.devils)
    local who = if crew.devils == 0
        then priests
        elseif crew.priests == 0 then devils
        else string.format(words.both, priests, devils)
    return string.format(if river.puzzle.side == "near" then words.take_across else words.take_back, who)
end

local function status(river: Game)
    ui.panel(STATUS, function()
        ui.label(string.format(words.crossings, river.crossings), style.score)
        ui.label(string.format(words.par, river.par), style.quiet)
        if river.time_limit > 0 then
            local left = math.max(0, river.time_limit - river.seconds)
            ui.label(
                string.format(words.time_left, math.ceil(left)),
                if left < HURRY_SECONDS then style.warning else style.accent
            )
            ui.progress(left / river.time_limit, { width = 150 })
        end
    end)
end

local function message(river: Game)
    local notice, hint = river.notice, river.hint
    if notice or hint then
        ui.panel(MESSAGE, function()
            if hint then
                ui.label(hint_text(river, hint), style.accent)
            end
            if notice then
                ui.label(words.notices[notice])
            end
        end)
    elseif river.crossings == 0 and not river.outcome then
        ui.panel(MESSAGE, function()
            ui.label(words.about.summary)
        end)
    end
end

local function help_buttons(river: Game)
    if style.button(words.undo, "undo", river.outcome ~= nil) then
        river:undo()
    end
    if style.button(words.hint, "hint") then
        river:show_hint()
    end
end

local function move_buttons(river: Game)
    if river.buttons then
        if style.button(words.priest_on, "priest_on") then
            river:board("priest")
        end
        if style.button(words.devil_on, "devil_on") then
            river:board("devil")
        end
        if style.button(words.left_off, "left_off") then
            river:land("left")
        end
        if style.button(words.right_off, "right_off") then
            river:land("right")
        end
    end
    if style.button(words.go, "go", true, 110) then
        river:go()
    end
    help_buttons(river)
end

local function controls(river: Game)
    if not river.moving then
        ui.panel(CONTROLS, function()
            ui.row(function()
                move_buttons(river)
            end)
        end)
    end
end

local function result(river: Game, outcome: Outcome)
    local won = outcome == "won"
    shared.result({
        won = won,
        heading = if won then words.won else words.lost,
        detail = if won then string.format(words.tally, river.crossings, river.par) else words[outcome],
        best = if won then best.get(scene.name()) else nil,
        is_record = river.is_record == true,
    }, function()
        if outcome == "outnumbered" then
            help_buttons(river)
        end
    end)
end

function screens.draw(river: Game)
    if not shared.covered(words.about) then
        if river.outcome then
            result(river, river.outcome)
        else
            shared.toolbar()
            controls(river)
        end
        message(river)
    end
    -- After the buttons, so that it shows what they have just done.
    status(river)
end

return screens
