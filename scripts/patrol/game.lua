--!strict
-- The scene script of Patrol. Rooms and guards publish what happens; the score and the game's end subscribe here.

local best = require("lib/best")
local checks = require("lib/checks")
local effects = require("lib/effects")
local plan = require("./plan")
local screens = require("./screens")
local settings = require("lib/settings")
local yard = require("./yard")

local Patrol = {
    props = {
        move_speed = 4,
        turn_speed = 50,
        wander_speed = 0.6,
        wander_range = 2,
        chase_speed = 0.8,
        sight_range = 0, -- at 0, a guard notices the player anywhere in its room, and nowhere else
        sight_angle = 80,
        memory = 2, -- seconds of chase after the player is out of sight
        map = {}, -- rows of text, as map.lua reads them; with none, a square of square rooms
        cell = 1.5, -- the width of a mark in the map
        rooms_across = 3,
        room_size = 9,
        wall_prefab = "patrol/wall",
        wall_height = 1.15,
        floor_colors = { "#c9b48f", "#a9b79a", "#c7a58c", "#a5b3bd" },
    },
}

type Patrol = typeof(Patrol.props) & screens.Game & {
    plan: plan.Plan,
    player: Entity,
    guards: Pool,
    rooms: { Entity },
    -- The last one that the player entered.
    room: Entity?,
}

function Patrol.validate(self: Patrol): string?
    local problem = checks.positive(self, { "move_speed", "turn_speed", "wander_speed", "chase_speed" })
        or checks.positive(self, { "wander_range", "sight_angle", "wall_height" })
        or checks.not_negative(self, { "sight_range", "memory" })
        or checks.whole(self, { "rooms_across" }, 1, 12)
        or checks.list(self, "floor_colors", "string")
    if problem then
        return problem
    elseif self.cell < 0.9 or self.room_size < 9 then
        return "a figure would not fit beside a wall: cell must be 0.9 or more, and room_size 9 or more"
    end
    local _, map_problem = plan.new(self)
    return map_problem
end

-- Puts the player and the guards at their starting places.
local function reset(self: Patrol)
    local layout = self.plan
    local start = layout.map.start
    self.score, self.seconds = 0, 0
    self.room = self.rooms[start.room :: number]
    self.player:teleport(plan.centre(layout, start))
    self.player.rotation = vector.zero

    self.guards:release_all()
    for _, cell in layout.map.guards do
        local home = plan.centre(layout, cell)
        local guard = self.guards:get({ position = home, rotation = vec(0, cell.column * 90, 0) }) :: Entity
        guard.script:take_post({
            orders = self,
            plan = layout,
            player = self.player,
            room = self.rooms[cell.room :: number],
            room_index = cell.room,
            home = home,
        })
    end
end

local function score_room(self: Patrol, room: Entity)
    if self.state == "playing" and room ~= self.room then
        self.room = room
        self.score += 1
        effects.popup(self.player.position + vec(0, 1.6, 0), "+1", "white")
        particles.burst(self.player.position, { count = 22, speed = 4, drag = 3, size = 0.22, color = "#ffd84a" })
        audio.play("assets/lib/chime.wav", { volume = 0.6 })
    end
end

local function end_game(self: Patrol)
    if self.state == "playing" then
        self.state = "caught"
        self.is_record = best.offer_high(scene.name(), self.score)
        effects.loss(self.player.position)
    end
end

function Patrol.init(self: Patrol)
    self.plan = assert((plan.new(self)))
    self.player = assert(scene.tagged("player")[1], 'the scene needs an entity with the tag "player"')
    self.rooms = yard.build(self, self.plan)
    self.guards = pool.new("patrol/guard")
    self.state = "waiting"
    reset(self)
    events.on("patrol.entered", function(room: Entity)
        score_room(self, room)
    end)
    events.on("patrol.caught", function()
        end_game(self)
    end)
    settings.play_music("assets/patrol/music.wav")
end

function Patrol.start(self: Patrol)
    -- A mod may have added points since the last game ended.
    best.offer_high(scene.name(), self.score)
    reset(self)
    self.state = "playing"
    events.emit("patrol.started")
end

function Patrol.update(self: Patrol, dt: number)
    if self.state == "playing" then
        self.seconds += dt
    end
end

-- A run that is never caught still counts.
function Patrol.on_destroy(self: Patrol)
    best.offer_high(scene.name(), self.score)
end

function Patrol.ui(self: Patrol)
    screens.draw(self)
end

return Patrol
