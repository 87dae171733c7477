local Gem = {}

function Gem:init()
    self.entity:run(action.loop(action.by({ rotation = vec(0, 360, 0) }, { duration = 3 })))
    self.entity:run(
        action.loop(action.move_by(vec(0, 0.3, 0), { duration = 1, ease = "sine_in_out" }), { yoyo = true })
    )
end

function Gem:on_enter(other)
    if other:has_tag("player") then
        particles.burst(self.entity.position, { count = 30, color = "gold" })
        events.emit("collected")
        self.entity:destroy()
    end
end

return Gem
