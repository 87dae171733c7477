--!strict
-- Brings the backdrop to rest while the pointer is still, so that an open menu leaves the processor idle.

local Rest = { props = { ticks_awake = 120, ticks_slowing = 40 } }

type Rest = typeof(Rest.props) & { moved_at: number? }

-- Only `ui` goes on once time has stopped.
function Rest.ui(self: Rest)
    local across, down = input.pointer_delta()
    if across ~= 0 or down ~= 0 then
        self.moved_at = time.tick()
    end
    local ticks_left = (self.moved_at or 0) + self.ticks_awake - time.tick()
    time.set_scale(math.clamp(ticks_left / self.ticks_slowing, 0, 1))
end

return Rest
