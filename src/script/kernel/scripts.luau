--!strict
--!native
-- Each use of a script: its `self`, its props, and its callbacks from the scene's start to its end.
local host: any, api: any, kernel: any = ...

type Use = {
    alive: boolean,
    name: string,
    self: any,
    module: any,
    entity: any,
    serial: number,
    -- A bit for each of `LOOPS` that lists it.
    listed: number,
    [string]: any,
}
-- `selves` is beside `uses`, so that a tick in which no script has ended need not look inside those.
type Loop = { callback: string, bit: number, uses: { Use }, selves: { any }, has_ended: boolean }

local state, call, call_now, selves = kernel.state, kernel.call, kernel.call_now, kernel.selves
local NESTING: number = host.nesting_limit()

local LOOPS: { Loop } = {
    { callback = "update", bit = 1, uses = {}, selves = {}, has_ended = false },
    { callback = "late_update", bit = 2, uses = {}, selves = {}, has_ended = false },
    { callback = "ui", bit = 4, uses = {}, selves = {}, has_ended = false },
}
local by_entity: { [any]: Use } = {}
-- The scene's own script, then those that mods attach.
local scene_uses: { Use } = {}
local scene_self: any = nil
local scene_owner = kernel.new_owner("the scene")
local made = 0

local function copy(value: any, depth: number): any
    if type(value) ~= "table" then
        return value
    elseif depth > NESTING then
        host.fail(`a prop's default contains itself, or nests past the limit of {NESTING}`)
    end
    local result = {}
    for key, inner in value do
        result[key] = copy(inner, depth + 1)
    end
    return result
end

local function callback_of(use: Use, name: string): any
    local fn = use.self[name]
    return if type(fn) == "function" then fn else nil
end

local function validate(use: Use)
    local check = callback_of(use, "validate")
    if check then
        local props = setmetatable(copy(use.self, 0), use.module.class)
        local message = call_now(use, "`validate`", check, props, props)
        if type(message) == "string" then
            host.reject_props(use.entity, message)
        end
    end
end

-- Makes a `self` with checked props. `has_props` is false for an entity that overrides none.
local function prepare(name: string, entity: any, has_props: boolean): Use
    local module = kernel.load_script(name)
    local self, declared = {}, kernel.declared_props(module)
    for key, default in declared do
        self[key] = copy(default, 0)
    end
    if has_props then
        host.apply_props(self, declared, entity, name)
    end
    made += 1
    local use =
        { alive = true, name = module.chunk, self = self, module = module, entity = entity, serial = made, listed = 0 }
    setmetatable(self, module.class)
    validate(use :: any)
    if entity then
        rawset(self, "entity", entity)
        by_entity[entity], selves[entity] = use :: any, self
    end
    return use :: any
end

local function enlist(use: Use)
    local self = use.self
    if self.update or self.late_update or self.ui then
        for _, loop in LOOPS do
            if not bit32.btest(use.listed, loop.bit) and callback_of(use, loop.callback) then
                use.listed += loop.bit
                table.insert(loop.uses, use)
                table.insert(loop.selves, self)
            end
        end
    end
end

local IS_LOOP: { [any]: boolean } = {}
for _, loop in LOOPS do
    IS_LOOP[loop.callback] = true
end

-- The `__newindex` of every `self`, as a state machine may give itself an `update` at any time.
function kernel.add_field(self: any, key: any, value: any)
    rawset(self, key, value)
    if IS_LOOP[key] then
        for _, use in if rawget(self, "entity") then { by_entity[self.entity] } else scene_uses do
            if use.self == self and use.alive then
                enlist(use)
            end
        end
    end
end

local function tell(use: Use?, name: string, ...: any)
    local fn = use and use.alive and callback_of(use, name)
    if fn then
        call(use, fn, (use :: Use).self, ...)
    end
end

-- It is listed before `init`, to stay ahead of what that spawns, and after, in case `init` gave it an `update`.
local function begin(use: Use)
    enlist(use)
    if use.self.init then
        tell(use, "init")
        enlist(use)
    end
end

local function compact(loop: Loop)
    local uses, listed, kept = loop.uses, loop.selves, 0
    for index = 1, #uses do
        local use, self = uses[index], listed[index]
        uses[index], listed[index] = nil :: any, nil
        if use.alive then
            kept += 1
            uses[kept], listed[kept] = use, self
        end
    end
    loop.has_ended = false
end

local function refuse_as_callback(use: Use, name: string)
    local hidden = use.module.value[name]
    host.fail_in(
        use.name,
        `\`self.{name}\` is {host.describe(use.self[name])}, but \`{name}\` is a callback`,
        "give the field another name",
        type(hidden) == "function"
            and host.globals_of(hidden) == use.module.globals
            and (debug.info :: any)(hidden, "l")
    )
end

local function run_loop(loop: Loop, what: string, dt: number?)
    if loop.has_ended then
        compact(loop)
    end
    local uses, listed, name, profiling = loop.uses, loop.selves, loop.callback, state.profiling
    state.hurried = what
    for index = 1, #uses do
        local use, self = uses[index], listed[index]
        local fn: ((any, number?) -> ())? = self[name]
        if fn and (not loop.has_ended or use.alive) then
            if type(fn) ~= "function" then
                refuse_as_callback(use, name)
            end
            local began = profiling and host.clock()
            state.owner = use
            fn(self, dt)
            if began then
                host.note_time(use.name, began)
            end
        end
    end
