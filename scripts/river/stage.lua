--!strict
-- Shows a puzzle: lays out the scene's banks and boat for the crowd, and moves the figures.

local effects = require("lib/effects")
local rules = require("./rules")
local view = require("lib/view")

export type Props = {
    bank_x: number,
    dock_x: number,
    spacing: number,
    seat_drop: number,
    start_side: string,
    priest_prefab: string,
    devil_prefab: string,
}

export type Stage = {
    props: Props,
    puzzle: rules.Puzzle,
    boat: Entity,
    -- In the order of the puzzle's figures.
    figures: { Entity },
    markers: Pool,
    -- Distances from the middle of the river.
    dock: number,
    edge: number,
    reach: number,
}

-- The height of a passenger's centre in the boat.
local SEAT_Y = 1
-- The scene's scenery fills a view that reaches this far to each side.
local SCENERY_REACH = 26

local stage = {}

local function direction(self: Stage, side: rules.Side): number
    return if (side == "near") == (self.props.start_side == "left") then -1 else 1
end

local function dock_position(self: Stage, side: rules.Side): vector
    return vec(direction(self, side) * self.dock, self.boat.position.y, 0)
end

-- Where a figure belongs, in the space of its parent. Each has its own spot on each bank.
local function home(self: Stage, index: number): vector
    local figure, props = self.puzzle.figures[index], self.props
    if figure.seat then
        return vec((figure.seat - (self.puzzle.level.seats + 1) / 2) * props.spacing, SEAT_Y, 0)
    end
    local inland = self.edge + (index - 0.3) * props.spacing
    return vec(direction(self, figure.side) * inland, self.boat.position.y + SEAT_Y + props.seat_drop, 0)
end

local function animate(figure: Entity, clip: string)
    -- The flat level's spheres and cubes have no model.
    local model = figure:find("model")
    if model then
        -- A fall straight back from the camera would be hard to see.
        model.rotation = vec(0, if clip == "death" then 130 else 180, 0)
        model:animate(clip, { fade = 0.12, loop = clip ~= "death" })
    end
end

local function with_x(point: vector, x: number): vector
    return vec(x, point.y, point.z)
end

local function lay_out_side(self: Stage, side: rules.Side, width: number, zoom: number)
    local bank, shore = scene.find(`{side}_bank`), scene.find(`{side}_shore`)
    if bank then
        bank.position = with_x(bank.position, direction(self, side) * (self.edge + width / 2))
        bank.scale = with_x(bank.scale, width)
    end
    if shore then
        shore.position = with_x(shore.position, math.sign(shore.position.x) * (self.edge + 0.8 * zoom))
        shore.scale *= zoom
    end
end

local function lay_out(self: Stage)
    local props = self.props
    local classic_hull = 2 * props.spacing + 1
    local hull = math.max(self.puzzle.level.seats * props.spacing + 1, classic_hull)
    self.dock = props.dock_x + (hull - classic_hull) / 2
    self.edge = self.dock + hull / 2

    local crowd_width = (#self.puzzle.figures + 0.2) * props.spacing
    local bank_width = math.max(crowd_width, 2 * (props.bank_x - props.dock_x) - classic_hull)
    self.reach = self.edge + crowd_width + 1
    local zoom = math.max(1, self.reach / SCENERY_REACH)
    lay_out_side(self, "near", bank_width, zoom)
    lay_out_side(self, "far", bank_width, zoom)

    local backdrop, fog = scene.find("backdrop"), scene.get("fog")
    if backdrop then
        backdrop.scale *= zoom
    end
    if fog and zoom > 1 then
        scene.set({ fog = { near = fog.near * zoom, far = fog.far * zoom } })
    end

    local model = self.boat:find("hull")
    if model then
        model.scale = with_x(model.scale, model.scale.x * hull / classic_hull)
    end
    self.boat:set({ collider = { size = vec(hull, 0.8, 2) } })
end

-- Puts everything where the puzzle says, at once.
function stage.snap(self: Stage)
    self.boat:teleport(dock_position(self, self.puzzle.side))
    for index, entity in self.figures do
        entity.parent = if self.puzzle.figures[index].seat then self.boat else nil
        entity:teleport(home(self, index))
        animate(entity, "idle")
    end
end

-- Keeps both banks in view when the window changes shape.
function stage.frame(self: Stage)
    view.frame(vec(0, 2.5, 0), self.reach, 8)
end

function stage.new(props: Props, puzzle: rules.Puzzle): Stage
    local self: Stage = {
        props = props,
        puzzle = puzzle,
        boat = assert(scene.tagged("boat")[1], 'the scene needs an entity with the tag "boat"'),
        figures = {},
        markers = pool.new("river/marker"),
        dock = 0,
        edge = 0,
        reach = 0,
    }
    for _, figure in puzzle.figures do
        local prefab = if figure.kind == "priest" then props.priest_prefab else props.devil_prefab
        table.insert(self.figures, scene.spawn(prefab))
    end
    lay_out(self)
    stage.snap(self)
    stage.frame(self)
    return self
end

-- Takes a figure to its place in two straight legs, of which the level one is the higher.
function stage.walk(self: Stage, index: number, speed: number, arrived: () -> ()): Run
    local entity = self.figures[index]
    entity.parent = if self.puzzle.figures[index].seat then self.boat else nil
    local from, to = entity.position, home(self, index)
    local corner = if to.y < from.y then vec(to.x, from.y, to.z) else vec(from.x, to.y, from.z)
    local legs: { Action } = { action.move_to(corner, { speed = speed }), action.move_to(to, { speed = speed }) }

    audio.play("assets/river/hop.wav", { volume = 0.6, pitch = if entity:has_tag("devil") then 0.75 else 1.1 })
    animate(entity, "run")
    return entity:run(action.sequence(legs), function(outcome)
        if outcome ~= "destroyed" then
            animate(entity, "idle")
        end
        if outcome == "finished" then
            arrived()
        end
    end)
end

local function splash(self: Stage)
    local spray: Emitter =
        { count = 26, speed = 4, spread = 60, radius = 1.2, gravity = vec(0, -9, 0), color = "#e8faff" }
    particles.burst(self.boat.position + vec(0, -0.3, 0.9), spray)
end

function stage.sail(self: Stage, speed: number, docked: () -> ()): Run
    local destination = dock_position(self, if self.puzzle.side == "near" then "far" else "near")
    audio.play("assets/river/row.wav", { volume = 0.7 })
    splash(self)
    return self.boat:run(action.move_to(destination, { speed = speed }), function(outcome)
        if outcome == "finished" then
            audio.play("assets/river/dock.wav")
            splash(self)
            docked()
        end
    end)
end

-- Points at these figures, and at no others.
function stage.mark(self: Stage, indices: { number })
    self.markers:release_all()
    for _, index in indices do
        self.markers:get({ parent = self.figures[index] })
    end
end

function stage.celebrate(self: Stage)
    for _, entity in self.figures do
        animate(entity, "cheer")
    end
    effects.win(self.figures[math.ceil(#self.figures / 2)].world_position)
end

-- The priests fall: those of one bank, or all of them.
function stage.mourn(self: Stage, side: rules.Side?)
    local place = self.boat.position
    for index, figure in self.puzzle.figures do
        local entity, is_there = self.figures[index], side == nil or figure.side == side
        if is_there and figure.kind == "priest" then
            animate(entity, "death")
            place = entity.world_position
        elseif is_there then
            animate(entity, "cheer")
        end
    end
    effects.loss(place)
end

return stage
