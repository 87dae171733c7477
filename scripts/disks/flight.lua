--!strict
-- Two ways to fly one arc, by the name that the prop `flight` gives. Either ends when the disk is recycled.

export type Flight = (disk: Entity, velocity: vector) -> ()

local flights: { [string]: Flight } = {}

function flights.physics(disk: Entity, velocity: vector)
    disk:set({ body = { velocity = velocity } })
end

function flights.kinematic(disk: Entity, velocity: vector)
    local start, gravity: vector = disk.position, scene.get("gravity")
    disk:run(action.custom(function(entity: Entity, elapsed: number)
        entity.position = start + velocity * elapsed + gravity * (elapsed * elapsed / 2)
        return false
    end))
end

return flights
