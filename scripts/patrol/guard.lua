--!strict
-- A guard wanders in its room, chases the player that it notices, and publishes its touch.

local plan = require("./plan")
local sight = require("./sight")

-- The scene's props. They are read at each use, so an edit shows at once.
export type Orders = {
    wander_speed: number,
    wander_range: number,
    chase_speed: number,
    sight_range: number,
    sight_angle: number,
    memory: number,
}

-- What the scene script tells a guard as it leaves the pool.
export type Post = { orders: Orders, plan: plan.Plan, player: Entity, room: Entity, room_index: number, home: vector }

type Guard = {
    entity: Entity,
    post: Post,
    state: "idle" | "wandering" | "chasing",
    last_seen: number,
    next_search: number,
    -- The cell of the map that its cone was last drawn for.
    cell: unknown,
}

local THINK_SECONDS = 0.1
local SEARCH_SECONDS = 0.35
local STROLL_TRIES = 30
-- A straight line needs less room than a path leaves, so a guard on a path can always step off it.
local LINE_RADIUS = 0.3
local PATH_RADIUS = 0.44
local ALARM: TextStyle = { size = 44, bold = true, color = "#ff5a47" }

local Guard = {}

local function walk_around_walls(self: Guard, goal: vector, speed: number, on_end: ((string) -> ())?): boolean
    local points = nav.path(self.entity.position, goal, { radius = PATH_RADIUS, tag = "wall" })
    if not points or #points == 0 then
        return false
    end
    self.entity:run(action.move_along(points, { speed = speed, face = true }), on_end)
    return true
end

local function pick_stroll(self: Guard): vector?
    local post, from = self.post, self.entity.position
    local range = post.orders.wander_range
    for _ = 1, STROLL_TRIES do
        local point = from + vec(random.range(-range, range), 0, random.range(-range, range))
        local cell = plan.cell_at(post.plan, point)
        if
            cell
            and cell.room == post.room_index
            and plan.fits(post.plan, point, PATH_RADIUS)
            and plan.is_clear(post.plan, from, point, LINE_RADIUS)
        then
            return point
        end
    end
    return nil
end

local function wander(self: Guard)
    local function go_on(outcome: string)
        if outcome == "finished" then
            wander(self)
        end
    end
    local speed, point = self.post.orders.wander_speed, pick_stroll(self)
    local is_away = vector.magnitude(self.post.home - self.entity.position) > LINE_RADIUS
    if point then
        self.entity:run(action.move_to(point, { speed = speed, face = true }), go_on)
    elseif not (is_away and walk_around_walls(self, self.post.home, speed, go_on)) then
        self.entity:run(action.wait(1), go_on)
    end
end

local function chase(self: Guard)
    local post = self.post
    local speed, goal = post.orders.chase_speed, post.player.position
    if plan.is_clear(post.plan, self.entity.position, goal, LINE_RADIUS) then
        self.entity:run(action.follow(post.player, { speed = speed, stop_at = 0.3, face = true }))
        self.next_search = 0
    elseif time.now() >= self.next_search then
        self.next_search = time.now() + SEARCH_SECONDS
        self.entity:cancel_actions()
        walk_around_walls(self, goal, speed)
    end
end

local function notices_player(self: Guard): boolean
    if self.post.orders.sight_range == 0 then
        return self.post.room.script.touching > 0
    elseif sight.sees(self.post.orders, self.entity, self.post.player.position) then
        self.last_seen = time.now()
    end
    return time.now() - self.last_seen <= self.post.orders.memory
end

local function show_sight(self: Guard)
    self.cell = plan.cell_at(self.post.plan, self.entity.position)
    sight.show(self.post.orders, self.entity, self.post.plan, self.state == "chasing")
end

local function become(self: Guard, state: "idle" | "wandering" | "chasing")
    local entity, orders = self.entity, self.post.orders
    self.state, self.next_search = state, 0
    show_sight(self)
    entity:cancel_actions()
    if state == "chasing" then
        entity:animate("run", { fade = 0.2, speed = 0.45 + orders.chase_speed / 6 })
        audio.play("assets/patrol/alert.wav", { volume = 0.25 })
    elseif state == "wandering" then
        entity:animate("walk", { fade = 0.3, speed = 0.4 + orders.wander_speed * 0.6 })
        wander(self)
    else
        entity:animate("idle", { fade = 0.3 })
    end
end

local function think(self: Guard)
    if self.state == "idle" then
        return
    end
    if self.cell ~= plan.cell_at(self.post.plan, self.entity.position) then
        show_sight(self)
    end
    if notices_player(self) then
        if self.state ~= "chasing" then
            become(self, "chasing")
        end
        chase(self)
    elseif self.state == "chasing" then
        become(self, "wandering")
    end
end

function Guard.init(self: Guard)
    self.state, self.last_seen = "idle", -math.huge
    local function reconsider()
        think(self)
    end
    task.every(THINK_SECONDS, reconsider)
    events.on("patrol.entered", reconsider)
    events.on("patrol.left", reconsider)
    events.on("patrol.started", function()
        become(self, "wandering")
        think(self)
    end)
    events.on("patrol.caught", function()
        become(self, "idle")
    end)
end

function Guard.take_post(self: Guard, post: Post)
    self.post = post
    show_sight(self)
end

function Guard.on_enter(self: Guard, other: Entity)
    if self.state ~= "idle" and other:has_tag("player") then
        events.emit("patrol.caught", self.entity)
    end
end

function Guard.ui(self: Guard)
    if self.state == "chasing" then
        ui.world_label(self.entity.position + vec(0, 2.1, 0), "!", ALARM)
    end
end

return Guard
