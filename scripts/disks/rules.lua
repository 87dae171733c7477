--!strict
-- The rules of Disks: what a trial throws, and what a hit is worth. Nothing here touches an entity.

export type Color = "red" | "green" | "blue"

export type Props = {
    trials: number,
    disks: { number },
    sizes: number,
    speed_steps: number,
    speed_base: number,
    max_speed: number,
    heading: vector,
    start_x: number,
    lanes: { number },
    diameter: number,
    thickness: number,
}

export type Throw = {
    size: number,
    color: Color,
    -- What it scores. It flies no faster than `max_speed`.
    speed: number,
    points: number,
    position: vector,
    velocity: vector,
    scale: vector,
}

-- Each is worth its place in the list.
local COLORS: { Color } = { "red", "green", "blue" }

local rules = {}

local function throw(props: Props, round: number, lane: number): Throw
    local size, color = random.int(1, props.sizes), random.int(1, #COLORS)
    local side = if random.int(0, 1) == 0 then -1 else 1
    local speed = random.int(1, props.speed_steps) * (round + props.speed_base)
    return {
        size = size,
        color = COLORS[color],
        speed = speed,
        points = (props.sizes + 1 - size) + speed + color,
        position = vec(side * props.start_x, lane, 0),
        velocity = props.heading * vec(-side, 1, 1) * math.min(speed, props.max_speed),
        scale = vec(props.diameter, props.thickness * size, props.diameter),
    }
end

-- The throws of one trial, each in a lane of its own.
function rules.trial(props: Props, round: number): { Throw }
    local free = table.clone(props.lanes)
    local throws = {}
    for index = 1, math.min(random.int(props.disks[1], props.disks[2]), #free) do
        throws[index] = throw(props, round, table.remove(free, random.int(1, #free)) :: number)
    end
    return throws
end

-- The round and trial that follow these. Both are 0 before the first.
function rules.advance(props: Props, round: number, trial: number): (number, number)
    if round == 0 or trial >= props.trials then
        return round + 1, 1
    end
    return round, trial + 1
end

return rules
