--!strict
-- Fills the save if it is asked to, and then changes one small value in each tick for five seconds.
local Main = { props = { keys = 0, bytes = 0 } }

function Main.init(self: any)
    for index = 1, self.keys do
        save.set(`key {index}`, string.rep("x", self.bytes))
    end
end

function Main.update(_self: any)
    save.set("ticks", save.get("ticks", 0) + 1)
    if time.tick() == 300 then
        game.quit()
    end
end

return Main
