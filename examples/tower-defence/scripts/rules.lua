--!strict
-- The scene's script: the road, the waves, the money and the lives.
local grades = require("./grades")

type Wave = { count: number, health: number, speed: number, color: string?, scale: number? }

local Rules = { props = { road = {} :: { vector }, waves = {} :: { Wave }, money = 100, lives = 5, gap = 0.8 } }

type Rules = typeof(Rules.props) & { wave: number, remaining: number }

local ROAD_WIDTH = 1.7

local function pave(road: { vector })
    for index = 2, #road do
        local from, to = road[index - 1], road[index]
        local size = vector.abs(to - from) + vec(ROAD_WIDTH, 0.06, ROAD_WIDTH)
        scene.spawn({ mesh = "cube", position = (from + to) / 2, scale = size, color = "#e0c48c" })
    end
end

local function send_wave(self: Rules)
    self.wave += 1
    local wave = self.waves[self.wave]
    self.remaining = wave.count
    for _ = 1, wave.count do
        scene.spawn("creep", {
            position = self.road[1],
            color = wave.color,
            scale = wave.scale,
            props = { road = self.road, health = wave.health, speed = wave.speed },
        })
        task.wait(self.gap)
    end
end

-- What a click on this entity would buy, if anything.
local function offer(entity: Entity): grades.Grade?
    if entity:has_tag("tower") then
        return grades[entity.script.grade + 1]
    end
    return if entity:has_tag("plot") then grades[1] else nil
end

function Rules.validate(self: Rules): string?
    return if #self.road < 2 or #self.waves == 0 then "a level needs a road of two points or more, and a wave" else nil
end

function Rules.init(self: Rules)
    self.wave, self.remaining = 0, 0
    pave(self.road)
    events.on("killed", function(bounty: number)
        self.money += bounty
        self.remaining -= 1
    end)
    events.on("leaked", function()
        self.lives -= 1
        self.remaining -= 1
        if self.lives == 0 then
            time.set_scale(0)
        end
    end)
end

function Rules.on_click(self: Rules, click: Click)
    local entity = click.entity
    local grade = entity and offer(entity)
    if not entity or not grade or grade.cost > self.money then
        return
    end
    self.money -= grade.cost
    if entity:has_tag("tower") then
        entity.script:upgrade()
    else
        entity:set({ collider = false })
        scene.spawn("tower", { position = entity.position })
    end
end

local function show_offer(self: Rules)
    local hit = physics.raycast(camera.ray(input.pointer()))
    local grade = hit and offer(hit.entity)
    if hit and grade then
        local verb = if hit.entity:has_tag("tower") then "Upgrade" else "Build"
        local color = if grade.cost <= self.money then "white" else "tomato"
        ui.world_label(hit.entity.position + vec(0, 2.6, 0), `{verb} ${grade.cost}`, { color = color, bold = true })
    end
end

function Rules.ui(self: Rules)
    ui.panel({ anchor = "top" }, function()
        ui.row(function()
            ui.label(`${self.money}`, { size = 28, bold = true, color = "gold" })
            ui.separator()
            ui.label(`Lives {self.lives}`, { size = 28, color = "salmon" })
            ui.separator()
            ui.label(`Wave {self.wave} / {#self.waves}`, { size = 28 })
        end)
    end)
    if self.lives <= 0 or (self.remaining == 0 and self.wave == #self.waves) then
        ui.panel({ anchor = "center", modal = true }, function()
            ui.label(if self.lives > 0 then "The road is held!" else "The keep has fallen", { size = 44, bold = true })
            if ui.button("Play again", { primary = true }) then
                scene.restart()
            end
        end)
        return
    end
    show_offer(self)
    if self.remaining == 0 then
        ui.panel({ anchor = "bottom" }, function()
            ui.label("Click a stone to build, and a tower to upgrade.")
            if ui.button("Send the wave", { primary = true }) then
                task.spawn(send_wave, self)
            end
        end)
    end
end

return Rules
