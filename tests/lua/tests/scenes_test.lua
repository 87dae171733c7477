local expect = require("./expect")

test("the scene's script starts first, then entities in file order", function(t)
    t:load("order")
    expect.log("scene init, first init, inner init, second init")
    local props = scene.find("second").script
    expect.equal(`{props.at} {props.list[1].x} {props.list[2]} {time.tick()}`, "1, 2, 3 1 x 0")
end)

test("a tick's parts run in order", function(t)
    t:load("main")
    local log = require("lib/log")
    local function note(line)
        return function()
            log.add(line)
        end
    end
    local crate = scene.spawn("crate", { name = "c", props = { quiet = false } })
    scene.spawn({ collider = { trigger = true } })
    task.delay(0, note("task"))
    crate:run(action.call(note("action")))
    scene.script().draw = note("ui")
    expect.log()
    t:click(crate)
    expect.log("c on_click, scene click, task, c update, action, c on_enter, c late_update, ui")
end)

test("a restart keeps the props, and starts all else afresh", function(t)
    t:load("main", { seed = 3, props = { interval = 9 } })
    local number, floor, log = random.int(1, 1e9), scene.find("floor"), require("lib/log")
    t:press_button("Restart")
    expect.equal(`{scene.script().interval} {time.tick()} {floor.alive} {log == require("lib.log")}`, "9 0 false false")
    assert(random.int(1, 1e9) ~= number, "the random numbers repeat")
    t:load("main", { seed = 3 })
    expect.equal(random.int(1, 1e9), number)
end)

test("a load waits for the tick's end, and a test lives on across it", function(t)
    t:load("order")
    local ended = 0
    events.on("on_destroy", function()
        ended += 1
    end)
    scene.load("empty")
    expect.equal(scene.name(), "order")
    t:step()
    expect.equal(`{scene.name()} {ended} {scene.script()} {scene.camera().alive}`, "empty 3 nil true")
    expect.error("did you mean `empty`", scene.load, "emty")
end)

test("scenes are listed by order and then name, and settings change", function(t)
    local names = {}
    for _, listing in scene.list() do
        table.insert(names, `{listing.name}={listing.title}`)
    end
    expect.equal(table.concat(names, " "), "order=order empty=empty main=Yard")
    scene.set({ gravity = vec(0, 2, 0) })
    local ball = scene.spawn({ body = {} })
    t:seconds(1)
    t:near(ball.position, scene.get("gravity") / 2)
end)

test("a library for Lua 5.1 loads, and keeps its globals to itself", function()
    local old = require("lib.old")
    expect.equal(`{old.shout("hi")} {old.name} {old.sum} {old.jit}`, "HI lib.old 3 nil")
    expect.equal(`{rawget(string, "shout")} {getfenv(1).leaked}`, "nil nil")
    expect.equal((("a") :: any).shout, nil)
    expect.error("readonly", rawset, scene, "spawn", print)
    expect.error("own functions", setfenv, events.emit, {})
end)

test("widgets return their values, and only buttons on screen can be pressed", function(t)
    t:load("main")
    local presses, name, on = 0, "", false
    scene.script().draw = function()
        ui.panel({ anchor = "center" }, function()
            ui.button("Locked", { enabled = false })
            presses += if ui.button("开始", { id = "start" }) then 1 else 0
            name, on = ui.text_input("Name", name), ui.checkbox("On", on)
            ui.label(`Hello {name}`)
        end)
    end
    t:press_button("start")
    t:press_button("开始")
    t:change("Name", "Ann")
    t:change("On", true)
    assert(presses == 2 and on and t:shows("Hello Ann") and not t:shows("Bob"), "the widgets lost a change")
    expect.error("disabled", t.press_button, t, "Locked")
    expect.error("did you mean `Restart`", t.press_button, t, "Restrat")
    expect.error("only while `ui` runs", ui.label, "late")
end)

test("keys, bindings, axes and the pointer", function(t)
    t:key("space", true)
    t:key("a", true)
    t:point_at(0.75, 0.5)
    t:step()
    expect.equal(`{input.pressed("jump")} {input.axis("horizontal")} {input.pointer_delta()}`, "true -1 0.25")
    t:key("space", false)
    t:step()
    expect.equal(
        `{input.down("jump")} {input.released("jump")} {input.pressed("a")} {input.down("a")}`,
        "false true false true"
    )
    expect.error("did you mean `jump`", input.down, "jmup")
end)

test("random covers its range evenly", function(t)
    local counts = { 0, 0, 0 }
    for _ = 1, 3000 do
        counts[random.int(1, 3)] += 1
        counts[random.shuffle({ 1, 2, 3 })[1]] += 1
        counts[random.pick({ 1, 2, 3 })] += 1
    end
    t:near(vec(counts[1], counts[2], counts[3]), vec(3000, 3000, 3000), 200)
    expect.error("no whole number", random.int, 2, 1)
end)

test("a world label takes its text first or second", function(t)
    t:load("main")
    scene.script().draw = function()
        ui.world_label(scene.camera(), "place first")
        ui.world_label("text first", vec(0, 1, 0))
    end
    t:step()
    assert(t:shows("place first") and t:shows("text first"), "a label is missing")
end)
