--!strict
-- Runs a game's tests. A test is a thread that asks its runner in Rust for ticks and loads, and yields until they are
-- done. Each test is given an object `t`. This module has the methods of `t` that let time pass, and `t:near`.
local api = require("./api")
local arguments = require("./arguments")
local callbacks = require("./callbacks")
local modules = require("./modules")
local natives = require("./natives")
local owners = require("./owners")
local tasks = require("./tasks")

type Function = natives.Function

local host = natives.host
local wrapped = natives.wrapped
local expect = arguments.expect

local TICKS_PER_SECOND = 60
-- How long a test waits before it fails, in seconds of game time.
local DEFAULT_TIMEOUT = 60
local DEFAULT_TOLERANCE = 1e-4

local test_owner = owners.new("the test")
-- The functions of the file's tests, in order.
local test_bodies: { Function } = {}
local test_thread: thread? = nil

-- Yields to the runner in Rust, which runs the ticks or the load that the test has requested. If that fails, this
-- raises the runner's error in the test.
local function yield_to_runner()
    if coroutine.running() ~= test_thread then
        host.fail(
            "only the test's own function can let time pass",
            "call `t` from the test, and not from a callback or a task"
        )
    end
    coroutine.yield()
    host.raise_test_failure()
end

local function run_ticks(ticks: unknown)
    host.request_steps(ticks)
    yield_to_runner()
end

-- Converts seconds to whole ticks, rounding up. The small subtraction keeps a rounding error from adding a tick.
local function ticks_in(seconds: number): number
    return math.ceil(seconds * TICKS_PER_SECOND - 1e-6)
end

-- Runs ticks, one at a time, until `waiter` is woken, and returns the values that it was woken with.
--
-- `tasks.suspend` calls this when the test itself calls `task.wait`, `events.wait` or `run:wait`. Any other thread
-- would yield, but a test must keep asking for ticks, or game time would never pass.
local function run_ticks_until_woken(waiter: tasks.Waiter): ...unknown
    -- A timed wait may be longer than the default timeout. It gets its full time, and one second to spare.
    local time_until_due = waiter.due - owners.state.now
    local timeout = math.max(DEFAULT_TIMEOUT, time_until_due + 1)
    for _ = 1, timeout * TICKS_PER_SECOND do
        run_ticks(1)
        local results = waiter.results
        if results then
            return table.unpack(results, 1, results.n)
        end
    end
    return host.fail(`the test was still waiting after {timeout // 1} seconds of game time`)
end

local methods = api.methods("Test")

function methods.load(t: unknown, ...: unknown)
    wrapped["Test.load"](t, ...)
    yield_to_runner()
end

function methods.step(_t: unknown, ticks: unknown)
    run_ticks(ticks or 1)
end

function methods.seconds(_t: unknown, seconds: unknown)
    run_ticks(ticks_in(arguments.expect_seconds(seconds, "Test.seconds")))
end

function methods.wait_until(_t: unknown, condition: () -> unknown, timeout: unknown): unknown
    expect(condition, "function", "Test.wait_until", 1)
    local seconds = arguments.expect_seconds(timeout or DEFAULT_TIMEOUT, "Test.wait_until")
    for _ = 1, ticks_in(seconds) do
        local result = condition()
        if result then
            return result
        end
        run_ticks(1)
    end
    -- The loop has not checked the condition after its last tick.
    return condition() or host.fail(`the condition did not hold within {seconds} seconds of game time`)
end

function methods.click(t: unknown, ...: unknown)
    wrapped["Test.click"](t, ...)
    run_ticks(1)
end

function methods.click_at(t: unknown, ...: unknown)
    wrapped["Test.click_at"](t, ...)
    run_ticks(1)
end

-- Presses or changes the UI widget called `name`, and then runs one tick so that the widget's script gets the input.
--
-- `send_input` queues the input, and returns false if the widget is missing or disabled. On the last try it raises an
-- error instead. There are two tries because the UI can be a tick behind the game, as it is just after a load or a
-- press.
local function use_widget(name: string, send_input: (is_last_try: boolean) -> boolean)
    for attempt = 1, 2 do
        local is_last_try = attempt == 2
        local was_sent = send_input(is_last_try)
        run_ticks(1)
        -- The input is lost if the script no longer shows the widget in this tick.
        if was_sent and host.widget_answered() then
            return
        end
    end
    host.fail(`"{name}" was gone before it could be used`)
end

function methods.press_button(t: unknown, name: string)
    -- `press_button` and `change` share one native, which takes a nil value to mean a press.
    local no_value = nil
    use_widget(name, function(is_last_try: boolean): boolean
        return wrapped["Test.press_button"](t, name, no_value, is_last_try)
    end)
end

function methods.change(t: unknown, name: string, value: unknown)
    use_widget(name, function(is_last_try: boolean): boolean
        return wrapped["Test.change"](t, name, value, is_last_try)
    end)
end

-- Returns how far apart two numbers or two vectors are. Any other values are infinitely far apart.
local function distance_between(one: unknown, other: unknown): number
    if type(one) == "number" and type(other) == "number" then
        -- Subtracting two equal infinities would give NaN.
        return if one == other then 0 else math.abs(one - other)
    elseif typeof(one) == "vector" and typeof(other) == "vector" then
        return vector.magnitude((one :: vector) - (other :: vector))
    end
    return math.huge
end

local function text_of(value: unknown): string
    return if typeof(value) == "vector" then `({value})` else tostring(value)
end

function methods.near(_t: unknown, actual: unknown, expected: unknown, tolerance: number?)
    local allowed = tolerance or DEFAULT_TOLERANCE
    local distance = distance_between(actual, expected)
    local is_nan = distance ~= distance
    if distance > allowed or is_nan then
        host.fail(`expected {text_of(expected)} within {allowed}, but got {text_of(actual)}`)
    end
end

-- Wrap each method, including the natives, in a check that it was called on `t`.
local checked_methods: api.Members = {}
for name, method in methods do
    checked_methods[name] = function(t: unknown, ...: unknown): ...unknown
        arguments.expect_self(t, "Test", name)
        return (method :: Function)(t, ...)
    end
end
local TEST_CLASS = api.class("Test", checked_methods)

local testing = {}

-- Runs a test file's top level, and returns the names of its tests.
function testing.collect(path: string): { string }
    local chunk = host.locate_file(path)
    local names: { string } = {}

    local globals = modules.new_globals(chunk)
    function globals.test(name: string, body: Function)
        expect(name, "string", "test", 1)
        expect(body, "function", "test", 2)
        table.insert(names, name)
        table.insert(test_bodies, body)
    end

    callbacks.call_without_yield(test_owner, "a test file's top level", host.load(chunk, globals))
    return names
end

-- Makes the thread for one test. `position` is its place in the list that `collect` returned.
function testing.start(position: number)
    local body = test_bodies[position]
    local thread = coroutine.create(function()
        body(setmetatable({}, TEST_CLASS))
    end)
    test_thread = thread
    tasks.set_test_thread(thread, run_ticks_until_woken)
end

-- Runs the test until it next yields. Returns true once it has finished.
function testing.resume(): boolean
    return callbacks.resume(test_owner, test_thread :: thread) == true
end

-- Returns `chunk:line` for where the test is waiting.
function testing.current_line(): string?
    return host.line_of_thread(test_thread)
end

return testing
