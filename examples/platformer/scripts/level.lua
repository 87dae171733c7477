--!strict
-- The scene's script: it builds the map, keeps the score, and draws the screen.
local Level = { props = { map = {} :: { string }, lives = 3 } }

type Level = typeof(Level.props) & { coins: number, total: number, ending: string? }

local PREFABS: { [string]: string } = {
    ["#"] = "ground",
    ["-"] = "ledge",
    ["="] = "lift",
    ["%"] = "crumbly",
    ["^"] = "spikes",
    ["*"] = "bush",
    [","] = "flowers",
    o = "coin",
    S = "slime",
    F = "flag",
    P = "hero",
}
local DIRT_FRAME = 9

local function build(map: { string })
    for row, marks in map do
        for column = 1, #marks do
            local prefab = PREFABS[marks:sub(column, column)]
            if prefab then
                local tile = scene.spawn(prefab, { position = vec(column - 1, #map - row) })
                if prefab == "ground" and row > 1 and map[row - 1]:sub(column, column) == "#" then
                    tile:set({ material = { frame = DIRT_FRAME } })
                end
            end
        end
    end
end

local function finish(self: Level, ending: string)
    self.ending = ending
    time.set_scale(0)
end

function Level.init(self: Level)
    build(self.map)
    self.coins, self.total = 0, #scene.tagged("coin")
    events.on("collected", function()
        self.coins += 1
    end)
    events.on("hurt", function()
        self.lives -= 1
        if self.lives == 0 then
            finish(self, "Game over")
        end
    end)
    events.on("arrived", function()
        finish(self, "You made it!")
    end)
end

function Level.ui(self: Level)
    ui.panel({ anchor = "top_left" }, function()
        ui.row(function()
            for _ = 1, self.lives do
                ui.image("assets/sprites.png", { region = { 56, 8, 8, 8 }, width = 32, filter = "nearest" })
            end
            ui.label(`Coins {self.coins} / {self.total}`, { size = 28, bold = true })
        end)
    end)
    local ending = self.ending
    if ending then
        ui.panel({ anchor = "center", modal = true }, function()
            ui.label(ending, { size = 48, bold = true })
            if ui.button("Play again", { primary = true }) then
                scene.restart()
            end
        end)
    end
end

return Level
