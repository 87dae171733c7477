local expect = require("./expect")

local function move(x, seconds)
    return action.move_to(vec(x, 0, 0), { duration = seconds })
end

local function watch(entity, whole)
    local outcomes = {}
    local run = entity:run(whole, function(outcome)
        table.insert(outcomes, outcome)
    end)
    return run, outcomes
end

test("a run ends once, even from its own callback", function(t)
    for method, outcome in { cancel = "cancelled", finish = "finished" } do
        local entity, run, outcomes = scene.spawn({}), nil, nil
        local ends = action.call(function()
            run[method](run)
            run:cancel()
            run:finish()
        end)
        run, outcomes = watch(entity, action.sequence({ ends, move(5, 1) }))
        t:seconds(2)
        expect.equal(table.concat(outcomes), outcome)
        expect.equal(entity.position.x, if method == "finish" then 5 else 0)
    end
end)

test("a waiter learns why its run ended", function()
    local heard = {}
    for _, ending in { "destroy", "cancel_actions" } do
        local entity = scene.spawn({})
        task.spawn(function()
            table.insert(heard, entity:run(move(1, 9)):wait())
        end)
        entity[ending](entity)
    end
    expect.equal(table.concat(heard, " "), "destroyed cancelled")
end)

test("a script that waits on its own entity ends with it", function(t)
    local crate = scene.spawn("crate")
    crate.script.also_on_click = function(self)
        while true do
            self.entity:run(action.wait(0.1)):wait()
        end
    end
    t:click(crate)
    crate:destroy()
    t:seconds(1)
    assert(not crate.alive, "and no dead handle was used")
end)

test("no time or no distance sets the end value and ends once", function(t)
    local entity = scene.spawn({})
    local still = action.move_to(vec(2, 0, 0), { speed = 1, face = true })
    local _, outcomes = watch(entity, action.sequence({ move(2, 0), still, action.move_along({}, { speed = 1 }) }))
    t:step(3)
    expect.equal(table.concat(outcomes), "finished")
    expect.equal(entity.position + entity.rotation, vec(2, 0, 0))
end)

test("a speed of zero and an endless loop that takes no time are errors", function()
    expect.error("above 0", action.move_to, vec(1, 0, 0), { speed = 0 })
    expect.error("above 0", action.move_by, vec(1, 0, 0), { speed = -1 })
    expect.error("either `speed` or `duration`", action.move_to, vec(1, 0, 0), {})
    expect.error("takes no time", action.loop, action.sequence({ action.wait(0), action.call(print) }))
    expect.error("did you mean `quad_in`", action.move_to, vec(1, 0, 0), { speed = 1, ease = "quad_inn" })
end)

test("leftover time carries over, and a move ends exactly on its target", function(t)
    local entity = scene.spawn({})
    entity:run(
        action.loop(
            action.sequence({ action.move_by(vec(1, 0, 0), { duration = 0.007 }), action.call(function() end) })
        )
    )
    t:seconds(1)
    t:near(entity.position.x, 1 / 0.007, 1e-3)
    local target = vec(0.1, 0.7, 1 / 3)
    local run = entity:run(action.move_to(target, { speed = 333 }))
    while run.status == "running" do
        t:step()
        assert(entity.position.x >= target.x, "it passed its target")
    end
    expect.equal(entity.position, target)
end)

test("a newer run replaces only those on the same field", function(t)
    local entity = scene.spawn({})
    local older, growing = entity:run(move(10, 1)), entity:run(action.to({ scale = 3 }, { duration = 1 }))
    t:seconds(0.5)
    entity:run(move(0, 1))
    expect.equal(older.status .. growing.status, "replacedrunning")
    t:seconds(0.5)
    t:near(entity.position.x, 2.5)
    expect.equal(entity.scale, vec(3, 3, 3))
end)

test("a run that has made its last move is not replaced by the next", function(t)
    local entity = scene.spawn({})
    local again = action.call(function()
        entity:run(move(0, 1))
    end)
    local run = entity:run(action.sequence({ move(1, 0.1), again }))
    t:seconds(0.2)
    expect.equal(run.status, "finished")
end)

test("legs of 3 and 4 at speed 1 take 7 s", function(t)
    local legs = { action.move_to(vec(3, 0, 0), { speed = 1 }), action.move_to(vec(3, 4, 0), { speed = 1 }) }
    for _, whole in { action.sequence(legs), action.move_along({ vec(3, 0, 0), vec(3, 4, 0) }, { speed = 1 }) } do
        local entity = scene.spawn({})
        local run = entity:run(whole)
        t:step(419)
        t:near(entity.position, vec(3, 4 - 1 / 60, 0))
        t:step()
        expect.equal(run.status, "finished")
    end
end)

test("yoyo plays a whole sequence backward", function(t)
    local entity = scene.spawn({})
    local there = action.sequence({ move(1, 1), action.move_by(vec(0, 2, 0), { duration = 1, ease = "quad_in" }) })
    local run = entity:run(action.loop(there, { yoyo = true, times = 2 }))
    t:seconds(2.5)
    t:near(entity.position, vec(1, 0.5, 0))
    t:seconds(1)
    t:near(entity.position, vec(0.5, 0, 0))
    t:seconds(0.5)
    expect.equal(`{run.status} {entity.position}`, "finished 0, 0, 0")
end)

