--!strict
-- Reads a text map into walls, rooms and starting places. Nothing here touches an entity.
--
--   #  wall        +  doorway (with none drawn, every gap of one cell in a wall is a doorway)
--   .  floor       P  the player (with none, the middle)        G  a guard (with none, one in each room)

export type Cell = { column: number, row: number, symbol: string, room: number?, reached: boolean? }
export type Map = { columns: number, rows: number, cells: { Cell }, start: Cell, guards: { Cell }, rooms: { { Cell } } }

-- The same marks as other games' maps have them.
local SYNONYMS = { [" "] = ".", ["@"] = "P", ["p"] = "P", ["g"] = "G", ["D"] = "+" }
local LEGEND = "use # for a wall, . for floor, + for a doorway, P for the player and G for a guard"
local LARGEST = 128
local STEPS = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }

local map = {}

function map.at(self: Map, column: number, row: number): Cell?
    return if column >= 1 and column <= self.columns then self.cells[(row - 1) * self.columns + column] else nil
end

-- Beyond the map's edge counts as wall.
function map.is_wall(self: Map, column: number, row: number): boolean
    local cell = map.at(self, column, row)
    return cell == nil or cell.symbol == "#"
end

-- The cells joined to `first` that `claim` accepts. It must accept each only once.
local function flood(self: Map, first: Cell, claim: (Cell) -> boolean): { Cell }
    local found = if claim(first) then { first } else {}
    local head = 1
    while found[head] do
        for _, step in STEPS do
            local neighbour = map.at(self, found[head].column + step[1], found[head].row + step[2])
            if neighbour and claim(neighbour) then
                table.insert(found, neighbour)
            end
        end
        head += 1
    end
    return found
end

local function marked(cells: { Cell }, symbol: string): { Cell }
    local found = {}
    for _, cell in cells do
        if cell.symbol == symbol then
            table.insert(found, cell)
        end
    end
    return found
end

-- The cell with the least cost.
function map.cheapest(cells: { Cell }, cost: (Cell) -> number): Cell
    local chosen, least = cells[1], math.huge
    for _, cell in cells do
        local price = cost(cell)
        if price < least then
            chosen, least = cell, price
        end
    end
    return chosen
end

-- The first column and row that the cells reach, and the last.
function map.bounds(cells: { Cell }): (number, number, number, number)
    local left, top, right, bottom = LARGEST, LARGEST, 0, 0
    for _, cell in cells do
        left = math.min(left, cell.column)
        top = math.min(top, cell.row)
        right = math.max(right, cell.column)
        bottom = math.max(bottom, cell.row)
    end
    return left, top, right, bottom
end

local function distance(cell: Cell, column: number, row: number): number
    return (cell.column - column) ^ 2 + (cell.row - row) ^ 2
end

local function place(cell: Cell): string
    return `row {cell.row}, column {cell.column}`
end

local function lines_of(drawing: any): { any }?
    if type(drawing) ~= "string" then
        return if type(drawing) == "table" then drawing else nil
    end
    local lines = {}
    for line in string.gmatch(drawing, "%S[^\r\n]*") do
        table.insert(lines, line)
    end
    return lines
end

local function read_cells(self: Map, drawing: any): string?
    local lines = lines_of(drawing) or {}
    self.rows = #lines
    for row, line in ipairs(lines) do
        if type(line) ~= "string" then
            return `row {row} of the map must be text, such as "#..G..#"`
        end
        self.columns = math.max(self.columns, #line)
    end
    if self.rows == 0 then
        return `the map must be a list of rows of text: {LEGEND}`
    elseif math.max(self.rows, self.columns) > LARGEST then
        return `the map is {self.columns} by {self.rows}, and the limit is {LARGEST} cells a side`
    end
    for row, line in ipairs(lines) do
        for column = 1, self.columns do
            local symbol = if column <= #line then string.sub(line, column, column) else "."
            local cell: Cell = { column = column, row = row, symbol = SYNONYMS[symbol] or symbol }
            if not string.find("#.+PG", cell.symbol, 1, true) then
                return `the map has an unknown mark at {place(cell)}: {LEGEND}`
            end
            table.insert(self.cells, cell)
        end
    end
    return nil
end

local function find_start(self: Map): string?
    local players, floor = marked(self.cells, "P"), marked(self.cells, ".")
    if players[2] then
        return `the map has a second player at {place(players[2])}: keep one P`
    elseif not players[1] and not floor[1] then
        return `the map has no floor: {LEGEND}`
    end
    self.start = players[1]
        or map.cheapest(floor, function(cell)
            return distance(cell, (self.columns + 1) / 2, (self.rows + 1) / 2)
        end)
    self.start.symbol = "P"
    return nil
end

local function check_reach(self: Map): string?
    local reached = flood(self, self.start, function(cell)
        if cell.symbol == "#" or cell.reached then
            return false
        end
        cell.reached = true
        return true
    end)
    for _, cell in reached do
        if cell.row == 1 or cell.column == 1 or cell.row == self.rows or cell.column == self.columns then
            return `the player can walk off the map at {place(cell)}: close it with #`
        end
    end
    for _, guard in marked(self.cells, "G") do
        if not guard.reached then
            return `the guard at {place(guard)} is walled off from the player: add a doorway, +`
        end
    end
    return nil
end

local function make_gaps_doorways(self: Map)
    for _, cell in marked(self.cells, ".") do
        local column, row = cell.column, cell.row
        local walls_beside = map.is_wall(self, column - 1, row) and map.is_wall(self, column + 1, row)
        local walls_above_and_below = map.is_wall(self, column, row - 1) and map.is_wall(self, column, row + 1)
        if walls_beside or walls_above_and_below then
            cell.symbol = "+"
        end
    end
end

local function find_rooms(self: Map)
    local function claim(cell: Cell): boolean
        if not cell.reached or cell.symbol == "+" or cell.room then
            return false
        end
        cell.room = #self.rooms + 1
        return true
    end
    for _, cell in self.cells do
        local room = flood(self, cell, claim)
        if room[1] then
            table.insert(self.rooms, room)
        end
    end
end

local function post_guards(self: Map)
    self.guards = marked(self.cells, "G")
    if self.guards[1] then
        return
    end
    for _, room in self.rooms do
        local farthest = map.cheapest(room, function(cell)
            return -distance(cell, self.start.column, self.start.row)
        end)
        if distance(farthest, self.start.column, self.start.row) > 2 then
            table.insert(self.guards, farthest)
        end
    end
end

-- Takes a list of rows, or one text of several lines. Gives the map, or nil and what is wrong with it.
function map.read(drawing: unknown): (Map?, string?)
    local nowhere: Cell = { column = 0, row = 0, symbol = "#" }
    local self: Map = { columns = 0, rows = 0, cells = {}, start = nowhere, guards = {}, rooms = {} }
    local problem = read_cells(self, drawing) or find_start(self) or check_reach(self)
    if problem then
        return nil, problem
    end
    if #marked(self.cells, "+") == 0 then
        make_gaps_doorways(self)
    end
    find_rooms(self)
    post_guards(self)
    return self, nil
end

return map
