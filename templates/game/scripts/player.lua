-- `props` are the defaults. A scene can override each, and they arrive on `self`.
local Player = { props = { speed = 5, jump = 8 } }

function Player:update()
    local entity = self.entity
    local heading = vec(input.axis("horizontal"), 0, -input.axis("vertical"))
    local walk = heading * self.speed / math.max(vector.magnitude(heading), 1)
    local rise = if entity.ground and input.pressed("jump") then self.jump else entity.velocity.y
    entity.velocity = walk + vec(0, rise, 0)

    if entity.position.y < -6 then
        entity:teleport(vec(0, 4, 0))
    end
end

return Player
