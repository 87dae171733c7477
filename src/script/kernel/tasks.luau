--!strict
--!native
-- Waiting, and the `task` module.
local host: any, api: any, kernel: any = ...

-- A holding that may be in the heap: a waiting thread, or a timer.
type Timed = { [string]: any }

local state, call, hold, drop, expect = kernel.state, kernel.call, kernel.hold, kernel.drop, kernel.expect

-- Something due this soon, in seconds, is due now, so that rounding never costs it a tick.
local NEAR_ENOUGH = 1e-7
local SHORTEST_INTERVAL = 1e-4
local WEAK_KEYS = { __mode = "k" }

-- Ordered by `due`, and then by `order`. Each knows its `place`, so that cancelling frees it at once.
local heap: { Timed } = {}
local scheduled = 0
-- Threads that wait for just the next tick have no need of the heap.
local next_tick: { Timed } = {}
local waiting: { [thread]: Timed } = {}
-- The threads of tasks that were cancelled while they ran.
local doomed: any = setmetatable({}, WEAK_KEYS)

local function precedes(one: Timed, other: Timed): boolean
    return one.due < other.due or one.due == other.due and one.order < other.order
end

local function settle_at(place: number, timed: Timed)
    while place > 1 and precedes(timed, heap[place // 2]) do
        local parent = heap[place // 2]
        heap[place], parent.place = parent, place
        place //= 2
    end
    local count = #heap
    while place * 2 <= count do
        local below = place * 2
        if below < count and precedes(heap[below + 1], heap[below]) then
            below += 1
        end
        local child = heap[below]
        if not precedes(child, timed) then
            break
        end
        heap[place], child.place = child, place
        place = below
    end
    heap[place], timed.place = timed, place
end

local function schedule(timed: Timed, due: number)
    scheduled += 1
    timed.due, timed.order = due, scheduled
    table.insert(heap, timed)
    settle_at(#heap, timed)
end

-- Never in the tick that is running, however short the time.
local function schedule_after(timed: Timed, seconds: number)
    schedule(timed, state.now + math.max(seconds, 2 * NEAR_ENOUGH))
end

local function unschedule(timed: Timed)
    local place = timed.place
    if place > 0 then
        timed.place = 0
        local last = table.remove(heap) :: Timed
        if last ~= timed then
            heap[place] = last
            settle_at(place, last)
        end
    end
end

local function seconds_of(value: any, where: string): number
    if type(value) ~= "number" or not (value >= 0 and value < math.huge) then
        host.fail(`{where}: the time should be a finite number of seconds, 0 or more, but it is {host.describe(value)}`)
    end
    return value
end

local function release_waiter(waiter: Timed)
    unschedule(waiter)
    waiting[waiter.thread] = nil
    if waiter.subscription then
        drop(waiter.subscription)
    end
end

-- The running thread, about to wait.
local function new_waiter(where: string): Timed
    if not coroutine.isyieldable() then
        local inside = if state.hurried == "" then "here" else `in {state.hurried}`
        host.fail(
            `{where}: a script cannot wait {inside}`,
            "wrap the code that waits in `task.spawn(function() ... end)`"
        )
    end
    return {
        thread = coroutine.running(),
        owner = false,
        index = 0,
        release = release_waiter,
        due = 0,
        order = 0,
        place = 0,
    }
end

local function resumed(waiter: Timed, ...: any): ...any
    drop(waiter)
    return ...
end

-- Returns what `wake` is given. The thread of a script that has ended is never woken.
local function suspend(waiter: Timed, timeout: number?): ...any
    local thread = waiter.thread
    if doomed[thread] or not hold(waiter) then
        release_waiter(waiter)
    else
        waiting[thread] = waiter
        if timeout == 0 then
            table.insert(next_tick, waiter)
        elseif timeout then
            schedule_after(waiter, timeout)
        end
    end
    if thread == state.test_thread then
        return kernel.step_until_woken(waiter)
    end
    return resumed(waiter, coroutine.yield())
end

local function wake(waiter: Timed, ...: any)
    if waiter.index == 0 then
        return
    end
    drop(waiter)
    if waiter.thread == state.test_thread then
        waiter.results = table.pack(...)
    else
        kernel.continue_thread(waiter.owner, waiter.thread, ...)
    end
end

local function finish_task(task: Timed, thread: thread)
    doomed[thread] = nil
    if task.thread == thread then
        task.thread = false
    else
        task.earlier[thread] = nil
    end
end

local function run_task(task: Timed, fn: any, ...: any)
    local thread = coroutine.running()
    -- A timer may fire again while its last call still waits.
    if task.thread then
        task.earlier = rawget(task, "earlier") or setmetatable({}, WEAK_KEYS)
        task.earlier[task.thread] = true
    end
    task.thread = thread
    fn(...)
    finish_task(task, thread)
end

local function fire(timer: Timed)
    if timer.interval then
        timer.count += 1
        schedule(timer, timer.since + timer.count * timer.interval)
    else
        drop(timer)
    end
    call(timer.owner, run_task, timer, timer.callback)
end

function kernel.run_tasks()
    if #next_tick > 0 then
        -- An error leaves the rest in place for the next tick.
        local count = #next_tick
        for index = 1, count do
            wake(next_tick[index])
        end
        next_tick = table.move(next_tick, count + 1, #next_tick, 1, {})
    end
    local horizon = state.now + NEAR_ENOUGH
    while heap[1] and heap[1].due <= horizon do
        local timed = heap[1]
        unschedule(timed)
        if timed.callback then
            fire(timed)
        else
            wake(timed)
        end
    end
end

-- Game time starts again with each scene. Only a test's timers are left by now, and they keep their time to go.
function kernel.restart_clock()
    for _, timed in heap do
        timed.due -= state.now
        timed.since = timed.since and timed.since - state.now
    end
    state.now = 0
end

local task = {}
api.task, api.Task = task, {}
local Task = kernel.class("Task", api.Task)

local function start_timer(seconds: number, callback: any, repeats: boolean): Timed
    local timer: Timed = {
        owner = false,
        index = 0,
        release = unschedule,
        due = 0,
        order = 0,
        place = 0,
        thread = false,
        callback = callback,
        interval = repeats and seconds,
        since = state.now,
        count = 1,
    }
    if hold(timer) then
        schedule_after(timer, seconds)
    end
    return setmetatable(timer, Task) :: any
end

function task.spawn(fn: any, ...: any): Timed
    expect(fn, "function", "task.spawn", 1)
    local handle: any = setmetatable({ index = 0, thread = false }, Task)
    if state.owner.is_ghost then
        kernel.note_refused({ fn, ... })
    else
        call(state.owner, run_task, handle, fn, ...)
    end
    return handle
end

function task.wait(seconds: number?): number
    local began = state.now
    suspend(new_waiter("task.wait"), seconds_of(seconds or 0, "task.wait"))
    return state.now - began
end

function task.delay(seconds: number, fn: any): Timed
    seconds_of(seconds, "task.delay")
    expect(fn, "function", "task.delay", 2)
    return start_timer(seconds, fn, false)
end

function task.every(seconds: number, fn: any): Timed
    if seconds_of(seconds, "task.every") < SHORTEST_INTERVAL then
        host.fail(
            `task.every: the interval should be at least {SHORTEST_INTERVAL} seconds`,
            "use `update` for every tick"
        )
    end
    expect(fn, "function", "task.every", 2)
    return start_timer(seconds, fn, true)
end

local function doom(thread: thread)
    doomed[thread] = true
    if waiting[thread] then
        drop(waiting[thread])
    end
end

function task.cancel(handle: any)
    if handle == nil or state.owner.is_ghost then
        return
    elseif getmetatable(handle) ~= "Task" then
        local given = host.describe(handle)
        host.fail(
            `task.cancel: argument 1 should be what \`task.spawn\`, \`delay\` or \`every\` gave, but it is {given}`
        )
    end
    drop(handle)
    if handle.thread then
        doom(handle.thread)
    end
    for thread in rawget(handle, "earlier") or {} do
        doom(thread)
    end
end

api.Task.cancel = task.cancel
kernel.new_waiter, kernel.suspend, kernel.wake, kernel.seconds_of = new_waiter, suspend, wake, seconds_of
