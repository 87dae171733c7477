--!strict
-- Passes every callback on, as a line in the log and to the test's own function on `self`, if it has put one there.
local log = require("./lib/log")

local Probe: any = { props = { at = vec(0, 0, 0), list = {}, quiet = true } }

for _, name in { "init", "on_click", "on_enter", "on_exit", "on_collide", "on_destroy", "update", "late_update" } do
    Probe[name] = function(self: any, ...: any)
        if not (self.quiet and string.find(name, "update")) then
            log.add(`{self.entity.name or "?"} {name}`)
        end
        events.emit(name, self, ...)
        if self[`also_{name}`] then
            self[`also_{name}`](self, ...)
        end
    end
end

return Probe
