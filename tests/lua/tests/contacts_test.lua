local expect = require("./expect")

local function zone(fields)
    fields.name, fields.script, fields.collider = "zone", "probe", { trigger = true }
    return scene.spawn(fields)
end

test("each enter gets one exit, however the pair parts", function(t)
    local partings = {
        function(_, ball)
            ball.position = vec(9, 0, 0)
        end,
        function(_, ball)
            ball:set({ collider = false })
        end,
        function(_, ball)
            ball:destroy()
        end,
        function(trigger)
            trigger:destroy()
        end,
    }
    for _, part in partings do
        t:load("empty")
        local trigger, ball = zone({}), pool.new("crate"):get({ name = "ball" })
        expect.log()
        t:step(2)
        expect.log("zone on_enter, ball on_enter")
        part(trigger, ball)
        t:step(2)
        local log = require("lib/log").take()
        expect.equal(select(2, log:gsub("zone on_exit", "")) .. select(2, log:gsub("ball on_exit", "")), "11")
    end
end)

test("a side that destroys itself on enter is still heard of", function(t)
    zone({}).script.also_on_enter = function(self)
        self.entity:destroy()
    end
    scene.spawn("crate", { name = "ball" })
    expect.log()
    t:step(2)
    expect.log("zone on_enter, zone on_exit, zone on_destroy, ball on_enter, ball on_exit")
end)

test("a fast body passes through a thin trigger and stops at a thin wall", function(t)
    zone({ position = vec(15, 0, 0), scale = vec(0.1, 5, 5) })
    scene.spawn({ position = vec(35, 0, 0), scale = vec(0.1, 5, 5), collider = {} })
    local ball = scene.spawn("crate", { name = "ball", body = { gravity_scale = 0, velocity = vec(600, 0, 0) } })
    local contact
    ball.script.also_on_collide = function(_, _, given)
        contact = given
    end
    expect.log()
    t:step(9)
    expect.log("zone on_enter, ball on_enter, zone on_exit, ball on_exit, ball on_collide")
    t:near(ball.position.x, 34.45, 0.02)
    t:near(contact.normal * contact.speed, vec(-600, 0, 0), 0.1)
end)

test("a body rests, and move returns what blocked it", function(t)
    t:load("main")
    local crate, wall =
        scene.spawn("crate", { body = {} }), scene.spawn({ position = vec(3, -2, 0), scale = 2, collider = {} })
    t:seconds(2)
    local rest = crate.position
    t:seconds(2)
    assert(crate.position == rest and crate.ground == scene.find("floor"), "it does not rest on the floor")
    expect.equal(crate:move(vec(5, 0, 0.5)), wall)
    t:near(crate.position, rest + vec(1.5, 0, 0.5), 0.02)
end)

test("queries see moves of the same tick", function(t)
    local near, far = scene.spawn("crate"), scene.spawn({ position = vec(0, 0, -9), collider = { shape = "sphere" } })
    near.position = vec(0, 0, -5)
    local hit = physics.raycast(vec(0, 0, 0), vec(0, 0, -2))
    expect.equal(hit.entity, near)
    t:near(hit.point + hit.normal * hit.distance, vec(0, 0, 0))
    expect.equal(physics.raycast(vec(0, 0, 0), vec(0, 0, -1), { ignore = { "crate" } }).entity, far)
    expect.equal(physics.raycast(vec(0, 0, 0), vec(0, 0, -1), { distance = 4 }), nil)
    expect.equal(#physics.raycast_all(vec(0, 0, 0), vec(0, 0, -1), { ignore = far }), 1)
    expect.equal(physics.overlap(vec(0, 0, -8), 4)[1], far)
    local path = nav.path(vec(0, 0, 0), vec(0, 0, -7), { radius = 0.3 })
    assert(#path > 1 and path[#path] == vec(0, 0, -7), "the path does not go around")
end)

test("a click goes to the nearest solid and then to the scene, through either camera", function(t)
    for _, name in { "main", "order" } do
        t:load(name)
        local front = scene.spawn("crate", { name = "front", position = vec(2, 1, 0) })
        scene.spawn({ position = vec(2, 1, 0), scale = 3, collider = { trigger = true, ignore = { "crate" } } })
        expect.log()
        t:click(front)
        expect.log("front on_click, scene click")
        t:near(scene.script().click.normal, vec(0, 0, 1))
        local origin, direction = camera.ray(camera.to_screen(front.position))
        t:near(vector.normalize(front.position - origin), direction)
        t:click_at(0.5, 0.01)
        expect.equal(`{scene.script().click.entity} {scene.script().click.button}`, "nil left")
    end
end)
