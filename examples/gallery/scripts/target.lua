--!strict
local Target = { props = { points = 10, bullseye = 0.15 } }

type Target = typeof(Target.props) & { entity: Entity, won: number? }

function Target.hit(self: Target, point: vector)
    local entity = self.entity
    local central = vector.magnitude(point - entity.position) < self.bullseye * entity.scale.x
    self.won = if central then self.points * 2 else self.points
    events.emit("scored", self.won)
    audio.play("assets/ding.wav", { position = point, pitch = if central then 1.5 else 1 })
    entity:set({ collider = false })
    entity:run(action.to({ rotation = vec(-360, 0, 0), scale = 0 }, { duration = 0.6, ease = "quad_in" }))
end

function Target.ui(self: Target)
    if self.won then
        ui.world_label(self.entity, `+{self.won}`, { size = 30, bold = true, color = "gold" })
    end
end

return Target
