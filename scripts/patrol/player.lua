--!strict
-- Steers like a tank, at the speeds in the scene's props.

local Player = {}

type Player = { entity: Entity, active: boolean, running: boolean, stride: number }

-- Metres between footfalls.
local STRIDE = 1.1

function Player.init(self: Player)
    self.active, self.running, self.stride = false, false, 0
    events.on("patrol.started", function()
        self.active, self.running = true, false
        self.entity:animate("idle", { fade = 0.1 })
    end)
    events.on("patrol.caught", function()
        if self.active then
            self.active = false
            self.entity:animate("death", { fade = 0.1, loop = false })
        end
    end)
end

function Player.update(self: Player, dt: number)
    if not self.active then
        return
    end
    local entity, level = self.entity, scene.script()
    local turn, advance = input.axis("horizontal"), input.axis("vertical")
    if turn ~= 0 then
        entity.rotation -= vec(0, turn * level.turn_speed * dt, 0)
    end
    if self.running ~= (advance ~= 0) then
        self.running = advance ~= 0
        entity:animate(if self.running then "run" else "idle", { fade = 0.15 })
    end
    if self.running then
        local step = advance * level.move_speed * dt
        entity:move(entity.forward * step)
        self.stride += math.abs(step)
        if self.stride >= STRIDE then
            self.stride = 0
            audio.play("assets/patrol/step.wav", { volume = 0.25 })
        end
    end
end

return Player
