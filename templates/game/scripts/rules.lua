-- The scene's script: it lays out the gems, counts them, and draws the screen.
local Rules = { props = { gems = 5, radius = 4.5 } }

-- `coracle check` calls this too.
function Rules:validate(): string?
    return if self.gems < 1 then "a level needs at least one gem" else nil
end

function Rules:init()
    self.score = 0
    for index = 1, self.gems do
        local angle = 2 * math.pi * index / self.gems
        scene.spawn("gem", { position = vec(self.radius * math.cos(angle), 0.7, self.radius * math.sin(angle)) })
    end
    events.on("collected", function()
        self.score += 1
        if self.score == self.gems then
            self.seconds = time.now()
            save.set("best", math.min(self.seconds, save.get("best", self.seconds)))
        end
    end)
end

function Rules:ui()
    ui.panel({ anchor = "top_left" }, function()
        ui.label(`Gems {self.score} / {self.gems}`, { size = 28, bold = true })
        ui.label("WASD or arrows to move, Space to jump", { size = 16 })
    end)
    if self.seconds then
        ui.panel({ anchor = "center", modal = true }, function()
            ui.label("You got them all!", { size = 40, bold = true, color = "gold" })
            ui.label(string.format("%.1f seconds. Your best is %.1f.", self.seconds, save.get("best")))
            if ui.button("Play again", { primary = true }) then
                scene.restart()
            end
        end)
    end
end

return Rules
