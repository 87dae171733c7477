--!strict
--!native
-- Who is running, what each script holds, and the ways to call game code.
local host: any, _api: any, kernel: any = ...

-- A subscription, a timer or a waiting task. It ends with its owner.
type Holding = { owner: Owner?, index: number, release: (any) -> () }
-- A use of a script, a module's top level, or a test.
type Owner = { alive: boolean, name: string, held: { Holding }? }
-- A thread for the callbacks at one depth. It is replaced when one of them waits.
type Worker = { thread: thread, retired: boolean }

local start, resume, guarded, new_thread = host.start, host.resume, host.guarded, host.new_thread
local NESTING: number = host.nesting_limit()

local function new_owner(name: string): Owner
    return { alive = true, name = name, held = nil }
end

local state = {
    owner = new_owner("the runtime"),
    -- How many callbacks are inside one another.
    depth = 0,
    -- The callback in progress that may not wait, if any.
    hurried = "",
    profiling = false,
    now = 0,
}
local runtime = state.owner

local workers: { Worker } = {}
local function hire(depth: number)
    workers[depth] = { thread = new_thread(), retired = false }
end

local function worker_at(depth: number): Worker
    if depth > NESTING then
        host.fail(
            `callbacks start one another past the limit of {NESTING} deep`,
            "look for a script that spawns itself"
        )
    end
    hire(depth)
    return workers[depth]
end

-- Runs `fn` for `owner`, up to its first wait. An error goes on to the caller.
local function call(owner: Owner, fn: any, ...: any)
    local outer, depth = state.owner, state.depth + 1
    local worker = workers[depth] or worker_at(depth)
    local began = depth == 1 and state.profiling and host.clock()
    state.owner, state.depth = owner, depth
    local finished, problem = start(worker.thread, fn, ...)
    state.owner, state.depth = outer, depth - 1
    if began then
        host.note_time(owner.name, began)
    end
    if not finished then
        hire(depth)
        if finished == false then
            error(problem, 0)
        end
    end
end

-- Continues a waiting thread. Returns true if it has finished.
local function continue_thread(owner: Owner, thread: thread, ...: any): boolean?
    local outer, depth = state.owner, state.depth + 1
    if not workers[depth] then
        worker_at(depth)
    end
    local began = depth == 1 and state.profiling and host.clock()
    state.owner, state.depth = owner, depth
    local finished, problem = resume(thread, ...)
    state.owner, state.depth = outer, depth - 1
    if began then
        host.note_time(owner.name, began)
    end
    if finished == false then
        error(problem, 0)
    end
    return finished
end

local function restore(owner: Owner, hurried: string, succeeded: boolean, ...: any): ...any
    state.owner, state.hurried = owner, hurried
    if not succeeded then
        error((...), 0)
    end
    return ...
end

-- Runs a callback that may not wait, and returns its results.
local function call_now(owner: Owner, what: string, fn: any, ...: any): ...any
    local outer, hurried = state.owner, state.hurried
    state.owner, state.hurried = owner, what
    return restore(outer, hurried, guarded(fn, ...))
end

-- A top level that runs again for a patch starts nothing, but the patch must still find the functions that it made.
function kernel.note_refused(value: any)
    local refused = (state.owner :: any).refused
    if refused then
        table.insert(refused, value)
    end
end

-- Gives a holding to the running script. Returns false if that has ended.
local function hold(holding: Holding): boolean
    local owner = state.owner
    if not owner.alive then
        kernel.note_refused(holding)
        return false
    end
    local held = owner.held or {}
    owner.held = held
    table.insert(held, holding)
    holding.owner, holding.index = owner, #held
    return true
end

-- Ends a holding, if it has not ended.
local function drop(holding: Holding)
    local index = holding.index
    if index == 0 then
        return
    end
    local held = (holding.owner :: Owner).held :: { Holding }
    local last = table.remove(held) :: Holding
    if last ~= holding then
        held[index], last.index = last, index
    end
    holding.index = 0
    holding.release(holding)
end

local function drop_all(owner: Owner)
    local held = owner.held
    while held and #held > 0 do
        drop(held[#held])
    end
end

function kernel.expect(value: any, kind: string, where: string, position: number)
    if typeof(value) ~= kind then
        host.fail(`{where}: argument {position} should be a {kind}, but it is {host.describe(value)}`)
    end
end

-- A metatable for handles that have the methods of `api[name]`, and complain of any other name.
function kernel.class(name: string, methods: any): any
    local function unknown(_: any, key: any)
        host.unknown_member(name, key)
    end
    return { __index = setmetatable(methods, { __index = unknown }), __metatable = name }
end

function kernel.expect_self(value: any, class: string, method: string)
    if getmetatable(value) ~= class then
        host.fail(
            `\`{method}\` needs its {class}`,
            `call it with a colon, as in \`{string.lower(class)}:{method}(...)\``
        )
    end
end

local interrupted = false

local function report(succeeded: boolean, ...: any): (boolean, ...any)
    interrupted = false
    if succeeded then
        return true, ...
    end
    return false, host.error_text((...))
end

-- Every call from Rust starts here. A script that was stopped may have left the state half changed.
function kernel.enter(fn: any, ...: any): (boolean, ...any)
    if interrupted then
        table.clear(workers)
    end
    interrupted, state.owner, state.depth, state.hurried = true, runtime, 0, ""
    return report(guarded(fn, ...))
end

kernel.state, kernel.new_owner = state, new_owner
kernel.workers, kernel.worker_at, kernel.hire = workers, worker_at, hire
kernel.call, kernel.call_now, kernel.continue_thread = call, call_now, continue_thread
kernel.hold, kernel.drop, kernel.drop_all = hold, drop, drop_all
