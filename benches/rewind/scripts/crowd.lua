--!strict
-- A crowd of scripted entities.
local Crowd = { props = { count = 2000 } }

function Crowd.init(self: { count: number })
    for index = 1, self.count do
        scene.spawn({ mesh = "cube", scale = 0.2, position = vec(index % 50, 0, index // 50), script = "wanderer" })
    end
end

return Crowd
