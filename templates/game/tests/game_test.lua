-- `coracle test` runs these with no window. They play as a player does.
test("walking into the only gem wins", function(t)
    t:load("main", { props = { gems = 1 } })
    t:key("d", true)
    t:wait_until(function()
        return t:shows("You got them all!")
    end, 3)
    assert(scene.script().score == 1)

    t:press_button("Play again")
    assert(#scene.tagged("gem") == 1)
end)
