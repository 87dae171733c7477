--!strict
-- The standard library as games see it: without access to the wall clock, and with no way past the limits.
local api = require("./api")
local arguments = require("./arguments")
local natives = require("./natives")
local owners = require("./owners")

type Function = natives.Function
type Members = api.Members
type Table = natives.Table

local host = natives.host
local state = owners.state
local globals = api.globals

-- Luau's own globals.
local standard: Members = _G

-- Returns a function of a standard library with a loose type, so that the type checker accepts any arguments for it.
local function standard_function(library: unknown, name: string): Function
    return (library :: Members)[name] :: Function
end

-- Gives games a copy of a standard library. Returns the copy, for the caller to replace functions in.
local function copy_library(name: string): Members
    local copy = table.clone(standard[name] :: Members)
    globals[name] = copy
    return copy
end

-- What games get unchanged

-- stylua: ignore
local UNCHANGED = {
    "_VERSION", "assert", "error", "getmetatable", "ipairs", "newproxy", "next", "pairs", "rawequal", "rawget",
    "rawlen", "rawset", "select", "setmetatable", "tonumber", "tostring", "type", "typeof", "unpack",
    "bit32", "buffer", "string", "utf8", "vector",
}
for _, name in UNCHANGED do
    globals[name] = standard[name]
end

-- Returns a table's contents as text. A table in it that has a `__tostring` is shown by that, unless that fails.
local function table_text(value: unknown): string
    local texts: { [Table]: string } = {}
    for _, inner in host.tables_with_tostring(value) do
        local succeeded, text = host.guarded(tostring :: (unknown) -> string, inner)
        if succeeded then
            texts[inner] = text
        else
            host.note_caught_error(text)
        end
    end
    return host.table_text(value, texts)
end

function globals.print(...: unknown)
    local values = table.pack(...)
    local texts: { string } = {}
    for index = 1, values.n do
        local value = values[index]
        local has_contents = type(value) == "table" and not host.has_tostring(value)
        texts[index] = if has_contents then table_text(value) else tostring(value)
    end
    natives.wrapped.print(table.concat(texts, "\t"))
end

-- Catching errors

local standard_pcall = standard_function(standard, "pcall")
local standard_xpcall = standard_function(standard, "xpcall")
local standard_resume = standard_function(coroutine, "resume")

-- Returns the results of a `pcall` or the like unchanged. `catcher` is the owner of the code that made the call.
local function after_catching(catcher: owners.Owner, succeeded: unknown, ...: unknown): ...unknown
    if not succeeded then
        -- The error may have come from another script's callback, which left its own owner in `state`.
        state.owner = catcher
        -- A script must not survive running out of memory by catching the error. Rust checks for that.
        host.note_caught_error((...))
    end
    return succeeded, ...
end

function globals.pcall(...: unknown): ...unknown
    return after_catching(state.owner, standard_pcall(...))
end

function globals.xpcall(body: unknown, handler: Function, ...: unknown): ...unknown
    arguments.expect(handler, "function", "xpcall", 2)
    local function handle(problem: unknown): ...unknown
        host.note_caught_error(problem)
        return handler(problem)
    end
    return after_catching(state.owner, standard_xpcall(body, handle, ...))
end

local coroutine_library = copy_library("coroutine")

function coroutine_library.resume(thread: unknown, ...: unknown): ...unknown
    return after_catching(state.owner, standard_resume(thread, ...))
end

-- Functions that loop in C, where the watchdog cannot stop them

local MAX_MOVED_ITEMS = 2 ^ 25
-- A search for a string of up to this many bytes is always quick enough.
local SHORT_SEARCH = 256
-- The work of a search is estimated as the product of the two strings' lengths.
local MAX_SEARCH_WORK = 2 ^ 34
-- The work of a sort is estimated as this much for each item, plus the length of each string.
local SORT_WORK_PER_ITEM = 64
local MAX_SORT_WORK = 2 ^ 26

