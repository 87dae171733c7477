--!strict
-- Moves in each tick, while a waiting task picks a new plan every second or so.
local Wanderer = {}

type Plan = { velocity: vector, name: string }
type Wanderer = { entity: Entity, plan: Plan, walked: number }

local function new_plan(): Plan
    return { velocity = vec(random.range(-1, 1), 0, random.range(-1, 1)), name = `plan {random.int(1, 1000)}` }
end

function Wanderer.init(self: Wanderer)
    self.plan = new_plan()
    self.walked = 0
    task.spawn(function()
        while true do
            task.wait(random.range(0.5, 1.5))
            self.plan = new_plan()
        end
    end)
end

function Wanderer.update(self: Wanderer, dt: number)
    self.entity.position += self.plan.velocity * dt
    self.walked += dt
end

return Wanderer
