--!strict
-- The rules of UFO: what a round launches, and what a hit is worth. Nothing here touches an entity.

export type Props = {
    saucers: { number },
    first_position: vector,
    position_step: vector,
    size: vector,
    smallest: number,
    shrink: number,
    least_heading: vector,
    most_heading: vector,
    speed: { number },
    speed_up: number,
    points_up: number,
}

export type Launch = { position: vector, scale: vector, color: vector, velocity: vector }

local rules = {}

-- Any hue, but always bright enough to see against the night.
local function random_color(): vector
    local hue = random.range(0, 2 * math.pi)
    local third = 2 * math.pi / 3
    return vec(math.cos(hue), math.cos(hue - third), math.cos(hue + third)) * 0.34 + vector.one * 0.66
end

local function random_between(least: vector, most: vector): vector
    return least + (most - least) * vec(random.range(0, 1), random.range(0, 1), random.range(0, 1))
end

function rules.wave(props: Props, round: number): { Launch }
    local level = 1 + props.shrink * (round - 1)
    local pace = 1 + props.speed_up * (round - 1)
    local wave = {}
    for index = 1, random.int(props.saucers[1], props.saucers[2]) do
        local heading = random_between(props.least_heading, props.most_heading)
        wave[index] = {
            position = props.first_position + props.position_step * (index - 1),
            scale = props.size * random.range(props.smallest / level ^ 2, 1),
            color = random_color(),
            velocity = heading * random.range(props.speed[1], props.speed[2]) * pace,
        }
    end
    return wave
end

function rules.points(props: Props, round: number): number
    return (1 + props.points_up * round) ^ 2
end

return rules
