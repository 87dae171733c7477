--!strict
-- Text in two languages. A module chooses as it loads, so the menu restarts itself after a switch.

local settings = require("./settings")

local text = {}

-- Both have one type, so the type checker finds a missing translation.
function text.choose<T>(english: T, chinese: T): T
    return if settings.language() == "zh" then chinese else english
end

-- A whole number as it is, and any other to two places.
function text.number(value: number): string
    return if value % 1 == 0 then tostring(value) else string.format("%.2f", value)
end

return text
