--!strict
-- The parts of `action` that involve Lua functions, and the handles of runs.
local host: any, api: any, kernel: any = ...

-- Rust's steps alone or, if some call Lua, a table of the steps and those functions in order.
type Action = any
type Run = any

local state, call, expect = kernel.state, kernel.call, kernel.expect
local action, Entity = api.action, api.Entity
local next_request, next_ended = host.next_action_request, host.next_ended_run

local Calling = table.freeze({ __metatable = "Action" })
local runs: { [number]: Run } = {}

local function joined(steps: any, functions: { any }): Action
    return if #functions == 0 then steps else setmetatable({ steps = steps, functions = functions }, Calling)
end

local function parts(whole: Action): (any, { any }?)
    if getmetatable(whole) == "Action" then
        return whole.steps, whole.functions
    end
    return whole, nil
end

for _, name in { "call", "custom" } do
    local steps = action[name]()
    action[name] = function(fn: any): Action
        expect(fn, "function", `action.{name}`, 1)
        return joined(steps, { fn })
    end
end

for _, name in { "sequence", "parallel" } do
    local group, where = action[name], `action.{name}`
    action[name] = function(list: { Action }): Action
        if type(list) ~= "table" or getmetatable(list :: any) == "Action" then
            host.fail(
                `{where}: argument 1 should be a list of actions`,
                `put braces around them: \`{where}(\{ first, second })\``
            )
        end
        local all_steps, all_functions = table.create(#list), {}
        for index = 1, #list do
            local steps, functions = parts(list[index])
            all_steps[index] = steps or false
            if functions then
                table.move(functions, 1, #functions, #all_functions + 1, all_functions)
            end
        end
        return joined(group(all_steps), all_functions)
    end
end

local loop = action.loop
function action.loop(inner: Action, options: any): Action
    local steps, functions = parts(inner)
    steps = loop(steps, options)
    return if functions then joined(steps, functions) else steps
end

-- A run outlives the script that started it, and its callbacks then belong to the scene.
local function owner_of(run: Run): any
    return if run.owner.alive or not (run :: any).entity.alive then run.owner else kernel.scene_owner()
end

local function announce(run: Run)
    local on_end, waiters = rawget(run, "on_end"), rawget(run, "waiters")
    rawset(run, "functions", nil)
    if on_end then
        rawset(run, "on_end", nil)
        call(owner_of(run), on_end, run.state)
    end
    if waiters then
        rawset(run, "waiters", nil)
        for _, waiter in waiters do
            kernel.wake(waiter, run.state)
        end
    end
end

-- Every status is set before any callback runs.
local function deliver_ended()
    local id, outcome = next_ended()
    local heard: { Run }? = nil
    while id do
        local run = runs[id]
        if run then
            runs[id], run.state = nil, outcome
            if rawget(run, "on_end") or rawget(run, "waiters") then
                heard = heard or {}
                table.insert(heard :: { Run }, run)
            end
        end
        id, outcome = next_ended()
    end
    if heard then
        for _, run in heard do
            announce(run)
        end
    end
end

-- The function of a custom step may wait, and is not called again until it has returned.
local function take_custom_step(run: Run, step: number, fn: any, elapsed: number, dt: number)
    if fn(run.entity, elapsed, dt) then
        host.complete_step(run.id, step)
    end
    run.has_returned[step] = true
end

local function serve(run: Run, position: number, step: number?, elapsed: number?, dt: number?)
    local fn = run.functions[position]
    if not step then
        call(owner_of(run), fn, run.entity)
        return
    end
    local has_returned: any = rawget(run, "has_returned") or {}
    rawset(run, "has_returned", has_returned)
    if has_returned[step] ~= false then
        has_returned[step] = nil
        call(owner_of(run), take_custom_step, run, step, fn, elapsed, dt)
        has_returned[step] = has_returned[step] or false
    end
end

function kernel.run_actions()
    while true do
        local id, position, step, elapsed, dt = next_request()
        if not id then
            return
        elseif position then
            serve(runs[id], position, step, elapsed, dt)
        else
            deliver_ended()
        end
    end
end

local methods = {}
api.Run = methods
local Run = { __metatable = "Run" }

function Run.__index(run: Run, key: any): any
    if key == "status" then
        return run.state
    elseif key == "speed" then
        return rawget(run, "factor") or 1
    end
    return (methods :: any)[key] or host.unknown_member("Run", key)
end

function Run.__newindex(run: Run, key: any, value: any)
    if key ~= "speed" then
        host.fail(`a run's \`{tostring(key)}\` cannot be set`, "only its `speed` can")
    end
    host.set_run_speed(run.id, value)
    rawset(run, "factor", value)
end

local function track(id: number, entity: any, functions: { any }?, on_end: any): Run
    local run: any = { state = "running", id = id, entity = entity, owner = state.owner }
    if functions or on_end then
        run.functions, run.on_end = functions, on_end
    end
    runs[id] = setmetatable(run, Run)
    deliver_ended()
    return run
end

local start_run, start_clip = Entity.run, Entity.animate

function Entity.run(entity: any, whole: Action, on_end: any): Run
    if on_end ~= nil then
        expect(on_end, "function", "Entity.run", 2)
    end
    local steps, functions = parts(whole)
    return track(start_run(entity, steps), entity, functions, on_end)
end

function Entity.animate(entity: any, clip: string, options: any): Run
    return track(start_clip(entity, clip, options), entity)
end

function methods.wait(run: Run): string
    kernel.expect_self(run, "Run", "wait")
    if run.state ~= "running" then
        return run.state
    end
    local waiter = kernel.new_waiter("Run.wait")
    local waiters: { any } = rawget(run, "waiters") :: any or {}
    -- An endless run may see many waiters come and go.
    while #waiters > 0 and waiters[#waiters].index == 0 do
        table.remove(waiters)
    end
    table.insert(waiters, waiter)
    rawset(run, "waiters", waiters)
    return kernel.suspend(waiter)
end

function methods.cancel(run: Run)
    kernel.expect_self(run, "Run", "cancel")
    host.cancel_run(run.id)
    deliver_ended()
end

function methods.finish(run: Run)
    kernel.expect_self(run, "Run", "finish")
    while true do
        local position, step, elapsed, dt = host.finish_run(run.id)
        if not position then
            break
        end
        serve(run, position, step, elapsed, dt)
    end
    deliver_ended()
end

-- The scene is over, and only a test can still be listening.
function kernel.abandon_runs()
    local abandoned = table.clone(runs)
    table.clear(runs)
    for _, run in abandoned do
        run.state = "destroyed"
        if not run.owner.alive then
            rawset(run, "on_end", nil)
        end
        announce(run)
    end
end

kernel.deliver_ended = deliver_ended
