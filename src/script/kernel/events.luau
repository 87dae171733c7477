--!strict
--!native
-- The `events` module.
local host: any, api: any, kernel: any = ...

type Subscription = { owner: any, index: number, release: any, handler: any, name: string }
-- Cancelled subscriptions stay in `list`, with no handler, until they are half of it. Then a new list is made, so
-- that an emit in progress can go on through the old one.
type Channel = { list: { Subscription }, cancelled: number }

local state, workers, hold, drop, expect = kernel.state, kernel.workers, kernel.hold, kernel.drop, kernel.expect
local start = host.start
-- Short of the limit on all callbacks, so that the message can name the event.
local NESTING: number = host.nesting_limit() - 4

local channels: { [string]: Channel } = {}
-- Why emits are being looked at: the overlay's log, or a file that is running again for a patch.
local watchers: { [string]: boolean } = {}
local is_watched = false

local events = {}
api.events, api.Subscription = events, {}
local Subscription = kernel.class("Subscription", api.Subscription)

local function add(subscription: Subscription)
    local channel = channels[subscription.name] or { list = {}, cancelled = 0 }
    channels[subscription.name] = channel
    table.insert(channel.list, subscription)
end

local function renew(name: string)
    local list = channels[name].list
    channels[name] = nil
    for _, subscription in list do
        if subscription.handler then
            add(subscription)
        end
    end
end

local function unsubscribe(subscription: Subscription)
    subscription.handler = false
    local channel = channels[subscription.name]
    channel.cancelled += 1
    if channel.cancelled * 2 > #channel.list then
        renew(subscription.name)
    end
end

local function subscribe(where: string, name: string, handler: any): Subscription
    expect(name, "string", where, 1)
    expect(handler, "function", where, 2)
    local subscription: any = { owner = false, index = 0, release = unsubscribe, handler = handler, name = name }
    if hold(subscription) then
        add(subscription)
    end
    return setmetatable(subscription, Subscription) :: any
end

function events.on(name: string, handler: any): Subscription
    return subscribe("events.on", name, handler)
end

function events.once(name: string, handler: any): Subscription
    expect(handler, "function", "events.once", 2)
    local subscription: Subscription
    subscription = subscribe("events.once", name, function(...: any)
        drop(subscription)
        handler(...)
    end)
    return subscription
end

function events.wait(name: string, timeout: number?): ...any
    local waiter = kernel.new_waiter("events.wait")
    local seconds = if timeout and timeout ~= math.huge then kernel.seconds_of(timeout, "events.wait") else nil
    waiter.subscription = subscribe("events.wait", name, function(...: any)
        kernel.wake(waiter, ...)
    end)
    return kernel.suspend(waiter, seconds)
end

-- Upvalues cost less than fields, and these are touched for every handler: the position of the one that is running in
-- the innermost emit, and how many have ever waited.
local reached, waits = 0, 0

-- Passing `...` on costs more than a small handler does, so two arguments come as `a` and `b`, and more in a list `a`.
local function hand_over(handler: (...any) -> (), count: number, a: any, b: any)
    if count == 2 then
        handler(a, b)
    elseif count == 1 then
        handler(a)
    elseif count == 0 then
        handler()
    else
        handler(table.unpack(a, 1, count))
    end
end

-- One thread serves all the handlers of an emit, until one of them waits and keeps it.
local function deliver(worker: any, list: { Subscription }, last: number, count: number, a: any, b: any)
    local earlier_waits = waits
    for position = 1, last do
        local subscription = list[position]
        local handler: ((...any) -> ())? = subscription.handler
        if handler then
            reached, state.owner = position, subscription.owner
            hand_over(handler, count, a, b)
            if waits ~= earlier_waits and worker.retired then
                return
            end
        end
    end
end

function events.emit(name: string, ...: any)
    if is_watched then
        if state.owner.is_ghost then
            return
        elseif watchers.log then
            kernel.log_event(name, ...)
        end
    end
    local channel: Channel? = rawget(channels, name)
    if not channel then
        expect(name, "string", "events.emit", 1)
        return
    end
    local outer, list = state.owner, channel.list
    local count, a: any, b = select("#", ...), ...
    if count > 2 then
        a = { ... }
    end
    local depth, last, outer_reached = state.depth + 1, #list, reached
    if depth > NESTING then
        host.fail(
            `the event "{name}" is emitted from its own handlers past the limit of {NESTING} deep`,
            "give the handler a case that ends"
        )
    end
    local worker = workers[depth] or kernel.worker_at(depth)
    state.depth = depth
    local finished, problem = start(worker.thread, deliver, worker, list, last, count, a, b)
    local stopped_at = reached
    state.owner, state.depth, reached = outer, depth - 1, outer_reached
    if finished then
        return
    end
    worker.retired = true
    waits += 1
    kernel.hire(depth)
    if finished == false then
        error(problem, 0)
    end
    for position = stopped_at + 1, last do
        local subscription = list[position]
        if subscription.handler then
            kernel.call(subscription.owner, subscription.handler, ...)
        end
    end
end

function api.Subscription.cancel(subscription: Subscription)
    kernel.expect_self(subscription, "Subscription", "cancel")
    if not state.owner.is_ghost then
        drop(subscription)
    end
end

function kernel.watch_events(watcher: string, on: boolean)
    watchers[watcher] = on
    is_watched = watchers.log or watchers.ghost
end

-- Counts every entry, so that a leak of cancelled ones would show too.
function kernel.count_handlers(): number
    local count = 0
    for _, channel in channels do
        count += #channel.list
    end
    return count
end
