--!strict
-- The parts of the API's `action` module that involve Lua functions, and the handles of runs.
--
-- Rust stores an action as a list of steps, and advances the runs, but it never calls a Lua function. So the
-- kernel keeps the functions of `action.call` and `action.custom` in a list beside the steps. When a run comes to such
-- a step, Rust returns a *request*, with the position in that list of the function to call.
local api = require("./api")
local arguments = require("./arguments")
local callbacks = require("./callbacks")
local natives = require("./natives")
local owners = require("./owners")
local tasks = require("./tasks")

type Function = natives.Function

-- An action that calls Lua functions. To a game, any other action is just Rust's steps.
type ActionWithFunctions = { steps: natives.Steps, functions: { Function } }

-- The handle of an action or a clip that an entity is running. Its optional fields need `raw_get` and `raw_set`.
export type Run = {
    id: natives.RunId,
    state: "running" | Outcome,
    entity: Entity,
    -- The owner of the code that started the run. See `owners.luau`.
    owner: owners.Owner,
    -- The `speed` that a game has set. It has another name so that writes to `speed` keep going to `__newindex`.
    factor: unknown,
    functions: { Function }?,
    on_end: Function?,
    -- The threads that are in `run:wait()`.
    waiters: { tasks.Waiter }?,
    -- For each custom step: false while its function is waiting, and true once that has returned. It is nil before the
    -- first call, and after a call that has failed.
    has_returned: { [number]: boolean }?,
}

local host = natives.host
local wrapped = natives.wrapped
local state = owners.state
local call = callbacks.call
local expect = arguments.expect
local next_action_request = host.next_action_request
local next_ended_run = host.next_ended_run

local ACTION_CLASS = table.freeze({ __metatable = "Action" })

-- The runs that have not ended.
local runs: { [natives.RunId]: Run } = {}

local actions = {}
actions.runs = runs

-- Building actions

local function has_functions(action: unknown): boolean
    return getmetatable(action :: any) == "Action"
end

local function new_action(steps: natives.Steps, functions: { Function }?): unknown
    if not functions or #functions == 0 then
        return steps
    end
    local action: ActionWithFunctions = { steps = steps, functions = functions }
    return setmetatable(action, ACTION_CLASS)
end

-- Returns an action's steps and its functions. Any other value is returned as the steps, for Rust to refuse.
local function split_action(action: unknown): (unknown, { Function }?)
    if has_functions(action) then
        local parts = action :: ActionWithFunctions
        return parts.steps, parts.functions
    end
    return action, nil
end

