--!strict
-- Walks the road, and pays a bounty if it is shot down first.
local Creep = { props = { road = {} :: { vector }, health = 4, speed = 2, bounty = 8 } }

type Creep = typeof(Creep.props) & { entity: Entity, damage: number }

function Creep.init(self: Creep)
    self.damage = 0
    self.entity:run(action.move_along(self.road, { speed = self.speed, face = true })):wait()
    events.emit("leaked")
    self.entity:destroy()
end

function Creep.hit(self: Creep, damage: number)
    self.damage += damage
    if self.damage >= self.health then
        audio.play("assets/pop.wav", { pitch = random.range(0.8, 1.2) })
        particles.burst(self.entity.position, { color = self.entity.color, speed = 4, size = 0.3, lifetime = 0.5 })
        events.emit("killed", self.bounty)
        self.entity:destroy()
    end
end

function Creep.ui(self: Creep)
    if self.damage > 0 then
        ui.world_bar(self.entity.position + vec(0, 1.2, 0), 1 - self.damage / self.health, { color = "#8fe05a" })
    end
end

return Creep
