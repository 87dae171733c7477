--!strict
--!native
-- How a thread waits and is woken, and the API's `task` module.
--
-- Waiting threads and timers are *resources* of an *owner*, the script that started them, and end with it. `register`
-- and `release` in `owners.luau` keep track of that. Those with a due time are also in the queue of `schedule.luau`.
local api = require("./api")
local arguments = require("./arguments")
local callbacks = require("./callbacks")
local natives = require("./natives")
local owners = require("./owners")
local schedule = require("./schedule")

type Function = natives.Function

-- A thread that is waiting: for a time, an event or the end of a run.
export type Waiter = owners.Resource & schedule.Item & {
    thread: thread,
    -- Whether it is in `next_tick`, which keeps even a waiter that has ended until its turn comes.
    is_listed: boolean,
    -- The subscription to the event that it waits for.
    subscription: owners.Resource?,
    -- The run whose end it waits for.
    run: unknown,
    -- The values that were passed to `wake`. Only the thread of a test stores them here.
    results: { [number]: unknown, n: number }?,
}

-- The handle that `task.spawn` returns.
type Task = {
    -- The thread of the call that is in progress.
    thread: thread | false,
    -- A timer may fire again while its last call still waits. This is the set of the threads of such calls.
    earlier_threads: { [thread]: boolean } | false,
}

-- The handle that `task.delay` and `task.every` return.
export type Timer = Task & owners.Resource & schedule.Item & {
    callback: Function,
    -- The seconds until the first call.
    delay: number,
    -- The seconds between calls, or false for a single call.
    interval: number | false,
    -- Call number `count` is due at `since + count * interval`, so that rounding errors do not add up.
    since: number,
    count: number,
}

local host = natives.host
local state = owners.state
local register = owners.register
local release = owners.release
local call = callbacks.call
local resume = callbacks.resume
local expect = arguments.expect
local expect_seconds = arguments.expect_seconds
local scheduled = schedule.items
local add_to_schedule = schedule.add
local unschedule = schedule.remove

-- Something that is due within this many seconds is due now, so that rounding never costs it a tick.
local TOLERANCE = 1e-7
-- In seconds.
local SHORTEST_INTERVAL = 1e-4
local WEAK_KEYS = { __mode = "k" }

local function new_thread_set(): { [thread]: boolean }
    local set: { [thread]: boolean } = {}
    return setmetatable(set, WEAK_KEYS) :: any
end

-- The threads that wait for just the next tick, which have no need of the schedule.
-- An entry becomes false when its turn has come.
local next_tick: { Waiter | false } = {}
-- The waiter of the last `task.wait` that has ended, for the next to use. Most tasks wait again as soon as they wake.
local spare_waiter: Waiter? = nil
local waiter_of: { [thread]: Waiter } = {}
-- The threads of cancelled tasks. One that is cancelled while it runs goes on to its next wait, and is never woken.
local is_cancelled = new_thread_set()

-- A test's thread does not yield to wait. It runs ticks until it has been woken.
local test_thread: thread? = nil
local run_ticks_until_woken: (Waiter) -> ...unknown

local tasks = {}

-- Registers the running test's thread. When that thread waits, `suspend` calls `wait` in place of yielding.
function tasks.set_test_thread(thread: thread, wait: (Waiter) -> ...unknown)
    test_thread = thread
    run_ticks_until_woken = wait
end

-- Schedules an item for a later tick, however short the time. The minimum is above `TOLERANCE`, or the item could count
-- as due in this same tick.
local function schedule_after(item: schedule.Item, seconds: number)
    add_to_schedule(item, state.now + math.max(seconds, 2 * TOLERANCE))
end

local function release_waiter(waiter: Waiter)
    unschedule(waiter)
    waiter_of[waiter.thread] = nil
    if waiter.subscription then
        release(waiter.subscription)
    end
end

-- Returns a waiter for the running thread, to give to `suspend`. If the thread cannot wait, it raises an error that
-- starts with `where`, the name of the API's function.
local function new_waiter(where: string): Waiter
    if not coroutine.isyieldable() then
        local inside = if state.cannot_yield == "" then "here" else `in {state.cannot_yield}`
        host.fail(
            `{where}: a script cannot wait {inside}`,
            "wrap the code that waits in `task.spawn(function() ... end)`"
        )
    end

    local spare = spare_waiter
    if spare then
        spare_waiter = nil
        spare.thread = coroutine.running()
        spare.owner = state.owner
        return spare
    end
    return {
        thread = coroutine.running(),
        owner = state.owner,
        is_listed = false,
        -- `register` sets `index`, and the schedule sets `due`, `order` and `position`.
        index = 0,
        release = release_waiter,
        due = 0,
        order = 0,
        position = 0,
    }
