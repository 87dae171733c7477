--!strict
type Case = (count: number) -> (() -> ())?

local cases: { [string]: Case } = {}
local DOWN = vec(0, -1, 0)

-- On a square grid, two metres apart, so that the density is the same at every size.
local function spot(index: number, count: number): vector
    local side = math.ceil(math.sqrt(count))
    return vec(index % side - side / 2, 0, index // side - side / 2) * 2
end

local function crowd(count: number, fields: any, each: ((Entity, number) -> ())?): { Entity }
    local entities: { Entity } = {}
    for index = 1, count do
        fields.position = spot(index, count)
        entities[index] = scene.spawn(fields)
        if each then
            each(entities[index], index)
        end
    end
    return entities
end

function cases.idle(count)
    crowd(count, {})
    return nil
end

function cases.scripts(count)
    crowd(count, { script = "spinner", props = { speed = 2 } })
    return nil
end

function cases.sequences(count)
    crowd(count, {}, function(entity: Entity)
        local pace: MoveOptions = { duration = random.range(0.3, 1), ease = "sine_in_out" }
        local both = action.parallel({ action.move_by(DOWN, pace), action.to({ scale = 2 }, pace) })
        local steps = { action.move_by(-DOWN, pace), both, action.wait(0.2), action.call(function() end) }
        entity:run(action.loop(action.sequence(steps)))
    end)
    return nil
end

function cases.follows(count)
    local leader = scene.spawn({})
    leader:run(action.loop(action.move_by(vec(50, 0, 0), { speed = 5 }), { yoyo = true }))
    local chase = action.follow(leader, { speed = 1, face = true })
    crowd(count, {}, function(entity: Entity)
        entity:run(chase)
    end)
    return nil
end

-- Chains of a hundred, each with a collider at its tip, all turning at the root.
function cases.hierarchies(count)
    for index = 1, count // 100 do
        local link = scene.spawn({ position = spot(index, count // 100) })
        link:run(action.loop(action.by({ rotation = vec(0, 360, 0) }, { duration = 4 })))
        for _ = 2, 100 do
            link = scene.spawn({ parent = link, position = vec(0.01, 0.1, 0), mesh = "cube" })
        end
        link:set({ collider = {} })
    end
    return nil
end

-- A tenth of them is replaced in each tick.
function cases.spawning(count)
    local fields: Fields = { mesh = "cube", tags = { "spark" }, script = "spinner" }
    local entities, oldest = crowd(count, fields), 0
    return function()
        for _ = 1, count // 10 do
            oldest = oldest % count + 1
            entities[oldest]:destroy()
            entities[oldest] = scene.spawn(fields)
        end
    end
end

function cases.finding(count)
    local names: { string } = {}
    crowd(count, { tags = { "thing" } }, function(entity: Entity, index: number)
        names[index] = `thing {index}`
        entity.name = names[index]
    end)
    return function()
        for index = 1, #scene.tagged("thing"), 10 do
            scene.find(names[index])
        end
    end
end

function cases.raycasts(count)
    crowd(count, { collider = {} })
    return function()
        for _ = 1, count // 10 do
            physics.raycast(spot(random.int(1, count), count) - DOWN * 5, DOWN)
        end
    end
end

function cases.resting(count)
    scene.spawn({ position = DOWN * 1.1, scale = vec(2000, 1, 2000), collider = {} })
    crowd(count, { collider = {}, body = {} })
    return nil
end

function cases.sleeping(count)
    for _ = 1, count do
        task.spawn(function()
            while true do
                task.wait(random.range(0.5, 5))
            end
        end)
    end
    return nil
end

-- As many emits in each tick, to three handlers that call a function and so might wait.
function cases.events(count)
    local total = 0
    local function add(amount: number)
        total += amount
    end
    for _ = 1, 3 do
        events.on("hit", function(amount: number)
            add(amount)
        end)
    end
    return function()
        for index = 1, count do
            events.emit("hit", index)
        end
    end
end

-- One path of about twenty metres in each tick, among a tenth as many pillars.
function cases.paths(count)
    for index = 1, count // 10 do
        scene.spawn({ position = spot(index, count // 10) * 2, collider = {} })
    end
    return function()
        nav.path(vec(-7, 0, random.range(-7, 7)), vec(7, 0, random.range(-7, 7)), { radius = 0.4 })
    end
end

-- A hundredth as many, as each is a whole skinned model.
function cases.figures(count)
    crowd(count // 100, { mesh = "assets/patrol/guard.glb", animation = "run" })
    return nil
end

function cases.particles(count)
    crowd(10, { particles = { rate = count / 10, lifetime = 1 } })
    return nil
end

function cases.lists(count)
    local function rows()
        for index = 1, count do
            ui.label(`Row {index}`)
        end
    end
    return function()
        ui.panel({ anchor = "left" }, rows)
    end
end

-- Each entity's table is replaced every ten ticks, which keeps the collector busy.
function cases.garbage(count)
    local states, oldest = table.create(count), 0
    return function()
        for _ = 1, count // 10 do
            oldest = oldest % count + 1
            states[oldest] = { health = oldest, items = { `sword {oldest}` } }
        end
    end
end

return cases
