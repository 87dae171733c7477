--!strict
-- Patches an edited file into the running game. The file runs again, and then each definition keeps its running value
-- or takes the new one, as Rust has decided from the two texts.
local host: any, api: any, kernel: any = ...

type Set = { [any]: boolean }
type Patch = {
    chunk: string,
    version: string,
    kinds: { [string]: string },
    changed: Set,
    aliases: { [string]: string },
    locals: Set,
    lines: { [string]: Set },
}
type Visitor = { on_table: ((any) -> ())?, on_function: ((any, boolean) -> ())?, enters_kernel: boolean }

local is_game_function = host.is_game_function
local collect = (_G :: any).collectgarbage
local info: (any, string) -> ...any = debug.info :: any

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
    local seen: Set, pending = { [api] = true, [host] = true }, {}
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

function kernel.loaded_modules(): ({ string }, { string }, { boolean })
    local chunks, versions, scripts = {}, {}, {}
    for _, module in kernel.modules do
        chunks[module.position], versions[module.position] = module.chunk, module.version
        scripts[module.position] = module.class ~= nil
    end
    return chunks, versions, scripts
end

-- Each as its chunk, line, name and state, with a zero byte between them.
function kernel.live_functions(): Set
    local found = {}
    local function note(fn: any, is_waiting: boolean)
        if is_game_function(fn) then
            local chunk, line, name = info(fn, "sln")
            found[`{chunk}\0{line}\0{name}\0{if is_waiting then "waiting" else "held"}`] = true
        end
    end
    walk({ kernel }, { on_function = note, enters_kernel = true })
    return found
end

-- Runs the file for its definitions. Its owner has ended, so it subscribes to nothing and starts no task.
local function run_again(module: any, patch: Patch): (any, any)
    local globals, ghost = module.globals, kernel.new_owner(module.chunk)
    local running = table.clone(globals)
    ghost.alive, ghost.is_ghost = false, true
    kernel.watch_events("ghost", true)
    local fn = host.load(patch.version, globals)
    local succeeded, value = host.guarded(kernel.call_now, ghost, "a file's top level", fn, module.name)
    kernel.watch_events("ghost", false)
    kernel.close_pools(ghost)
    local fresh = table.clone(globals)
    table.clear(globals)
    for name, kept in running do
        globals[name] = kept
    end
    if not succeeded then
        error(value, 0)
    end
    return kernel.module_value(module, value), fresh
end

-- The file's locals as its old and its new functions see them, each boxed so that nil is a value, and the new functions.
local function gather(module: any, patch: Patch, roots: { any }): (any, any, { any })
    local old, new, functions = {}, {}, {}
    local function note(fn: any, is_waiting: boolean)
        local version, line = info(fn, "sl")
        local lines = patch.lines[version]
        if not is_waiting and lines and lines[line] and host.globals_of(fn) == module.globals then
            local into = if version == patch.version then new else old
            each_upvalue(fn, function(_: number, value: any, name: string)
                if patch.locals[name] and not into[name] then
                    into[name] = { value }
                end
            end)
            if version == patch.version then
                table.insert(functions, fn)
            end
        end
    end
    walk(roots, { on_function = note, enters_kernel = false })
    return old, new, functions
end

-- Returns a function that gives the value to keep for a path, and fills `replace` with what stands for what.
local function merger(patch: Patch, replace: { [any]: any }): (any, any, string) -> any
    local fields: { [string]: { string } } = {}
    for path in patch.kinds do
        local parent, key = string.match(path, "^(.*)%.([^.]*)$")
        if parent then
            fields[parent] = fields[parent] or {}
            table.insert(fields[parent], key :: string)
        end
    end
    local function merge(old: any, new: any, written: string): any
        local path = not patch.changed[written] and patch.aliases[written] or written
        local kind, is_changed = patch.kinds[path], patch.changed[path]
        if rawequal(old, new) then
            return old
        elseif kind == "function" and type(old) == "function" and type(new) == "function" then
            -- Play may have put another function here, whose other users must keep it.
            if info(old, "n") == info(new, "n") then
                replace[if is_changed then old else new] = if is_changed then new else old
            end
        elseif type(old) == "table" and type(new) == "table" and not replace[new] then
            local is_refilled = kind == "list" and is_changed
            if is_refilled or not is_changed and (kind ~= "value" or fields[path]) then
                replace[new] = old
                local was_frozen = host.set_frozen(old, false)
                if is_refilled then
                    table.clear(old)
                    for key, value in next, new do
                        rawset(old, key, value)
                    end
                else
                    for _, key in fields[path] or {} do
                        rawset(old, key, merge(rawget(old, key), rawget(new, key), `{path}.{key}`))
                    end
                end
                host.set_frozen(old, was_frozen)
                return old
            end
        end
        return if is_changed then new else old
    end
    return merge
