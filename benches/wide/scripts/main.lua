--!strict
-- Runs one of `cases` at one size. A case sets itself up, and may return what to do in each tick.
local cases = require("./cases")

local Main = { props = { case = "idle", count = 100 } }

function Main.init(self: any)
    self.each_tick = cases[self.case](self.count) or function() end
end

function Main.ui(self: any)
    self.each_tick()
end

return Main
