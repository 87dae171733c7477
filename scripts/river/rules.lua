--!strict
-- The rules of Priests and Devils. Nothing here touches an entity.

local solver = require("./solver")

export type Kind = "priest" | "devil"
export type Side = "near" | "far"
export type Refusal = "other_bank" | "boat_full"

-- A passenger's side is the boat's. Seats count from the left.
export type Figure = { kind: Kind, side: Side, seat: number? }

export type Puzzle = {
    level: solver.Level,
    figures: { Figure },
    side: Side,
    -- The figures as they were before each crossing.
    history: { { Figure } },
}

local rules = {}

local function opposite(side: Side): Side
    return if side == "near" then "far" else "near"
end

function rules.new(priests: number, devils: number, seats: number): Puzzle
    local figures: { Figure } = {}
    for index = 1, priests + devils do
        figures[index] = { kind = if index <= priests then "priest" else "devil", side = "near" }
    end
    local level = { priests = priests, devils = devils, seats = math.min(seats, #figures) }
    return { level = level, figures = figures, side = "near", history = {} }
end

-- The index of the first figure that passes the test.
function rules.find(puzzle: Puzzle, test: (Figure) -> boolean): number?
    for index, figure in puzzle.figures do
        if test(figure) then
            return index
        end
    end
    return nil
end

function rules.passenger(puzzle: Puzzle, seat: number): number?
    return rules.find(puzzle, function(figure)
        return figure.seat == seat
    end)
end

function rules.has_rower(puzzle: Puzzle): boolean
    return rules.find(puzzle, function(figure)
        return figure.seat ~= nil
    end) ~= nil
end

-- Boards a figure or puts it ashore, or says why not.
function rules.toggle(puzzle: Puzzle, index: number): Refusal?
    local figure = puzzle.figures[index]
    if figure.seat then
        figure.seat = nil
        return nil
    elseif figure.side ~= puzzle.side then
        return "other_bank"
    end
    for seat = 1, puzzle.level.seats do
        if not rules.passenger(puzzle, seat) then
            figure.seat = seat
            return nil
        end
    end
    return "boat_full"
end

function rules.cross(puzzle: Puzzle)
    local before: { Figure } = {}
    puzzle.side = opposite(puzzle.side)
    for index, figure in puzzle.figures do
        before[index] = table.clone(figure)
        if figure.seat then
            figure.side = puzzle.side
        end
    end
    table.insert(puzzle.history, before)
end

-- Returns whether there was a crossing to take back.
function rules.undo(puzzle: Puzzle): boolean
    local before = table.remove(puzzle.history)
    if before then
        puzzle.figures, puzzle.side = before, opposite(puzzle.side)
    end
    return before ~= nil
end

local function crowd_on(puzzle: Puzzle, side: Side): solver.Crowd
    local crowd = { priests = 0, devils = 0 }
    for _, figure in puzzle.figures do
        if figure.side == side and figure.kind == "priest" then
            crowd.priests += 1
        elseif figure.side == side then
            crowd.devils += 1
        end
    end
    return crowd
end

-- The bank on which the priests are outnumbered, if there is one.
function rules.lost_side(puzzle: Puzzle): Side?
    local near, far = crowd_on(puzzle, "near"), crowd_on(puzzle, "far")
    if solver.outnumbered(near.priests, near.devils) then
        return "near"
    end
    return if solver.outnumbered(far.priests, far.devils) then "far" else nil
end

function rules.is_won(puzzle: Puzzle): boolean
    return rules.find(puzzle, function(figure)
        return figure.side == "near" or figure.seat ~= nil
    end) == nil
end

-- How many crossings are still needed, and who makes the next.
function rules.hint(puzzle: Puzzle): (number?, solver.Crowd?)
    return solver.solve(puzzle.level, crowd_on(puzzle, "near"), puzzle.side == "near")
end

-- Figures on the boat's side that make up a crew, with those already aboard first.
function rules.pick_crew(puzzle: Puzzle, crew: solver.Crowd): { number }
    local wanted = { priest = crew.priests, devil = crew.devils }
    local picked = {}
    for _, aboard in { true, false } do
        for index, figure in puzzle.figures do
            if figure.side == puzzle.side and (figure.seat ~= nil) == aboard and wanted[figure.kind] > 0 then
                wanted[figure.kind] -= 1
                table.insert(picked, index)
            end
        end
    end
    return picked
end

return rules
