--!strict
local function play_wave(t: Test)
    t:press_button("Send the wave")
    t:step()
    t:wait_until(function()
        return t:shows("Send the wave") or t:shows("Play again")
    end)
end

test("clicks build and upgrade until the money runs out", function(t: Test)
    t:load("main")
    t:click(scene.tagged("plot")[2])
    local tower = scene.tagged("tower")[1]
    t:click(tower)
    t:click(tower)
    assert(tower.script.grade == 2 and scene.script().money == 10)
end)

test("towers in the bends hold the road", function(t: Test)
    t:load("main")
    local plots = scene.tagged("plot")
    while not t:shows("Play again") do
        for _, index in { 2, 3, 2, 3, 6, 6, 6 } do
            t:click(plots[index])
        end
        play_wave(t)
    end
    assert(t:shows("The road is held!"))
end)

test("with no towers the keep falls", function(t: Test)
    t:load("main")
    play_wave(t)
    assert(t:shows("The keep has fallen"))
    t:press_button("Play again")
    assert(scene.script().lives == 5)
end)

test("only a stone can be built on", function(t: Test)
    t:load("main")
    t:click(scene.spawn("tree", { position = vec(-8, 0, 5) }))
    assert(#scene.tagged("tower") == 0 and scene.script().money == 100)
end)
