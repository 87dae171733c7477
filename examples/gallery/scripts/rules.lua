--!strict
-- The scene's script: the clock, the score and the screens.
local Rules = { props = { seconds = 30, prize = 400 } }

type Rules = typeof(Rules.props) & { score: number, playing: boolean }

local function set_playing(self: Rules, playing: boolean)
    self.playing = playing
    input.lock_pointer(playing)
    time.set_scale(if playing then 1 else 0)
end

local function dialog(title: string, text: string, button: string): boolean
    local pressed = false
    ui.panel({ anchor = "center", modal = true }, function()
        ui.label(title, { size = 44, bold = true })
        ui.label(text)
        pressed = ui.button(button, { primary = true })
    end)
    return pressed
end

function Rules.init(self: Rules)
    self.score = 0
    set_playing(self, false)
    events.on("scored", function(points: number)
        self.score += points
    end)
    task.wait(self.seconds)
    save.set("best", math.max(self.score, save.get("best", 0)))
    set_playing(self, false)
end

function Rules.ui(self: Rules)
    ui.panel({ anchor = "top_left" }, function()
        ui.label(`Score {self.score} / {self.prize}`, { size = 28, bold = true })
        ui.progress(1 - time.now() / self.seconds)
    end)
    if self.playing then
        if input.pressed("pause") then
            set_playing(self, false)
        end
    elseif time.now() >= self.seconds then
        local verdict = if self.score >= self.prize then "You win the prize!" else "Time is up"
        if dialog(verdict, `Your best is {save.get("best")}.`, "Play again") then
            scene.restart()
        end
    elseif dialog("Midnight Gallery", "Aim with the mouse. A bullseye counts double. Escape pauses.", "Play") then
        set_playing(self, true)
    end
end

return Rules
