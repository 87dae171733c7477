--!strict
-- Keeps a large heap of small records in one list, and replaces some of them in each tick.
local Hoard = { props = { count = 750000, replaced = 2000 } }

type Record = { id: number, worth: number, tags: { number } }
type Hoard = { count: number, replaced: number, records: { Record } }

local function new_record(id: number): Record
    return { id = id, worth = id * 2, tags = { id } }
end

function Hoard.init(self: Hoard)
    self.records = {}
    for id = 1, self.count do
        self.records[id] = new_record(id)
    end
end

function Hoard.update(self: Hoard)
    for _ = 1, self.replaced do
        local id = random.int(1, self.count)
        self.records[id] = new_record(id)
    end
end

return Hoard
