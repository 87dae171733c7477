--!strict
-- Patches an edited file into the running game. The file runs again, and then each definition keeps its running value
-- or takes the new one, as Rust has decided from the two texts.
local ghost = require("./ghost")
local heap = require("./heap")
local instances = require("./instances")
local loops = require("./loops")
local modules = require("./modules")
local natives = require("./natives")
local props = require("./props")
local settling = require("./settling")

type Set = { [any]: boolean }
export type Patch = ghost.Patch & {
    chunk: string,
    aliases: { [string]: string },
    locals: Set,
    lines: { [string]: Set },
}

local host = natives.host
local is_game_function, walk, each_upvalue = host.is_game_function, heap.walk, heap.each_upvalue
local info: (any, string) -> ...any = debug.info :: any

local patching = {}

type LoadedModule = { chunk: string, version: string, is_script: boolean, has_late_uses: boolean }

function patching.loaded_modules(): { LoadedModule }
    local loaded: { LoadedModule } = {}
    for _, module in modules.by_chunk do
        loaded[module.position] = {
            chunk = module.chunk,
            version = module.version,
            is_script = module.class ~= nil,
            has_late_uses = module.has_late_uses == true,
        }
    end
    return loaded
end

-- Each as its chunk, line, name and state, with a zero byte between them.
function patching.live_functions(): Set
    local found = {}
    local function note(fn: any, is_waiting: boolean)
        if is_game_function(fn) then
            local chunk, line, name = info(fn, "sln")
            found[`{chunk}\0{line}\0{name}\0{if is_waiting then "waiting" else "held"}`] = true
        end
    end
    walk({ natives.kernel_modules }, { on_function = note, enters_kernel = true })
    return found
end

-- The file's locals as its old and its new functions see them, each boxed so that nil is a value, and the new
-- functions.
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

-- Returns a function that gives the value to keep for a path, and fills `replace` with what stands for what, and
-- `dropped` with the tables that an edited list no longer holds.
local function merger(patch: Patch, replace: { [any]: any }, dropped: { [any]: string }): (any, any, string) -> any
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
                    for _, item in next, old do
                        if type(item) == "table" then
                            dropped[item] = path
                        end
                    end
                    table.clear(old)
                    for key, value in next, new do
                        rawset(old, key, value)
                        if type(value) == "table" then
                            dropped[value] = nil
                        end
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

-- The modules patched so far by this edit, and each script's defaults from before it.
local patched: Set = {}
local old_defaults: { [any]: any } = {}

-- Returns the lists whose old items the game still holds.
function patching.patch_module(patch: Patch): Set
    local module = modules.by_chunk[patch.chunk]
    for _, other in modules.by_chunk do
        old_defaults[other] = old_defaults[other] or other.class and props.copy(props.declared_by(other))
    end
    local value, globals, assigned, touched = ghost.run_again(module, patch)
    local roots: { any } = { module.value, module.globals, module.owner, value, globals, assigned, touched }
    local old, new, functions = gather(module, patch, roots)

    local replace = {}
    for _, pair in assigned do
        if
            type(pair[1]) == "function"
            and type(pair[2]) == "function"
            and host.globals_of(pair[1]) == module.globals
        then
            replace[pair[1]] = pair[2]
        end
    end
    local dropped: { [any]: string } = {}
    local merge = merger(patch, replace, dropped)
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
    -- An item that only names another definition is the same table as before.
    for _, same in replace do
        dropped[same] = nil
    end
    local still_held = heap.substitute(replace, functions, dropped)

    patched[module] = true
    if module.class and type(module.value) == "table" then
        module.class.__index = module.value
    end
    return still_held
end

-- A script's defaults change with those of the scripts that it inherits from, too.
local function changed_defaults(module: any): { string }
    local names, before = {}, old_defaults[module]
    for name, default in if before then props.declared_by(module) else {} do
        if host.ron_text(default) ~= host.ron_text(before[name]) then
            table.insert(names, name)
        end
    end
    return names
end

-- Returns whether any value changed.
local function give_props(instance: any, names: { string }, from_defaults: boolean): boolean
    local declared, has_changed = props.declared_by(instance.module), false
    local given: natives.Table = {}
    if #names > 0 then
        host.apply_props(given, declared, instance.entity, instance.name)
    end
    for _, name in ipairs(names) do
        if declared[name] ~= nil and not (from_defaults and given[name] ~= nil) then
            instance.self[name] = if given[name] == nil then props.copy(declared[name]) else given[name]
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
        if modules.by_chunk[chunk] and uses_patched(modules.by_chunk[chunk], seen) then
            return true
        end
    end
    return false
end

function patching.finish_patch(new_props: { any })
    local all, reloaded, affected = instances.all(), {}, {}
    local changed: { [any]: { string } } = {}
    settling.settle(nil)
    for _, names in new_props do
        for _, instance in instances.of(names.entity) do
            reloaded[instance] = give_props(instance, names, false)
        end
    end
    for _, instance in all do
        if instance.alive then
            if affected[instance.module] == nil then
                affected[instance.module], changed[instance.module] =
                    uses_patched(instance.module, {}), changed_defaults(instance.module)
            end
            give_props(instance, changed[instance.module], true)
        end
    end
    table.clear(patched)
    table.clear(old_defaults)
    loops.rebuild()
    for _, instance in all do
        if reloaded[instance] or affected[instance.module] then
            instances.notify(instance, "on_reload")
        end
    end
end

-- A rebuild has loaded these files afresh, so all that is left is `on_reload`.
function patching.finish_rebuild(paths: { string })
    for _, path in paths do
        local module = modules.by_chunk[host.locate_file(path)]
        if module then
            patched[module] = true
        end
    end
    patching.finish_patch({})
end

return patching
