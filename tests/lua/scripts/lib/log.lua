--!strict
local log = {}
local lines: { string } = {}

function log.add(line: string)
    table.insert(lines, line)
end

-- All that was added since the last call.
function log.take(): string
    local text = table.concat(lines, ", ")
    table.clear(lines)
    return text
end

return log
