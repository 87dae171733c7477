--!strict
-- Gives way soon after it is touched, and grows back.
local Crumbly = { props = { holds = 0.5, returns = 2 } }

type Crumbly = typeof(Crumbly.props) & { entity: Entity, crumbling: boolean? }

function Crumbly.on_collide(self: Crumbly)
    if self.crumbling then
        return
    end
    self.crumbling = true
    self.entity:run(action.to({ alpha = 0.3 }, { duration = self.holds })):wait()
    self.entity.alpha = 0
    self.entity:set({ collider = { ignore = { "hero" } } })
    task.wait(self.returns)
    self.entity.alpha = 1
    self.entity:set({ collider = { ignore = {} } })
    self.crumbling = false
end

return Crumbly
