--!strict

type Thrown = { entity: Entity, size: number, color: string, speed: number, round: number, trial: number, tick: number }

local COLOR_POINTS: { [string]: number } = { red = 1, green = 2, blue = 3 }

local function start(t: Test, mode: string, props: { [string]: any }?, level: string?): { Thrown }
    t:load(level or "disks/classic", { seed = 5, props = props })
    local throws: { Thrown } = {}
    events.on("disks.thrown", function(entity: Entity, throw: Thrown)
        throw.entity, throw.tick = entity, time.tick()
        throw.round, throw.trial = scene.script().round, scene.script().trial
        table.insert(throws, throw)
    end)
    t:press_button(mode)
    return throws
end

local function points(throw: Thrown): number
    return 4 - throw.size + throw.speed + COLOR_POINTS[throw.color]
end

test("every throw has its numbers", function(t: Test)
    t:load("disks/classic", { seed = 1 })
    local lanes: { [string]: boolean } = {}
    local seen: { [string]: boolean } = {}
    events.on("disks.thrown", function(disk: Entity, throw: Thrown)
        local round: number, position = scene.script().round, disk.position
        local steps, side = throw.speed / (round + 3), math.sign(position.x)
        assert(table.find({ 1, 2, 3 }, steps) and table.find({ 1, 2, 3 }, throw.size) and COLOR_POINTS[throw.color])
        assert(math.abs(position.x) == 12 and table.find({ 0, -0.5, -1, -1.5 }, position.y))
        t:near(disk.scale, vec(1.2, 0.1 * throw.size, 1.2))
        t:near(disk.velocity, vec(-3 * side, 1, 0) * math.min(throw.speed, 15))
        local lane = `{time.tick()} {position.y}`
        assert(not lanes[lane], "two disks share a lane")
        lanes[lane] = true
        for _, drawn in { `k{steps}`, `size{throw.size}`, throw.color, `side{side}` } do
            seen[drawn] = true
        end
    end)
    t:press_button("Endless")
    t:seconds(100)
    assert(scene.script().round == 6)
    for _, drawn in { "k1", "k2", "k3", "size1", "size2", "size3", "red", "green", "blue", "side-1", "side1" } do
        assert(seen[drawn], drawn)
    end
end)

test("a normal game throws twenty trials, two seconds apart, and ends with its last disk", function(t: Test)
    local throws = start(t, "Normal")
    assert(events.wait("disks.over") == 0)
    assert(#scene.tagged("disk") == 0)
    local counts = table.create(20, 0)
    for _, throw in throws do
        local trial = (throw.round - 1) * 10 + throw.trial
        counts[trial] += 1
        assert(throw.tick - throws[1].tick == (trial - 1) * 120)
    end
    assert(#counts == 20 and math.min(table.unpack(counts)) == 1 and math.max(table.unpack(counts)) == 4)
    t:press_button("Restart")
    t:step()
    assert(t:shows("Normal"))
end)

test("every disk of every level can be seen and hit, for its points", function(t: Test)
    for _, level in { "disks/classic", "disks/marathon", "disks/thin_air" } do
        local throws = start(t, "Normal", nil, level)
        while scene.script().state == "playing" do
            t:step(15)
            for _, disk in scene.tagged("disk") do
                if disk.alive then
                    local x, y = camera.to_screen(disk.position)
                    assert(x > 0 and x < 1 and y > 0 and y < 1, level)
                    t:click(disk)
                    assert(not disk.alive)
                end
            end
        end
        local total = 0
        for _, throw in throws do
            total += points(throw)
        end
        assert(scene.script().score == total and t:shows(`Score {total}`) and t:shows("A new best"))
        assert(save.get(`best/{level}`) == total)
    end
end)

test("a click hits every disk along its ray once, within 0.9 of its centre", function(t: Test)
    local throws = start(t, "Normal", { disks = { 4, 4 } })
    local hits = 0
    events.on("disks.hit", function()
        hits += 1
    end)
    local eye = scene.camera().position
    for index, offset in { vec(0, 0, -20), vec(0, 0, -24), vec(0.88, 0, -28), vec(0.92, 0, -32) } do
        throws[index].entity:teleport(eye + offset)
    end
    t:click_at(0.5, 0.5)
    assert(hits == 3 and throws[4].entity.alive)
    assert(scene.script().score == points(throws[1]) + points(throws[2]) + points(throws[3]))
end)

test("both kinds of flight follow one arc, and end below the floor", function(t: Test)
    for _, flight in { "physics", "kinematic" } do
        local throw = start(t, "Normal", { flight = flight })[1]
        local from = throw.entity.position
        local velocity = vec(-3 * math.sign(from.x), 1, 0) * throw.speed
        local seconds, expected = 0, from
        while throw.entity.alive do
            assert(expected.y >= -5)
            t:near(throw.entity.position, expected, 0.002)
            t:step()
            seconds += 1 / 60
            expected = from + velocity * seconds + vec(0, -9.81 / 2 * seconds ^ 2, 0)
        end
        assert(expected.y < -5)
    end
end)

test("Return recycles every disk, also from the pause screen", function(t: Test)
    local throws = start(t, "Endless")
    t:click(throws[1].entity)
    t:seconds(2.2)
    t:press_button("Pause")
    t:press_button("Return")
    local thrown = #throws
    t:seconds(5)
    assert(#scene.tagged("disk") == 0 and #throws == thrown and scene.script().score == 0)
    assert(t:shows("Normal") and t:shows("Endless") and time.scale() == 1)
    assert(save.get("best/disks/classic:endless") > 0 and save.get("best/disks/classic") == nil)
end)

test("points that a mod adds are shown and reported", function(t: Test)
    local throws = start(t, "Normal", { rounds = 1, trials = 1, disks = { 1, 1 } })
    local final = 0
    events.on("disks.hit", function()
        scene.script().score += 1000
    end)
    events.on("disks.over", function(score: number)
        final = score
    end)
    t:click(throws[1].entity)
    assert(final == 1000 + points(throws[1]) and t:shows(`Score {final}`))
end)

test("an hour of Endless reuses a handful of entities", function(t: Test)
    local throws = start(t, "Endless")
    for _ = 1, 1800 do
        t:click(throws[#throws].entity)
        t:step(119)
    end
    assert(scene.script().round == 181)
    assert(scene.script().pool:stats().created <= 8 and scene.script().shards:stats().created <= 36)
end)
