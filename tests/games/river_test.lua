--!strict

local function counter(event: string): () -> number
    local count = 0
    events.on(event, function()
        count += 1
    end)
    return function()
        return count
    end
end

local function boat(): Entity
    return scene.tagged("boat")[1]
end

local function bank_x(side: string): number
    return assert(scene.find(`{side}_bank`)).position.x
end

local function settle(t: Test)
    t:wait_until(function()
        return not scene.script().moving
    end)
end

local function click(t: Test, figure: Entity)
    t:click(figure)
    assert(scene.script().moving, "the click moved nobody")
    settle(t)
end

local function press(t: Test, ...: string)
    for _, button in { ... } do
        t:press_button(button)
        settle(t)
    end
end

-- Clicks figures of one kind on or off until this many are aboard. With `landing`, it only takes them off.
local function seat(t: Test, kind: string, wanted: number, landing: boolean)
    local aboard, waiting = {}, {}
    for _, figure in scene.tagged(kind) do
        if figure.parent == boat() then
            table.insert(aboard, figure)
        elseif figure.position.x * boat().position.x > 0 then
            table.insert(waiting, figure)
        end
    end
    for index = 1, if landing then #aboard - wanted else wanted - #aboard do
        click(t, if landing then aboard[index] else waiting[index])
    end
end

local function load_boat(t: Test, priests: number, devils: number)
    for _, landing in { true, false } do
        seat(t, "priest", priests, landing)
        seat(t, "devil", devils, landing)
    end
end

local function cross(t: Test, priests: number, devils: number)
    load_boat(t, priests, devils)
    press(t, "Go")
end

local function follow_hints(t: Test)
    press(t, "Hint")
    while scene.script().hint do
        cross(t, scene.script().hint.priests, scene.script().hint.devils)
        press(t, "Hint")
    end
    assert(t:shows("Put them ashore"))
    load_boat(t, 0, 0)
end

test("the hints play every level to its par", function(t: Test)
    t:load("river/classic")
    local won = counter("river.won")
    for index, level in scene.list("river/") do
        -- Briskly, because a mod's level may be vast.
        t:load(level.name, { props = { speed = 120, time_limit = 0 } })
        follow_hints(t)
        assert(won() == index and t:shows("You win!"), level.name)
        assert(scene.script().crossings == scene.script().par, level.name)
        assert(save.get(`best/{level.name}`) == scene.script().par)
    end
    assert(won() > 0)
end)

test("the classic level and the one against the clock can be won as they are", function(t: Test)
    for _, level in { "river/classic", "river/dusk" } do
        t:load(level)
        follow_hints(t)
        assert(t:shows("You win!"), level)
    end
end)

test("par is the shortest solution", function(t: Test)
    for _, case in { { 2, 2, 2, 5 }, { 3, 3, 2, 11 }, { 4, 3, 2, 11 }, { 4, 4, 3, 9 }, { 5, 5, 3, 11 } } do
        t:load("river/classic", { props = { priests = case[1], devils = case[2], seats = case[3] } })
        t:step()
        assert(scene.script().par == case[4] and t:shows(`Par {case[4]}`))
    end
end)

test("validate rejects a level that cannot be solved", function(t: Test)
    t:load("river/classic")
    local river: any = require("river/game")
    for _, case in { { 4, 4, 2 }, { 6, 6, 3 }, { 2, 3, 5 }, { 1, 1, 1 } } do
        local props = table.clone(river.props)
        props.priests, props.devils, props.seats = case[1], case[2], case[3]
        assert(string.find(river.validate(props), "cannot be solved") ~= nil)
    end
    assert(river.validate(river.props) == nil)
end)