end

function kernel.update(dt: number)
    run_loop(LOOPS[1], "`update`", dt)
end

function kernel.late_update(dt: number)
    run_loop(LOOPS[2], "`late_update`", dt)
end

function kernel.ui()
    run_loop(LOOPS[3], "`ui`")
    for _, use in scene_uses do
        host.sum_fields(use.self)
    end
end

function kernel.begin_tick(_dt: number, now: number)
    state.now = now
    local click = host.next_click()
    while click do
        tell(click.entity and by_entity[click.entity], "on_click", click)
        for _, use in scene_uses do
            tell(use, "on_click", click)
        end
        click = host.next_click()
    end
end

-- Starts the scripts of new entities. `list` holds each entity, its script's name, and whether it has props.
-- If one cannot start, all of them go, so that no entity is left without its script.
function kernel.start_scripts(list: { any }, undo: any)
    local uses: { Use } = table.create(#list // 3) :: any
    for index = 1, #list, 3 do
        if list[index].alive then
            local succeeded, use = host.guarded(prepare, list[index + 1], list[index], list[index + 2])
            if not succeeded then
                if undo then
                    undo:destroy()
                end
                error(use, 0)
            end
            table.insert(uses, use :: Use)
        end
    end
    for _, use in uses do
        use.module.has_late_uses = true
        begin(use)
    end
end

-- Every problem is kept, so that one pass reports them all.
function kernel.begin_scene(start: boolean)
    local uses: { Use }, failed, is_sound = {}, {}, true
    local function attempt(name: string, entity: any, has_props: boolean): Use?
        if failed[name] then
            return nil
        end
        local loaded, problem = host.guarded(kernel.load_script, name)
        local succeeded, use = loaded, problem
        if loaded then
            succeeded, use = host.guarded(prepare, name, entity, has_props)
        end
        if succeeded then
            table.insert(uses, use :: Use)
            return use
        end
        failed[name], is_sound = not loaded, false
        host.keep_problem(use)
        return nil
    end

    local list = host.take_starting() or {}
    local names, has_own = host.scene_scripts()
    local declared = {}
    for index, name in names do
        local use = attempt(name, nil, true)
        table.insert(scene_uses, use :: Use)
        scene_self = if use and index == 1 and has_own then use.self else scene_self
        table.insert(declared, not failed[name] and kernel.declared_props(kernel.load_script(name)))
    end
    is_sound = host.check_scene_props(declared) and is_sound
    for index = 1, #list, 3 do
        attempt(list[index + 1], list[index], list[index + 2])
    end
    if start and is_sound then
        for _, use in uses do
            begin(use)
        end
    end
end

-- Nothing that the script started runs after this.
function kernel.retire(use: Use)
    use.alive = false
    kernel.drop_all(use)
    for _, loop in LOOPS do
        loop.has_ended = loop.has_ended or bit32.btest(use.listed or 0, loop.bit)
    end
    if use.entity and by_entity[use.entity] == use then
        by_entity[use.entity], selves[use.entity] = nil, nil
    end
end

function kernel.farewell(use: Use)
    local fn = callback_of(use, "on_destroy")
    if fn then
        call_now(use, "`on_destroy`", fn, use.self)
    end
end

-- Oldest first.
function kernel.all_uses(): { Use }
    local uses = table.clone(scene_uses)
    for _, use in by_entity do
        table.insert(uses, use)
    end
    table.sort(uses, function(one: Use, other: Use): boolean
        return one.serial < other.serial
    end)
    return uses
end

function kernel.end_scene(with_callbacks: boolean)
    if with_callbacks then
        local uses = kernel.all_uses()
        for index = #uses, 1, -1 do
            if uses[index].alive then
                kernel.retire(uses[index])
                kernel.farewell(uses[index])
            end
        end
    end
    for _, owners in { by_entity, scene_uses, { scene_owner } } :: { any } do
        for _, owner in owners do
            kernel.retire(owner)
        end
    end
    for _, module in kernel.modules do
        kernel.retire(module.owner)
    end
    kernel.abandon_runs()
    kernel.forget_modules()
    kernel.forget_pools()
    kernel.restart_clock()
    for _, loop in LOOPS do
        loop.uses, loop.selves = {}, {}
    end
    table.clear(scene_uses)
    scene_self, scene_owner = nil, kernel.new_owner("the scene")
end

-- After an edit, a script may have callbacks that it lacked.
function kernel.relist()
    for _, loop in LOOPS do
        loop.uses, loop.selves = {}, {}
    end
    for _, use in kernel.all_uses() do
        use.listed = 0
        enlist(use)
    end
end

function kernel.scene_owner(): any
    return scene_owner
end

function api.scene.script(): any
    return scene_self
end

kernel.by_entity, kernel.scene_uses, kernel.tell, kernel.copy = by_entity, scene_uses, tell, copy
