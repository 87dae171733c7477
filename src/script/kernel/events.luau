--!strict
--!native
-- The API's `events` module.
local api = require("./api")
local arguments = require("./arguments")
local callbacks = require("./callbacks")
local display = require("./display")
local natives = require("./natives")
local owners = require("./owners")
local tasks = require("./tasks")

type Function = natives.Function

type Subscription = owners.Resource & {
    name: string,
    -- False once it is cancelled.
    handler: Function | false,
}

-- The subscriptions to one event, oldest first. Cancelled ones stay in the list until they are half of it. Then a new
-- list is made, so that an emit in progress can go on through the old one.
type Channel = { subscriptions: { Subscription }, cancelled: number }

local host = natives.host
local state = owners.state
local register = owners.register
local release = owners.release
local workers = callbacks.workers
local start_thread = host.start
local expect = arguments.expect

-- This is short of the limit on all callbacks, so that the message can name the event.
local MAX_DEPTH = host.nesting_limit() - 4

-- By the event's name.
local channels: { [string]: Channel } = {}

local is_logging = false
local is_ghost_running = false
-- Whether either of those is true, so that an ordinary emit has only one thing to test.
local is_watched = false

local events = {}

-- Turns the overlay's log of events on or off.
function events.set_logging(on: boolean)
    is_logging = on
    is_watched = is_logging or is_ghost_running
end

-- Says whether a ghost is running, whose emits are ignored.
function events.set_ghost_running(on: boolean)
    is_ghost_running = on
    is_watched = is_logging or is_ghost_running
end

-- Counts the subscriptions, with the cancelled ones that are still listed, so that a leak of those would show too.
function events.count_handlers(): number
    local count = 0
    for _, channel in channels do
        count += #channel.subscriptions
    end
    return count
end

local function add_to_channel(subscription: Subscription)
    local channel = channels[subscription.name]
    if not channel then
        channel = { subscriptions = {}, cancelled = 0 }
        channels[subscription.name] = channel
    end
    table.insert(channel.subscriptions, subscription)
end

local function unsubscribe(subscription: Subscription)
    subscription.handler = false
    local channel = channels[subscription.name]
    channel.cancelled += 1
    if channel.cancelled * 2 <= #channel.subscriptions then
        return
    end

    channels[subscription.name] = nil
    for _, other in channel.subscriptions do
        if other.handler then
            add_to_channel(other)
        end
    end
end

local subscription_methods = api.methods("Subscription")
local SUBSCRIPTION_CLASS = api.class("Subscription", subscription_methods)

local function subscribe(where: string, name: string, handler: Function): Subscription
    expect(name, "string", where, 1)
    expect(handler, "function", where, 2)
    local subscription: Subscription = {
        owner = state.owner,
        index = 0,
        release = unsubscribe,
        handler = handler,
        name = name,
    }
    if register(subscription) then
        add_to_channel(subscription)
    end
    setmetatable(subscription :: {}, SUBSCRIPTION_CLASS)
    return subscription
end

function subscription_methods.cancel(subscription: Subscription)
    arguments.expect_self(subscription, "Subscription", "cancel")
    if not state.owner.is_ghost then
        release(subscription)
    end
end

local events_api = api.module("events")

function events_api.on(name: string, handler: Function): Subscription
    return subscribe("events.on", name, handler)
end

function events_api.once(name: string, handler: Function): Subscription
    expect(handler, "function", "events.once", 2)
    local subscription: Subscription
    subscription = subscribe("events.once", name, function(...: unknown)
        release(subscription)
        handler(...)
    end)
    return subscription
end

function events_api.wait(name: string, timeout: number?): ...unknown
    local waiter = tasks.new_waiter("events.wait")
    local seconds = if timeout and timeout ~= math.huge then arguments.expect_seconds(timeout, "events.wait") else nil
    waiter.subscription = subscribe("events.wait", name, function(...: unknown)
        tasks.wake(waiter, ...)
    end)
    return tasks.suspend(waiter, seconds)
end

-- The next two are touched for every handler, and an upvalue costs less than a field.

-- The position of the handler that is running in the innermost emit.
local running_position = 0
-- How many workers emits have ever abandoned.
local abandoned_count = 0

-- Calls a handler with an emit's `count` arguments. Passing `...` on costs more than a small handler does, so up to two
-- arguments come as `first` and `second`. If there are more, `first` is a list of them all.
local function call_handler(handler: Function, count: number, first: unknown, second: unknown)
    if count == 2 then
        handler(first, second)
    elseif count == 1 then
        handler(first)
    elseif count == 0 then
        handler()
    else
        handler(table.unpack(first :: { unknown }, 1, count))
    end
end

-- Calls the handlers up to position `last`, all on one worker's thread. If one of them waits, the emit abandons the
-- worker to it and calls the rest, so this ends as soon as that handler returns.
local function call_handlers(
    worker: callbacks.Worker,
    subscriptions: { Subscription },
    last: number,
    count: number,
    first: unknown,
    second: unknown
)
    local abandoned_before = abandoned_count
    for position = 1, last do
        local subscription = subscriptions[position]
        local handler = subscription.handler
        if handler then
            running_position = position
            state.owner = subscription.owner
            call_handler(handler, count, first, second)
            if abandoned_count ~= abandoned_before and worker.is_abandoned then
                return
            end
        end
    end
end

-- Calls the handlers from position `from` to `last`, each as a callback of its own.
local function call_remaining_handlers(subscriptions: { Subscription }, from: number, last: number, ...: unknown)
    for position = from, last do
        local subscription = subscriptions[position]
        local handler = subscription.handler
        if handler then
            callbacks.call(subscription.owner, handler, ...)
        end
    end
end

local function log(name: unknown, ...: unknown)
    local values = table.pack(...)
    local texts: { string } = {}
    for index = 1, values.n do
        texts[index] = display.show(values[index], 1)
    end
    host.log_event(`{name}({table.concat(texts, ", ")})`)
end

function events_api.emit(name: string, ...: unknown)
    if is_watched then
        if state.owner.is_ghost then
            return
        elseif is_logging then
            log(name, ...)
        end
    end

    local channel: Channel? = rawget(channels, name)
    if not channel then
        expect(name, "string", "events.emit", 1)
        return
    end
    local depth = state.depth + 1
    if depth > MAX_DEPTH then
        host.fail(
            `the event "{name}" is emitted from its own handlers past the limit of {MAX_DEPTH} deep`,
            "give the handler a case that ends"
        )
    end

    local count = select("#", ...)
    local first: unknown, second: unknown = ...
    if count > 2 then
        first = { ... }
    end
    -- A handler that subscribes during this emit does not hear it.
    local subscriptions = channel.subscriptions
    local last = #subscriptions

    local worker = workers[depth] or callbacks.new_worker(depth)
    local outer_owner = state.owner
    local outer_position = running_position
    state.depth = depth
    local finished, problem =
        start_thread(worker.thread, call_handlers, worker, subscriptions, last, count, first, second)
    local stopped_at = running_position
    running_position = outer_position
    state.owner = outer_owner
    state.depth = depth - 1
    if finished then
        return
    end

    -- A handler is waiting, or has failed.
    worker.is_abandoned = true
    abandoned_count += 1
    callbacks.new_worker(depth)
    if finished == false then
        error(problem, 0)
    end
    call_remaining_handlers(subscriptions, stopped_at + 1, last, ...)
end

return events
