--!strict
-- Sends targets from one end to the other. A negative speed goes left.
local Rail = { props = { speed = 2, points = 10, size = 1, interval = 1.8 } }

type Rail = typeof(Rail.props) & { entity: Entity }

function Rail.init(self: Rail)
    task.every(self.interval, function()
        local across = vec(self.entity.scale.x * math.sign(self.speed), 0, 0)
        local target = scene.spawn("target", {
            position = self.entity.position - across / 2 + vec(0, self.size / 2 + 0.12, 0),
            scale = self.size,
            props = { points = self.points },
        })
        target:run(action.move_by(across, { speed = math.abs(self.speed) }), function()
            target:destroy()
        end)
    end)
end

return Rail
