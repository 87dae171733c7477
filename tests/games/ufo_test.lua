--!strict

local function within(value: number, least: number, most: number)
    assert(value >= least - 1e-4 and value <= most + 1e-4, `{value} is not from {least} to {most}`)
end

test("nothing flies before Start", function(t: Test)
    t:load("ufo/classic")
    t:seconds(5)
    assert(#scene.tagged("saucer") == 0 and scene.script().round == 0)
    t:near(scene.camera().position, vec(0, 1, 10))
    assert(scene.camera():get("camera.fov") == 60)
end)

test("ten rounds of four seconds launch saucers by the numbers", function(t: Test)
    for seed = 1, 5 do
        t:load("ufo/classic", { seed = seed })
        t:press_button("Start")
        for round = 1, 10 do
            assert(scene.script().round == round)
            local saucers = scene.tagged("saucer")
            within(#saucers, 2, 8)
            -- The first wave leaves at the end of its tick, and the others at the start of theirs.
            local flown = if round == 1 then 0 else 1 / 60
            local pace, fall = 1 + 0.09 * (round - 1), vec(0, -9.81, 0) * flown
            for index, saucer in saucers do
                local velocity, size = saucer.velocity - fall, saucer.scale.x / 3.5
                t:near(saucer.position - (velocity + fall / 2) * flown, vec(6 - 2 * index, 6 - 2 * index, 7))
                t:near(saucer.scale, vec(3.5, 0.4, 3.5) * size)
                within(size, 0.7 / (1 + 0.1 * (round - 1)) ^ 2, 1)
                within(velocity.x / pace, -21, 21)
                within(velocity.y / pace, 8, 18)
                within(velocity.z / pace, -36, -12)
            end
            t:step(239)
            assert(saucers[#saucers].alive)
            t:step()
            assert(not saucers[1].alive)
        end
        assert(#scene.tagged("saucer") == 0 and t:shows("You scored 0"))
    end
end)

test("every saucer of every level can be hit, and scores by its round", function(t: Test)
    t:load("ufo/classic")
    local heard, final = 0, 0
    events.on("ufo.hit", function(points: number)
        heard += points
    end)
    events.on("ufo.over", function(score: number)
        final = score
    end)
    for level, growth in { ["ufo/classic"] = 0.1, ["ufo/swarm"] = 0.1, ["ufo/pinpoints"] = 0.2 } :: { [string]: number } do
        t:load(level, { seed = 3 })
        t:press_button("Start")
        local expected = 0
        heard = 0
        for round = 1, 10 do
            t:seconds(0.5)
            for _, saucer in scene.tagged("saucer") do
                expected += (1 + growth * round) ^ 2
                if saucer.alive then
                    t:click(saucer)
                end
                assert(not saucer.alive)
            end
            t:wait_until(function()
                return scene.script().round > round or t:shows("Finished")
            end)
        end
        t:near(heard, expected)
        t:near(final, expected)
        t:near(save.get(`best/{level}`), expected)
    end
end)

test("a click hits every saucer along its ray, and no other", function(t: Test)
    t:load("ufo/classic", { props = { saucers = { 3, 3 } } })
    t:press_button("Start")
    local saucers = scene.tagged("saucer")
    for index, place in { vec(0, 1, 0), vec(0, 1, -20), vec(6, 1, -10) } do
        saucers[index]:teleport(place)
    end
    t:click_at(0.5, 0.5)
    assert(saucers[3].alive and t:shows("Score 2.42"))
end)
