--!strict

local function player(): Entity
    return scene.tagged("player")[1]
end

local function start(t: Test, level: string, props: { [string]: any }?)
    t:load(level, { seed = 2, props = props })
    t:press_button("Start")
end

local function hold(t: Test, key: string, seconds: number)
    t:key(key, true)
    t:seconds(seconds)
    t:key(key, false)
end

local function nearest(tag: string, point: vector): Entity
    local entities = scene.tagged(tag)
    table.sort(entities, function(one: Entity, other: Entity)
        return vector.magnitude(one.position - point) < vector.magnitude(other.position - point)
    end)
    return entities[1]
end

local function speed_of(t: Test, entity: Entity): number
    local fastest = 0
    for _ = 1, 10 do
        local before = entity.position
        t:step()
        fastest = math.max(fastest, vector.magnitude(entity.position - before) * 60)
    end
    return fastest
end

local function is_chasing(guard: Entity): boolean
    return guard.script.state == "chasing"
end

-- One tick of steering by the keys. Returns whether the point has been reached.
local function steer(t: Test, point: vector): boolean
    local heading = vector.normalize(point - player().position)
    local aside, ahead = vector.dot(heading, player().right), vector.dot(heading, player().forward)
    t:key("d", aside > 0.05 or ahead < 0)
    t:key("a", aside < -0.05 and ahead >= 0)
    t:key("w", ahead > 0.9)
    t:step()
    return vector.magnitude(point - player().position) < 0.4
end

local function problem_with(map: any): string
    local patrol: any = require("patrol/game")
    local props = table.clone(patrol.props)
    props.map = map
    return patrol.validate(props) or "none"
end

local function rejects(map: any, complaint: string)
    assert(string.find(problem_with(map), complaint) ~= nil, problem_with(map))
end

