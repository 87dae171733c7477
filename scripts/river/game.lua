--!strict
-- The scene script of Priests and Devils: it connects the rules, the stage and the screens.

local best = require("lib/best")
local checks = require("lib/checks")
local rules = require("./rules")
local screens = require("./screens")
local settings = require("lib/settings")
local solver = require("./solver")
local stage = require("./stage")

-- Beyond this a figure is only a few pixels wide.
local LARGEST_CROWD = 100

local River = {
    props = {
        priests = 3,
        devils = 3,
        seats = 2,
        speed = 5,
        time_limit = 0, -- in seconds; 0 for none
        start_side = "left",
        buttons = true, -- for boarding and landing
        -- For two seats and a crowd that fits. Both grow to make room for more.
        bank_x = 12,
        dock_x = 4,
        spacing = 1.5,
        seat_drop = 1.5,
        priest_prefab = "river/priest",
        devil_prefab = "river/devil",
    },
}

type River = typeof(River.props) & screens.Game & { stage: stage.Stage, run: Run? }

function River.validate(self: River): string?
    local problem = checks.whole(self, { "priests", "devils" }, 0, LARGEST_CROWD)
        or checks.whole(self, { "seats" }, 1, 2 * LARGEST_CROWD)
        or checks.positive(self, { "speed", "bank_x", "dock_x", "spacing" })
        or checks.not_negative(self, { "time_limit", "seat_drop" })
        or checks.one_of(self, "start_side", { "left", "right" })
    if problem then
        return problem
    elseif self.priests + self.devils == 0 then
        return "there is nobody to cross: add a priest or a devil"
    elseif not solver.par(self) then
        local remedy = if self.devils > self.priests and self.priests > 0 then "add priests" else "add a seat"
        return `{self.priests} priests and {self.devils} devils with {self.seats} seats cannot be solved: {remedy}`
    end
    return nil
end

function River.init(self: River)
    self.puzzle = rules.new(self.priests, self.devils, self.seats)
    self.stage = stage.new(self, self.puzzle)
    self.par = solver.par(self) or 0
    self.crossings = 0
    self.seconds = 0
    self.moving = false
    settings.play_music("assets/lib/music_calm.wav")
end

local function refuse(self: River, notice: screens.Notice)
    self.notice = notice
    audio.play("assets/river/refuse.wav", { volume = 0.4 })
end

local function forget_hint(self: River)
    self.hint, self.notice = nil, nil
    stage.mark(self.stage, {})
end

local function win(self: River)
    self.outcome = "won"
    self.is_record = best.offer_low(scene.name(), self.crossings)
    forget_hint(self)
    stage.celebrate(self.stage)
    events.emit("river.won")
end

local function lose(self: River, outcome: screens.Outcome, side: rules.Side?)
    self.outcome = outcome
    forget_hint(self)
    stage.mourn(self.stage, side)
    events.emit("river.lost")
end

local function is_ready(self: River): boolean
    return not self.moving and not self.outcome
end

-- Boards the figure with this index, or puts it ashore.
function River.move_figure(self: River, index: number)
    if not is_ready(self) then
        return
    end
    local refusal = rules.toggle(self.puzzle, index)
    if refusal then
        refuse(self, refusal)
        return
    end
    self.moving, self.notice = true, nil
    self.run = stage.walk(self.stage, index, self.speed, function()
        self.moving = false
        if rules.is_won(self.puzzle) then
            win(self)
        end
    end)
end

function River.board(self: River, kind: rules.Kind)
    local index = rules.find(self.puzzle, function(figure)
        return figure.kind == kind and figure.side == self.puzzle.side and not figure.seat
    end)
    if index then
        River.move_figure(self, index)
    else
        refuse(self, "nobody_waiting")
    end
end

-- Lands the outermost passenger in one half of the boat.
function River.land(self: River, half: "left" | "right")
    local seats = self.puzzle.level.seats
    for step = 1, math.ceil(seats / 2) do
        local index = rules.passenger(self.puzzle, if half == "left" then step else seats + 1 - step)
        if index then
            River.move_figure(self, index)
            return
        end
    end
    refuse(self, "seat_empty")
end

function River.go(self: River)
    if not is_ready(self) then
        return
    elseif not rules.has_rower(self.puzzle) then
        refuse(self, "boat_empty")
        return
    end
    self.moving = true
    forget_hint(self)
    self.run = stage.sail(self.stage, self.speed, function()
        rules.cross(self.puzzle)
        self.moving = false
        self.crossings += 1
        events.emit("river.docked")
        local side = rules.lost_side(self.puzzle)
        if side then
            lose(self, "outnumbered", side)
        end
    end)
end

function River.undo(self: River)
    if self.moving then
        return
    elseif not rules.undo(self.puzzle) then
        refuse(self, "nothing_to_undo")
        return
    end
    self.crossings -= 1
    self.outcome = nil
    forget_hint(self)
    stage.snap(self.stage)
end

function River.show_hint(self: River)
    local crossings, crew = rules.hint(self.puzzle)
    self.hint = crew
    self.notice = if crew then nil elseif crossings then "all_across" else "no_solution"
    stage.mark(self.stage, if crew then rules.pick_crew(self.puzzle, crew) else {})
end

function River.on_click(self: River, click: Click)
    local index = click.entity and table.find(self.stage.figures, click.entity)
    if index then
        River.move_figure(self, index)
    elseif click.entity == self.stage.boat then
        River.go(self)
    end
end

function River.update(self: River, dt: number)
    if self.outcome then
        return
    end
    self.seconds += dt
    if self.time_limit > 0 and self.seconds >= self.time_limit then
        if self.run then
            self.run:cancel()
        end
        self.moving = false
        lose(self, "out_of_time")
    end
end

function River.ui(self: River)
    stage.frame(self.stage)
    screens.draw(self)
end

return River
