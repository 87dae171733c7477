--!strict
-- The camera: it turns with the mouse or the right stick, and fires along its forward.
local Player = { props = { sensitivity = 90, stick_speed = 80, reload = 0.3 } }

type Player = typeof(Player.props) & { entity: Entity, ready_at: number }

local KICK = action.loop(action.by({ rotation = vec(8, 0, 0) }, { duration = 0.08 }), { yoyo = true, times = 2 })

local function look(self: Player, dt: number)
    local dx, dy = input.pointer_delta()
    -- The pointer moves in fractions of the screen, which is wider than it is high.
    local mouse = vec(-dy, -dx * camera.aspect()) * self.sensitivity
    local stick = vec(input.axis("look_vertical"), -input.axis("look_horizontal")) * self.stick_speed * dt
    self.entity.rotation = vector.clamp(self.entity.rotation + mouse + stick, vec(-40, -70), vec(50, 70))
end

local function fire(self: Player)
    self.ready_at = time.now() + self.reload
    audio.play("assets/shot.wav")
    assert(self.entity:find("gun")):run(KICK)
    local hit = physics.raycast(self.entity.position, self.entity.forward)
    if hit then
        particles.burst(hit.point, { color = "gold", direction = hit.normal, size = 0.1, lifetime = 0.3 })
        if hit.entity:has_tag("target") then
            hit.entity.script:hit(hit.point)
        end
    end
end

function Player.init(self: Player)
    self.ready_at = 0
end

function Player.update(self: Player, dt: number)
    look(self, dt)
    if input.pressed("fire") and time.now() >= self.ready_at then
        fire(self)
    end
end

return Player
