local expect = require("./expect")

test("handlers may be added or removed during an emit", function()
    local heard, second = "", nil
    local function note(letter)
        return function()
            heard ..= letter
        end
    end
    events.once("go", function()
        heard ..= "a"
        second:cancel()
        events.on("go", note("d"))
    end)
    second = events.on("go", note("b"))
    events.on("go", note("c"))
    events.emit("go")
    events.emit("go")
    expect.equal(heard, "accd")
end)

test("a script's handlers and timers end with it", function(t)
    local calls = 0
    local function count()
        calls += 1
    end
    for _ = 1, 1000 do
        local crate = scene.spawn("crate")
        crate.script.also_update = function()
            events.on("ping", count)
            task.every(0.1, count)
        end
        t:step()
        crate:destroy()
    end
    events.emit("ping")
    t:seconds(1)
    expect.equal(calls, 0)
end)

test("an event that emits itself is an error that names it", function()
    events.on("echo", function()
        events.emit("echo")
    end)
    expect.error('the event "echo"', events.emit, "echo")
end)

test("waiting works in pcall, handlers and action callbacks, and holds up nobody", function(t)
    local heard = {}
    local function waits(name)
        return function(...)
            assert(pcall(task.wait, 0.5))
            table.insert(heard, name .. select("#", ...))
        end
    end
    events.on("go", waits("first"))
    events.on("go", waits("second"))
    events.on("go", function()
        table.insert(heard, "third")
    end)
    events.emit("go", nil, nil)
    local run = scene.spawn({}):run(action.call(waits("call")), waits("end"))
    t:step()
    expect.equal(run.status, "finished")
    t:seconds(1)
    expect.equal(table.concat(heard, " "), "third first2 second2 call1 end1")
end)

test("a wait in a nested emit holds up neither emit, and each handler gets all the arguments", function(t)
    local heard = {}
    local function note(name, seconds)
        return function(...)
            local _ = seconds and task.wait(seconds)
            table.insert(heard, name .. table.concat({ ... }))
        end
    end
    events.on("outer", function(...)
        events.emit("inner", ...)
    end)
    events.on("outer", note("a"))
    events.on("inner", note("b", 0.1))
    events.on("inner", note("c"))
    events.emit("outer", 1, 2, 3)
    events.emit("outer")
    t:seconds(1)
    expect.equal(table.concat(heard, " "), "c123 a123 c a b123 b")
    expect.error("should be a string", events.emit, 5)
end)

test("events.wait gives the arguments, or nothing at the timeout", function(t)
    task.delay(1, function()
        events.emit("scored", 10, "bonus")
    end)
    expect.equal(events.wait("scored", 0.5), nil)
    expect.equal(table.concat({ events.wait("scored") }, " "), "10 bonus")
    t:near(time.now(), 1)
end)

test("every does not drift, and timers fire in order", function(t)
    local fired, order = 0, ""
    task.every(0.07, function()
        fired += 1
    end)
    for _, entry in { { 0.012, "c" }, { 0.002, "a" }, { 0.002, "b" } } do
        task.delay(entry[1], function()
            order ..= entry[2]
        end)
    end
    t:seconds(70)
    expect.equal(`{fired} {order}`, "1000 abc")
end)

test("a task can be cancelled while it waits, or by itself", function(t)
    local steps, own = 0, nil
    local function count()
        while true do
            task.wait()
            steps += 1
            task.cancel(own)
        end
    end
    local other = task.spawn(count)
    own = task.spawn(function()
        task.wait()
        task.cancel(own)
        count()
    end)
    t:step(3)
    task.cancel(other)
    t:step(3)
    expect.equal(steps, 3)
end)

test("a wait in update points to task.spawn", function(t)
    local checked = false
    scene.spawn("crate").script.also_update = function()
        expect.error("cannot wait in `update`", task.wait, 1)
        expect.error("task.spawn", events.wait, "never")
        checked = true
    end
    t:step()
    assert(checked, "update did not run")
end)

test("an error in a handler reaches the emitter, and events still work", function()
    local subscription = events.on("bad", function()
        error("oops")
    end)
    expect.error("oops", events.emit, "bad")
    subscription:cancel()
    local heard = false
    events.on("bad", function()
        heard = true
    end)
    events.emit("bad")
    assert(heard, "the next handler did not run")
end)

test("a pause stops all but input, ui and the tick count", function(t)
    t:load("main")
    local crate = scene.spawn("crate", { body = {}, props = { quiet = false } })
    expect.log()
    time.set_scale(0)
    t:key("jump", true)
    t:click(crate)
    t:change("Volume", 0.25)
    expect.log("")
    expect.equal(
        `{time.now()} {time.tick() > 1} {crate.position.y} {input.down("space")} {scene.script().volume}`,
        "0 true 0 true 0.25"
    )
    time.set_scale(0.5)
    t:seconds(2)
    t:near(time.now(), 1)
    t:load("main")
    expect.equal(time.scale(), 1)
end)

test("cancelling a timer ends each of its calls that still waits", function(t)
    t:load("empty")
    local finished = 0
    local timer = task.every(0.1, function()
        task.wait(0.25)
        finished += 1
    end)
    t:seconds(0.5)
    timer:cancel()
    t:seconds(1)
    expect.equal(finished, 2)
end)

test("a script that catches another's failing handler still owns what it starts", function(t)
    t:load("main")
    local crate, fired = scene.spawn("crate"), false
    crate.script.also_update = function()
        events.on("bad", function(nothing)
            nothing.x = 1
        end)
    end
    t:step()
    assert(not pcall(events.emit, "bad"))
    task.delay(0.1, function()
        fired = true
    end)
    crate:destroy()
    t:seconds(1)
    assert(fired)
end)
