--!strict
local function run_to(t: Test, x: number)
    local hero = assert(scene.find("hero"))
    t:key("right", true)
    t:wait_until(function()
        return hero.position.x >= x
    end, 5)
    t:key("right", false)
end

local function leap(t: Test, from: number, to: number)
    run_to(t, from)
    t:key("jump", true)
    run_to(t, to)
    t:wait_until(function()
        return assert(scene.find("hero")).ground
    end, 2)
    t:key("jump", false)
    t:step()
end

local function wait_for(t: Test, tag: string, x: number)
    t:wait_until(function()
        return math.abs(scene.tagged(tag)[1].position.x - x) < 0.05
    end)
end

test("the flag can be reached with no life lost", function(t: Test)
    t:load("main")
    leap(t, 7, 11)
    run_to(t, 17)
    wait_for(t, "lift", 18)
    run_to(t, 18.5)
    wait_for(t, "lift", 26)
    leap(t, 32, 35.5)
    leap(t, 39, 42)
    wait_for(t, "slime", 43)
    leap(t, 42, 47)
    leap(t, 48, 51)
    t:key("right", true)
    t:seconds(1)
    assert(t:shows("You made it!"))
    assert(scene.script().lives == 3 and scene.script().coins > 0)
end)

test("a ledge lets the hero up through it, and then holds", function(t: Test)
    t:load("main")
    leap(t, 7, 11)
    run_to(t, 14)
    t:key("jump", true)
    t:seconds(1)
    t:near(assert(scene.find("hero")).position.y, 6, 0.01)
end)

test("three falls onto the spikes end the game", function(t: Test)
    t:load("main")
    t:key("right", true)
    t:wait_until(function()
        return t:shows("Game over")
    end, 15)
    t:press_button("Play again")
    assert(scene.script().lives == 3)
end)
