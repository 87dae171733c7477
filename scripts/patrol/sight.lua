--!strict
-- A guard's cone of sight: what is in it, and the patch of light that shows it.

local plan = require("./plan")

export type Cone = { sight_range: number, sight_angle: number }

local CALM, ALARMED = "#fff08ab0", "#ff3b2e99"
-- Rays run at ankle height, so a wall of any height hides what is behind it.
local ANKLE = vec(0, -0.8, 0)
-- The shader takes a square of this many cells a side, as four rows to a param.
local WALL_CELLS = 16

local sight = {}

function sight.sees(cone: Cone, guard: Entity, point: vector): boolean
    local offset = point - guard.position
    local distance = vector.magnitude(offset)
    if distance > cone.sight_range or distance == 0 then
        return distance == 0
    end
    return vector.dot(offset / distance, guard.forward) >= math.cos(math.rad(cone.sight_angle / 2))
        and physics.raycast(guard.position + ANKLE, offset, { distance = distance, tag = "wall" }) == nil
end

-- The shader is told of the walls around the guard's cell, so call this again when that changes.
function sight.show(cone: Cone, guard: Entity, layout: plan.Plan, is_alarmed: boolean)
    local light = guard:find("sight")
    if not light or cone.sight_range == 0 then
        return
    end
    local corner: vector, rows: { number } = plan.wall_bits(layout, guard.position, WALL_CELLS)
    local params: { [string]: any } = { angle = cone.sight_angle, cell = layout.cell, corner = { corner.x, corner.z } }
    for group = 1, WALL_CELLS / 4 do
        params[`rows_{group}`] = { table.unpack(rows, group * 4 - 3, group * 4) }
    end
    light:set({
        visible = true,
        scale = vec(2 * cone.sight_range, 1, 2 * cone.sight_range),
        color = if is_alarmed then ALARMED else CALM,
        material = { params = params },
    })
end

return sight
