--!strict
-- What the overlay and the checksums ask of the scripts.
local host: any, api: any, kernel: any = ...

local function show(value: any, depth: number): string
    if type(value) == "string" then
        return string.format("%q", string.sub(value, 1, 200))
    elseif typeof(value) == "vector" then
        return string.format("(%g, %g, %g)", value.x, value.y, value.z)
    elseif type(value) == "number" then
        return string.format("%.7g", value)
    elseif type(value) == "boolean" or value == nil or typeof(value) == "Entity" then
        return tostring(value)
    elseif type(value) ~= "table" then
        return if type(value) == "userdata" then "Action" else type(value)
    elseif type(getmetatable(value)) == "string" then
        return getmetatable(value)
    elseif depth == 0 then
        return "{...}"
    end
    local parts = {}
    for key, inner in next, value do
        if #parts == 12 then
            table.insert(parts, "...")
            break
        end
        local label = if key == #parts + 1
            then ""
            elseif type(key) == "string" then `{key} = `
            else `[{show(key, 0)}] = `
        table.insert(parts, label .. show(inner, depth - 1))
    end
    return if #parts == 0 then "{}" else `\{ {table.concat(parts, ", ")} }`
end

-- Each field of an entity's `self`, or of the scene scripts', as its name, its value, and the value of a prop as RON.
function kernel.script_state(entity: any): { { string } }
    local rows: { { string } } = {}
    local uses: { any } = if entity then { kernel.by_entity[entity] } else kernel.scene_uses
    for _, use in uses do
        local declared = kernel.declared_props(use.module)
        for key, value in next, use.self do
            if key ~= "entity" and type(key) == "string" and #rows < 1000 then
                local ron: any = if declared[key] ~= nil then host.ron_text(value) else nil
                table.insert(rows, { key, show(value, 2), ron } :: { string })
            end
        end
    end
    table.sort(rows, function(one: { string }, other: { string }): boolean
        return one[1] < other[1]
    end)
    return rows
end

-- Gives the scene's scripts one prop anew, and leaves the rest as play has made them.
function kernel.renew_scene_prop(name: string)
    for _, use in kernel.scene_uses do
        local fresh: { [string]: any } = {}
        host.apply_props(fresh, kernel.declared_props(use.module), nil, use.name)
        if fresh[name] ~= nil then
            use.self[name] = fresh[name]
        end
    end
end

local console_globals: any = nil
local console_scene: any = nil

-- A line is tried as an expression first. Its globals last as long as the scene.
function kernel.run_console(text: string)
    if console_scene ~= kernel.scene_owner() then
        console_scene, console_globals = kernel.scene_owner(), kernel.new_globals("console")
    end
    console_globals.self = api.scene.script()
    local chunk, problem = host.load_text(`return {text}`, "console", console_globals)
    if not chunk then
        chunk, problem = host.load_text(text, "console", console_globals)
    end
    kernel.call(console_scene, function()
        local results = table.pack(pcall((chunk or error) :: any, problem, 0))
        for index = 2, results.n do
            host.console_reply(
                if results[1] then show(results[index], 3) else host.error_text(results[index]),
                not results[1]
            )
        end
    end)
end

function kernel.log_event(name: any, ...: any)
    local texts = table.pack(...)
    for index = 1, texts.n do
        texts[index] = show(texts[index], 1)
    end
    host.log_event(`{name}({table.concat(texts, ", ", 1, texts.n)})`)
end

function kernel.set_profiling(on: boolean)
    kernel.state.profiling = on
    kernel.watch_events("log", on)
end

-- The numbers of handlers and of all that scripts hold, for tests of leaks.
function kernel.count_holdings(): (number, number)
    local held = 0
    for _, use in kernel.all_uses() do
        held += #(use.held or {})
    end
    for _, module in kernel.modules do
        held += #(module.owner.held or {})
    end
    return kernel.count_handlers(), held
end
