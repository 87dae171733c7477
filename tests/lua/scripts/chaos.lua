--!strict
-- Calls the API at random, with right and wrong arguments, from inside every kind of callback.
local Chaos: any = { props = { names = {} } }

local KEYS = string.split(
    "name tags position rotation scale color mesh material collider body script props camera light particles children "
        .. "parent prefab look_at visible velocity radius shape trigger size speed duration ease face times yoyo "
        .. "stop_at prewarm max distance ignore tag anchor id min width count rate lifetime gravity sky loop alpha region",
    " "
)
local NUMBERS = { 0, -0, 1, -1, 0.5, 2, 3, 90, 1e-30, 1e-7, 1e9, 3e38, -3e38, 1e308, 2 ^ 53, 0 / 0, math.huge }
local TEXTS =
    { "", "crate", "chaos", "main", "cube", "sphere", "red", "run", "../x", "\0\255", "中", "assets/walker.gltf" }
local SKIPPED = { print = true, ["scene.load"] = true, ["scene.restart"] = true, ["time.set_scale"] = true }

-- What calls have returned: entities, actions, runs, pools and the rest, alive or not.
local kept: { [string]: { any } } = {}
local depth, budget = 0, 0

local function keep(value: any)
    local class = getmetatable(value)
    local kind = if type(class) == "string" then class elseif type(value) == "userdata" then "Action" else nil
    if kind then
        kept[kind] = kept[kind] or {}
        kept[kind][math.min(#kept[kind] + 1, random.int(1, 24))] = value
    end
end

local function number(): number
    return if random.int(1, 3) == 1 then random.pick(NUMBERS) else random.range(0, 3)
end

local function value_of(kind: string, nesting: number): any
    if random.int(1, 12) == 1 then
        kind = random.pick({ "number", "string", "vector", "Entity", "Action", "Run", "Fields", "{ any }", "(", "nil" })
    end
    if string.find(kind, "^%(") then
        return Chaos.act
    elseif string.find(kind, "^number") then
        return number()
    elseif string.find(kind, "^vector") then
        return vec(number(), number(), number())
    elseif string.find(kind, "^boolean") then
        return random.int(0, 1) == 1
    elseif string.find(kind, "^string") then
        return random.pick(random.pick({ TEXTS, KEYS }))
    elseif kept[kind] or kind == "nil" or nesting > 2 then
        return kept[kind] and random.pick(kept[kind])
    end
    local item, result = string.match(kind, "^{ (%w+)"), {}
    for index = 1, random.int(0, 3) do
        local inner = random.pick({ "number", "number", "vector", "string", "boolean", "Fields", "Entity" })
        result[if item then index else random.pick(KEYS) :: any] = value_of(item or inner, nesting + 1)
    end
    return if kind == "MoveOptions" and random.int(1, 3) > 1
        then { [random.pick({ "speed", "duration" })] = number() }
        else result
end

local function call(entry: any): any
    local owner, member = string.match(entry.name, "^(%w*)%.?(.*)$")
    local is_handle, arguments = string.find(owner :: string, "^%u"), {}
    local holder = if is_handle then value_of(owner :: string, 3) else (_G :: any)[owner]
    for index, kind in entry.parameters do
        arguments[index] = value_of(kind, 0)
    end
    if not entry.is_function then
        local before = holder[member]
        holder[member] = arguments[1]
        return before
    elseif is_handle then
        return holder[member](holder, table.unpack(arguments, 1, #entry.parameters))
    end
    return (if member == "" then holder else holder[member])(table.unpack(arguments, 1, #entry.parameters))
end

local function spawn(): Entity
    local shape = random.pick({ "box", "sphere", "capsule", "cylinder" })
    local collider = { shape = shape, trigger = random.int(1, 3) == 1 }
    local fields: any =
        { script = "chaos", mesh = "assets/walker.gltf", collider = collider, body = random.int(0, 1) == 1 }
    fields.position = vec(random.range(-2, 2), random.range(0, 2), 0)
    return scene.spawn(fields)
end

function Chaos.act()
    if depth > 3 or budget <= 0 then
        return
    end
    local entry = random.pick(scene.script().names)
    budget -= 1
    if not SKIPPED[entry.name] then
        depth += 1
        local succeeded, result = pcall(if random.int(1, 30) == 1 then spawn :: any else call, entry)
        depth = math.max(depth - 1, 0)
        Chaos.calls += 1
        if succeeded then
            Chaos.accepted += 1
            keep(result)
        end
    end
end

for _, name in { "init", "late_update", "on_click", "on_enter", "on_exit", "on_collide", "on_destroy" } do
    Chaos[name] = Chaos.act
end
Chaos.calls, Chaos.accepted = 0, 0

for _, name in { "update", "ui" } do
    Chaos[name] = function(self: any)
        if not self.entity then
            depth, budget = 0, 200
            for _ = 1, 40 do
                Chaos.act()
            end
        end
    end
end

return Chaos