local table_library = copy_library("table")
local standard_move = standard_function(table, "move")
local standard_sort = standard_function(table, "sort")

function table_library.move(from: unknown, first: unknown, last: unknown, ...: unknown): ...unknown
    if type(first) == "number" and type(last) == "number" and last - first > MAX_MOVED_ITEMS then
        host.fail("table.move: this range is past the limit of 33,554,432 items")
    end
    return standard_move(from, first, last, ...)
end

-- A plain search takes a time that grows with the product of the two lengths.
local function is_search_too_long(text: unknown, wanted: unknown): boolean
    if type(text) == "string" and type(wanted) == "string" then
        return #wanted > SHORT_SEARCH and #text * #wanted > MAX_SEARCH_WORK
    end
    return false
end

-- `is_search_too_long` is added to `find` and `split` in Luau's own `string` table. Each script file's `string`, and
-- the methods of strings (as in `text:find()`), are later copied from that table, so both get the limit too.
local string_library = standard.string :: Members
for _, name in { "find", "split" } do
    local search = standard_function(string_library, name)
    string_library[name] = function(text: unknown, wanted: unknown, ...: unknown): ...unknown
        if is_search_too_long(text, wanted) then
            host.fail(`string.{name}: the lengths of the two strings, multiplied, are past the limit of 2^34`)
        end
        return search(text, wanted, ...)
    end
end

local function may_sort_for_long(value: unknown): boolean
    if type(value) ~= "table" then
        return false
    end
    local list = value :: Table
    local work = rawlen(list) * SORT_WORK_PER_ITEM
    if type(rawget(list, 1)) == "string" then
        for index = 1, rawlen(list) do
            local item = rawget(list, index)
            if type(item) == "string" then
                work += #item
            end
        end
    end
    return work > MAX_SORT_WORK
end

local function is_less(one: any, other: any): boolean
    return one < other
end

function table_library.sort(list: unknown, comes_first: unknown)
    if comes_first == nil and may_sort_for_long(list) then
        -- The order is the same, but the watchdog can stop the sort at each call of a Lua function.
        standard_sort(list, is_less)
    else
        standard_sort(list, comes_first)
    end
end

-- Randomness and time, which are the game's own so that a run replays

local math_library = copy_library("math")
math_library.random = host.math_random
math_library.randomseed = host.math_randomseed

-- The game's calendar starts at the year 2000, in UTC. This is that moment as a Unix time.
local CALENDAR_START = 946684800
local game_time = natives.wrapped["time.now"]
local standard_time = standard_function(os, "time")
local standard_date = standard_function(os, "date")

local function os_time(date: unknown): ...unknown
    if date then
        return standard_time(date)
    end
    return CALENDAR_START + game_time() // 1
end

local function os_date(format: string?, when: unknown): ...unknown
    -- A leading "!" asks for UTC.
    local plain_format = string.gsub(format or "%c", "^!", "")
    return standard_date(`!{plain_format}`, when or os_time(nil))
end

globals.os = { clock = game_time, time = os_time, difftime = os.difftime, date = os_date }

-- The heap's real size differs between systems, so a game that read it would not replay the same way everywhere.
-- Nor may a game force a collection: many do so in each frame, which would be slow with a large heap.
function globals.collectgarbage(): number
    return 0
end
globals.gcinfo = globals.collectgarbage

-- Looking at the call stack, where the kernel's functions are not for games to reach

local debug_library = copy_library("debug")
debug_library.pause = natives.wrapped["debug.pause"]
local standard_info = standard_function(debug, "info")

