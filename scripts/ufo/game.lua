--!strict
-- The scene script of UFO: it launches what the rules draw, and scores the hits.

local best = require("lib/best")
local checks = require("lib/checks")
local effects = require("lib/effects")
local rules = require("./rules")
local screens = require("./screens")
local settings = require("lib/settings")
local shooting = require("lib/shooting")
local text = require("lib/text")

local Ufo = {
    props = {
        rounds = 10,
        round_seconds = 4,
        saucers = { 2, 8 },
        first_position = vec(4, 4, 7),
        position_step = vec(-2, -2, 0),
        -- scale = size × (smallest / L² to 1), where L = 1 + shrink × (round - 1)
        size = vec(3.5, 0.4, 3.5),
        smallest = 0.7,
        shrink = 0.1,
        -- velocity = heading × speed × (1 + speed_up × (round - 1))
        least_heading = vec(-3.5, 2, -6),
        most_heading = vec(3.5, 3, -3),
        speed = { 4, 6 },
        speed_up = 0.09,
        -- points = (1 + points_up × round)²
        points_up = 0.1,
    },
}

type Ufo = typeof(Ufo.props) & screens.Game & { pool: Pool }

function Ufo.validate(self: Ufo): string?
    if self.smallest > 1 then
        return `smallest is a share of the full size, so it must be 1 or less, not {self.smallest}`
    end
    return checks.whole(self, { "rounds" }, 1, 1e6)
        or checks.positive(self, { "round_seconds", "smallest" })
        or checks.not_negative(self, { "shrink" })
        or checks.counts(self, "saucers", 1000)
        or checks.ranges(self, { "speed" })
end

function Ufo.init(self: Ufo)
    self.pool = pool.new("ufo/saucer")
    self.score, self.round = 0, 0
    self.state = "waiting"
    settings.play_music("assets/lib/music_brisk.wav")
end

local function finish(self: Ufo)
    self.state = "over"
    -- First, so that a bonus which a mod adds at the end counts toward the best.
    events.emit("ufo.over", self.score)
    self.is_record = best.offer_high(scene.name(), self.score)
    effects.win(vec(0, -3, -10))
end

local function next_round(self: Ufo)
    self.pool:release_all()
    if self.round >= self.rounds then
        finish(self)
        return
    end
    self.round += 1
    self.round_began = time.now()
    audio.play("assets/ufo/warp.wav", { volume = 0.4 })
    for _, launch in rules.wave(self, self.round) do
        self.pool:get({
            position = launch.position,
            scale = launch.scale,
            color = launch.color,
            body = { velocity = launch.velocity },
        })
    end
    task.delay(self.round_seconds, function()
        next_round(self)
    end)
end

function Ufo.start(self: Ufo)
    self.state = "playing"
    next_round(self)
end

local function explode(saucer: Entity)
    local position, size = saucer.position, saucer.scale.x
    local flash: Emitter =
        { count = 14, lifetime = 0.45, speed = size, size = size * 0.6, color = "#ffc46b", additive = true }
    particles.burst(position, flash)
    particles.burst(position, { count = 60, speed = size * 5, drag = 2.5, size = size * 0.12, color = saucer.color })
    audio.play("assets/ufo/blast.wav", { volume = 0.7 })
end

function Ufo.on_click(self: Ufo, click: Click)
    if self.state ~= "playing" then
        return
    end
    audio.play("assets/ufo/laser.wav", { volume = 0.3 })
    for _, saucer in shooting.targets(click, "saucer") do
        -- A mod that heard of the last hit may have destroyed this one.
        if saucer.alive then
            local points = rules.points(self, self.round)
            explode(saucer)
            effects.popup(saucer.position, `+{text.number(points)}`, "#ffe066")
            saucer:destroy()
            self.score += points
            events.emit("ufo.hit", points)
        end
    end
end

function Ufo.ui(self: Ufo)
    screens.draw(self)
end

return Ufo