test("the yard has nine rooms with a guard in each, and waits for Start", function(t: Test)
    t:load("patrol/classic")
    assert(#scene.tagged("room") == 9 and #scene.tagged("guard") == 9)
    for _, room in scene.tagged("room") do
        local offset = nearest("guard", room.position).position - room.position
        assert(room:get("collider.trigger") and math.abs(offset.x) < 4.5 and math.abs(offset.z) < 4.5)
    end
    t:near(nearest("room", vec(99, 0, 99)).position, vec(9, 0, 9))
    local guard = nearest("guard", vector.zero)
    hold(t, "w", 1)
    t:near(player().position, vector.zero)
    assert(speed_of(t, guard) == 0 and vector.magnitude(guard.position) > 4)
end)

test("the player moves at 4, turns at 50 degrees a second, and is followed", function(t: Test)
    start(t, "patrol/classic")
    local eye = scene.camera().position
    hold(t, "w", 0.5)
    t:near(player().position, vec(0, 0, -2))
    t:near(scene.camera().position - eye, vec(0, 0, -2))
    assert(player():get("animation") == "run")
    hold(t, "right", 0.6)
    t:near(player().forward, vec(0.5, 0, -math.sqrt(0.75)))
    assert(player():get("animation") == "idle")
end)

test("walls stop the player, and never hide it", function(t: Test)
    start(t, "patrol/classic", { chase_speed = 0.001, wander_speed = 0.001 })
    for _, key in { "w", "s" } do
        hold(t, key, 8)
        t:near(math.abs(player().position.z), 12.7, 0.05)
        local eye = scene.camera().position
        assert(assert(physics.raycast(eye, player().position - eye)).entity == player())
    end
end)

test("a different room scores, and the edge of the same one does not", function(t: Test)
    start(t, "patrol/classic")
    local entered = {}
    events.on("patrol.entered", function(room: Entity)
        table.insert(entered, room)
    end)
    for step, z in { -4.5, -3, -4.5, -6, -4.5, -6, -3 } do
        player():teleport(vec(0, 0, z))
        t:step()
        assert(scene.script().score == ({ 0, 0, 0, 1, 1, 1, 2 })[step])
    end
    assert(#entered == 4 and entered[2] == nearest("room", vec(0, 0, -9)) and t:shows("Score 2"))
end)

test("a guard chases at 0.8 in its room, and wanders at 0.6 when the player leaves", function(t: Test)
    start(t, "patrol/classic")
    local guard = nearest("guard", vector.zero)
    t:seconds(1)
    t:near(speed_of(t, guard), 0.8, 0.01)
    t:near(guard.forward, vector.normalize(player().position - guard.position), 0.01)
    player():teleport(vec(0, 0, -9))
    t:step(2)
    t:near(speed_of(t, guard), 0.6, 0.01)
    t:near(speed_of(t, nearest("guard", player().position)), 0.8, 0.01)
end)

test("wandering guards keep to their rooms", function(t: Test)
    start(t, "patrol/classic")
    player():teleport(vec(0, 0, 40))
    local rooms: { [Entity]: Entity } = {}
    for _ = 1, 600 do
        for _, guard in scene.tagged("guard") do
            rooms[guard] = rooms[guard] or nearest("room", guard.position)
            local offset = guard.position - rooms[guard].position
            assert(math.abs(offset.x) < 4.05 and math.abs(offset.z) < 4.05)
        end
        t:step(12)
    end
    for guard in rooms do
        t:near(speed_of(t, guard), 0.6, 0.01)
    end
end)

test("a touch ends the game, and Start plays again with the same pool", function(t: Test)
    start(t, "patrol/classic")
    hold(t, "w", 2)
    assert(events.wait("patrol.caught"):has_tag("guard"))
    t:key("w", true)
    assert(player():get("animation") == "death" and speed_of(t, player()) == 0)
    for _, guard in scene.tagged("guard") do
        assert(speed_of(t, guard) == 0)
    end
    assert(t:shows("Caught!") and save.get("best/patrol/classic") == 1)
    t:press_button("Start")
    assert(scene.script().score == 0 and scene.script().seconds == 0 and scene.script().guards:stats().created == 9)
    t:seconds(1)
    assert(scene.script().score == 0 and t:shows("Time"))
    t:near(player().position, vec(0, 0, -4))
end)

test("a player scores by the keys in every level, and no guard enters a wall", function(t: Test)
    for _, level in { "patrol/classic", "patrol/cloister", "patrol/hedges", "patrol/keep" } do
        start(t, level)
        local goal = nearest("room", player().position + vec(0, 0, -10)).position
        for _, point in assert(nav.path(player().position, goal, { radius = 0.6, tag = "wall" })) do
            while scene.script().state == "playing" and not steer(t, point) do
                assert(time.now() < 60)
            end
        end
        assert(scene.script().score >= 1, level)
        -- Leads the guards a dance through every room, starting over whenever one catches up.
        for round = 1, 90 do
            if scene.script().state == "caught" then
                t:press_button("Start")
            end
            local rooms = scene.tagged("room")
            player():teleport(rooms[round % #rooms + 1].position)
            assert(#physics.overlap(player().position, 0.35, { tag = "wall" }) == 0, "a room's position is in a wall")
            for _ = 1, 30 do
                t:step(3)
                for _, guard in scene.tagged("guard") do
                    assert(#physics.overlap(guard.position, 0.15, { tag = "wall" }) == 0, level)
                end
            end
        end
    end
end)

test("a guard sees only in its cone, not through walls, and then paths around them", function(t: Test)
    local map = { "#########", "#...P...#", "#.#####.#", "#.......#", "#...G...#", "#.......#", "#########" }
    start(t, "patrol/cloister", { map = map, wander_speed = 1e-4, memory = 30 })
    local guard, hidden = scene.tagged("guard")[1], player().position
    local function is_seen_at(point: vector, facing: vector): boolean
        player():teleport(point)
        guard:cancel_actions()
        guard:look_at(facing)
        t:seconds(0.15)
        return is_chasing(guard)
    end
    assert(not is_seen_at(hidden, hidden))
    assert(not is_seen_at(guard.position + vec(3, 0, 0), hidden))
    assert(is_seen_at(guard.position + vec(3, 0, 0), guard.position + vec(3, 0, 1)))
    player():teleport(hidden)
    assert(events.wait("patrol.caught", 12) == guard)
end)

test("a map needs only walls: gaps are doorways, and bent rooms are one room", function(t: Test)
    local map = [[
        #########
        #...#...#
        #.......#
        #...#...#
        #...#####
        #.......#
        #.......#
        #########
    ]]
    start(t, "patrol/classic", { map = map })
    assert(#scene.tagged("room") == 2 and #scene.tagged("guard") == 2)
    for step, point in { vec(-3, 0, -2), vec(1, 0, 3), vec(-3, 0, 0), vec(2, 0, -2) } do
        player():teleport(point)
        t:step()
        assert(scene.script().score == if step == 4 then 1 else 0)
    end
end)

test("a bad map is told what is wrong, and where", function(t: Test)
    t:load("patrol/classic")
    rejects({ "####", "#P..", "####" }, "walk off the map at row 2, column 4")
    rejects({ "####", "#P?#", "####" }, "unknown mark at row 2, column 3")
    rejects({ "#####", "#P#G#", "#####" }, "walled off")
    rejects({ "####", "#PP#", "####" }, "second player")
    rejects({ "###", 7 } :: { any }, "row 2 of the map must be text")
end)
