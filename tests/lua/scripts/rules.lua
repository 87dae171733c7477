--!strict
local log = require("lib/log")

local Rules = { props = { interval = 1 } }

function Rules.init(self: any)
    self.volume = 1
    log.add("scene init")
end

function Rules.on_click(self: any, click: Click)
    self.click = click
    log.add("scene click")
end

function Rules.ui(self: any)
    self.volume = ui.slider("Volume", self.volume)
    if ui.button("Restart") then
        scene.restart()
    end
    if self.draw then
        self.draw()
    end
end

return Rules
