--!strict
-- The best result of each level. The menu shows the one that is saved under the scene's name.

local best = {}

function best.get(level: string): number?
    local saved = save.get(`best/{level}`)
    return if type(saved) == "number" then saved else nil
end

local function keep(level: string, result: number, better: boolean): boolean
    if better then
        save.set(`best/{level}`, result)
    end
    return better
end

-- Saves the result, and returns true, if it is the highest yet. Nothing scored is no result.
function best.offer_high(level: string, result: number): boolean
    return keep(level, result, result > (best.get(level) or 0))
end

-- Saves the result, and returns true, if it is the lowest yet.
function best.offer_low(level: string, result: number): boolean
    return keep(level, result, result < (best.get(level) or math.huge))
end

return best