-- Makes one action of a list, with the native of `action.sequence` or `action.parallel`.
local function combine(where: string, combine_steps: ({ unknown }) -> natives.Steps, list: { unknown }): unknown
    if type(list) ~= "table" or has_functions(list) then
        host.fail(
            `{where}: argument 1 should be a list of actions`,
            `put braces around them: \`{where}(\{ first, second })\``
        )
    end

    local all_steps = table.create(#list) :: { unknown }
    local all_functions: { Function } = {}
    for index = 1, #list do
        local steps, functions = split_action(list[index])
        -- A nil would leave a hole in the list. With false, Rust reports the item as not being an action.
        all_steps[index] = steps or false
        if functions then
            table.move(functions, 1, #functions, #all_functions + 1, all_functions)
        end
    end
    return new_action(combine_steps(all_steps), all_functions)
end

local action_api = api.module("action")
-- These steps hold no function, so every `action.call` can share one, and so can every `action.custom`.
local CALL_STEP = wrapped["action.call"]()
local CUSTOM_STEP = wrapped["action.custom"]()

function action_api.call(callback: Function): unknown
    expect(callback, "function", "action.call", 1)
    return new_action(CALL_STEP, { callback })
end

function action_api.custom(callback: Function): unknown
    expect(callback, "function", "action.custom", 1)
    return new_action(CUSTOM_STEP, { callback })
end

function action_api.sequence(list: { unknown }): unknown
    return combine("action.sequence", wrapped["action.sequence"], list)
end

function action_api.parallel(list: { unknown }): unknown
    return combine("action.parallel", wrapped["action.parallel"], list)
end

function action_api.loop(action: unknown, options: unknown): unknown
    local steps, functions = split_action(action)
    return new_action(wrapped["action.loop"](steps, options), functions)
end

-- Serving runs

-- The metatable of runs raises an error for any use of a field that is nil. These two functions bypass the metatable.
local function raw_get(run: Run, field: keyof<Run>): unknown
    return rawget(run :: natives.Table, field)
end

local function raw_set(run: Run, field: keyof<Run>, value: unknown)
    rawset(run :: natives.Table, field, value)
end

-- Returns the owner for a run's callbacks. If the run has outlived the script that started it, that is the scene.
local function owner_of(run: Run): owners.Owner
    local has_outlived_owner = not run.owner.alive and run.entity.alive
    return if has_outlived_owner then state.scene_owner else run.owner
end

-- Calls the `on_end` of a run that has ended, and wakes the threads that are in its `run:wait()`.
local function announce_end(run: Run)
    local on_end = raw_get(run, "on_end") :: Function?
    local waiters = raw_get(run, "waiters") :: { tasks.Waiter }?
    raw_set(run, "functions", nil)

    if on_end then
        raw_set(run, "on_end", nil)
        call(owner_of(run), on_end, run.state)
    end
    if waiters then
        raw_set(run, "waiters", nil)
        for _, waiter in waiters do
            tasks.wake(waiter, run.state)
        end
    end
end

-- Calls `announce_end` for the runs that have ended. All of their statuses are set before the first callback runs.
local function deliver_ended()
    local to_announce: { Run }? = nil
    while true do
        local id, outcome = next_ended_run()
        if not id then
            break
        end
        local run = runs[id]
        if run then
            runs[id] = nil
            run.state = outcome
            if raw_get(run, "on_end") or raw_get(run, "waiters") then
                local list: { Run } = to_announce or {}
                table.insert(list, run)
                to_announce = list
            end
        end
    end

    if to_announce then
        for _, run in to_announce do
            announce_end(run)
        end
    end
end
actions.deliver_ended = deliver_ended

-- Calls the function of an `action.custom`, on a thread that may wait. The step is complete once that returns true.
local function run_custom_step(run: Run, step: number, callback: Function, elapsed: number?, dt: number?)
    if callback(run.entity, elapsed, dt) then
        host.complete_step(run.id, step)
    end
    local has_returned = run.has_returned :: { [number]: boolean }
    has_returned[step] = true
end

-- Calls the function that Rust has asked for, which is at `position` in `run.functions`.
--
-- The last three arguments are nil for an `action.call`. For an `action.custom`, `step` is Rust's index for the step,
-- `elapsed` is the seconds since the step began, and `dt` is the seconds since it last ran.
local function serve_request(run: Run, position: number, step: number?, elapsed: number?, dt: number?)
    local callback = (run.functions :: { Function })[position]
    if not step then
        call(owner_of(run), callback, run.entity)
        return
    end

    -- The function of a custom step may wait. While it does, the step's requests are ignored.
    local has_returned = (raw_get(run, "has_returned") or {}) :: { [number]: boolean }
    raw_set(run, "has_returned", has_returned)
    local is_waiting = has_returned[step] == false
    if not is_waiting then
        -- If the call raises an error, the entry stays nil, so the function is called again at the next request.
        has_returned[step] = nil
        call(owner_of(run), run_custom_step, run, step, callback, elapsed, dt)
        -- `run_custom_step` has stored true if the function returned. If it has not, the function is waiting.
        has_returned[step] = has_returned[step] == true
    end
end

-- Advances every run through this tick.
function actions.run_all()
    while true do
        -- Rust returns one of these:
        -- - Nothing: every run is up to date for this tick.
        -- - Only `id`: some runs have ended.
        -- - `id, position`: this run has come to an `action.call`.
        -- - All five: this run is in an `action.custom`. See `serve_request` for what each value means.
        local id, position, step, elapsed, dt = next_action_request()
        if not id then
            return
        elseif position then
            serve_request(runs[id], position, step, elapsed, dt)
        else
            deliver_ended()
        end
    end
end

-- Ends every run, as the scene ends. The scene's scripts have ended by then, so only a test's callbacks are called.
function actions.abandon_all()
    local abandoned = table.clone(runs)
    table.clear(runs)
    for _, run in abandoned do
        run.state = "destroyed"
        if not run.owner.alive then
            raw_set(run, "on_end", nil)
        end
        announce_end(run)
    end
end

-- The handles of runs

local run_methods = api.methods("Run")

local function read_run_field(run: Run, key: string): unknown
    if key == "status" then
        return run.state
    elseif key == "speed" then
        -- A run whose speed was never set goes at its normal pace.
        return raw_get(run, "factor") or 1
    end
    return run_methods[key] or host.unknown_member("Run", key)
end

local function write_run_field(run: Run, key: unknown, value: unknown)
    if key ~= "speed" then
        host.fail(`a run's \`{tostring(key)}\` cannot be set`, "only its `speed` can")
    end
    host.set_run_speed(run.id, value)
    raw_set(run, "factor", value)
end

local RUN_CLASS = { __metatable = "Run", __index = read_run_field, __newindex = write_run_field }

-- Returns the handle of a run that Rust has just started.
local function new_run(id: natives.RunId, entity: Entity, functions: { Function }?, on_end: Function?): Run
    local run: Run = { state = "running", id = id, entity = entity, owner = state.owner }
    -- Most runs have neither field. Leaving them out keeps those tables small.
    if functions or on_end then
        run.functions = functions
        run.on_end = on_end
    end
    runs[id] = setmetatable(run, RUN_CLASS)

    -- The new run may have replaced, and so ended, older runs that move the same fields.
    deliver_ended()
    return run
end

local entity_methods = api.methods("Entity")
local start_action = wrapped["Entity.run"]
local start_clip = wrapped["Entity.animate"]

function entity_methods.run(entity: Entity, action: unknown, on_end: Function?): Run
    if on_end ~= nil then
        expect(on_end, "function", "Entity.run", 2)
    end
    local steps, functions = split_action(action)
    return new_run(start_action(entity, steps), entity, functions, on_end)
end

function entity_methods.animate(entity: Entity, clip: unknown, options: unknown): Run
    return new_run(start_clip(entity, clip, options), entity)
end

local function add_waiter(run: Run, waiter: tasks.Waiter)
    local waiters = (raw_get(run, "waiters") or {}) :: { tasks.Waiter }
    -- Drop the waiters that have ended, whose `index` is 0. On an endless run they would otherwise pile up.
    while #waiters > 0 and waiters[#waiters].index == 0 do
        table.remove(waiters)
    end
    table.insert(waiters, waiter)
    raw_set(run, "waiters", waiters)
end

-- Has a waiter that a live edit has added woken by the end of its run, if it waits for one.
function actions.adopt_waiter(waiter: tasks.Waiter)
    local run = waiter.run :: Run?
    if run and run.state == "running" then
        add_waiter(run, waiter)
    elseif run then
        tasks.wake(waiter, run.state)
    end
end

function run_methods.wait(run: Run): ...unknown
    arguments.expect_self(run, "Run", "wait")
    if run.state ~= "running" then
        return run.state
    end

    local waiter = tasks.new_waiter("Run.wait")
    waiter.run = run
    add_waiter(run, waiter)
    return tasks.suspend(waiter)
end

function run_methods.cancel(run: Run)
    arguments.expect_self(run, "Run", "cancel")
    host.cancel_run(run.id)
    deliver_ended()
end

function run_methods.finish(run: Run)
    arguments.expect_self(run, "Run", "finish")
    while true do
        -- Rust skips ahead to the next function to call, and returns nothing once the run has ended.
        local position, step, elapsed, dt = host.finish_run(run.id)
        if not position then
            break
        end
        serve_request(run, position, step, elapsed, dt)
    end
    deliver_ended()
end

return actions
