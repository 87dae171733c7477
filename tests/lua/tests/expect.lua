local expect = {}

function expect.equal(actual, expected)
    if actual ~= expected then
        error(`expected {expected}, but got {actual}`, 2)
    end
end

function expect.error(part, fn, ...)
    local succeeded, message = pcall(fn, ...)
    if succeeded or not string.find(message, part, 1, true) then
        error(`expected an error with "{part}", but got {message}`, 2)
    end
end

function expect.log(text)
    local actual = require("lib/log").take()
    if text and actual ~= text then
        error(`expected the log "{text}", but got "{actual}"`, 2)
    end
end

return expect
