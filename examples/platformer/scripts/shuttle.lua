--!strict
-- Goes right and comes back, for ever. Whatever stands on it rides along.
local Shuttle = { props = { distance = 8, speed = 3.5 } }

type Shuttle = typeof(Shuttle.props) & { entity: Entity }

function Shuttle.init(self: Shuttle)
    local across = action.move_by(vec(self.distance, 0), { speed = self.speed, ease = "sine_in_out" })
    self.entity:run(action.loop(across, { yoyo = true }))
end

return Shuttle
