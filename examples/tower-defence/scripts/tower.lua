--!strict
-- Shoots at the nearest creep in range.
local grades = require("./grades")

local Tower = { props = { shot_speed = 16 } }

type Tower = typeof(Tower.props) & { entity: Entity, turret: Entity, grade: number, cooldown: number }

local function shoot(self: Tower, creep: Entity)
    local damage = grades[self.grade].damage
    local shot = scene.spawn("shot", { position = self.turret.world_position + self.turret.forward })
    shot:run(action.follow(creep, { speed = self.shot_speed, stop_at = 0.3 }), function(outcome)
        if outcome == "finished" and creep.alive then
            creep.script:hit(damage)
        end
        shot:destroy()
    end)
end

function Tower.upgrade(self: Tower)
    self.grade += 1
    self.turret.color = grades[self.grade].color
    self.turret:run(action.to({ scale = 0.75 + 0.15 * self.grade }, { duration = 0.4, ease = "back_out" }))
    audio.play("assets/build.wav")
end

function Tower.init(self: Tower)
    self.turret, self.grade, self.cooldown = assert(self.entity:find("turret")), 0, 0
    Tower.upgrade(self)
end

function Tower.update(self: Tower, dt: number)
    local grade = grades[self.grade]
    local creep = physics.overlap(self.entity.position, grade.range, { tag = "creep", triggers = true })[1]
    self.cooldown -= dt
    if creep then
        self.turret:look_at(creep.position)
        if self.cooldown <= 0 then
            self.cooldown = grade.reload
            shoot(self, creep)
        end
    end
end

return Tower
