--!strict
-- Formats any value as short text, for the overlay. It calls none of a game's metamethods, so it cannot fail.
local natives = require("./natives")

local MAX_STRING_LENGTH = 200
local MAX_ITEMS = 12

local display = {}

local function show_contents(value: natives.Table, depth: number): string
    local parts: { string } = {}
    -- `next` bypasses any `__iter` metamethod.
    for key, inner in next, value do
        if #parts == MAX_ITEMS then
            table.insert(parts, "...")
            break
        end

        local text = display.show(inner, depth - 1)
        local is_list_item = key == #parts + 1
        if is_list_item then
            table.insert(parts, text)
        elseif type(key) == "string" then
            table.insert(parts, `{key} = {text}`)
        else
            -- A key that is a table is shown as `{...}`.
            local key_depth = 0
            table.insert(parts, `[{display.show(key, key_depth)}] = {text}`)
        end
    end
    return if #parts == 0 then "{}" else `\{ {table.concat(parts, ", ")} }`
end

local function show_table(value: natives.Table, depth: number): string
    -- For one of the API's handles, `getmetatable` returns the name of its kind, such as "Task".
    local handle_kind: unknown = getmetatable(value)
    if type(handle_kind) == "string" then
        return handle_kind
    end
    return if depth == 0 then "{...}" else show_contents(value, depth)
end

-- Returns a value as text. It shows the contents of tables down to `depth` levels, and deeper ones as `{...}`.
function display.show(value: unknown, depth: number): string
    local type_name = typeof(value)
    if type(value) == "string" then
        return string.format("%q", string.sub(value, 1, MAX_STRING_LENGTH))
    elseif type(value) == "number" then
        return string.format("%.7g", value)
    elseif type(value) == "table" then
        return show_table(value :: natives.Table, depth)
    elseif type_name == "vector" then
        local point = value :: vector
        return string.format("(%g, %g, %g)", point.x, point.y, point.z)
    elseif type_name == "boolean" or type_name == "nil" or type_name == "Entity" then
        return tostring(value)
    elseif type(value) == "userdata" then
        -- The only userdata that the API makes, apart from entities, is the steps of an action. The result of a game's
        -- own `newproxy` is userdata too, and is shown the same way.
        return "Action"
    end
    return type(value)
end

return display
