--!strict
-- Shortest solutions, by breadth-first search over how many are left on the near bank.

export type Crowd = { priests: number, devils: number }
export type Level = { priests: number, devils: number, seats: number }

type Step = { priests: number, devils: number, boat_is_near: boolean, crossings: number, first: Crowd? }

local solver = {}

function solver.outnumbered(priests: number, devils: number): boolean
    return priests > 0 and devils > priests
end

-- How many crossings are still needed, and who makes the first of them. Nil if there is no way.
function solver.solve(level: Level, near: Crowd, boat_is_near: boolean): (number?, Crowd?)
    local seen: { [number]: boolean } = {}
    local queue: { Step } = {}

    local function is_new_and_safe(priests: number, devils: number, docked_near: boolean): boolean
        local key = (priests * (level.devils + 1) + devils) * 2 + (if docked_near then 1 else 0)
        if seen[key] then
            return false
        end
        seen[key] = true
        return not solver.outnumbered(priests, devils)
            and not solver.outnumbered(level.priests - priests, level.devils - devils)
    end

    if is_new_and_safe(near.priests, near.devils, boat_is_near) then
        queue[1] = { priests = near.priests, devils = near.devils, boat_is_near = boat_is_near, crossings = 0 }
    end
    local head = 1
    while queue[head] do
        local step = queue[head]
        head += 1
        if step.priests + step.devils == 0 then
            return step.crossings, step.first
        end
        local sign = if step.boat_is_near then -1 else 1
        local priests_here = if step.boat_is_near then step.priests else level.priests - step.priests
        local devils_here = if step.boat_is_near then step.devils else level.devils - step.devils
        for priests = 0, math.min(priests_here, level.seats) do
            for devils = if priests == 0 then 1 else 0, math.min(devils_here, level.seats - priests) do
                local priests_left, devils_left = step.priests + sign * priests, step.devils + sign * devils
                if is_new_and_safe(priests_left, devils_left, not step.boat_is_near) then
                    table.insert(queue, {
                        priests = priests_left,
                        devils = devils_left,
                        boat_is_near = not step.boat_is_near,
                        crossings = step.crossings + 1,
                        first = step.first or { priests = priests, devils = devils },
                    })
                end
            end
        end
    end
    return nil, nil
end

-- The fewest crossings that win the level, or nil if none do.
function solver.par(level: Level): number?
    return (solver.solve(level, { priests = level.priests, devils = level.devils }, true))
end

return solver
