--!strict
-- Sways a piece of scenery to and fro: a cloud, a hull on the swell.

local Drift = { props = { by = vec(6, 0, 0), seconds = 30 } }

type Drift = typeof(Drift.props) & { entity: Entity }

function Drift.init(self: Drift)
    local leg = action.move_by(self.by, { duration = self.seconds, ease = "sine_in_out" })
    self.entity:run(action.loop(leg, { yoyo = true }))
end

return Drift
