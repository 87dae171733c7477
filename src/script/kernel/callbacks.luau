--!strict
--!native
-- The functions through which the kernel calls game code. Each takes an *owner*, which is the script on whose behalf
-- the code runs (see `owners.luau`). It sets `state.owner` for the length of the call, and passes any error on.
--
-- A callback that may wait needs a thread, but most callbacks never do wait. So they run on a reusable thread, called a
-- *worker*. Callbacks can trigger other callbacks, and each depth of that nesting has its own worker. If a callback
-- waits or fails, it keeps the thread, and a new worker is made for that depth.
local natives = require("./natives")
local owners = require("./owners")

type Owner = owners.Owner

export type Worker = {
    thread: thread,
    -- True once an event handler has waited or failed on this thread. `events.emit` has then moved on to other threads.
    is_abandoned: boolean,
}

local host = natives.host
local state = owners.state
-- These two return true if the thread has finished, nil if it is waiting, and false and the error if it has failed.
local start_thread = host.start
local resume_thread = host.resume
-- A `pcall` in which nothing can yield.
local guarded = host.guarded

local MAX_DEPTH = host.nesting_limit()

local callbacks = {}

-- The current worker of each depth.
local workers: { Worker } = {}
callbacks.workers = workers

-- Makes the worker for a depth, in place of any that was there.
local function new_worker(depth: number): Worker
    if depth > MAX_DEPTH then
        host.fail(
            `callbacks start one another past the limit of {MAX_DEPTH} deep`,
            "look for a script that spawns itself"
        )
    end
    local worker: Worker = { thread = host.new_thread(), is_abandoned = false }
    workers[depth] = worker
    return worker
end
callbacks.new_worker = new_worker

-- Runs a callback up to its first wait.
function callbacks.call<A...>(owner: Owner, callback: (A...) -> ...unknown, ...: A...)
    local outer_owner = state.owner
    local depth = state.depth + 1
    local worker = workers[depth] or new_worker(depth)

    state.owner = owner
    state.depth = depth
    local finished, problem = start_thread(worker.thread, callback, ...)
    state.owner = outer_owner
    state.depth = depth - 1

    if not finished then
        -- The thread is waiting or dead, so it cannot be reused.
        new_worker(depth)
        if finished == false then
            -- Level 0 raises the error again unchanged, with no position added.
            error(problem, 0)
        end
    end
end

-- Continues a waiting thread up to its next wait. Returns true if it has finished.
function callbacks.resume(owner: Owner, thread: thread, ...: unknown): boolean?
    local outer_owner = state.owner
    local depth = state.depth + 1
    if not workers[depth] then
        -- A resumed thread needs no worker. This call is for its check of the limit on depth.
        new_worker(depth)
    end

    state.owner = owner
    state.depth = depth
    local finished, problem = resume_thread(thread, ...)
    state.owner = outer_owner
    state.depth = depth - 1

    if finished == false then
        error(problem, 0)
    end
    return finished
end

-- Runs a callback that may not wait. Returns true and its first result, or false and its error. If the callback
-- tries to wait, the error message calls it `label`.
local function try_without_yield<A...>(
    owner: Owner,
    label: string,
    callback: (A...) -> ...unknown,
    ...: A...
): (boolean, unknown)
    local outer_owner = state.owner
    local outer_label = state.cannot_yield

    state.owner = owner
    state.cannot_yield = label
    local succeeded, result = guarded(callback, ...)
    state.owner = outer_owner
    state.cannot_yield = outer_label
    return succeeded, result
end
callbacks.try_without_yield = try_without_yield

-- Does what `try_without_yield` does, but returns only the result, and raises the error.
local function call_without_yield<A...>(owner: Owner, label: string, callback: (A...) -> ...unknown, ...: A...): unknown
    local succeeded, result = try_without_yield(owner, label, callback, ...)
    if not succeeded then
        error(result, 0)
    end
    return result
end
callbacks.call_without_yield = call_without_yield

local runtime_owner = state.owner

-- True during a call from Rust. If the call is stopped at the limit of time or memory, `leave` never resets it.
local is_entered = false

-- Finishes a call from Rust. Its arguments are the results of `guarded`: true and any values, or false and an error.
local function leave(succeeded: boolean, ...: unknown): (boolean, ...unknown)
    is_entered = false
    if succeeded then
        return true, ...
    end
    return false, host.error_text((...))
end

-- Calls an entry point for Rust. Returns true and its results, or false and the text of its error.
function callbacks.enter(entry_point: natives.Function, ...: unknown): (boolean, ...unknown)
    -- If the last call was stopped, it may have left workers in the middle of a callback, and `state` not restored.
    if is_entered then
        table.clear(workers)
    end
    is_entered = true
    state.owner = runtime_owner
    state.depth = 0
    state.cannot_yield = ""

    return leave(guarded(entry_point, ...))
end

return callbacks