test("the classic level has its measures", function(t: Test)
    t:load("river/classic")
    t:near(bank_x("far") - bank_x("near"), 24)
    local priests = scene.tagged("priest")
    assert(#priests == 3 and #scene.tagged("devil") == 3)
    t:near(vector.magnitude(priests[1].position - priests[2].position), 1.5)
    local dock = boat().position
    load_boat(t, 1, 1)
    t:press_button("Go")
    local began = time.now()
    settle(t)
    t:near(vector.magnitude(boat().position - dock), 8)
    t:near(time.now() - began, 8 / 5, 0.02)
end)

test("the flat level crosses from right to left", function(t: Test)
    t:load("river/flat")
    assert(scene.camera():get("camera.ortho_height"))
    t:near(bank_x("near"), 17)
    t:near(bank_x("far"), -17)
    assert(scene.tagged("priest")[1]:get("mesh") == "sphere" and scene.tagged("devil")[1]:get("mesh") == "cube")
    t:near(scene.tagged("priest")[1].color, vec(1, 1, 1))
    t:near(scene.tagged("devil")[1].color, vec(1, 0, 0))
    t:near(boat().position.x, 10.3)
    cross(t, 1, 1)
    t:near(boat().position.x, -10.3)
end)

test("boarding goes across then down, and landing up then across", function(t: Test)
    t:load("river/classic")
    local figure = scene.tagged("devil")[1]
    local ashore = figure.world_position
    t:click(figure)
    t:step(11)
    t:near(figure.world_position, ashore + vec(1, 0, 0))
    settle(t)
    local aboard = figure.world_position
    assert(figure.parent == boat())
    t:near(aboard.y, ashore.y - 1.5)
    t:click(figure)
    t:step(11)
    t:near(figure.world_position, aboard + vec(0, 1, 0))
    settle(t)
    assert(figure.parent == nil)
    t:near(figure.world_position, ashore)
end)

test("while anything moves, clicks do nothing and the move buttons are hidden", function(t: Test)
    t:load("river/classic")
    local devils = scene.tagged("devil")
    t:click(devils[1])
    t:click(devils[2])
    for _, button in { "Go", "Priest on", "Devil on", "Left off", "Right off", "Undo" } do
        assert(not t:shows(button), button)
    end
    settle(t)
    assert(devils[2].parent == nil and t:shows("Go"))
end)

test("the boat refuses to go empty, to take a third, and to fetch from the other bank", function(t: Test)
    t:load("river/classic")
    local devils = scene.tagged("devil")
    t:press_button("Go")
    assert(not scene.script().moving and t:shows("needs someone"))
    load_boat(t, 0, 2)
    t:click(devils[3])
    assert(not scene.script().moving and t:shows("full"))
    t:click(boat())
    settle(t)
    click(t, devils[1])
    t:click(devils[3])
    assert(not scene.script().moving and t:shows("other bank"))
end)

test("the buttons board either kind and land either seat", function(t: Test)
    t:load("river/classic")
    local priest, devil = scene.tagged("priest")[1], scene.tagged("devil")[1]
    press(t, "Priest on", "Devil on")
    assert(priest.parent == boat() and devil.parent == boat() and priest.position.x < devil.position.x)
    press(t, "Go", "Right off", "Right off")
    assert(priest.parent == boat() and devil.parent == nil and devil.position.x > 0)
    press(t, "Left off")
    assert(priest.parent == nil)
end)

test("either bank can lose, and undo takes the loss back", function(t: Test)
    t:load("river/classic")
    local docked, lost = counter("river.docked"), counter("river.lost")
    cross(t, 1, 0)
    assert(docked() == 1 and lost() == 1 and t:shows("You lose"))
    t:click(scene.tagged("priest")[1])
    assert(not scene.script().moving)
    press(t, "Hint")
    assert(t:shows("No solution"))

    press(t, "Undo")
    assert(scene.script().crossings == 0 and boat().position.x < 0)
    cross(t, 0, 2)
    cross(t, 0, 1)
    assert(lost() == 1)
    -- Still aboard, they count with the far bank.
    cross(t, 1, 1)
    assert(lost() == 2)
    press(t, "Undo")
    follow_hints(t)
    assert(scene.script().crossings == 11 and t:shows("You win!"))
end)

test("running out of time loses once, even in midstream", function(t: Test)
    t:load("river/classic", { props = { time_limit = 2 } })
    local docked, lost = counter("river.docked"), counter("river.lost")
    load_boat(t, 1, 0)
    t:press_button("Go")
    t:seconds(5)
    assert(lost() == 1 and docked() == 0 and not scene.script().moving and t:shows("Time has run out"))
end)

test("a large crowd and its boat are in view and can be clicked", function(t: Test)
    for _, level in { "river/classic", "river/flat" } do
        for _, aspect in { 16 / 9, 4 / 3, 9 / 16 } do
            t:load(level, { aspect = aspect, props = { priests = 20, devils = 20, seats = 7, speed = 100 } })
            follow_hints(t)
            for _, figure in scene.tagged("devil") do
                local x, y = camera.to_screen(figure.world_position)
                assert(x > 0 and x < 1 and y > 0 and y < 1)
                assert(assert(physics.raycast(camera.ray(x, y))).entity == figure)
            end
            assert(t:shows("You win!"))
        end
    end
end)
