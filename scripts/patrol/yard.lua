--!strict
-- Builds a plan out of prefabs. Figures have their centres at y = 0, so the floor lies below that.

local map = require("./map")
local plan = require("./plan")

export type Props = { wall_prefab: string, wall_height: number, floor_colors: { string } }

local FLOOR_Y = -0.9
local ROOM_HEIGHT = 3
-- Far enough from the wall that a tree never comes between the camera and the player.
local TREE_MARGIN = 4
local TREE_SPACING = 4

local yard = {}

local function build_walls(props: Props, layout: plan.Plan)
    local height = vec(0, props.wall_height, 0)
    for _, box in plan.walls(layout) do
        scene.spawn(
            props.wall_prefab,
            { position = box.centre + vec(0, FLOOR_Y, 0) + height / 2, scale = box.size + height }
        )
    end
end

-- One where walls meet, but none inside a solid block.
local function place_lanterns(props: Props, layout: plan.Plan)
    local top = vec(0, FLOOR_Y + props.wall_height, 0)
    local cells: { map.Cell } = layout.map.cells
    local function has_wall(column: number, row: number): boolean
        return map.at(layout.map, column, row) ~= nil and map.is_wall(layout.map, column, row)
    end
    for _, cell in cells do
        local column: number, row: number = cell.column, cell.row
        local east, south = has_wall(column + 1, row), has_wall(column, row + 1)
        local is_junction = (east or has_wall(column - 1, row)) and (south or has_wall(column, row - 1))
        if cell.symbol == "#" and is_junction and not (east and south and has_wall(column + 1, row + 1)) then
            scene.spawn("patrol/lantern", { position = plan.centre(layout, cell) + top })
        end
    end
end

local function plant_trees(layout: plan.Plan)
    local half = plan.size(layout) / 2 + vec(TREE_MARGIN, 0, TREE_MARGIN)
    local corners = { half, half * vec(-1, 0, 1), -half, half * vec(1, 0, -1) }
    for side, from in corners do
        local along = corners[side % 4 + 1] - from
        local count = vector.magnitude(along) // TREE_SPACING
        for index = 1, count do
            local variety = math.sin(index * 7 + side * 3)
            scene.spawn(if index % 3 == 0 then "patrol/oak" else "patrol/pine", {
                position = (from + along * (index / count)) * (1.05 + variety * 0.06) + vec(0, FLOOR_Y, 0),
                rotation = vec(0, index * 50, 0),
                scale = 1.1 + variety * 0.2,
            })
        end
    end
end

local function build_room(props: Props, layout: plan.Plan, index: number): Entity
    local room: Entity? = nil
    for _, box in plan.room_boxes(layout, index) do
        local position = if room then box.centre else plan.open_point(layout, index, box.centre)
        local offset = box.centre - position
        local part = scene.spawn(if room then "patrol/room_part" else "patrol/room", {
            name = `room_{index}{if room then "_part" else ""}`,
            position = position,
            collider = { size = box.size + vec(0, ROOM_HEIGHT, 0), offset = offset },
        })
        room = room or part
        part.script.room = room
        scene.spawn("patrol/floor", {
            parent = part,
            position = offset + vec(0, FLOOR_Y, 0),
            scale = box.size + vec(0, 1, 0),
            color = props.floor_colors[(index - 1) % #props.floor_colors + 1],
        })
    end
    return room :: Entity
end

-- Returns the rooms, in the order of the map's.
function yard.build(props: Props, layout: plan.Plan): { Entity }
    local lawn = scene.find("lawn")
    if lawn then
        lawn.scale = plan.size(layout) + vec(0, 1, 0)
    end
    for _, box in plan.between_rooms(layout) do
        scene.spawn("patrol/floor", { position = box.centre + vec(0, FLOOR_Y, 0), scale = box.size + vec(0, 1, 0) })
    end
    build_walls(props, layout)
    place_lanterns(props, layout)
    plant_trees(layout)
    local drawn: { { map.Cell } } = layout.map.rooms
    local rooms = {}
    for index in drawn do
        rooms[index] = build_room(props, layout, index)
    end
    return rooms
end

return yard