end
tasks.new_waiter = new_waiter

-- Cleans up after a wait, and returns its other arguments. Usually `wake` has released the waiter already, but a game
-- can also resume the thread itself, with `coroutine.resume`.
local function finish_waiting(waiter: Waiter, ...: unknown): ...unknown
    release(waiter)
    return ...
end

-- Waits until `wake` is called or the timeout has passed, and returns what `wake` was given.
-- The thread of a script that has ended is never woken.
local function suspend(waiter: Waiter, timeout: number?): ...unknown
    local thread = waiter.thread
    if is_cancelled[thread] or not register(waiter) then
        release_waiter(waiter)
    else
        waiter_of[thread] = waiter
        -- A timeout of 0 means the next tick. With no timeout, only `wake` ends the wait.
        if timeout == 0 then
            waiter.is_listed = true
            table.insert(next_tick, waiter)
        elseif timeout then
            schedule_after(waiter, timeout)
        end
    end

    if thread == test_thread then
        return run_ticks_until_woken(waiter)
    end
    return finish_waiting(waiter, coroutine.yield())
end
tasks.suspend = suspend

-- Continues a thread with these values, if it is still waiting.
local function wake(waiter: Waiter, ...: unknown)
    local has_ended = waiter.index == 0
    if has_ended then
        return
    end
    release(waiter)
    if waiter.thread == test_thread then
        -- The test's thread is polling for these in `run_ticks_until_woken`, so it must not be resumed.
        waiter.results = table.pack(...)
    else
        resume(waiter.owner, waiter.thread, ...)
    end
end
tasks.wake = wake

-- The body of a task's thread. It notes the thread while the callback is in progress, for `task.cancel`.
local function run_task(task: Task, callback: Function, ...: unknown)
    local thread = coroutine.running()
    local previous = task.thread
    if previous then
        local earlier = task.earlier_threads or new_thread_set()
        earlier[previous] = true
        task.earlier_threads = earlier
    end
    task.thread = thread

    callback(...)

    is_cancelled[thread] = nil
    if task.thread == thread then
        task.thread = false
    elseif task.earlier_threads then
        task.earlier_threads[thread] = nil
    end
end

-- Calls a timer's callback. A repeating timer is scheduled again first, so that the callback can cancel it.
local function fire(timer: Timer)
    local interval = timer.interval
    if interval then
        timer.count += 1
        add_to_schedule(timer, timer.since + timer.count * interval)
    else
        release(timer)
    end
    call(timer.owner, run_task, timer, timer.callback)
end