end

local function substitute(replace: { [any]: any }, fresh: { any })
    local function on_table(holder: any)
        if holder == replace then
            return
        end
        local metatable = getmetatable(holder)
        if metatable and replace[metatable] and not table.isfrozen(holder) then
            setmetatable(holder, replace[metatable])
        end
        for key, value in next, holder do
            if replace[value] then
                local was_frozen = host.set_frozen(holder, false)
                rawset(holder, key, replace[value])
                host.set_frozen(holder, was_frozen)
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
    walk({ kernel, fresh }, { on_table = on_table, on_function = on_function, enters_kernel = true })
end

-- The modules patched so far by this edit, each with the props whose defaults changed.
local patched: { [any]: { string } } = {}

function kernel.patch_module(patch: Patch)
    local module = kernel.modules[patch.chunk]
    local defaults = module.class and kernel.copy(module.value.props or {}, 0)
    local value, globals = run_again(module, patch)
    local old, new, functions = gather(module, patch, { module.value, module.globals, module.owner, value, globals })

    local replace = {}
    local merge = merger(patch, replace)
    module.value, module.version = merge(module.value, value, "return"), patch.version
    for name, box in new do
        if old[name] then
            box[1] = merge(old[name][1], box[1], name)
        end
    end
    for path in patch.kinds do
        if not (patch.locals[path] or path == "return" or string.find(path, ".", 1, true)) then
            module.globals[path] = merge(rawget(module.globals, path), rawget(globals, path), path)
        end
    end
    for _, fn in functions do
        each_upvalue(fn, function(number: number, _: any, name: string)
            if new[name] then
                host.set_upvalue(fn, number, new[name][1])
            end
        end)
    end
    substitute(replace, functions)
    -- A collection that is under way can overlook a value that was put in a shared upvalue. This starts it afresh.
    collect("collect")

    patched[module] = {}
    if module.class and type(module.value) == "table" then
        module.class.__index = module.value
        for name, default in (module.value :: any).props or {} do
            if host.ron_text(default) ~= host.ron_text(defaults[name]) then
                table.insert(patched[module], name)
            end
        end
    end
end

-- Returns whether any value changed.
local function give_props(use: any, names: { string }, from_defaults: boolean): boolean
    local declared, given, has_changed = use.module.value.props or {}, {}, false
    if #names > 0 then
        host.apply_props(given, declared, use.entity, use.name)
    end
    for _, name in ipairs(names) do
        if declared[name] ~= nil and not (from_defaults and given[name] ~= nil) then
            use.self[name] = if given[name] == nil then kernel.copy(declared[name], 0) else given[name]
            has_changed = true
        end
    end
    return has_changed
end

local function uses_patched(module: any, seen: Set): boolean
    if patched[module] or seen[module] then
        return patched[module] ~= nil
    end
    seen[module] = true
    for _, chunk in module.required do
        if kernel.modules[chunk] and uses_patched(kernel.modules[chunk], seen) then
            return true
        end
    end
    return false
end

function kernel.finish_patch(new_props: { any })
    local uses, reloaded, affected = kernel.all_uses(), {}, {}
    kernel.settle(nil)
    for _, names in new_props do
        for _, use in if names.entity then { kernel.by_entity[names.entity] } else kernel.scene_uses do
            reloaded[use] = give_props(use, names, false)
        end
    end
    for _, use in uses do
        if use.alive then
            give_props(use, patched[use.module] or {}, true)
            if affected[use.module] == nil then
                affected[use.module] = uses_patched(use.module, {})
            end
        end
    end
    table.clear(patched)
    kernel.relist()
    for _, use in uses do
        if reloaded[use] or affected[use.module] then
            kernel.tell(use, "on_reload")
        end
    end
end

-- A rebuild has loaded these files afresh, so all that is left is `on_reload`.
function kernel.finish_rebuild(paths: { string })
    for _, path in paths do
        local module = kernel.modules[host.locate_file(path)]
        if module then
            patched[module] = {}
        end
    end
    kernel.finish_patch({})
end
