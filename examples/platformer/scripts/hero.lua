--!strict
local Hero = { props = { speed = 6, jump = 14.5, grace = 0.1 } }

type Hero = typeof(Hero.props) & { entity: Entity, start: vector, airborne: number, hurt_at: number? }

local STAND_FRAME, RUN_FRAME, JUMP_FRAME = 0, 1, 3

local function hurt(self: Hero)
    -- Two hazards that are touched in one tick cost one life.
    if self.hurt_at == time.tick() then
        return
    end
    self.hurt_at = time.tick()
    audio.play("assets/hurt.wav")
    particles.burst(self.entity.position, { color = "tomato", speed = 6, order = 2 })
    self.entity:teleport(self.start)
    self.entity.velocity = vector.zero
    events.emit("hurt")
end

function Hero.init(self: Hero)
    self.start, self.airborne = self.entity.position, 0
end

function Hero.update(self: Hero, dt: number)
    local entity, heading = self.entity, input.axis("horizontal")
    local rise = entity.velocity.y
    self.airborne = if entity.ground then 0 else self.airborne + dt
    -- A jump still works just past an edge, and letting go early cuts it short.
    if input.pressed("jump") and self.airborne < self.grace then
        rise, self.airborne = self.jump, self.grace
        audio.play("assets/jump.wav")
    elseif input.released("jump") and rise > 0 then
        rise /= 2
    end
    entity.velocity = vec(heading * self.speed, rise)

    local frame = if heading == 0 then STAND_FRAME else RUN_FRAME + time.now() * 10 % 2
    entity:set({ material = { frame = if entity.ground then frame else JUMP_FRAME } })
    if heading ~= 0 then
        entity:set({ material = { flip_x = heading < 0 } })
    end
    if entity.position.y < -2 then
        hurt(self)
    end
end

function Hero.on_enter(self: Hero, other: Entity)
    if other:has_tag("coin") then
        audio.play("assets/coin.wav")
        particles.burst(other.position, { count = 12, color = "gold", lifetime = 0.4, order = 2 })
        other:destroy()
        events.emit("collected")
    elseif other:has_tag("hazard") then
        hurt(self)
    elseif other:has_tag("goal") then
        events.emit("arrived")
    end
end

return Hero
