--!strict
-- A room's trigger. It only publishes. A bent room has several, which count together on the first.

local Room = {}

type Room = { entity: Entity, room: Entity, touching: number }

function Room.init(self: Room)
    self.room = self.entity
    self.touching = 0
end

function Room.on_enter(self: Room, other: Entity)
    if other:has_tag("player") then
        local whole: Room = self.room.script
        whole.touching += 1
        if whole.touching == 1 then
            events.emit("patrol.entered", self.room)
        end
    end
end

function Room.on_exit(self: Room, other: Entity)
    if other:has_tag("player") and self.room.alive then
        local whole: Room = self.room.script
        whole.touching -= 1
        if whole.touching == 0 then
            events.emit("patrol.left", self.room)
        end
    end
end

return Room
