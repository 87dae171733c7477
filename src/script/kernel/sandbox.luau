--!strict
-- The globals that games see: the API, and the standard library without its doors to the clock or past the limits.
local host: any, api: any, kernel: any = ...

local standard: any = _G
local state = kernel.state
local KEPT = {
    "_VERSION assert error getmetatable ipairs newproxy next pairs rawequal rawget rawlen rawset select setmetatable",
    "tonumber tostring type typeof unpack bit32 buffer debug string utf8 vector",
}
for name in string.gmatch(table.concat(KEPT, " "), "%S+") do
    api[name] = standard[name]
end

local write_line = api.print
function api.print(...: any)
    local texts = table.pack(...)
    for index = 1, texts.n do
        texts[index] = tostring(texts[index])
    end
    write_line(table.concat(texts, "\t", 1, texts.n))
end

-- Running out of memory stops a script for good, so each way to catch an error lets the host see it first.
-- The error may also have come from another script's handler, and the script that catches it is running again.
local function caught(owner: any, succeeded: boolean, ...: any): (boolean, ...any)
    if not succeeded then
        state.owner = owner
        host.note_caught_error((...))
    end
    return succeeded, ...
end

function api.pcall(...: any): (boolean, ...any)
    return caught(state.owner, standard.pcall(...))
end

function api.xpcall(fn: any, handler: any, ...: any): (boolean, ...any)
    kernel.expect(handler, "function", "xpcall", 2)
    local function handle(problem: any): any
        host.note_caught_error(problem)
        return handler(problem)
    end
    return caught(state.owner, xpcall(fn, handle, ...))
end

api.coroutine = table.clone(coroutine)
function api.coroutine.resume(thread: thread, ...: any): (boolean, ...any)
    return caught(state.owner, coroutine.resume(thread, ...))
end

-- This loops in C, where the watchdog cannot stop it.
api.table = table.clone(table)
function api.table.move(from: any, first: number, last: number, ...: any): any
    if type(first) == "number" and type(last) == "number" and last - first > 2 ^ 25 then
        host.fail("table.move: this range is past the limit of 33,554,432 items")
    end
    return standard.table.move(from, first, last, ...)
end

-- So does a plain search, for a time that grows with the product of the two lengths.
for _, name in { "find", "split" } do
    local search = standard.string[name]
    standard.string[name] = function(text: any, wanted: any, ...: any): ...any
        if type(wanted) == "string" and #wanted > 256 and type(text) == "string" and #text * #wanted > 2 ^ 34 then
            host.fail(`string.{name}: the lengths of the two strings, multiplied, are past the limit of 2^34`)
        end
        return search(text, wanted, ...)
    end
end

-- And a sort, unless it calls a function to compare.
local function is_less(one: any, other: any): boolean
    return one < other
end

local function may_sort_for_long(list: any): boolean
    if type(list) ~= "table" then
        return false
    end
    local work = rawlen(list) * 64
    for index = 1, if type(rawget(list, 1)) == "string" then rawlen(list) else 0 do
        local item = rawget(list, index)
        work += if type(item) == "string" then #item else 0
    end
    return work > 2 ^ 26
end

function api.table.sort(list: any, comes_first: any)
    if comes_first == nil then
        standard.table.sort(list, if may_sort_for_long(list) then is_less else nil)
    else
        standard.table.sort(list, comes_first)
    end
end

api.math = table.clone(math)
api.math.random, api.math.randomseed = host.math_random, host.math_randomseed

-- The clock is the game's, so that a run replays. Its calendar starts at the year 2000, in UTC.
local function game_time(date: any): number?
    return if date then os.time(date) else 946684800 + api.time.now() // 1
end
api.os = { clock = api.time.now, time = game_time, difftime = os.difftime }
function api.os.date(format: string?, when: number?): any
    return os.date(`!{(string.gsub(format or "%c", "^!", ""))}`, when or game_time(nil))
end

-- The collector's pace follows the wall clock, so nothing may depend on it.
function api.collectgarbage(): number
    return 0
end
api.gcinfo = api.collectgarbage

-- The kernel's functions are on every stack, and are not for games to call.
api.debug = table.clone(debug)
function api.debug.info(...: any): ...any
    local asked: any = table.pack(...)
    local at = if type(asked[1]) == "thread" then 2 else 1
    local level = tonumber(asked[at])
    if level and level >= 1 and (at == 1 or asked[1] == coroutine.running()) then
        asked[at] = level + 1
    end
    local found: any = table.pack(standard.debug.info(table.unpack(asked, 1, asked.n)))
    for index = 1, found.n do
        if level and type(found[index]) == "function" and not host.is_game_function(found[index]) then
            found[index] = nil
        end
    end
    return table.unpack(found, 1, found.n)
end

for _, name in { "getfenv", "setfenv" } do
    api[name] = function(target: any, globals: any): any
        local fn = if type(target) == "function" then target else debug.info(math.max(target or 1, 1) + 1, "f")
        if not (fn and host.is_game_function(fn)) then
            host.fail(`{name}: only a script's own functions have globals to get or set`)
        end
        return standard[name](fn, globals)
    end
end

-- The method tables of handles are no globals.
kernel.classes = {}
for name, members in table.clone(api) do
    if string.find(name, "^%u%l") then
        kernel.classes[name], api[name] = members, nil
    elseif type(members) == "table" then
        if standard[name] == nil then
            local function unknown(_: any, key: any)
                host.unknown_member(name, key)
            end
            setmetatable(members :: any, table.freeze({ __index = unknown }))
        end
        if not table.isfrozen(members :: any) then
            standard.table.freeze(members)
        end
    end
end
-- What a file adds to its own `string` serves as a method in that file.
local function added_method(_: any, name: any): any
    local caller = debug.info(2, "f")
    local own = caller and host.is_game_function(caller) and rawget(host.globals_of(caller), "string")
    return if type(own) == "table" then rawget(own, name) else nil
end
standard.getmetatable("").__index = standard.table.freeze(setmetatable(table.clone(string), { __index = added_method }))
table.freeze(standard.getmetatable("") :: {})
standard.table.freeze(api)

-- The members of each standard table that games have, for `coracle check`.
function kernel.standard_library(): { [string]: { string } }
    local library: any = {}
    for name, members in api do
        if standard[name] ~= nil and type(members) == "table" then
            library[name] = {}
            for member in members do
                table.insert(library[name], member)
            end
            table.sort(library[name])
        end
    end
    return library
end

-- Every name that games can reach, for the test that holds the reference to the VM.
function kernel.api_names(): { string }
    local names = {}
    for _, group in { api, kernel.classes } do
        for name, members in group do
            if standard[name] ~= nil and name ~= "print" then
                continue
            elseif type(members) == "function" then
                table.insert(names, name)
                continue
            end
            for member in members do
                table.insert(names, `{name}.{member}`)
            end
        end
    end
    return names
end