local function wake_next_tick()
    -- A thread that waits again is appended after `count`, and so is not woken twice. The list is trimmed only at the
    -- end, so that after an error the remaining threads are woken in the next tick.
    local count = #next_tick
    for index = 1, count do
        local waiter = next_tick[index]
        if waiter then
            next_tick[index] = false
            waiter.is_listed = false
            wake(waiter)
        end
    end
    -- Keep only the threads that were appended, in a new list.
    next_tick = table.move(next_tick, count + 1, #next_tick, 1, {})
end

-- Wakes the threads, and fires the timers, that are due in this tick.
function tasks.run_due()
    if #next_tick > 0 then
        wake_next_tick()
    end

    local horizon = state.now + TOLERANCE
    while scheduled[1] and scheduled[1].due <= horizon do
        local item = scheduled[1]
        unschedule(item)
        local is_timer = (item :: Timer).callback ~= nil
        if is_timer then
            fire(item :: Timer)
        else
            wake(item :: Waiter)
        end
    end
end

-- Resets game time to 0 for a new scene. Only a test's timers and waits are left by then. They are shifted, so that the
-- time that each has left stays the same.
function tasks.restart_clock()
    for _, item in scheduled do
        item.due -= state.now
        local timer = item :: Timer
        if timer.callback then
            timer.since -= state.now
        end
    end
    state.now = 0
end

local task = api.module("task")
local task_methods = api.methods("Task")
local TASK_CLASS = api.class("Task", task_methods)

local function start_timer(seconds: number, callback: Function, interval: number | false): Task
    local timer: Timer = {
        owner = state.owner,
        index = 0,
        release = unschedule,
        due = 0,
        order = 0,
        position = 0,
        thread = false,
        earlier_threads = false,
        callback = callback,
        delay = seconds,
        interval = interval,
        since = state.now,
        count = 1,
    }
    if register(timer) then
        schedule_after(timer, seconds)
    end
    setmetatable(timer :: {}, TASK_CLASS)
    return timer
end

function task.spawn(callback: Function, ...: unknown): Task
    expect(callback, "function", "task.spawn", 1)
    local fields: Task = { thread = false, earlier_threads = false }
    local handle = setmetatable(fields, TASK_CLASS)
    call(state.owner, run_task, handle, callback, ...)
    return handle
end

function task.wait(seconds: number?): number
    local began = state.now
    local waiter = new_waiter("task.wait")
    suspend(waiter, expect_seconds(seconds or 0, "task.wait"))
    -- Nothing else holds this waiter now. Only a test's has `results`, which would wake the next wait at once.
    if not waiter.is_listed and not waiter.results then
        spare_waiter = waiter
    end
    return state.now - began
end

function task.delay(seconds: number, callback: Function): Task
    expect_seconds(seconds, "task.delay")
    expect(callback, "function", "task.delay", 2)
    local no_interval: false = false
    return start_timer(seconds, callback, no_interval)
end

function task.every(seconds: number, callback: Function): Task
    if expect_seconds(seconds, "task.every") < SHORTEST_INTERVAL then
        host.fail(
            `task.every: the interval should be at least {SHORTEST_INTERVAL} seconds`,
            "use `update` for every tick"
        )
    end
    expect(callback, "function", "task.every", 2)
    return start_timer(seconds, callback, seconds)
end

local function cancel_thread(thread: thread)
    is_cancelled[thread] = true
    local waiter = waiter_of[thread]
    if waiter then
        release(waiter)
    end
end
tasks.cancel_thread = cancel_thread

function task.cancel(handle: Task?)
    if handle == nil then
        return
    end
    if getmetatable(handle) ~= "Task" then
        local given = host.describe(handle)
        host.fail(
            `task.cancel: argument 1 should be what \`task.spawn\`, \`delay\` or \`every\` gave, but it is {given}`
        )
    end

    local is_timer = rawget(handle :: natives.Table, "callback") ~= nil
    if is_timer then
        release(handle :: Timer)
    end
    if handle.thread then
        cancel_thread(handle.thread)
    end
    local earlier = handle.earlier_threads
    if earlier then
        for thread in earlier do
            cancel_thread(thread)
        end
    end
end

task_methods.cancel = task.cancel

-- Live edits

-- Schedules a timer anew after its times have changed. The time that it has waited so far still counts.
function tasks.retime(timer: Timer)
    if timer.index == 0 then
        return
    end
    unschedule(timer)
    if timer.interval then
        -- `since` becomes the time of the last call. It is never so early that several calls would be due at once.
        local last_call = timer.since + (timer.due - timer.since) * (timer.count - 1) / timer.count
        timer.since = math.max(last_call, state.now - timer.interval)
        timer.count = 1
    end
    add_to_schedule(timer, timer.since + timer.delay)
end

function tasks.waiter_of(thread: thread): Waiter?
    return waiter_of[thread]
end

-- Gives a wait a new length in seconds. The time that it has waited so far still counts, if it had a length.
function tasks.retime_waiter(waiter: Waiter, old: unknown, new: unknown)
    if waiter.is_listed or waiter.run then
        return
    end
    local waited = if type(old) == "number" and waiter.position ~= 0 then old - (waiter.due - state.now) else 0
    unschedule(waiter)
    if type(new) == "number" and new < math.huge then
        schedule_after(waiter, new - waited)
    elseif not waiter.subscription then
        schedule_after(waiter, 0)
    end
end

function tasks.adopt_timer(timer: Timer)
    timer.since = state.now
    if register(timer) then
        schedule_after(timer, timer.delay)
    end
end

function tasks.adopt_waiter(waiter: Waiter, is_timed: boolean)
    if not register(waiter) then
        return
    end
    waiter_of[waiter.thread] = waiter
    if waiter.is_listed then
        table.insert(next_tick, waiter)
    elseif is_timed then
        schedule_after(waiter, waiter.due)
    end
end

-- Ends a thread's wait early. Returns false if it was not waiting.
function tasks.wake_thread(thread: thread): boolean
    local waiter = waiter_of[thread]
    if waiter then
        wake(waiter)
    end
    return waiter ~= nil
end

return tasks
