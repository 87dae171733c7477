test("the menu opens every level, and Menu comes back", function(t)
    t:load("main")
    t:step()
    for _, level in scene.list() do
        if level.name ~= "main" then
            t:press_button(level.name)
            assert(scene.name() == level.name)
            t:press_button("Menu")
            assert(scene.name() == "main")
        end
    end
end)