test("eases have their usual values", function(t)
    local quarter = {
        linear = 0.25,
        quad_in_out = 0.125,
        cubic_out = 0.578125,
        quart_in = 0.003906,
        quint_in_out = 0.015625,
        sine_out = 0.382683,
        expo_in = 0.005524,
        circ_in_out = 0.066987,
        back_in = -0.064137,
        back_in_out = -0.099682,
        elastic_out = 0.911612,
        bounce_out = 0.472656,
    }
    for ease, expected in quarter do
        local entity = scene.spawn({})
        entity:run(action.move_to(vec(1, 0, 0), { duration = 1, ease = ease }))
        t:seconds(0.25)
        t:near(entity.position.x, expected)
    end
end)

test("a run's speed can change, and hold it still", function(t)
    local entity = scene.spawn({})
    local run = entity:run(move(10, 10))
    for _, speed in { 1, 0, 3 } do
        run.speed = speed
        t:seconds(1)
    end
    t:near(entity.position.x, 4)
    expect.equal(run.speed, 3)
end)

test("parallel ends with its longest, and colours and alpha tween", function(t)
    local entity = scene.spawn({ color = "black" })
    local fade = action.to({ alpha = 0 }, { duration = 2 })
    local run = entity:run(action.parallel({ action.to({ color = vec(1, 0, 0) }, { duration = 1 }), fade }))
    t:seconds(0.5)
    t:near(entity.color + vec(0, entity.alpha, 0), vec(0.5, 0.75, 0))
    expect.equal(run:wait(), "finished")
    t:near(time.now(), 2)
end)

test("tweens of different lengths in a parallel each end on time", function(t)
    local entity = scene.spawn({ color = "black" })
    local grow, fade =
        action.to({ scale = 3 }, { duration = 0.5 }), action.to({ color = "#ffffff00" }, { duration = 2 })
    local run = entity:run(action.parallel({ grow, move(4, 1), fade, action.wait(0.1) }))
    t:seconds(0.75)
    t:near(vec(entity.scale.x, entity.position.x, entity.alpha), vec(3, 3, 0.625))
    run:cancel()
    t:seconds(1)
    t:near(vec(entity.position.x, entity.color.x, entity.alpha), vec(3, 0.375, 0.625))
end)

test("follow faces its target, stops short, and is cancelled by its death", function(t)
    local hunter, prey = scene.spawn({}), scene.spawn({ position = vec(5, 0, 0) })
    expect.equal(hunter:run(action.follow(prey, { speed = 2, stop_at = 1, face = true })):wait(), "finished")
    t:near(hunter.position + hunter.forward, vec(5, 0, 0))
    local run = hunter:run(action.loop(action.follow(prey, { speed = 2, stop_at = 1 })))
    t:seconds(1)
    prey.position = vec(9, 0, 0)
    t:seconds(3)
    t:near(hunter.position.x, 8)
    prey:destroy()
    t:step()
    expect.equal(run.status, "cancelled")
end)

test("a custom step gets its time", function(t)
    local total = 0
    local run = scene.spawn({}):run(action.custom(function(_, elapsed, dt)
        total += dt
        return elapsed > 0.49
    end))
    run:wait()
    t:near(total, 0.5)
end)

test("a clip can be waited for, and a newer one replaces it", function(t)
    local walker = scene.spawn({ mesh = "assets/walker.gltf" })
    local looping = walker:animate("run")
    expect.equal(walker:animate("run", { loop = false, speed = 2 }):wait(), "finished")
    t:near(time.now(), 0.5)
    expect.equal(looping.status, "replaced")
    expect.error("did you mean `run`", walker.animate, walker, "rum")
end)

test("relative moves in a parallel add up, forward and back", function(t)
    local entity, half = scene.spawn({}), { duration = 0.5 }
    local hop = action.parallel({
        action.move_by(vec(4, 0, 0), { speed = 4 }),
        action.sequence({ action.move_by(vec(0, 2, 0), half), action.move_by(vec(0, -2, 0), half) }),
    })
    local run = entity:run(action.loop(hop, { times = 2, yoyo = true }))
    for _, expected in { vec(2, 2, 0), vec(4, 0, 0), vec(2, 2, 0), vec(0, 0, 0) } do
        t:seconds(0.5)
        t:near(entity.position, expected)
    end
    expect.equal(run.status, "finished")
    entity:run(hop):finish()
    t:near(entity.position, vec(4, 0, 0))
end)

test("a custom step's elapsed time is not a hair short", function(t)
    for start = 1, 20 do
        t:step(start)
        local run = scene.spawn({}):run(action.custom(function(_, elapsed)
            return elapsed >= 0.5
        end))
        t:step(30)
        expect.equal(run.status, "finished")
    end
end)

test("a custom step may wait, and is not called meanwhile", function(t)
    local calls = 0
    local run = scene.spawn({}):run(action.custom(function()
        calls += 1
        task.wait(0.5)
        return calls == 2
    end))
    t:seconds(0.75)
    expect.equal(`{calls} {run.status}`, "2 running")
    t:seconds(0.5)
    expect.equal(`{calls} {run.status}`, "2 finished")
end)

test("a body does not fall while an action moves it", function(t)
    t:load("empty")
    for _, collider in { false, {} } do
        local crate = scene.spawn({ body = { velocity = vec(0, 0, 1) }, collider = collider })
        crate:run(action.move_to(vec(6, 0, 0), { duration = 1 }))
        t:step(30)
        t:near(crate.position, vec(3, 0, 0))
        t:step(30)
        expect.equal(crate.position, vec(6, 0, 0))
        t:seconds(1)
        t:near(crate.position, vec(6, -9.81 / 2, 1), 0.001)
    end
end)

test("a plain shape in place of a model takes its clip away", function(t)
    t:load("empty")
    local walker = scene.spawn({ mesh = "assets/walker.gltf", animation = "run" })
    walker:set({ mesh = "cube" })
    expect.equal(walker:get("animation"), nil)
end)
