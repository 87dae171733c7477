--!strict
-- Follows the hero, and stops at the ends of the map.
local Camera = {}

function Camera.late_update(self: { entity: Entity }, dt: number)
    local hero = assert(scene.find("hero"))
    local half = self.entity:get("camera.ortho_height") * camera.aspect() / 2
    local goal = math.max(half, math.min(hero.position.x + 2, #scene.script().map[1] - half)) - 0.5
    self.entity.position += vec((goal - self.entity.position.x) * 5 * dt, 0)
end

return Camera
