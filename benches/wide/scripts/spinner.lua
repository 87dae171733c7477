--!strict
local Spinner = { props = { speed = 1 } }

function Spinner.update(self: any, dt: number)
    self.entity.position += vec(self.speed * dt, 0, 0)
end

return Spinner
