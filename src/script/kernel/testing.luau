--!strict
-- A game's tests. A test is a thread that asks its runner for ticks and loads, and yields until they are done.
local host: any, api: any, kernel: any = ...

type Case = { name: string, body: any }

local state, expect, Test = kernel.state, kernel.expect, api.Test
local TICK_RATE = 60
local PATIENCE = 60

local owner = kernel.new_owner("the test")
local cases: { Case } = {}

local function hand_over()
    if coroutine.running() ~= state.test_thread then
        host.fail(
            "only the test's own function can let time pass",
            "call `t` from the test, and not from a callback or a task"
        )
    end
    coroutine.yield()
    host.raise_test_failure()
end

-- Rounded up, unless the excess is only a rounding error.
local function ticks_in(seconds: number): number
    return math.ceil(seconds * TICK_RATE - 1e-6)
end

local function step(ticks: number)
    host.request_steps(ticks)
    hand_over()
end

function kernel.step_until_woken(waiter: any): ...any
    local patience = math.max(PATIENCE, waiter.due - state.now + 1)
    for _ = 1, patience * TICK_RATE do
        step(1)
        if waiter.results then
            return table.unpack(waiter.results, 1, waiter.results.n)
        end
    end
    return host.fail(`the test was still waiting after {patience // 1} seconds of game time`)
end

local function text_of(value: any): string
    return if typeof(value) == "vector" then `({value})` else tostring(value)
end

local load, click, click_at, press, change = Test.load, Test.click, Test.click_at, Test.press_button, Test.change

function Test.load(t: any, ...: any)
    load(t, ...)
    hand_over()
end

function Test.step(_: any, ticks: number?)
    step(ticks or 1)
end

function Test.seconds(_: any, seconds: number)
    step(ticks_in(kernel.seconds_of(seconds, "Test.seconds")))
end

function Test.wait_until(_: any, condition: any, timeout: number?): any
    expect(condition, "function", "Test.wait_until", 1)
    local seconds = kernel.seconds_of(timeout or PATIENCE, "Test.wait_until")
    for _ = 1, ticks_in(seconds) do
        local result = condition()
        if result then
            return result
        end
        step(1)
    end
    return condition() or host.fail(`the condition did not hold within {seconds} seconds of game time`)
end

function Test.click(t: any, ...: any)
    click(t, ...)
    step(1)
end

function Test.click_at(t: any, ...: any)
    click_at(t, ...)
    step(1)
end

-- The screen may be a tick behind the game, as it is just after a load or a press, so a control gets a second chance.
local function use_control(send: any, t: any, name: string, value: any)
    for attempt = 1, 2 do
        local sent = send(t, name, value, attempt == 2)
        step(1)
        if sent and host.widget_answered() then
            return
        end
    end
    host.fail(`"{name}" was gone before it could be used`)
end

function Test.press_button(t: any, name: string)
    use_control(press, t, name, nil)
end

function Test.change(t: any, name: string, value: any)
    use_control(change, t, name, value)
end

function Test.near(_: any, actual: any, expected: any, tolerance: number?)
    local allowed, distance = tolerance or 1e-4, math.huge
    if type(actual) == "number" and type(expected) == "number" then
        distance = if actual == expected then 0 else math.abs(actual - expected)
    elseif typeof(actual) == "vector" and typeof(expected) == "vector" then
        distance = vector.magnitude(actual - expected)
    end
    if distance > allowed or distance ~= distance then
        host.fail(`expected {text_of(expected)} within {allowed}, but got {text_of(actual)}`)
    end
end

local driver = {}
for name, method in Test do
    driver[name] = function(t: any, ...: any): ...any
        kernel.expect_self(t, "Test", name)
        return method(t, ...)
    end
end
local Driver = kernel.class("Test", driver)

-- Runs a test file's top level, and returns the names of its tests.
function kernel.collect_tests(path: string): { string }
    local chunk, names = host.locate_file(path), {}
    local globals = kernel.new_globals(chunk)
    function globals.test(name: string, body: any)
        expect(name, "string", "test", 1)
        expect(body, "function", "test", 2)
        table.insert(cases, { name = name, body = body })
        table.insert(names, name)
    end
    kernel.call_now(owner, "a test file's top level", host.load(chunk, globals))
    return names
end

function kernel.start_test(index: number)
    local body = cases[index].body
    state.test_thread = coroutine.create(function()
        body(setmetatable({}, Driver))
    end)
end

-- Returns true once the test has finished.
function kernel.resume_test(): boolean
    return kernel.continue_thread(owner, state.test_thread) == true
end

function kernel.test_line(): string?
    return host.line_of_thread(state.test_thread)
end
