--!strict
-- A map laid out in metres around the origin, with its top toward -z. Nothing here touches an entity.

local map = require("./map")

export type Props = { map: unknown, cell: number, rooms_across: number, room_size: number }
export type Plan = { map: map.Map, cell: number }
export type Box = { centre: vector, size: vector }

-- The classic yard has this many cells from one wall to the next.
local ROOM_CELLS = 10

local plan = {}

-- Square rooms with a doorway in every inner wall. Each guard starts in a corner, as far as can be from the player.
local function classic_drawing(rooms_across: number): { string }
    local last, middle = rooms_across * ROOM_CELLS, ROOM_CELLS // 2
    local start = rooms_across // 2 * ROOM_CELLS + middle
    local function corner(at: number): number
        return if at // ROOM_CELLS < start // ROOM_CELLS then 1 else ROOM_CELLS - 1
    end
    local function symbol(x: number, z: number): string
        local across, down = x % ROOM_CELLS, z % ROOM_CELLS
        if x % last == 0 or z % last == 0 then
            return "#"
        elseif across == 0 or down == 0 then
            return if math.abs(across + down - middle) <= 1 then "+" else "#"
        elseif x == start and z == start then
            return "P"
        end
        local is_post = across == corner(x) and down == corner(z)
        return if is_post then "G" else "."
    end
    local rows = {}
    for z = 0, last do
        local row = {}
        for x = 0, last do
            row[x + 1] = symbol(x, z)
        end
        rows[z + 1] = table.concat(row)
    end
    return rows
end

-- Gives the plan, or nil and what is wrong with the map.
function plan.new(props: Props): (Plan?, string?)
    local is_classic = type(props.map) == "table" and next(props.map :: any) == nil
    local read, problem = map.read(if is_classic then classic_drawing(props.rooms_across) else props.map)
    if not read then
        return nil, problem
    end
    return { map = read, cell = if is_classic then props.room_size / ROOM_CELLS else props.cell }, nil
end

function plan.point(self: Plan, column: number, row: number): vector
    return vec(column - (self.map.columns + 1) / 2, 0, row - (self.map.rows + 1) / 2) * self.cell
end

function plan.centre(self: Plan, cell: map.Cell): vector
    return plan.point(self, cell.column, cell.row)
end

function plan.size(self: Plan): vector
    return vec(self.map.columns, 0, self.map.rows) * self.cell
end

local function locate(self: Plan, point: vector): (number, number)
    return (point.x / self.cell + self.map.columns / 2) // 1 + 1, (point.z / self.cell + self.map.rows / 2) // 1 + 1
end

function plan.cell_at(self: Plan, point: vector): map.Cell?
    return map.at(self.map, locate(self, point))
end

-- A square of cells around a point: its first corner, and for each row a number with a bit set for each wall.
function plan.wall_bits(self: Plan, point: vector, side: number): (vector, { number })
    local left, top = locate(self, point - vec(1, 0, 1) * (side // 2 * self.cell))
    local rows = table.create(side, 0)
    for row = 1, side do
        for bit = 0, side - 1 do
            rows[row] += if map.is_wall(self.map, left + bit, top + row - 1) then 2 ^ bit else 0
        end
    end
    return plan.point(self, left - 0.5, top - 0.5), rows
end

-- Whether a square that reaches `radius` from the point touches no wall. The radius is at most half a cell.
function plan.fits(self: Plan, point: vector, radius: number): boolean
    local left, top = locate(self, point - vec(radius, 0, radius))
    local right, bottom = locate(self, point + vec(radius, 0, radius))
    return not (
        map.is_wall(self.map, left, top)
        or map.is_wall(self.map, right, top)
        or map.is_wall(self.map, left, bottom)
        or map.is_wall(self.map, right, bottom)
    )
end

-- The point itself, or the nearest place to stand in the room if a pillar is there.
function plan.open_point(self: Plan, room: number, point: vector): vector
    if plan.fits(self, point, self.cell * 0.45) then
        return point
    end
    local nearest = map.cheapest(self.map.rooms[room], function(cell)
        return vector.magnitude(plan.centre(self, cell) - point)
    end)
    return plan.centre(self, nearest)
end

-- Whether a walker can go straight from one point to another.
function plan.is_clear(self: Plan, from: vector, to: vector, radius: number): boolean
    local steps = math.ceil(vector.magnitude(to - from) / radius)
    for step = 1, steps do
        if not plan.fits(self, from + (to - from) * (step / steps), radius) then
            return false
        end
    end
    return true
end

local function box(self: Plan, left: number, top: number, right: number, bottom: number): Box
    local size = vec(right - left + 1, 0, bottom - top + 1) * self.cell
    return { centre = plan.point(self, (left + right) / 2, (top + bottom) / 2), size = size }
end

-- Covers the wanted cells with boxes that do not overlap, each as wide and then as deep as it can be.
local function cover(self: Plan, cells: { map.Cell }, wanted: (map.Cell) -> boolean): { Box }
    local covered: { [number]: boolean } = {}
    local function is_open(left: number, right: number, row: number): boolean
        for column = left, right do
            local cell = map.at(self.map, column, row)
            if not cell or not wanted(cell) or covered[row * self.map.columns + column] then
                return false
            end
        end
        return true
    end
    local boxes = {}
    for _, cell in cells do
        local left, top, right, bottom = cell.column, cell.row, cell.column, cell.row
        if is_open(left, left, top) then
            while is_open(right + 1, right + 1, top) do
                right += 1
            end
            while is_open(left, right, bottom + 1) do
                bottom += 1
            end
            for row = top, bottom do
                for column = left, right do
                    covered[row * self.map.columns + column] = true
                end
            end
            table.insert(boxes, box(self, left, top, right, bottom))
        end
    end
    return boxes
end

function plan.walls(self: Plan): { Box }
    return cover(self, self.map.cells, function(cell)
        return cell.symbol == "#"
    end)
end

-- The floor that belongs to no room: doorways, and whatever the walls shut off.
function plan.between_rooms(self: Plan): { Box }
    return cover(self, self.map.cells, function(cell)
        return cell.symbol ~= "#" and not cell.room
    end)
end

-- One box, unless the room bends around a doorway or another room. A box may hold pillars.
function plan.room_boxes(self: Plan, room: number): { Box }
    local left: number, top: number, right: number, bottom: number = map.bounds(self.map.rooms[room])
    local own, is_alone = {}, true
    for row = top, bottom do
        for column = left, right do
            local cell = map.at(self.map, column, row) :: map.Cell
            if cell.room == room then
                table.insert(own, cell)
            elseif cell.reached then
                is_alone = false
            end
        end
    end
    if is_alone then
        return { box(self, left, top, right, bottom) }
    end
    return cover(self, own, function(cell)
        return cell.room == room
    end)
end

return plan
