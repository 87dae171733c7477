local expect = require("./expect")

local function assign(entity, field, value)
    entity[field] = value
end

test("a dead handle answers a little, for a little while", function(t)
    local parent = scene.spawn({
        position = vec(1, 0, 0),
        children = { { name = "child", tags = { "a" }, position = vec(0, 2, 0) } },
    })
    local child = parent:find("child")
    parent:destroy()
    parent:destroy()
    expect.equal(`{child.alive} {child.name} {child:has_tag("a")} {child.world_position}`, "false child true 1, 2, 0")
    expect.error("destroyed", assign, child, "position", vec(0, 0, 0))
    t:step()
    scene.spawn({})
    expect.error("destroyed", child.has_tag, child, "a")
    expect.equal(`{child.alive} {#scene.tagged("a")}`, "false 0")
end)

test("wrong fields and values are named", function()
    local entity = scene.spawn({})
    expect.error("did you mean `position`", assign, entity, "positon", vec(0, 0, 0))
    expect.error("finite", assign, entity, "position", vec(0 / 0, 0, 0))
    expect.error("read-only", assign, entity, "forward", vec(0, 0, 1))
    expect.error("no body", assign, entity, "velocity", vec(0, 0, 1))
    expect.error("itself", assign, entity, "parent", entity)
    expect.error("did you mean `color`", scene.spawn, { colour = "red" })
    expect.error("did you mean `spawn`", function()
        return scene["spwan"]
    end)
    expect.error("did you mean `list`", scene.spawn, "crate", { props = { lsit = {} } })
    expect.equal(#scene.tagged("crate"), 0)
end)

test("rotation is yaw, pitch, roll, and reads back as written", function(t)
    local entity = scene.spawn({ rotation = vec(30, 450, 10) })
    expect.equal(entity.rotation, vec(30, 450, 10))
    t:near(entity.forward, vec(-math.cos(math.rad(30)), 0.5, 0))
    entity:look_at(vec(0, 0, 5))
    t:near(entity.forward + entity.right, vec(-1, 0, 1))
end)

test("a new parent keeps the world pose", function(t)
    local parent = scene.spawn({ position = vec(5, 0, 0), rotation = vec(0, 90, 0), scale = 2 })
    local child = scene.spawn({ position = vec(5, 0, -4) })
    child.parent = parent
    t:near(child.position + child.scale, vec(2.5, 0.5, 0.5))
    t:near(child.forward, vec(0, 0, -1))
    parent.position += vec(0, 1, 0)
    child.parent = nil
    t:near(child.position + child.scale, vec(6, 2, -3))
end)

test("set merges, get reads back, and a bad set changes nothing", function()
    local entity = scene.spawn("crate", { body = { bounce = 0.3 } })
    entity:set({
        body = { drag = 2 },
        collider = false,
        tags = { "new" },
        props = { at = vec(1, 1, 1) },
        children = { { name = "lid" } },
    })
    expect.equal(
        `{entity:get("body.bounce")} {entity:get("body.drag")} {entity:get("collider.shape")} {entity:get("mesh")}`,
        "0.3 2 nil cube"
    )
    assert(
        entity:has_tag("crate") and scene.tagged("new")[1] == entity and entity:find("lid"),
        "the merge lost something"
    )
    expect.equal(entity.script.at, vec(1, 1, 1))
    expect.error("from 0 to 1", entity.set, entity, { scale = 9, body = { bounce = 2 } })
    expect.equal(entity.scale.x, 1)
    entity:set({ script = false })
    expect.log("? init, ? on_destroy")
    expect.equal(entity.script, nil)
end)

test("tagged is in creation order, whatever slots are reused", function(t)
    local all = {}
    for index = 1, 50 do
        all[index] = scene.spawn({ name = `n{index}`, tags = index % 2 == 0 and { "x" } or {} })
    end
    all[2]:destroy()
    t:step()
    local newest = scene.spawn({ tags = { "x" } })
    all[1]:add_tag("x")
    local tagged = scene.tagged("x")
    assert(tagged[1] == all[1] and tagged[2] == all[4] and tagged[26] == newest and #tagged == 26, "the order is wrong")
end)

test("a tag that an entity has already does not count against the limit", function()
    local entity = scene.spawn({})
    for number = 1, 64 do
        entity:add_tag(`tag{number}`)
    end
    entity:add_tag("tag1")
    entity:set({ tags = { "tag64" } })
    expect.equal(#entity:get("tags"), 64)
    expect.error("limited to 64 tags", entity.add_tag, entity, "tag65")
end)

test("read and write move a whole list", function()
    local crowd = { scene.spawn({ name = "a" }), scene.spawn({ name = "b" }) }
    scene.write(crowd, "position", { vec(1, 0, 0), { 2, 0, 0 } })
    scene.write(crowd, "color", { "red", vec(0, 1, 0) })
    local into = { 1, 2, 3 }
    expect.equal(scene.read(crowd, "position", into), into)
    expect.equal(`{#into} {into[2]} {crowd[1].color} {scene.read(crowd, "name")[2]}`, "2 2, 0, 0 1, 0, 0 b")
    expect.error("2 entities, but 1 values", scene.write, crowd, "scale", { 1 })
    expect.error("readonly", scene.read, crowd, "position", table.freeze({ 1, 2 }))
    crowd[2]:destroy()
    expect.error("destroyed", scene.read, crowd, "position")
end)

test("a reused entity equals a fresh one", function(t)
    local crates = pool.new("crate")
    local first = crates:get({ color = "red", tags = { "old" }, body = { velocity = vec(9, 0, 0) } })
    local run, state = first:run(action.move_by(vec(0, 9, 0), { speed = 1 })), first.script
    table.insert(state.list, "old")
    t:step()
    crates:release(first)
    t:step()
    local second = crates:get()
    t:step()
    expect.equal(
        `{second.position} {second.color} {second:has_tag("old")} {second:get("body")} {run.status}`,
        "0, 0, 0 1, 1, 1 false nil destroyed"
    )
    assert(second.script ~= state and #second.script.list == 0, "the script's state was kept")
    expect.log("? init, ? on_destroy, ? init")
end)

test("a second release does nothing, and an old handle stays dead", function(t)
    local crates = pool.new({}, { prewarm = 1, max = 2 })
    local old = crates:get()
    crates:release(old)
    t:step()
    local one = crates:get()
    crates:release(old)
    old:destroy()
    local other, stats = crates:get(), crates:stats()
    assert(
        one.alive and one ~= other and one ~= old and not old.alive and crates:get() == nil,
        "the handles are mixed up"
    )
    expect.equal(`{stats.live} {stats.free} {stats.created}`, "2 0 2")
    expect.error("not from this pool", crates.release, crates, scene.spawn({}))
    crates:release_all()
    expect.equal(crates:stats().free, 2)
end)

test("a pool ends with its script", function(t)
    local owner, shots, shot = scene.spawn("crate"), nil, nil
    owner.script.also_update = function()
        shots = pool.new({})
        shot = shots:get()
    end
    t:step()
    owner:destroy()
    assert(not shot.alive, "the pool's entity lives on")
    expect.error("has ended", shots.get, shots)
end)

test("math.huge as a bound is no bound", function(t)
    local far = pool.new({ collider = {} }, { max = math.huge }):get({ position = vec(0, 0, -9000) })
    expect.equal(physics.raycast(vec(0, 0, -99), vec(0, 0, -1), { distance = math.huge }).entity, far)
    local run = far:run(action.loop(action.wait(0.1), { times = math.huge }))
    local heard
    task.spawn(function()
        heard = events.wait("late", math.huge)
    end)
    t:seconds(1)
    events.emit("late", 7)
    expect.equal(`{run.status} {heard}`, "running 7")
    expect.error("not finite", pool.new, {}, { prewarm = math.huge })
end)

test("scene.read gives scripts too", function()
    local entities = { scene.spawn({ script = "probe" }), scene.spawn({}) }
    local scripts = scene.read(entities, "script")
    assert(scripts[1].entity == entities[1] and scripts[2] == nil)
end)
