--!strict
-- Follows the player from behind, and from high enough to see over every wall.

local Camera = { props = { height = 11, behind = 7.5, ahead = 0.3, stiffness = 5 } }

type Camera = typeof(Camera.props) & { entity: Entity, player: Entity, heading: vector }

local function place(self: Camera)
    local target = self.player.position
    self.entity.position = target - self.heading * self.behind + vec(0, self.height, 0)
    self.entity:look_at(target + self.heading * self.ahead)
end

function Camera.init(self: Camera)
    local function snap()
        self.heading = self.player.forward
        place(self)
        self.entity:teleport(self.entity.position)
    end
    self.player = scene.tagged("player")[1]
    snap()
    events.on("patrol.started", snap)
end

function Camera.late_update(self: Camera, dt: number)
    -- Only the heading lags, so the player stays at one place on the screen.
    self.heading += (self.player.forward - self.heading) * (1 - math.exp(-self.stiffness * dt))
    place(self)
end

return Camera
