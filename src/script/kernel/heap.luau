--!strict
-- Walks the tables and functions of a running game, to change them for a live edit or to put them back as they were.
local api = require("./api")
local natives = require("./natives")

type Set = { [any]: boolean }
type Visitor = { on_table: ((any) -> ())?, on_function: ((any, boolean) -> ())?, enters_kernel: boolean }

local host = natives.host
local is_game_function = host.is_game_function

local heap = {}

local function each_upvalue(fn: any, visit: (number, any, string) -> ())
    for number = 1, 255 do
        local value, name = host.upvalue(fn, number)
        if not name then
            return
        end
        visit(number, value, name)
    end
end

-- Visits each table and function that can be reached from the roots, once.
local function walk(roots: { any }, visitor: Visitor)
    -- No game can reach or run what is in these.
    local seen: Set, pending = { [api.globals] = true, [host] = true }, {}
    local function reach(value: any)
        local kind = type(value)
        if (kind == "table" or kind == "function" or kind == "thread") and not seen[value] then
            seen[value] = true
            table.insert(pending, value)
        end
    end
    local function reach_upvalue(_: number, value: any)
        reach(value)
    end
    reach(roots)
    while #pending > 0 do
        local value = table.remove(pending)
        if type(value) == "table" then
            if visitor.on_table then
                visitor.on_table(value)
            end
            for key, inner in next, value do
                reach(key)
                reach(inner)
            end
            reach((getmetatable :: any)(value))
        elseif type(value) == "thread" then
            local functions, locals = host.thread_contents(value)
            for _, fn in functions do
                if visitor.on_function and is_game_function(fn) then
                    visitor.on_function(fn, true)
                end
            end
            reach(functions)
            reach(locals)
        elseif visitor.enters_kernel or is_game_function(value) then
            if visitor.on_function then
                visitor.on_function(value, false)
            end
            each_upvalue(value, reach_upvalue)
        end
    end
end

local function put(holder: any, key: any, value: any)
    local was_frozen = host.set_frozen(holder, false)
    rawset(holder, key, value)
    host.set_frozen(holder, was_frozen)
end

-- Puts each value of `replace` wherever its key is held. Returns the labels of the `sought` tables that it met.
function heap.substitute(replace: { [any]: any }, fresh: { any }, sought: { [any]: string }): Set
    local met = {}
    local function on_table(holder: any)
        if sought[holder] then
            met[sought[holder]] = true
        end
        if holder == replace then
            return
        end
        local metatable = getmetatable(holder)
        if metatable and replace[metatable] and not table.isfrozen(holder) then
            setmetatable(holder, replace[metatable])
        end
        -- A key cannot be added during a loop through its table.
        local old_keys: { any }? = nil
        for key, value in next, holder do
            if replace[value] then
                put(holder, key, replace[value])
            end
            if replace[key] then
                old_keys = old_keys or {}
                table.insert(old_keys :: { any }, key)
            end
        end
        if old_keys then
            for _, key in old_keys do
                put(holder, replace[key], rawget(holder, key))
                put(holder, key, nil)
            end
        end
    end
    local function on_function(fn: any)
        each_upvalue(fn, function(number: number, value: any)
            if replace[value] then
                host.set_upvalue(fn, number, replace[value])
            end
        end)
    end
    walk({ natives.kernel_modules, fresh }, { on_table = on_table, on_function = on_function, enters_kernel = true })
    return met
end

-- Notes all that the roots lead to, `except` one table. The result puts it back, but for the fields named in `kept`,
-- and gives the old and the new value of each of those that has changed, and then all that it has taken back.
function heap.snapshot(roots: { any }, kept: Set, except: any): () -> ({ { any } }, { any })
    local tables: { [any]: any }, upvalues: { [any]: { any } } = {}, {}
    local function on_table(holder: any)
        if holder ~= except and not table.isfrozen(holder) then
            -- `table.clone` refuses a table whose metatable is protected, and keeps any other.
            -- selene: allow(manual_table_clone)
            local copy = {}
            for key, value in next, holder do
                copy[key] = value
            end
            tables[holder] = copy
        end
    end
    local function on_function(fn: any)
        upvalues[fn] = {}
        each_upvalue(fn, function(number: number, value: any)
            upvalues[fn][number] = value
        end)
    end
    walk(roots, { on_table = on_table, on_function = on_function, enters_kernel = false })

    return function(): ({ { any } }, { any })
        local written, taken_back = {}, {}
        local function put_back(holder: any, key: any, before: any)
            local now = rawget(holder, key)
            if rawequal(now, before) or table.isfrozen(holder) then
                return
            elseif kept[key] then
                table.insert(written, { before, now })
            else
                rawset(holder, key, before)
                table.insert(taken_back, { key, now })
            end
        end
        for holder, before in tables do
            for key in next, holder :: { [any]: any } do
                if before[key] == nil then
                    put_back(holder, key, nil)
                end
            end
            for key, value in before do
                put_back(holder, key, value)
            end
        end
        for fn, before in upvalues do
            each_upvalue(fn, function(number: number, value: any)
                if not rawequal(value, before[number]) then
                    host.set_upvalue(fn, number, before[number])
                    table.insert(taken_back, { value })
                end
            end)
        end
        return written, taken_back
    end
end

heap.walk, heap.each_upvalue = walk, each_upvalue

return heap