function debug_library.info(...: unknown): ...unknown
    -- The arguments are an optional thread, a level or a function, and the options.
    local given = table.pack(...)
    local has_thread = type(given[1]) == "thread"
    local level_position = if has_thread then 2 else 1
    local level = tonumber(given[level_position] :: string)
    local is_own_stack = not has_thread or given[1] == coroutine.running()
    if level and level >= 1 and is_own_stack then
        -- Skip this wrapper, which is itself a level of the stack.
        given[level_position] = level + 1
    end

    local results = table.pack(standard_info(table.unpack(given, 1, given.n)))
    -- Hide any function found on the stack that is not the game's own.
    local has_asked_by_level = level ~= nil
    for index = 1, results.n do
        if has_asked_by_level and type(results[index]) == "function" and not host.is_game_function(results[index]) then
            results[index] = nil
        end
    end
    return table.unpack(results, 1, results.n)
end

for _, name in { "getfenv", "setfenv" } do
    local standard_version = standard_function(standard, name)
    globals[name] = function(function_or_level: unknown, new_globals: unknown): ...unknown
        local target = function_or_level
        if type(function_or_level) ~= "function" then
            -- Level 0 would mean the thread's own globals, so it counts as 1. The `+ 1` skips this wrapper.
            local level = math.max((function_or_level or 1) :: number, 1)
            target = debug.info(level + 1, "f")
        end
        if not host.is_game_function(target) then
            host.fail(`{name}: only a script's own functions have globals to get or set`)
        end
        return standard_version(target, new_globals)
    end
end

-- Looks an unknown method of a string up in the calling file's own copy of `string`. So after a file has defined
-- `string.trim`, it can call `text:trim()`.
local function find_added_string_method(_: unknown, name: unknown): unknown
    -- Level 2 is the code that indexed the string, and "f" asks for its function.
    local caller = debug.info(2, "f")
    if not host.is_game_function(caller) then
        return nil
    end
    local own_library = rawget(host.globals_of(caller), "string")
    return if type(own_library) == "table" then rawget(own_library :: Table, name) else nil
end

local sandbox = {}

-- Freezes all that games share. Call it once every module has added its part of the API.
function sandbox.seal()
    for name, value in globals do
        if type(value) ~= "table" then
            continue
        end
        local members = value :: Members
        local is_api_module = standard[name] == nil
        if is_api_module then
            api.refuse_unknown_members(name, members)
        end
        if not table.isfrozen(members) then
            table.freeze(members)
        end
    end
    table.freeze(globals)

    -- All strings share one metatable, whose `__index` gives them methods such as `text:upper()`.
    local string_methods = setmetatable(table.clone(string_library), { __index = find_added_string_method })
    local get_metatable = standard_function(standard, "getmetatable")
    local string_metatable = get_metatable("") :: Members
    string_metatable.__index = table.freeze(string_methods)
    table.freeze(string_metatable)
end

local function sorted_names(members: Members): { string }
    local names: { string } = {}
    for name in members do
        table.insert(names, name)
    end
    table.sort(names)
    return names
end

-- Returns the members of each standard library that games have, for `coracle check`.
function sandbox.standard_library(): { [string]: { string } }
    local libraries: { [string]: { string } } = {}
    for name, value in globals do
        if standard[name] ~= nil and type(value) == "table" then
            libraries[name] = sorted_names(value :: Members)
        end
    end
    return libraries
end

-- Returns the name of every function of the API, for the test that compares the reference with the VM.
function sandbox.api_names(): { string }
    local names: { string } = {}
    local function add_members(holder: string, members: Members)
        for member in members do
            table.insert(names, `{holder}.{member}`)
        end
    end

    for name, value in globals do
        -- `print` has a standard name, but the API replaces it and the reference lists it.
        -- `collectgarbage` is standard Lua, though Luau lacks it.
        local is_api = (standard[name] == nil and name ~= "collectgarbage") or name == "print"
        if is_api and type(value) == "function" then
            table.insert(names, name)
        elseif is_api then
            add_members(name, value :: Members)
        end
    end
    table.insert(names, "debug.pause")
    for kind, methods in api.handles do
        add_members(kind, methods)
    end
    return names
end

return sandbox
