--!strict
--!native
-- The API's `events` module.
--
-- An emit runs all of its handlers on one reusable thread, a *worker* from `callbacks.luau`, which is much cheaper than
-- starting a thread for each. If a handler waits, it keeps that thread, and the emit calls the rest one by one.
local api = require("./api")
local arguments = require("./arguments")
local callbacks = require("./callbacks")
local natives = require("./natives")
local owners = require("./owners")
local tasks = require("./tasks")

type Function = natives.Function

export type Subscription = owners.Resource & {
    name: string,
    -- False once it is cancelled.
    handler: Function | false,
}

-- The subscriptions to one event, oldest first. Cancelled ones stay in the list until they are more than half of it.
-- The list is then replaced, and not changed in place, because an emit in progress may be looping through it.
type Channel = { subscriptions: { Subscription }, cancelled: number }

local host = natives.host
local state = owners.state
local register = owners.register
local release = owners.release
local workers = callbacks.workers
local start_emit = host.start_emit
local note_unheard_event = host.note_unheard_event
local expect = arguments.expect

-- This is a little below the limit on all callbacks. An endless chain of emits therefore hits this limit first, and
-- gets a message that names the event.
local MAX_DEPTH = host.nesting_limit() - 4

-- By the event's name.
local channels: { [string]: Channel } = {}

local events = {}

-- Counts the subscriptions, for tests of leaks. It includes cancelled ones that are still listed, which can leak too.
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

-- Starts a subscription that a live edit has added.
function events.adopt(subscription: Subscription)
    if register(subscription) then
        add_to_channel(subscription)
    end
end

local function unsubscribe(subscription: Subscription)
    subscription.handler = false
    local channel = channels[subscription.name]
    channel.cancelled += 1
    local is_mostly_cancelled = channel.cancelled * 2 > #channel.subscriptions
    if not is_mostly_cancelled then
        return
    end

    -- Replace the channel with one that has only the active subscriptions.
    channels[subscription.name] = nil
    for _, other in channel.subscriptions do
        if other.handler then
            add_to_channel(other)
        end
    end
end

local subscription_methods = api.methods("Subscription")
local SUBSCRIPTION_CLASS = api.class("Subscription", subscription_methods)

local function subscribe_for(owner: owners.Owner, name: string, handler: Function): Subscription
    local subscription: Subscription = {
        owner = owner,
        -- `register` sets this.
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

-- Subscribes a handler on behalf of the running script. `where` is the API function's name, for messages.
local function subscribe(where: string, name: string, handler: Function): Subscription
    expect(name, "string", where, 1)
    expect(handler, "function", where, 2)
    return subscribe_for(state.owner, name, handler)
end

function subscription_methods.cancel(subscription: Subscription)
    arguments.expect_self(subscription, "Subscription", "cancel")
    release(subscription)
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
    -- A timeout of `math.huge` means no timeout.
    local seconds = if timeout and timeout ~= math.huge then arguments.expect_seconds(timeout, "events.wait") else nil
    waiter.subscription = subscribe("events.wait", name, function(...: unknown)
        tasks.wake(waiter, ...)
    end)
    return tasks.suspend(waiter, seconds)
end

-- Has a thread in `events.wait` wait for another event, after a live edit.
function events.redirect(waiter: tasks.Waiter, name: string)
    local old = waiter.subscription :: Subscription?
    if not old then
        return
    end
    local handler = old.handler :: Function
    release(old)
    waiter.subscription = subscribe_for(old.owner, name, handler)
end

-- The next two variables are used for every handler, so they are locals, which are faster than fields of the worker.

-- The position of the handler that is running in the innermost emit.
local running_position = 0
-- How many workers have been abandoned so far. While it is unchanged, there is no need to read `worker.is_abandoned`.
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

-- Calls the handlers up to position `last`. This is the function that runs on the worker's thread.
--
-- If a handler waits, `emit` marks the worker as abandoned, and calls the remaining handlers itself. So when the
-- waiting handler finally returns here, the loop must stop, or those handlers would be called twice.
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

function events_api.emit(name: string, ...: unknown)
    local channel: Channel? = rawget(channels, name)
    if not channel then
        -- A name that has a channel is known to be a string, so only this path needs the check.
        if type(name) ~= "string" then
            expect(name, "string", "events.emit", 1)
        end
        note_unheard_event(name, ...)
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
    -- The length is read now, so a handler that subscribes during this emit is not called by it.
    local subscriptions = channel.subscriptions
    local last = #subscriptions

    local worker = workers[depth] or callbacks.new_worker(depth)
    local outer_owner = state.owner
    local outer_position = running_position
    state.depth = depth
    -- This runs `call_handlers` on the worker's thread, with the remaining arguments. The name is for the log.
    local finished, problem =
        start_emit(worker.thread, call_handlers, worker, subscriptions, last, count, first, second, name)
    local stopped_at = running_position
    running_position = outer_position
    state.owner = outer_owner
    state.depth = depth - 1
    if finished then
        return
    end

    -- A handler is waiting (`finished` is nil) or has failed (it is false). Either way the thread cannot be reused.
    worker.is_abandoned = true
    abandoned_count += 1
    callbacks.new_worker(depth)
    if finished == false then
        -- Level 0 raises the error again unchanged, with no position added.
        error(problem, 0)
    end
    call_remaining_handlers(subscriptions, stopped_at + 1, last, ...)
end

return events
