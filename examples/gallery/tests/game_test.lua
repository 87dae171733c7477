--!strict
-- Moves the mouse as far as it takes to bring the sights onto a point.
local function aim(t: Test, point: vector)
    local player = scene.camera()
    local way = vector.normalize(point - player.position)
    local turn = vec(math.deg(math.asin(way.y)), math.deg(math.atan2(-way.x, -way.z))) - player.rotation
    local x, y = input.pointer()
    local screens = turn / (player.script.sensitivity :: number)
    t:point_at(x - screens.y / camera.aspect(), y - screens.x)
end

local function open_target(): Entity?
    for _, target in scene.tagged("target") do
        if math.abs(target.position.x) < 3 and not target.script.won then
            return target
        end
    end
    return nil
end

local function shoot(t: Test, target: Entity)
    aim(t, target.position)
    t:key("fire", true)
    t:step()
    t:key("fire", false)
end

test("a bullseye counts double", function(t: Test)
    t:load("main")
    t:press_button("Play")
    local target = t:wait_until(open_target)
    shoot(t, target)
    assert(scene.script().score == target.script.points * 2)
end)

test("a good shot wins the prize", function(t: Test)
    t:load("main")
    t:press_button("Play")
    while not t:shows("Your best") do
        local target = open_target()
        if target then
            shoot(t, target)
        end
        t:seconds(0.5)
    end
    assert(t:shows("You win the prize!"))
    assert(save.get("best") == scene.script().score)
end)

test("a pause stops the clock, which otherwise runs out", function(t: Test)
    t:load("main")
    t:press_button("Play")
    t:key("pause", true)
    t:seconds(40)
    t:press_button("Play")
    t:seconds(31)
    assert(t:shows("Time is up"))
    t:press_button("Play again")
    assert(time.now() == 0)
end)
