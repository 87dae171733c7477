--!strict
-- Pieces of a `validate`. Each returns a message about the first bad prop, or nil, so they chain with `or`.

local checks = {}

local function each(props: any, names: { string }, wanted: string, accepts: (number) -> boolean): string?
    for _, name in names do
        if not accepts(props[name]) then
            return `{name} must be {wanted}, not {props[name]}`
        end
    end
    return nil
end

function checks.whole(props: any, names: { string }, least: number, most: number): string?
    return each(props, names, `a whole number from {least} to {most}`, function(value)
        return value % 1 == 0 and value >= least and value <= most
    end)
end

function checks.positive(props: any, names: { string }): string?
    return each(props, names, "more than 0", function(value)
        return value > 0
    end)
end

function checks.not_negative(props: any, names: { string }): string?
    return each(props, names, "0 or more", function(value)
        return value >= 0
    end)
end

function checks.one_of(props: any, name: string, choices: { string }): string?
    local given: string = props[name]
    if table.find(choices, given) then
        return nil
    end
    return `{name} must be "{table.concat(choices, '" or "')}", not "{given}"`
end

function checks.list(props: any, name: string, item_type: "number" | "string"): string?
    local list, problem = props[name], `{name} must be a list of one or more {item_type}s`
    if type(list) ~= "table" or #list == 0 then
        return problem
    end
    for index = 1, #list do
        if type(list[index]) ~= item_type then
            return problem
        end
    end
    return nil
end

-- For props that are written (least, most).
function checks.ranges(props: any, names: { string }): string?
    for _, name in names do
        local range = props[name]
        local is_pair = type(range) == "table" and #range == 2
        if not is_pair or type(range[1]) ~= "number" or type(range[2]) ~= "number" or range[1] > range[2] then
            return `{name} must be two numbers with the lesser first, such as (1, 4)`
        end
    end
    return nil
end

-- For a range of how many things there are.
function checks.counts(props: any, name: string, most: number): string?
    local problem, range = checks.ranges(props, { name }), props[name]
    if not problem and (range[1] % 1 ~= 0 or range[2] % 1 ~= 0 or range[1] < 0 or range[2] > most) then
        return `{name} must be whole numbers from 0 to {most}, not ({range[1]}, {range[2]})`
    end
    return problem
end

return checks
