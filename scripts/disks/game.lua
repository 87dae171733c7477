--!strict
-- The scene script of Disks: it throws what the rules draw, and scores the hits.

local best = require("lib/best")
local checks = require("lib/checks")
local effects = require("lib/effects")
local flights = require("./flight")
local rules = require("./rules")
local screens = require("./screens")
local settings = require("lib/settings")
local shooting = require("lib/shooting")
local view = require("lib/view")

local PAINT = { red = "#e8231c", green = "#12a336", blue = "#1657f0" }
local SHARDS = 9

local Disks = {
    props = {
        rounds = 2, -- of a normal game
        trials = 10,
        interval = 2,
        disks = { 1, 4 }, -- in a trial
        sizes = 3,
        speed_steps = 3, -- speed = (1 to speed_steps) × (round + speed_base)
        speed_base = 3,
        max_speed = 15,
        heading = vec(3, 1, 0),
        start_x = 12,
        lanes = { 0, -0.5, -1, -1.5 },
        floor = -5,
        diameter = 1.2,
        thickness = 0.1, -- for each step of size
        tilt = 55,
        hit_radius = 0.9,
        flight = "physics",
    },
}

type Disks = typeof(Disks.props) & screens.Game & {
    pool: Pool,
    shards: Pool,
    flying: { [Entity]: rules.Throw },
    -- Nil once the last trial has been thrown.
    timer: Task?,
}

function Disks.validate(self: Disks): string?
    return checks.list(self, "lanes", "number")
        or checks.whole(self, { "rounds", "trials", "sizes", "speed_steps" }, 1, 1e6)
        or checks.positive(self, { "interval", "max_speed", "diameter", "thickness", "hit_radius" })
        or checks.counts(self, "disks", #self.lanes)
        or checks.one_of(self, "flight", { "physics", "kinematic" })
end

-- Shows both towers, and the sky that the fastest disk crosses.
local function frame(self: Disks)
    view.frame(vec(0, 2.5, 0), self.start_x + 6, 10.5)
end

function Disks.init(self: Disks)
    self.pool = pool.new("disks/disk")
    self.shards = pool.new("disks/shard")
    self.flying = {}
    self.score, self.round, self.trial = 0, 0, 0
    self.state = "choosing"
    frame(self)
    settings.play_music("assets/lib/music_brisk.wav")
end

local function save_best(self: Disks)
    self.is_record = best.offer_high(screens.best_key(self.endless), self.score)
end

local function launch(self: Disks, throw: rules.Throw)
    local disk = self.pool:get({
        position = throw.position,
        rotation = vec(self.tilt, 0, 0),
        scale = throw.scale,
        color = PAINT[throw.color],
        -- A sphere grows with the largest of its entity's scales.
        collider = { radius = self.hit_radius / math.max(throw.scale.x, throw.scale.y) },
    }) :: Entity
    self.flying[disk] = throw
    flights[self.flight](disk, throw.velocity)
    events.emit("disks.thrown", disk, { size = throw.size, color = throw.color, speed = throw.speed })
end

local function next_trial(self: Disks)
    self.round, self.trial = rules.advance(self, self.round, self.trial)
    local is_last = not self.endless and self.round >= self.rounds and self.trial >= self.trials
    self.timer = nil
    if not is_last then
        self.timer = task.delay(self.interval, function()
            next_trial(self)
        end)
    end
    if self.trial == 1 then
        audio.play("assets/lib/chime.wav", { volume = 0.5 })
    end
    audio.play("assets/disks/throw.wav", { volume = 0.5 })
    for _, throw in rules.trial(self, self.round) do
        launch(self, throw)
    end
end

function Disks.start(self: Disks, endless: boolean)
    self.state, self.endless = "playing", endless
    next_trial(self)
end

-- Goes back to the choice of mode.
function Disks.leave(self: Disks)
    save_best(self)
    if self.timer then
        task.cancel(self.timer)
    end
    self.pool:release_all()
    table.clear(self.flying)
    self.score, self.round, self.trial, self.timer = 0, 0, 0, nil
    self.state = "choosing"
end

local function shatter(self: Disks, position: vector, throw: rules.Throw)
    local carried: vector, size: number = throw.velocity, throw.size
    local fade = action.to({ scale = 0.05 }, { duration = 0.8, ease = "quad_in" })
    -- The pattern is fixed, so that a hit does not change which disks the seed throws next.
    for index = 1, SHARDS do
        local angle = 2 * math.pi * index / SHARDS
        local outward = vec(math.cos(angle), math.sin(angle), 0)
        local shard = self.shards:get({
            position = position + outward * 0.3,
            rotation = vec(0, index * 25, math.deg(angle)),
            color = PAINT[throw.color],
            body = { velocity = carried * 0.15 + outward * (3 + index % 3 * 1.5) },
        }) :: Entity
        shard:run(fade, function()
            shard:destroy()
        end)
    end
    particles.burst(position, { count = 18, lifetime = 0.5, speed = 5, drag = 4, size = 0.3, end_size = 0.9 })
    audio.play("assets/disks/shatter.wav", { volume = 0.7, pitch = 1.2 - 0.1 * math.min(size, 5) })
end

function Disks.on_click(self: Disks, click: Click)
    if self.state ~= "playing" then
        return
    end
    audio.play("assets/disks/shot.wav", { volume = 0.5 })
    for _, disk in shooting.targets(click, "disk") do
        local throw = self.flying[disk]
        if throw and disk.alive then
            shatter(self, disk.position, throw)
            effects.popup(disk.position, `+{throw.points}`, "#2a1f3d")
            self.flying[disk] = nil
            self.pool:release(disk)
            self.score += throw.points
            events.emit("disks.hit", throw.points)
        end
    end
end

function Disks.late_update(self: Disks)
    for disk in self.flying do
        -- A mod may have destroyed it.
        if not disk.alive or disk.position.y < self.floor then
            self.flying[disk] = nil
            self.pool:release(disk)
        end
    end
    if self.state == "playing" and not self.timer and not next(self.flying) then
        self.state = "over"
        -- First, so that a bonus which a mod adds at the end counts toward the best.
        events.emit("disks.over", self.score)
        save_best(self)
        effects.win(vec(0, 0, 0))
    end
end

-- An endless game ends when the player goes.
function Disks.on_destroy(self: Disks)
    save_best(self)
end

function Disks.ui(self: Disks)
    frame(self)
    screens.draw(self)
end

return Disks
