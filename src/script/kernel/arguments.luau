--!strict
--!native
-- Checks the arguments that games give to the kernel's functions. `where` is the function's name, for the message.
local natives = require("./natives")

local host = natives.host

local arguments = {}

-- Raises an error unless the argument at `position` is of this type.
function arguments.expect(value: unknown, type_name: string, where: string, position: number)
    if typeof(value) ~= type_name then
        host.fail(`{where}: argument {position} should be a {type_name}, but it is {host.describe(value)}`)
    end
end

-- Raises an error unless a method was called on a handle of this kind.
function arguments.expect_self(value: unknown, kind: string, method: string)
    -- A handle's metatable has the name of its kind as `__metatable`, so `getmetatable` returns that name.
    if getmetatable(value :: {}) ~= kind then
        host.fail(`\`{method}\` needs its {kind}`, `call it with a colon, as in \`{string.lower(kind)}:{method}(...)\``)
    end
end

-- Returns the value if it is a valid length of time, and otherwise raises an error.
function arguments.expect_seconds(value: unknown, where: string): number
    if type(value) == "number" and value >= 0 and value < math.huge then
        return value
    end
    local given = host.describe(value)
    return host.fail(`{where}: the time should be a finite number of seconds, 0 or more, but it is {given}`)
end

return arguments
